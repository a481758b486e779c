//! How much memory the machine can spare.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Free memory can be low for only a moment, so the default never goes below this.
const MIN_DEFAULT: u64 = 64 << 20;

/// Three quarters of the bytes that both the machine and this process's cgroup have free just
/// now, and at least 64 MiB. If the platform does not tell, it is `usize::MAX`.
pub fn default_memory_limit() -> usize {
    let limit = free().map(|free| (free / 4 * 3).max(MIN_DEFAULT));
    limit.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
}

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
