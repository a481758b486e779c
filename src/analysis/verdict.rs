//! What an analysis reports.

use std::fmt;

use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

use super::listing::Object;
use crate::{BigUint, Point, Rect, Rule};

/// What becomes of a pattern in the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fate {
    /// No cell is left.
    Dies,
    /// It stops changing.
    StillLife,
    /// It repeats in place, as a whole.
    Oscillator,
    /// It repeats as a whole, moving.
    Spaceship,
    /// It becomes periodic objects that move apart and never disturb one another.
    Settles,
    /// It gains the same number of cells in each period, as a gun or a puffer does.
    LinearGrowth,
    /// None of these was found within the limits.
    Unknown,
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dies => "dies",
            Self::StillLife => "still-life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Settles => "settles",
            Self::LinearGrowth => "linear-growth",
            Self::Unknown => "unknown",
        })
    }
}

/// The result of analysing one pattern. Generations are the universe's own, not counted from where
/// the analysis began.
///
/// With the feature `serde` it serializes as `analyze --json` prints it: keys that do not apply are
/// left out, and integers that can be huge are strings.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Analysis {
    /// What becomes of the pattern.
    pub fate: Fate,
    /// Whether the fate and its numbers are proved for all time.
    pub proven: bool,
    /// The first generation from which everything is periodic or escaping.
    pub lifespan: Option<BigUint>,
    /// The least period of a still life, oscillator or spaceship, or a period of the engine behind
    /// proven linear growth.
    pub period: Option<BigUint>,
    /// How far it moves in `period` generations.
    pub displacement: Option<Point>,
    /// The population at `lifespan`, or at the start of `growth`, or else where the search stopped.
    pub population: BigUint,
    /// What an oscillator or a spaceship is like over a period. It is missing if the period times
    /// the population is above about 16 million, or the period above 33,000.
    pub phases: Option<Phases>,
    /// More about a pattern that has `phases`, or about a still life.
    pub identity: Option<Identity>,
    /// The law of linear growth.
    pub growth: Option<Growth>,
    /// The objects left, commonest first. Of proven growth it has the engine, by a name that starts
    /// with `yl`, and the objects that the engine did not make. It is missing on a bounded grid, over a blinking
    /// background, and when the objects are too large or too slow to be taken apart.
    pub census: Option<Vec<CensusEntry>>,
    /// The objects that the engine of proven linear growth adds in each `period`.
    pub emits: Option<Vec<CensusEntry>>,
    /// Those of one period, each just after it is made. The timings of a gun are modulo its period.
    pub streams: Option<Vec<Object>>,
    /// How far the search went, if it ended without a proof.
    pub searched: Option<Searched>,
    /// Under B0 on an unbounded grid, what empty space is: `alive` or `blinking`. All the rest is then
    /// about the cells that differ from it.
    pub background: Option<&'static str>,
    /// A period of the population from `lifespan` on, where the objects are known.
    pub(super) period_of_population: Option<BigUint>,
}

/// All the phases of an oscillator or a spaceship.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Phases {
    /// The least population.
    pub min_population: BigUint,
    /// The greatest.
    pub max_population: BigUint,
    /// The mean number of cells that change in a generation.
    pub heat: f64,
    /// The smallest rectangle around the `period` generations from `lifespan` on.
    pub bounds: Rect,
}

/// What tells a still life, an oscillator or a ship from others.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// That of an oscillator.
    pub rotor: Option<Rotor>,
    /// The first generation at which it is a copy of itself, perhaps turned or mirrored. This and the
    /// symmetry need the plane, and a rule with all the symmetries of a square.
    pub modulus: Option<u64>,
    /// That of its first phase by Catagolue's name, such as `D8_1`.
    pub symmetry: Option<String>,
    /// The least and the greatest isotropic rule in which it evolves in the same way. That needs the
    /// plane, and an isotropic rule of two states and range 1.
    pub rules: Option<[Rule; 2]>,
}

/// The cells of an oscillator that change.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rotor {
    /// How many there are.
    pub cells: BigUint,
    /// Those of them that have no shorter period than the whole.
    pub of_full_period: BigUint,
    /// The live cells that never change.
    pub stator: BigUint,
}

impl Rotor {
    /// The rotor's share of all the cells that ever live.
    pub fn volatility(&self) -> f64 {
        self.share(&self.cells)
    }

    /// Likewise for the cells of the full period.
    pub fn strict_volatility(&self) -> f64 {
        self.share(&self.of_full_period)
    }

    fn share(&self, part: &BigUint) -> f64 {
        let [part, all] =
            [part, &(&self.cells + &self.stator)].map(|it| it.to_f64().unwrap_or(f64::MAX));
        part / all
    }
}

/// At generation `from + k * per` the population is [`Analysis::population`] `+ k * cells`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Growth {
    /// The cells gained in `per` generations.
    pub cells: BigUint,
    /// The period of the growth.
    pub per: BigUint,
    /// A generation from which the law holds.
    pub from: BigUint,
}

/// One kind of object, and how many of it there are.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CensusEntry {
    /// The object's canonical code, such as `xq4_153`.
    pub apgcode: String,
    /// Its common name, such as `glider`.
    pub name: Option<&'static str>,
    /// The number of copies, in any phase and orientation.
    pub count: u64,
}

impl CensusEntry {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>() + self.apgcode.len() + 32
    }
}

/// The extent of a search that proved nothing.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Searched {
    /// The last generation looked at.
    pub generation: BigUint,
    /// What ended the search.
    pub limit: Limit,
    /// The growth seen, if the run was long enough to show any.
    pub trend: Option<Trend>,
}

/// What ended a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Limit {
    /// It reached the last generation that it was to look at.
    Generations,
    /// Its patience ran out, or its deadline passed.
    Time,
    /// Memory ran out.
    Memory,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Generations => "generations",
            Self::Time => "time",
            Self::Memory => "memory",
        })
    }
}

/// How the population changed over about the last three quarters of a search.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Trend {
    /// The generation at which that stretch began.
    pub from: BigUint,
    /// The population then.
    pub population: BigUint,
    /// The power of time that gives the same change: 0 is level, 1 linear, 2 quadratic.
    pub exponent: f64,
}

impl Analysis {
    /// A spaceship's speed in lowest terms, such as `c/4 diagonal`, `2c/5 orthogonal` or
    /// `(23,5)c/79`. A puffer has one too.
    pub fn speed(&self) -> Option<String> {
        let (by, period) = (self.displacement.as_ref()?, self.period.as_ref()?);
        let (dx, dy) = (by.x.magnitude(), by.y.magnitude());
        let common = dx.gcd(dy).gcd(period);
        let (long, short, per) = (dx.max(dy) / &common, dx.min(dy) / &common, period / &common);
        let cells = if long.is_one() { String::new() } else { long.to_string() };
        let per = if per.is_one() { String::new() } else { format!("/{per}") };
        if long.is_zero() {
            None
        } else if short.is_zero() {
            Some(format!("{cells}c{per} orthogonal"))
        } else if short == long {
            Some(format!("{cells}c{per} diagonal"))
        } else {
            Some(format!("({long},{short})c{per}"))
        }
    }

    /// Whether the pattern, once in its cycle, comes back after `period` generations; or for proven
    /// growth, whether its engine does.
    pub fn confirms_period(&self, period: &BigUint) -> bool {
        self.period.as_ref().is_some_and(|least| period.is_multiple_of(least))
    }

    pub(super) fn why_no_census(&self) -> String {
        let Some(Searched { generation, limit, trend }) = &self.searched else {
            return format!("its fate is {}, but its objects could not be told apart", self.fate);
        };
        let cause = match limit {
            Limit::Generations => "the last to be searched",
            Limit::Time => "where its time ran out",
            Limit::Memory => "where memory ran out",
        };
        let growth = trend.as_ref().map(|it| format!(", and grew like time^{:.2}", it.exponent));
        let (population, growth) = (&self.population, growth.unwrap_or_default());
        format!(
            "not seen to settle by generation {generation}, {cause}; it had {population} cells{growth}"
        )
    }

    /// About what it holds on the heap.
    pub(super) fn bytes(&self) -> usize {
        let entries = self.census.iter().chain(&self.emits).flatten();
        let digits: u64 =
            self.lifespan.iter().chain([&self.population]).map(|number| number.bits() / 8).sum();
        let streams: usize = self.streams.iter().flatten().map(Object::bytes).sum();
        entries.map(CensusEntry::bytes).sum::<usize>() + streams + digits as usize
    }

    /// A verdict with nothing proved.
    pub(super) fn new(fate: Fate, population: BigUint) -> Self {
        Self {
            fate,
            proven: false,
            lifespan: None,
            period: None,
            displacement: None,
            population,
            phases: None,
            identity: None,
            growth: None,
            census: None,
            emits: None,
            streams: None,
            searched: None,
            background: None,
            period_of_population: None,
        }
    }

    pub(super) fn unknown(population: BigUint, searched: Searched) -> Self {
        Self { searched: Some(searched), ..Self::new(Fate::Unknown, population) }
    }

    pub(super) fn proven(fate: Fate, lifespan: BigUint, population: BigUint) -> Self {
        Self { proven: true, lifespan: Some(lifespan), ..Self::new(fate, population) }
    }

    pub(super) fn periodic(
        lifespan: BigUint,
        population: BigUint,
        period: BigUint,
        by: Point,
    ) -> Self {
        let fate = match (by == Point::default(), period.is_one()) {
            (true, true) => Fate::StillLife,
            (true, false) => Fate::Oscillator,
            (false, _) => Fate::Spaceship,
        };
        let verdict = Self::proven(fate, lifespan, population);
        Self { period: Some(period), displacement: Some(by), ..verdict }
    }
}

#[cfg(feature = "serde")]
mod serialize {
    use serde::ser::{Serialize, SerializeMap, Serializer};

    use super::{Analysis, CensusEntry, Growth, Identity, Object, Searched, Trend};

    impl Serialize for Analysis {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut map = to.serialize_map(None)?;
            map.serialize_entry("fate", &self.fate.to_string())?;
            map.serialize_entry("proven", &self.proven)?;
            let texts = [
                ("lifespan", self.lifespan.as_ref().map(ToString::to_string)),
                ("period", self.period.as_ref().map(ToString::to_string)),
                ("dx", self.displacement.as_ref().map(|by| by.x.to_string())),
                ("dy", self.displacement.as_ref().map(|by| by.y.to_string())),
                ("speed", self.speed()),
                ("population", Some(self.population.to_string())),
            ];
            texts.iter().try_for_each(|(key, text)| optional(&mut map, key, text))?;
            if let Some(phases) = &self.phases {
                map.serialize_entry("min_population", &phases.min_population.to_string())?;
                map.serialize_entry("max_population", &phases.max_population.to_string())?;
                map.serialize_entry("heat", &phases.heat)?;
                map.serialize_entry("bbox", &phases.bounds)?;
            }
            self.identity.iter().try_for_each(|it| identity(&mut map, it))?;
            optional(&mut map, "growth", &self.growth)?;
            optional(&mut map, "census", &self.census)?;
            let emitted = |kind| Emitted(kind, self.streams.as_deref().unwrap_or_default());
            optional(
                &mut map,
                "emits",
                &self.emits.as_ref().map(|it| Vec::from_iter(it.iter().map(emitted))),
            )?;
            optional(&mut map, "searched", &self.searched)?;
            optional(&mut map, "background", &self.background)?;
            map.end()
        }
    }

    fn identity<M: SerializeMap>(map: &mut M, identity: &Identity) -> Result<(), M::Error> {
        if let Some(rotor) = &identity.rotor {
            map.serialize_entry("rotor", &rotor.cells.to_string())?;
            map.serialize_entry("stator", &rotor.stator.to_string())?;
            map.serialize_entry("volatility", &rotor.volatility())?;
            map.serialize_entry("strict_volatility", &rotor.strict_volatility())?;
        }
        optional(map, "mod", &identity.modulus.map(|it| it.to_string()))?;
        optional(map, "symmetry", &identity.symmetry)?;
        let mut rules = ["min_rule", "max_rule"].into_iter().zip(identity.rules.iter().flatten());
        rules.try_for_each(|(key, rule)| map.serialize_entry(key, &rule.to_string()))
    }

    /// One kind of object that an engine makes, and the streams of all kinds.
    struct Emitted<'a>(&'a CensusEntry, &'a [Object]);

    impl Serialize for Emitted<'_> {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let (Self(CensusEntry { apgcode, name, count }, all), mut map) =
                (self, to.serialize_map(None)?);
            map.serialize_entry("apgcode", apgcode)?;
            map.serialize_entry("name", name)?;
            map.serialize_entry("count", count)?;
            let streams = Vec::from_iter(all.iter().filter(|it| it.apgcode == *apgcode));
            streams.iter().take(1).try_for_each(|first| first.serialize_place(&mut map))?;
            map.serialize_entry("streams", &streams)?;
            map.end()
        }
    }

    fn optional<M: SerializeMap>(
        map: &mut M,
        key: &str,
        value: &Option<impl Serialize>,
    ) -> Result<(), M::Error> {
        value.as_ref().map_or(Ok(()), |value| map.serialize_entry(key, value))
    }

    impl Serialize for Growth {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let entries = [("cells", &self.cells), ("per", &self.per), ("from", &self.from)];
            to.collect_map(entries.map(|(key, number)| (key, number.to_string())))
        }
    }

    impl Serialize for Searched {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut map = to.serialize_map(Some(3))?;
            map.serialize_entry("generation", &self.generation.to_string())?;
            map.serialize_entry("limit", &self.limit.to_string())?;
            map.serialize_entry("trend", &self.trend)?;
            map.end()
        }
    }

    impl Serialize for Trend {
        fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
            let mut map = to.serialize_map(Some(3))?;
            map.serialize_entry("from", &self.from.to_string())?;
            map.serialize_entry("population", &self.population.to_string())?;
            // Two decimals are all that the estimate is worth. Adding zero turns -0 into 0.
            map.serialize_entry("exponent", &((self.exponent * 100.0).round() / 100.0 + 0.0))?;
            map.end()
        }
    }
}
