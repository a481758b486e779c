//! How much memory the machine can spare.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, System};

/// Free memory can be low for only a moment, so the default never goes below this.
const MIN_DEFAULT: u64 = 64 << 20;

/// Three quarters of the bytes that the machine and every cgroup around this process have free just
/// now, and at least 64 MiB. If the platform does not tell, it is `usize::MAX`.
pub fn default_memory_limit() -> usize {
    let limit = free().map(|free| (free / 4 * 3).max(MIN_DEFAULT));
    limit.and_then(|bytes| bytes.try_into().ok()).unwrap_or(usize::MAX)
}

fn free() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    // On macOS, what is called available includes the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    let machine = Some(system.available_memory().min(unused)).filter(|&bytes| bytes > 0);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    machine.into_iter().chain(free_in_cgroups(Path::new("/sys/fs/cgroup"), &groups)).min()
}

/// The least that is free in any of the cgroups in `membership` or above them. Each counts what all
/// its tasks use.
fn free_in_cgroups(mount: &Path, membership: &str) -> Option<u64> {
    let with_ancestors = |line: &str| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        // Version 2 has one hierarchy, with no name.
        let is_for_memory = controllers.split(',').any(|name| ["", "memory"].contains(&name));
        let groups = Path::new(path.trim_start_matches('/')).ancestors().filter(|_| is_for_memory);
        groups.filter_map(|group| free_in(&mount.join(controllers).join(group))).min()
    };
    membership.lines().filter_map(with_ancestors).min()
}

fn free_in(group: &Path) -> Option<u64> {
    let read = |name: &str| fs::read_to_string(group.join(name)).ok();
    let least =
        |names: &[&str]| names.iter().filter_map(|it| read(it)?.trim().parse::<u64>().ok()).min();
    // Above `memory.high` a process is not killed, but slowed to a crawl.
    let limit = least(&["memory.max", "memory.high", "memory.limit_in_bytes"])?;
    let used = least(&["memory.current", "memory.usage_in_bytes"]).unwrap_or(0);
    // That counts the page cache, which would give way. Version 1 calls its sums `total_`.
    let stat = read("memory.stat").unwrap_or_default();
    let cached = |list: &str| {
        let lines = stat.lines().map(|line| line.trim_start_matches("total_"));
        lines.filter_map(|line| line.strip_prefix(list)?.trim().parse().ok()).max().unwrap_or(0)
    };
    let cache: u64 = ["active_file", "inactive_file"].into_iter().map(cached).sum();
    Some(limit.saturating_sub(used.saturating_sub(cache)))
}

#[test]
fn the_tightest_cgroup_decides_and_its_page_cache_is_free() {
    let mount = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("job/memory.max", "1000"),
        ("job/memory.current", "700"),
        ("job/memory.stat", "anon 500\nfile 200\ninactive_file 150\nactive_file 50"),
        ("job/step/memory.max", "max"),
        ("job/step/memory.high", "900"),
        ("job/step/memory.current", "10"),
        ("other/memory.high", "300"),
        ("memory/memory.limit_in_bytes", "800"),
        ("memory/memory.usage_in_bytes", "100"),
        ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 30"),
    ] {
        let path = mount.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{text}\n")).unwrap();
    }
    let free = |membership| free_in_cgroups(mount.path(), membership);
    assert_eq!(free("0::/job/step\n"), Some(500));
    assert_eq!(free("0::/other\n"), Some(300));
    assert_eq!(free("5:cpu,cpuacct:/other\n4:memory:/hidden/by/a/container\n"), Some(730));
    assert_eq!(free("0::/\n"), None);
}
