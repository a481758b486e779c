//! Runs the binary in an empty directory of its own.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_lifejump");

/// Longer than any test needs: it only turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub struct Outcome {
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

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    /// The names of all files, hidden ones too, in order.
    pub fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(".")).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `line` is split as a shell would split it.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path());
        command.env_remove("LIFEJUMP_KERNEL");
        command
    }

    pub fn feed(&self, line: &str, input: &str) -> Outcome {
        let mut command = assert_cmd::Command::from_std(self.command(line));
        command.write_stdin(input).timeout(PATIENCE).output().unwrap().into()
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.feed(line, "")
    }

    /// The standard output of a command that must succeed, less the last newline.
    pub fn out(&self, line: &str) -> String {
        let outcome = self.run(line);
        assert_eq!(outcome.status, Some(0), "{line}: {outcome:?}");
        outcome.out.strip_suffix('\n').expect("the output ends with a newline").to_owned()
    }

    pub fn json(&self, line: &str) -> Value {
        let out = self.out(&format!("{line} --json"));
        assert!(!out.contains('\n'), "{line}: more than one line");
        serde_json::from_str(&out).unwrap()
    }

    /// What `run` says of the state, leaving out how it got there.
    pub fn state(&self, arguments: &str) -> [Value; 6] {
        let report = self.json(&format!("run {arguments}"));
        ["generation", "population", "rule", "grid", "bbox", "digest"]
            .map(|key| report.get(key).unwrap_or_else(|| panic!("no {key} in {report}")).clone())
    }
}

/// [`Scratch::out`] for a command that needs no files.
pub fn out(line: &str) -> String {
    Scratch::new().out(line)
}

/// [`Scratch::json`] for a command that needs no files.
pub fn json(line: &str) -> Value {
    Scratch::new().json(line)
}
