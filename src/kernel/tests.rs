use proptest::prelude::*;

use super::vector::Words;
use super::*;
use crate::seeded::cases;

fn leaves() -> impl Strategy<Value = [Leaf; 4]> {
    let thinned =
        |(a, b): ([u32; 32], [u32; 32])| Leaf::from_bit_rows(std::array::from_fn(|y| a[y] & b[y]));
    let band = (any::<[u32; 32]>(), 0..32usize, 1..6usize).prop_map(|(rows, top, height)| {
        Leaf::from_bit_rows(std::array::from_fn(|y| {
            if (top..top + height).contains(&y) { rows[y] } else { 0 }
        }))
    });
    let leaf =
        prop_oneof![Just(Leaf::EMPTY), band, any::<([u32; 32], [u32; 32])>().prop_map(thinned)];
    proptest::array::uniform4(leaf)
}

/// Counts neighbours cell by cell.
fn later_centre(square: [Leaf; 4], generations: u32) -> Leaf {
    let at = |x: usize, y: usize| square[y / 32 * 2 + x / 32].bit_rows()[y % 32] >> (x % 32) & 1;
    let mut cells: Vec<Vec<u32>> = (0..64).map(|y| (0..64).map(|x| at(x, y)).collect()).collect();
    for _ in 0..generations {
        let before = cells.clone();
        for (x, y) in (1..63).flat_map(|y| (1..63).map(move |x| (x, y))) {
            let nine: u32 = before[y - 1..=y + 1].iter().flat_map(|row| &row[x - 1..=x + 1]).sum();
            cells[y][x] = u32::from(nine == 3 || (nine == 4 && before[y][x] == 1));
        }
    }
    Leaf::from_bit_rows(std::array::from_fn(|y| (0..32).map(|x| cells[y + 16][x + 16] << x).sum()))
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn every_kernel_agrees_with_counting_neighbours(
        squares in proptest::collection::vec(leaves(), 1..20),
        generations in 0..=16u32,
    ) {
        let expected: Vec<_> = squares.iter().map(|&square| later_centre(square, generations)).collect();
        let squares: Vec<_> = squares.iter().map(<[Leaf; 4]>::each_ref).collect();
        let stack = &mut Stack::default();
        for kernel in Kernel::available() {
            let mut centres = vec![Leaf::EMPTY; squares.len()];
            BaseCase::new(kernel, &Rule::life()).advance(stack, &squares, generations, false, &mut centres);
            prop_assert_eq!(&centres, &expected, "{}", kernel);
        }

        // The shape of the widest kernel, on processors that lack it.
        let mut centres = vec![Leaf::EMPTY; squares.len()];
        stack::Advance { stack, blocks: &squares, generations, circuits: None, centres: &mut centres }.run::<Words<8>>();
        prop_assert_eq!(centres, expected);
    }
}

#[test]
fn a_kernel_is_named_only_if_the_processor_has_it() {
    for name in ["portable", "avx2", "avx512", "neon"] {
        let available = Kernel::available().iter().any(|kernel| kernel.to_string() == name);
        assert_eq!(name.parse::<Kernel>().is_ok(), available);
    }
    assert_eq!("auto".parse(), Ok(Kernel::best()));
    assert!("sse".parse::<Kernel>().unwrap_err().to_string().contains("portable"));
}
