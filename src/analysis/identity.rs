//! What tells one periodic pattern from another: its rotor, its symmetry, and the rules that it works in.

use num_traits::ToPrimitive;

use super::cells::Coordinates;
use super::verdict::{Identity, Rotor};
use crate::pattern::Op;
use crate::rule::FULL;
use crate::{Pattern, Result, Rule, Symmetry, Universe, UpTo, apgcode};

/// What listing a cell takes.
const BYTES_PER_CELL: usize = 256;

/// Takes `universe`, which has this least `period`, through it. `stays` tells whether it is an oscillator.
pub(super) fn of(mut universe: Universe, period: u64, stays: bool) -> Result<Identity> {
    let (first, is_plane) = (universe.pattern().try_clone()?, universe.grid().is_plane());
    let rotor = stays.then(|| rotor(&universe, period)).transpose()?;
    let rule = universe.rule().clone();
    // Otherwise a turned copy is another object, as on the sheared grid of a hexagonal rule.
    let can_turn = is_plane && rule.is_isotropic();
    let has_rules = can_turn && rule.states() == 2 && rule.range() == 1;

    let (mut modulus, mut seen) = (period, [false; FULL as usize + 1]);
    for time in 1..=period {
        if has_rules {
            let cells = universe.population().to_usize().unwrap_or(usize::MAX);
            let _memory = universe.limits().reserve(cells.saturating_mul(BYTES_PER_CELL))?;
            let (_, cells) = Coordinates::compress(universe.pattern());
            apgcode::for_each_neighbourhood(&cells, |_, around| seen[usize::from(around)] = true);
        }
        universe.step()?;
        // The same turn follows again, so two or four of them make the period.
        let may_be_turned = can_turn && [2 * time, 4 * time].contains(&period);
        if time < modulus && may_be_turned && first.motion_to(universe.pattern())?.is_some() {
            modulus = time;
        }
    }
    let rules = has_rules.then(|| {
        let occurs =
            |cells| cells == 0 || Rule::images(cells).iter().any(|&it| seen[usize::from(it)]);
        [false, true].map(|unused| {
            Rule::from_fn(|cells| if occurs(cells) { rule.next(cells) } else { unused })
        })
    });
    let symmetry = can_turn.then(|| symmetry(&first)).transpose()?;
    Ok(Identity { rotor, modulus: can_turn.then_some(modulus), symmetry, rules })
}

fn rotor(start: &Universe, period: u64) -> Result<Rotor> {
    let rotor = differing(start, 1, period)?;
    // A cell has the full period unless it repeats after the period over some prime.
    let (mut full, mut rest) = (rotor.try_clone()?, period);
    for prime in 2..period {
        if rest.is_multiple_of(prime) {
            full = full.intersection(&differing(start, period / prime, period)?)?;
        }
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
    }
    let stator = start.pattern().difference(&rotor)?.population();
    Ok(Rotor { cells: rotor.population(), of_full_period: full.population(), stator })
}

/// The cells that at some time in a `period` are not as they will be `lag` generations later.
fn differing(start: &Universe, lag: u64, period: u64) -> Result<Pattern> {
    let [mut now, mut later] =
        [start.try_fork()?, start.try_fork()?].map(Universe::expecting_chaos);
    later.advance(lag)?;
    let changes = |now: &Universe, later: &Universe| {
        let cells = now.pattern().combine(later.pattern(), Op::SymmetricDifference)?;
        if cells.highest_state() > 1 { cells.recoloured(&|state| state.min(1)) } else { Ok(cells) }
    };
    let mut all = changes(&now, &later)?;
    // Those that agree up to here have come round to the start in steps of the lag.
    for _ in 1..period - lag {
        now.step()?;
        later.step()?;
        all = all.union(&changes(&now, &later)?)?;
    }
    Ok(all)
}

/// Catagolue's name. Its last part tells whether the centre is that of one cell, of two or of four.
fn symmetry(cells: &Pattern) -> Result<String> {
    use Symmetry::{AntiTranspose, FlipX, FlipY, Rotate90, Rotate180, Transpose};
    let has = |symmetry| Ok(cells.diff(&cells.transform(symmetry)?, UpTo::Shift)?.is_same());
    let found: Result<Vec<bool>> = [Rotate90, Rotate180, FlipX, FlipY, Transpose, AntiTranspose]
        .into_iter()
        .map(has)
        .collect();
    let [across, down] = cells
        .bounds()
        .map_or([1; 2], |it| [it.width, it.height].map(|side| 2 - u8::from(side.bit(0))));
    let centre = across * down;
    Ok(match found?[..] {
        [true, _, true, ..] => format!("D8_{centre}"),
        [true, ..] => format!("C4_{centre}"),
        [_, true, true, ..] => format!("D4_+{centre}"),
        [_, true, _, _, true, _] => format!("D4_x{centre}"),
        [_, true, ..] => format!("C2_{centre}"),
        [_, _, true, ..] => format!("D2_+{across}"),
        [_, _, _, true, ..] => format!("D2_+{down}"),
        [.., true, _] | [.., true] => "D2_x".into(),
        _ => "C1".into(),
    })
}
