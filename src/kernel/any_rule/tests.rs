use super::*;
use crate::kernel::{BaseCase, Job, Kernel, Stack};
use crate::leaf::Leaf;
use crate::rule::MOORE;

const NAMED: [&str; 16] = [
    "B3/S23",
    "B36/S23",
    "B3678/S34678",
    "B1357/S1357",
    "B/S",
    "B/S012345678",
    "B012345678/S012345678",
    "B03/S23",
    "B0123478/S34678",
    "B13/S012V",
    "B2/S34H",
    "B3/S2-i34q",
    "B2-a/S12",
    "B2in3-q4cz5ky/S2-n3-e4ijtw5r6c7e",
    "B02k/S1e",
    "W110",
];

fn noise(seed: u64) -> u64 {
    let mixed = (seed ^ 0x5555).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 32
}

/// The centre of a square after some generations, by looking up each cell.
fn by_table(rule: &Rule, square: [&Leaf; 4], generations: u32, starts_odd: bool) -> Leaf {
    let mut cells = [[false; 64]; 64];
    for (y, x) in (0..64).flat_map(|y| (0..64).map(move |x| (y, x))) {
        cells[y][x] = square[y / 32 * 2 + x / 32].bit_rows()[y % 32] >> (x % 32) & 1 == 1;
    }
    for done in 0..generations {
        let (table, before) = (rule.against_background(starts_odd != (done % 2 == 1)), cells);
        for (y, x) in (1..63).flat_map(|y| (1..63).map(move |x| (y, x))) {
            let nine = before[y - 1..=y + 1].iter().flat_map(|row| &row[x - 1..=x + 1]);
            cells[y][x] = table.next(nine.fold(0, |bits, &cell| bits << 1 | u16::from(cell)));
        }
    }
    Leaf::from_bit_rows(std::array::from_fn(|y| {
        (0..32).map(|x| u32::from(cells[y + 16][x + 16]) << x).sum()
    }))
}

#[test]
fn circuits_agree_with_the_table_on_every_kernel() {
    let named = NAMED.iter().map(|text| text.parse::<Rule>().unwrap());
    let random = |seed: u64, key: fn(u16) -> u16| {
        Rule::from_fn(|cells| noise(seed << 9 | u64::from(key(cells))) % 2 == 1)
    };
    let any = (0..15).map(|seed| random(seed, |cells| cells));
    let by_count = |cells: u16| (cells & MOORE).count_ones() as u16 | cells & !MOORE;
    let totalistic = (0..40).map(|seed| random(seed, by_count));
    for (case, rule) in (0..).zip(named.chain(any).chain(totalistic)) {
        let mut stack = Stack::default();
        let leaf = |i: u64| {
            Leaf::from_bit_rows(std::array::from_fn(|y| {
                noise(case << 8 | i << 5 | y as u64) as u32
            }))
        };
        let mut leaves = [0, 1, 2, 3].map(leaf);
        if case % 2 == 1 {
            // A small patch, so that most rows are left out.
            let (patch, rows) = (case as usize / 2 % 4, case as usize % 27..case as usize % 27 + 6);
            for (index, leaf) in leaves.iter_mut().enumerate() {
                let outside = (0..32).filter(|y| index != patch || !rows.contains(y));
                outside.for_each(|y| leaf.bit_rows_mut()[y] = 0);
            }
        }
        for (generations, odd) in [(1, false), (case as u32 % 17, true), (16, case % 3 == 1)] {
            let expected = by_table(&rule, leaves.each_ref(), generations, odd);
            for kernel in Kernel::available() {
                let mut centres = [Leaf::EMPTY; 9];
                BaseCase::new(kernel, &rule).advance(
                    &mut stack,
                    &[leaves.each_ref(); 9],
                    generations,
                    odd,
                    &mut centres,
                );
                assert_eq!(centres, [expected; 9], "{rule} for {generations} on {kernel}");
            }
        }
    }
}

/// Gives the next state of the middle cell of each neighbourhood, in every column that has neighbours.
struct EveryNeighbourhood<'a>(&'a Circuit);

impl Job for EveryNeighbourhood<'_> {
    type Output = Vec<bool>;

    fn run<V: Vector>(self) -> Vec<bool> {
        let (mut batch, places) =
            (RowBatch::default(), (0..512_u64).flat_map(|n| (0..62).map(move |x| (n, x))));
        for (cells, x) in places.clone() {
            let row = |shift: u64| V::splat((cells >> shift & 7).reverse_bits() >> 61 << x);
            batch.push::<V>([row(6), row(3), row(0)], self.0);
        }
        let words = batch.finish::<V>(self.0).iter().step_by(V::LANES);
        words.zip(places).map(|(word, (_, x))| word >> (x + 1) & 1 == 1).collect()
    }
}

#[test]
fn gates_and_lookups_both_give_the_table() {
    let named = NAMED.iter().map(|text| text.parse::<Rule>().unwrap());
    let any = (0..5).map(|seed| Rule::from_fn(|it| noise(seed << 9 | u64::from(it)) % 2 == 1));
    for rule in named.chain(any) {
        let expected = Vec::from_iter((0..512).flat_map(|cells| [rule.next(cells); 62]));
        for (gates, kernel) in [0, usize::MAX]
            .into_iter()
            .flat_map(|gates| Kernel::available().into_iter().map(move |it| (gates, it)))
        {
            let found = kernel.run(EveryNeighbourhood(&Circuit::of_at_most(gates, &rule)));
            assert!(found == expected, "{rule} in {gates} gates on {kernel}");
        }
    }
}

#[test]
fn a_rule_close_to_life_takes_few_gates() {
    let gates = |text: &str| Circuit::of_at_most(usize::MAX, &text.parse().unwrap()).len();
    assert!(gates("B36/S23") <= 4, "{}", gates("B36/S23"));
    assert!(gates("B3/S2-i34q") <= 25, "{}", gates("B3/S2-i34q"));
}
