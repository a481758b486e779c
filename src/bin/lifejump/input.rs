//! What the word `PATTERN` means. The first of these that fits wins: `-`, a file, a built-in name,
//! a soup, an apgcode, RLE text.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use lifejump::format::{self, Document, Format, Metadata, ReadOptions};
use lifejump::{Pattern, RuleSpec, catalog};

use crate::{args, files, text};

/// How alike a word and a built-in name must be, from 0 to 1, for the name to be a hint.
const ALIKE: f64 = 0.7;

/// How to read a pattern.
#[derive(Clone)]
pub struct Reading {
    /// `--from`.
    pub format: Option<Format>,
    /// `--rule`.
    pub rule: Option<RuleSpec>,
    /// See [`crate::session::library_limit`].
    pub memory_limit: usize,
    /// `--threads`.
    pub threads: usize,
}

/// Reads whatever `pattern` names.
pub fn open(pattern: impl AsRef<OsStr>, reading: &Reading) -> anyhow::Result<Document> {
    let path = Path::new(&pattern);
    let found = path.symlink_metadata().map_err(|error| error.kind());
    if path == "-" || (found.is_ok() && !path.is_dir()) {
        return files::read(path, &reading.options());
    }
    let word = path.to_string_lossy();
    ensure!(!word.is_empty(), "PATTERN is an empty word; for no cells, the name is 'empty'");
    if let Some(entry) = catalog::find(&word) {
        let options = Reading { format: None, ..reading.clone() }.options();
        return format::read(entry.rle().as_bytes(), &options).context(entry.name());
    }
    if let Some(recipe) = word.strip_prefix("soup:") {
        return soup(recipe, reading).with_context(|| text::printable(&word));
    }
    if is_apgcode(&word) || is_rle(&word) {
        let read = format::read(word.as_bytes(), &reading.options());
        return read.context("the pattern on the command line");
    }
    match found {
        Err(ErrorKind::NotFound) => Err(unknown(&word)),
        _ => files::read(path, &reading.options()),
    }
}

impl Reading {
    fn options(&self) -> ReadOptions {
        ReadOptions::default()
            .format(self.format)
            .rule(self.rule.clone())
            .memory_limit(self.memory_limit)
            .threads(self.threads)
    }
}

/// `WxH[:SEED[:DENSITY]]`.
fn soup(recipe: &str, reading: &Reading) -> anyhow::Result<Document> {
    const USAGE: &str = "write soup:WxH[:SEED[:DENSITY]], such as soup:64x64:7:0.35";
    let mut parts = recipe.splitn(3, ':');
    let size = args::size(parts.next().unwrap_or_default()).map_err(|_| anyhow!(USAGE))?;
    let (Ok(width), Ok(height)) = (size.width.try_into(), size.height.try_into()) else {
        bail!("the soup is too large");
    };
    let seed = args::number(parts.next().unwrap_or("0")).ok().and_then(|n| n.try_into().ok());
    let seed = seed.with_context(|| format!("the seed is a whole number below 2^64; {USAGE}"))?;
    let density = parts.next().unwrap_or("0.5").parse().ok().filter(|d| (0.0..=1.0).contains(d));
    let density = density.with_context(|| format!("the density is from 0 to 1; {USAGE}"))?;

    // Random cells share no nodes: each takes a bit, and its part of the tree and index.
    let needed = u64::saturating_mul(width, height) / 6;
    if needed > reading.memory_limit as u64 && density > 0.0 && density < 1.0 {
        return Err(crate::session::Stopped::out_of_memory(needed).into());
    }
    let mut metadata = Metadata::default();
    if let Some(spec) = reading.rule.clone() {
        (metadata.rule, metadata.grid) = (spec.rule, spec.grid.unwrap_or_default());
    }
    let mut pattern = Pattern::soup(width, height, seed, density)?;
    pattern.set_memory_limit(reading.memory_limit);
    Ok(Document::new(pattern, metadata))
}

fn is_apgcode(word: &str) -> bool {
    let Some((prefix, cells)) = word.split_once('_') else {
        return false;
    };
    let kind = prefix.trim_end_matches(|c: char| c.is_ascii_digit());
    // Codes that start with yl, zz or ov hold no cells, as the reader will say.
    let is_known = ["xs", "xp", "xq", "yl"].contains(&kind) && kind != prefix;
    (is_known || ["zz", "ov"].contains(&prefix))
        && cells.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Whether `word` is RLE rather than the name of a file that is missing.
fn is_rle(word: &str) -> bool {
    let is_body = word.chars().all(|c| c.is_ascii_digit() || "boBO.A$! ".contains(c));
    word.trim_end().ends_with('!') || word.contains('\n') || (is_body && word.contains('$'))
}

fn unknown(word: &str) -> anyhow::Error {
    let shown = text::printable(word);
    let mut longer = [".gz", ".rle", ".mc", ".mc.gz"].into_iter();
    if let Some(ending) = longer.find(|ending| Path::new(&format!("{word}{ending}")).is_file()) {
        return anyhow!("{shown}: no such file; did you mean {shown}{ending}?");
    }
    let stem = Path::new(word).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let likeness = |name: &str| match name.split('-').any(|part| part == stem) {
        true => 1.0,
        false => strsim::jaro(&stem, name),
    };
    let names = catalog::all().iter().rev().map(|entry| (likeness(entry.name()), entry.name()));
    let (likeness, nearest) = names.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are patterns");
    match (word.contains(['.', '/', '\\']), likeness) {
        (true, 1.0) => anyhow!("{shown}: no such file; did you mean the built-in '{nearest}'?"),
        (true, _) => anyhow!("{shown}: no such file"),
        (false, ALIKE..) => {
            anyhow!("{shown}: no such file or built-in pattern; did you mean '{nearest}'?")
        }
        (false, _) => anyhow!(
            "{shown}: no such file or built-in pattern; the nearest name is '{nearest}', \
             and `lifejump patterns` lists them all"
        ),
    }
}
