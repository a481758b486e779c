//! Takes a pattern file to a generation in 1 GiB of memory, and saves it every ten seconds.
//!
//! `cargo run --release --example checkpoint -- INPUT GENERATION OUTPUT.mc`. To resume, give the
//! output as the input.

use std::fs::{self, File};
use std::io::BufWriter;
use std::time::{Duration, Instant};

use lifejump::format::{self, Format, ReadOptions};
use lifejump::{BigUint, Error, Settings, Universe};

const MEMORY: usize = 1 << 30;
const INTERVAL: Duration = Duration::from_secs(10);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [input, target, output] = &arguments[..] else {
        return Err("usage: checkpoint INPUT GENERATION OUTPUT.mc".into());
    };
    let target: BigUint = target.parse()?;
    let document = format::read(File::open(input)?, &ReadOptions::default().memory_limit(MEMORY))?;
    let mut metadata = document.metadata.clone();
    let settings = Settings::new().memory_limit(MEMORY).commit_interval(INTERVAL / 4);
    let mut universe = Universe::from_document(document)?.with_settings(settings);

    loop {
        universe.set_deadline(Some(Instant::now() + INTERVAL));
        match universe.advance_to(target.clone()) {
            // After a timeout the universe stands at the last generation that it finished.
            Ok(()) | Err(Error::TimedOut) => {}
            Err(error) => return Err(error.into()),
        }
        universe.make_room();
        metadata.generation = universe.generation().clone();

        // The old file stays whole until the new one is.
        let draft = format!("{output}.tmp");
        let file = BufWriter::new(File::create(&draft)?);
        format::write(file, universe.pattern(), &metadata, Format::Macrocell)?;
        fs::rename(draft, output)?;

        println!("generation {}: {} cells", universe.generation(), universe.population());
        if *universe.generation() == target {
            return Ok(());
        }
    }
}
