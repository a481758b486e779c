//! Seeded properties: what is written comes back, and depends on nothing but the cells.

use fastrand::Rng;
use lifejump::format::{Format, Metadata};
use lifejump::{BigInt, Pattern, Universe};

use super::support::*;

fn at_origin(pattern: &Pattern) -> Pattern {
    pattern.clone().shift(-&pattern.bounds().unwrap().corner())
}

#[test]
fn formats_with_positions_keep_every_cell_in_place() {
    let mut random = Rng::with_seed(1);
    for round in 0..150 {
        let far = BigInt::from(round % 3 - 1) << random.usize(..200);
        let pattern = random_pattern(&mut random, [6, 20, 61][round as usize / 50])
            .shift((far.clone(), -far));
        for format in [Format::Rle, Format::Macrocell, Format::Life106, Format::Csv, Format::Json] {
            let file = written(&pattern, &Metadata::default(), format);
            assert_eq!(read(&file).pattern, pattern, "{format}, round {round}");
        }
    }
}

#[test]
fn pictures_keep_the_shape() {
    let mut random = Rng::with_seed(2);
    for round in 0..40 {
        let pattern = random_pattern(&mut random, 6);
        for format in [Format::Plaintext, Format::Matrix] {
            let file = written(&pattern, &Metadata::default(), format);
            assert_eq!(read(file).pattern, at_origin(&pattern), "{format}, round {round}");
        }
    }
}

#[test]
fn the_empty_pattern_comes_back() {
    for &format in Format::ALL.iter().filter(|&&f| f.is_writable() && f != Format::Apgcode) {
        assert_reads(written(&cells(&[]), &Metadata::default(), format), &[]);
    }
}

#[test]
fn an_apgcode_names_a_phase_of_its_pattern() {
    let mut random = Rng::with_seed(3);
    for _ in 0..25 {
        // Blocks and blinkers, far enough apart not to touch.
        let mut list = Vec::new();
        for _ in 0..1 + random.usize(..6) {
            let (x, y) = (7 * random.i64(0..20), 7 * random.i64(0..4));
            let block = [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)];
            let blinker = [(x, y), (x + 1, y), (x + 2, y), (x, y)];
            list.extend(if (x + y) % 3 == 0 { blinker } else { block });
        }
        let mut universe = Universe::new(cells(&list));
        let code = written(universe.pattern(), &Metadata::default(), Format::Apgcode);
        let named = read(&code).pattern;
        let mut matches = 0;
        for _ in 0..2 {
            matches += usize::from(named.motion_to(universe.pattern()).unwrap().is_some());
            universe.step().unwrap();
        }
        assert!(matches > 0, "{code}");
        assert_eq!(written(&named, &Metadata::default(), Format::Apgcode), code);
    }
}

#[test]
fn metadata_comes_back_where_there_is_room() {
    let mut random = Rng::with_seed(4);
    for rule in ["B3/S23", "B2-a/S12:T401,400", "B13/S012V:K500*,333", "B03/S23:P0,400", "W30"] {
        let pattern = random_pattern(&mut random, 5).shift((40, 40));
        let mut about = metadata(rule, u128::MAX);
        about.name = Some("Zoë's [code]".into());
        about.comments = ["", "  x = 1, y = 1", "o![/code]", "#G 5"].map(String::from).into();
        for format in [Format::Rle, Format::Macrocell, Format::Life106, Format::Plaintext] {
            let document = read(written(&pattern, &about, cells_only(format)));
            let mut expected = about.clone();
            if matches!(format, Format::Life106 | Format::Plaintext) {
                expected.generation = 0u8.into();
            }
            if format == Format::Plaintext {
                (expected.rule, expected.grid) = Default::default();
            }
            assert_eq!(document.metadata, expected, "{format}");
            if format != Format::Plaintext || about.grid.is_finite() {
                assert_eq!(document.pattern, pattern, "{format} under {rule}");
            }
        }
    }
}

#[test]
fn a_file_does_not_depend_on_the_layout_of_the_tree() {
    let mut random = Rng::with_seed(6);
    for _ in 0..40 {
        let pattern = random_pattern(&mut random, 8);
        let (dx, dy) = (random_offset(&mut random, 70 - 9), random_offset(&mut random, 7));
        let moved = pattern.clone().shift((dx, dy));
        let mut rebuilt = Pattern::from_cells(moved.cells()).unwrap().shift((-dx, -dy));
        let far = (BigInt::from(-1) << 90, BigInt::from(1) << 70);
        rebuilt.set(far.clone(), true).unwrap();
        rebuilt.set(far, false).unwrap();
        for format in [Format::Macrocell, Format::Rle, Format::Csv] {
            let [a, b] = [&pattern, &rebuilt].map(|it| written(it, &Metadata::default(), format));
            assert_eq!(a, b);
        }
    }
}

/// Tabs and `z` are read one byte at a time, and the other spellings by the quick paths.
#[test]
fn the_quick_readers_agree_with_the_plain_ones() {
    let mut random = Rng::with_seed(7);
    for _ in 0..60 {
        let pattern = at_origin(&random_pattern(&mut random, 26));
        let rle = written(&pattern, &Metadata::default(), Format::Rle);
        let (header, body) = rle.split_once("S23\n").unwrap();
        let spaced: String = body.replace('o', "z").chars().flat_map(|c| [c, '\t']).collect();
        assert_eq!(read(format!("{header}S23\n{spaced}")).pattern, read(&rle).pattern);
        let macrocell = written(&pattern, &Metadata::default(), Format::Macrocell);
        assert_eq!(read(macrocell.replace('\n', "\t\n")).pattern, read(&macrocell).pattern);
    }
}
