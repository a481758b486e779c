//! Larger than Life, from its spellings to the command line.

#[cfg(feature = "cli")]
mod commands;
mod engines;
mod questions;
mod spellings;

use fastrand::Rng;
use lifejump::{Grid, Pattern, Rule, Settings, Universe, catalog, direct};

const BOSCO: &str = "R5,C0,M1,S34..58,B34..45,NM";

fn rule(text: &str) -> Rule {
    text.parse().unwrap()
}

fn bug() -> Pattern {
    catalog::find("bosco-bug").unwrap().pattern()
}

fn universe(start: &Pattern, rule: &Rule, grid: &Grid, settings: Settings) -> Universe {
    let universe = Universe::new(start.clone()).with_rule(rule.clone());
    universe.with_grid(grid.clone()).unwrap().with_settings(settings)
}

/// A rule of any shape. Its lists are near the counts of a soup, so that cells are born and die.
fn random_rule(random: &mut Rng, range: usize, states: u16) -> Rule {
    let cells = (2 * range + 1).pow(2);
    let (letter, digits) = match random.u8(..18) {
        0 => ('@', cells / 4),
        1 => ('W', cells),
        2 => ('W', 2 * cells),
        _ => (char::from(random.choice(*b"MMMNC2BD3+X*#HAG").unwrap()), 0),
    };
    // One weight in eight is negative.
    let mut digit =
        || char::from_digit(random.u32(..8) + 8 * u32::from(random.u8(..8) == 0), 16).unwrap();
    let digits = String::from_iter((0..digits).map(|_| digit()));
    let text = |s: &str, b: &str| format!("R{range},C{states},S{s},B{b},N{letter}{digits}");
    let is_possible = |count: &u64| text("", &count.to_string()).parse::<Rule>().is_ok();
    let most = (0..40)
        .rev()
        .fold(1, |most, bit| Some(most + (1 << bit)).filter(is_possible).unwrap_or(most));
    let mut list = || {
        let mut interval = || {
            let low = 1 + random.u64(most / 16..=most / 4);
            format!("{low}-{}", most.min(low + random.u64(..=most / 5)))
        };
        [interval(), interval()][..random.usize(1..3)].join(",")
    };
    rule(&text(&list(), &list()))
}

/// Half of the cells are in state 1, and a few in others.
fn soup(random: &mut Rng, (width, height): (u32, u32), states: u16) -> Pattern {
    let mut state =
        || if random.u8(..10) == 0 { random.u16(..states) as u8 } else { random.u8(..2) };
    Pattern::from_states((0..width * height).map(|at| ((at % width, at / width), state()))).unwrap()
}

/// A soup under a random rule, with its first generations by the definition.
fn random_history(
    random: &mut Rng,
    range: usize,
    grid: &Grid,
    generations: usize,
) -> (Rule, Vec<Pattern>) {
    let states = [2, 2, 2, 3, 5, 256][random.usize(..6)];
    let side =
        |limit: Option<&lifejump::BigUint>| limit.map_or(u32::MAX, |it| it.try_into().unwrap());
    let mut length = |limit| random.u32(range as u32..2 * range as u32 + 9).min(side(limit));
    let size = (length(grid.width()), length(grid.height()));
    let (rule, mut start) = (random_rule(random, range, states), soup(random, size, states));
    if grid.is_plane() {
        start = start.shift((random.i8(..), random.i8(..)));
    }
    // The definition is slow, so a soup that grows is cut short.
    let mut work = 0;
    let is_affordable = |it: &Pattern| {
        let was = work < 2_000_000;
        work += it.cells().count() * (2 * range + 1).pow(2);
        was
    };
    let all = direct::generations(&start, &rule, grid).map(Result::unwrap);
    let history = all.take(generations + 1).take_while(is_affordable).collect();
    (rule, history)
}
