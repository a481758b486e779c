//! The exact text of each writer, and its warnings.

use fastrand::Rng;
use lifejump::Pattern;
use lifejump::format::{self, Format, Metadata, WriteError};

use super::support::*;

fn warnings(pattern: &Pattern, about: &Metadata, format: Format) -> String {
    format::write(Vec::new(), pattern, about, format).unwrap().join("\n")
}

#[test]
fn each_format_is_written_in_its_usual_form() {
    let glider = cells(&GLIDER).shift((-1, 0));
    for (format, expected) in [
        (Format::Rle, "#CXRLE Pos=-1,0\nx = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"),
        (Format::Plaintext, ".O.\n..O\nOOO\n"),
        (Format::Life106, "#Life 1.06\n0 0\n1 1\n-1 2\n0 2\n1 2\n"),
        (Format::Csv, "x,y\n0,0\n1,1\n-1,2\n0,2\n1,2\n"),
        (Format::Json, "[[0, 0],\n [1, 1],\n [-1, 2],\n [0, 2],\n [1, 2]]\n"),
        (Format::Matrix, "[0, 1, 0]\n[0, 0, 1]\n[1, 1, 1]\n"),
        (Format::Apgcode, "xq4_153\n"),
    ] {
        assert_eq!(written(&glider, &Metadata::default(), format), expected);
        assert_eq!(warnings(&glider, &Metadata::default(), format), "");
    }
}

#[test]
fn known_objects_get_their_known_apgcodes() {
    for (rle, code) in [
        ("2o$2o!", "xs4_33\n"),
        ("b2o$o2bo$b2o!", "xs6_696\n"),
        ("3o!", "xp2_7\n"),
        ("bo2bo$o$o3bo$4o!", "xq4_6frc\n"),
        ("10o!", ""),
        ("2bo4bo$2ob4ob2o$2bo4bo!", "xp15_4r4z4r4\n"),
    ] {
        let mut file = Vec::new();
        let result =
            format::write(&mut file, &read(rle).pattern, &Metadata::default(), Format::Apgcode);
        assert_eq!((result.is_ok(), &file[..]), (!code.is_empty(), code.as_bytes()));
    }
}

#[test]
fn rle_lines_are_short_and_split_no_item() {
    let file =
        written(&random_pattern(&mut Rng::with_seed(1), 30), &Metadata::default(), Format::Rle);
    let body: Vec<&str> = file.lines().skip(2).collect();
    assert!(body.len() > 3);
    assert!(body.iter().all(|line| line.len() <= 70 && line.ends_with(['b', 'o', '$', '!'])));
}

#[test]
fn losing_what_changes_the_meaning_is_refused() {
    let (glider, about) = (cells(&GLIDER), metadata("B36/S23:T8,8", 1));
    let refusal = |about: &Metadata, format: Format| {
        format::write(Vec::new(), &glider, about, format).unwrap_err().to_string()
    };
    for format in [Format::Plaintext, Format::Csv, Format::Json, Format::Matrix, Format::Apgcode] {
        assert!(refusal(&about, format).contains("the rule B36/S23 or the grid T8,8"));
    }
    for format in [Format::Rle, Format::Macrocell, Format::Life106] {
        assert_eq!(warnings(&glider, &about, format), "");
    }
    assert!(refusal(&metadata("B03/S23", 1), Format::Life106).contains("odd generation"));
}

#[test]
fn two_columns_of_0_and_1_read_back_as_what_they_were() {
    for bits in 0..1 << 10 {
        let list: Vec<_> = (0..10).filter(|i| bits >> i & 1 == 1).map(|i| (i % 2, i / 2)).collect();
        let back =
            |format: Format| read(written(&cells(&list), &Metadata::default(), format)).pattern;
        assert_eq!(back(Format::Json), cells(&list));
        assert_eq!(back(Format::Matrix), cells(&list).move_to((0, 0)));
    }
}

#[test]
fn comments_become_neither_cells_nor_escape_codes() {
    let mut about = Metadata::default();
    about.name = Some("a\n9o!\r5 5".into());
    let long = "o".repeat(30_000);
    let comments = ["a\nOOO\r4 4\u{85}3o!\0", "\x1b]0;title\x07", "lifejump-check nodes=0", &long];
    about.comments = comments.map(String::from).into();
    for format in [Format::Rle, Format::Macrocell, Format::Life106, Format::Plaintext] {
        let file = written(&cells(&GLIDER), &about, format);
        assert!(file.lines().all(|line| line.len() < 9000 && !line.contains(char::is_control)));
        assert_reads(file, &GLIDER);
    }
}

#[test]
fn a_failing_destination_is_an_error() {
    for room in [0, 20] {
        let (glider, about) = (cells(&GLIDER), Metadata::default());
        let plain = format::write(&mut vec![0; room][..], &glider, &about, Format::Rle);
        let packed = format::write_gzip(&mut vec![0; room][..], &glider, &about, Format::Rle);
        assert!(matches!((plain, packed), (Err(WriteError::Io(_)), Err(WriteError::Io(_)))));
    }
}

#[test]
fn an_apgcode_keeps_an_orientation_in_which_the_object_works() {
    // Every cell moves one to the right, unless it has a neighbour above or below.
    let mut metadata = Metadata::default();
    metadata.rule = lifejump::Rule::from_fn(|around| around & 0b100_100_100 == 0b000_100_000);
    let ship = cells(&[(0, 0), (1, 0), (2, 0)]);
    assert_eq!(written(&ship, &metadata, cells_only(Format::Apgcode)), "xq1_111\n");
}
