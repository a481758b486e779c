//! The progress line is for a person at a terminal, and for nobody else.

use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use super::stopping::CHAOS;
use crate::harness::{BINARY, Scratch};

/// Everything that the command writes to a terminal.
fn on_terminal(line: &str) -> String {
    let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
    let mut command = CommandBuilder::new(BINARY);
    command.args(line.split(' '));
    command.env("TERM", "xterm");
    let mut child = terminal.slave.spawn_command(command).unwrap();
    drop(terminal.slave);
    let mut written = Vec::new();
    terminal.master.try_clone_reader().unwrap().read_to_end(&mut written).unwrap();
    child.wait().unwrap();
    String::from_utf8(written).unwrap()
}

#[test]
fn progress_shows_only_on_a_terminal_and_is_wiped_at_the_end() {
    let line = format!("population {CHAOS} -g 2^60 --timeout 2s");
    let (shown, quiet, piped) = std::thread::scope(|scope| {
        let quiet = scope.spawn(|| on_terminal(&format!("{line} --quiet")));
        let piped = scope.spawn(|| Scratch::new().run(&line).err);
        (on_terminal(&line), quiet.join().unwrap(), piped.join().unwrap())
    });
    assert!(shown.contains(" a second, "), "{shown:?}");
    assert!(quiet.starts_with("lifejump: stopped") && piped.starts_with("lifejump: stopped"));

    let mut screen = vt100::Parser::default();
    screen.process(shown.as_bytes());
    assert!(screen.screen().contents().starts_with("lifejump: stopped"), "{shown:?}");
}

#[test]
fn a_quick_command_prints_only_its_result() {
    assert_eq!(on_terminal("population glider -g 4"), "5\r\n");
}
