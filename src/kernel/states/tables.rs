//! From a rule tree to a few large tables.
//!
//! A tree takes a lookup for each of the nine cells, and each waits for the last. But several cells
//! can be made the digits of one number, for a whole vector of neighbourhoods at once, and that
//! number skips as many levels of the tree. A digit need only tell apart the states that differ in
//! their effect from that place, so most rules come to one or two lookups a cell.

use std::sync::Arc;

use ahash::AHashMap;

use super::shuffles::Shuffles;
use crate::rule::list::TransitionList;
use crate::rule::tree::{C, Level, RuleTree};
use crate::rule::{Rule, Transitions};

/// One for each cell.
pub(super) const MAX_STAGES: usize = 9;
/// A number has 16 bits.
const MAX_SPAN: usize = 1 << 16;
/// A larger table takes longer to fill than a short run does. Few entries are ever used.
const MAX_ENTRIES: usize = 1 << 18;
/// A vector translates states by a table of this many. The higher ones share its last entry.
pub(super) const TRANSLATED: usize = 32;

/// A rule of many states, compiled for the kernels.
pub(crate) struct Tables {
    /// For each stage, the digits of its number, from the highest.
    pub(super) digits: Vec<Vec<Digit>>,
    /// The table of each stage but the last gives the place in the next from which its numbers count.
    pub(super) first: Vec<Vec<u32>>,
    pub(super) last: Vec<u8>,
    /// For a rule that has no tree, this stands for the tables, and each stage is one of its cells.
    pub(super) list: Option<Arc<TransitionList>>,
    /// For a rule that is simple enough, this takes their place.
    pub(super) shuffles: Option<Shuffles>,
    /// 1 for each *restless* state. A cell changes only if it or a neighbour is in one.
    pub(super) restless: [u8; TRANSLATED],
    pub(super) has_few_states: bool,
    pub(super) reads_corners: bool,
}

struct Stage {
    digits: Vec<Digit>,
    table: Vec<u32>,
}

/// A byte that stands for one cell or several.
pub(super) struct Digit {
    pub base: u16,
    pub value: Value,
}

pub(super) enum Value {
    /// The state of the cell in this place.
    State(usize),
    /// A sum over places, each with what its states add.
    Sum(Vec<(usize, [u8; TRANSLATED])>),
}

/// The classes of states that no node of `level` tells apart: a state of each, and the class of
/// each state. If a vector could not translate by those, every state is a class.
pub(super) fn classes(level: &Level, states: usize) -> (Vec<usize>, Option<[u8; TRANSLATED]>) {
    let (mut firsts, mut known) = (Vec::new(), AHashMap::new());
    let class_of = |state: usize| {
        let effects: Vec<_> = level.entries[state..].iter().step_by(states).collect();
        *known.entry(effects).or_insert_with(|| {
            firsts.push(state);
            (firsts.len() - 1) as u8
        })
    };
    let classes: Vec<u8> = (0..states).map(class_of).collect();
    let table: [u8; TRANSLATED] = std::array::from_fn(|state| classes[state.min(states - 1)]);
    match classes.iter().skip(TRANSLATED).all(|&class| class == table[TRANSLATED - 1]) {
        true => (firsts, Some(table)),
        false => ((0..states).collect(), None),
    }
}

impl Stage {
    /// A stage that starts from any of so many `nodes`, and has asked no cell yet.
    fn new(nodes: usize) -> Self {
        Self { digits: Vec::new(), table: (0..nodes as u32).collect() }
    }

    fn span(&self) -> usize {
        self.digits.iter().map(|digit| usize::from(digit.base)).product()
    }

    /// Adds the cell at `place` to the number, within its last digit if there is room.
    fn ask(&mut self, place: usize, base: u16, classes: Option<[u8; TRANSLATED]>) {
        match (self.digits.last_mut(), classes) {
            (Some(Digit { base: joint, value: Value::Sum(terms) }), Some(classes))
                if *joint * base <= 256 =>
            {
                terms.iter_mut().flat_map(|(_, table)| table).for_each(|it| *it *= base as u8);
                terms.push((place, classes));
                *joint *= base;
            }
            (_, Some(classes)) => {
                self.digits.push(Digit { base, value: Value::Sum(vec![(place, classes)]) })
            }
            (_, None) => self.digits.push(Digit { base, value: Value::State(place) }),
        }
    }
}

impl Tables {
    /// The tables of a rule of more than two states, made once for all its clones.
    pub(crate) fn of(rule: &Rule) -> Arc<Self> {
        rule.derived(|rule| {
            let transitions = rule.transitions().expect("the rule has more than two states");
            match transitions {
                Transitions::Tree(tree) => Self::of_tree(tree, restless(transitions)),
                Transitions::List(list) => Self::of_list(list, restless(transitions)),
            }
        })
    }

    fn of_list(list: &Arc<TransitionList>, restless: [u8; TRANSLATED]) -> Self {
        let stage = |&place| vec![Digit { base: list.states as u16, value: Value::State(place) }];
        Self {
            digits: list.places.iter().map(stage).collect(),
            first: Vec::new(),
            last: Vec::new(),
            list: Some(list.clone()),
            shuffles: None,
            restless,
            has_few_states: false,
            reads_corners: list.places.iter().any(|&place| is_corner(place)),
        }
    }

    fn of_tree(tree: &RuleTree, restless: [u8; TRANSLATED]) -> Self {
        let (mut stages, mut reads_corners) = (vec![Stage::new(1)], false);
        for level in &tree.levels {
            let (states, classes) = classes(level, tree.states);
            let (base, last) = (states.len(), &stages[stages.len() - 1]);
            let fits = last.span() * base <= MAX_SPAN && last.table.len() * base <= MAX_ENTRIES;
            if base > 1 && !last.digits.is_empty() && !fits {
                stages.push(Stage::new(level.entries.len() / tree.states));
            }
            let stage = stages.last_mut().expect("there is one from the start");
            let mut table = Vec::with_capacity(stage.table.len() * base);
            for &node in &stage.table {
                let children = &level.entries[node as usize * tree.states..];
                table.extend(states.iter().map(|&state| children[state]));
            }
            stage.table = table;
            if base > 1 {
                stage.ask(level.place, base as u16, classes);
                reads_corners |= is_corner(level.place);
            }
        }
        for next in 1..stages.len() {
            let span = stages[next].span() as u32;
            stages[next - 1].table.iter_mut().for_each(|node| *node *= span);
        }
        let (digits, mut first): (Vec<_>, Vec<_>) =
            stages.into_iter().map(|it| (it.digits, it.table)).unzip();
        let last = first.pop().into_iter().flatten().map(|state| state as u8).collect();
        let (has_few_states, shuffles) = (tree.states <= 16, Shuffles::new(tree));
        let tables = Self {
            digits,
            first,
            last,
            list: None,
            shuffles,
            restless,
            has_few_states,
            reads_corners,
        };
        assert!(tables.are_in_bounds(), "a lookup could leave its table");
        tables
    }

    /// Whether every number of a stage, from every start, is within that stage's table. The kernel
    /// does not check that again.
    fn are_in_bounds(&self) -> bool {
        let is_below_its_base = |Digit { base, value }: &Digit| match value {
            // The kernel clamps it.
            Value::State(_) => (1..=256).contains(base),
            Value::Sum(terms) => {
                let highest = terms
                    .iter()
                    .map(|(_, table)| table.iter().fold(0, |most, &it| most.max(usize::from(it))));
                highest.sum::<usize>() < usize::from(*base).min(256)
            }
        };
        let starts = [0].into_iter().chain(
            self.first.iter().map(|it| it.iter().fold(0, |most, &start| most.max(start as usize))),
        );
        let lengths = self.first.iter().map(Vec::len).chain([self.last.len()]);
        let fits = |(digits, (start, length)): (&Vec<Digit>, (usize, usize))| {
            let span: usize = digits.iter().map(|digit| usize::from(digit.base)).product();
            digits.iter().all(is_below_its_base) && span <= MAX_SPAN && start + span <= length
        };
        self.digits.len() == self.first.len() + 1
            && self.digits.iter().zip(starts.zip(lengths)).all(fits)
    }

    /// About how many nanoseconds a vector of cells takes.
    pub(crate) fn cost_of_a_vector(&self) -> f64 {
        self.shuffles.as_ref().map_or(10.0 + 12.0 * self.digits.len().max(1) as f64, Shuffles::cost)
    }
}

fn is_corner(place: usize) -> bool {
    place.is_multiple_of(2) && place != C
}

/// All but a set of states, as large as comes easily, among which no cell ever changes.
fn restless(transitions: &Transitions) -> [u8; TRANSLATED] {
    let mut quiet = vec![0];
    for state in 1..transitions.states().min(TRANSLATED - 1) {
        quiet.push(state);
        if !quiet.iter().rev().all(|&centre| transitions.keeps(centre, &quiet)) {
            quiet.pop();
        }
    }
    std::array::from_fn(|state| u8::from(!quiet.contains(&state)))
}

#[test]
fn a_table_that_is_one_entry_short_is_noticed() {
    let rule: Rule = "JvN29".parse().unwrap();
    let Some(Transitions::Tree(tree)) = rule.transitions() else { panic!("it has a tree") };
    let mut tables = Tables::of_tree(tree, [1; TRANSLATED]);
    tables.last.pop();
    assert!(!tables.are_in_bounds());
}
