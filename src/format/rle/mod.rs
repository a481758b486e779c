//! RLE: rows of cells as counted runs.
//!
//! ```text
//! #CXRLE Pos=-1,5 Gen=20          the frame's top-left cell, and the generation
//! x = 3, y = 3, rule = B3/S23     the frame's size, and the rule
//! bo$2bo$3o!                      b is dead, o is alive, $ ends a row, ! ends the pattern
//! ```

mod body;
mod header;
mod read;
mod write;

pub(super) use body::Body;
pub(super) use header::Header;
pub(super) use read::read;
pub(super) use write::write;
