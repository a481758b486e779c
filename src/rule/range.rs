//! Larger than Life: a cell counts the cells in state 1 out to some *range*, each with a weight.
//!
//! It is born, or survives, if the count is in the rule's list. Otherwise a live cell passes through
//! any other states and dies, as in Generations.

use std::fmt;

use super::colours::{self, Colour};
use super::parse::{Refusal, invalid};
use super::quoted;

const MAX_RANGE: i32 = 500;

/// The letters of the shapes that have a formula.
const LETTERS: &str = "MNC2BD3+X*#HAG";

/// From a least count to a greatest.
pub(crate) type Interval = [i64; 2];

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RangeRule {
    pub range: i32,
    pub states: u16,
    pub shape: Shape,
    /// In order, and apart. The counts are of the whole shape, with the cell's own weight.
    pub births: Vec<Interval>,
    pub survivals: Vec<Interval>,
    /// The least and the greatest count that there can be.
    pub extremes: Interval,
    pub(super) colours: Vec<Colour>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Shape {
    /// What follows the `N` of a spelling: one of [`LETTERS`], `@` or `W`.
    pub letter: char,
    /// What follows that, and the weights that it lists, row by row.
    digits: String,
    weights: Vec<i8>,
}

impl RangeRule {
    /// What a live cell at this offset adds to the count. `dy` grows downwards.
    #[inline]
    pub fn weight(&self, dx: i32, dy: i32) -> i64 {
        let (r, x, y) = (self.range, dx.abs(), dy.abs());
        i64::from(match self.shape.letter {
            _ if x > r || y > r => false,
            'M' => true,
            'N' => x + y <= r,
            'C' => x * x + y * y <= r * r + r,
            '2' => x * x + y * y <= r * r,
            'B' => (x + y) % 2 == 1,
            'D' => (x + y) % 2 == 0,
            '3' => (dx == 0 && dy < 0) || (dy == 0 && dx < 0) || (dx == dy && dx > 0),
            '+' => x == 0 || y == 0,
            'X' => x == y,
            '*' => x == 0 || y == 0 || x == y,
            '#' => x == 1 || y == 1,
            'H' => (dx - dy).abs() <= r,
            'A' => x == 0 || y == 0 || dx == dy,
            'G' => return ((r + 1 - x) * (r + 1 - y)).into(),
            _ => return self.shape.weights[((dy + r) * (2 * r + 1) + dx + r) as usize].into(),
        })
    }

    /// The offsets that count, each with its weight.
    pub fn offsets(&self) -> impl Iterator<Item = ((i32, i32), i64)> + Clone {
        let along = || -self.range..=self.range;
        let all =
            along().flat_map(move |dy| along().map(move |dx| ((dx, dy), self.weight(dx, dy))));
        all.filter(|&(_, weight)| weight != 0)
    }

    /// What a cell in `state` becomes.
    pub fn next(&self, state: u8, count: i64) -> u8 {
        let is_in =
            |list: &[Interval]| list.iter().any(|&[low, high]| low <= count && count <= high);
        match state {
            0 => is_in(&self.births).into(),
            1 if is_in(&self.survivals) => 1,
            _ => ((u16::from(state) + 1) % self.states) as u8,
        }
    }

    /// What the middle one of nine cells becomes, if all others are dead.
    pub(super) fn next_of_nine(&self, cells: [u8; 9]) -> u8 {
        let alive = (0..9).zip(cells).filter(|&(_, state)| state == 1);
        self.next(cells[4], alive.map(|(place, _)| self.weight(place % 3 - 1, place / 3 - 1)).sum())
    }

    /// Whether a linear map of the offsets leaves the shape as it is.
    pub fn is_kept_by(&self, map: impl Fn(i32, i32) -> (i32, i32)) -> bool {
        self.offsets().all(|((dx, dy), weight)| {
            let (dx, dy) = map(dx, dy);
            self.weight(dx, dy) == weight
        })
    }

    /// What a live cell adds to its own count, but a spelling without `M1` leaves out.
    fn unspelled(&self) -> i64 {
        if matches!(self.shape.letter, 'G' | 'W') { 0 } else { self.weight(0, 0) }
    }

    /// Parses any of the three spellings, in capitals and without spaces.
    pub(super) fn parse(text: &str) -> Result<Self, Refusal> {
        if let [range, least_birth, most_birth, least, most] =
            text.split(',').collect::<Vec<_>>()[..]
            && !text.starts_with('R')
        {
            return Self::parse(&format!(
                "R{range},M1,S{least}..{most},B{least_birth}..{most_birth}"
            ));
        }
        let [range, states, middle, survivals, births, shape] = fields(text)?;
        let range = number("range", range.unwrap_or_default(), 1, MAX_RANGE.into())? as i32;
        let states = number("number of states", states.unwrap_or("0"), 0, 256)?.max(2) as u16;
        let counts_itself = number("value of M", middle.unwrap_or("0"), 0, 1)? == 1;
        let (Some(births), Some(survivals)) = (births, survivals) else {
            return invalid("it needs an S list and a B list, as in R5,C2,S33-57,B34-45");
        };
        let shape = Shape::parse(shape.unwrap_or("M"), range as usize)?;
        if counts_itself && matches!(shape.letter, 'G' | 'W') {
            return invalid("M1 cannot be used with weights, as the cell has one of its own");
        }
        let colours = if states > 2 { colours::gradient(states.into()) } else { Vec::new() };
        let (extremes, none) = ([0; 2], Vec::new);
        let mut rule =
            Self { range, states, shape, births: none(), survivals: none(), extremes, colours };
        let add = |[least, most]: Interval, (_, weight): (_, i64)| {
            [least + weight.min(0), most + weight.max(0)]
        };
        rule.extremes = rule.offsets().fold(extremes, add);

        // A list may name counts that only the other kind of cell can have.
        let (own, [least, most]) = (rule.weight(0, 0), rule.extremes);
        let others = [least - own.min(0), most - own.max(0)];
        let (shift, highest) = (
            rule.unspelled() - i64::from(counts_itself),
            most + i64::from(counts_itself && own == 0),
        );
        rule.births = list(births, highest, 0, others)?;
        rule.survivals = list(survivals, highest, shift, others.map(|count| count + own))?;
        Ok(rule)
    }
}

/// What follows each of the letters R, C, M, S, B and N. A list has commas of its own.
fn fields(text: &str) -> Result<[Option<&str>; 6], Refusal> {
    let (mut fields, mut rest) = ([None; 6], text);
    while !rest.is_empty() {
        let starts_field = |&at: &usize| !rest[at + 1..].starts_with(|c: char| c.is_ascii_digit());
        let end =
            rest.match_indices(',').map(|(at, _)| at).find(starts_field).unwrap_or(rest.len());
        let Some(index) = rest.chars().next().and_then(|letter| "RCMSBN".find(letter)) else {
            return invalid(format!(
                "{} stands where R, C, M, S, B or N should",
                quoted(&rest[..end])
            ));
        };
        if fields[index].replace(&rest[1..end]).is_some() {
            return invalid(format!("it has {} twice", &rest[..1]));
        }
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(fields)
}

fn number(what: &str, text: &str, least: i64, most: i64) -> Result<i64, Refusal> {
    match text.parse() {
        Ok(number) if (least..=most).contains(&number) => Ok(number),
        _ => invalid(format!("the {what} is {}; expected {least} to {most}", quoted(text))),
    }
}

/// The counts of a list such as `2,4-6` or `34..58`, which go up to `highest`. They are moved by
/// `shift`, and cut to those that are possible.
fn list(
    text: &str,
    highest: i64,
    shift: i64,
    [least, most]: Interval,
) -> Result<Vec<Interval>, Refusal> {
    let mut intervals = Vec::new();
    for item in text.split(',').filter(|item| !item.is_empty()) {
        let (low, high) = item.split_once("..").or(item.split_once('-')).unwrap_or((item, item));
        let (low, high) = (number("count", low, 0, highest)?, number("count", high, 0, highest)?);
        if low > high {
            return invalid(format!("the counts {low} to {high} run backwards"));
        }
        intervals.push([least.max(low + shift), most.min(high + shift)]);
    }
    intervals.retain(|[low, high]| low <= high);
    intervals.sort_unstable();
    intervals.dedup_by(|later, earlier| {
        let touch = later[0] <= earlier[1] + 1;
        if touch {
            earlier[1] = earlier[1].max(later[1]);
        }
        touch
    });
    Ok(intervals)
}

impl Shape {
    fn parse(text: &str, range: usize) -> Result<Self, Refusal> {
        let mut chars = text.chars();
        let (letter, cells) = (chars.next().unwrap_or('?'), (2 * range + 1).pow(2));
        if text.contains(',') {
            return Err(Refusal::Family("Larger than Life with weights for states"));
        } else if text.ends_with('L') {
            return Err(Refusal::Family("triangular"));
        } else if LETTERS.contains(letter) && text.len() == 1 {
            return Ok(Self { letter, digits: String::new(), weights: Vec::new() });
        }
        // A last H only asks a viewer to draw hexagons.
        let digits = chars.as_str();
        let values = digits
            .strip_suffix('H')
            .unwrap_or(digits)
            .chars()
            .map(|it| Some(it.to_digit(16)? as i8));
        let signed = |size: i8, first: i8| if first < 8 { size } else { -size };
        let weights = match (letter, values.collect::<Option<Vec<_>>>()) {
            ('@', Some(values)) if 4 * values.len() == cells - 1 => {
                let bits = values.iter().flat_map(|digit| [3, 2, 1, 0].map(|bit| digit >> bit & 1));
                let mut weights = Vec::from_iter(bits);
                weights.insert(cells / 2, 0);
                weights
            }
            ('W', Some(values)) if values.len() == cells => {
                values.iter().map(|&it| signed(it % 8, it)).collect()
            }
            ('W', Some(values)) if values.len() == 2 * cells => {
                values.chunks(2).map(|it| signed(it[0] % 8 * 16 + it[1], it[0])).collect()
            }
            ('@', _) => {
                return invalid(format!(
                    "at range {range}, N@ takes {} hexadecimal digits",
                    cells / 4
                ));
            }
            ('W', _) => {
                return invalid(format!(
                    "at range {range}, NW takes {cells} or {} hexadecimal digits",
                    2 * cells
                ));
            }
            _ => {
                return invalid(format!(
                    "the shape is {}; expected one of {LETTERS}, or @ or W with digits",
                    quoted(text)
                ));
            }
        };
        let digits = digits.to_ascii_lowercase().replace('h', "H");
        Ok(Self { letter, digits, weights })
    }
}

/// The oldest spelling, which every Golly reads, if that can hold the rule.
impl fmt::Display for RangeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { range, states, shape: Shape { letter, digits, .. }, .. } = self;
        if let ([[b, bb]], [[s, ss]], 'M' | 'N' | 'C') =
            (&self.births[..], &self.survivals[..], letter)
        {
            let states = if *states == 2 { 0 } else { *states };
            return write!(f, "R{range},C{states},M1,S{s}..{ss},B{b}..{bb},N{letter}");
        }
        let spell = |list: &[Interval], shift: i64| {
            let items = list.iter().map(|&[low, high]| match low == high {
                true => format!("{}", low - shift),
                false => format!("{}-{}", low - shift, high - shift),
            });
            items.collect::<Vec<_>>().join(",")
        };
        let (survivals, births) =
            (spell(&self.survivals, self.unspelled()), spell(&self.births, 0));
        write!(f, "R{range},C{states},S{survivals},B{births}")?;
        if *letter == 'M' { Ok(()) } else { write!(f, ",N{letter}{digits}") }
    }
}
