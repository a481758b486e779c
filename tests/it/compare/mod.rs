//! The commands that compare and change patterns: `compare`, `diff` and `edit`.

#![cfg(feature = "cli")]

mod diff;
mod edit;
mod engines;
#[cfg(unix)]
mod external;
mod golly;

use serde_json::Value;

/// One key of each engine in the JSON of `compare`.
fn column<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    report["engines"].as_array().unwrap().iter().map(|engine| &engine[key]).collect()
}
