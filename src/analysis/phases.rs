//! What an oscillator or a ship is like over one period.

use num_traits::ToPrimitive;

use super::identity;
use super::verdict::{Analysis, Fate, Phases};
use crate::pattern::Op;
use crate::{BigUint, Error, Rect, Result, Universe};

/// The most that the period times the cells of a phase may be. Even an empty step costs some.
const MAX_CELL_STEPS: u64 = 1 << 24;
const CELLS_FOR_A_STEP: u64 = 500;

/// Adds to the `verdict` on `start` its phases and its identity, if it has them and they are affordable.
pub(super) fn describe(start: &Universe, verdict: &mut Analysis) -> Result<()> {
    let is_periodic = matches!(verdict.fate, Fate::StillLife | Fate::Oscillator | Fate::Spaceship);
    let period = verdict.period.as_ref().and_then(ToPrimitive::to_u64);
    let is_wanted = |&(_, period): &(_, u64)| {
        is_periodic && start.background().is_none() && is_affordable(&verdict.population, period)
    };
    let Some((from, period)) = verdict.lifespan.clone().zip(period).filter(is_wanted) else {
        return Ok(());
    };
    let mut describe = || {
        let mut universe = start.try_fork()?.expecting_chaos();
        universe.advance_to(from.clone())?;
        if verdict.fate != Fate::StillLife {
            // It ends a period later, in the same phase.
            verdict.phases = measure(&mut universe, period, &verdict.population)?;
        }
        if verdict.fate == Fate::StillLife || verdict.phases.is_some() {
            verdict.identity =
                Some(identity::of(universe, period, verdict.fate == Fate::Oscillator)?);
        }
        Ok(())
    };
    match describe() {
        Err(Error::OutOfMemory { .. } | Error::TimedOut) => Ok(()),
        outcome => outcome,
    }
}

fn is_affordable(cells: &BigUint, period: u64) -> bool {
    (cells + CELLS_FOR_A_STEP) * period <= MAX_CELL_STEPS.into()
}

fn measure(universe: &mut Universe, period: u64, first: &BigUint) -> Result<Option<Phases>> {
    let (mut least, mut greatest, mut changes) = (first.clone(), first.clone(), BigUint::ZERO);
    let mut bounds = None::<Rect>;
    for _ in 0..period {
        let (population, own) = universe.measure();
        if !is_affordable(&population, period) {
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
