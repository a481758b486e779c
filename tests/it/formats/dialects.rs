//! What other programs, old and new, have added to the formats.

use lifejump::format::{self, Format};
use lifejump::{BigUint, Pattern, Rule};

use super::support::*;

#[test]
fn each_dialect_spells_the_glider() {
    for text in [
        "x = 3, y = 3, skip = 4, fps = 20\nbo$2bo$3o!",
        "x = 3, y = 3, h = -1, rule = B3/S23, v = -1\nbo$2bo$3o!",
        "x = 3, y = 3, rule = 23/3/2\nbo$2bo$3o2!",
        "x = 3, y = 3, rule = B3/S23:\nbo\\$2bo\\$3o\\!",
        "bo\\$2bo\\$3o!",
        "! dbLife\n2k17h@!\n.O\n2.O\n3O\n",
        "#Life 1.05\n#N\n1 0\n2 1\n#P 0 2\n***\n",
        "#Life 1.06\n#R 1 -4\n0 4\n1 5\n#R 0 2\n0 0\n1 0\n2 0\n",
        "#R 1 -4\n0 4\n1 5\n#P 0 2\n***\n",
        "#MCell 4.20\n#GAME Life\n#CCOLORS 9\n#L .B$2.O$ACaA\n",
        "[M2]\n#FRAMES 2 0 2^0\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n4 1 1 0 0\n#FRAME 0 4\n#FRAME 1 3\n",
        "P1\r# a comment\r3 3\r0 1 0\r0 0 1\r1 1 1\r",
    ] {
        let document = read(text);
        assert_eq!(document.pattern, cells(&GLIDER), "{text}");
        assert!(document.metadata.rule.is_life() && document.metadata.grid.is_plane(), "{text}");
    }
    assert_reads([gzip("bo$2bo"), gzip("$3o!"), vec![0; 100_000]].concat(), &GLIDER);
    assert_refused([gzip("3o!"), b"\0\0 and then some text".to_vec()].concat(), "gzip");
}

#[test]
fn golly_s_rule_outranks_mcell_s_and_lifelib_s_states_are_bits() {
    let mcell = read("#MCell 4.20\n#GAME Other\n#RULE 1/1\n#GOLLY B36/S23:T9,9\n#L A\n");
    assert_eq!(mcell.metadata, metadata("B36/S23:T9,9", 0));
    let nodes = "#R LifeHistory\n1 11 6 10 15\n";
    assert_reads(format!("[M2]\n#CLL state-numbering lifelib\n{nodes}"), &[(-1, 0), (0, 1)]);
    assert_refused(format!("[M2]\n{nodes}"), "state 11");
}

#[test]
fn rules_have_common_names_and_generations_may_have_two_states() {
    for (name, plain) in [
        ("Seeds", "B2/S"),
        ("Day & Night", "B3678/S34678"),
        ("life-without-death", "B3/S012345678"),
        ("Conway's Life", "B3/S23"),
        ("2x2", "B36/S125"),
        ("B36/S23/C2", "B36/S23"),
        ("g2b36s23", "B36/S23"),
        ("34/2/2H", "B2/S34H"),
    ] {
        assert_eq!(name.parse::<Rule>().unwrap().to_string(), plain);
    }
    assert_eq!("23/3/20".parse::<Rule>().unwrap().states(), 20);
}

#[test]
fn what_would_be_only_partly_read_is_refused() {
    assert_refused("#I :part 0 0 0 1 0\n#B part\n#P\n**\n#E\n", "#I");
    assert_refused("#Life 1.05\n#B part\n#P\n**\n#E\n", "#B");
    assert_refused("x = 3, y = 4\nbo$2bo$3o2!", "count stands before");
    assert_refused("[M2]\n*$\n#FRAME 0 2\n", "#FRAME");
    assert_refused("local g = golly()\ng.putcells(g.parse([[\nx = 3, y = 1\n3o!]]))", "Lua script");
    assert_refused("import golly as g\ng.new('')", "Python script");
    assert_refused(".O.\n.1.\nOOO\n", "line 2");
    assert_reads("#I saw this first\n.O.\n..O\nOOO\n", &GLIDER);
}

#[test]
fn further_patterns_in_a_file_are_refused() {
    let is_refused =
        |text: &str| try_read(text).is_err_and(|it| it.to_string().contains("several patterns"));
    let (first, comments) = ("x = 3, y = 1\n3o!\n", "#C more\n".repeat(5000));
    assert!(
        is_refused(&format!("{first}{comments}x = 1, y = 1\ro!")) && is_refused("3o!\n2o$2o!\n")
    );
    assert!(is_refused("[code]3o![/code] or [code]2o$2o![/code]"));
    assert!(!is_refused(&format!("{first}Found it, woo!\n#C [[ PASTE 2o! ]]")));
}

#[test]
fn saving_warns_of_what_golly_gets_wrong() {
    let warnings = |pattern: &Pattern, metadata: &format::Metadata, format| {
        format::write(Vec::new(), pattern, metadata, format).unwrap().len()
    };
    let (life, max) = (metadata("B3/S23", 0), i64::from(i32::MAX));
    for (list, count) in [([(max, 0), (1, 0)], 0), ([(max + 1, 0); 2], 1), ([(-9, 0), (max, 0)], 1)]
    {
        assert_eq!(warnings(&cells(&list), &life, Format::Rle), count, "{list:?}");
        assert_eq!(warnings(&cells(&list), &life, Format::Macrocell), 0);
    }
    let [mut late, mut too_late] = [life.clone(), life];
    too_late.generation = BigUint::from(10_u8).pow(9996);
    late.generation = &too_late.generation - 1_u8;
    for (metadata, expected) in [
        (late, [0, 0]),
        (too_late, [1, 1]),
        (metadata("B03/S23", 0), [0, 1]),
        (metadata("B03/S238", 0), [0, 0]),
        (metadata("B3/S23:T2000000000,9", 0), [0, 0]),
        (metadata("B3/S23:T9,2000000001", 0), [1, 1]),
    ] {
        let found =
            [Format::Rle, Format::Macrocell].map(|it| warnings(&cells(&GLIDER), &metadata, it));
        assert_eq!(found, expected, "{:?}", metadata.grid);
    }
}
