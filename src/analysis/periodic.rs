//! What only a still life, an oscillator or a ship has: a period, a name and a past.

use num_integer::Integer;

use super::Analyzer;
use super::search::Patience;
use super::verdict::{Analysis, Fate, Limit};
use crate::format::{self, Document, Format, WriteError, WriteOptions};
use crate::{BigInt, BigUint, Error, Point, Result, Universe};

/// The least period of a pattern that is in its cycle already, and how far it moves in that.
///
/// # Errors
/// Unless that is proved with the usual patience, and within the universe's limits.
pub fn period(universe: &Universe) -> Result<(BigUint, Point)> {
    let verdict = Analyzer::new().verdict(universe, Patience::Usual)?;
    let Analysis { fate, proven, lifespan, period, displacement, searched, .. } = verdict;
    let is_in_cycle = lifespan.as_ref() == Some(universe.generation());
    let cause = match (fate, period.zip(displacement)) {
        (Fate::Dies, _) if is_in_cycle => return Ok((1_u8.into(), Point::default())),
        (_, Some(cycle)) if is_in_cycle && proven => return Ok(cycle),
        (_, Some(_)) if is_in_cycle => "its least period could not be proved".into(),
        (Fate::Unknown, _) => {
            universe.limits().check()?;
            match searched.map(|it| it.limit) {
                Some(Limit::Memory) => "memory ran out before it was seen to repeat".into(),
                _ => "it was not seen to repeat".into(),
            }
        }
        (Fate::LinearGrowth, _) => "it grows".into(),
        (Fate::Settles, _) => "it ends as objects that move apart".into(),
        _ => format!("it repeats only from generation {}", lifespan.unwrap_or_default()),
    };
    Err(Error::Unsupported(format!("the pattern has no known period: {cause}")))
}

/// A periodic pattern as it was so many `generations` ago. Its generation does not go below 0, or
/// below 1 if that keeps a blinking background alive.
///
/// ```
/// use lifejump::{Universe, analysis};
///
/// let glider = Universe::new("bo$2bo$3o!".parse()?);
/// let earlier = analysis::before(&glider, &40_u8.into())?;
/// assert_eq!(earlier.pattern, glider.into_pattern().shift((-10, -10)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Those of [`period`]: any other pattern has many pasts, or none.
pub fn before(universe: &Universe, generations: &BigUint) -> Result<Document> {
    let (period, shift) = period(universe).map_err(|error| match error {
        Error::Unsupported(cause) => {
            Error::Unsupported(format!("{cause}, so it cannot run backwards"))
        }
        limit => limit,
    })?;
    let (periods, now) = (generations.div_ceil(&period), universe.generation());
    let mut later = universe.try_fork()?;
    later.advance(&periods * period - generations)?;
    let (mut earlier, periods) = (later.into_document(), -BigInt::from(periods));
    earlier.shift((shift.x * &periods, shift.y * periods))?;
    earlier.metadata.generation = match generations <= now {
        true => now - generations,
        false => u8::from(universe.rule().background_blinks() && (generations - now).bit(0)).into(),
    };
    Ok(earlier)
}

/// The apgcode of a still life, an oscillator or a ship on the plane, taken as one object.
///
/// # Errors
/// For any other pattern, and past the limits of [`Format::Apgcode`].
pub fn apgcode(Document { pattern, metadata, .. }: &Document) -> Result<String> {
    if !metadata.grid.is_plane() {
        return Err(Error::Unsupported("there are apgcodes only on the plane".into()));
    }
    let (mut line, options) = (Vec::new(), WriteOptions::from(Format::Apgcode).cells_only(true));
    match format::write(&mut line, pattern, metadata, options) {
        Ok(_) => Ok(String::from_utf8_lossy(&line).trim_end().into()),
        Err(WriteError::Pattern(limit)) => Err(limit),
        Err(unfit) => Err(Error::Unsupported(unfit.to_string())),
    }
}
