//! `view`: the viewer in the browser.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::process::ExitCode;
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use lifejump::view::{Options, Server};
use lifejump::{BigUint, Error, Pattern, Rect, Universe};

use crate::args::{self, Evolve};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{files, text};

/// How often signals and the time limit are looked at.
const TICK: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(
    after_help = "The first line of output is the page's address. It works only on this machine, or \
through a tunnel. In the page, ? lists the keys. Ctrl-C here ends the viewer.

Examples:
  lifejump view gosper-gun
  lifejump view
  lifejump view gemini.mc.gz --memory 8GiB --no-open --port 8123"
)]
#[command(mut_arg("fold", |arg| arg.hide(true)))]
#[command(mut_arg("json", |arg| arg.hide(true)))]
#[command(mut_arg("checkpoint", |arg| arg.help("Save the state here, as macrocell, on leaving")))]
#[command(mut_arg("checkpoint_every", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(help = args::PATTERN_HELP, default_value = "empty")]
    pattern: OsString,

    /// The port to listen on [default: any that is free]
    #[arg(long)]
    port: Option<u16>,

    /// Print the address, and start no browser
    #[arg(long)]
    no_open: bool,

    /// Play as soon as the page opens
    #[arg(long, overrides_with = "paused")]
    play: bool,

    /// Do not play until asked to; this is the default
    #[arg(long, hide_short_help = true)]
    paused: bool,

    /// The generations from one frame to the next
    #[arg(long, value_name = "N", value_parser = args::positive, default_value = "1")]
    step: BigUint,

    /// The time from one frame to the next [default: the screen's rate]
    #[arg(long, value_name = "DURATION", value_parser = args::duration)]
    delay: Option<Duration>,

    /// Look at these cells first [default: the whole pattern]
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true)]
    rect: Option<Rect>,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    ensure!(args.evolve.fold.is_none(), "a folded view cannot be edited; use --torus, or `watch`");
    ensure!(!args.evolve.json, "`view` prints only its address, and has no --json");
    args.evolve.keep_marks();
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let mut options = Options::default();
    (options.port, options.reading) = (args.port.unwrap_or(0), session.reading());
    (options.plays, options.delay) = (args.play, args.delay.unwrap_or_default());
    (options.step, options.rect) = (args.step.clone(), args.rect.clone());
    options.goal = Some(loaded.target.clone());
    let is_file = std::path::Path::new(&args.pattern).is_file();
    options.file_name = std::path::Path::new(&args.pattern)
        .file_name()
        .filter(|_| is_file)
        .map(|it| it.to_string_lossy().into());

    let server = Server::start(&loaded.universe, options).map_err(|error| match error.kind() {
        ErrorKind::AddrInUse | ErrorKind::PermissionDenied => {
            anyhow!(
                "cannot listen on port {}: {error}; choose another with --port",
                args.port.unwrap_or(0)
            )
        }
        _ => error.downcast::<Error>().map_or_else(Into::into, Into::into),
    })?;
    loaded.universe = Universe::new(Pattern::new());
    text::print(server.address())?;
    if !args.no_open
        && let Err(error) = open::that_detached(server.launch_address())
    {
        session.warn(format_args!("no browser could be started ({error}); open the address above"));
    }
    if !args.evolve.quiet {
        text::note("the viewer runs until Ctrl-C");
    }

    let ending = loop {
        match session.limits().check() {
            Ok(()) if server.is_running() => thread::sleep(TICK),
            outcome => break outcome.err().unwrap_or(Error::Cancelled),
        }
    };
    let mut editor = server.close();
    if args.evolve.checkpoint.is_none() || editor.unsaved().any_elsewhere() {
        files::rescue_edits(&mut editor, "view");
    }
    loaded.universe = editor.into_universe().with_settings(session.settings());
    Err(if args.evolve.checkpoint.is_some() { loaded.stop(ending) } else { ending.into() })
}
