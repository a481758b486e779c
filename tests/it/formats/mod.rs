//! Pattern files: what is read, what is refused, and what comes back from a round trip.

mod defaults;
mod dialects;
#[cfg(feature = "cli")]
mod files;
mod fuzz;
mod golly;
mod images;
mod limits;
mod mess;
mod reading;
mod refusals;
mod round_trip;
mod saved;
mod support;
mod writing;
