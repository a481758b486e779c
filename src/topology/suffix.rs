//! Golly's notation for a bounded grid: a letter, a width and a height, as in `T30+5,20`.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Zero;

use super::{Axis, Edges, Grid, Surface};
use crate::rule::quoted;

/// A side of 2^(2^20) has this many bits.
const MAX_BITS: u64 = (1 << 20) + 1;

/// Why a grid was refused. Text from the input is shortened and escaped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the grid {grid} is not valid: {problem}")]
#[non_exhaustive]
pub struct GridError {
    /// The grid, in quotes.
    pub grid: String,
    /// The wrong part, and why it is wrong.
    pub problem: String,
}

impl GridError {
    pub(super) fn new(grid: &str, problem: String) -> Self {
        Self { grid: quoted(grid), problem }
    }
}

fn too_long() -> String {
    format!("a size may have at most {MAX_BITS} bits")
}

pub(super) fn check_length(length: &BigInt) -> Result<(), String> {
    if length.bits() > MAX_BITS { Err(too_long()) } else { Ok(()) }
}

/// A width or a height as it is written: `30`, `30+5`, `30*` or `30*+1`.
struct Side {
    length: BigInt,
    twisted: bool,
    shift: Option<BigInt>,
}

impl Side {
    fn parse(text: &str) -> Result<Self, String> {
        let number = |digits: &str| {
            if digits.len() as u64 > MAX_BITS / 3 {
                return Err(too_long());
            }
            let plain = digits.bytes().all(|byte| byte.is_ascii_digit());
            let wrong = || format!("{} is not a size such as 30, 30+5 or 30*", quoted(text));
            let number = digits.parse::<BigInt>().ok().filter(|_| plain).ok_or_else(wrong)?;
            check_length(&number).map(|()| number)
        };
        let (length, shift) = match text.split_once(['+', '-']) {
            Some((length, shift)) if text.contains('-') => (length, Some(-number(shift)?)),
            Some((length, shift)) => (length, Some(number(shift)?)),
            None => (text, None),
        };
        let untwisted = length.strip_suffix('*');
        let length = number(untwisted.unwrap_or(length))?;
        Ok(Self { length, twisted: untwisted.is_some(), shift: shift.filter(|s| !s.is_zero()) })
    }
}

impl FromStr for Grid {
    type Err = GridError;

    fn from_str(text: &str) -> Result<Self, GridError> {
        let compact = text.split_whitespace().collect::<String>().to_ascii_uppercase();
        let surface = parse(&compact).map_err(|problem| GridError::new(text.trim(), problem))?;
        Ok(Self { surface })
    }
}

fn parse(text: &str) -> Result<Surface<BigInt>, String> {
    const LETTERS: &str = "P (dead edges), T (torus), K (Klein bottle), C (cross-surface) or \
                           S (sphere)";
    let letter = match text.chars().next() {
        _ if text == "PLANE" => return Ok(Surface::default()),
        Some(letter @ ('P' | 'T' | 'K' | 'C' | 'S')) => letter,
        Some(letter) => return Err(format!("it starts with {letter:?}, not with {LETTERS}")),
        None => return Err(format!("it is empty, and should start with {LETTERS}")),
    };
    let (width, height) = match text[1..].split_once(',') {
        Some(_) if letter == 'S' => return Err("a sphere takes one size only".into()),
        Some((width, height)) => (Side::parse(width)?, Side::parse(height)?),
        None => {
            let width = Side::parse(&text[1..])?;
            let length = width.length.clone();
            (width, Side { length, twisted: false, shift: None })
        }
    };
    let edges = edges(letter, &width, &height)?;
    let [width, height] = [width, height].map(|side| Some(side.length).filter(|n| !n.is_zero()));
    let is_plane = width.is_none() && height.is_none();
    Ok(if is_plane { Surface::default() } else { Surface { width, height, edges } })
}

fn edges(letter: char, width: &Side, height: &Side) -> Result<Edges<BigInt>, String> {
    let unbounded = width.length.is_zero() || height.length.is_zero();
    let shifted = width.shift.is_some() || height.shift.is_some();
    let faults = [
        (letter != 'K' && (width.twisted || height.twisted), "only K takes a *"),
        (width.twisted && height.twisted, "K takes one *; two twists make a cross-surface, C"),
        (unbounded && !"PT".contains(letter), "only P and T take a size of 0"),
        (shifted && !"TK".contains(letter), "only T and K take a shift"),
        (width.shift.is_some() && height.shift.is_some(), "it has two shifts, and one is allowed"),
        (shifted && unbounded, "a shift cannot be used with a size of 0"),
    ];
    if let Some((_, problem)) = faults.into_iter().find(|&(found, _)| found) {
        return Err(problem.into());
    }
    let along_x = if letter == 'K' { width.twisted } else { width.shift.is_some() };
    let (axis, side) = if along_x { (Axis::X, width) } else { (Axis::Y, height) };
    let shift = side.shift.as_ref().map(|shift| shift % &side.length).filter(|s| !s.is_zero());
    Ok(match letter {
        'P' => Edges::Dead,
        'T' => shift.map_or(Edges::Torus, |shift| Edges::ShiftedTorus(axis, shift)),
        'K' if shifted && side.shift.is_none() => {
            return Err("the shift must be on the size that has the *".into());
        }
        // As in Golly, every shift of a twisted edge counts as 1 or as none.
        'K' => Edges::Klein(axis, u8::from(shift.is_some() && side.length.is_even()).into()),
        'C' => Edges::CrossSurface,
        _ => Edges::Sphere,
    })
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Surface { width, height, edges } = &self.surface;
        let [width, height] = [width, height].map(|side| side.clone().unwrap_or_default());
        let marked = |letter: char, axis: &Axis, mark: String| match axis {
            Axis::X => format!("{letter}{width}{mark},{height}"),
            Axis::Y => format!("{letter}{width},{height}{mark}"),
        };
        f.pad(&match edges {
            _ if self.is_plane() => "plane".into(),
            Edges::Dead => format!("P{width},{height}"),
            Edges::Torus => format!("T{width},{height}"),
            Edges::ShiftedTorus(axis, shift) => marked('T', axis, format!("{shift:+}")),
            Edges::Klein(axis, shift) if shift.is_zero() => marked('K', axis, "*".into()),
            Edges::Klein(axis, shift) => marked('K', axis, format!("*{shift:+}")),
            Edges::CrossSurface => format!("C{width},{height}"),
            Edges::Sphere => format!("S{width}"),
        })
    }
}
