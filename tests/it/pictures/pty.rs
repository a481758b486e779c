//! The program on a real pseudo-terminal, with an emulator to say what a person would see.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::harness::{BINARY, Scratch, TIMEOUT};

pub struct Terminal {
    pub scratch: Scratch,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    emulator: Arc<Mutex<vt100::Parser>>,
    original_modes: String,
}

impl Terminal {
    /// Runs the program on a terminal of 80 by 24.
    pub fn start(words: &str, variables: &[(&str, &str)]) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let original_modes = modes(&*pair.master);
        let scratch = Scratch::new();
        let mut command = CommandBuilder::new(BINARY);
        command.args(shlex::split(words).unwrap());
        command.cwd(scratch.path(""));
        for (name, value) in
            [("TERM", "xterm"), ("LC_ALL", "C.UTF-8"), ("NO_COLOR", "")].iter().chain(variables)
        {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();

        let (lines, columns) = (24.try_into().unwrap(), 80.try_into().unwrap());
        let emulator = Arc::new(Mutex::new(vt100::Parser::new(lines, columns, 0)));
        let (mut reader, shared) = (pair.master.try_clone_reader().unwrap(), emulator.clone());
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut bytes) {
                shared.lock().unwrap().process(&bytes[..count]);
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self { scratch, master: pair.master, keyboard, child, emulator, original_modes }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.process_id().unwrap() as i32), signal).unwrap();
    }

    #[cfg(target_os = "linux")]
    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        self.emulator.lock().unwrap().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    pub fn screen(&self) -> vt100::Screen {
        self.emulator.lock().unwrap().screen().clone()
    }

    pub fn wait_until(&self, what: &str, done: impl Fn(&vt100::Screen) -> bool) {
        let start = Instant::now();
        while !done(&self.screen()) {
            assert!(start.elapsed() < TIMEOUT, "never saw {what}:\n{}", self.screen().contents());
            thread::sleep(Duration::from_millis(5));
        }
    }

    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text));
        self
    }

    /// Waits for the end, checks that the terminal is as it was, and gives the exit status.
    pub fn finish(&mut self) -> portable_pty::ExitStatus {
        let start = Instant::now();
        let status = loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                break status;
            }
            assert!(start.elapsed() < TIMEOUT, "still running:\n{}", self.screen().contents());
            thread::sleep(Duration::from_millis(5));
        };
        self.wait_until("the ordinary screen", |screen| {
            let mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
            !screen.alternate_screen() && !screen.hide_cursor() && !mouse
        });
        assert_eq!(modes(&*self.master), self.original_modes);
        status
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            self.signal(Signal::SIGKILL);
        }
    }
}

/// Echo, line editing and the like.
fn modes(master: &dyn MasterPty) -> String {
    let modes = master.get_termios().unwrap();
    format!("{:?} {:?} {:?}", modes.input_flags, modes.output_flags, modes.local_flags)
}
