//! Looking for a period of any length, in baby steps and giant steps.
//!
//! Note B consecutive generations, then jump B at a time: a cycle of up to B * B generations lands
//! on a noted one, after at most 2B looks. Each round doubles B and starts from a recent
//! generation, so that it leaves behind whatever came before the cycle.

use ahash::AHashMap;

use super::budget::Budget;
use super::cycle::Fingerprint;
use super::timeline::Timeline;
use crate::{BigUint, Result, Universe};

/// Enough for periods up to 287.
const FIRST_STRIDE: usize = 16;

/// About what one noted generation takes in the table.
const BYTES_PER_NOTE: usize = 256;

pub(super) struct Scan {
    stride: usize,
    longest_stride: usize,
    round: Option<Round>,
    /// Whether a round has covered every period that fits before the last generation allowed.
    pub is_exhausted: bool,
}

struct Round {
    walker: Universe,
    start: BigUint,
    noted: AHashMap<Fingerprint, usize>,
    looks: usize,
}

impl Scan {
    pub fn new(room: usize) -> Self {
        let longest_stride = 1 << (room / BYTES_PER_NOTE).max(FIRST_STRIDE).ilog2();
        Self { stride: FIRST_STRIDE, longest_stride, round: None, is_exhausted: false }
    }

    /// How many times longer the pattern should run than be scanned. Most periods are short, so the
    /// first round is the most worthwhile.
    pub fn thrift(&self) -> u32 {
        if self.stride == FIRST_STRIDE { 1 } else { 4 }
    }

    /// Takes one look. Returns an earlier generation and a later one that seem to be the same,
    /// having put the later one on the timeline. Goes no further than generation `last`.
    pub fn look(
        &mut self,
        timeline: &mut Timeline,
        reached: &BigUint,
        last: Option<&BigUint>,
        budget: &Budget,
    ) -> Result<Option<(BigUint, BigUint)>> {
        let round = match &mut self.round {
            Some(round) => round,
            none => {
                let length = BigUint::from(self.stride).pow(2) + self.stride;
                let latest = last.map(|last| last.max(&(timeline.start() + &length)) - &length);
                let start = latest.as_ref().map_or(reached, |latest| latest.min(reached)).clone();
                let walker = timeline.at(&start, budget)?;
                none.insert(Round { walker, start, noted: AHashMap::new(), looks: 0 })
            }
        };
        let (fingerprint, now) = (Fingerprint::of(&round.walker), round.walker.generation());
        if let Some(&offset) = round.noted.get(&fingerprint) {
            timeline.keep(&round.walker);
            let seen = (&round.start + offset, now.clone());
            self.round = None;
            return Ok(Some(seen));
        }
        if round.looks < self.stride {
            round.noted.insert(fingerprint, round.looks);
        }
        round.looks += 1;
        let step = BigUint::from(if round.looks < self.stride { 1 } else { self.stride });
        let step = last.map(|last| last - now).into_iter().fold(step, BigUint::min);
        if step == BigUint::ZERO || round.looks > 2 * self.stride {
            self.is_exhausted = step == BigUint::ZERO && round.start == *timeline.start();
            self.stride = (2 * self.stride).min(self.longest_stride);
            self.round = None;
        } else {
            budget.advance(&mut round.walker, step)?;
        }
        Ok(None)
    }
}
