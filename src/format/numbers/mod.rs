//! Rows of numbers: a list of coordinates, or a matrix of 0 and 1.
//!
//! Both come from spreadsheets and programs in many spellings, so the text is first cut into rows
//! of fields, by [`brackets`] or by [`table`] lines. Only then is it decided which of the two it is.

mod brackets;
mod field;
mod read;
mod row;
mod table;
mod write;

pub(super) use read::{Reading, pair, read, resembles};
pub(super) use write::{write_csv, write_json, write_matrix};
