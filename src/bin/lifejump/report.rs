//! What is known about a universe, measured once and then shown as text or as JSON.

use std::fmt;
use std::time::Duration;

use lifejump::{BigUint, Digest, Grid, Rect, Rule, Stats, Universe};
use serde_json::{Value, json};

use crate::text;

/// The outcome of `run`.
pub struct Report<'a> {
    universe: &'a Universe,
    stats: Stats,
    population: BigUint,
    bounds: Option<Rect>,
    digest: Digest,
    time: Duration,
}

impl<'a> Report<'a> {
    /// Measures `universe`, which an engine with these `stats` took `time` to reach.
    pub fn new(universe: &'a Universe, stats: Stats, time: Duration) -> Self {
        let pattern = universe.pattern();
        let (population, bounds) = (pattern.population(), pattern.bounds());
        Self { universe, stats, population, bounds, digest: pattern.digest(), time }
    }

    /// Integers that can be huge are strings, which no JSON reader rounds.
    pub fn json(&self, complete: bool) -> Value {
        let Self { universe, stats, .. } = self;
        let mut object = json!({
            "generation": universe.generation().to_string(),
            "population": self.population.to_string(),
            "rule": universe.rule().to_string(),
            "grid": grid(universe.grid()),
            "bbox": self.bounds.as_ref().map(rect),
            "digest": self.digest.to_string(),
            "engine": stats.engine.to_string(),
            "kernel": stats.kernel.to_string(),
            "threads": stats.threads,
            "seconds": seconds(self.time),
            "complete": complete,
        });
        add_background(&mut object, universe);
        object
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { universe, stats, .. } = self;
        let population = population(&self.population, universe.background_alive());
        writeln!(f, "generation  {}", text::shorten(universe.generation()))?;
        writeln!(f, "population  {population}")?;
        if let Some(bounds) = &self.bounds {
            writeln!(f, "bounds      {}", text::place(bounds))?;
        }
        writeln!(f, "rule        {}", universe.rule())?;
        if !universe.grid().is_plane() {
            writeln!(f, "grid        {}", universe.grid())?;
        }
        writeln!(f, "digest      {}", self.digest)?;
        let plural = if stats.threads == 1 { "" } else { "s" };
        let engine =
            format!("{}, {}, {} thread{plural}", stats.engine, stats.kernel, stats.threads);
        write!(f, "time        {:.3} s ({engine})", self.time.as_secs_f64())
    }
}

/// A rectangle in JSON.
pub fn rect(rect: &Rect) -> Value {
    json!({
        "x": rect.x.to_string(),
        "y": rect.y.to_string(),
        "width": rect.width.to_string(),
        "height": rect.height.to_string(),
    })
}

/// A grid in JSON, where the plane is `null`.
pub fn grid(grid: &Grid) -> Option<String> {
    (!grid.is_plane()).then(|| grid.to_string())
}

/// A time in JSON, to the microsecond.
pub fn seconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e6
}

/// A population for people, with a warning if it counts the dead cells.
pub fn population(count: &BigUint, background_alive: bool) -> String {
    let negative = if background_alive { " (dead cells in a live background)" } else { "" };
    text::shorten(count) + negative
}

/// Whether empty space can come alive, so that results are relative to a background.
pub fn has_background(rule: &Rule, grid: &Grid) -> bool {
    rule.births_from_nothing() && !grid.is_finite()
}

/// The value of the key `background`.
pub fn background(alive: bool) -> Value {
    if alive { "alive" } else { "dead" }.into()
}

/// Adds the key `background` where the other keys cannot be understood without it.
pub fn add_background(object: &mut Value, universe: &Universe) {
    if has_background(universe.rule(), universe.grid()) {
        object["background"] = background(universe.background_alive());
    }
}

/// The line that `--stats` prints.
pub fn stats(stats: &Stats) -> String {
    format!(
        "{} engine: {} nodes, {} solved, {} lookups ({:.1}% hits), {} collections, {} at the peak",
        stats.engine,
        text::shorten(&stats.nodes.into()),
        text::shorten(&stats.solved.into()),
        text::shorten(&stats.lookups.into()),
        100.0 * stats.hits as f64 / stats.lookups.max(1) as f64,
        stats.collections,
        text::bytes(stats.peak_memory as u64),
    )
}
