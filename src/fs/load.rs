//! What the word `PATTERN` means: a file, a built-in name, a soup, an apgcode or RLE text.

use std::env;
use std::ffi::OsStr;
use std::fs::DirEntry;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use num_traits::{Signed, ToPrimitive};

use super::atomic::{directory_of, name_of};
use super::waiting::Waiting;
use crate::expression::evaluate;
use crate::format::{self, Document, ReadError, ReadOptions, Supplier, escape_control};
use crate::{Error, Limits, Pattern, catalog};

/// How alike a word and a built-in name must be, from 0 to 1, for the name to be suggested.
const MIN_LIKENESS: f64 = 0.7;

/// Why no pattern was loaded. All the text in it is safe to print.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum LoadError {
    /// The file or text called `name` was refused, or could not be read.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Read { name: String, cause: ReadError },

    /// The soup called `name` is misspelt or too large, or making it was stopped.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Soup { name: String, cause: Error },

    /// The word names nothing. `suggestion` is a file or a built-in name that is much like it.
    #[error("{message}")]
    #[non_exhaustive]
    NotFound { message: String, suggestion: Option<String> },
}

/// Reads the file at `path`, in any [`Format`](format::Format). `FILE.zip:MEMBER` is one member of
/// a zip. A rule file is also looked for beside the file.
pub fn load(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Document, LoadError> {
    let path = path.as_ref();
    let (file, options) = match zip_and_member(path) {
        Some((zip, member)) => (zip, options.clone().member(member)),
        None => (path, options.clone()),
    };
    let options = options.rule_folder(directory_of(file));
    let document = Waiting::to_read(file, &options.limits)
        .map_err(ReadError::from)
        .and_then(|it| format::read(it, &options));
    document.map_err(|cause| LoadError::Read { name: name_of(path), cause })
}

/// The two parts of `FILE.zip:MEMBER`, unless the whole is the name of a file.
fn zip_and_member(path: &Path) -> Option<(&Path, &str)> {
    let text = path.to_str()?;
    let colon = text.to_ascii_lowercase().find(".zip:")? + ".zip".len();
    path.symlink_metadata().is_err().then(|| (text[..colon].as_ref(), &text[colon + 1..]))
}

impl ReadOptions {
    /// Also looks for rule files in the folders that the variable `LIFEJUMP_RULES` lists, and in
    /// those of Golly, if it is installed.
    #[must_use]
    pub fn installed_rules(mut self) -> Self {
        let listed = env::var_os("LIFEJUMP_RULES").unwrap_or_default();
        self.rules.folders.extend(env::split_paths(&listed).filter(|it| *it != Path::new("")));
        self.rules.installed = Some(folders_of);
        self
    }
}

/// Where Golly keeps rule files, whether or not it is installed: the user's own, then those it ships.
pub fn golly_rule_folders() -> Vec<PathBuf> {
    [Supplier::User, Supplier::Golly].into_iter().flat_map(folders_of).collect()
}

fn folders_of(supplier: Supplier) -> Vec<PathBuf> {
    const OWN: [&str; 4] = [
        ".golly",
        ".local/share/golly",
        "Library/Application Support/Golly",
        "AppData/Roaming/Golly",
    ];
    let folders: Vec<_> = match supplier {
        Supplier::User => {
            env::home_dir().iter().flat_map(|home| OWN.map(|it| home.join(it))).collect()
        }
        Supplier::Golly => {
            let shared = ["/usr/local/share/golly", "/usr/share/golly"].map(PathBuf::from);
            beside_the_program().chain(shared).chain(among_applications()).collect()
        }
    };
    folders.into_iter().map(|folder| folder.join("Rules")).collect()
}

/// On macOS and Windows, Golly is one folder that holds both its programs and its rules.
fn beside_the_program() -> impl Iterator<Item = PathBuf> {
    let programs =
        ["bgolly", "golly", "Golly"].into_iter().filter_map(|name| which::which(name).ok());
    programs.filter_map(|program| {
        let program = program.canonicalize().ok()?;
        let bundle = program.ancestors().find(|it| it.extension().is_some_and(|end| end == "app"));
        Some(bundle.unwrap_or(&program).parent()?.into())
    })
}

/// That folder is seldom on the PATH, and its name has the version.
fn among_applications() -> impl Iterator<Item = PathBuf> {
    let homes = env::home_dir().map(|home| home.join("Applications"));
    let places = env::var_os("ProgramFiles").map(PathBuf::from).into_iter().chain(homes);
    let places = places.chain(["/Applications".into()]).filter_map(|place| place.read_dir().ok());
    let is_golly =
        |entry: &DirEntry| entry.file_name().to_string_lossy().to_lowercase().starts_with("golly");
    let mut found: Vec<_> =
        places.flatten().flatten().filter(is_golly).map(|it| it.path()).collect();
    found.sort();
    found.into_iter().rev()
}

/// The pattern that `text` stands for, without looking at any file. The first of these that fits
/// is taken: a [built-in name](catalog), `soup:WxH[:SEED[:DENSITY]]`, `hashsoup:SYMMETRY:SEED`,
/// an apgcode, RLE text.
///
/// ```
/// use lifejump::fs;
///
/// let options = Default::default();
/// assert_eq!(fs::parse("glider", &options)?.pattern, fs::parse("bo$2bo$3o!", &options)?.pattern);
/// assert_eq!(fs::parse("soup:2^4x10:7:1", &options)?.pattern.population(), 160u8.into());
/// # Ok::<(), fs::LoadError>(())
/// ```
pub fn parse(text: &str, options: &ReadOptions) -> Result<Document, LoadError> {
    recognise(text, options).unwrap_or_else(|| Err(no_such_name(text, "built-in pattern")))
}

/// [`load`] if there is a file of this name, and otherwise [`parse`], for which a rule file is also
/// looked for in the working directory.
pub fn open(pattern: impl AsRef<OsStr>, options: &ReadOptions) -> Result<Document, LoadError> {
    let path = Path::new(&pattern);
    let found = path.symlink_metadata().map_err(|error| error.kind());
    if (found.is_ok() && !path.is_dir()) || zip_and_member(path).is_some() {
        return load(path, options);
    }
    let word = path.to_string_lossy();
    recognise(&word, &options.clone().rule_folder(".")).unwrap_or_else(|| match found {
        Err(ErrorKind::NotFound) => Err(no_such_file(&word)),
        // Reading says what is wrong with a directory, or with a path that cannot be followed.
        _ => load(path, options),
    })
}

/// `None` if `word` has none of the forms that [`parse`] takes.
fn recognise(word: &str, options: &ReadOptions) -> Option<Result<Document, LoadError>> {
    let read = |name: &str, text: &str, options: &ReadOptions| {
        let document = format::read(text.as_bytes(), options);
        document.map_err(|cause| LoadError::Read { name: name.into(), cause })
    };
    Some(if word.is_empty() {
        let message = "the pattern is an empty word; for no cells, the name is 'empty'".into();
        Err(LoadError::NotFound { message, suggestion: Some("empty".into()) })
    } else if let Some(entry) = catalog::find(word) {
        read(entry.name(), entry.rle(), &options.clone().format(None))
    } else if let Some((kind @ ("soup" | "hashsoup"), recipe)) = word.split_once(':') {
        let name = || escape_control(word);
        let blank = format::blank(options).map_err(|cause| LoadError::Read { name: name(), cause });
        blank.and_then(|blank| {
            let cells = if kind == "soup" { soup } else { hashsoup }(recipe, &options.limits);
            cells
                .and_then(|cells| on_its_grid(cells, blank))
                .map_err(|cause| LoadError::Soup { name: name(), cause })
        })
    } else if is_apgcode(word) || is_rle(word) {
        read("the pattern's text", word, options)
    } else {
        return None;
    })
}

/// `WxH[:SEED[:DENSITY]]`, where `N` stands for `NxN`.
fn soup(recipe: &str, limits: &Limits) -> Result<Pattern, Error> {
    const USAGE: &str = "write soup:WxH[:SEED[:DENSITY]], such as soup:64x64:7:0.35";
    let refusal = |problem: &str| Error::Unsupported(format!("{problem}{USAGE}"));
    let side = |text| {
        let side = evaluate(text).ok().filter(Signed::is_positive).ok_or_else(|| refusal(""))?;
        side.to_u64().ok_or_else(|| Error::Unsupported("the soup is too large".into()))
    };
    let mut parts = recipe.splitn(3, ':');
    let size = parts.next().unwrap_or_default();
    let (width, height) = size.split_once(['x', 'X', '×']).unwrap_or((size, size));
    let size = (side(width)?, side(height)?);
    let seed = evaluate(parts.next().unwrap_or("0")).ok().and_then(|seed| seed.to_u64());
    let seed = seed.ok_or_else(|| refusal("the seed is a whole number below 2^64; "))?;
    let density = parts.next().unwrap_or("0.5").parse().ok().filter(|d| (0.0..=1.0).contains(d));
    let density = density.ok_or_else(|| refusal("the density is from 0 to 1; "))?;

    Pattern::soup_within(size, seed, density, limits)
}

/// `SYMMETRY:SEED`.
fn hashsoup(recipe: &str, limits: &Limits) -> Result<Pattern, Error> {
    const USAGE: &str = "write hashsoup:SYMMETRY:SEED, such as hashsoup:C1:k_abc";
    match recipe.split(':').collect::<Vec<_>>()[..] {
        [symmetry, seed] if !seed.is_empty() => Pattern::hashsoup_within(symmetry, seed, limits),
        [_, _, _] => Err(Error::Unsupported(format!(
            "a range is many patterns, where one is wanted; {USAGE}"
        ))),
        _ => Err(Error::Unsupported(USAGE.into())),
    }
}

fn on_its_grid(pattern: Pattern, blank: Document) -> Result<Document, Error> {
    let grid = &blank.metadata.grid;
    if !grid.is_plane() {
        pattern.bounds().map_or(Ok(()), |bounds| grid.check_fits(&bounds))?;
    }
    Ok(Document { pattern, ..blank })
}

/// Whether `word` is an apgcode rather than the name of a file that is missing.
fn is_apgcode(word: &str) -> bool {
    format::apgcode::resembles(word.as_bytes())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `word` is RLE rather than the name of a file that is missing.
fn is_rle(word: &str) -> bool {
    let is_body = word.chars().all(|c| c.is_ascii_digit() || "boBO.A$! ".contains(c));
    let ends_body = word.split_whitespace().any(|part| part.ends_with('!'));
    let has_body = word.split_once('!').is_some_and(|(body, _)| {
        body.contains('$') || body.chars().all(|c| c.is_ascii_digit() || "bo".contains(c))
    });
    ends_body
        || (has_body && !word.contains('.'))
        || word.contains('\n')
        || (is_body && word.contains('$'))
}

fn no_such_file(word: &str) -> LoadError {
    let shown = escape_control(word);
    let mut endings = [".gz", ".rle", ".mc", ".mc.gz"].into_iter();
    let ending = endings.find(|ending| Path::new(&format!("{word}{ending}")).is_file());
    let (hint, suggestion) = match (ending, nearest_name(word)) {
        (Some(end), _) => (format!("; did you mean {shown}{end}?"), Some(shown.clone() + end)),
        _ if !word.contains(['.', '/', '\\']) => {
            return no_such_name(word, "file or built-in pattern");
        }
        (_, (1.0, name)) => (format!("; did you mean the built-in '{name}'?"), Some(name.into())),
        _ => (String::new(), None),
    };
    LoadError::NotFound { message: format!("{shown}: no such file{hint}"), suggestion }
}

fn no_such_name(word: &str, kind: &str) -> LoadError {
    let (hint, suggestion) = match nearest_name(word) {
        (MIN_LIKENESS.., name) => (format!("did you mean '{name}'?"), Some(name.into())),
        (_, name) => (format!("the nearest name is '{name}'"), None),
    };
    let message = format!("{}: no such {kind}; {hint}", escape_control(word));
    LoadError::NotFound { message, suggestion }
}

/// The built-in name that is most like `word` without its extension, and how alike they are.
fn nearest_name(word: &str) -> (f64, &'static str) {
    let stem = Path::new(word).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let likeness = |name: &str| match name.split('-').any(|part| part == stem) {
        true => 1.0,
        false => strsim::jaro(&stem, name),
    };
    let names = catalog::all().iter().rev().map(|entry| (likeness(entry.name()), entry.name()));
    names.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are patterns")
}
