//! What is refused, and what the message names.

use fastrand::Rng;
use lifejump::format::{Format, ReadError};

use super::support::*;

#[track_caller]
fn assert_all_refused(cases: &[(&str, &str)]) {
    for (text, cause) in cases {
        assert_refused(text, cause);
    }
}

#[test]
fn an_error_shows_its_place() {
    let message = try_read("\r\n#C é\r\nx = 3, y = 3\r\nbo$2b?$3o!").unwrap_err().to_string();
    let expected = "line 4, column 6: '?' is not an RLE tag; expected a count, b, o, $ or !\n    bo$2b?$3o!\n         ^";
    assert_eq!(message, expected);

    let far = format!("x = 1, y = 1\n{}{}\x1b[0m!", "o$\n".repeat(50_000), "bo".repeat(100_000));
    let Err(ReadError::Invalid { place: Some(place), cause, .. }) = try_read(far) else { panic!() };
    assert_eq!((place.line, place.column), (50_002, 200_001));
    assert!(place.excerpt.starts_with("...bobo") && place.excerpt.ends_with(r"bo\u{1b}[0m!"));
    assert!(!cause.contains('\x1b'));
}

#[test]
fn other_kinds_of_file_are_named() {
    assert_all_refused(&[
        ("", "empty"),
        (" \n\n", "empty"),
        ("#C Nothing here.\n! Nor here.", "only comments"),
        ("<html><pre>\nx = 1, y = 1\no!", "HTML"),
        ("@RULE Mine\n", "rule file"),
        ("PK\x03\x04", "zip"),
        ("GIF89a", "GIF"),
        ("abc\0def", "binary"),
        (
            "Dear all,\n...\nit has 5 cells.",
            "unrecognised text, not a pattern; the formats read are rle,",
        ),
    ]);
}

#[test]
fn faulty_rle_is_refused() {
    assert_all_refused(&[
        ("x = 3, y = 3\nbo$2bo$", "truncated RLE: no final !, and only 2 of the 3 rows"),
        ("x = 3, y = 3\nbo$2bo$3", "truncated RLE"),
        ("bo$2bo$3", "truncated RLE"),
        ("x = 0, y = 0\n", "truncated RLE"),
        ("x = 1, y = 1\n0o!", "count is 0"),
        ("x = 1, y = 1\n0\n$o!", "count is 0"),
        ("x = 1, y = 2\no3!", "count stands before"),
        ("x = 1, y = 1\n18446744073709551616o!", "'18446744073709551616' is too large"),
        ("x = 2, y = 1\nAC!", "state 3 is used, but B3/S23 has only"),
        ("x = 2, y = 1\npo!", "'p' is not an RLE tag"),
        ("x = 2, y = 1, rule = LifeHistory\nAF!", "state 6 of LifeHistory"),
        ("x = 2, y = 1, rule = LifeHistory\nAG!", "only states 0 to 6"),
        ("x = 2, y = 2\no#o$\no!", "a comment must start its line"),
        ("x = 1, y = 1, rule = R2,C0,S5..9,B7..8,NL\no!", "triangular"),
        ("x = 1, y = 1, rule = Unheard\no!", "line 1, column 22: the rule \"Unheard\""),
        ("#r B9\nx = 1, y = 1\no!", "line 1, column 4"),
        ("x = 5, y = 1, rule = B3/S23:T4,4\n5o!", "outside the grid"),
        ("#CXRLE Pos=1\nx = 1, y = 1\no!", "Pos=x,y"),
        ("#CXRLE Gen=-1\nx = 1, y = 1\no!", "not negative"),
        ("x = , y = 1, rule = B36/S23\nbo$2bo$3o!", "line 1, column 1: a faulty RLE header"),
        ("x = 3, rule = B36/S23\nbo$2bo$3o!", "a faulty RLE header"),
    ]);
}

#[test]
fn faulty_macrocell_is_refused() {
    assert_all_refused(&[
        ("[M2]\n*$\n4 1 0 0", "line 3, column 8: truncated macrocell"),
        ("[M2]\n*$\n4 1 0 0 0\n.*$", "truncated macrocell"),
        ("[M2]\n*$\n4 1 0 0 2", "column 9: node 2 is not yet defined"),
        ("[M2]\n*$\n5 1 0 0 0", "level 3 where level 4 is needed"),
        ("[M2]\n*$\n4 1 0 0 0 0", "expected the end of the line"),
        ("[M2]\n*$\n4 -1 0 0 0", "expected a number"),
        ("[M2]\n........*$", "8 rows of 8"),
        ("[M2]\n$$$$$$$$*", "8 rows of 8"),
        ("[M2]\n*o$", "'o' in a leaf"),
        ("[M2]\n0 0 0 0 0", "the level is 0"),
        ("[M2]\n4000000000 0 0 0 0", "the level is 4000000000"),
        ("[M2]\n1 0 2 0 0", "state 2"),
        ("[M2]\n#G 1e9", "the generation is '1e9'"),
    ]);
}

#[test]
fn faulty_drawings_and_codes_are_refused() {
    assert_all_refused(&[
        ("!Name: x\n.O.\n..Q\nOOO", "line 3, column 3: found 'Q'"),
        (".O.\n..O\n!note\nOOQ", "found 'Q'"),
        (".O.\n.OO\nOOO!", "found '!'"),
        ("O\tO\n\tO", "a tab"),
        ("#Life 1.05\n#P 1\n*", "a number is missing"),
        ("#Life 1.05\n.*x", "found 'x'"),
        ("#Life 1.06\n1 2\n3", "line 3, column 2: a number is missing"),
        ("#Life 1.06\n1 2 3", "expected only x and y"),
        ("#MCell\n#GAME Cyclic CA\n#RULE R1/T3\n#L A", "'Cyclic CA' (rule 'R1/T3')"),
        ("#MCell\n#RULE 23/3\n", "truncated MCell"),
        ("#MCell\n#L A$3", "truncated MCell"),
        ("#MCell\n#BOARD 7\n#L A", "60x40"),
        ("xs5_33", "has 4 cells"),
        ("xs0_0", "no cells"),
        ("xp2_7y", "truncated"),
        ("xp2_7_7", "state 3 is used"),
        ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "holds no cells"),
    ]);
}

#[test]
fn doubtful_numbers_are_refused() {
    assert_all_refused(&[
        ("0,0\n1,0\n1,1", "name the input's format, csv or matrix"),
        ("[[0,1],[1,0]]", "ambiguous"),
        ("1,2\n3,4,5", "line 2, column 1: uneven rows"),
        ("010\n01\n111", "line 2, column 1: uneven rows"),
        ("x,y\none,two\n3,4", "line 2, column 1: found 'one'"),
        ("x,y,note\n1,2,a\n3,4,b", "found 'a'"),
        ("NaN,2\n3,4", "found 'NaN'"),
        ("about 1,2\n3,4", "found 'about'"),
        ("1,2\n#DIV/0!,4", "found '#DIV/0!'"),
        ("[nan, 1, 0]\n[0, 1, 0]", "found 'nan'"),
        ("1.5,2\n3,4", "found '1.5'"),
        ("1,2\nthree,4", "line 2, column 1: found 'three'"),
        ("1,2,3\n4,5,6", "found '2' in 3 columns"),
        ("x,y,alive\n0,0,1\n1,0,0", "expected only x and y"),
        ("5;2\n1.000;3", "'1.000' is ambiguous"),
        ("0,,1\n1,,0\n1,,0", "a field is empty"),
        (",1,\n,,1\n1,,", "a field is empty"),
        ("\t1\n\t\t1\n1", "no 0"),
        ("[[1,2],[3,4]", "truncated list"),
        ("[[1,2],[3,4", "truncated list"),
        ("[[1,2),[3,4]]", "closes no bracket"),
        ("[[1,2], 7, [3,4]]", "outside a row"),
        ("[[1,x],[3,4]]", "found 'x'"),
        ("[[[0,1,0]],[[1,1,1]]]", "a second list"),
        ("{\"rule\": \"B36/S23\", \"cells\": [[1,2]]}", "outside a row"),
    ]);
}

#[test]
fn every_cut_or_flipped_byte_of_a_gzip_file_is_noticed() {
    let file = gzip(SAMPLES[0]);
    for length in 2..file.len() {
        assert_refused(&file[..length], "truncated gzip");
    }
    for index in 10..file.len() {
        let mut damaged = file.clone();
        damaged[index] ^= 1;
        assert_refused(damaged, " gzip data");
    }
}

#[test]
fn every_cut_of_a_macrocell_file_of_ours_is_noticed() {
    let mut about = metadata("B36/S23", 1234);
    about.comments.push("A comment.".into());
    let mut random = Rng::with_seed(5);
    for pattern in [cells(&[]), cells(&GLIDER), random_pattern(&mut random, 9)] {
        let file = written(&pattern, &about, Format::Macrocell);
        for length in "[M2] (".len()..file.trim_end().len() {
            assert!(try_read(&file[..length]).is_err(), "{}", &file[..length]);
        }
        assert_eq!(read(file.trim_end()).pattern, pattern);
    }
}

#[test]
fn a_check_comment_that_another_program_carried_along_is_ignored() {
    let document =
        read("[M2] (golly 4.3)\n#C lifejump-check nodes=9 root=5,1,2,3,4\n*$\n4 0 0 0 1");
    assert_eq!((document.pattern, document.metadata.comments), (cells(&[(0, 1)]), vec![]));
}
