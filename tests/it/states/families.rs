//! The built-in rules: their spellings, and their definitions written out cell by cell.

use fastrand::Rng;
use lifejump::format::parse;
use lifejump::{Rule, Universe};

use super::CLOCK;

#[test]
fn every_spelling_has_one_canonical_form() {
    let cases: [(&str, &[&str]); 11] = [
        (
            "345/2/4",
            &[
                "B2/S345/4",
                "s345/b2/4",
                "B2/345/4",
                "B2/S345/C4",
                "B2/S345/G4",
                "g4b2s345",
                "345_2_4",
                "Star Wars",
            ],
        ),
        ("/2/3", &["B2/S/3", "b2s/c3", "g3b2s", "Brian's Brain"]),
        ("//256", &["g256bs"]),
        ("13/24/5H", &["g5b24s13h"]),
        ("12/13/4V", &["B13/S12/4v"]),
        ("23-a4i/2ce3/4", &["g4b2ce3s23-a4i"]),
        ("MAPAP8P/w/3", &["MAPAP8P/w==/3"]),
        ("34/2/7H", &["MAPFgFoF2gXgH5oF4B+gH4A6A/7"]),
        ("WireWorld", &["wireworld"]),
        ("Nobili32", &["JvN-32"]),
        ("B36/S23Investigator", &["HighLifeinvestigator"]),
    ];
    for (canonical, spellings) in cases {
        for spelling in spellings.iter().chain([&canonical]) {
            let rule: Rule = spelling.parse().unwrap();
            assert_eq!(
                (rule.to_string().as_str(), &rule),
                (canonical, &canonical.parse().unwrap())
            );
        }
    }
    assert_eq!("23/3super".parse::<Rule>().unwrap().to_string(), "LifeSuper");
    assert_eq!("B/SVHistory".parse::<Rule>().unwrap().to_string(), "B/SVHistory");
    assert!("B03/S23History".parse::<Rule>().unwrap_err().to_string().contains("needs S8"));
}

/// Holds `name` to `definition`, which is given the cell, its neighbours' states, and whether the
/// base rule has it live if the states that pass a test are alive.
fn check(
    name: &str,
    base: &str,
    definition: impl Fn(u8, &[u8], &dyn Fn(&dyn Fn(u8) -> bool) -> bool) -> u8,
) {
    let (rule, places) = (
        name.parse::<Rule>().unwrap(),
        if base.ends_with('H') { &[0, 1, 3, 5, 7, 8][..] } else { &[0, 1, 2, 3, 5, 6, 7, 8] },
    );
    let (base, random) = (base.parse::<Rule>().unwrap(), &mut Rng::with_seed(3));
    for _ in 0..60_000 {
        let few = [(); 3].map(|()| random.u16(..rule.states()) as u8);
        let mut cells = [(); 9].map(|()| *few.get(random.usize(..6)).unwrap_or(&0));
        cells[4] = random.u16(..rule.states()) as u8;
        let lives = |alive: &dyn Fn(u8) -> bool| {
            base.next(cells.iter().fold(0, |bits, &it| 2 * bits + u16::from(alive(it))))
        };
        let around: Vec<_> = places.iter().map(|&place| cells[place]).collect();
        assert_eq!(
            rule.next_state(cells),
            definition(cells[4], &around, &lives),
            "{name}: {cells:?}"
        );
    }
}

#[test]
fn under_generations_a_cell_that_does_not_survive_fades() {
    check("23-a/2ce3/5", "B2ce3/S23-a", |cell, _, lives| match cell {
        0 | 1 if lives(&|state| state == 1) => 1,
        0 => 0,
        _ => (cell + 1) % 5,
    });
}

#[test]
fn history_and_super_keep_their_marks() {
    for (name, base) in
        [("LifeSuper", "Life"), ("LifeHistory", "Life"), ("B12/S34HSuper", "B12/S34H")]
    {
        check(name, base, |cell, around, lives| {
            let (has, lives) = (|state| around.contains(&state), lives(&|state| state % 2 == 1));
            let odd: Vec<_> = (1..26).step_by(2).filter(|&state| has(state)).collect();
            match (cell, &odd[..]) {
                (6, _) => 6,
                (7 | 8 | 13.., _) if has(6) => 0,
                (1 | 3 | 7 | 9 | 11, _) if !lives || has(6) => cell + 1,
                (5, _) if !lives || has(6) => 4,
                _ if cell % 2 == 1 => cell * u8::from(lives),
                (4 | 8, _) if lives => cell - 1,
                (_, &[only @ 9..=25] | &[3, only @ 13..=25] | &[7, only @ (9 | 11)]) if lives => {
                    only
                }
                (_, [_, ..]) if lives && odd.iter().all(|&it| it == 7 || it >= 13) => 13,
                _ if lives => 1,
                (14, _) => 0,
                (16, _) if !odd.is_empty() || has(14) => 14,
                (24, _) if !odd.is_empty() || has(14) || has(18) => 18,
                (18, _) if has(22) => 22,
                (20, _) if has(18) => 18,
                (22, _) if has(20) => 20,
                _ => cell,
            }
        });
    }
}

#[test]
fn investigators_states_act_on_the_cells_beside_them() {
    check("LifeInvestigator", "Life", |cell, around, lives| {
        let beside = |states: &[u8]| states.iter().any(|state| around.contains(state));
        let counted = |state| {
            [1, 2, 4, 6, 8, 10, 12, 15, 16, 17 + cell.min(1), 19 + cell.min(1)].contains(&state)
        };
        let swaps = [[6, 7], [10, 11], [12, 13], [19, 20]];
        match cell {
            1 if beside(&[2, 3, 6, 7, 14, 16]) => 0,
            0 if beside(&[8, 9, 12, 13, 14]) => 1,
            0 if beside(&[15, 16]) && !beside(&[1]) => 0,
            0 | 1 => lives(&counted).into(),
            _ => swaps.iter().find(|pair| pair.contains(&cell)).map_or(cell, |[a, b]| a + b - cell),
        }
    });
}

fn after(rle: &str, generations: u64) -> Universe {
    let mut universe = Universe::from_document(parse(rle).unwrap()).unwrap();
    universe.advance(generations).unwrap();
    universe
}

#[test]
fn a_wireworld_clock_sends_an_electron_every_ten_generations() {
    let heads_at_the_end =
        (0..40).filter(|&generation| after(CLOCK, generation).state((11, 1)) == 1);
    assert_eq!(heads_at_the_end.collect::<Vec<_>>(), [9, 19, 29, 39]);
    assert_eq!(after(CLOCK, 10_u64.pow(18) + 9).pattern(), after(CLOCK, 19).pattern());
}

#[test]
fn von_neumanns_pulses_build_each_of_the_nine_cells() {
    let codes = ["10000", "10001", "1001", "1010", "1011", "1100", "1101", "1110", "1111"];
    for (code, built) in codes.into_iter().zip([9, 10, 11, 12, 17, 18, 19, 20, 25]) {
        // Arrows that point east, and are excited for a 1. The first pulse is at the right.
        let wire: String =
            code.chars().rev().map(|bit| if bit == '1' { 'M' } else { 'I' }).collect();
        for rule in ["JvN29", "Nobili32"] {
            let universe = after(&format!("x = 5, y = 1, rule = {rule}\n{wire}!"), 20);
            assert_eq!(universe.state((code.len(), 0)), built, "{code}");
        }
    }
}

#[test]
fn nobilis_confluents_let_signals_cross_and_store_them() {
    // A pulse from the west, and a quiet wire from the north.
    let crossing = |rule| format!("x = 3, y = 3, rule = {rule}\n.L$MpAI$.L!");
    let later = after(&crossing("Nobili32"), 2);
    assert_eq!((later.state((2, 1)), later.state((1, 2))), (13, 12));
    assert_eq!(after(&crossing("JvN29"), 1).state((1, 1)), 25);
    let dead_end = |rule| after(&format!("x = 2, y = 1, rule = {rule}\nMpA!"), 100).state((1, 0));
    assert_eq!((dead_end("Nobili32"), dead_end("JvN29")), (26, 25));
}

#[test]
fn huttons_arrows_build_relative_to_their_own_direction() {
    for rule in ["Hutton32", "modJvN-32"] {
        let built = after(&format!("x = 6, y = 1, rule = {rule}\nMIMIMI!"), 12);
        assert_eq!(built.pattern(), after("x = 7, y = 1, rule = JvN29\n5I.L!", 0).pattern());
    }
}
