//! One child process, watched until it ends, its time is up, or a signal comes.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use process_wrap::std::{ChildWrapper, CommandWrap};

use crate::session::Session;
use crate::terminal::{self, Signal, Signals};

/// The child is looked at this often, within these limits: about every 0.5% of its time so far.
const MIN_PAUSE: Duration = Duration::from_micros(100);
const MAX_PAUSE: Duration = Duration::from_millis(5);

/// What a run cost.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    /// The peak, in bytes, if it could be seen.
    pub memory: Option<u64>,
}

/// Why an engine has no result. Any other error ends the whole comparison.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("timed out")]
    TimedOut,
    #[error("{0}")]
    Error(String),
}

/// Runs each command in a process group of its own, so that all it starts can be killed with it.
pub struct Supervisor<'a> {
    session: &'a Session,
    /// The terminal's signals do not reach another group, so they are caught and passed on.
    /// Without a terminal, as under `nohup`, they are left as they are.
    signals: Option<Signals>,
}

impl<'a> Supervisor<'a> {
    pub fn new(session: &'a Session) -> io::Result<Self> {
        let signals = io::stderr().is_terminal().then(Signals::register).transpose()?;
        Ok(Self { session, signals })
    }

    /// Runs `command` with its output in the file `log`.
    pub fn run(&self, mut command: Command, log: &Path, timeout: Duration) -> Result<Cost> {
        let output = File::create(log)?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        let (started, mut cost) = (Instant::now(), Cost::default());
        let spawned = command.spawn().map(KillOnDrop);
        let mut child = spawned.map_err(|why| {
            Failure::Error(match why.kind() {
                io::ErrorKind::ArgumentListTooLong => {
                    "the count or the rule has more digits than a command line can hold".into()
                }
                _ => format!("cannot be started: {why}"),
            })
        })?;
        let status = loop {
            let status = child.0.try_wait()?;
            cost.time = started.elapsed();
            self.session.limits().check()?;
            match self.signals.as_ref().and_then(Signals::take) {
                Some(Signal::Suspend) => child.suspend_with_parent()?,
                Some(Signal::Fatal(number)) => {
                    drop(child);
                    return Err(terminal::die_of(number).into());
                }
                None => {}
            }
            match status {
                Some(status) if status.success() => return Ok(cost),
                Some(status) => break status,
                None if cost.time >= timeout => bail!(Failure::TimedOut),
                None => cost.memory = cost.memory.max(peak_memory(child.0.id())),
            }
            thread::sleep((cost.time / 200).clamp(MIN_PAUSE, MAX_PAUSE));
        };
        let why = last_line(log).map_or(status.to_string(), |line| format!("{line} ({status})"));
        bail!(Failure::Error(why))
    }
}

/// Signalling fails only for a group that has ended meanwhile, so those errors are ignored.
struct KillOnDrop(Box<dyn ChildWrapper>);

impl KillOnDrop {
    fn suspend_with_parent(&self) -> io::Result<()> {
        #[cfg(unix)]
        let _ = self.0.signal(signal_hook::consts::SIGTSTP);
        terminal::suspend()?;
        #[cfg(unix)]
        let _ = self.0.signal(signal_hook::consts::SIGCONT);
        Ok(())
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if !matches!(self.0.try_wait(), Ok(Some(_))) {
            let _ = self.0.kill();
        }
    }
}

/// The last line that a process printed.
pub fn last_line(log: &Path) -> Option<String> {
    const MAX_BYTES: u64 = 300;
    let (mut file, mut tail) = (File::open(log).ok()?, Vec::new());
    file.seek(SeekFrom::Start(fs::metadata(log).ok()?.len().saturating_sub(MAX_BYTES))).ok()?;
    file.take(MAX_BYTES).read_to_end(&mut tail).ok()?;
    let tail = String::from_utf8_lossy(&tail);
    tail.lines().map(str::trim).rfind(|line| !line.is_empty()).map(str::to_owned)
}

/// The most that `process` and the processes below it have held in memory so far, in bytes.
#[cfg(target_os = "linux")]
pub fn peak_memory(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let own = line.trim_end_matches("kB").trim().parse::<u64>().ok()? << 10;
    let children = fs::read_to_string(format!("/proc/{process}/task/{process}/children"));
    let children = children.unwrap_or_default();
    let below = children.split_whitespace().filter_map(|id| peak_memory(id.parse().ok()?));
    Some(own + below.sum::<u64>())
}

/// What `process` holds in memory now, in bytes. Only Linux keeps count of the peak.
#[cfg(not(target_os = "linux"))]
pub fn peak_memory(process: u32) -> Option<u64> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

    let (mut system, id) = (System::new().ok()?, Pid::from_u32(process));
    let memory = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory);
    system.process(id).map(sysinfo::Process::memory).filter(|&bytes| bytes > 0)
}
