//! Which method takes the next turn.
//!
//! The dense stepper costs the same whatever the cells do, and Hashlife's cost can only be found by
//! trying. So Hashlife goes on while it is the faster, and otherwise gets a small share of the
//! time, in which to show that the pattern has calmed down.

use std::time::Duration;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::dense::BoardShape;
use super::jumps::FIRST_LOG2;
use crate::engine::{Engine, Setup};
use crate::pattern::Pattern;

/// While Hashlife is behind, it has one part in this many of the time.
const TRIAL_SHARE: f64 = 32.0;

// Rough costs, which serve only until a method has been timed.
const SECONDS_TO_STEP_A_WORD: f64 = 1.5e-9;
const SECONDS_TO_JUMP: f64 = 2e-4;
const SECONDS_TO_JUMP_A_SQUARE: f64 = 5e-6;

/// For each word of a board: the board, and the one for the next generation.
const BYTES_FOR_A_WORD: usize = 16;

/// The set-based stepper is quicker than the dense one where a live cell has this many words.
const WORDS_FOR_A_SPARSE_CELL: usize = 256;
/// But a board of this size is quick too, and looks for a cycle at every generation.
const ALWAYS_DENSE_WORDS: usize = 1 << 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    Hashlife,
    Dense,
    Sparse,
}

#[derive(Default, Clone, Copy)]
struct Record {
    seconds: f64,
    /// The seconds and the generations of the last turn.
    last_turn: Option<(f64, f64)>,
    /// Whether it has run out of memory.
    ruled_out: bool,
}

#[derive(Default)]
pub(super) struct Selector {
    records: [Record; 3],
    last: Option<Method>,
    /// Whether another method could have taken the last turn.
    had_a_choice: bool,
}

impl Selector {
    pub fn choose(&mut self, pattern: &Pattern, setup: Setup<'_>) -> Method {
        let [jump, dense, sparse] = self.records;
        let words = BoardShape::of(setup.grid, pattern.store.kind()).map(BoardShape::words).filter(
            |words| {
                words.saturating_mul(BYTES_FOR_A_WORD) <= pattern.store.limit() && !dense.ruled_out
            },
        );
        let other_is_out = if setup.engine == Engine::Direct { sparse } else { jump }.ruled_out;
        let may_be_dense = matches!(setup.engine, Engine::Auto | Engine::Direct);
        let method = match (setup.engine, words.filter(|_| may_be_dense)) {
            (_, Some(_)) if other_is_out => Method::Dense,
            (Engine::Direct, Some(words)) if !is_sparse(pattern, setup, words) => Method::Dense,
            (Engine::Direct, _) => Method::Sparse,
            (_, Some(words)) if !self.should_try_hashlife(pattern, words) => Method::Dense,
            _ => Method::Hashlife,
        };
        self.had_a_choice = may_be_dense && words.is_some() && !other_is_out;
        *self.last.insert(method)
    }

    fn should_try_hashlife(&self, pattern: &Pattern, words: usize) -> bool {
        let [jump, dense, _] = self.records;
        let (jump_seconds, jump_generations) = jump.last_turn.unwrap_or_else(|| {
            let squares = pattern.store.reach(pattern.tree.root).len() as f64;
            (SECONDS_TO_JUMP + squares * SECONDS_TO_JUMP_A_SQUARE, f64::from(1 << FIRST_LOG2))
        });
        let (dense_seconds, dense_generations) =
            dense.last_turn.unwrap_or((words as f64 * SECONDS_TO_STEP_A_WORD, 1.0));
        jump_seconds / jump_generations < dense_seconds / dense_generations
            || (jump.seconds + jump_seconds) * TRIAL_SHARE < dense.seconds
    }

    pub fn record(&mut self, method: Method, generations: &BigUint, took: Duration) {
        let record = &mut self.records[method as usize];
        record.seconds += took.as_secs_f64();
        let generations = generations.to_f64().unwrap_or(f64::MAX);
        record.last_turn = Some((took.as_secs_f64(), generations.max(1.0)));
    }

    pub fn last(&self) -> Option<Method> {
        self.last
    }

    /// Stops using the method of the last turn, if there is another.
    pub fn rule_out_last(&mut self) -> bool {
        let Some(method) = self.last.filter(|_| self.had_a_choice) else { return false };
        (self.records[method as usize].ruled_out, self.had_a_choice) = (true, false);
        true
    }

    /// The engine that has had the most time, when the user asked for `engine`.
    pub fn busiest(&self, engine: Engine) -> Engine {
        let [jump, dense, _] = self.records;
        if engine == Engine::Direct || dense.seconds > jump.seconds {
            Engine::Direct
        } else {
            Engine::Hashlife
        }
    }
}

fn is_sparse(pattern: &Pattern, setup: Setup<'_>, words: usize) -> bool {
    words > ALWAYS_DENSE_WORDS
        && !setup.rule.births_from_nothing()
        && pattern.population() < BigUint::from(words / WORDS_FOR_A_SPARSE_CELL)
}
