//! A glider and two stray cells on a 10 by 10 torus, at generations 9 and 2^64.

use lifejump::{BigUint, Grid, Pattern, Universe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cells = Pattern::from_cells([(3, 3), (4, 3), (5, 3), (5, 2), (4, 1), (0, 0), (1, 1)])?;
    let mut universe = Universe::new(cells).with_grid(Grid::torus(10, 10)?)?;
    for generation in [BigUint::from(9_u8), BigUint::from(2_u8).pow(64)] {
        universe.advance_to(generation)?;
        println!("generation {}", universe.generation());
        for row in universe.rows()? {
            println!("{:?}", row.into_iter().map(u8::from).collect::<Vec<_>>());
        }
    }
    Ok(())
}
