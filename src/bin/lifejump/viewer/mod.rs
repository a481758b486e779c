//! The full-screen viewer.
//!
//! Nothing slow happens on the thread that draws. A [`worker`] evolves the universe, another thread
//! reads the keyboard, and both report to one loop. So keys answer during a jump of any length,
//! and one of them stops it.

mod draw;
mod state;
mod worker;

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::{Context, Result};
use crossterm::event::{self, Event};
use lifejump::editor::Editor;
use lifejump::render::{Camera, TextStyle};
use lifejump::{CancelHandle, Error, Pattern, Rect, Universe};

use crate::args::Evolve;
use crate::frame::TextOptions;
use crate::loaded::Loaded;
use crate::session::Session;
use crate::terminal::{self, Screen, Signal, Signals};
use crate::{files, text};
use state::{Mode, Request, State};
pub use worker::Playback;
use worker::{Job, JobResult, Player, Snapshot, Worker};

/// How often signals and the time limit are looked at while nothing else happens.
const IDLE: Duration = Duration::from_millis(50);

/// The allocator keeps what a thread has freed for that thread, so the buffers for copying and
/// counting are held twice. One part in this many of the memory is set aside for that.
const WORKER_SHARE: usize = 16;

/// ratatui holds the screen twice, and a list of the changes.
const BYTES_PER_CHARACTER: usize = 128;

pub struct Options<'a> {
    pub text: TextOptions,
    pub playback: Playback,
    /// Quit after this many frames.
    pub frames: Option<u32>,
    /// What to look at first, in place of the whole pattern.
    pub rect: Option<&'a Rect>,
    pub evolve: &'a Evolve,
}

enum Message {
    Input(io::Result<Event>),
    /// A job has ended. Without a copy of the cells to show, the viewer must end too.
    Done(Result<JobResult>),
    /// What to say of a save.
    Saved(String),
}

/// Advances to the target, runs until the user quits, and leaves `loaded` at the generation reached.
pub fn run(session: &Session, loaded: &mut Loaded, options: Options) -> Result<()> {
    let memory_for = |(columns, lines): (u32, u32)| {
        let screen = (columns as usize * lines as usize).saturating_mul(BYTES_PER_CHARACTER);
        screen.saturating_add(session.limits().memory_limit() / WORKER_SHARE)
    };
    let mut memory = session.limits().reserve(memory_for(options.text.size))?;
    loaded.advance_to(&loaded.target.clone())?;
    // Stopping a jump must not look like a signal to the session.
    let cancel = CancelHandle::default();
    let limits =
        session.limits().part(session.limits().memory_limit().saturating_sub(memory.bytes()));
    loaded.universe.forget_results();
    let mut editor = Editor::new(&loaded.universe, &limits.cancel_handle(cancel.clone()))?;
    loaded.universe = Universe::new(Pattern::new());
    let outcome =
        edit(session, &mut editor, cancel, &options, |size| _ = memory.resize(memory_for(size)));
    loaded.universe = editor.into_universe().with_settings(session.settings());
    outcome
}

/// `resize` is told the size of the screen.
fn edit(
    session: &Session,
    editor: &mut Editor,
    cancel: CancelHandle,
    options: &Options,
    mut resize: impl FnMut((u32, u32)),
) -> Result<()> {
    let fold = options.evolve.fold.as_ref();
    let start = session.killable(|| Snapshot::of(editor, fold))?;
    let (sender, inbox) = mpsc::channel();
    let (jobs, to_do) = mpsc::channel::<Job>();
    let mut camera = Camera::new(options.text.style.text().unwrap_or(TextStyle::Ascii));
    options.rect.into_iter().for_each(|rect| camera.look_at(rect.clone()));
    let state = State {
        snapshot: start.clone(),
        player: Player::new(options.playback.clone(), jobs, cancel),
        camera,
        options: options.text,
        mode: Mode::Viewing,
        message: None,
        frames_left: options.frames.map(|frames| frames - 1),
        has_checkpoint: options.evolve.checkpoint.is_some(),
        drawn: None,
    };
    let (mut worker, mut would_lose_edits) = (Worker { editor, fold, shown: start }, false);

    let ending = thread::scope(|scope| {
        let answers = sender.clone();
        let working = thread::Builder::new().spawn_scoped(scope, move || {
            for job in to_do {
                let _ = answers.send(Message::Done(worker.run(job)));
            }
        })?;
        // Leaving the scope waits for these, so quitting never cuts a file short.
        let save = |state: &State, path: PathBuf| {
            let (snapshot, sender) = (state.snapshot.clone(), sender.clone());
            scope.spawn(move || sender.send(save(&snapshot, path, options.evolve)).is_ok());
        };
        let signals = Signals::register()?;
        let screen = Screen::open().context("cannot take over the terminal")?;
        read_input(sender.clone())?;
        let check = |state: &State| {
            // After a resize, a jump may hold the memory for a while. The next check asks again.
            resize(state.options.size);
            if working.is_finished() { Err(Error::Cancelled) } else { session.limits().check() }
        };
        // Dropping the state stops the worker.
        let mut state = state;
        let ending = interact(&mut state, screen, &signals, &inbox, check, save);
        would_lose_edits = state.would_lose_edits();
        ending
    });
    if would_lose_edits && !matches!(ending, Ok(Ending::Quit)) {
        files::rescue_edits(editor, "watch");
    }
    ending.map(drop)
}

enum Ending {
    /// The user has been asked about any edits.
    Quit,
    LastFrame,
}

/// Takes `screen` by value: dropping it restores the terminal.
fn interact(
    state: &mut State,
    mut screen: Screen,
    signals: &Signals,
    inbox: &Receiver<Message>,
    mut check: impl FnMut(&State) -> Result<(), Error>,
    save: impl Fn(&State, PathBuf),
) -> Result<Ending> {
    loop {
        screen.draw(|frame| draw::draw(frame, state))?;
        check(state)?;
        match signals.take() {
            Some(Signal::Suspend) => screen.suspend()?,
            Some(Signal::Fatal(number)) => {
                drop(screen);
                return Err(terminal::die_of(number).into());
            }
            None => {}
        }
        if state.frames_left == Some(0) {
            return Ok(Ending::LastFrame);
        }
        let wake = state.player.dispatch();
        let wait = wake.map_or(IDLE, |at| at.saturating_duration_since(Instant::now()).min(IDLE));
        // Everything that is waiting is handled before the next picture, so held keys never lag.
        for message in inbox.recv_timeout(wait).into_iter().chain(inbox.try_iter()) {
            match message {
                Message::Done(done) => state.job_done(done?),
                Message::Saved(report) => state.message = Some(report),
                Message::Input(event) => match state::handle(state, event?) {
                    Some(Request::Quit) => return Ok(Ending::Quit),
                    Some(Request::Interrupt) => return Err(Error::Cancelled.into()),
                    Some(Request::Suspend) => screen.suspend()?,
                    Some(Request::Save(path)) => {
                        state.message = Some(format!("saving {}", path.display()));
                        save(state, path);
                    }
                    None => {}
                },
            }
        }
    }
}

/// The thread is left waiting for a key when the viewer ends.
fn read_input(sender: Sender<Message>) -> io::Result<()> {
    let forward = move || while sender.send(Message::Input(event::read())).is_ok() {};
    thread::Builder::new().spawn(forward).map(drop)
}

/// Writes the generation on the screen, and says how that went.
fn save(Snapshot { scene, unsaved, .. }: &Snapshot, path: PathBuf, options: &Evolve) -> Message {
    let metadata = scene.universe().metadata();
    let saved = files::output(&path, None, options).and_then(|output| {
        output.check(&metadata)?;
        Ok(output.save(scene.pattern(), &metadata)?)
    });
    match saved {
        Ok(warnings) => {
            let report = [vec![format!("saved {}", path.display())], warnings].concat().join("; ");
            unsaved.mark_saved();
            Message::Saved(report)
        }
        Err(error) => Message::Saved(text::with_options(format_args!("{error:#}"))),
    }
}
