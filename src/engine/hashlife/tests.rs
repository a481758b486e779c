//! The batched solver against the reference recursion, square for square.

use ahash::AHashMap;
use proptest::prelude::*;

use super::jump::{Jumped, Layers};
use super::reference::Reference;
use super::square::Square;
use crate::engine::Job;
use crate::leaf::Op;
use crate::seeded::cases;
use crate::{Pattern, Settings, Universe};

fn job(pattern: Pattern, threads: usize) -> Job {
    let mut job = Job::new(pattern);
    job.shared.configure(&job.rule, &Settings::new().threads(threads));
    job
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn the_solver_finds_the_same_square_as_the_reference(
        (width, height, seed) in (1..150u64, 1..150u64, any::<u64>()),
        generations in 1..700u64,
        threads in prop_oneof![Just(1), Just(5)],
    ) {
        let mut job = job(Pattern::soup(width, height, seed, 0.4).unwrap(), threads);
        let (store, base_case) = (&mut job.pattern.store, &job.shared.base_case);
        let [mut square, mut solved] = [(); 2].map(|()| Square::new(&job.pattern.tree, false));
        square.pad_for_jump(store, 13).unwrap();
        let mut reference = Reference { store, base_case, memo: AHashMap::new() };
        square.layers[0] = reference.result(square.layers[0], square.level, generations).unwrap();
        square.level -= 1;
        square.trim(store);

        job.shared.is_busy = true;
        let jumped = job.jump(&mut solved, Layers::One, &generations.into(), u64::MAX);
        solved.trim(&mut job.pattern.store);
        prop_assert_eq!(job.shared.threads.pool().is_some(), threads > 1);
        prop_assert_eq!(jumped, Ok(Jumped::Done));
        prop_assert_eq!(solved.layers, square.layers);
    }
}

/// A budget that forces collections has no room for threads, so here the store's ceiling does.
#[test]
fn many_threads_and_many_collections_give_the_same_cells() {
    for seed in 0..8 {
        let soup = Pattern::soup(128, 128, seed, 0.4).unwrap();
        let mut plain = Universe::new(soup.clone()).with_settings(Settings::new().threads(1));
        plain.advance(1024u16).unwrap();

        let mut job = job(soup, 32);
        job.pattern.store.set_ceiling(250_000);
        let mut square = Square::new(&job.pattern.tree, false);
        let layers = if seed % 2 == 1 { Layers::Two } else { Layers::One };
        for _ in 0..8 {
            assert_eq!(job.jump(&mut square, layers, &128u8.into(), u64::MAX), Ok(Jumped::Done));
        }
        let mut store = job.pattern.store;
        assert!(store.collections() > 0);
        store.set_ceiling(usize::MAX);
        let cells = square.tree(0).combine(&mut store, &square.tree(1), Op::Union).unwrap();
        assert_eq!(&Pattern::from_parts(store, cells).unwrap(), plain.pattern());
    }
}
