//! The definition: each live cell tells its neighbours where it is, and each cell that has heard
//! from any asks the rule what to become.

use std::hash::Hash;

use ahash::AHashMap;
use num_integer::Integer;
use num_traits::FromPrimitive;

use crate::rule::RangeRule;
use crate::topology::Surface;
use crate::{Result, Rule};

/// A machine word or a big integer.
pub(super) trait Coordinate: Integer + FromPrimitive + Hash + Clone {}
impl<T: Integer + FromPrimitive + Hash + Clone> Coordinate for T {}

/// The generation after `live`. `check` is asked now and then whether to go on, and is told how
/// many cells are being considered.
pub(super) fn step<T: Coordinate>(
    live: &[(T, T)],
    rule: &Rule,
    surface: &Surface<T>,
    check: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<Vec<(T, T)>> {
    let mut neighbourhoods: AHashMap<(T, T), u16> = AHashMap::with_capacity(2 * live.len());
    if rule.births_from_nothing() {
        neighbourhoods.extend(every_cell(surface).map(|cell| (cell, 0)));
    }
    for (index, cell) in live.iter().enumerate() {
        for (other, places) in watchers(cell, surface) {
            *neighbourhoods.entry(other).or_default() |= places;
        }
        if index % 4096 == 0 {
            check(neighbourhoods.len())?;
        }
    }
    let living = neighbourhoods.into_iter().filter(|&(_, neighbourhood)| rule.next(neighbourhood));
    Ok(living.map(|(cell, _)| cell).collect())
}

/// [`step`] for a rule of many states. `live` and `states` are replaced only if it succeeds.
pub(super) fn step_states<T: Coordinate>(
    live: &mut Vec<(T, T)>,
    states: &mut Vec<u8>,
    rule: &Rule,
    surface: &Surface<T>,
    check: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<()> {
    let mut neighbourhoods: AHashMap<(T, T), [u8; 9]> = AHashMap::with_capacity(2 * live.len());
    for (index, (cell, &state)) in live.iter().zip(&*states).enumerate() {
        for (other, places) in watchers(cell, surface) {
            let cells = neighbourhoods.entry(other).or_default();
            (0..9).filter(|at| places >> at & 1 == 1).for_each(|at| cells[8 - at] = state);
        }
        if index % 4096 == 0 {
            check(neighbourhoods.len())?;
        }
    }
    let next = neighbourhoods.into_iter().map(|(cell, around)| (cell, rule.next_state(around)));
    (*live, *states) = next.filter(|&(_, state)| state != 0).unzip();
    Ok(())
}

/// [`step_states`] for Larger than Life, on a grid whose edges are not mirrored. With two states,
/// `states` stays empty.
pub(super) fn step_ranged<T: Coordinate>(
    live: &mut Vec<(T, T)>,
    states: &mut Vec<u8>,
    rule: &RangeRule,
    surface: &Surface<T>,
    check: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<()> {
    let mut counts: AHashMap<(T, T), (u8, i64)> = AHashMap::with_capacity(2 * live.len());
    let mut told = 0_u64;
    for (index, (x, y)) in live.iter().enumerate() {
        let state = states.get(index).copied().unwrap_or(1);
        counts.entry((x.clone(), y.clone())).or_default().0 = state;
        for ((dx, dy), weight) in (state == 1).then(|| rule.offsets()).into_iter().flatten() {
            let back = |at: &T, by| at.clone() - T::from_i32(by).expect("coordinates are signed");
            if let Some(other) = surface.locate(back(x, dx), back(y, dy)) {
                counts.entry(other).or_default().1 += weight;
            }
            told += 1;
            if told.is_multiple_of(4096) {
                check(counts.len())?;
            }
        }
    }
    check(counts.len())?;
    let next = counts.into_iter().map(|(cell, (state, count))| (cell, rule.next(state, count)));
    (*live, *states) = next.filter(|&(_, state)| state != 0).unzip();
    if rule.states == 2 {
        states.clear();
    }
    Ok(())
}

/// The cells that have `cell` in their neighbourhood, each with the places where they have it.
#[inline]
fn watchers<T: Coordinate>(
    cell: &(T, T),
    surface: &Surface<T>,
) -> impl Iterator<Item = ((T, T), u16)> {
    (0..9).filter_map(move |place| {
        let position = at_place(cell, 8 - place);
        let other = surface.locate(position.0.clone(), position.1.clone())?;
        // Across an edge that is joined in reverse, left may have become right: look back.
        let places = if other == position { 1 << place } else { places_of(cell, &other, surface) };
        Some((other, places))
    })
}

/// The position in one of the nine places around `cell`: 8 is top left and 0 bottom right.
#[inline]
fn at_place<T: Coordinate>((x, y): &(T, T), place: i8) -> (T, T) {
    let offset = |third: i8| T::from_i8(1 - third).expect("coordinates are signed");
    (x.clone() + offset(place % 3), y.clone() + offset(place / 3))
}

/// The places in the neighbourhood of `centre` where `cell` is found.
fn places_of<T: Coordinate>(cell: &(T, T), centre: &(T, T), surface: &Surface<T>) -> u16 {
    let holds_cell = |&place: &i8| {
        let (x, y) = at_place(centre, place);
        surface.locate(x, y).as_ref() == Some(cell)
    };
    (0..9).filter(holds_cell).map(|place| 1 << place).sum()
}

/// All the cells of a finite grid.
fn every_cell<T: Coordinate>(surface: &Surface<T>) -> impl Iterator<Item = (T, T)> {
    let along = |side: Option<T>| {
        (0..).map_while(T::from_u64).take_while(move |at| Some(at) < side.as_ref())
    };
    along(surface.height.clone())
        .flat_map(move |y| along(surface.width.clone()).map(move |x| (x, y.clone())))
}
