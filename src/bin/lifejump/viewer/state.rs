//! What the viewer knows between two pictures, and what each key and click does to it.

use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use crossterm::event::{
    Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use lifejump::Error;
use lifejump::render::{Camera, TextPicture, TextStyle};
use num_traits::One;

use super::worker::{Job, JobResult, Player, Snapshot};
use crate::frame::TextOptions;
use crate::session::Reason;
use crate::{args, text};

/// The help line, most needed first: a narrow screen drops those at the end.
pub const HINTS: [(&str, &str); 14] = [
    ("q", "quit"),
    ("?", "help"),
    ("space", "play"),
    ("n", "step"),
    ("[ ]", "speed"),
    ("- +", "zoom"),
    ("arrows", "pan"),
    ("f", "fit"),
    ("g", "go to"),
    ("r", "restart"),
    ("t", "toggle"),
    ("s", "save"),
    ("N", "back"),
    ("c", "centre"),
];

pub const HELP: [(&str, &str); 18] = [
    ("space", "play or pause"),
    ("n", "one generation"),
    ("tab", "one step"),
    ("N, shift-tab", "one generation or one step back"),
    ("] [", "twice or half as fast"),
    ("g", "go to a generation, such as 10^100"),
    ("r, R", "back to the start; without the edits"),
    ("esc", "stop a jump"),
    ("+ -, wheel", "zoom in or out"),
    ("arrows, hjkl", "pan"),
    ("shift-arrows, HJKL", "move the cursor by one dot"),
    ("c", "centre on a cell, such as 100,-20"),
    ("f", "fit the pattern, and follow it"),
    ("t, click", "toggle a cell"),
    ("z, Z", "undo or redo an edit or a run"),
    ("b", "blocks, braille or ASCII"),
    ("s", "save this generation"),
    ("q", "quit"),
];

/// What only the main loop can do.
pub enum Request {
    Quit,
    Interrupt,
    Suspend,
    Save(PathBuf),
}

/// What the keys mean at present.
pub enum Mode {
    Viewing,
    Help,
    Typing(Question, String),
    ConfirmReplace(PathBuf),
    ConfirmQuit,
    ConfirmDroppingEdits,
}

#[derive(Clone, Copy)]
pub enum Question {
    Generation,
    Cell,
    FileName,
}

pub struct State {
    pub snapshot: Arc<Snapshot>,
    pub player: Player,
    pub camera: Camera,
    /// The size is that of the picture.
    pub options: TextOptions,
    pub mode: Mode,
    /// Shown in place of the help line, until the next key.
    pub message: Option<String>,
    pub frames_left: Option<u32>,
    /// Whether the present generation is saved on leaving.
    pub has_checkpoint: bool,
    /// The picture of the snapshot, and the camera that took it.
    pub drawn: Option<(Camera, TextPicture)>,
}

impl State {
    /// Whether leaving now would lose an edit.
    pub fn would_lose_edits(&self) -> bool {
        let unsaved = &self.snapshot.unsaved;
        self.player.is_editing()
            || if self.has_checkpoint { unsaved.any_elsewhere() } else { unsaved.any() }
    }

    pub fn job_done(&mut self, (outcome, snapshot): JobResult) {
        self.player.job_done();
        // Earlier usually means smaller, and following only ever zooms out.
        if snapshot.generation() < self.snapshot.generation() {
            self.camera.refit();
        }
        (self.snapshot, self.drawn) = (snapshot, None);
        match outcome {
            Ok(()) => self.frames_left = self.frames_left.map(|left| left.saturating_sub(1)),
            Err(error) if error.downcast_ref() == Some(&Error::Cancelled) => {}
            Err(error) => {
                self.player.stop();
                let reason = error.downcast_ref().and_then(Reason::of);
                self.message =
                    Some(reason.map_or(text::with_options(format_args!("{error:#}")), |why| {
                        why.to_string()
                    }));
            }
        }
    }
}

pub fn handle(state: &mut State, event: Event) -> Option<Request> {
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => return press(state, key),
        Event::Mouse(mouse) if matches!(state.mode, Mode::Viewing) => point(state, mouse),
        _ => {}
    }
    None
}

fn press(state: &mut State, key: KeyEvent) -> Option<Request> {
    if key.modifiers == KeyModifiers::CONTROL {
        match (key.code, &mut state.mode) {
            (KeyCode::Char('c'), _) => return Some(Request::Interrupt),
            (KeyCode::Char('z'), _) => return Some(Request::Suspend),
            (KeyCode::Char('u'), Mode::Typing(_, text)) => text.clear(),
            // Some terminals send these for Backspace and Enter.
            (KeyCode::Char('h'), _) => return press(state, KeyCode::Backspace.into()),
            (KeyCode::Char('j'), _) => return press(state, KeyCode::Enter.into()),
            _ => {}
        }
        return None;
    }
    state.message = None;
    match (mem::replace(&mut state.mode, Mode::Viewing), key.code) {
        (Mode::Viewing | Mode::Help, KeyCode::Char('q')) if state.would_lose_edits() => {
            state.mode = Mode::ConfirmQuit;
        }
        (Mode::Viewing | Mode::Help, KeyCode::Char('q'))
        | (Mode::ConfirmQuit, KeyCode::Char('y' | 'Y')) => {
            return Some(Request::Quit);
        }
        (Mode::ConfirmQuit, KeyCode::Char('s')) => command(state, key),
        (Mode::ConfirmDroppingEdits, KeyCode::Char('y' | 'Y')) => jump(state, Job::DropEdits),
        (Mode::Viewing, _) => command(state, key),
        (Mode::ConfirmReplace(path), KeyCode::Char('y' | 'Y')) => return Some(Request::Save(path)),
        (
            Mode::Help | Mode::ConfirmReplace(_) | Mode::ConfirmQuit | Mode::ConfirmDroppingEdits,
            _,
        )
        | (Mode::Typing(..), KeyCode::Esc) => {}
        (Mode::Typing(question, text), KeyCode::Enter) => {
            return answer(state, question, text.trim());
        }
        (Mode::Typing(question, mut text), code) => {
            match code {
                KeyCode::Char(character) => text.push(character),
                KeyCode::Backspace => drop(text.pop()),
                _ => {}
            }
            state.mode = Mode::Typing(question, text);
        }
    }
    None
}

fn command(state: &mut State, key: KeyEvent) {
    let State { player, camera, mode, .. } = state;
    if let Some((across, down)) = direction(key.code) {
        let shifted = key.modifiers.contains(KeyModifiers::SHIFT);
        return if shifted { camera.nudge(across, down) } else { camera.pan(across, down) };
    }
    match key.code {
        KeyCode::Char(' ' | 'p') => player.set_playing(!player.is_playing()),
        KeyCode::Char('n' | '.') => player.request(Job::Advance(One::one())),
        KeyCode::Tab => player.request(Job::Advance(player.step().clone())),
        KeyCode::Char('N' | ',') | KeyCode::Backspace => player.request(Job::Back(One::one())),
        KeyCode::BackTab => player.request(Job::Back(player.step().clone())),
        KeyCode::Char(']' | '>') => player.faster(),
        KeyCode::Char('[' | '<') => player.slower(),
        KeyCode::Esc => player.stop(),
        KeyCode::Char('r') | KeyCode::Home => jump(state, Job::Restart),
        KeyCode::Char('R') => *mode = Mode::ConfirmDroppingEdits,
        KeyCode::Char('z') => player.request(Job::Undo),
        KeyCode::Char('Z') => player.request(Job::Redo),
        KeyCode::Char('t') => toggle(state, None),
        KeyCode::Char('+' | '=') => camera.zoom_by(1),
        KeyCode::Char('-' | '_') => camera.zoom_by(-1),
        KeyCode::Char('f') => camera.follow(),
        KeyCode::Char('b') => camera.set_style(match camera.style() {
            TextStyle::Blocks => TextStyle::Braille,
            TextStyle::Braille => TextStyle::Ascii,
            _ => TextStyle::Blocks,
        }),
        KeyCode::Char(letter @ ('g' | 'c' | 's')) => {
            player.set_playing(false);
            let question = match letter {
                'g' => Question::Generation,
                'c' => Question::Cell,
                _ => Question::FileName,
            };
            *mode = Mode::Typing(question, String::new());
        }
        KeyCode::Char('?') | KeyCode::F(1) => *mode = Mode::Help,
        _ => {}
    }
}

fn direction(code: KeyCode) -> Option<(i32, i32)> {
    match code {
        KeyCode::Left | KeyCode::Char('h' | 'H') => Some((-1, 0)),
        KeyCode::Down | KeyCode::Char('j' | 'J') => Some((0, 1)),
        KeyCode::Up | KeyCode::Char('k' | 'K') => Some((0, -1)),
        KeyCode::Right | KeyCode::Char('l' | 'L') => Some((1, 0)),
        _ => None,
    }
}

fn point(state: &mut State, mouse: MouseEvent) {
    match mouse.kind {
        MouseEventKind::ScrollUp => state.camera.zoom_by(1),
        MouseEventKind::ScrollDown => state.camera.zoom_by(-1),
        MouseEventKind::Down(MouseButton::Left) if u32::from(mouse.row) < state.options.size.1 => {
            toggle(state, Some((mouse.column, mouse.row)));
        }
        _ => {}
    }
}

/// Toggles the cell that was clicked, or else the one under the cursor.
fn toggle(state: &mut State, clicked: Option<(u16, u16)>) {
    let camera = &state.camera;
    let cell = match clicked {
        Some((column, line)) => camera.cell_at(column, line),
        None => (camera.zoom() >= 0).then(|| camera.centre().clone()),
    };
    match cell {
        Some(cell) => state.player.request(Job::Toggle(cell)),
        None => state.message = Some("zoom in further to toggle a cell".into()),
    }
}

/// Goes to another time, in place of whatever is being computed.
fn jump(state: &mut State, job: Job) {
    state.player.stop();
    state.player.request(job);
}

fn answer(state: &mut State, question: Question, text: &str) -> Option<Request> {
    match question {
        _ if text.is_empty() => {}
        Question::Generation => match args::number(text) {
            Ok(generation) => jump(state, Job::GoTo(generation)),
            Err(error) => state.message = Some(error),
        },
        Question::Cell => match args::point(text) {
            Ok(cell) => state.camera.move_to(cell),
            Err(error) => state.message = Some(error),
        },
        Question::FileName if text == "-" => state.message = Some("give the name of a file".into()),
        Question::FileName => match PathBuf::from(text) {
            path if path.exists() => state.mode = Mode::ConfirmReplace(path),
            path => return Some(Request::Save(path)),
        },
    }
    None
}
