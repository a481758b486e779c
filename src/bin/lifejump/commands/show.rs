//! `show`: one generation as text.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use lifejump::{Rect, Universe};

use crate::args::{self, Evolve};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;
use crate::viewer::{Look, Scene, Still, Style};

/// The most columns and lines that `run` gives to its picture.
const THUMBNAIL: (u32, u32) = (64, 16);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifejump show gosper-gun -g 100
  lifejump show acorn -g 5206 --style braille
  lifejump show gosper-gun -g 10^100 --rect 0,0,80,40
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

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut look = Look::detect(args.style);
    look.size = args.size.unwrap_or(look.size);
    look.colour &= !args.evolve.json;

    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    loaded.advance()?;
    session.killable(|| {
        let scene = Scene::of(&loaded.universe, args.evolve.fold.as_ref())?;
        let still = Still::new(&scene, args.rect.as_ref(), scene.extent().as_ref(), &look)?;
        if args.evolve.json {
            return text::print(still.json(&scene));
        }
        // A matrix is data, which a caption would spoil.
        let caption = (look.style != Style::Matrix).then(|| still.caption(&scene, &look));
        still.lines.iter().chain(&caption).try_for_each(text::print)
    })?;
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}

/// A small picture without a caption or a final newline; empty if there is nothing to draw.
pub fn thumbnail(universe: &Universe) -> String {
    let mut look = Look::detect(None);
    look.size = (look.size.0.min(THUMBNAIL.0), look.size.1.min(THUMBNAIL.1));
    let still = |scene: Scene| Still::new(&scene, None, scene.extent().as_ref(), &look).ok();
    Scene::of(universe, None).ok().and_then(still).unwrap_or_default().lines.join("\n")
}
