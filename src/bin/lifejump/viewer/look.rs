//! What this terminal can show: which characters, how many of them, and whether in colour.

use std::env;
use std::io::{self, IsTerminal};

use lifejump::render::TextStyle;

/// The size of a picture that goes to a file or a pipe.
const PLAIN_SIZE: (u32, u32) = (100, 54);

/// From sparse to full, among the 256 colours. Each is legible on black and on white.
const SHADE_COLOURS: [u8; 7] = [61, 32, 37, 35, 106, 178, 208];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// Half blocks, two dots a character
    Blocks,
    /// Braille, eight dots a character
    Braille,
    /// O and . for cells, :+o*#@ for density
    Ascii,
    /// Every row as [0, 1, 0], never scaled
    Matrix,
}

impl Style {
    /// `None` for the matrix, which is not made of dots.
    pub fn text(self) -> Option<TextStyle> {
        match self {
            Self::Blocks => Some(TextStyle::Blocks),
            Self::Braille => Some(TextStyle::Braille),
            Self::Ascii => Some(TextStyle::Ascii),
            Self::Matrix => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Look {
    pub style: Style,
    /// Columns and lines of characters.
    pub size: (u32, u32),
    pub colour: bool,
}

impl Look {
    /// What suits standard output, with the user's `style` if there is one.
    pub fn detect(style: Option<Style>) -> Self {
        let terminal = io::stdout().is_terminal();
        let size = terminal.then(crossterm::terminal::size).and_then(Result::ok);
        Self {
            style: style.unwrap_or(if has_unicode() { Style::Blocks } else { Style::Ascii }),
            size: size
                .filter(|&(columns, lines)| columns > 0 && lines > 0)
                .map_or(PLAIN_SIZE, |(columns, lines)| (columns.into(), lines.into())),
            colour: terminal && variable("NO_COLOR").is_none() && !is_dumb(),
        }
    }

    /// Whether standard output is a terminal that can do more than print lines.
    pub fn has_screen() -> bool {
        io::stdout().is_terminal() && !is_dumb()
    }

    /// The colour of a zoomed-out character, if it has one.
    pub fn colour_of(&self, shade: u8) -> Option<u8> {
        let index = usize::from(shade) * SHADE_COLOURS.len() / 256;
        (self.colour && shade > 0).then_some(SHADE_COLOURS[index])
    }
}

/// The corners from the top left, in reading order, then the level side and the upright one.
pub fn border_characters(style: TextStyle) -> [char; 6] {
    match style {
        TextStyle::Ascii => ['+', '+', '+', '+', '-', '|'],
        _ => ['┌', '┐', '└', '┘', '─', '│'],
    }
}

fn has_unicode() -> bool {
    match ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable) {
        Some(locale) => locale.to_ascii_lowercase().replace('-', "").contains("utf8"),
        None => cfg!(windows),
    }
}

fn is_dumb() -> bool {
    variable("TERM").is_some_and(|name| name == "dumb")
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into())
}
