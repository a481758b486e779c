//! The commands that compare and change patterns: `compare`, `diff` and `edit`.

#![cfg(feature = "cli")]

mod diff;
mod edit;
mod engines;
#[cfg(unix)]
mod external;
mod golly;

use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// An empty directory to run `lifejump` in. Its name would be trouble for a shell.
struct Place(TempDir);

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

impl Place {
    fn new() -> Self {
        Self(tempfile::Builder::new().prefix("it's $(a) {b};").tempdir().unwrap())
    }

    /// `words` are split at spaces, and each of `more` is one argument.
    fn command(&self, words: &str, more: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lifejump"));
        command.args(words.split(' ')).args(more).current_dir(&self.0).env("TMPDIR", self.0.path());
        command
    }

    fn run(&self, words: &str, more: &[&str]) -> Outcome {
        let output = self.command(words, more).output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Outcome { status: output.status.code(), out, err }
    }

    /// The output of a command that must succeed.
    #[track_caller]
    fn ok(&self, words: &str) -> String {
        self.run(words, &[]).expect(0)
    }

    fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

impl Outcome {
    #[track_caller]
    fn expect(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self.out
    }

    #[track_caller]
    fn json(self, status: i32) -> Value {
        serde_json::from_str(&self.expect(status)).unwrap()
    }

    #[track_caller]
    fn expect_refusal(self, cause: &str) {
        assert!(self.err.contains(cause), "{}", self.err);
        assert_eq!(self.expect(2), "");
    }
}

/// One key of each engine in the JSON of `compare`.
fn column<'a>(report: &'a Value, key: &str) -> Vec<&'a Value> {
    report["engines"].as_array().unwrap().iter().map(|engine| &engine[key]).collect()
}
