//! `render`: one or more generations as an image file.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifejump::render::{Film, ImageFormat, ImageOptions, Theme};
use lifejump::{BigUint, Rect, Universe};
use serde_json::{Value, json};

use crate::args::{self, Evolve};
use crate::files;
use crate::loaded::Loaded;
use crate::session::Session;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifejump render glider -o glider.svg --grid-lines --theme light
  lifejump render acorn -g 5206 -o acorn.png --size 1920x1080
  lifejump render acorn -g 5206 --envelope --scale 1:2 -o paths.png
  lifejump render glider --torus 10x10 --frames 9 -o sheet.png
  lifejump render gosper-gun -g 120 --frames 30 --rect -2,-2,48,32 -o gun.gif")]
pub struct Args {
    #[arg(help = args::PATTERN_HELP)]
    pattern: OsString,

    /// The image to write: .png, .svg or .gif
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Draw N generations: a GIF plays them, PNG and SVG set them side by side [default: 1, or 60
    /// for a GIF]
    #[arg(long, value_name = "N", value_parser = args::count)]
    frames: Option<u32>,

    /// The generations from one frame to the next
    #[arg(long, value_name = "N", value_parser = args::positive, default_value = "1")]
    step: BigUint,

    /// The size of the whole image, in pixels [default: to suit the pattern]
    #[arg(long, value_name = "WxH", value_parser = args::dimensions)]
    size: Option<(u32, u32)>,

    /// Pixels to cells, in place of a size: 8 or 8:1 is eight pixels a cell, and 1:8 eight cells a pixel
    #[arg(long, value_name = "N[:M]", value_parser = args::scale, conflicts_with = "size")]
    scale: Option<(u32, BigUint)>,

    /// Draw these cells [default: all that live in any frame, or the whole of a finite grid]
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// The colours
    #[arg(long, default_value = "dark", value_parser = theme())]
    theme: Theme,

    /// Draw lines between cells, if they are at least four pixels wide
    #[arg(long)]
    grid_lines: bool,

    /// Write the generation below each frame [default: for a sheet]
    #[arg(long, overrides_with = "no_labels")]
    labels: bool,

    /// Leave the labels off a sheet
    #[arg(long)]
    no_labels: bool,

    /// The frames in each row of a sheet
    #[arg(long, value_name = "N", value_parser = args::count)]
    columns: Option<u32>,

    /// How long a GIF shows each frame
    #[arg(long, value_name = "DURATION", value_parser = args::duration, default_value = "80ms")]
    delay: Duration,

    #[arg(long, help = args::ENVELOPE_HELP, conflicts_with_all = ["frames", "step", "checkpoint"])]
    envelope: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let film = film(&args)?;
    let options = &film.options;
    // A bad size or path is refused before the work; without --rect, one cell serves to check the size.
    options.size_for(args.rect.as_ref().unwrap_or(&Rect::new(0, 0, 1, 1)))?;
    files::check_writable(&args.output)?;

    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let known = args.rect.clone().or(loaded.edges()).map(|rect| options.size_for(&rect));
    let size = known.transpose()?.or(args.size);
    if let Some((width, height)) = size.filter(|_| options.format != ImageFormat::Svg) {
        // A pixel takes a byte, so this too can be refused before the work.
        drop(session.limits().reserve(width as usize * height as usize)?);
    }
    let first = loaded.target.clone();
    let mut first_two = (0..options.frames.min(2)).map(|frame| &first + &args.step * frame);
    if !args.envelope && first_two.any(|generation| loaded.background_lives_at(&generation)) {
        session.warn("where all of empty space is alive, the picture is a negative, as in Golly");
    }
    if args.envelope {
        loaded.advance_envelope()?;
    }
    loaded.advance_to(&first)?;
    if options.frames > 1 {
        loaded.hold_checkpoint();
    }
    let drawn = draw(film, &args, &session, &mut loaded.universe);
    let report = drawn.map_err(|error| loaded.stop_output(error))?;
    loaded.end();
    if args.evolve.json {
        session.print_json(report)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes the image, and returns what `--json` says of it.
fn draw(mut film: Film, args: &Args, session: &Session, universe: &mut Universe) -> Result<Value> {
    let (_showing, first) = (session.progress.show(), universe.generation().to_string());
    let (width, height) = film.prepare(universe)?;
    let write = |out: &mut dyn io::Write| film.write(out, universe).map_err(unwrapped);
    let scale = files::write_atomically(&args.output, write)?;
    Ok(json!({
        "file": args.output.to_string_lossy(),
        "width": width,
        "height": height,
        "frames": film.options.frames,
        "generation": first,
        "rect": film.rect,
        "scale": scale.to_string(),
    }))
}

fn film(args: &Args) -> Result<Film> {
    let extension = args.output.extension().unwrap_or_default().to_string_lossy();
    let format = ImageFormat::from_extension(&extension).with_context(|| {
        format!("{}: the name of an image must end in .png, .svg or .gif", args.output.display())
    })?;
    let animated = format == ImageFormat::Gif;
    let mut options = ImageOptions::new(format);
    options.frames =
        args.frames.unwrap_or(if animated && !args.envelope { Film::USUAL_GIF_FRAMES } else { 1 });
    options.size = args.size;
    options.scale.clone_from(&args.scale);
    options.columns = args.columns;
    options.delay = args.delay;
    options.theme = args.theme;
    options.grid_lines = args.grid_lines;
    let mut film = Film::new(options);
    (film.step, film.rect) = (args.step.clone(), args.rect.clone());
    film.labels = (args.labels || args.no_labels).then_some(args.labels);
    film.fold = args.evolve.fold.clone().map(|size| (size.width, size.height));
    // The true length is known only once the first generation is.
    film.options.label_length = film.has_labels().into();
    Ok(film)
}

/// The image writer wraps the library's errors, which decide the exit status.
fn unwrapped(error: io::Error) -> anyhow::Error {
    error.downcast::<lifejump::Error>().map_or_else(Into::into, Into::into)
}

fn theme() -> impl TypedValueParser<Value = Theme> {
    let names = PossibleValuesParser::new(["dark", "light"]);
    names.map(|name| if name == "light" { Theme::Light } else { Theme::Dark })
}
