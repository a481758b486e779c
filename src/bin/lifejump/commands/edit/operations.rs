//! The options that each name an operation. Their order matters, which clap's derive would lose.

use std::ffi::OsString;
use std::path::Path;

use clap::builder::{OsStringValueParser, TypedValueParser, ValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use lifejump::{Pattern, Point, Rect, Symmetry};

use crate::args::{self, Size};

pub const HEADING: &str = "Operations";

type SetOperation = fn(&Pattern, &Pattern) -> lifejump::Result<Pattern>;

#[derive(Clone)]
pub enum Operation {
    Crop(Rect),
    Shift(Point),
    ToOrigin,
    Turn(Symmetry),
    Tile {
        copies: Size,
        pitch: Option<Point>,
    },
    /// With `at`, the other pattern is first moved so that its bounding box starts there.
    Combine {
        how: SetOperation,
        other: OsString,
        at: Option<Point>,
    },
    Metafy {
        off: OsString,
        on: OsString,
    },
}

impl Operation {
    /// The patterns that it reads.
    pub fn operands(&self) -> Vec<&OsString> {
        match self {
            Self::Combine { other, .. } => vec![other],
            Self::Metafy { off, on } => vec![off, on],
            _ => Vec::new(),
        }
    }
}

/// Each operation with the name of its option, in the order of the command line.
pub struct Operations(pub Vec<(&'static str, Operation)>);

/// The name, value, parser and help of each option that takes one value.
fn options() -> [(&'static str, &'static str, ValueParser, &'static str); 10] {
    const PART: &str = "PATTERN[@X,Y]";
    let crop = ValueParser::new(|text: &str| args::rect(text).map(Operation::Crop));
    let shift = ValueParser::new(|text: &str| args::point(text).map(Operation::Shift));
    [
        ("crop", "X,Y,W,H", crop, "Keep only the cells in a rectangle"),
        ("shift", "X,Y", shift, "Move every cell, by any amount"),
        ("rotate", "DEGREES", rotate.into(), "Turn clockwise about (0,0): 90, 180 or 270"),
        ("flip", "AXIS", flip.into(), "Mirror: x or y negates it, diagonal swaps x and y"),
        ("tile", "CxR[@X,Y]", tile.into(), "Make C by R copies, X and Y apart [default: touching]"),
        ("paste", "PATTERN@X,Y", part(Pattern::union), "Add a pattern, with its top left at X,Y"),
        ("union", PART, part(Pattern::union), "Add the cells of a pattern, where they are"),
        ("intersect", PART, part(Pattern::intersection), "Keep only the cells of a pattern"),
        ("subtract", PART, part(Pattern::difference), "Remove the cells of a pattern"),
        ("xor", PART, part(Pattern::symmetric_difference), "Toggle the cells of a pattern"),
    ]
}

fn rotate(text: &str) -> Result<Operation, &'static str> {
    Ok(Operation::Turn(match text {
        "0" | "360" => Symmetry::Identity,
        "90" | "-270" => Symmetry::Rotate90,
        "180" | "-180" => Symmetry::Rotate180,
        "270" | "-90" => Symmetry::Rotate270,
        _ => return Err("expected 90, 180 or 270"),
    }))
}

fn flip(text: &str) -> Result<Operation, &'static str> {
    Ok(Operation::Turn(match text {
        "x" | "horizontal" => Symmetry::FlipX,
        "y" | "vertical" => Symmetry::FlipY,
        "diagonal" | "transpose" => Symmetry::Transpose,
        "antidiagonal" | "anti-transpose" => Symmetry::AntiTranspose,
        _ => return Err("expected x (left to right), y (top to bottom), diagonal or antidiagonal"),
    }))
}

fn tile(text: &str) -> Result<Operation, String> {
    let (copies, pitch) = text.split_once('@').map_or((text, None), |(a, b)| (a, Some(b)));
    Ok(Operation::Tile { copies: args::size(copies)?, pitch: pitch.map(args::point).transpose()? })
}

/// Parses `PATTERN[@X,Y]`. A file that exists is taken whole, even if its name has an `@`.
fn part(how: SetOperation) -> ValueParser {
    let parse = move |word: OsString| -> Result<Operation, String> {
        let placed = word.to_str().and_then(|text| text.rsplit_once('@'));
        Ok(match placed.filter(|_| !Path::new(&word).exists()) {
            Some((other, at)) => {
                Operation::Combine { how, other: other.into(), at: Some(args::point(at)?) }
            }
            None => Operation::Combine { how, other: word, at: None },
        })
    };
    OsStringValueParser::new().try_map(parse).into()
}

impl clap::Args for Operations {
    fn augment_args(command: Command) -> Command {
        let option = |name: &'static str, help: &'static str| {
            Arg::new(name).long(name).help(help).help_heading(HEADING).action(ArgAction::Append)
        };
        let with_values = options().map(|(name, value, parser, help)| {
            option(name, help).value_name(value).value_parser(parser).allow_hyphen_values(true)
        });
        let to_origin = option("to-origin", "Move the top left of the bounding box to (0,0)")
            .num_args(0)
            .default_missing_value("true")
            .value_parser(clap::value_parser!(bool));
        let metafy = option("metafy", "Replace each dead cell by OFF and each live one by ON")
            .value_names(["OFF", "ON"])
            .value_parser(OsStringValueParser::new());
        command.args(with_values).args([to_origin, metafy])
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Operations {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let mut placed = Vec::new();
        for (name, ..) in options() {
            let operations = matches.get_many::<Operation>(name).into_iter().flatten();
            placed.extend(places(name).zip(operations).map(|(at, it)| (at, name, it.clone())));
        }
        placed.extend(places("to-origin").map(|at| (at, "to-origin", Operation::ToOrigin)));
        let units: Vec<_> = matches.get_many("metafy").into_iter().flatten().cloned().collect();
        for (at, [off, on]) in places("metafy").step_by(2).zip(units.as_chunks().0.iter().cloned())
        {
            placed.push((at, "metafy", Operation::Metafy { off, on }));
        }
        placed.sort_by_key(|(at, ..)| *at);
        Ok(Self(placed.into_iter().map(|(_, name, operation)| (name, operation)).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
