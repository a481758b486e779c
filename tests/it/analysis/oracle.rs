//! Checks a verdict with nothing but the direct stepper and the apgcodes that it reports.
//!
//! Long after the lifespan, the cells must be covered exactly by the objects of the census. Those
//! objects, each run backwards on its own, must be the whole pattern from the lifespan on, and must
//! not be one generation earlier.

use std::collections::BTreeSet;

use lifejump::analysis::{Analysis, Fate};
use lifejump::{Grid, Pattern, Rule, Universe, direct};

type Cells = BTreeSet<(i64, i64)>;

/// How far past the lifespan to look.
const FAR: usize = 1200;

fn cells(pattern: &Pattern) -> Cells {
    pattern.cells().map(|cell| (cell.x.try_into().unwrap(), cell.y.try_into().unwrap())).collect()
}

/// A matrix, row by row.
type Turn = [i64; 4];

/// The linear maps that keep the length of every step, on the square or the hexagonal grid.
fn turns(rule: &Rule) -> impl Iterator<Item = Turn> + use<> {
    let shear = i64::from(rule.to_string().ends_with('H'));
    let length = move |x: i64, y: i64| x * x - shear * x * y + y * y;
    let all = (0..81).map(|number| [1, 3, 9, 27].map(|place| number / place % 3 - 1));
    all.filter(move |&[a, b, c, d]| {
        [length(a, c), length(b, d), length(a + b, c + d)] == [1, 1, length(1, 1)]
    })
}

/// An object of the census in one orientation.
struct Course {
    kind: usize,
    phases: Vec<Cells>,
    shift: (i64, i64),
}

impl Course {
    fn new(kind: usize, code: &str, turn: Turn, rule: &Rule) -> Option<Self> {
        let number: usize = code[2..code.find('_').unwrap()].parse().unwrap();
        let period = if code.starts_with("xs") { 1 } else { number };
        let turned = |(x, y)| (turn[0] * x + turn[1] * y, turn[2] * x + turn[3] * y);
        let start = Pattern::from_cells(cells(&code.parse().unwrap()).into_iter().map(turned));
        let start = start.unwrap();
        let run = direct::generations(&start, rule, &Grid::plane()).take(period + 1);
        let mut phases: Vec<Cells> = run.map(|phase| cells(&phase.unwrap())).collect();
        let again = phases.pop()?;
        let (from, to) = (*phases[0].first()?, *again.first()?);
        let course = Self { kind, phases, shift: (to.0 - from.0, to.1 - from.1) };
        // Under a rule with less symmetry, some orientations are not this object.
        course.at(period as i64, (0, 0)).eq(again).then_some(course)
    }

    fn at(&self, time: i64, (x, y): (i64, i64)) -> impl Iterator<Item = (i64, i64)> {
        let period = self.phases.len() as i64;
        let laps = time.div_euclid(period);
        let (x, y) = (x + laps * self.shift.0, y + laps * self.shift.1);
        self.phases[time.rem_euclid(period) as usize]
            .iter()
            .map(move |cell| (cell.0 + x, cell.1 + y))
    }
}

/// A course, its phase at the last generation, and its place.
type Placed<'a> = (&'a Course, i64, (i64, i64));

/// Covers `left` with the objects still `wanted`, which must also fit the `recent` generations.
fn cover<'a>(
    left: &Cells,
    recent: &[Cells],
    courses: &'a [Course],
    wanted: &mut [u64],
) -> Option<Vec<Placed<'a>>> {
    let Some(first) = left.first() else { return wanted.iter().all(|&n| n == 0).then(Vec::new) };
    let mut tried = Vec::new();
    for course in courses {
        for (phase, shape) in (0..).zip(&course.phases) {
            let anchor = shape.first().unwrap();
            let place = (first.0 - anchor.0, first.1 - anchor.1);
            let fits =
                |cells: &Cells, ago: i64| course.at(phase - ago, place).all(|c| cells.contains(&c));
            if wanted[course.kind] == 0
                || !fits(left, 0)
                || !recent.iter().rev().zip(0..).all(|(c, ago)| fits(c, ago))
            {
                continue;
            }
            let own: Cells = course.at(phase, place).collect();
            if tried.contains(&own) {
                continue;
            }
            wanted[course.kind] -= 1;
            if let Some(mut placed) = cover(&(left - &own), recent, courses, wanted) {
                placed.push((course, phase, place));
                return Some(placed);
            }
            wanted[course.kind] += 1;
            tried.push(own);
        }
    }
    None
}

/// Checks a proven verdict with a census, on the plane and without B0.
pub fn check_ash(universe: &Universe, analysis: &Analysis) {
    let (rule, start) = (universe.rule(), universe.pattern());
    let context = format!("{rule} {:?}: {analysis:?}", cells(start));
    assert!(analysis.proven, "{context}");
    let lifespan = usize::try_from(analysis.lifespan.as_ref().unwrap()).unwrap();
    let (first, end) = (lifespan.saturating_sub(1), lifespan + FAR);
    let run = direct::generations(start, rule, &Grid::plane()).skip(first).take(end - first + 1);
    let states: Vec<Cells> = run.map(|state| cells(&state.unwrap())).collect();

    let census = analysis.census.as_ref().unwrap();
    let turned = census.iter().enumerate().flat_map(|(kind, entry)| {
        turns(rule).filter_map(move |turn| Course::new(kind, &entry.apgcode, turn, rule))
    });
    let mut courses: Vec<Course> = turned.collect();
    courses.sort_by_key(|course| std::cmp::Reverse(course.phases.iter().map(Cells::len).max()));
    let mut wanted: Vec<u64> = census.iter().map(|entry| entry.count).collect();
    let placed =
        cover(&states[states.len() - 1], &states[states.len() - 40..], &courses, &mut wanted);
    let placed = placed.unwrap_or_else(|| panic!("the census does not fit: {context}"));

    for (generation, state) in (first..).zip(&states) {
        let ago = (end - generation) as i64;
        let model = placed.iter().flat_map(|(course, phase, place)| course.at(phase - ago, *place));
        let mut model: Vec<_> = model.collect();
        model.sort_unstable();
        assert_eq!(state.iter().eq(&model), generation >= lifespan, "at {generation}: {context}");
    }
    assert_eq!(analysis.population, states[lifespan - first].len().into(), "{context}");
    let velocity = |(course, ..): &Placed| {
        let period = course.phases.len() as f64;
        (course.shift.0 as f64 / period, course.shift.1 as f64 / period)
    };
    let parts = placed.iter().any(|object| velocity(object) != velocity(&placed[0]));
    assert_eq!(analysis.fate == Fate::Settles, parts, "{context}");
}

/// The start, length and displacement of the first cycle within `limit` generations, by keeping
/// every generation. A move counts only in a direction in which the grid has no end.
pub fn first_cycle(universe: &Universe, limit: usize) -> Option<(usize, usize, (i64, i64))> {
    let (rule, grid) = (universe.rule(), universe.grid());
    let blinks = rule.births_from_nothing() && !rule.next(0x1ff) && !grid.is_finite();
    let mut seen = std::collections::HashMap::new();
    for (now, state) in direct::generations(universe.pattern(), rule, grid).take(limit).enumerate()
    {
        let state = cells(&state.unwrap());
        let (x, y) = state.first().copied().unwrap_or_default();
        let (x, y) =
            (x * i64::from(grid.width().is_none()), y * i64::from(grid.height().is_none()));
        let shape: Vec<_> = state.iter().map(|cell| (cell.0 - x, cell.1 - y)).collect();
        if let Some((then, (x0, y0))) = seen.insert((shape, blinks && now % 2 == 1), (now, (x, y)))
        {
            return Some((then, now - then, (x - x0, y - y0)));
        }
    }
    None
}
