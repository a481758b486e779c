//! `show`: one generation as text.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use lifejump::render::Scene;
use lifejump::{Rect, Universe};

use crate::args::{self, Evolve};
use crate::frame::{self, Style, TextFrame, TextOptions};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;

/// The most columns and lines that `run` gives to its picture.
const THUMBNAIL: (u32, u32) = (64, 16);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifejump show gosper-gun -g 100
  lifejump show acorn -g 5206 --style braille
  lifejump show gosper-gun -g 10^100 --rect 0,0,80,40
  lifejump show r-pentomino -g 100 --envelope
  lifejump show glider --torus 10x10 -g 2^64 --style matrix")]
pub struct Args {
    #[arg(help = args::PATTERN_HELP)]
    pattern: OsString,

    /// How to draw [default: blocks, or ascii if the locale is not UTF-8]
    #[arg(long)]
    style: Option<Style>,

    /// Show these cells [default: all the live ones, or the whole of a finite grid]
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Fit a screen of this many columns and lines [default: the terminal's, or 100x54]
    #[arg(long, value_name = "WxH", value_parser = args::dimensions)]
    size: Option<(u32, u32)>,

    #[arg(long, help = args::ENVELOPE_HELP, conflicts_with = "checkpoint")]
    envelope: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut options = TextOptions::detect(args.style);
    options.size = args.size.unwrap_or(options.size);
    options.colour &= !args.evolve.json;

    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    frame::check_size(args.rect.as_ref().or(loaded.edges().as_ref()), options)?;
    if args.envelope {
        loaded.advance_envelope()?;
    }
    loaded.advance()?;
    session.killable(|| {
        let scene = loaded.universe.scene(args.evolve.fold(), options.size)?;
        let frame = TextFrame::new(&scene, args.rect.as_ref().or(scene.extent()), options)?;
        if args.evolve.json {
            return frame.print_json(&session);
        }
        frame.print()?;
        // A matrix is data, which a caption would spoil.
        if options.style == Style::Matrix { Ok(()) } else { text::print(frame.caption()) }
    })?;
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}

/// A small picture without a caption or a final newline; empty if there is nothing to draw.
pub fn thumbnail(universe: &Universe) -> String {
    let mut options = TextOptions::detect(None);
    options.size = (options.size.0.min(THUMBNAIL.0), options.size.1.min(THUMBNAIL.1));
    let (scene, mut lines) = (Scene::new(universe), Vec::new());
    // The report stands without the picture.
    if let Ok(frame) = TextFrame::new(&scene, scene.extent(), options) {
        let _ = frame.write_lines(&mut lines, ["", "\n", ""]);
    }
    String::from_utf8_lossy(&lines).into()
}
