//! The objects of a settled pattern, each with its place and its course.
//!
//! They are found and proved to be independent as for a verdict, and split as the census splits them.

use std::sync::Arc;

use ahash::AHashMap;
use num_integer::Integer;

use super::ash::{Collision, first_collision};
use super::cells::{self, Bounds, Cell, Coordinates, Offset};
use super::census;
use super::growth::{Effort, Source};
use super::object::{ObjectCache, Part, PeriodicObject, PlacedObject};
use super::prover::Prover;
use super::separation::Separator;
use crate::apgcode::{Orientation, orientations};
use crate::{BigInt, BigUint, Error, Limits, Pattern, Point, Result, Rule, Universe};

/// The longest period of an object that is looked for.
const MAX_PERIOD: usize = 1 << 15;

/// What an object takes besides its cells and the digits of its numbers.
const BYTES_PER_OBJECT: usize = 512;

/// A still life, an oscillator or a ship, at one generation.
///
/// With the feature `serde` it serializes as `objects --json` prints it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Its canonical code, such as `xq4_153`.
    pub apgcode: String,
    /// Its common name, such as `glider`.
    pub name: Option<&'static str>,
    /// The generation at which it is at `corner`.
    pub generation: BigUint,
    /// The top left of its bounding box.
    pub corner: Point,
    /// Its least period.
    pub period: u64,
    /// How far it moves in a period.
    pub displacement: Point,
    /// Where and when it flies, if it is a ship.
    pub course: Option<Course>,
    /// Counted from the corner.
    cells: Arc<[Cell]>,
}

/// The path of a ship, and its place along that. Neither changes as it flies.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Course {
    /// Two ships of one kind and direction have the same lane exactly if one becomes the other.
    pub lane: BigInt,
    /// A ship that comes n generations behind another in its lane has a timing that is n greater.
    pub timing: BigInt,
}

impl Object {
    /// Its cells, where they are.
    ///
    /// # Errors
    /// If they do not fit in the default memory limit.
    pub fn pattern(&self) -> Result<Pattern> {
        Ok(cells::to_pattern(&self.cells, &Limits::default())?.shift(&self.corner))
    }

    pub(super) fn bytes(&self) -> usize {
        BYTES_PER_OBJECT
            + (self.corner.x.bits() + self.corner.y.bits() + self.generation.bits()) as usize / 2
    }
}

/// The objects of a pattern that has settled, in reading order of their corners.
///
/// ```
/// use lifejump::{Universe, analysis};
///
/// let mut universe = Universe::new("b2o$2o$bo!".parse()?);
/// assert!(analysis::objects(&universe).is_err());
/// universe.advance(1103_u16)?;
/// let ships = analysis::objects(&universe)?.into_iter().filter(|it| it.course.is_some());
/// assert_eq!(ships.count(), 6);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Unless every cell is part of a periodic object, and no two of those will ever meet. Also under
/// the rules and on the grids that have no census, and if the universe's limits stop the work.
pub fn objects(universe: &Universe) -> Result<Vec<Object>> {
    let (mut cache, now) = (ObjectCache::new(), universe.generation());
    let prover = Prover::new(universe, &mut cache);
    let _memory = prover.reserve_lists(universe, &universe.population())?;
    let Prover { cache, limits, .. } = prover;
    let unsettled =
        |cause: &str| Error::Unsupported(format!("the pattern has not settled: {cause}"));

    let (coordinates, cells) = Coordinates::compress(universe.pattern());
    let (rule, effort) =
        (cache.rule.clone(), Effort { generations: MAX_PERIOD, max_cells: cache.max_cells / 4 });
    let mut separator = Separator { cache, limits: &limits };
    let (mut placed, engine) = match separator.objects(&coordinates, &cells)? {
        Some(placed) => (placed, None),
        // An object of a long period is found as an engine that emits nothing.
        None => match Source::find(&mut separator, &coordinates, &cells, effort)? {
            Some(source) if source.output.is_empty() => (source.older, Some(source.engine)),
            Some(_) => return Err(unsettled("a part of it keeps making new objects")),
            None => {
                return Err(unsettled("some of its cells are in no object that is seen to repeat"));
            }
        },
    };
    match first_collision(&rule, &placed, &BigInt::ZERO, &limits)? {
        Collision::Never => placed.extend(engine),
        Collision::At(time) => {
            return Err(unsettled(&format!(
                "its objects collide after generation {}",
                now + time.magnitude()
            )));
        }
        Collision::Undecided => {
            return Err(Error::too_large("the pattern", "2^18 near misses of its objects"));
        }
    }
    list(&rule, &placed, now, &limits)
}

/// The parts of `placed`, each at its epoch. Those count from the generation `time_zero`.
pub(super) fn list(
    rule: &Rule,
    placed: &[PlacedObject],
    time_zero: &BigUint,
    limits: &Limits,
) -> Result<Vec<Object>> {
    let (mut objects, mut memory) = (Vec::new(), limits.reserve(0)?);
    let (mut known, orientations) = (AHashMap::new(), orientations(rule));
    for PlacedObject { periodic, origin, epoch } in placed {
        limits.check()?;
        if !known.contains_key(&Arc::as_ptr(periodic)) {
            let parts = census::parts(rule, periodic, limits)?.iter();
            let kinds = Vec::from_iter(parts.map(|part| Kind::new(part, &orientations)));
            known.insert(Arc::as_ptr(periodic), kinds);
        }
        for kind in &known[&Arc::as_ptr(periodic)] {
            let object = kind.at(origin, time_zero + epoch.magnitude());
            memory.resize(memory.bytes() + object.bytes())?;
            objects.push(object);
        }
    }
    objects.sort_by(|a, b| {
        (&a.corner.y, &a.corner.x, &a.cells).cmp(&(&b.corner.y, &b.corner.x, &b.cells))
    });
    Ok(objects)
}

/// An object in one phase and orientation, wherever it is.
struct Kind {
    apgcode: String,
    corner: Offset,
    cells: Arc<[Cell]>,
    period: u64,
    shift: Offset,
    /// The phase that lanes and timings are measured in: how much later it comes, and its corner.
    mark: (usize, Offset),
    /// Which of so many mirror images it is, of those that fly the same way and never become each other.
    hand: (usize, usize),
}

impl Kind {
    fn new(part: &Part, orientations: &[Orientation]) -> Self {
        let PeriodicObject { phases, shift, .. } = &*part.periodic;
        let corner = |phase: &[Cell]| Offset::from(Bounds::of(phase).low);
        let at_origin = |phase: &[Cell]| {
            let (x, y) = corner(phase);
            cells::sorted(cells::moved(phase, (-x, -y)))
        };
        // Of a ship's phases in some orientation, the first in the order of their lists of cells.
        let least = |orientation: Orientation| {
            let shapes = phases.iter().map(|phase| at_origin(&orientation.turn(phase)));
            shapes.zip(0..).min().expect("a period is at least 1")
        };
        let (mut mark, mut hand) = (0, (0, 1));
        if *shift != (0, 0) {
            let alike = orientations.iter().filter(|it| it.map(*shift) == *shift);
            let mut images = Vec::from_iter(alike.map(|&it| least(it).0));
            images.sort_unstable();
            images.dedup();
            let own;
            (own, mark) = least(Orientation::IDENTITY);
            hand = (images.partition_point(|image| *image < own), images.len());
        }
        Self {
            apgcode: part.apgcode.clone(),
            corner: corner(&phases[0]),
            cells: at_origin(&phases[0]).into(),
            period: phases.len() as u64,
            shift: *shift,
            mark: (mark, corner(&phases[mark])),
            hand,
        }
    }

    fn at(&self, origin: &Point, generation: BigUint) -> Object {
        Object {
            apgcode: self.apgcode.clone(),
            name: census::name_of(&self.apgcode),
            corner: origin + &self.corner.into(),
            period: self.period,
            displacement: self.shift.into(),
            course: (self.shift != (0, 0)).then(|| self.course(origin, &generation)),
            cells: self.cells.clone(),
            generation,
        }
    }

    fn course(&self, origin: &Point, generation: &BigUint) -> Course {
        let (Point { x, y }, (dx, dy)) = (origin + &self.mark.1.into(), self.shift);
        let (along, step) = if dx == 0 { (&y, dy) } else { (&x, dx) };
        let (periods, rest) = along.div_mod_floor(&step.into());
        // A ship that moves g cells along its line in a period has g lanes on that line.
        let lane = &x * dy - &y * dx + rest / (step / dx.gcd(&dy));
        let timing = BigInt::from(generation + self.mark.0) - periods * self.period;
        Course { lane: lane * self.hand.1 + self.hand.0, timing }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Object {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeMap;
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("apgcode", &self.apgcode)?;
        map.serialize_entry("name", &self.name)?;
        self.serialize_place(&mut map)?;
        map.end()
    }
}

#[cfg(feature = "serde")]
impl Object {
    /// All but what kind of object it is.
    pub(super) fn serialize_place<M: serde::ser::SerializeMap>(
        &self,
        map: &mut M,
    ) -> Result<(), M::Error> {
        let (Self { corner, displacement, course, .. }, period) = (self, self.period.into());
        let numbers = [
            ("x", Some(&corner.x)),
            ("y", Some(&corner.y)),
            ("period", Some(&period)),
            ("dx", Some(&displacement.x)),
            ("dy", Some(&displacement.y)),
            ("lane", course.as_ref().map(|it| &it.lane)),
            ("timing", course.as_ref().map(|it| &it.timing)),
        ];
        numbers
            .into_iter()
            .try_for_each(|(key, it)| map.serialize_entry(key, &it.map(ToString::to_string)))?;
        map.serialize_entry("generation", &self.generation.to_string())
    }
}
