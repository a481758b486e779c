//! Holds every query and operation on patterns to plain sets of cells, and tries them on patterns
//! far too large for any set.

mod cones;
mod huge;
mod model;
mod operations;
mod queries;
