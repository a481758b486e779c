//! Streams of gliders that pass each other: Adam P. Goucher's StreamLife.
//!
//! Self-constructing patterns keep their blueprint in long streams that fly in opposite directions.
//! Every stretch of one passes every stretch of the other, so Hashlife solves n^2 different squares
//! in which nothing happens. Here a square is a pair of layers instead, and the second collects
//! what flies NW, N, NE or E. Where the layers provably cannot meet, each takes its own plain
//! RESULT, and n^2 becomes 2n. Which layer a cell is in affects only speed.
//!
//! Two layers cannot meet if they have opposite `directions` along an axis and no `lanes` in common.
//! Each is then itself moved along that axis every fourth generation, so at those generations
//! their cells are at least 9 apart. In between each spreads by at most 3, which leaves a gap that
//! no neighbourhood spans.

mod directions;
mod lanes;
mod pairs;
mod probe;
#[cfg(test)]
mod tests;

pub(super) use pairs::Streams;
pub(super) use probe::mostly_pass;
