//! The batched solver against the reference recursion, square for square.

use std::time::Duration;

use ahash::AHashMap;
use proptest::prelude::*;

use super::jump::{Hashlife, Jumped, Options};
use super::reference::Reference;
use super::square::Square;
use crate::kernel::{BaseCase, Kernel};
use crate::leaf::Op;
use crate::limits::Interrupt;
use crate::seeded::cases;
use crate::{Pattern, Rule, Settings, Universe};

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
        let options = Options { starts_odd: false, time_budget: Duration::MAX, until_solved: u64::MAX, interrupt, keep: &mut [] };
        let mut hashlife = Hashlife::new(&rule, kernel, threads);
        hashlife.busy = true;
        let jumped = hashlife.jump(&mut store, &mut tree, &generations.into(), options);
        prop_assert_eq!(hashlife.workers.threads.pool().is_some(), threads > 1);
        prop_assert_eq!(jumped, Ok(Jumped::Done));
        prop_assert_eq!(tree.root, square.layers[0]);
    }
}

/// A budget that forces collections has no room for threads, so here the store's ceiling does.
#[test]
fn many_threads_and_many_collections_give_the_same_cells() {
    for seed in 0..8 {
        let soup = Pattern::soup(128, 128, seed, 0.4).unwrap();
        let mut plain = Universe::new(soup.clone()).with_settings(Settings::new().threads(1));
        plain.advance(1024u16).unwrap();

        let Pattern { mut store, tree, .. } = soup;
        store.set_ceiling(250_000);
        let (mut square, mut hashlife) =
            (Square::new(&tree), Hashlife::new(&Rule::life(), Kernel::best(), 32));
        for _ in 0..8 {
            let interrupt = &Interrupt::default();
            let options = Options {
                starts_odd: false,
                time_budget: Duration::MAX,
                until_solved: u64::MAX,
                interrupt,
                keep: &mut [],
            };
            let jumped = hashlife.jump_square(
                &mut store,
                &mut square,
                super::attempt::Layers::two_if(seed % 2 == 1),
                &128u8.into(),
                options,
            );
            assert_eq!(jumped, Ok(Jumped::Done));
        }
        assert!(store.collections() > 0);
        store.set_ceiling(usize::MAX);
        let cells = square.tree(0).combine(&mut store, &square.tree(1), Op::Union).unwrap();
        assert_eq!(&Pattern::from_parts(store, cells).unwrap(), plain.pattern());
    }
}
