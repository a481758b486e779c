//! Takes a pattern to a generation in 1 GiB of memory, and saves it every ten seconds.
//!
//! `cargo run --release --example checkpoint -- PATTERN GENERATION OUTPUT.mc`. To resume, give the
//! output as the pattern.

use std::time::Duration;

use lifejump::format::ReadOptions;
use lifejump::fs::{self, Checkpoint};
use lifejump::{BigUint, Limits, Settings, Universe, expression};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [pattern, target, output] = &arguments[..] else {
        return Err("usage: checkpoint PATTERN GENERATION OUTPUT.mc".into());
    };
    let target = BigUint::try_from(expression::evaluate(target)?)?;
    let mut checkpoint = Checkpoint::new(output, Duration::from_secs(10))?;
    let limits = Limits::new(1 << 30);
    let document = fs::open(pattern, &ReadOptions::default().limits(limits.clone()))?;
    let mut universe = Universe::from_document(document)?;
    universe.set_settings(Settings::new().limits(limits));

    let outcome = checkpoint.advance_to(&mut universe, target, |error| eprintln!("{error}"));
    // Even after an error, the universe stands at a generation that is worth keeping.
    checkpoint.save(&mut universe)?;
    println!("generation {}: {} cells", universe.generation(), universe.population());
    Ok(outcome?)
}
