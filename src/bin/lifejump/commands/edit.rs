//! `edit`: make a pattern from others. The operations apply in the order given.
//!
//! Each is first tried on a pattern with no cells, so that a bad one is refused before the run.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use lifejump::format::{Document, Format};
use lifejump::report::Summary;
use lifejump::{BigUint, Combination, Pattern, RuleSpec, Symmetry, Universe, analysis};

use crate::args::{
    self, Evolve, Forms, InOrder, OPERATIONS, Operation, PATTERN_HELP, Placement, choices,
};
use crate::files;
use crate::loaded::Loaded;
use crate::session::Session;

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

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    args.evolve.keep_marks();
    if args.output == *"-" && args.evolve.json {
        bail!("--json needs -o FILE; for the cells as JSON use --format json");
    }
    let operands = args.operations.0.iter().filter_map(|(_, operation)| operation.operand());
    if operands.chain([&args.pattern]).filter(|&operand| operand == "-").count() > 1 {
        bail!("standard input can be only one of the patterns");
    }
    let output = files::output(&args.output, args.format, &args.evolve)?;
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let is_evolved = loaded.remaining() != BigUint::ZERO;
    let states_rule = loaded.states_rule || is_evolved;
    let as_edited = |mut document: Document| {
        (document.states_rule, document.allow) = (states_rule, args.evolve.allow());
        document
    };
    let blank = as_edited(Document::new(no_cells(&session), loaded.metadata_at_target()));
    let mut trial = Trial { blank, held: None, is_evolved, session: &session, args: &args };
    let mut steps = Vec::new();
    for (option, operation) in &args.operations.0 {
        steps.push((option, trial.prepare(operation).with_context(|| format!("--{option}"))?));
    }
    output.check(&trial.blank.metadata)?;
    loaded.advance()?;

    let mut document = as_edited(loaded.universe.into_document());
    for (option, step) in steps {
        step(&mut document).with_context(|| format!("--{option}"))?;
        document.warnings.drain(..).for_each(|warning| session.warn(warning));
    }
    let Document { pattern, metadata, .. } = &document;
    session.save(&output, pattern, metadata, is_evolved || !args.operations.0.is_empty())?;
    if args.evolve.json {
        session.print_json(Summary::new(pattern, metadata))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// An operation whose operands have been read.
type Step<'a> = Box<dyn FnOnce(&mut Document) -> lifejump::Result<()> + 'a>;

struct Trial<'a> {
    /// No cells, under the rule and on the grid that the operations so far lead to.
    blank: Document,
    /// The first pattern of a `--metafy` or a `--replace`, until the second comes.
    held: Option<Document>,
    is_evolved: bool,
    session: &'a Session,
    args: &'a Args,
}

impl<'a> Trial<'a> {
    fn prepare(&mut self, operation: &'a Operation) -> anyhow::Result<Step<'a>> {
        let Args { pitch, margin, forms, .. } = self.args;
        Ok(match operation {
            Operation::Crop(rect) => self.tried(|it| it.crop(rect))?,
            Operation::Shift(by) => self.tried(move |it| it.shift(by))?,
            Operation::ToOrigin => self.tried(|it| {
                it.shift(-&it.pattern.bounds().map(|bounds| bounds.corner()).unwrap_or_default())
            })?,
            Operation::Turn(symmetry) => self.tried(|it| it.transform(*symmetry))?,
            Operation::Renumber(generation) => {
                self.tried(|it| it.set_generation(generation.clone()))?
            }
            Operation::Back(generations) => {
                let settings = self.session.settings();
                // An empty pattern under B0 need not be periodic, so this is not tried first.
                Box::new(move |it| {
                    let universe = Universe::from_document(Document::new(
                        it.pattern.try_clone()?,
                        it.metadata.clone(),
                    ))?;
                    let earlier = analysis::before(&universe.with_settings(settings), generations)?;
                    (it.pattern, it.metadata, it.states_rule) =
                        (earlier.pattern, earlier.metadata, true);
                    Ok(())
                })
            }
            Operation::Tile { copies, pitch } => self
                .tried(|it| it.tile(copies.width.clone(), copies.height.clone(), pitch.clone()))?,
            Operation::Combine { how, other, at } => {
                let mut piece = self.piece(other, *how)?;
                if let Some(placement) = at {
                    piece.pattern = self.placed(std::mem::take(&mut piece.pattern), placement)?;
                }
                if self.is_evolved {
                    self.blank.combine(&piece, *how)?;
                    self.blank.pattern = no_cells(self.session);
                }
                Box::new(move |it| it.combine(&piece, *how))
            }
            Operation::Replace(word) => match self.held.take() {
                None => {
                    let old = self.session.open_needle(word, &self.blank.metadata.rule)?;
                    self.hold(Document::new(old, Default::default()))
                }
                Some(old) => {
                    let new = self.piece(word, Combination::Paste)?;
                    let old = forms.needle(&old.pattern, &self.blank.metadata.rule)?;
                    self.blank.check_replacement(&old, &new.pattern)?;
                    Box::new(move |it| {
                        it.share_rule(&new, Combination::Paste)?;
                        it.replace(&old, &new.pattern).map(drop)
                    })
                }
            },
            Operation::UnitCell(word) => {
                match (self.held.take(), self.session.open(word, |as_it_is| as_it_is)?) {
                    (None, off) => self.hold(off),
                    (Some(off), on) => {
                        let [blank_off, blank_on] = [&off, &on].map(|unit| {
                            let mut blank =
                                Document::new(no_cells(self.session), unit.metadata.clone());
                            blank.states_rule = unit.states_rule;
                            blank
                        });
                        self.blank.metafy(blank_off, blank_on, pitch.clone(), margin.clone())?;
                        Box::new(move |it| it.metafy(off, on, pitch.clone(), margin.clone()))
                    }
                }
            }
        })
    }

    /// An operation that reads no other pattern.
    fn tried(
        &mut self,
        step: impl Fn(&mut Document) -> lifejump::Result<()> + 'a,
    ) -> lifejump::Result<Step<'a>> {
        step(&mut self.blank)?;
        Ok(Box::new(step))
    }

    fn hold(&mut self, first: Document) -> Step<'a> {
        self.held = Some(first);
        Box::new(|_| Ok(()))
    }

    /// Reads a pattern that is to be combined with the result.
    fn piece(&mut self, word: &OsStr, how: Combination) -> anyhow::Result<Document> {
        let rule = &self.blank.metadata.rule;
        let mut given = RuleSpec::default();
        given.rule = rule.clone();
        let given = self.args.evolve.rule.is_some().then_some(given);
        let piece = self.session.open(word, |it| it.default_rule(rule.clone()).rule(given))?;
        self.blank.share_rule(&piece, how)?;
        Ok(piece)
    }

    /// `cells` turned, advanced on the plane, and moved.
    fn placed(&mut self, cells: Pattern, placement: &Placement) -> anyhow::Result<Pattern> {
        let mut piece = Document::new(cells, Default::default());
        (piece.metadata.rule, piece.allow) = (self.blank.metadata.rule.clone(), self.blank.allow);
        if placement.symmetry != Symmetry::Identity {
            piece.transform(placement.symmetry)?;
            piece.warnings.drain(..).for_each(|warning| self.session.warn(warning));
        }
        self.blank.states_rule |= placement.generations != BigUint::ZERO;
        let mut piece = Universe::from_document(piece)?.with_settings(self.session.settings());
        piece.advance(placement.generations.clone())?;
        Ok(piece.into_document().pattern.move_to(&placement.corner))
    }
}

fn no_cells(session: &Session) -> Pattern {
    let mut pattern = Pattern::new();
    pattern.set_limits(session.limits().clone());
    pattern
}
