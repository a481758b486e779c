//! One child process, watched until it ends, its time is up, or a signal comes.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::memory;
use crate::session::Session;

/// The child is looked at this often, within these limits: about every 0.5% of its time so far.
const SHORTEST_PAUSE: Duration = Duration::from_micros(100);
const LONGEST_PAUSE: Duration = Duration::from_millis(5);

/// What a run cost.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    /// The peak, in bytes, if it could be seen.
    pub memory: Option<u64>,
}

/// Why an engine has no result.
pub enum Setback {
    TimedOut,
    Failed(String),
}

/// Runs `command` with its output in the file `log`. The outer error is a signal to stop.
pub fn run(
    mut command: Command,
    log: &Path,
    timeout: Duration,
    session: &Session,
) -> anyhow::Result<Result<Cost, Setback>> {
    let output = File::create(log)?;
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
    let started = Instant::now();
    let mut child = match command.spawn() {
        Ok(child) => Supervised(child),
        Err(error) => return Ok(Err(Setback::Failed(format!("cannot be started: {error}")))),
    };
    let mut cost = Cost::default();
    loop {
        let status = child.0.try_wait()?;
        cost.time = started.elapsed();
        session.limits().check()?;
        match status {
            Some(status) if status.success() => return Ok(Ok(cost)),
            Some(status) => return Ok(Err(failure(status, log))),
            None if cost.time >= timeout => return Ok(Err(Setback::TimedOut)),
            None => cost.memory = cost.memory.max(memory::peak(child.0.id())),
        }
        thread::sleep((cost.time / 200).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
    }
}

fn failure(status: ExitStatus, log: &Path) -> Setback {
    Setback::Failed(match last_words(log) {
        Some(words) => format!("{words} ({status})"),
        None => status.to_string(),
    })
}

/// The last line that a process printed.
pub fn last_words(log: &Path) -> Option<String> {
    const LONGEST: u64 = 300;
    let tail = || -> io::Result<Vec<u8>> {
        let (mut file, mut tail) = (File::open(log)?, Vec::new());
        file.seek(SeekFrom::Start(fs::metadata(log)?.len().saturating_sub(LONGEST)))?;
        file.take(LONGEST).read_to_end(&mut tail)?;
        Ok(tail)
    };
    let tail = String::from_utf8_lossy(&tail().ok()?).into_owned();
    tail.lines().map(str::trim).rfind(|line| !line.is_empty()).map(str::to_owned)
}

/// A child that does not outlive this value, and neither do the processes that it started.
struct Supervised(Child);

impl Drop for Supervised {
    fn drop(&mut self) {
        if let Ok(Some(_)) = self.0.try_wait() {
            return;
        }
        // The family is listed first, because orphans cannot be traced.
        let mut system = System::new().ok();
        if let Some(system) = &mut system {
            let nothing = ProcessRefreshKind::nothing().without_tasks();
            system.refresh_processes_specifics(ProcessesToUpdate::All, false, nothing);
        }
        // Killing fails only for a process that has ended meanwhile.
        let _ = self.0.kill();
        let mut parents = vec![Pid::from_u32(self.0.id())];
        while let Some(parent) = parents.pop() {
            let all = system.iter().flat_map(|system| system.processes().values());
            for process in all.filter(|process| process.parent() == Some(parent)) {
                let _ = process.kill();
                parents.push(process.pid());
            }
        }
        let _ = self.0.wait();
    }
}
