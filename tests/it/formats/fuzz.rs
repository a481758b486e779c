//! Mutated samples never panic, hang or outgrow their memory, and what is read can be saved.
//!
//! `FUZZ_ROUNDS` and `FUZZ_SEED` in the environment make the search longer or different.
//! `FUZZ_SKIP` leaves out the first rounds, to resume a search or to close in on a fault.

use fastrand::Rng;
use lifejump::Limits;
use lifejump::format::{self, Format, ReadOptions};

use super::images;
use super::support::*;

const PIECES: &[&str] = &[
    "0",
    "1",
    "9",
    "32",
    "262143",
    "8388608",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "-",
    "-9223372036854775808",
    "e308",
    ".000",
    "\n",
    "\r",
    " ",
    "\t",
    ",",
    ";",
    "#",
    "!",
    "$",
    ".",
    "*",
    "o",
    "b",
    "x",
    "pA",
    "yO",
    "z",
    "_",
    "[",
    "]",
    "(",
    ")",
    "{",
    "}",
    "\"",
    "=",
    ":",
    ":T5,5",
    ":P0,9",
    "History",
    "```",
    "[code]",
    "[/code]",
    "\u{a0}",
    "é",
    "\x1b",
    "\x1a",
    "\n#P ",
    "\n#R ",
    "\n#G ",
    "\n#L ",
    "\n#BOARD 9x9\n",
    "\n#CXRLE Pos=",
    "\nx=0,y=0",
    "[M2]\n",
    "\n1048640 0 0 0 0\n",
    "\n#FRAME\n",
];

fn mutate(random: &mut Rng, file: &mut Vec<u8>, samples: &[Vec<u8>]) {
    let at = random.usize(..file.len() + 1);
    let end = file.len().min(at + random.usize(..4));
    let other = &samples[random.usize(..samples.len())];
    let from = random.usize(..other.len());
    let piece = match random.usize(..8) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => other[from..other.len().min(from + random.usize(..30))].to_vec(),
        3 => file[at..file.len().min(at + 12)].repeat(random.usize(..40)),
        4 => return file.truncate(at.max(random.usize(..file.len() + 1))),
        _ => PIECES[random.usize(..PIECES.len())].into(),
    };
    file.splice(at..end, piece);
}

/// Gives each chunk of a PNG the checksum that lets a mutation reach the decoder.
fn mend_checksums(file: &mut [u8]) {
    let mut rest = file.get_mut(8..).unwrap_or_default();
    while let Some(length) = rest.first_chunk().map(|&bytes| u32::from_be_bytes(bytes) as usize) {
        let Some((chunk, later)) = rest.split_at_mut_checked(length.saturating_add(12)) else {
            return;
        };
        let mut checksum = flate2::Crc::new();
        checksum.update(&chunk[4..length + 8]);
        chunk[length + 8..].copy_from_slice(&checksum.sum().to_be_bytes());
        rest = later;
    }
}

/// Whether the file was read.
fn check(file: &[u8], options: &ReadOptions, saved_as: Format) -> bool {
    let is_harmless = |text: &str| !text.contains(|c: char| c.is_control() && !"\n\t".contains(c));
    let document = match format::read(file, options) {
        Ok(document) => document,
        Err(error) => {
            assert!(is_harmless(&error.to_string()) && error.to_string().lines().count() <= 3);
            return false;
        }
    };
    assert!(document.warnings.iter().all(|warning| is_harmless(warning)));
    let is_small = document.pattern.population() < 100_000u32.into();
    let format = if is_small { saved_as } else { Format::Macrocell };
    let mut saved = Vec::new();
    match format::write(&mut saved, &document.pattern, &document.metadata, format) {
        Ok(_) => {
            assert!(is_harmless(str::from_utf8(&saved).unwrap()));
            assert_eq!(read(saved).pattern.digest(), document.pattern.digest());
        }
        Err(error) => {
            assert!(format != Format::Macrocell || document.metadata.dropped_marks, "{error}");
        }
    }
    true
}

#[test]
fn mutated_files_are_read_or_refused() {
    let setting = |name, default| std::env::var(name).map_or(default, |n| n.parse().unwrap());
    let (rounds, mut random) =
        (setting("FUZZ_ROUNDS", 10_000), Rng::with_seed(setting("FUZZ_SEED", 0)));
    let mut samples: Vec<Vec<u8>> = SAMPLES.iter().map(|&sample| sample.into()).collect();
    samples.extend(images::samples());
    let (skipped, mut read_count) = (setting("FUZZ_SKIP", 0), 0);
    for round in 0..rounds {
        let mut file = samples[random.usize(..samples.len())].clone();
        for _ in 0..1 + random.usize(..4) {
            mutate(&mut random, &mut file, &samples);
        }
        if file.starts_with(b"\x89PNG") {
            mend_checksums(&mut file);
        }
        match random.usize(..40) {
            0 => file = gzip(&file),
            1 => file = [0xff, 0xfe].into_iter().chain(file.iter().flat_map(|&b| [b, 0])).collect(),
            _ => {}
        }
        let format = Format::ALL.get(random.usize(..5 * Format::ALL.len())).copied();
        let options = ReadOptions::default().limits(Limits::new(64 << 20)).format(format);
        let saved_as = [Format::Rle, Format::Macrocell, Format::Life106][random.usize(..3)];
        if round < skipped {
            continue;
        }
        match std::panic::catch_unwind(|| check(&file, &options, saved_as)) {
            Ok(was_read) => read_count += u64::from(was_read),
            Err(_) => panic!("from {format:?} to {saved_as}: b\"{}\"", file.escape_ascii()),
        }
    }
    assert!(
        read_count > (rounds - skipped) / 20,
        "the mutations leave too little that can be read"
    );
}
