//! The population at a very deep generation, from a law that has been proved.
//!
//! Hashlife needs a level of its tree for each bit of the generation, and a count as long at each.
//! But if every P generations add the same cells, two early populations give all the later ones.

use num_integer::Integer;

use super::Analyzer;
use super::search::Patience;
use super::verdict::Analysis;
use crate::{BigUint, Engine, Error, Rect, Result, Universe};

/// A run of fewer bits is about as quick as a proof.
const MIN_BITS: u64 = 1024;
/// The work that a proof may take for each bit: a small part of what the run would.
const WORK_FOR_A_BIT: u64 = 20_000;

/// The number of live cells at `generation`, or of those in `rect`, in the quickest way that is known:
/// by a [proven law](population_by_law), from the [light cone](Universe::window_after) of `rect`, or
/// else by advancing `universe`. Only that last way moves it.
///
/// ```
/// use lifejump::analysis::population_at;
/// use lifejump::{BigUint, Rect, Universe, catalog};
///
/// let mut gun = Universe::new(catalog::find("gosper-gun").unwrap().pattern());
/// let (far, corner) = (BigUint::from(10_u8).pow(100), Rect::new(0, 0, 1000, 1000));
/// assert_eq!(population_at(&mut gun, &far, Some(&corner))?, 698_u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
///
/// # Errors
/// Those of a run. Without a rectangle, also if all of empty space is then alive.
pub fn population_at(
    universe: &mut Universe,
    generation: &BigUint,
    rect: Option<&Rect>,
) -> Result<BigUint> {
    let generations = universe.distance_to(generation.clone())?;
    let is_negative =
        !universe.grid().is_finite() && universe.rule().background_alive(generation.bit(0));
    if let Some(rect) = rect {
        let differing = universe.window_after(rect, &generations)?.population();
        return Ok(if is_negative { universe.grid().area_of(rect) - differing } else { differing });
    }
    if is_negative {
        return Err(Error::Unsupported(
            "all of empty space is then alive, so the live cells are endless".into(),
        ));
    }
    match population_by_law(universe, generation)? {
        Some(population) => Ok(population),
        None => {
            universe.advance(generations)?;
            // A deep tree has long counts at every level, and so can take seconds.
            universe.population_unless(&universe.settings().interrupt)
        }
    }
}

/// The population that `universe` will have at `generation`, if a proven law gives it much sooner
/// than a run would. Otherwise, advance the universe and count it.
///
/// A law is looked for only on the plane, under [`Engine::Auto`], and 2^1023 or more generations
/// ahead. Growth that merely fits a law is never used.
///
/// ```
/// use lifejump::analysis::population_by_law;
/// use lifejump::{BigUint, Universe, catalog};
///
/// let gun = Universe::new(catalog::find("gosper-gun").unwrap().pattern());
/// let gliders = BigUint::from(1_u8) << 100_000;
/// assert_eq!(population_by_law(&gun, &(&gliders * 30_u8))?, Some(gliders * 5_u8 + 36_u8));
/// # Ok::<(), lifejump::Error>(())
/// ```
///
/// # Errors
/// If the work is cancelled, or the universe's deadline passes.
pub fn population_by_law(universe: &Universe, generation: &BigUint) -> Result<Option<BigUint>> {
    let bits = (generation - universe.generation().min(generation)).bits();
    if bits < MIN_BITS || !universe.grid().is_plane() || universe.settings().engine != Engine::Auto
    {
        return Ok(None);
    }
    let patience = Patience::ForProof(bits.saturating_mul(WORK_FOR_A_BIT));
    match Analyzer::new()
        .verdict(universe, patience)
        .and_then(|verdict| apply(&verdict, universe, generation))
    {
        Err(Error::OutOfMemory { .. }) => Ok(None),
        outcome => outcome,
    }
}

fn apply(verdict: &Analysis, start: &Universe, generation: &BigUint) -> Result<Option<BigUint>> {
    let law = match &verdict.growth {
        Some(growth) => Some((&growth.from, &growth.per)),
        None => verdict.lifespan.as_ref().zip(verdict.period_of_population.as_ref()),
    };
    let Some((from, per)) = law.filter(|(from, _)| verdict.proven && *from <= generation) else {
        return Ok(None);
    };
    // The gain may differ from phase to phase, so it is measured in the phase that is asked for.
    let (periods, phase) = (generation - from).div_rem(per);
    let mut universe = start.try_fork()?;
    universe.advance_to(from + phase)?;
    let first = universe.population();
    universe.advance(per.clone())?;
    Ok(Some((universe.population() - &first) * periods + first))
}
