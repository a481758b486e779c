//! The options of every command that evolves a pattern.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Arg;
use lifejump::format::{Allow, Format};
use lifejump::{BigUint, Engine, Kernel, Pitch, Point};

use super::choices;
use super::in_order::{InOrder, Options};
use super::values::{
    Size, duration, folder, memory, number, point, positive, rule, size, state, threads,
};

const EVOLUTION: &str = "Evolution";
const ON_PURPOSE: &str = "Guessing and losing on purpose";
const COMPUTING: &str = "Computing";
const MESSAGES: &str = "Output";

// Not a doc comment, which clap would take for the command's description. `-h` lists only the
// commonest of these, so that they do not bury the command's own.
#[derive(Debug, Clone, clap::Args)]
pub struct Evolve {
    /// Advance by N generations: 1000, 1e9, 2^64, 10^100+7 [default: 0]
    #[arg(short, long, value_name = "N", value_parser = number)]
    #[arg(allow_hyphen_values = true, help_heading = EVOLUTION)]
    pub generations: Option<BigUint>,

    /// Advance to generation N, counting the generation stored in the file
    #[arg(long, value_name = "N", value_parser = number, conflicts_with = "generations")]
    #[arg(allow_hyphen_values = true, help_heading = EVOLUTION)]
    pub to: Option<BigUint>,

    /// Replace the file's rule: B36/S23, 345/2/4, WireWorld, FILE.rule, or with a grid, B3/S23:T100,37
    #[arg(long, value_parser = rule, help_heading = EVOLUTION)]
    pub rule: Option<String>,

    /// Look for NAME.rule in this folder (repeatable), then in those of LIFEJUMP_RULES, beside the
    /// pattern, among the built-in rules and in Golly's folders
    #[arg(long, value_name = "DIR", value_parser = folder, help_heading = EVOLUTION)]
    #[arg(hide_short_help = true)]
    pub rules: Vec<PathBuf>,

    /// Keep all the states of a History or Super rule [default: if the pattern is to be saved,
    /// lifejump saved it, or --rule names the rule]
    #[arg(long, help_heading = EVOLUTION, hide_short_help = true)]
    pub marks: bool,

    /// Drop the marks of a History or Super rule, which leaves a far quicker rule of two states
    #[arg(long, conflicts_with = "marks", help_heading = EVOLUTION, hide_short_help = true)]
    pub no_marks: bool,

    /// Evolve on a torus, where cells meet across the edges; (x,y) goes to (x mod W, y mod H)
    #[arg(long, value_name = "WxH", value_parser = size, help_heading = EVOLUTION)]
    pub torus: Option<Size>,

    /// Evolve on the plane, then wrap the result onto W by H; unlike --torus this is only a view,
    /// and cells never meet across the edges
    #[arg(long, value_name = "WxH", value_parser = size, conflicts_with = "torus")]
    #[arg(help_heading = EVOLUTION, hide_short_help = true)]
    pub fold: Option<Size>,

    #[command(flatten)]
    pub edits: InOrder<CellEdit>,

    /// The input's format, for a text that could be read in two ways
    #[arg(long, value_name = "FORMAT", value_parser = choices::formats(|_| true))]
    #[arg(help_heading = EVOLUTION, hide_short_help = true)]
    pub from: Option<Format>,

    /// Read a file that has several meanings in the likeliest, with a warning
    #[arg(long, help_heading = ON_PURPOSE, hide_short_help = true)]
    pub lenient: bool,

    /// Read only the first pattern of a file that has several
    #[arg(long, help_heading = ON_PURPOSE, hide_short_help = true)]
    pub first: bool,

    /// Fold a pattern that is larger than the torus onto it
    #[arg(long, help_heading = ON_PURPOSE, hide_short_help = true)]
    pub wrap: bool,

    /// Save, turn or combine the cells even where their states, rule or grid would be lost
    #[arg(long, help_heading = ON_PURPOSE, hide_short_help = true)]
    pub cells_only: bool,

    /// The algorithm; all give the same cells
    #[arg(long, value_parser = choices::engines(), default_value = "auto", help_heading = COMPUTING)]
    #[arg(hide_short_help = true)]
    pub engine: Engine,

    /// Check whether the pattern comes back after P generations, which spares the search for a period
    #[arg(long, value_name = "P", value_parser = positive)]
    #[arg(allow_hyphen_values = true, help_heading = COMPUTING)]
    #[arg(hide_short_help = true)]
    pub period: Option<BigUint>,

    /// The processor's vector instructions
    #[arg(long, value_parser = choices::kernels(), default_value = "auto")]
    #[arg(env = "LIFEJUMP_KERNEL", hide_env_values = true, help_heading = COMPUTING)]
    #[arg(hide_short_help = true)]
    pub kernel: Kernel,

    /// Hashlife's leaf side and step, such as 30/15, in place of those that auto finds by trial
    #[arg(long, value_name = "SIDE/STEP", help_heading = COMPUTING, hide_short_help = true)]
    pub tree_pitch: Option<Pitch>,

    /// The most threads to use [default: the cores available]
    #[arg(long, value_name = "N", value_parser = threads, help_heading = COMPUTING)]
    #[arg(hide_short_help = true)]
    pub threads: Option<NonZeroUsize>,

    /// Cap the memory of the whole process: 200M, 8GiB [default: 3/4 of what is free]
    #[arg(long, value_name = "SIZE", value_parser = memory, help_heading = COMPUTING)]
    pub memory: Option<u64>,

    /// Stop after this long, with status 3: 30s, 2h
    #[arg(long, value_name = "DURATION", value_parser = duration, help_heading = COMPUTING)]
    pub timeout: Option<Duration>,

    /// Save the state here, as macrocell: periodically, on stopping early, and at the end
    #[arg(long, value_name = "FILE", help_heading = COMPUTING)]
    #[arg(hide_short_help = true)]
    pub checkpoint: Option<PathBuf>,

    /// The time between checkpoints
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "5m")]
    #[arg(requires = "checkpoint", help_heading = COMPUTING, hide_short_help = true)]
    pub checkpoint_every: Duration,

    /// Print nodes, hit rate, collections and peak memory to standard error
    #[arg(long, help_heading = COMPUTING, hide_short_help = true)]
    pub stats: bool,

    /// Print machine-readable output
    #[arg(long, help_heading = MESSAGES)]
    pub json: bool,

    /// Print no progress or warnings
    #[arg(short, long, help_heading = MESSAGES)]
    pub quiet: bool,
}

impl Evolve {
    /// Has the marks kept unless `--no-marks` is given, for a command whose result they are part of.
    pub fn keep_marks(&mut self) {
        self.marks = !self.no_marks;
    }

    /// The width and the height of `--fold`.
    pub fn fold(&self) -> Option<(&BigUint, &BigUint)> {
        self.fold.as_ref().map(|size| (&size.width, &size.height))
    }

    /// `--wrap` and `--cells-only`.
    pub fn allow(&self) -> Allow {
        let mut allow = Allow::default();
        (allow.wrap, allow.cells_only) = (self.wrap, self.cells_only);
        allow
    }

    /// `--threads`, or one for each core.
    pub fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from)
    }
}

/// `--set`, `--clear` or `--toggle`.
#[derive(Debug, Clone)]
pub struct CellEdit {
    pub cell: Point,
    /// The new state, or `None` for the opposite of the old one.
    pub state: Option<u8>,
}

impl Options for CellEdit {
    fn options() -> Vec<Arg> {
        let option = |name, usual: Option<u8>, help| {
            let takes_state = usual == Some(1);
            let parse = move |text: &str| match text.split_once('=').filter(|_| takes_state) {
                Some((cell, given)) => Ok(Self { cell: point(cell)?, state: Some(state(given)?) }),
                None => point(text).map(|cell| Self { cell, state: usual }),
            };
            let option = Arg::new(name).long(name).help(help).help_heading(EVOLUTION);
            let option = option.hide_short_help(true);
            option
                .value_name(if takes_state { "X,Y[=K]" } else { "X,Y" })
                .value_parser(parse)
                .allow_hyphen_values(true)
        };
        vec![
            option(
                "set",
                Some(1),
                "Make a cell alive, or put it in state K, before evolving (repeatable; applied in order)",
            ),
            option("clear", Some(0), "Make a cell dead before evolving"),
            option("toggle", None, "Flip a cell before evolving"),
        ]
    }
}
