//! What a page can ask of the player, and how a refusal is worded for it.
//!
//! Coordinates and generations cross as decimal strings, as they may have any size.

use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::expression::evaluate;
use crate::format::{ReadError, WriteError};
use crate::{BigInt, Error, Point, Rect, Remedy};

/// The label of the button that takes the likeliest meaning of a doubtful file.
const OPEN_ANYWAY: &str = "“Open anyway”";

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Integer(pub BigInt);

impl<'de> Deserialize<'de> for Integer {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        evaluate(&String::deserialize(from)?).map(Self).map_err(serde::de::Error::custom)
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(super) struct Place {
    x: Integer,
    y: Integer,
}

impl From<Place> for Point {
    fn from(Place { x, y }: Place) -> Self {
        Self::new(x.0, y.0)
    }
}

#[derive(Debug, Deserialize)]
pub(super) struct Area {
    x: Integer,
    y: Integer,
    width: Integer,
    height: Integer,
}

impl From<Area> for Rect {
    fn from(Area { x, y, width, height }: Area) -> Self {
        Self::new(x.0, y.0, width.0, height.0)
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub(super) enum Intent {
    Play,
    Stop,
    /// By a step, or by one generation.
    Step {
        is_whole: bool,
        is_back: bool,
    },
    /// To the generation of an expression, or with a sign before it, by that many.
    Go {
        to: String,
    },
    Reset,
    Faster,
    Slower,
    SetStep {
        step: String,
    },
    SpeedUp {
        is_on: bool,
    },

    /// The `cells` count from `origin`. `state` is as the page shows it, so under a live background 1 is dead.
    Draw {
        origin: Place,
        cells: Vec<(i32, i32)>,
        state: u8,
        continues: bool,
    },
    Select {
        rect: Option<Area>,
    },
    SelectAll,
    Shrink,
    Clear,
    ClearOutside,
    Fill {
        density: f64,
        state: u8,
    },
    Move {
        by: Place,
    },
    Turn {
        symmetry: String,
    },
    Copy,
    Cut,
    /// Lays the clipboard, or else the `upload`, around `middle`.
    Paste {
        middle: Place,
        mode: String,
        #[serde(skip)]
        upload: Option<Upload>,
    },
    Rule {
        rule: String,
    },
    Undo,
    Redo,

    Analyze,
    Find,
    ForgetFound,
    Builtin {
        name: String,
    },
    /// The `upload` is a pattern, or a rule file for those that follow.
    Open {
        name: String,
        is_forced: bool,
        #[serde(skip)]
        upload: Option<Upload>,
    },
}

/// The bytes of a file.
pub(super) type Upload = axum::body::Bytes;

impl Intent {
    /// Whether it is still carried out when the server is closing.
    pub fn is_edit(&self) -> bool {
        use Intent::*;
        let only_looks = matches!(self, Analyze | Find | Copy);
        !only_looks && !matches!(self, Play | Step { .. } | Go { .. } | Reset)
    }

    /// Whether it does work of its own, beside the editor's.
    pub fn may_need_room(&self) -> bool {
        use Intent::*;
        matches!(self, Analyze | Find | Copy | Cut | Paste { .. } | Rule { .. } | Open { .. })
    }

    /// What the page says while it takes long.
    pub fn activity(&self) -> &'static str {
        match self {
            Self::Analyze => "Analysing",
            Self::Find => "Searching",
            Self::Open { .. } => "Opening",
            _ => "Working",
        }
    }
}

/// Why something was not done, in words for the page.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Refusal(pub String);

pub(super) type Answer = Result<Value, Refusal>;

pub(super) fn answer_json(answer: Answer) -> Value {
    match answer {
        Ok(value) => json!({"value": value}),
        Err(Refusal(error)) => json!({"can_force": error.contains(OPEN_ANYWAY), "error": error}),
    }
}

/// A message of the library's, naming the page's controls in place of its own options.
pub(super) fn for_the_page(message: impl ToString) -> String {
    Remedy::reword(&message.to_string(), |remedy| match remedy {
        Remedy::Lenient | Remedy::First => OPEN_ANYWAY,
        Remedy::RuleFolder => "LIFEJUMP_RULES. Or drop the rule file on this page",
        Remedy::Rule => "`lifejump view --rule`",
        Remedy::Each => "`lifejump run --each`",
        Remedy::Marks => "`lifejump view --marks`",
        Remedy::NoMarks => "a change to the rule of two states",
        Remedy::CellsOnly => "`lifejump edit --cells-only`",
        Remedy::Wrap => "`lifejump edit --wrap`",
        Remedy::Paste => "pasting",
    })
}

impl Refusal {
    pub fn new(cause: impl ToString) -> Self {
        Self(for_the_page(cause))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled => Self::new("stopped"),
            // The bytes that it names are those of one part of the budget.
            Error::OutOfMemory { .. } => {
                Self::new("out of memory; start the viewer with a higher memory limit")
            }
            _ => Self::new(error),
        }
    }
}

impl From<std::io::Error> for Refusal {
    fn from(error: std::io::Error) -> Self {
        error.downcast::<Error>().map_or_else(Self::new, Self::from)
    }
}

impl From<ReadError> for Refusal {
    fn from(error: ReadError) -> Self {
        if let ReadError::Pattern(cause) = error { cause.into() } else { Self::new(error) }
    }
}

impl From<WriteError> for Refusal {
    fn from(error: WriteError) -> Self {
        match error {
            WriteError::Pattern(cause) => cause.into(),
            WriteError::Io(cause) => cause.into(),
            _ => Self::new(error),
        }
    }
}
