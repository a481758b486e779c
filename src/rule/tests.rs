use super::*;

const LIFE_AS_MAP: &str =
    "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";

fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn every_spelling_has_one_canonical_form() {
    let cases: [(&str, &[&str]); 12] = [
        ("B3/S23", &["Life", "23/3", " b3 / s32 ", "B3aceijknqry/S23", LIFE_AS_MAP]),
        ("B36/S23", &["HighLife", "b36s23", "S23/B36", "s23b63", "B36_S23"]),
        ("B36/S23", &["B36/23", "23/B36", "36/S23", "S23/36"]),
        ("B2/S", &["B2", "/2", "b2s"]),
        ("B/S", &["/", "bs"]),
        ("B13/S012V", &["012/13v"]),
        ("B2/S34H", &["34/2h"]),
        ("B2-a/S12", &["B2ceikn/S12", "B2C2EIKN/S1ce2"]),
        ("B3/S2ae3", &["B3/S2-cikn3"]),
        ("B02a8/S07c8", &["b82a0s87-e0"]),
        ("W110", &["w110"]),
        ("B/S01234V", &["MAPDw8PDw", "MAPDw8PDw=="]),
    ];
    for (canonical, spellings) in cases {
        for spelling in spellings {
            assert_eq!(rule(spelling), rule(canonical), "{spelling}");
        }
    }
    for (canonical, _) in &cases[..11] {
        assert_eq!(rule(canonical).to_string(), *canonical);
    }
}

#[test]
fn the_51_shapes_cover_each_neighbourhood_once() {
    let mut seen = vec![0, MOORE];
    let shapes: Vec<_> = (0..=8).flat_map(|n| hensel::shapes(n).map(move |s| (n, s.1))).collect();
    assert_eq!(shapes.len() + 2, 51);
    for (count, cells) in shapes {
        assert_eq!(cells.count_ones(), count);
        seen.extend(std::collections::BTreeSet::from(hensel::images(cells)));
    }
    seen.sort_unstable();
    assert_eq!(seen, (0..=FULL).filter(|cells| cells & CENTRE == 0).collect::<Vec<_>>());
}

#[test]
fn any_table_is_read_back_from_its_spelling() {
    for seed in 0..200_u64 {
        let coin = |key: u16| (seed * 512 + u64::from(key)).pow(3).count_ones() % 2 == 1;
        let class = |cells| hensel::images(cells).into_iter().min().unwrap();
        let (any, isotropic) = (Rule::from_fn(coin), Rule::from_fn(|cells| coin(class(cells))));
        assert_eq!(rule(&any.to_string()), any);
        assert_eq!(rule(&isotropic.to_string()), isotropic);
        assert!(isotropic.to_string().starts_with('B'));
    }
}

#[test]
fn refusals_name_the_family_or_the_wrong_part() {
    let cases = [
        ("B4/S456L", "triangular"),
        ("MAPFgFoF2gXgH5oF4B+gH4A6A", "hexagonal MAP"),
        ("345/2/257", "2 to 256"),
        ("/02/3", "B0"),
        ("/2/3History", "only a rule of two states"),
        ("BBM-Margolus-emulated", "unknown name"),
        ("Banks-I", "unknown name"),
        ("B3/S29", "the count 9"),
        ("B5/SV", "the count 5"),
        ("B1a", "'a' cannot follow 1"),
        ("B8c", "no letters"),
        ("B2a/S2H", "V or H"),
        ("B3/B2", "two of a kind"),
        ("B3/Sé", "'é'"),
        ("23", "needs B and S"),
        ("W31", "31 is odd"),
        ("W256", "0 to 254"),
        ("MAPabc", "not 3"),
        ("MAP?", "base64"),
        ("", "empty"),
        ("\u{1b}[2J", "\\u{1b}"),
    ];
    for (text, expected) in cases {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn against_the_background_empty_space_stays_empty() {
    let blinking = rule("B03/S23");
    assert_eq!(blinking.against_background(false), rule("B1245678/S0145678"));
    assert_eq!(blinking.against_background(true), rule("B56/S58"));
    let anti_life = rule("B0123478/S01234678");
    assert!([false, true].iter().all(|&odd| anti_life.against_background(odd).is_life()));
    assert!(Rule::life().against_background(true).is_life());
}
