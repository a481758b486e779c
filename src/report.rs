//! Results in the shapes that the command line's `--json` prints, with the feature `serde`.
//!
//! Besides the types here, [`Sample`], [`Diff`], [`Repeat`], [`Rect`] and [`Point`] serialize.
//! Integers that can be huge are strings of digits, which no JSON reader rounds. Each `background` is that of
//! [`Universe::background`], and is left out where that is `None`.
//!
//! ```
//! use lifejump::{Universe, report};
//!
//! let blinker = Universe::new("3o!".parse()?);
//! let json = serde_json::to_string(&report::Population::new(&blinker))?;
//! assert_eq!(json, r#"{"generation":"0","population":"3"}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::fmt::Display;
use std::time::Duration;

use num_bigint::BigUint;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::format::Metadata;
use crate::{
    Diff, Digest, Engine, Grid, Kernel, Pattern, Point, Rect, Repeat, Rule, Sample, Universe,
};

/// A pattern with its rule, grid and generation, as `edit` reports it.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The generation reached.
    #[serde(serialize_with = "text")]
    pub generation: BigUint,
    /// The number of live cells.
    #[serde(serialize_with = "text")]
    pub population: BigUint,
    /// The rule.
    #[serde(serialize_with = "text")]
    pub rule: Rule,
    /// Its number of states.
    pub states: u16,
    /// The grid; the plane serializes as `null`.
    #[serde(serialize_with = "grid")]
    pub grid: Grid,
    /// The bounding box.
    #[serde(rename = "bbox")]
    pub bounds: Option<Rect>,
    /// The fingerprint of the cells.
    #[serde(serialize_with = "text")]
    pub digest: Digest,
}

impl Summary {
    /// Measures `pattern`.
    pub fn new(pattern: &Pattern, metadata: &Metadata) -> Self {
        Self {
            generation: metadata.generation.clone(),
            population: pattern.population(),
            rule: metadata.rule.clone(),
            states: metadata.rule.states(),
            grid: metadata.grid.clone(),
            bounds: pattern.bounds(),
            digest: pattern.digest(),
        }
    }
}

/// What a universe has become, and what did the work, as `run` reports it.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The result.
    #[serde(flatten)]
    pub summary: Summary,
    /// The engine that did the latest work.
    #[serde(serialize_with = "text")]
    pub engine: Engine,
    /// The vector instructions.
    #[serde(serialize_with = "text")]
    pub kernel: Kernel,
    /// How many threads could be used.
    pub threads: usize,
    /// The time spent evolving, to the microsecond.
    pub seconds: f64,
    /// Whether the run reached the generation asked for.
    pub complete: bool,
    /// Whether empty space is alive.
    #[serde(serialize_with = "background", skip_serializing_if = "Option::is_none")]
    pub background: Option<bool>,
    /// A sentence on the [check](crate::Verification) that was made, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verified: Option<String>,
    /// How the pattern repeats, if whole periods were skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repeats: Option<Repeat>,
}

impl Run {
    /// Measures `universe`, after a complete and unverified run that took `time`.
    pub fn new(universe: &Universe, time: Duration) -> Self {
        let stats = universe.stats();
        Self {
            summary: Summary::new(universe.pattern(), &universe.metadata()),
            engine: stats.engine,
            kernel: stats.kernel,
            threads: stats.threads,
            seconds: time.as_micros() as f64 / 1e6,
            complete: true,
            background: universe.background(),
            verified: None,
            repeats: universe.repeats().filter(|_| stats.has_skipped).cloned(),
        }
    }
}

/// A count of live cells, as `population` reports it.
#[derive(Debug, Clone, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Population {
    /// The generation counted.
    #[serde(serialize_with = "text")]
    pub generation: BigUint,
    /// The count.
    #[serde(serialize_with = "text")]
    pub population: BigUint,
    /// The one state whose cells were counted, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<u8>,
    /// The count for each state that occurs, if that was asked for. It serializes as an object.
    #[serde(serialize_with = "counts", skip_serializing_if = "Option::is_none")]
    pub by_state: Option<Vec<(u8, BigUint)>>,
    /// The rectangle that the cells were taken from, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rect: Option<Rect>,
    /// Whether empty space is alive.
    #[serde(serialize_with = "background", skip_serializing_if = "Option::is_none")]
    pub background: Option<bool>,
}

impl Population {
    /// Counts all the cells of `universe`.
    pub fn new(universe: &Universe) -> Self {
        let (generation, background) = (universe.generation().clone(), universe.background());
        Self {
            generation,
            population: universe.population(),
            state: None,
            by_state: None,
            rect: None,
            background,
        }
    }
}

/// One cell, as `cell` reports it.
#[derive(Debug, Clone, serde::Serialize)]
#[non_exhaustive]
pub struct Cell {
    /// The generation looked at.
    #[serde(serialize_with = "text")]
    pub generation: BigUint,
    /// The position asked about, before any wrapping.
    #[serde(flatten)]
    pub position: Point,
    /// Whether the cell lives.
    pub alive: bool,
    /// Its state, if the rule has more than two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<u8>,
    /// How many of the eight around it live.
    pub neighbors: u8,
    /// Whether empty space is alive.
    #[serde(serialize_with = "background", skip_serializing_if = "Option::is_none")]
    pub background: Option<bool>,
}

impl Cell {
    /// Looks at a position of `universe`.
    pub fn new(universe: &Universe, position: impl Into<Point>) -> Self {
        let position = position.into();
        let (alive, neighbors) = (universe.get(&position), universe.neighbors(&position));
        let (generation, background) = (universe.generation().clone(), universe.background());
        let state = (universe.rule().states() > 2).then(|| universe.state(&position));
        Self { generation, position, alive, state, neighbors, background }
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map([("x", Text(&self.x)), ("y", Text(&self.y))])
    }
}

impl Serialize for Rect {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let values = [Text(&self.x), Text(&self.y), Text(&self.width), Text(&self.height)];
        to.collect_map(["x", "y", "width", "height"].into_iter().zip(values))
    }
}

impl Serialize for Repeat {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let Self { from, period, shift } = self;
        let values = [Text(from), Text(period), Text(&shift.x), Text(&shift.y)];
        to.collect_map(["from", "period", "dx", "dy"].into_iter().zip(values))
    }
}

impl Serialize for Sample {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("generation", &Text(&self.generation))?;
        map.serialize_entry("population", &Text(&self.population))?;
        map.serialize_entry("bbox", &self.bounds)?;
        if let Some(alive) = self.background {
            map.serialize_entry("background", state(alive))?;
        }
        map.end()
    }
}

impl Serialize for Diff {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Example<'a> {
            #[serde(flatten)]
            cell: &'a Point,
            alive_in: char,
            #[serde(skip_serializing_if = "Option::is_none")]
            states: Option<[u8; 2]>,
        }
        let example = self.example.as_ref();
        let states = Some(self.example_states).filter(|states| states.iter().any(|&it| it > 1));
        let example = example.map(|(cell, in_a)| Example {
            cell,
            alive_in: if *in_a { 'a' } else { 'b' },
            states,
        });
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("same", &self.is_same())?;
        map.serialize_entry("symmetry", &Text(&self.symmetry))?;
        map.serialize_entry("shift", &self.shift)?;
        let count = |count| self.background_in_a.is_none().then_some(Text(count));
        map.serialize_entry("only_in_a", &count(&self.only_in_a))?;
        map.serialize_entry("only_in_b", &count(&self.only_in_b))?;
        if let Some(in_a) = self.background_in_a {
            map.serialize_entry("background_alive_in", &if in_a { 'a' } else { 'b' })?;
        }
        if self.in_other_states != BigUint::ZERO {
            map.serialize_entry("in_other_states", &Text(&self.in_other_states))?;
        }
        map.serialize_entry("bbox", &self.bounds)?;
        map.serialize_entry("cell", &example)?;
        map.end()
    }
}

/// Serializes a value as the string that it displays as.
struct Text<'a>(&'a dyn Display);

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self.0)
    }
}

fn text<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(value)
}

fn counts<S: Serializer>(counts: &Option<Vec<(u8, BigUint)>>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(counts.iter().flatten().map(|(state, count)| (Text(state), Text(count))))
}

fn grid<S: Serializer>(grid: &Grid, to: S) -> Result<S::Ok, S::Error> {
    (!grid.is_plane()).then_some(Text(grid)).serialize(to)
}

fn background<S: Serializer>(alive: &Option<bool>, to: S) -> Result<S::Ok, S::Error> {
    alive.map(state).serialize(to)
}

fn state(alive: bool) -> &'static str {
    if alive { "alive" } else { "dead" }
}
