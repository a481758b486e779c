//! The options of `edit` that each name an operation.

use std::ffi::OsString;
use std::path::Path;

use clap::Arg;
use clap::builder::{OsStringValueParser, TypedValueParser, ValueParser};
use lifejump::{BigUint, Combination, Needle, Pattern, Point, Rect, Rule, Symmetry};

use super::in_order::Options;
use super::values::{Size, number, point, rect, size};

/// Their heading in the help.
pub const OPERATIONS: &str = "Operations";

#[derive(Clone)]
pub enum Operation {
    Crop(Rect),
    Shift(Point),
    ToOrigin,
    Turn(Symmetry),
    Back(BigUint),
    Renumber(BigUint),
    Tile {
        copies: Size,
        pitch: Option<Point>,
    },
    Combine {
        how: Combination,
        other: OsString,
        at: Option<Placement>,
    },
    /// One of the two unit cells of `--metafy`: OFF, which is always followed by ON.
    UnitCell(OsString),
    /// Likewise OLD or NEW of `--replace`.
    Replace(OsString),
}

/// A piece is turned and advanced, and then moved so that its bounding box starts at `corner`.
#[derive(Clone)]
pub struct Placement {
    pub corner: Point,
    pub symmetry: Symmetry,
    pub generations: BigUint,
}

// Which forms of an object count as its copies.
#[derive(clap::Args)]
pub struct Forms {
    /// Also take the object's rotations and reflections as copies
    #[arg(long)]
    orientations: bool,

    /// Also take its other phases as copies; it must be periodic
    #[arg(long)]
    phases: bool,
}

impl Forms {
    pub fn needle(&self, object: &Pattern, rule: &Rule) -> lifejump::Result<Needle> {
        let needle = Needle::new(object)?;
        let needle = if self.orientations { needle.in_any_orientation() } else { needle };
        if self.phases { needle.in_any_phase(rule) } else { Ok(needle) }
    }
}

impl Operation {
    /// The pattern that it reads.
    pub fn operand(&self) -> Option<&OsString> {
        match self {
            Self::Combine { other, .. } | Self::UnitCell(other) | Self::Replace(other) => {
                Some(other)
            }
            _ => None,
        }
    }
}

impl Options for Operation {
    fn options() -> Vec<Arg> {
        const PART: &str = "PATTERN[@X,Y]";
        let option = |name, help| Arg::new(name).long(name).help(help).help_heading(OPERATIONS);
        let crop = ValueParser::new(|text: &str| rect(text).map(Self::Crop));
        let shift = ValueParser::new(|text: &str| point(text).map(Self::Shift));
        let back = ValueParser::new(|text: &str| number(text).map(Self::Back));
        let renumber = ValueParser::new(|text: &str| number(text).map(Self::Renumber));
        let with_a_value = [
            ("crop", "X,Y,W,H", crop, "Keep only the cells in a rectangle"),
            ("shift", "X,Y", shift, "Move every cell, by any amount"),
            ("rotate", "DEGREES", rotate.into(), "Turn clockwise about (0,0): 90, 180 or 270"),
            ("flip", "AXIS", flip.into(), "Mirror: x or y negates it, diagonal swaps x and y"),
            (
                "tile",
                "CxR[@X,Y]",
                tile.into(),
                "Make C by R copies, X and Y apart [default: touching]",
            ),
            (
                "paste",
                "PATTERN@X,Y",
                part(Combination::Paste),
                "Add a pattern, with its top left at X,Y; after that, :rotate-90 turns it first and :+3 advances it",
            ),
            (
                "copy",
                PART,
                part(Combination::Copy),
                "Like --paste, but the dead cells of its box count too",
            ),
            ("union", PART, part(Combination::Union), "Add the cells of a pattern, where they are"),
            (
                "intersect",
                PART,
                part(Combination::Intersection),
                "Keep only the cells of a pattern",
            ),
            ("subtract", PART, part(Combination::Difference), "Remove the cells of a pattern"),
            ("xor", PART, part(Combination::SymmetricDifference), "Toggle the cells of a pattern"),
            (
                "back",
                "N",
                back,
                "Run a still life, an oscillator or a ship N generations backwards",
            ),
            ("renumber", "N", renumber, "Call this generation N, and change no cell"),
        ];
        let with_a_value = with_a_value.map(|(name, value, parser, help)| {
            option(name, help).value_name(value).value_parser(parser).allow_hyphen_values(true)
        });
        let to_origin = option("to-origin", "Move the top left of the bounding box to (0,0)")
            .num_args(0)
            .default_missing_value("true")
            .value_parser(OsStringValueParser::new().map(|_| Self::ToOrigin));
        let metafy = option("metafy", "Replace each dead cell by OFF and each live one by ON")
            .value_names(["OFF", "ON"])
            .value_parser(OsStringValueParser::new().map(Self::UnitCell));
        let replace = option(
            "replace",
            "Replace every copy of OLD by NEW, which lies relative to it as given",
        )
        .value_names(["OLD", "NEW"])
        .value_parser(OsStringValueParser::new().map(Self::Replace));
        with_a_value.into_iter().chain([to_origin, metafy, replace]).collect()
    }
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
    Ok(Operation::Tile { copies: size(copies)?, pitch: pitch.map(point).transpose()? })
}

/// `X,Y[:SYMMETRY][:+N]`, with the last two in either order.
fn placement(text: &str) -> Result<Placement, String> {
    let mut parts = text.split(':');
    let corner = point(parts.next().unwrap_or_default())?;
    let (mut symmetry, mut generations) = (None, None);
    for part in parts {
        let is_repeated = match part.strip_prefix('+') {
            Some(count) => generations.replace(number(count)?).is_some(),
            None => {
                symmetry.replace(part.parse().map_err(|error| format!("{error}, or +N"))?).is_some()
            }
        };
        if is_repeated {
            return Err("expected X,Y[:SYMMETRY][:+N], with each at most once".into());
        }
    }
    Ok(Placement {
        corner,
        symmetry: symmetry.unwrap_or(Symmetry::Identity),
        generations: generations.unwrap_or_default(),
    })
}

/// Parses `PATTERN[@X,Y...]`. A file that exists is taken whole, even if its name has an `@`.
fn part(how: Combination) -> ValueParser {
    let parse = move |word: OsString| -> Result<Operation, String> {
        let placed = word.to_str().and_then(|text| text.rsplit_once('@'));
        Ok(match placed.filter(|_| !Path::new(&word).exists()) {
            Some((other, at)) => {
                Operation::Combine { how, other: other.into(), at: Some(placement(at)?) }
            }
            None => Operation::Combine { how, other: word, at: None },
        })
    };
    OsStringValueParser::new().try_map(parse).into()
}
