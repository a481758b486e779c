//! What the rule strings mean.

use fastrand::Rng;
use lifejump::{Grid, Pattern, Rule, direct};

use super::{BOSCO, random_rule, rule};

#[test]
fn the_three_spellings_give_one_rule_which_is_saved_in_the_oldest() {
    for text in [
        "5,34,45,34,58",
        "R5,C2,S33-57,B34-45",
        "r5, c1, m0, s33..57, b34..45, nm",
        "R5,B34-40,41-45,S33-57",
    ] {
        assert_eq!((rule(text), rule(text).to_string()), (rule(BOSCO), BOSCO.into()), "{text}");
    }
    assert_ne!(rule("R5,C2,S34-58,B34-45"), rule(BOSCO));
    for text in [
        "R2,C3,S2,4-6,9,B5,7-8",
        "R2,C2,S,B3,N+",
        "R2,C2,S2-4,B3,N@891a93",
        "R3,C2,S65-125,B70-100,NG",
    ] {
        assert_eq!(rule(text).to_string(), text);
    }
}

#[test]
fn any_rule_is_read_back_from_its_spelling() {
    let random = &mut Rng::with_seed(1);
    for range in (1..7).cycle().take(300) {
        let states = random.u16(2..5);
        let rule = random_rule(random, range, states);
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        assert_eq!((rule.range() as usize, rule.states()), (range, states));
    }
}

#[test]
fn range_1_is_an_ordinary_rule() {
    let pairs = [
        ("R1,C0,M0,S2..3,B3..3,NM", "B3/S23"),
        ("1,3,3,3,4", "B3/S23"),
        ("R1,C0,M1,S1..1,B1..1,NN", "B1/S0V"),
        ("R1,C4,S3-5,B2", "345/2/4"),
        ("R1,C2,S3-4,B2,NH", "B2/S34H"),
        ("R1,C2,S2-3,B0,3", "B03/S23"),
    ];
    for (ranged, ordinary) in pairs {
        assert_eq!((rule(ranged), rule(ranged).to_string()), (rule(ordinary), ordinary.into()));
    }
    assert!(rule("R1,C2,S2-3,B3").is_life());
}

/// The cells that see a lone one with this `count`, turned so that they show the shape.
fn shape(letters: &str, count: u32) -> String {
    let (cell, rule) =
        (Pattern::from_cells([(0, 0)]).unwrap(), rule(&format!("R2,C2,S,B{count},N{letters}")));
    let born = direct::advance(&cell, &rule, &Grid::plane(), 1).unwrap();
    let row = |dy: i32| {
        String::from_iter((-2..=2).map(|dx: i32| if born.get((-dx, -dy)) { 'O' } else { '.' }))
    };
    (-2..=2).map(row).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_letter_has_its_shape() {
    let shapes = [
        ("M", "OOOOO OOOOO OO.OO OOOOO OOOOO"),
        ("N", "..O.. .OOO. OO.OO .OOO. ..O.."),
        ("C", ".OOO. OOOOO OO.OO OOOOO .OOO."),
        ("2", "..O.. .OOO. OO.OO .OOO. ..O.."),
        ("B", ".O.O. O.O.O .O.O. O.O.O .O.O."),
        ("D", "O.O.O .O.O. O...O .O.O. O.O.O"),
        ("3", "..O.. ..O.. OO... ...O. ....O"),
        ("+", "..O.. ..O.. OO.OO ..O.. ..O.."),
        ("X", "O...O .O.O. ..... .O.O. O...O"),
        ("*", "O.O.O .OOO. OO.OO .OOO. O.O.O"),
        ("#", ".O.O. OOOOO .O.O. OOOOO .O.O."),
        ("H", "OOO.. OOOO. OO.OO .OOOO ..OOO"),
        ("A", "O.O.. .OO.. OO.OO ..OO. ..O.O"),
        ("@c01801", "OO... ..... .O.O. ..... ....O"),
        ("G", "O...O ..... ..... ..... O...O"),
        ("W1200000000009000000000001", "O.... ..... ..... ..... ....O"),
    ];
    for (letters, expected) in shapes {
        assert_eq!(shape(letters, 1), expected, "{letters}");
    }
    assert_eq!(shape("G", 6), "..... ..O.. .O.O. ..O.. .....");
    assert_eq!(shape(&format!("W0012{}92", "00".repeat(22)), 18), ".O... ..... ..... ..... .....");
}

#[test]
fn refusals_name_the_wrong_part() {
    let cases = [
        ("R501,C2,S1,B1", "the range is \"501\"; expected 1 to 500"),
        ("R0,C2,S1,B1", "the range"),
        ("R2,C257,S1,B1", "0 to 256"),
        ("R2,C2,M2,S1,B1", "value of M"),
        ("R2,C2,S1", "a B list"),
        ("R2,C2,S1,B1,B2", "B twice"),
        ("R2,C2,S1,B26", "0 to 25"),
        ("R2,C2,S5-3,B1", "backwards"),
        ("R2,C2,S1,B0-3", "B0"),
        ("R2,C2,S1,B1,NL", "triangular"),
        ("R2,C2,S1,B1,NQ", "the shape is \"Q\""),
        ("R2,C2,S1,B1,N", "the shape"),
        ("R2,C2,S1,B1,é", "stands where"),
        ("R2,C2,S1,B1,N@12", "6 hexadecimal digits"),
        ("R2,C2,S1,B1,NW12", "25 or 50"),
        ("R1,C3,S1,B1,NW111111111,012", "weights for states"),
        ("R2,C2,M1,S1,B1,NG", "M1"),
        ("R2,C2,S1,B99999999999999999999", "the count"),
        ("R2,C2,S1,B1History", "range 1"),
        ("B1o/SH", "only 2, 3 or 4"),
        ("B2o/S2mHHistory", "isotropic hexagonal"),
    ];
    for (text, cause) in cases {
        let message = text.parse::<Rule>().expect_err(text).to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn the_letters_of_a_hexagonal_rule_name_the_places_of_its_neighbours() {
    // Going round from the north-west.
    let cells = |ring: &str| {
        ring.bytes()
            .zip([256, 128, 8, 1, 2, 32])
            .map(|(cell, bit)| bit * u16::from(cell == b'O'))
            .sum()
    };
    let shapes = [
        ("2o", "OO....", 6),
        ("2m", ".O.O..", 6),
        ("2p", "..O..O", 3),
        ("3o", "O...OO", 6),
        ("3m", "OO.O..", 12),
        ("3p", ".O.O.O", 2),
        ("4o", "..OOOO", 6),
        ("4m", "O.O.OO", 6),
        ("4p", "OO.OO.", 3),
    ];
    for (name, ring, turns) in shapes {
        let rule = rule(&format!("B{name}/SH"));
        assert!(rule.next(cells(ring)), "{name}");
        // The north-east and south-west cells may be anything.
        assert_eq!((0..512).filter(|&it| rule.next(it)).count(), 4 * turns, "{name}");
    }
    assert_eq!(rule("B2omp/S3-o4H"), rule("B2/S3mp4H"));
    for text in ["B2o/S2m34H", "2m34/2o/5H"] {
        assert_eq!(rule(&rule(text).to_string()), rule(text));
    }
}
