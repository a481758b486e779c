use super::*;
use crate::Marks;

fn grid(text: &str) -> Grid {
    text.parse().unwrap_or_else(|error| panic!("{error}"))
}

/// Draws a grid of letters with the ring of positions around it.
fn surroundings(text: &str) -> String {
    let surface = grid(text).surface().small().unwrap();
    let (width, height) = (surface.width.unwrap(), surface.height.unwrap());
    let letter = |(x, y)| char::from(b'a' + (y * width + x) as u8);
    let row = |y| (-1..=width).map(|x| surface.locate(x, y).map_or('.', letter)).collect();
    (-1..=height).map(row).collect::<Vec<String>>().join(" ")
}

#[test]
fn each_grid_joins_its_edges_as_golly_does() {
    assert_eq!(surroundings("P4,2"), "...... .abcd. .efgh. ......");
    assert_eq!(surroundings("T4,2"), "hefghe dabcda hefghe dabcda");
    assert_eq!(surroundings("T4+1,2"), "ghefgh dabcda hefghe abcdab");
    assert_eq!(surroundings("T2,3+1"), "defa fabc bcde defa fabc");
    assert_eq!(surroundings("K4*,2"), "ehgfeh dabcda hefghe adcbad");
    assert_eq!(surroundings("K4*+1,2"), "hgfehg dabcda hefghe dcbadc");
    assert_eq!(surroundings("K2,3*"), "befa fabe dcdc befa fabe");
    assert_eq!(surroundings("C3,3"), "aihgc iabcg fdefd cghia gcbai");
    assert_eq!(surroundings("S3"), "aadgc aabcg bdefh cghii gcfii");
}

#[test]
fn on_a_torus_of_one_cell_it_is_its_own_eight_neighbours() {
    assert_eq!(grid("T1").neighbors(&Point::new(-5, 9)), vec![Point::new(0, 0); 8]);
    assert_eq!(grid("P9").neighbors(&Point::new(0, 0)).len(), 3);
}

#[test]
fn suffixes_are_written_in_one_form() {
    let cases = [
        ("t30", "T30,30"),
        ("T0, 20", "T0,20"),
        ("T0,0", "plane"),
        ("plane", "plane"),
        ("P30,0", "P30,0"),
        ("T30+35,20", "T30+5,20"),
        ("T30,20-2", "T30,20-2"),
        ("T30+30,20", "T30,20"),
        ("K30,20", "K30,20*"),
        ("K30*-7,20", "K30*+1,20"),
        ("K31*+1,20", "K31*,20"),
        ("K30,20*+40", "K30,20*"),
        ("c3,4", "C3,4"),
        ("s17", "S17"),
    ];
    for (text, canonical) in cases {
        assert_eq!(grid(text).to_string(), canonical);
        assert_eq!(grid(text), grid(canonical));
    }
}

#[test]
fn refusals_name_the_wrong_part() {
    let cases = [
        ("Q10", "'Q'"),
        ("", "empty"),
        ("T", "not a size"),
        ("T-5,5", "\"-5\""),
        ("T5,5,5", "\"5,5\""),
        ("T1_0", "not a size"),
        ("T9+1,9+1", "two shifts"),
        ("T9*,9", "only K"),
        ("K9*,9*", "one *"),
        ("K8+1,8*", "the size that has the *"),
        ("K0,9", "size of 0"),
        ("T0+1,9", "size of 0"),
        ("P9+1,9", "shift"),
        ("S9,9", "one size"),
    ];
    for (text, expected) in cases {
        let message = text.parse::<Grid>().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
    assert!(Grid::torus(0, 5).is_err() && Grid::torus(5, -1).is_err());
}

#[test]
fn a_pattern_must_lie_within_the_bounded_sides() {
    assert_eq!(grid("T0,5").check_fits(&Rect::new(-90, 0, 500, 5)), Ok(()));
    let message = grid("T10").check_fits(&Rect::new(-2, 2, 14, 6)).unwrap_err().to_string();
    assert!(message.contains("14x6") && message.contains("10x10"), "{message}");
}

#[test]
fn a_rule_string_has_up_to_three_parts() {
    let spec: RuleSpec = "B36/S23History:P8,9".parse().unwrap();
    assert_eq!(spec.rule.marks(), Some(Marks::History));
    assert_eq!(spec.to_string(), "B36/S23History:P8,9");
    assert_eq!("Life".parse::<RuleSpec>().unwrap().grid, None);
}
