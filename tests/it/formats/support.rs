//! Shorthands, and one sample of each text format.

use std::io::{self, Read, Write};

use fastrand::Rng;
use lifejump::Pattern;
use lifejump::format::{self, Document, Metadata, ReadError, ReadOptions, WriteOptions};

pub const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

/// [`GLIDER`] under Life in each spelling, with its top left at (0,0).
pub const SAMPLES: &[&str] = &[
    "#N Glider\n#C A comment.\nx = 3, y = 3, rule = B3/S23\nbo$2bo$\n3o!\n",
    "#CXRLE Pos=-10,0 Gen=7\nx = 13, y = 3, rule = LifeHistory\n11BA$12.C$10D3E!\n",
    "bo$2bo$3o!\n",
    "[M2] (any)\n#R B3/S23\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "[M2]\n1 0 0 0 1\n2 0 0 1 0\n3 0 0 2 0\n1 0 0 1 1\n1 1 0 1 0\n2 4 5 0 0\n3 6 0 0 0\n4 0 3 0 7\n",
    "!Name: Glider\n.O.\n..O\nOOO\n",
    " *\n  *\n***\n",
    "#Life 1.05\n#D A comment.\n#N\n#P 1 0\n*\n.*\n#P 0 2\n***\n",
    "#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$2\n#L .A$3A\n",
    "xq4_456\n",
    "x,y\n1,0\n2,1\n0,2\n1,2\n2,2\n",
    "[[1, 0],\n [2, 1], [0, 2], [1, 2], [2, 2]]\n",
    "#{[1 0] [2 1]\n [0 2] [1 2] [2 2]}\n",
    "[0, 1, 0]\n[0, 0, 1]\n[1, 1, 1]\n",
    "0 1 0\n0 0 1\n1 1 1\n",
    "010\n001\n111\n",
];

pub fn cells(list: &[(i64, i64)]) -> Pattern {
    Pattern::from_cells(list.iter().copied()).unwrap()
}

pub fn try_read(bytes: impl AsRef<[u8]>) -> Result<Document, ReadError> {
    format::read(bytes.as_ref(), &ReadOptions::default())
}

#[track_caller]
pub fn read(bytes: impl AsRef<[u8]>) -> Document {
    match try_read(&bytes) {
        Ok(document) => document,
        Err(error) => panic!("{error}\nin {:?}", String::from_utf8_lossy(bytes.as_ref())),
    }
}

#[track_caller]
pub fn assert_reads(bytes: impl AsRef<[u8]>, expected: &[(i64, i64)]) {
    let text = String::from_utf8_lossy(bytes.as_ref());
    assert_eq!(read(&bytes).pattern, cells(expected), "in {text:?}");
}

/// The first line of the refusal holds `cause`.
#[track_caller]
pub fn assert_refused(bytes: impl AsRef<[u8]>, cause: &str) {
    let text = String::from_utf8_lossy(&bytes.as_ref()[..bytes.as_ref().len().min(300)]);
    let Err(error) = try_read(&bytes) else { panic!("{text:?} was read; expected {cause:?}") };
    let message = error.to_string();
    assert!(message.lines().next().unwrap().contains(cause), "{text:?} gave {message}");
}

pub fn written(pattern: &Pattern, metadata: &Metadata, format: impl Into<WriteOptions>) -> String {
    let mut file = Vec::new();
    format::write(&mut file, pattern, metadata, format).unwrap();
    String::from_utf8(file).unwrap()
}

pub fn metadata(rule: &str, generation: u128) -> Metadata {
    let spec: lifejump::RuleSpec = rule.parse().unwrap();
    let mut metadata = Metadata::default();
    (metadata.rule, metadata.grid) = (spec.rule, spec.grid.unwrap_or_default());
    metadata.generation = generation.into();
    metadata
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The same bytes for ever.
pub struct Endless<'a>(pub &'a [u8], pub usize);

impl Read for Endless<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&self.0[self.1..]).read(buffer)?;
        self.1 = (self.1 + count) % self.0.len();
        Ok(count)
    }
}

/// A number of up to `bits` bits and either sign. Short ones are as likely as long ones.
pub fn random_offset(random: &mut Rng, bits: usize) -> i64 {
    random.i64(..) >> (63 - random.usize(..=bits))
}

/// A few clumps and long lines, up to 2^`bits` from the origin.
pub fn random_pattern(random: &mut Rng, bits: usize) -> Pattern {
    let mut list = Vec::new();
    for _ in 0..random.u32(1..=4) {
        let (x, y) = (random_offset(random, bits), random_offset(random, bits));
        let side = random.i64(1..=70);
        for _ in 0..random.u32(1..=200) {
            list.push((x + random.i64(0..side), y + random.i64(0..side)));
        }
        list.extend((0..random.i64(0..3) * random.i64(0..100)).map(|i| (x + i, y)));
    }
    cells(&list)
}

pub fn cells_only(format: format::Format) -> WriteOptions {
    WriteOptions::from(format).cells_only(true)
}
