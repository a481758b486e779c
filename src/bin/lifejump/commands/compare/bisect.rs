//! Where two engines part: try 0, 1, 2, 4, ... generations until they differ, then halve the gap.
//!
//! Most faults show early, so this is quick even when the run was long. It ends at a generation
//! that differs while the one before agrees. That is the first, unless a difference healed between
//! two of the generations tried.

use std::time::Instant;

use lifejump::{BigUint, Pattern, Point};

use super::bench::Bench;
use super::contender::Contender;

pub struct Mismatch {
    /// The earliest generation found to differ.
    pub generation: BigUint,
    /// The latest one before it that was found to agree.
    pub last_agreed: Option<BigUint>,
    /// Whether the search ended, rather than running out of time or meeting a failure.
    pub exact: bool,
    /// A cell that differs at `generation`.
    pub cell: Point,
    pub alive_in: String,
    pub dead_in: String,
}

/// `pair` is two engines with their different results after `generations`. The search as a whole
/// gets about as long as one engine does.
pub fn search(
    bench: &Bench,
    pair: [(&Contender, &Pattern); 2],
    generations: &BigUint,
) -> anyhow::Result<Mismatch> {
    let [(first, first_cells), (second, second_cells)] = pair;
    let started = Instant::now();
    let mut witness = witness_of(first_cells, second_cells)?.expect("the results differ");
    let (mut agreed, mut differs) = (None::<BigUint>, generations.clone());
    let exact = loop {
        let probe = match &agreed {
            None => BigUint::ZERO,
            Some(agreed) => (agreed * 2u8).min((agreed + &differs) / 2u8).max(agreed + 1u8),
        };
        if probe == differs {
            break true;
        }
        if started.elapsed() > bench.timeout {
            break false;
        }
        let (Ok(a), Ok(b)) = (bench.trial(first, &probe)?, bench.trial(second, &probe)?) else {
            // Some programs refuse to advance by nothing, and need not be asked.
            if agreed.is_none() {
                agreed = Some(probe);
                continue;
            }
            break false;
        };
        match witness_of(&a.pattern, &b.pattern)? {
            Some(found) => (witness, differs) = (found, probe),
            None => agreed = Some(probe),
        }
    };
    let (cell, in_first) = witness;
    let (alive_in, dead_in) = if in_first { (first, second) } else { (second, first) };
    Ok(Mismatch {
        generation: &bench.start + differs,
        last_agreed: agreed.map(|agreed| &bench.start + agreed),
        exact,
        cell,
        alive_in: alive_in.name.clone(),
        dead_in: dead_in.name.clone(),
    })
}

/// A cell that lives in only one of the patterns, and whether that is `a`.
fn witness_of(a: &Pattern, b: &Pattern) -> lifejump::Result<Option<(Point, bool)>> {
    Ok((a ^ b)?.cells().next().map(|cell| (cell.clone(), a.get(cell))))
}
