//! `--memory` caps the whole process, but the library counts only what it allocates itself.
//! The difference is the program's code, stacks and buffers, and the allocator's slack.

use std::sync::OnceLock;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use super::Stopped;

/// What the process occupies before it holds any cells, with room for file buffers.
const BASELINE: u64 = 9 << 20;

/// The allocator's slack is taken to be one part in this many.
const SLACK: u64 = 32;

/// The library needs this much for the smallest pattern.
const LEAST: u64 = 1 << 20;

/// The default never goes below this, as free memory can be low for only a moment.
const LEAST_DEFAULT: u64 = 64 << 20;

/// The cap in force.
static CAP: OnceLock<u64> = OnceLock::new();

/// The bytes that the library may use if the process is to stay under `cap`, which defaults to
/// three quarters of the free memory.
pub fn library_limit(cap: Option<u64>) -> Result<usize, Stopped> {
    let default = || free().map_or(u64::MAX, |free| (free / 4 * 3).max(LEAST_DEFAULT));
    let cap = cap.unwrap_or_else(default);
    CAP.get_or_init(|| cap);
    if cap < cap_for(LEAST) {
        return Err(Stopped::out_of_memory(LEAST));
    }
    let limit = (cap - BASELINE) / SLACK * (SLACK - 1);
    Ok(usize::try_from(limit).unwrap_or(usize::MAX))
}

/// A lower bound on the cap that the process needs, given one on the library's bytes.
pub fn process_needs(bytes: u64) -> u64 {
    let needed = cap_for(bytes);
    // The library's bound leaves out its reserves, so it can be a little under the cap that has
    // just proved too small. Far under it, the system and not the cap has refused.
    CAP.get()
        .filter(|&&cap| needed > cap / 2)
        .map_or(needed, |cap| needed.max(cap.saturating_add(1)))
}

/// The cap under which the library gets `bytes`.
fn cap_for(bytes: u64) -> u64 {
    bytes.div_ceil(SLACK - 1).saturating_mul(SLACK).saturating_add(BASELINE)
}

/// What the machine and this process's cgroup can both spare, if the platform tells.
fn free() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    // A cgroup's own "free" figure counts the page cache as used, though it would give way.
    let group = own_cgroup(&mut system).map(|group| group.total_memory.saturating_sub(group.rss));
    machine.into_iter().chain(group).min()
}

fn own_cgroup(system: &mut System) -> Option<sysinfo::CGroupLimits> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let own = sysinfo::get_current_pid().ok()?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    system.process(own).and_then(sysinfo::Process::cgroup_limits).or_else(|| system.cgroup_limits())
}

#[test]
fn the_cap_that_an_error_suggests_is_enough() {
    for needed in [LEAST, 12_345_678, 1 << 31] {
        let limit = library_limit(Some(cap_for(needed))).unwrap() as u64;
        assert!((needed..needed + SLACK).contains(&limit), "{needed} gave {limit}");
    }
    assert!(library_limit(Some(cap_for(LEAST) - 1)).is_err());
}
