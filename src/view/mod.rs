//! The server behind `lifejump view`: an [`Editor`] that a page in the browser looks at and works on.
//!
//! The page has no Life logic. It sends *intents*, and draws the frames that come back. One thread, the
//! `player`, owns the editor, and after each change publishes a `status` with a copy of the cells. Frames are
//! drawn from the latest copy, so looking never waits for a jump.
//!
//! ```
//! use lifejump::Universe;
//! use lifejump::view::{Options, Server};
//!
//! let server = Server::start(&Universe::new("bo$2bo$3o!".parse()?), Options::default())?;
//! assert!(server.address().starts_with("http://127.0.0.1:"));
//! assert!(!server.close().unsaved().any());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod access;
mod chart;
mod files;
mod frame;
mod http;
mod inbox;
mod intents;
mod player;
mod socket;
mod status;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{fmt, io, panic};

use tokio::sync::{oneshot, watch};

use crate::editor::Editor;
use crate::format::{Document, ReadOptions};
use crate::{BigUint, CancelHandle, Limits, Rect, Result, Universe};
use access::Access;
use inbox::Inbox;
use player::Player;
use status::Status;

/// Frames have one part in this many of the memory to themselves, up to what the largest screen needs.
const FRAMES_SHARE: usize = 4;
const MOST_FOR_FRAMES: usize = 256 << 20;
/// The server's code, stacks and buffers, and one part in this many for what the allocator keeps for each thread.
const OVERHEAD: usize = 4 << 20;
const THREADS_SHARE: usize = 8;

/// How a viewer starts.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// The port to listen on. 0, the default, is any that is free.
    pub port: u16,
    /// How uploads are read, and where their rule files are looked for. Its limits are not used.
    pub reading: ReadOptions,
    /// Whether it plays as soon as a page has opened.
    pub plays: bool,
    /// The generations from one frame to the next.
    pub step: BigUint,
    /// The least time between two frames. Zero, the default, is the screen's rate.
    pub delay: Duration,
    /// What a page looks at first, in place of the whole pattern.
    pub rect: Option<Rect>,
    /// A generation to jump to at once.
    pub goal: Option<BigUint>,
    /// The file that the pattern came from. The page calls it so if it has no name of its own.
    pub file_name: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        let (reading, step) = (ReadOptions::default().marks(true), 1_u8.into());
        Self {
            port: 0,
            reading,
            plays: false,
            step,
            delay: Duration::ZERO,
            rect: None,
            goal: None,
            file_name: None,
        }
    }
}

/// What every request can reach.
struct Shared {
    access: Access,
    inbox: Arc<Inbox>,
    status: watch::Receiver<Arc<Status>>,
    first_rect: Option<Rect>,
    /// For uploads and downloads, and for frames. Both are cancelled when the server closes.
    limits: Limits,
    frame_limits: Limits,
    /// One frame is drawn at a time, so that each has all of that memory.
    drawing: tokio::sync::Mutex<()>,
}

/// A viewer that listens on the loopback address. Dropping it ends it, and loses its edits.
pub struct Server {
    shared: Arc<Shared>,
    port: u16,
    closing: CancelHandle,
    /// Taken when it closes.
    threads: Option<(oneshot::Sender<()>, JoinHandle<()>, JoinHandle<Editor>)>,
}

impl Server {
    /// Serves a copy of `universe`, with its settings and within its memory limit. Its deadline and its
    /// handle do not stop the server.
    ///
    /// # Errors
    /// If the port is taken, or a thread cannot be started. An [`Error`](crate::Error) is inside the [`io::Error`].
    pub fn start(universe: &Universe, options: Options) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, options.port))?;
        let (port, closing) = (listener.local_addr()?.port(), CancelHandle::new());
        let whole = universe.limits().unstoppable();
        let (memory, inbox) = (whole.memory_limit(), Arc::new(Inbox::default()));
        let overhead = whole.reserve(OVERHEAD + memory / THREADS_SHARE)?;
        let for_frames = (memory / FRAMES_SHARE).min(MOST_FOR_FRAMES);
        let limits =
            whole.part(memory - overhead.bytes() - for_frames.min(memory - overhead.bytes()));

        let first_rect = options.rect.clone();
        let (player, status) = Player::new(universe, &limits, inbox.clone(), options)?;
        let shared = Arc::new(Shared {
            access: Access::new()?,
            inbox,
            status,
            first_rect,
            limits: limits.cancel_handle(closing.clone()),
            frame_limits: whole.part(for_frames).cancel_handle(closing.clone()),
            drawing: Default::default(),
        });
        let (quit, serving) = http::serve(listener, shared.clone())?;
        let playing = thread::Builder::new().stack_size(8 << 20).spawn(move || {
            let _overhead = overhead;
            player.run()
        })?;
        Ok(Self { shared, port, closing, threads: Some((quit, serving, playing)) })
    }

    /// The address of the page. It carries the token, so whoever knows it can see and edit the pattern.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.shared.access.token())
    }

    /// An address that leads to the page once. Start a browser with this one, as other users of the
    /// machine can read a program's arguments.
    pub fn launch_address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.shared.access.launch_token())
    }

    /// Whether it still works. Only a fault in lifejump ends it early, and [`Self::close`] then panics.
    pub fn is_running(&self) -> bool {
        self.threads
            .as_ref()
            .is_some_and(|(_, http, player)| !http.is_finished() && !player.is_finished())
    }

    /// A copy of the generation that the page shows, which counts against `limits`.
    pub fn to_document(&self, limits: &Limits) -> Result<Document> {
        let snapshot = self.shared.status.borrow().snapshot.clone();
        let cells = snapshot.pattern.copy_within(limits)?;
        Ok(Document::new(cells, snapshot.metadata.clone()))
    }

    /// Stops any jump, makes the edits that are waiting, and gives the editor.
    pub fn close(mut self) -> Editor {
        let ending = self.end().expect("only this and `drop` end it");
        ending.unwrap_or_else(|fault| panic::resume_unwind(fault))
    }

    fn end(&mut self) -> Option<thread::Result<Editor>> {
        let (quit, serving, playing) = self.threads.take()?;
        self.closing.cancel();
        drop(quit);
        // A fault there must not cost the edits.
        let _ = serving.join();
        self.shared.inbox.close();
        Some(playing.join())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.end();
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Server(port {})", self.port)
    }
}
