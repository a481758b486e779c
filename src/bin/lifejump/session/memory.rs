//! `--memory` caps the whole process, but the library counts only what it allocates itself.
//! The difference is the program's code, stacks and buffers, and the allocator's slack.

use lifejump::{Limits, fs};

/// What the process occupies before it holds any cells, with room for file buffers.
const BASELINE: u64 = 11 << 20;

/// The allocator's slack is taken to be one part in this many.
const SLACK: u64 = 20;

/// The library needs this much for the smallest pattern.
const MIN_BUDGET: usize = 1 << 20;

/// The bytes that the library may use if the process is to stay under `cap`, or under the
/// machine's default.
pub fn library_limit(cap: Option<u64>) -> lifejump::Result<usize> {
    let cap = cap.unwrap_or_else(|| fs::default_memory_limit() as u64);
    let limit = cap.saturating_sub(BASELINE) / SLACK * (SLACK - 1);
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    Limits::new(limit).reserve(MIN_BUDGET).map(|_| limit)
}

/// The least cap under which the library gets `bytes`.
pub fn cap_for(bytes: u64) -> u64 {
    bytes.div_ceil(SLACK - 1).saturating_mul(SLACK).saturating_add(BASELINE)
}

#[test]
fn the_cap_that_an_error_names_is_the_least_that_gives_the_bytes_needed() {
    for needed in [MIN_BUDGET as u64, 12_345_678, 1 << 31] {
        let limit = |cap| library_limit(Some(cap)).unwrap_or(0) as u64;
        assert!(
            limit(cap_for(needed) - 1) < needed && needed <= limit(cap_for(needed)),
            "{needed}"
        );
    }
}
