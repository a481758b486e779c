//! Rules that vectors can compute whole, with no lookup for each cell.
//!
//! In Generations, WireWorld and Varlife a cell asks only one thing of each neighbour, such as "is it
//! alive?", and has at most two futures. The eight answers are then a byte, and a *condition* on that
//! byte is a table of 256 bits, which a vector's shuffles can look up. This is found from the rule's
//! tree, so any rule file of that kind has it too.

use super::Window;
use super::tables::{TRANSLATED, classes};
use crate::kernel::bytes::Bytes;
use crate::rule::tree::{C, RuleTree};

/// With more conditions than this, tables are as quick.
const MAX_CONDITIONS: usize = 6;

const NEIGHBOURS: [usize; 8] = [0, 1, 2, 3, 5, 6, 7, 8];
/// The first so many answers choose a bit of a condition's table, and the others a byte.
const LOW: usize = 3;

type Table = [u8; TRANSLATED];

#[derive(Default)]
pub(super) struct Shuffles {
    /// For each neighbour, what each of its states adds to the low or the high answers.
    answers: [Table; 8],
    /// Each with 255 for the states that depend on it.
    conditions: Vec<(Table, Table)>,
    /// What each state becomes if its condition does not hold, and if it does.
    futures: [Table; 2],
}

impl Shuffles {
    /// `None` if the rule is not of that kind.
    pub fn new(tree: &RuleTree) -> Option<Self> {
        if tree.states > TRANSLATED {
            return None;
        }
        let (mut shuffles, mut yes) = (Self::default(), [0; 9]);
        for level in tree.levels.iter().filter(|level| level.place != C) {
            let (states, class_of) = classes(level, tree.states);
            let neighbour = NEIGHBOURS.iter().position(|&place| place == level.place)?;
            let shift = neighbour.checked_sub(LOW).unwrap_or(neighbour);
            shuffles.answers[neighbour] =
                class_of.filter(|_| states.len() <= 2)?.map(|class| class << shift);
            yes[level.place] = states[states.len() - 1] as u8;
        }
        for state in 0..tree.states {
            let futures: [u8; 256] = std::array::from_fn(|answers| {
                let mut cells = [state as u8; 9];
                for (neighbour, place) in NEIGHBOURS.into_iter().enumerate() {
                    cells[place] = yes[place] * (answers >> neighbour & 1) as u8;
                }
                tree.next(cells)
            });
            shuffles.add(state, &futures)?;
        }
        (shuffles.conditions.len() <= MAX_CONDITIONS).then_some(shuffles)
    }

    /// Takes what `state` becomes for all answers, unless that is more than two states.
    fn add(&mut self, state: usize, futures: &[u8; 256]) -> Option<()> {
        self.futures[0][state] = futures[0];
        let Some(&other) = futures.iter().find(|&&it| it != futures[0]) else { return Some(()) };
        self.futures[1][state] = other;
        let mut condition = Table::default();
        for (answers, &future) in futures.iter().enumerate().filter(|(_, it)| **it != futures[0]) {
            condition[answers >> LOW] |=
                (future == other).then_some(1 << (answers % (1 << LOW)))?;
        }
        let known = self.conditions.iter().position(|(it, _)| *it == condition);
        let index = known.unwrap_or_else(|| {
            self.conditions.push((condition, Table::default()));
            self.conditions.len() - 1
        });
        self.conditions[index].1[state] = u8::MAX;
        Some(())
    }

    /// The next states of a vector. With `FEW` all states are below 16.
    #[inline(always)]
    pub fn next<B: Bytes, const FEW: bool>(&self, window: Window) -> B {
        let (mut sums, mut holds, cells) = ([B::all(0); 2], B::all(0), window.at::<B>(C));
        for (neighbour, place) in NEIGHBOURS.into_iter().enumerate() {
            let sum = &mut sums[usize::from(neighbour >= LOW)];
            *sum = sum.plus(by_state::<B, FEW>(window.at(place), &self.answers[neighbour]));
        }
        let [low, high] = sums;
        for (condition, states) in &self.conditions {
            holds = holds.plus(high.translate(condition).and(by_state::<B, FEW>(cells, states)));
        }
        let [usual, other] = &self.futures;
        let fails = holds.and(low.one_bit()).zeros();
        fails.by_top_bit(by_state::<B, FEW>(cells, usual), by_state::<B, FEW>(cells, other))
    }

    /// About how many nanoseconds a vector of cells takes.
    pub fn cost(&self) -> f64 {
        5.0 + self.conditions.len() as f64
    }
}

#[inline(always)]
fn by_state<B: Bytes, const FEW: bool>(cells: B, table: &Table) -> B {
    if FEW { cells.translate_small(table) } else { cells.translate(table) }
}

#[test]
fn the_rules_that_ask_one_thing_of_a_neighbour_are_found() {
    use crate::rule::{Rule, Transitions};
    let conditions = |text: &str| {
        let rule: Rule = text.parse().unwrap();
        let Some(Transitions::Tree(tree)) = rule.transitions() else { panic!("it has a tree") };
        Shuffles::new(tree).map(|it| it.conditions.len())
    };
    let rules = ["WireWorld", "/2/3", "B2-a/S1c/C32", "345/2/33", "LifeHistory", "JvN29"];
    assert_eq!(rules.map(conditions), [Some(1), Some(1), Some(2), None, None, None]);
}
