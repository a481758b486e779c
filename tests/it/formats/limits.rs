//! Huge patterns in small files cost little, and small files cannot ask for much.

use std::fmt::Write;
use std::io::{self, Read};
use std::time::Instant;

use lifejump::format::{self, Format, Metadata, ReadError, ReadOptions, WriteError};
use lifejump::{
    BigInt, BigUint, CancelHandle, Error, Limits, Pattern, Rect, Settings, Universe, catalog,
    direct,
};

use super::support::*;

/// A macrocell file of one leaf below `top` levels, each with the children `quarters`.
fn tower(top: u32, quarters: &str) -> String {
    (4..=top).fold("[M2]\n**$**$\n".into(), |mut file: String, level| {
        writeln!(file, "{level} {}", quarters.replace('n', &(level - 3).to_string())).unwrap();
        file
    })
}

fn read_within(bytes: usize, input: impl Read) -> Result<Pattern, ReadError> {
    Ok(format::read(input, &ReadOptions::default().limits(Limits::new(bytes)))?.pattern)
}

#[test]
fn long_runs_and_gaps_cost_nodes_not_cells() {
    let (long, gap) = (10u64.pow(12), 10u64.pow(18));
    let body = format!("{long}o{gap}bo{gap}$b{long}o!");
    let pattern = read_within(4 << 20, format!("x = 0, y = 0\n{body}").as_bytes()).unwrap();
    assert_eq!(pattern.population(), (2 * long + 1).into());
    assert_eq!(pattern.bounds(), Some(Rect::new(0, 0, long + gap + 1, gap + 1)));
    assert!(
        written(&pattern, &Metadata::default(), Format::Rle).replace('\n', "").ends_with(&body)
    );
    assert_eq!(read(written(&pattern, &Metadata::default(), Format::Macrocell)).pattern, pattern);
}

#[test]
fn positions_may_pass_64_bits() {
    let most = u64::MAX;
    let pattern = read(format!("{most}${most}${most}b{most}o!")).pattern;
    assert_eq!(pattern.bounds(), Some(Rect::new(most, 2 * u128::from(most), most, 1)));
    assert_eq!(read(written(&pattern, &Metadata::default(), Format::Rle)).pattern, pattern);

    let apart = Pattern::from_cells([(BigInt::from(1) << 70, 0), ((-3).into(), 0)]).unwrap();
    assert_eq!(
        written(&apart, &Metadata::default(), Format::Csv),
        "x,y\n-3,0\n1180591620717411303424,0\n"
    );
}

#[test]
fn a_very_deep_tree_is_read_and_written() {
    let pattern = read(tower(100_000, "0 0 n 0")).pattern.shift((3, -1));
    let again = read(written(&pattern, &Metadata::default(), Format::Macrocell)).pattern;
    assert_eq!((again.bounds(), again.population()), (pattern.bounds(), 4u8.into()));
}

#[test]
fn a_pattern_too_large_for_a_format_is_refused_before_the_first_byte() {
    for top in [40, 60, 200] {
        let blocks = read(tower(top, "n n n n")).pattern;
        assert_eq!(blocks.population(), BigUint::from(4u8).pow(top - 2));
        for &format in Format::ALL.iter().filter(|&&format| format != Format::Macrocell) {
            let mut file = Vec::new();
            let result = format::write_gzip(&mut file, &blocks, &Metadata::default(), format);
            assert!(matches!(result, Err(WriteError::Unfit { .. })) && file.is_empty(), "{format}");
        }
    }
}

#[test]
fn rle_streams_in_far_less_memory_than_its_text() {
    let row = format!("{}$\n", "ob".repeat(500));
    let body = Endless(row.as_bytes(), 0).take(8000 * row.len() as u64);
    let pattern = read_within(2 << 20, b"x = 1, y = 1\n".chain(body).chain(&b"!"[..])).unwrap();
    assert_eq!(pattern.population(), 4_000_000u32.into());
}

#[test]
fn endless_input_stops_at_the_memory_limit() {
    for (start, repeated) in
        [("", "y\n"), ("[M2]\n", "*$\n"), ("[M2]\n#C", " "), ("x=1,y=1\n", "99ob")]
    {
        let repeated = repeated.repeat(1000);
        let result = read_within(4 << 20, start.as_bytes().chain(Endless(repeated.as_bytes(), 0)));
        assert!(matches!(result, Err(ReadError::Pattern(Error::OutOfMemory { .. }))), "{start}");
    }
}

/// Cancels `handle` when it is read.
struct Canceller(CancelHandle);

impl Read for Canceller {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.cancel();
        Ok(0)
    }
}

#[test]
fn a_gzip_bomb_is_not_held_and_stops_when_cancelled() {
    let (spaces, nothing) = (gzip(vec![b' '; 1 << 20]), gzip(""));
    for (start, filler) in
        [("x = 1, y = 1\no!", &spaces), ("x = 1, y = 1\n", &spaces), ("o!", &nothing)]
    {
        for (memory, threads) in [(1 << 20, 1), (1 << 30, 2)] {
            let (handle, start) = (CancelHandle::new(), [gzip(start), filler.repeat(8)].concat());
            let bomb = start.chain(Canceller(handle.clone())).chain(Endless(filler, 0));
            let limits = Limits::new(memory).cancel_handle(handle);
            let result =
                format::read(bomb, &ReadOptions::default().limits(limits).threads(threads));
            assert!(matches!(result, Err(ReadError::Pattern(Error::Cancelled))), "{result:?}");
        }
    }
    let late = ReadOptions::default().limits(Limits::default().deadline(Some(Instant::now())));
    let result = format::read(Endless(&nothing, 0), &late);
    assert!(matches!(result, Err(ReadError::Pattern(Error::TimedOut))), "{result:?}");
}

#[test]
fn a_bomb_of_several_layers_is_refused_with_no_limits_set() {
    let (start, filler) = (gzip(gzip("x = 1, y = 1\no!")), gzip(gzip(vec![b' '; 1 << 20])));
    let error = format::read(start.chain(Endless(&filler, 0)), &Default::default()).unwrap_err();
    assert!(error.to_string().contains("inflates past the limit"), "{error}");
    assert_refused((0..5).fold(b"o!".to_vec(), |file, _| gzip(file)), "layers deep");
}

#[test]
fn gzip_may_pack_as_tightly_as_it_can() {
    let file = [gzip("x = 1, y = 1\no!"), gzip(vec![b' '; 1 << 20]).repeat(100)].concat();
    assert_reads(file, &[(0, 0)]);

    let (apart, mut file) = (cells(&[(0, 0), (1999, 1999)]), Vec::new());
    format::write_gzip(&mut file, &apart, &Metadata::default(), Format::Plaintext).unwrap();
    assert!(file.len() < 2001 * 2000 / 200, "{} bytes", file.len());
    assert_eq!(read(file).pattern, apart);
}

#[test]
fn parsed_patterns_have_the_usual_memory_limit() {
    let line: Pattern = "1000000000000o!".parse().unwrap();
    let result = direct::advance(&line, &Default::default(), &Default::default(), 1);
    assert!(matches!(result, Err(Error::OutOfMemory { .. })));
    let others = [format::parse("o!").unwrap().pattern, catalog::find("glider").unwrap().pattern()];
    assert_eq!(others.map(|it| it.limits().memory_limit()), [Pattern::DEFAULT_MEMORY_LIMIT; 2]);
    assert_eq!(read("o!").pattern.limits().memory_limit(), Pattern::DEFAULT_MEMORY_LIMIT);
}

#[test]
fn readers_share_the_budget_and_return_what_they_took() {
    let soup = Pattern::soup(300, 300, 1, 0.5).unwrap();
    let texts =
        [Format::Csv, Format::Plaintext].map(|format| written(&soup, &Metadata::default(), format));
    let image = format!("P1 300 300\n{}", "1 0 ".repeat(45_000));
    let comments = format!("{}x = 1, y = 1\no!", "#C a\n".repeat(5000));
    for file in texts.iter().chain([&image, &comments]) {
        let limits = Limits::new(8 << 20);
        let options = ReadOptions::default().limits(limits.clone());
        format::read(file.as_bytes(), &options).unwrap();
        assert_eq!(limits.memory_available(), 8 << 20);
        let _taken = limits.reserve((8 << 20) - (80 << 10)).unwrap();
        let result = format::read(file.as_bytes(), &options);
        assert!(matches!(result, Err(ReadError::Pattern(Error::OutOfMemory { .. }))), "{result:?}");
    }
}

#[test]
fn a_macrocell_file_reloads_under_the_limit_that_it_was_saved_under() {
    // The leaves take more than half of the limit.
    let limit = 2 << 20;
    for density in [0.5, 0.03] {
        let mut soup = Pattern::soup(2900, 2900, 1, density).unwrap();
        let roomy = written(&soup, &Metadata::default(), Format::Macrocell);
        soup.set_limits(Limits::new(limit));
        for file in [written(&soup, &Metadata::default(), Format::Macrocell), roomy] {
            assert_eq!(read_within(limit, file.as_bytes()).unwrap(), soup);
        }
    }
}

#[test]
fn a_reader_short_of_memory_takes_nodes_in_any_order() {
    // Every 2x2 square, then one whole level after another, each made from the level below.
    let mut file = String::from("[M2]\n");
    (0..16).for_each(|n| {
        writeln!(file, "1 {} {} {} {}", n & 1, n >> 1 & 1, n >> 2 & 1, n >> 3).unwrap()
    });
    let (mut random, mut below) = (fastrand::Rng::with_seed(1), 1..17);
    for level in 2..=10 {
        let count = 16_384.min(1 << (2 * (10 - level)));
        let mut children: Vec<u32> = below.clone().cycle().take(4 * count).collect();
        random.shuffle(&mut children);
        for &[nw, ne, sw, se] in children.as_chunks().0 {
            writeln!(file, "{level} {nw} {ne} {sw} {se}").unwrap();
        }
        below = below.end..below.end + count as u32;
    }
    assert_eq!(read_within(2 << 20, file.as_bytes()).unwrap(), read(file).pattern);
}

/// Notes the least memory that `limits` had left at any write.
struct Gauge<'a>(&'a Limits, usize);

impl io::Write for Gauge<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = self.1.min(self.0.memory_available());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_writer_takes_only_what_the_budget_has_left() {
    let (limits, mut soup) = (Limits::new(1 << 30), Pattern::soup(2000, 2000, 1, 0.5).unwrap());
    soup.set_limits(limits.clone());
    let _taken = limits.reserve(limits.memory_available() - (2 << 20)).unwrap();
    let mut gauge = Gauge(&limits, usize::MAX);
    format::write(&mut gauge, &soup, &Metadata::default(), Format::Macrocell).unwrap();
    assert!((1..3 << 19).contains(&gauge.1), "{} bytes were left", gauge.1);
    assert_eq!(limits.memory_available(), 2 << 20);
}

#[test]
fn a_writer_whose_tables_cannot_fit_says_so() {
    let wide = cells(&[(0, 0)]).tile(1u32 << 20, 1u8, (96, 0)).unwrap();
    let deep = read(tower(100_000, "0 0 n 0")).pattern;
    for (mut pattern, format) in [(wide, Format::Rle), (deep, Format::Macrocell)] {
        pattern.set_limits(Limits::new(pattern.memory() + (2 << 20)));
        let result = format::write(io::sink(), &pattern, &Metadata::default(), format);
        assert!(matches!(result, Err(WriteError::Pattern(Error::OutOfMemory { .. }))), "{format}");
    }
}

#[test]
fn a_stopped_job_can_still_be_saved() {
    let (handle, mut glider) = (CancelHandle::new(), cells(&GLIDER));
    handle.cancel();
    glider.set_limits(Limits::new(0).cancel_handle(handle).deadline(Some(Instant::now())));
    for &format in Format::ALL.iter().filter(|format| format.is_writable()) {
        let [stopped, free] =
            [&glider, &cells(&GLIDER)].map(|it| written(it, &Metadata::default(), format));
        assert_eq!(stopped, free);
    }
}

#[test]
fn numbers_and_comments_have_limits() {
    let digits = "9".repeat(400_001);
    assert_refused(format!("[M2]\n#G {digits}"), "at most 400000 digits");
    assert_refused(format!("x,y\n{digits},1"), "at most 400000 digits");
    assert_refused("x,y\n1e999999999,1", "expected a whole number");
    assert_refused(format!("{},1\n{}", &digits[..20_000], "2,3\n".repeat(70_000)), "too large");
    assert_refused(format!("{}o!", "#C so much to say\n".repeat(200_000)), "limit of 4 MiB");
}

#[test]
fn a_writer_short_of_memory_repeats_lines_but_changes_no_cell() {
    let soup = Pattern::soup(1200, 1200, 1, 0.2).unwrap();
    for shift in [(0, 1), (5, -11)] {
        let mut twice = soup.tile(2u8, 1u8, (1216, 0)).unwrap().shift(shift);
        let roomy = written(&twice, &Metadata::default(), Format::Macrocell);
        twice.set_limits(Limits::new(1 << 20));
        let tight = written(&twice, &Metadata::default(), Format::Macrocell);
        assert!((roomy.len() + 1..3 * roomy.len()).contains(&tight.len()));
        assert_eq!(read(&tight).pattern, twice);
    }
}

#[test]
fn a_writer_short_of_memory_still_costs_nodes_not_cells() {
    let soup = Pattern::soup(1024, 1024, 1, 0.5).unwrap();
    let mut field = soup.tile(1u64 << 60, 1u64 << 60, (1024, 1024)).unwrap().shift((3, 3));
    field.set_limits(Limits::new(0));
    assert_eq!(read(written(&field, &Metadata::default(), Format::Macrocell)).pattern, field);
}

#[test]
fn a_file_saved_short_of_memory_is_the_same_for_any_thread_count() {
    let [one, two] = [1, 2].map(|threads| {
        let settings = Settings::new().threads(threads).limits(Limits::new(4 << 20));
        let soup = Pattern::soup(2000, 2000, 1, 0.5).unwrap();
        let mut universe = Universe::new(soup).with_settings(settings);
        universe.advance(8u8).unwrap();
        // The remembered results vary from run to run, and the writer gets only what they leave.
        universe.forget_results();
        written(universe.pattern(), &Metadata::default(), Format::Macrocell)
    });
    assert!(one == two);
}
