//! What an oscillator or a ship is like over one period.

use num_traits::ToPrimitive;

use super::verdict::{Analysis, Fate, Phases};
use crate::pattern::Op;
use crate::{BigUint, Error, Rect, Result, Universe};

/// The most that the period times the cells of a phase may be. Even an empty step costs some.
const MAX_CELL_STEPS: u64 = 1 << 24;
const CELLS_FOR_A_STEP: u64 = 500;

/// The phases of `start`, whose fate is `verdict`, if it has them and they are affordable.
pub(super) fn of(start: &Universe, verdict: &Analysis) -> Result<Option<Phases>> {
    let is_periodic =
        matches!(verdict.fate, Fate::Oscillator | Fate::Spaceship) && start.background().is_none();
    let Some((from, period)) =
        verdict.lifespan.as_ref().zip(verdict.period.as_ref()).filter(|_| is_periodic)
    else {
        return Ok(None);
    };
    let Some(period) = period.to_u64() else { return Ok(None) };
    match measure(start, from, period, &verdict.population) {
        Err(Error::OutOfMemory { .. } | Error::TimedOut) => Ok(None),
        outcome => outcome,
    }
}

fn measure(
    start: &Universe,
    from: &BigUint,
    period: u64,
    first: &BigUint,
) -> Result<Option<Phases>> {
    let is_affordable =
        |cells: &BigUint| (cells + CELLS_FOR_A_STEP) * period <= MAX_CELL_STEPS.into();
    if !is_affordable(first) {
        return Ok(None);
    }
    let mut universe = start.try_fork()?.expecting_chaos();
    universe.advance_to(from.clone())?;
    let (mut least, mut greatest, mut changes) = (first.clone(), first.clone(), BigUint::ZERO);
    let mut bounds = None::<Rect>;
    for _ in 0..period {
        let (population, own) = universe.measure();
        if !is_affordable(&population) {
            return Ok(None);
        }
        (least, greatest) = (least.min(population.clone()), greatest.max(population));
        bounds = bounds.into_iter().chain(own).reduce(|all, own| all.hull(&own));
        let before = universe.pattern().try_clone()?;
        universe.step()?;
        changes += before.combine(universe.pattern(), Op::SymmetricDifference)?.population();
    }
    let heat = changes.to_f64().unwrap_or(f64::MAX) / period as f64;
    Ok(bounds.map(|bounds| Phases {
        min_population: least,
        max_population: greatest,
        heat,
        bounds,
    }))
}
