//! The batched solver against the reference recursion, square for square.

use std::time::Duration;

use ahash::AHashMap;
use proptest::prelude::*;

use super::reference::Reference;
use super::square::Square;
use super::{Hashlife, Jumped, Options};
use crate::kernel::{BaseCase, Kernel};
use crate::limits::Interrupt;
use crate::seeded::cases;
use crate::{Pattern, Rule};

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn the_solver_finds_the_same_square_as_the_reference(
        (width, height, seed) in (1..150u64, 1..150u64, any::<u64>()),
        generations in 1..700u64,
        threads in prop_oneof![Just(1), Just(5)],
    ) {
        let Pattern { mut store, mut tree, .. } = Pattern::soup(width, height, seed, 0.4).unwrap();
        let (rule, kernel) = (Rule::life(), Kernel::best());

        let mut square = Square::new(&tree);
        square.pad_for_jump(&mut store, 13).unwrap();
        let base_case = &BaseCase::new(kernel, &rule);
        let mut reference = Reference { store: &mut store, base_case, memo: AHashMap::new() };
        square.layers[0] = reference.result(square.layers[0], square.level, generations).unwrap();
        square.level -= 1;
        square.trim(&mut store);

        let interrupt = &Interrupt::default();
        let options = Options { starts_odd: false, patience: Duration::MAX, interrupt, keep: &mut [] };
        let jumped = Hashlife::new(&rule, kernel, threads).jump(&mut store, &mut tree, &generations.into(), options);
        prop_assert_eq!(jumped, Ok(Jumped::Done));
        prop_assert_eq!(tree.root, square.layers[0]);
    }
}
