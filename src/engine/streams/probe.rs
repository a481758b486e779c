//! Measuring what two layers would save.
//!
//! Seeing gliders proves nothing: what counts is where the work goes. So we look at a sample of the
//! squares that plain Hashlife has just had to solve, and count those that hold nothing but ships
//! flying in opposite directions. Those are the ones that two layers would have spared it.

use super::directions::Directions;
use crate::engine::hashlife::solver::BASE_LEVEL;
use crate::kernel::{Kernel, Stack};
use crate::store::{Id, Store};

const MAX_SAMPLES: usize = 256;

/// A square is judged by at most this many of its parts.
const MAX_PARTS: usize = 256;

/// Whether streams pass each other in this `share` of `samples`, each a square with its level.
pub fn mostly_pass(kernel: Kernel, store: &Store, samples: &[(Id, u32)], share: f64) -> bool {
    let spread = samples.iter().step_by(samples.len().div_ceil(MAX_SAMPLES).max(1));
    let exceptions = (spread.len() as f64 * (1.0 - share)) as usize;
    let mut others = spread.filter(|&&sample| !holds_only_opposed_ships(kernel, store, sample));
    others.nth(exceptions).is_none()
}

fn holds_only_opposed_ships(kernel: Kernel, store: &Store, square: (Id, u32)) -> bool {
    let mut seen = Directions(0);
    let (mut parts, mut stack) = (vec![square], Stack::default());
    for _ in 0..MAX_PARTS {
        let Some((part, level)) = parts.pop() else { break };
        if level > BASE_LEVEL {
            let occupied = store.children(part).into_iter().filter(|child| !child.is_empty());
            parts.extend(occupied.map(|child| (child, level - 1)));
            continue;
        }
        match Directions::of_block(kernel, &mut stack, store, part) {
            none if none.is_empty() => return false,
            Directions(one) if one.is_power_of_two() => seen.0 |= one,
            _ => {}
        }
    }
    seen.opposed_axes(seen) != 0
}
