//! Runs a hundred 16 by 16 soups until their fates are known, and prints each new record lifespan.

use lifejump::analysis::Analyzer;
use lifejump::{Pattern, Universe};

fn main() -> lifejump::Result<()> {
    let mut analyzer = Analyzer::new();
    let mut record = Default::default();
    for seed in 0..100 {
        let soup = Pattern::soup(16, 16, seed, 0.5)?;
        let analysis = analyzer.analyze(&Universe::new(soup))?;
        if let Some(lifespan) = analysis.lifespan.filter(|lifespan| *lifespan > record) {
            println!("soup:16x16:{seed} lasts {lifespan} generations ({})", analysis.fate);
            record = lifespan;
        }
    }
    Ok(())
}
