//! `edit`: make a pattern from others. The operations apply in the order given.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use lifejump::format::{Document, Format};
use lifejump::report::Summary;
use lifejump::{BigUint, Pattern, Symmetry, Universe};

use crate::args::{
    self, Evolve, Forms, InOrder, OPERATIONS, Operation, PATTERN_HELP, Placement, choices,
};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{files, text};

const EXAMPLES: &str = "\
The pattern is evolved first, if -g asks for that. Then the operations apply from left to right,
and each may be repeated. On a torus, cells that leave one edge come in at the other.

Examples:
  lifejump edit gosper-gun -g 10^100 --crop 0,0,1000,1000 -o near.rle
  lifejump edit glider --rotate 90 --to-origin --tile 100x100@8,8 -o fleet.mc
  lifejump edit empty --paste gosper-gun@0,0 --paste block@50,40 -o scene.rle
  lifejump edit glider --paste 'glider@9,4:flip-x:+3' -o collision.rle
  lifejump edit acorn -g 5206 --replace glider empty --orientations --phases -o ash.rle
  lifejump edit glider --torus 8 --metafy off.mc on.mc -o metaglider.mc.gz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("orientations", |arg| arg.requires("replace").help_heading(OPERATIONS)))]
#[command(mut_arg("phases", |arg| arg.requires("replace").help_heading(OPERATIONS)))]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// Where to save the result; the format follows the extension, and - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// The output's format, whatever its extension
    #[arg(long, value_parser = choices::formats(Format::is_writable))]
    format: Option<Format>,

    #[command(flatten)]
    operations: InOrder<Operation>,

    /// The distance between the unit cells of --metafy; the default suits OTCA metapixels
    #[arg(long, value_name = "N", value_parser = args::positive, default_value = "2048")]
    #[arg(requires = "metafy", help_heading = OPERATIONS)]
    pitch: BigUint,

    /// The rings of dead unit cells that --metafy adds around a pattern on the plane
    #[arg(long, value_name = "N", value_parser = args::number, default_value = "0")]
    #[arg(requires = "metafy", help_heading = OPERATIONS)]
    margin: BigUint,

    #[command(flatten)]
    forms: Forms,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.output == *"-" && args.evolve.json {
        bail!("--json needs -o FILE; for the cells as JSON use --format json");
    }
    let operands = args.operations.0.iter().filter_map(|(_, operation)| operation.operand());
    if operands.chain([&args.pattern]).filter(|&operand| operand == "-").count() > 1 {
        bail!("standard input can be only one of the patterns");
    }
    let output = files::output(&args.output, args.format)?;
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let is_new = loaded.remaining() != BigUint::ZERO || !args.operations.0.is_empty();
    loaded.advance()?;

    let (mut document, mut held) = (loaded.universe.into_document(), None);
    for (option, operation) in &args.operations.0 {
        let applied = apply(operation, &mut document, &mut held, &session, &args);
        applied.with_context(|| format!("--{option}"))?;
        document.warnings.drain(..).for_each(|warning| session.warn(warning));
    }
    let Document { pattern, metadata, .. } = &document;
    session.save(&output, pattern, metadata, is_new)?;
    if args.evolve.json {
        text::print_json(Summary::new(pattern, metadata))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// `held` is the first pattern of a `--metafy` or a `--replace`, until the second comes.
fn apply(
    operation: &Operation,
    document: &mut Document,
    held: &mut Option<Document>,
    session: &Session,
    args: &Args,
) -> anyhow::Result<()> {
    let rule = &document.metadata.rule.clone();
    let place = |piece, at: &Option<Placement>| -> anyhow::Result<Pattern> {
        let piece = session.open_piece(piece, rule)?;
        let Some(Placement { corner, symmetry, generations }) = at else { return Ok(piece) };
        let piece =
            if *symmetry == Symmetry::Identity { piece } else { piece.transform(*symmetry)? };
        let mut piece =
            Universe::new(piece).with_rule(rule.clone()).with_settings(session.settings());
        piece.advance(generations.clone())?;
        Ok(piece.into_document().pattern.move_to(corner))
    };
    match operation {
        Operation::Crop(rect) => document.crop(rect)?,
        Operation::Shift(by) => document.shift(by)?,
        Operation::ToOrigin => {
            let corner = document.pattern.bounds().map(|bounds| bounds.corner());
            document.shift(-&corner.unwrap_or_default())?;
        }
        Operation::Turn(symmetry) => document.transform(*symmetry)?,
        Operation::Tile { copies, pitch } => {
            document.tile(copies.width.clone(), copies.height.clone(), pitch.clone())?;
        }
        Operation::Combine { how: None, other, at } => {
            let piece = place(other, at)?;
            let corner = piece.bounds().map(|bounds| bounds.corner());
            document.paste(piece, corner.unwrap_or_default())?;
        }
        Operation::Combine { how: Some(how), other, at } => {
            let combined = how(&document.pattern, &place(other, at)?)?;
            document.set_pattern(combined)?;
        }
        Operation::Replace(piece) => match (held.take(), place(piece, &None)?) {
            (None, old) => *held = Some(Document::new(old, Default::default())),
            (Some(old), new) => {
                drop(document.replace(&args.forms.needle(&old.pattern, rule)?, &new)?)
            }
        },
        Operation::UnitCell(unit) => {
            match (held.take(), session.open(unit, |as_it_is| as_it_is)?) {
                (None, first) => *held = Some(first),
                (Some(off), on) => {
                    document.metafy(off, on, args.pitch.clone(), args.margin.clone())?
                }
            }
        }
    }
    Ok(())
}
