//! Huge patterns in small files cost little, and small files cannot ask for much.

use std::fmt::Write;
use std::io::Read;

use lifejump::format::{self, Format, Metadata, ReadError, ReadOptions, WriteError};
use lifejump::{BigInt, BigUint, Error, Pattern, Rect, Settings, Universe};

use super::support::*;

/// A macrocell file of one leaf below `top` levels, each with the children `quarters`.
fn tower(top: u32, quarters: &str) -> String {
    (4..=top).fold("[M2]\n**$**$\n".into(), |mut file: String, level| {
        writeln!(file, "{level} {}", quarters.replace('n', &(level - 3).to_string())).unwrap();
        file
    })
}

fn read_within(bytes: usize, input: impl Read) -> Result<Pattern, ReadError> {
    Ok(format::read(input, &ReadOptions::default().memory_limit(bytes))?.pattern)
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

#[test]
fn a_gzip_bomb_is_refused() {
    let (start, filler) = (gzip("x = 1, y = 1\no!"), gzip(vec![b' '; 1 << 20]));
    let error = read_within(4 << 20, start.chain(Endless(&filler, 0))).unwrap_err();
    assert!(error.to_string().contains("inflates past the limit"), "{error}");
    assert_refused((0..5).fold(b"o!".to_vec(), |file, _| gzip(file)), "layers deep");
}

#[test]
fn our_own_gzip_never_looks_like_a_bomb() {
    let apart = cells(&[(0, 0), (3999, 3999)]);
    let mut file = Vec::new();
    format::write_gzip(&mut file, &apart, &Metadata::default(), Format::Plaintext).unwrap();
    let mut text = Vec::new();
    flate2::read::GzDecoder::new(&file[..]).read_to_end(&mut text).unwrap();
    assert_eq!(text.len(), 4001 * 4000);
    assert!(text.len() < 130 * file.len(), "{} bytes", file.len());
}

#[test]
fn numbers_and_comments_have_limits() {
    let digits = "9".repeat(400_001);
    assert_refused(format!("[M2]\n#G {digits}"), "at most 400000 digits");
    assert_refused(format!("x,y\n{digits},1"), "at most 400000 digits");
    assert_refused("x,y\n1e999999999,1", "expected a whole number");
    assert_refused(format!("{},1\n{}", &digits[..20_000], "2,3\n".repeat(70_000)), "too large");
    let chatty = read(format!("{}o!", "#C so much to say\n".repeat(200_000)));
    assert!(chatty.metadata.comments.len() < 200_000 && chatty.warnings[0].contains("comments"));
}

#[test]
fn a_writer_short_of_memory_repeats_lines_but_changes_no_cell() {
    let soup = Pattern::soup(1200, 1200, 1, 0.2).unwrap();
    for shift in [(0, 1), (5, -11)] {
        let mut twice = soup.tile(2u8, 1u8, (1216, 0)).unwrap().shift(shift);
        let roomy = written(&twice, &Metadata::default(), Format::Macrocell);
        twice.set_memory_limit(1 << 20);
        let tight = written(&twice, &Metadata::default(), Format::Macrocell);
        assert!((roomy.len() + 1..3 * roomy.len()).contains(&tight.len()));
        assert_eq!(read(&tight).pattern, twice);
    }
}

#[test]
fn a_writer_short_of_memory_still_costs_nodes_not_cells() {
    let soup = Pattern::soup(1024, 1024, 1, 0.5).unwrap();
    let mut field = soup.tile(1u64 << 60, 1u64 << 60, (1024, 1024)).unwrap().shift((3, 3));
    field.set_memory_limit(0);
    assert_eq!(read(written(&field, &Metadata::default(), Format::Macrocell)).pattern, field);
}

#[test]
fn a_file_saved_short_of_memory_is_the_same_for_any_thread_count() {
    let [one, two] = [1, 2].map(|threads| {
        let settings = Settings::new().threads(threads).memory_limit(4 << 20);
        let soup = Pattern::soup(2000, 2000, 1, 0.5).unwrap();
        let mut universe = Universe::new(soup).with_settings(settings);
        universe.advance(8u8).unwrap();
        written(universe.pattern(), &Metadata::default(), Format::Macrocell)
    });
    assert!(one == two);
}
