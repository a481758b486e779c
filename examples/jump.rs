//! The acorn at generation 10^100: its ash, and the gliders that have long left it.

use lifejump::{BigUint, Pattern, Rect, Universe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let acorn: Pattern = "bo$3bo$2o2b3o!".parse()?;
    let mut universe = Universe::new(acorn);
    universe.advance(BigUint::from(10u8).pow(100))?;

    let ash = universe.pattern().crop(&Rect::new(-500, -500, 1000, 1000))?;
    println!("{} cells, {} of them near the origin", universe.population(), ash.population());
    Ok(())
}
