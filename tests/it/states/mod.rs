//! Rules of more than two states, from their definitions to the command line.

mod algebra;
#[cfg(feature = "cli")]
mod commands;
mod engines;
mod families;
mod files;
mod fuzz;
mod tables;

use fastrand::Rng;
use lifejump::{Pattern, Rule};

/// A ring of wire with one electron, which sends one east every ten generations.
const CLOCK: &str = "x = 12, y = 3, rule = WireWorld\n.BA2C$C4.7C$.4C!";

/// Cord (1) beside a flame (2) catches fire.
const FUSE: &str = "@RULE Fuse\nAny text.\n@TABLE\nn_states:3\nneighborhood:oneDimensional\n\
    symmetries:reflect\nvar a={0,1,2}\n1,2,a,2\n2,0,a,0\n@COLORS\n2 255 128 0\n";

/// A rectangle at the origin in which about `tenths` of the cells are in any state above 0.
pub fn soup(random: &mut Rng, (width, height): (u32, u32), states: u16, tenths: u8) -> Pattern {
    let cells = (0..width * height).map(|at| {
        let state = random.u16(1..states) as u8;
        ((at % width, at / width), if random.u8(..10) < tenths { state } else { 0 })
    });
    Pattern::from_states(cells).unwrap()
}

/// The text of a random `@TREE`. Its first node of each level keeps empty space empty.
fn random_tree(random: &mut Rng, states: usize, neighbours: usize) -> String {
    let (mut lines, mut below) = (Vec::new(), 0..states);
    for level in 1..=neighbours + 1 {
        let first = lines.len();
        // Some states act alike, as in real rules, so that cells are told apart in few or many ways.
        let classes = [2, 3, states][random.usize(..3)];
        for node in 0..if level > neighbours { 1 } else { random.usize(1..12) } {
            let mut entries: Vec<_> = (0..classes).map(|_| random.usize(below.clone())).collect();
            entries[0] = if node == 0 { below.start } else { entries[0] };
            let entries = (0..states).map(|state| format!(" {}", entries[state.min(classes - 1)]));
            lines.push(format!("{level}{}", entries.collect::<String>()));
        }
        below = first..lines.len();
    }
    let settings =
        format!("num_states={states}\nnum_neighbors={neighbours}\nnum_nodes={}", lines.len());
    format!("@RULE Random\n@TREE\n{settings}\n{}\n", lines.join("\n"))
}

/// A rule of any family, with from 3 to 256 states.
pub fn random_rule(random: &mut Rng) -> Rule {
    let states = [3, 4, 7, 16, 17, 32, 33, 256][random.usize(..8)];
    let mut list = |first| {
        (first..=8).filter(|_| random.u8(..3) == 0).map(|n| n.to_string()).collect::<String>()
    };
    let (survivals, births) = (list(0), list(2));
    match random.u8(..9) {
        0 | 1 => format!("{survivals}/{births}/{states}").parse().unwrap(),
        2 => ["LifeHistory", "B2/S34HHistory", "WireWorld", "Nobili32"][random.usize(..4)]
            .parse()
            .unwrap(),
        8 => ["B2-a3j/S1c2ek4/C{}", "12/24/{}H", "013/1/{}V", "MAPD5p8Tg/{}"][random.usize(..4)]
            .replace("{}", &states.to_string())
            .parse()
            .unwrap(),
        3 | 4 => Rule::from_table(&tables::Table::random(random).text()).unwrap(),
        _ => {
            let neighbours = [4, 8][random.usize(..2)];
            Rule::from_table(&random_tree(random, states, neighbours)).unwrap()
        }
    }
}
