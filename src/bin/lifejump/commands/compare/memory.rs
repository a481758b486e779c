//! The peak memory of a process, which Linux keeps count of itself. Elsewhere it is sampled.

/// The most that `process` and the processes below it have held in memory so far, in bytes.
#[cfg(target_os = "linux")]
pub fn peak(process: u32) -> Option<u64> {
    use std::fs;

    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let own = line.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10;
    let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children"));
    let children = children.unwrap_or_default();
    Some(own + children.split_whitespace().filter_map(|id| peak(id.parse().ok()?)).sum::<u64>())
}

/// What `process` holds in memory now, in bytes.
#[cfg(not(target_os = "linux"))]
pub fn peak(process: u32) -> Option<u64> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let (mut system, id) = (System::new().ok()?, Pid::from_u32(process));
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map(sysinfo::Process::memory).filter(|&bytes| bytes > 0)
}
