//! Zip archives, in which a pattern travels with its rule files. Nothing is unpacked to disk.

use std::io::{Cursor, Read};
use std::sync::Arc;

use zip::ZipArchive;

use super::detect::{self, Likeness};
use super::document::Document;
use super::error::{ReadError, Result};
use super::gzip;
use super::kind::Format;
use super::options::ReadOptions;
use super::rules::{RuleText, split_extension};
use super::source::Source;
use super::text::{CHUNK, MAX_TEXT};
use crate::escape::excerpt;
use crate::rule::MAX_RULE_FILE;
use crate::{Error, Limits};

/// What the index of an archive takes for each member, besides its name.
const BYTES_PER_MEMBER: usize = 512;
/// A message lists no more members than this.
const MAX_LISTED: usize = 40;

pub(super) fn is_zip(head: &[u8]) -> bool {
    matches!(head, [b'P', b'K', 3 | 5 | 7, 4 | 6 | 8, ..])
}

/// Gives `read_member` the member that the options name, or else the only pattern.
pub(super) fn read(
    input: &mut dyn Read,
    options: &ReadOptions,
    limits: &Limits,
    read_member: impl FnOnce(&mut dyn Read, &ReadOptions) -> Result<Document>,
) -> Result<Document> {
    // The index is at the end, so the whole archive is held.
    let (mut bytes, mut memory) = (Vec::new(), limits.reserve(0)?);
    loop {
        memory.grow(&mut bytes, CHUNK + 1)?;
        if input.take(CHUNK as u64).read_to_end(&mut bytes).map_err(ReadError::from_input)? == 0 {
            break;
        } else if bytes.len() > MAX_TEXT {
            return Err(Error::too_large("the zip", format!("{} GiB", MAX_TEXT >> 30)).into());
        }
    }
    let _index = limits
        .reserve(memchr::memmem::find_iter(&bytes, b"PK\x01\x02").count() * BYTES_PER_MEMBER)?;
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let names =
        (0..archive.len()).map(|index| Ok(archive.by_index_raw(index)?.name()?.replace('\\', "/")));
    let names = names.collect::<zip::result::ZipResult<Vec<String>>>().map_err(damaged)?;
    let members =
        || names.iter().map(String::as_str).enumerate().filter(|(_, name)| !is_hidden(name));
    let patterns = || {
        let mut ranked = Vec::new();
        for (index, path) in members() {
            limits.check()?;
            ranked.push((
                likeness(path, || Ok(Member(archive.by_index(index).map_err(damaged)?))),
                (index, path),
            ));
        }
        let best = ranked.iter().map(|it| it.0).max().filter(|&best| best > Likeness::None);
        Ok(ranked.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect())
    };
    let chosen = choose(members().collect(), patterns, options.member.as_deref())?;

    let mut options = options.clone();
    let mut room = MAX_RULE_FILE;
    for (index, path) in members() {
        if split_extension(path).is_some() {
            let member = Member(archive.by_index(index).map_err(damaged)?);
            let file = RuleText::read(last_part(path), excerpt(path, 200), member, limits)?;
            let too_large = || {
                Error::too_large(
                    "the text of the zip's rules",
                    format!("{} MiB", MAX_RULE_FILE >> 20),
                )
            };
            room = room.checked_sub(file.text.len()).ok_or_else(too_large)?;
            options.rules.packed.push(Arc::new(file));
        }
    }
    // A rule file in the pattern's own folder goes before one of the same name elsewhere.
    let folder = folder_of(&names[chosen]);
    options.rules.packed.sort_by_key(|file| (folder_of(&file.origin) != folder, file.kind));
    read_member(&mut Member(archive.by_index(chosen).map_err(damaged)?), &options)
}

/// A member, whose failures to unpack are those of the content and not of the input.
struct Member<R>(R);

impl<R: Read> Read for Member<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).map_err(|error| std::io::Error::other(damaged(error)))
    }
}

fn damaged(cause: impl ToString) -> ReadError {
    ReadError::invalid(format!("the zip cannot be read: {}", excerpt(&cause.to_string(), 200)))
}

fn folder_of(path: &str) -> &str {
    &path[..path.len() - last_part(path).len()]
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Folders, and what macOS adds.
fn is_hidden(path: &str) -> bool {
    path.ends_with('/') || path.starts_with("__MACOSX/") || last_part(path).starts_with('.')
}

/// How much a member is like a pattern. Its content decides, unless its extension is telling.
fn likeness<R: Read>(path: &str, open: impl FnOnce() -> Result<R>) -> Likeness {
    const OTHERS: [&str; 8] = ["png", "lua", "py", "pl", "html", "htm", "colors", "icons"];
    let name = last_part(path).to_ascii_lowercase();
    let plain = name.strip_suffix(".gz").unwrap_or(&name);
    let extension = plain.rsplit_once('.').map_or("", |(_, extension)| extension);
    if OTHERS.contains(&extension) || split_extension(plain).is_some() {
        return Likeness::None;
    }
    if !["txt", "json"].contains(&extension) && Format::from_extension(extension).is_some() {
        return Likeness::Whole;
    }
    // What cannot be unpacked or is no text is no pattern that could be read.
    let judge = |member: R| {
        let limits = Limits::default();
        let mut bytes = gzip::unpack(member, gzip::SIGNATURE.len(), &limits)?.bytes;
        let mut source = Source::new(&mut bytes, &limits.budget);
        source.fetch_up_to(1).map(|()| detect::likeness(source.text()))
    };
    open().and_then(judge).unwrap_or(Likeness::None)
}

/// A member's index and its path.
type Entry<'a> = (usize, &'a str);

/// The index of the member that has the `wanted` path or last part of one, or of the only pattern.
fn choose<'a>(
    members: Vec<Entry<'a>>,
    mut patterns: impl FnMut() -> Result<Vec<Entry<'a>>>,
    wanted: Option<&str>,
) -> Result<usize> {
    let those = |test: &dyn Fn(&str) -> bool| -> Vec<_> {
        members.iter().copied().filter(|(_, path)| test(path)).collect()
    };
    let found = match wanted {
        Some(wanted) if members.iter().any(|(_, path)| *path == wanted) => {
            those(&|path| path == wanted)
        }
        Some(wanted) => those(&|path| last_part(path) == wanted),
        None => patterns()?,
    };
    let (problem, listed) = match (&found[..], wanted) {
        ([(index, _)], _) => return Ok(*index),
        ([], Some(wanted)) => (format!("has no member '{}'", excerpt(wanted, 200)), patterns()?),
        ([], None) => {
            ("has no pattern file (export a spreadsheet as CSV)".into(), those(&|_| true))
        }
        _ => (format!("has {} patterns", found.len()), found),
    };
    let lines =
        listed.iter().take(MAX_LISTED).map(|(_, path)| format!("\n  {}", excerpt(path, 200)));
    let more = if listed.len() > MAX_LISTED { "\n  ..." } else { "" };
    let list: String = lines.chain([more.into()]).collect();
    let advice = if list.is_empty() { "" } else { "; name one of these, as in FILE.zip:MEMBER" };
    Err(ReadError::invalid(format!("the zip {problem}{advice}{list}")))
}
