//! How to count a shape with few additions for each cell.
//!
//! A cell's count differs from that of the cell above only by the shape's upper and lower rims. The rims of
//! a square differ from those to their left only by its four corners. So taking differences of a shape
//! along its straight edges leaves a few *taps*, whatever the range. Adding up the cells at the taps,
//! and then making a running sum along each of those directions, gives the counts again. Sums may
//! wrap on the way, as long as the counts themselves fit.

use std::sync::Arc;

use crate::kernel::bytes::CELLS;
use crate::kernel::set_bits;
use crate::rule::{Interval, RangeRule, Rule};

/// Columns to the left and rows above.
pub(super) type Delay = [i16; 2];

const ACROSS: Delay = [1, 0];
const DOWN: Delay = [0, 1];
const DOWN_RIGHT: Delay = [1, 1];
const DOWN_LEFT: Delay = [-1, 1];

/// The nanoseconds that go into moving a vector of cells about.
const COST_OF_COPYING: f64 = 2.0;

/// Past this range nothing beats a shape's own directions.
const SMALL_RANGE: i32 = 16;

/// The taps whose weights have one binary digit: those that are added, and those that are subtracted.
pub(super) type Digit = [Vec<Delay>; 2];

/// A rule of Larger than Life, compiled for the kernels.
pub(crate) struct Plan {
    pub range: i64,
    /// How far outside their box live cells can give a birth. That takes several, so it is often well below the range.
    pub(super) spread: i64,
    /// About how many nanoseconds a cell takes.
    pub cost_of_a_cell: f64,
    /// From the highest digit down, so that doubling does the multiplying.
    pub(super) taps: Vec<Digit>,
    /// The running sums, with those across first. They leave each count at the bottom right of its cell's neighbourhood.
    pub(super) directions: &'static [Delay],
    /// The bytes of a sum.
    pub(super) bytes: usize,
    pub(super) births: Vec<Interval>,
    pub(super) survivals: Vec<Interval>,
    pub(super) last_state: u8,
}

impl Plan {
    /// The plan for a rule that sees further than one cell, made once for all its clones.
    pub(crate) fn of(rule: &Rule) -> Arc<Self> {
        rule.derived(|rule| Self::new(rule.ranged().expect("the rule has a range")))
    }

    fn new(rule: &RangeRule) -> Self {
        let straight: &'static [Delay] = match rule.shape.letter {
            'M' | '+' | '#' => &[ACROSS, DOWN],
            'N' | 'X' => &[DOWN_RIGHT, DOWN_LEFT],
            'H' | 'A' | '3' => &[ACROSS, DOWN, DOWN_RIGHT],
            '*' => &[ACROSS, DOWN, DOWN_RIGHT, DOWN_LEFT],
            'B' | 'D' => &[[2, 0], [0, 2]],
            'G' => &[ACROSS, ACROSS, DOWN, DOWN],
            _ => &[DOWN],
        };
        let choices = [straight, &[DOWN], &[]].into_iter().take(if rule.range <= SMALL_RANGE {
            3
        } else {
            1
        });
        let plans = choices.map(|directions| (taps(rule, directions), directions));
        let (taps, directions) = plans
            .min_by_key(|(taps, directions)| loads(taps, directions))
            .expect("there is a first");
        let span = rule.extremes[0].abs_diff(rule.extremes[1]).max(1);
        let bytes = (span.ilog2() as usize / 8 + 1).next_power_of_two();
        let others = 8 + 3 * (rule.births.len() + rule.survivals.len());
        let cost = COST_OF_COPYING + ((loads(&taps, directions) + others) * bytes) as f64 / 3.0;
        Self {
            range: rule.range.into(),
            spread: spread(rule),
            cost_of_a_cell: cost / CELLS as f64,
            taps,
            directions,
            bytes,
            births: rule.births.clone(),
            survivals: rule.survivals.clone(),
            last_state: (rule.states - 1) as u8,
        }
    }
}

/// What a vector of counts costs, in loads or what takes as long.
fn loads(taps: &[Digit], directions: &[Delay]) -> usize {
    let running = directions.iter().map(|&[_, down]| if down == 0 { 8 } else { 4 });
    taps.as_flattened().iter().map(Vec::len).chain(running).sum()
}

/// What is left of the shape after a difference in each of the `directions`.
fn taps(rule: &RangeRule, directions: &[Delay]) -> Vec<Digit> {
    let mut terms = vec![([0, 0], 1)];
    for &[x, y] in directions {
        let moved = terms.iter().map(|&([dx, dy], sign)| ([dx + x, dy + y], -sign));
        terms.extend(Vec::from_iter(moved));
    }
    let (mut digits, last) = (Vec::new(), 2 * rule.range as i16 + directions.len() as i16);
    for [x, y] in (0..=last).flat_map(|y| (-1..=last).map(move |x| [x, y])) {
        let term = |&([dx, dy], sign): &(Delay, i64)| {
            sign * rule.weight(rule.range - i32::from(x - dx), rule.range - i32::from(y - dy))
        };
        let weight: i64 = terms.iter().map(term).sum();
        for digit in set_bits(weight.unsigned_abs()) {
            digits.resize_with(digits.len().max(digit + 1), Digit::default);
            digits[digit][usize::from(weight < 0)].push([x, y]);
        }
    }
    digits.reverse();
    digits
}

fn spread(rule: &RangeRule) -> i64 {
    let Some(&[least_birth, _]) = rule.births.first() else { return 0 };
    // For each side of a cell, the most that each line at each distance can add.
    let mut lines = vec![[0; 4]; rule.range as usize + 1];
    for ((dx, dy), weight) in rule.offsets() {
        lines[dx.unsigned_abs() as usize][usize::from(dx < 0)] += weight.max(0);
        lines[dy.unsigned_abs() as usize][2 + usize::from(dy < 0)] += weight.max(0);
    }
    let mut beyond = [0; 4];
    let can_give_birth = |line: &[i64; 4]| {
        beyond = std::array::from_fn(|side| beyond[side] + line[side]);
        beyond.iter().any(|&count| count >= least_birth)
    };
    lines.iter().rposition(can_give_birth).unwrap_or(0) as i64
}
