//! Runs the binary in an empty directory of its own.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lifejump");

/// Longer than any test needs: it only turns a hang into a failure.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// The working and temporary directory of the commands that it runs.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// The directory's name would be trouble for a shell, so a path that is not quoted is noticed.
    pub fn new() -> Self {
        #[cfg(unix)]
        stop_ignoring_signals();
        Self(tempfile::Builder::new().prefix("it's $(a) {b};").tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names of all files, hidden ones too, in order.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `lifejump` with the arguments in `line`, which is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(line).unwrap()).current_dir(&self.0);
        command.env("TMPDIR", self.0.path()).env("LC_ALL", "C.UTF-8").env_remove("LIFEJUMP_KERNEL");
        command.env_remove("LIFEJUMP_RULES");
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.feed(line, "")
    }

    /// Each of `more` is one further argument, which needs no quotes.
    pub fn run_with(&self, line: &str, more: &[&str]) -> Outcome {
        let mut command = self.command(line);
        command.args(more);
        Outcome::of(command, "")
    }

    pub fn run_in_locale(&self, line: &str, locale: &str) -> Outcome {
        let mut command = self.command(line);
        command.env("LC_ALL", locale);
        Outcome::of(command, "")
    }

    pub fn feed(&self, line: &str, input: &str) -> Outcome {
        Outcome::of(self.command(line), input)
    }

    /// Runs `script` in a shell that finds this build first, and inherits nothing else that could
    /// change the output.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Outcome {
        let own = Path::new(BINARY).parent().unwrap().to_owned();
        let inherited = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([own].into_iter().chain(env::split_paths(&inherited))).unwrap();
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).current_dir(&self.0);
        shell.env_clear().env("PATH", path).env("LANG", "C.UTF-8").env("TMPDIR", self.0.path());
        Outcome::of(shell, "")
    }

    /// Starts a command with pipes for its three streams.
    pub fn spawn(&self, line: &str) -> Running {
        let mut command = self.command(line);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Running(Some(command.spawn().unwrap()))
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        self.run(line).expect(0)
    }

    /// [`Self::ok`], less the last newline.
    #[track_caller]
    pub fn out(&self, line: &str) -> String {
        self.ok(line).strip_suffix('\n').expect("the output ends with a newline").to_owned()
    }

    /// The message of a command that must be refused.
    #[track_caller]
    pub fn refusal(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(2), "{line}: {outcome:?}");
        outcome.err
    }

    /// The one line that a command prints when `--json` is added.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        let out = self.out(&format!("{line} --json"));
        assert!(!out.contains('\n'), "{line}: more than one line");
        serde_json::from_str(&out).unwrap()
    }

    /// What `run` says of the state, leaving out how it got there.
    #[track_caller]
    pub fn state(&self, arguments: &str) -> [Value; 6] {
        let report = self.json(&format!("run {arguments}"));
        ["generation", "population", "rule", "grid", "bbox", "digest"]
            .map(|key| report.get(key).unwrap_or_else(|| panic!("no {key} in {report}")).clone())
    }
}

/// Tests that run under `nohup` or in the background would pass an ignored signal on to the commands.
/// One that has a handler is not passed on.
#[cfg(unix)]
fn stop_ignoring_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT};

    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        for signal in [SIGHUP, SIGINT, SIGQUIT] {
            let always = std::sync::Arc::new(true.into());
            signal_hook::flag::register_conditional_default(signal, always).unwrap();
        }
    });
}

/// [`Scratch::out`] for a command that needs no files.
#[track_caller]
pub fn out(line: &str) -> String {
    Scratch::new().out(line)
}

/// [`Scratch::json`] for a command that needs no files.
#[track_caller]
pub fn json(line: &str) -> Value {
    Scratch::new().json(line)
}

/// How a command ended, and what it printed.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal killed it.
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Outcome {
    /// Runs `command` to its end, with `input` as its standard input.
    pub fn of(command: Command, input: &str) -> Self {
        // Shown only if the test fails.
        println!("{:?}", Vec::from_iter(command.get_args()));
        let mut command = assert_cmd::Command::from_std(command);
        command.write_stdin(input).timeout(TIMEOUT).output().unwrap().into()
    }

    /// The standard output of a command that must have ended with `status`.
    #[track_caller]
    pub fn expect(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self.out
    }

    /// [`Self::expect`], parsed.
    #[track_caller]
    pub fn json(self, status: i32) -> Value {
        serde_json::from_str(&self.expect(status)).unwrap()
    }

    /// The command printed nothing but a message that holds `cause`, and ended with status 2.
    #[track_caller]
    pub fn expect_refusal(self, cause: &str) {
        assert!(self.err.contains(cause), "{}", self.err);
        assert_eq!(self.expect(2), "");
    }
}

/// A process that does not outlive a failed test.
pub struct Running(Option<Child>);

impl Running {
    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    #[cfg(unix)]
    pub fn signal(&mut self, signal: nix::sys::signal::Signal) {
        let id = nix::unistd::Pid::from_raw(self.child().id().try_into().unwrap());
        nix::sys::signal::kill(id, signal).unwrap();
    }

    pub fn has_ended(&mut self) -> bool {
        self.child().try_wait().unwrap().is_some()
    }

    /// Waits for the end, with standard input still open.
    pub fn outcome(mut self) -> Outcome {
        wait_until(|| self.has_ended());
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < TIMEOUT, "waited in vain");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// The bytes that the code of a build for debugging adds to every peak of memory.
#[cfg(target_os = "linux")]
pub const DEBUG_CODE: u64 = if cfg!(debug_assertions) { 4 << 20 } else { 0 };
