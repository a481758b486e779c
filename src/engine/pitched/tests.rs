//! A candidate that takes over, whether or not it has earned that.

use proptest::prelude::*;

use super::Pitched;
use super::trial::PITCHES;
use crate::engine::hashlife::Hashlife;
use crate::engine::job::{Job, Method};
use crate::seeded::cases;
use crate::{Pattern, Universe};

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn a_candidate_that_catches_up_has_the_cells_of_the_run(
        seed in any::<u64>(),
        head_start in 1..3_000_000u64,
        generations in 1 << 13..1u64 << 40,
        index in 0..PITCHES.len(),
    ) {
        let soup = Pattern::soup(40, 40, seed, 0.4).unwrap();
        let (mut job, mut pitched) = (Job::new(soup.clone()), Pitched::default());
        job.run.remaining = generations.into();
        prop_assert!(pitched.keep_trial(&mut job));
        job.run.pause_at = head_start;
        Hashlife.advance(&mut job).unwrap();
        prop_assume!(!job.is_done());

        job.run.pause_at = u64::MAX;
        while pitched.cells.is_none() {
            pitched.try_pitch(&mut job, index).unwrap();
        }
        pitched.advance(&mut job).unwrap();
        let tree = pitched.cells(&mut job, None).unwrap();
        job.set_tree(tree);

        let mut expected = Universe::new(soup);
        expected.advance(generations).unwrap();
        prop_assert_eq!(&job.run.generation, expected.generation());
        prop_assert_eq!(&job.pattern, expected.pattern());
    }
}
