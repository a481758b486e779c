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

mod read;
mod write;

pub(super) use read::{read, resembles};
pub(super) use write::write;

use crate::Symmetry;
use crate::rule::lists::Cell;

const DIGITS: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";

/// The extended Wechsler form of `cells`, wherever they lie. Its length grows with their extent.
fn wechsler(cells: &[Cell]) -> String {
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    let place = |&(x, y): &(i64, i64)| (y.abs_diff(top) / 5, x.abs_diff(left), y.abs_diff(top) % 5);
    let mut places: Vec<_> = cells.iter().map(place).collect();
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

/// The part of an apgcode after the `_`: the best spelling of any phase in any of `symmetries`.
pub(crate) fn best_spelling<'a>(
    phases: impl IntoIterator<Item = &'a Vec<Cell>>,
    symmetries: &[Symmetry],
) -> String {
    let spellings = phases.into_iter().flat_map(|phase| {
        symmetries.iter().map(|symmetry| {
            wechsler(&phase.iter().map(|&(x, y)| symmetry.map(x, y)).collect::<Vec<_>>())
        })
    });
    spellings.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default()
}
