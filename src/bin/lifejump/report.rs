//! Pieces that the reports of several commands share.

use std::time::Duration;

use lifejump::{BigUint, Pitch, Repeat, Stats};

use crate::text;

/// A time in JSON, to the microsecond.
pub fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

/// A population for people, with a warning if it counts the dead cells.
pub fn population(count: &BigUint, background_alive: bool) -> String {
    let negative = if background_alive { " (dead cells in a live background)" } else { "" };
    text::shorten(count) + negative
}

/// The line that `--stats` prints.
pub fn stats(stats: &Stats) -> String {
    let pitch = (stats.pitch != Pitch::PLAIN).then(|| format!(" at pitch {}", stats.pitch));
    format!(
        "{} engine{}: {} nodes, {} solved, {} lookups ({:.1}% hits), {} collections, {} at the peak, {} batches",
        stats.engine,
        pitch.unwrap_or_default(),
        text::shorten(&stats.nodes.into()),
        text::shorten(&stats.solved.into()),
        text::shorten(&stats.lookups.into()),
        100.0 * stats.hits as f64 / stats.lookups.max(1) as f64,
        stats.collections,
        text::bytes(stats.peak_memory as u64),
        text::shorten(&stats.batches.into()),
    )
}

/// A repeat whose periods were skipped.
pub fn repeat(Repeat { from, period, shift, .. }: &Repeat) -> String {
    let ([from, period], [x, y]) =
        ([from, period].map(text::shorten), [&shift.x, &shift.y].map(text::brief));
    format!("every {period} generations from {from}, moving ({x},{y})")
}
