//! The formats, their names and their file extensions.

use std::fmt;
use std::str::FromStr;

/// A file format. It displays as, and parses from, a short name such as `rle` or `macrocell`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// Run-length encoded rows, with Golly's extension for position and generation.
    Rle,
    /// Golly's quadtree format, which holds a pattern of any size.
    Macrocell,
    /// A picture drawn in `.` and `O`.
    Plaintext,
    /// Life 1.05: placed blocks of `.` and `*`. Read only.
    Life105,
    /// Life 1.06: one `x y` a line.
    Life106,
    /// Mirek's Cellebration. Read only.
    MCell,
    /// The name of a still life, oscillator or spaceship, such as `xq4_153`.
    Apgcode,
    /// One `x,y` a line. As a format to read, any list of coordinates.
    Csv,
    /// An array of `[x, y]` pairs. As a format to read, any list of coordinates.
    Json,
    /// Rows of 0 and 1.
    Matrix,
    /// A black-and-white PNG image, one cell a pixel. Read only.
    Png,
    /// A portable bitmap, one cell a pixel. Read only.
    Pbm,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Rle,
        Self::Macrocell,
        Self::Plaintext,
        Self::Life105,
        Self::Life106,
        Self::MCell,
        Self::Apgcode,
        Self::Csv,
        Self::Json,
        Self::Matrix,
        Self::Png,
        Self::Pbm,
    ];

    /// The format that files with this extension (without the dot, in any case) are written in.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let extension = extension.to_ascii_lowercase();
        Self::ALL.iter().copied().find(|format| format.extensions().contains(&extension.as_str()))
    }

    /// The extensions of this format's files, the usual one first.
    pub fn extensions(self) -> &'static [&'static str] {
        self.names().2
    }

    /// Whether [`write()`](super::write()) takes this format. All are read.
    pub fn is_writable(self) -> bool {
        !matches!(self, Self::Life105 | Self::MCell | Self::Png | Self::Pbm)
    }

    /// Whether this format is written with any state above 1.
    pub fn has_states(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell)
    }

    /// The name as it stands in a sentence.
    pub(super) fn title(self) -> &'static str {
        self.names().1
    }

    /// The short names of the formats that pass `test`, for a message.
    pub(super) fn list(test: impl Fn(Self) -> bool) -> String {
        let formats = Self::ALL.iter().filter(|&&format| test(format));
        formats.map(|format| format.names().0).collect::<Vec<_>>().join(", ")
    }

    fn names(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Rle => ("rle", "RLE", &["rle"]),
            Self::Macrocell => ("macrocell", "macrocell", &["mc"]),
            Self::Plaintext => ("plaintext", "plaintext", &["cells", "txt"]),
            Self::Life105 => ("life105", "Life 1.05", &[]),
            Self::Life106 => ("life106", "Life 1.06", &["lif", "life"]),
            Self::MCell => ("mcell", "MCell", &["mcl"]),
            Self::Apgcode => ("apgcode", "an apgcode", &["apgcode", "apg"]),
            Self::Csv => ("csv", "CSV", &["csv"]),
            Self::Json => ("json", "JSON", &["json"]),
            Self::Matrix => ("matrix", "a matrix", &["matrix"]),
            Self::Png => ("png", "PNG", &["png"]),
            Self::Pbm => ("pbm", "PBM", &["pbm"]),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names().0)
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    /// Takes a name or an extension, ignoring case and punctuation: `Life 1.06`, `mc`.
    fn from_str(text: &str) -> Result<Self, UnknownFormat> {
        let word = text.replace([' ', '.', '-', '_'], "").to_ascii_lowercase();
        if matches!(word.as_str(), "coordinates" | "coords" | "tsv" | "edn") {
            return Ok(Self::Csv);
        }
        let named = Self::ALL.iter().copied().find(|format| format.names().0 == word);
        named.or_else(|| Self::from_extension(&word)).ok_or_else(|| UnknownFormat(text.into()))
    }
}

/// A word that names no [`Format`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a format; the formats are {all}", all = Format::list(|_| true))]
pub struct UnknownFormat(String);
