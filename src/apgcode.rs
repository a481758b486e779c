//! apgcodes: names such as `xq4_153` that spell out a still life, an oscillator or a spaceship.
//!
//! After the prefix come the cells in extended Wechsler form. They are cut into strips five rows
//! high, and each column of a strip is a digit in base 32, with the top cell as its lowest bit:
//!
//! ```text
//! O O O
//! . . O      the columns are 1, 5 and 3
//! . O .
//! ```
//!
//! `z` starts the next strip; `w`, `x`, and `y` with one more digit stand for 2, 3 and 4 to 39
//! empty columns. Of all phases, and all orientations that the rule treats alike, the shortest
//! spelling counts, then the first.
//!
//! Under a Generations rule each state has a number, and each bit of those is spelled as a layer of its
//! own, after another `_`.
//!
//! Naming an object thus takes all its phases. They are small, so each is a list of cells sorted by
//! x, then y, and is stepped as such.

use crate::kernel::patches::{Area, Field, Patch, Plan};
use crate::kernel::{Kernel, Vector, Words, life, set_bits};
use crate::rule::{CENTRE, FULL, HEXAGONAL, Numbering};
use crate::{Limits, Result, Rule, Symmetry};

pub(crate) const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// A cell that is not in state 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Cell {
    pub x: i64,
    pub y: i64,
    pub state: u8,
}

/// A position, or a move.
pub(crate) type Offset = (i64, i64);

impl Cell {
    pub fn alive((x, y): Offset) -> Self {
        Self { x, y, state: 1 }
    }

    pub fn place(self) -> Offset {
        (self.x, self.y)
    }
}

pub(crate) fn moved(cells: &[Cell], (dx, dy): Offset) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |&Cell { x, y, state }| Cell { x: x + dx, y: y + dy, state })
}

/// The move that turns `before` into `after`, if there is one.
pub(crate) fn translation(before: &[Cell], after: &[Cell]) -> Option<Offset> {
    let (from, to) = (before.first()?, after.first()?);
    let by = (to.x - from.x, to.y - from.y);
    (before.len() == after.len() && moved(before, by).eq(after.iter().copied())).then_some(by)
}

/// Whether patterns under `rule` can be stepped as lists, and named.
pub(crate) fn suits(rule: &Rule) -> bool {
    rule.states() == 2 || rule.has_dying_states()
}

/// An object that returns to its shape.
pub(crate) struct Period {
    /// The cells in each generation of one period. None is empty.
    pub phases: Vec<Vec<Cell>>,
    /// How far it moves in a period.
    pub shift: Offset,
}

/// Steps `start` under a rule without B0 until its shape returns, or gives `None` if it dies.
///
/// `go_on` sees the phases so far and the next one, when that is a new shape. It ends the search
/// by answering false, or with an error.
pub(crate) fn find_period<E>(
    rule: &Rule,
    start: Vec<Cell>,
    mut go_on: impl FnMut(&[Vec<Cell>], &[Cell]) -> Result<bool, E>,
) -> Result<Option<Period>, E> {
    let mut phases = vec![start];
    loop {
        let next = step(rule, &phases[phases.len() - 1]);
        if let Some(shift) = translation(&phases[0], &next) {
            return Ok(Some(Period { phases, shift }));
        }
        if next.is_empty() || !go_on(&phases, &next)? {
            return Ok(None);
        }
        phases.push(next);
    }
}

/// The next generation under a rule without B0.
pub(crate) fn step(rule: &Rule, cells: &[Cell]) -> Vec<Cell> {
    if rule.range() > 1 {
        return step_ranged(rule, cells).expect("nothing limits it");
    }
    if rule.states() > 2 {
        return step_generations(rule, cells);
    }
    let (top, bottom) = cells
        .iter()
        .fold((i64::MAX, i64::MIN), |(top, bottom), it| (top.min(it.y), bottom.max(it.y)));
    if bottom.abs_diff(top) < 62 && rule.is_life() {
        step_in_words(cells, top - 1)
    } else {
        step_any(rule, cells)
    }
}

fn step_generations(rule: &Rule, cells: &[Cell]) -> Vec<Cell> {
    let live = Vec::from_iter(cells.iter().copied().filter(|cell| cell.state == 1));
    let mut next = step(rule.without_dying(), &live);
    let survives = |cell: &&Cell| cell.state == 1 && next.binary_search(cell).is_ok();
    let ageing = Vec::from_iter(cells.iter().filter(|cell| !survives(cell)));
    next.retain(|cell| ageing.binary_search_by_key(&cell.place(), |it| it.place()).is_err());
    let lasts = |cell: &&Cell| u16::from(cell.state) + 1 < rule.states();
    next.extend(ageing.into_iter().filter(lasts).map(|it| Cell { state: it.state + 1, ..*it }));
    // This sort merges the two runs.
    next.sort();
    next
}

/// Life, for cells whose columns fit in words that start at row `top`, with a bit to spare at each end.
fn step_in_words(cells: &[Cell], top: i64) -> Vec<Cell> {
    let mut next = Vec::with_capacity(cells.len() + cells.len() / 2);
    let (mut rest, mut x, mut columns) = (cells, 0, [0_u64; 3]);
    loop {
        (x, columns) = (x + 1, [columns[1], columns[2], 0]);
        if columns == [0; 3] {
            let Some(leftmost) = rest.first() else { return next };
            x = leftmost.x - 1;
        }
        while let Some((cell, later)) = rest.split_first().filter(|(cell, _)| cell.x == x + 1) {
            (columns[2], rest) = (columns[2] | 1 << (cell.y - top), later);
        }
        let [left, middle, right] = columns.map(Words::<1>::splat);
        let alive = life::next(left, middle, right).union();
        next.extend(set_bits(alive).map(|y| Cell::alive((x, top + y as i64))));
    }
}

fn step_ranged(rule: &Rule, cells: &[Cell]) -> Result<Vec<Cell>> {
    let Limits { budget, interrupt } = Limits::new(usize::MAX);
    let mut field = Field::new(Plan::of(rule), Kernel::best(), [None; 2], false, &budget);
    field.fill(|visit| {
        cells.iter().try_for_each(|&Cell { x, y, state }| {
            visit(Area::square([x, y], 1), &|patch| patch.row_mut(x, y)[0] = state)
        })
    })?;
    field.step(false, &interrupt)?;
    let mut next =
        Vec::from_iter(field.patches().flat_map(Patch::live_cells).map(|([x, y], state)| Cell {
            x,
            y,
            state,
        }));
    next.sort_unstable();
    Ok(next)
}

fn step_any(rule: &Rule, cells: &[Cell]) -> Vec<Cell> {
    let mut next = Vec::with_capacity(cells.len() + cells.len() / 2);
    for_each_neighbourhood(cells, |place, around| {
        next.extend(rule.next(around).then_some(Cell::alive(place)))
    });
    next
}

/// Visits in order each position that is within one of any of `cells`, with its neighbourhood.
pub(crate) fn for_each_neighbourhood(cells: &[Cell], mut visit: impl FnMut(Offset, u16)) {
    let (mut rest, mut x) = (cells, i64::MIN);
    while let Some(leftmost) = rest.first() {
        x = (x + 1).max(leftmost.x - 1);
        let mut unread = rest;
        let columns = [x - 1, x, x + 1].map(|column| {
            let length = unread.iter().take_while(|cell| cell.x == column).count();
            let (own, later) = unread.split_at(length);
            unread = later;
            own
        });
        rest = &rest[columns[0].len()..];
        slide_down(columns, |y, around| visit((x, y), around));
    }
}

/// Slides a 3x3 window down three columns, skipping empty stretches, and visits it with its middle row.
fn slide_down(mut columns: [&[Cell]; 3], mut visit: impl FnMut(i64, u16)) {
    let (mut window, mut bottom) = (0_u16, 0);
    loop {
        window = (window & 0o77) << 3;
        bottom += 1;
        if window == 0 {
            let tops = columns.iter().filter_map(|column| column.first());
            let Some(top) = tops.map(|cell| cell.y).min() else { return };
            bottom = top;
        }
        for (column, bit) in columns.iter_mut().zip([4, 2, 1]) {
            if column.first().is_some_and(|cell| cell.y == bottom) {
                window |= bit;
                *column = &column[1..];
            }
        }
        visit(bottom - 1, window);
    }
}

/// The bit of the cell at this offset from the centre of a neighbourhood, as [`Rule::next`] has it.
pub(crate) fn neighbourhood_bit((dx, dy): Offset) -> u16 {
    1 << (4 - 3 * dy - dx)
}

/// The offsets of a 3x3 neighbourhood.
pub(crate) fn neighbourhood() -> impl Iterator<Item = Offset> {
    (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)))
}

/// A linear map of the cells: where it takes (1,0), and where (0,1).
#[derive(Clone, Copy)]
pub(crate) struct Orientation(Offset, Offset);

impl Orientation {
    pub const IDENTITY: Self = Self((1, 0), (0, 1));

    pub fn map(self, (x, y): Offset) -> Offset {
        (x * self.0.0 + y * self.1.0, x * self.0.1 + y * self.1.1)
    }

    /// The images of `cells`, in no order.
    pub fn turn(self, cells: &[Cell]) -> Vec<Cell> {
        let image = |cell: &Cell| Cell { state: cell.state, ..Cell::alive(self.map(cell.place())) };
        cells.iter().map(image).collect()
    }
}

/// The six neighbours on the sheared hexagonal grid, each a sixth of a turn from the last.
const HEXAGON: [Offset; 6] = [(1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1), (0, -1)];

/// The orientations in which an object still works: the eight of the square, or under a hexagonal
/// rule the twelve of the hexagon, unless the rule tells them apart.
pub(crate) fn orientations(rule: &Rule) -> Vec<Orientation> {
    let square = Symmetry::ALL.map(|it| Orientation(it.map(1, 0), it.map(0, 1)));
    let both_ways = |turn| [2, 4].map(|on| Orientation(HEXAGON[turn], HEXAGON[(turn + on) % 6]));
    let hexagon = Vec::from_iter((0..6).flat_map(both_ways));
    if let Some(rule) = rule.ranged() {
        let keeps_shape = |it: &Orientation| {
            rule.is_kept_by(|dx, dy| {
                let (dx, dy) = it.map((dx.into(), dy.into()));
                (dx as i32, dy as i32)
            })
        };
        let kept = [hexagon, square.to_vec()]
            .map(|all| Vec::from_iter(all.into_iter().filter(keeps_shape)));
        return kept.into_iter().max_by_key(Vec::len).unwrap_or_default();
    }
    let rule = rule.without_dying();
    let used = rule.used_cells();
    let all = if used | CENTRE == HEXAGONAL | CENTRE { hexagon } else { square.to_vec() };
    let image = |cells: u16, orientation: Orientation| {
        let live = neighbourhood().filter(|&offset| cells & used & neighbourhood_bit(offset) != 0);
        live.map(|offset| neighbourhood_bit(orientation.map(offset))).sum()
    };
    let keeps_rule = |&it: &Orientation| {
        rule.is_life() || (0..=FULL).all(|cells| rule.next(cells) == rule.next(image(cells, it)))
    };
    all.into_iter().filter(keeps_rule).collect()
}

/// The layers of `cells`, wherever they lie, up to the last that has any. Their length grows with the extent.
fn layers(cells: &[Cell], numbering: Numbering) -> String {
    let left = cells.iter().map(|cell| cell.x).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.y).min().unwrap_or(0);
    let bits = cells.iter().fold(1, |bits, cell| bits | numbering.number(cell.state));
    let layer = |bit: u32| {
        let own = cells.iter().filter(|cell| numbering.number(cell.state) >> bit & 1 == 1);
        wechsler(own.map(|cell| (cell.x.abs_diff(left), cell.y.abs_diff(top))))
    };
    Vec::from_iter((0..=bits.ilog2()).map(layer)).join("_")
}

/// The extended Wechsler form of one layer.
fn wechsler(cells: impl Iterator<Item = (u64, u64)>) -> String {
    let mut places: Vec<_> = cells.map(|(x, y)| (y / 5, x, y % 5)).collect();
    places.sort_unstable();

    let (mut code, mut strip, mut next_x) = (String::new(), 0, 0);
    for column in places.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let (its_strip, x, _) = column[0];
        while strip < its_strip {
            code.push('z');
            (strip, next_x) = (strip + 1, 0);
        }
        let mut gap = x - next_x;
        while gap >= 4 {
            let skipped = gap.min(39);
            code.extend(['y', DIGITS[skipped as usize - 4].into()]);
            gap -= skipped;
        }
        code += ["", "0", "w", "x"][gap as usize];
        code.push(DIGITS[column.iter().fold(0, |bits, cell| bits | 1 << cell.2)].into());
        next_x = x + 1;
    }
    if code.is_empty() { "0".into() } else { code }
}

/// The kind of object and its period, or a still life's population, as in `q4` or `s6`.
pub(crate) fn prefix(phases: &[Vec<Cell>], moves: bool) -> String {
    match phases {
        _ if moves => format!("q{}", phases.len()),
        [still] => format!("s{}", still.len()),
        _ => format!("p{}", phases.len()),
    }
}

/// The part of an apgcode after the `_`: the best spelling of any phase in any of the rule's [`orientations`].
pub(crate) fn best_spelling<'a>(
    phases: impl IntoIterator<Item = &'a Vec<Cell>>,
    rule: &Rule,
) -> String {
    let (orientations, numbering) = (orientations(rule), rule.numbering());
    let spellings = phases.into_iter().flat_map(|phase| {
        orientations.iter().map(|orientation| layers(&orientation.turn(phase), numbering))
    });
    spellings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn life_in_words_agrees_with_the_table_up_to_and_past_the_height_of_a_word() {
        let mut seed = 1_u32;
        for (width, height) in [(0, 0), (1, 3), (40, 2), (9, 9), (5, 61), (5, 62), (5, 63)] {
            for one_in in [1, 2, 3, 20] {
                let all = (0..width).flat_map(|x| (0..height).map(move |y| (x - 3, y - 30)));
                let lives = |_: &Offset| {
                    seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                    (seed >> 16).is_multiple_of(one_in)
                };
                let cells: Vec<Cell> = all.filter(lives).map(Cell::alive).collect();
                assert_eq!(step(&Rule::life(), &cells), step_any(&Rule::life(), &cells));
            }
        }
    }
}
