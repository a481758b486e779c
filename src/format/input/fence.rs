//! The fences that forums and Markdown put around a pattern: `[code]` tags, or three backticks.

use memchr::{memchr, memchr_iter, memchr2_iter, memmem};

use super::Source;
use crate::format::text::{after, first_line};

pub(super) enum Fence {
    Tags,
    Backticks,
}

/// The first fence that opens on `line`, and the index just after its opening.
pub(super) fn opening(line: &[u8]) -> Option<(Fence, usize)> {
    memchr2_iter(b'[', b'`', line).find_map(|start| {
        let rest = &line[start..];
        if let Some(tag @ [b']' | b'=', ..]) = after(rest, "[code") {
            let end = memchr(b']', &tag[..tag.len().min(80)])?;
            return Some((Fence::Tags, start + "[code".len() + end + 1));
        }
        let ticks = rest
            .starts_with(b"```")
            .then(|| rest.iter().take_while(|&&byte| byte == b'`').count())?;
        let word = rest[ticks..].trim_ascii();
        let names_language = word.iter().all(u8::is_ascii_alphabetic)
            && word.iter().any(|byte| !b"boxBOX".contains(byte));
        Some((Fence::Backticks, if names_language { line.len() } else { start + ticks }))
    })
}

/// Keeps only the inside of the fence that opens on the line at `start`, if it ever closes.
pub(super) fn narrow(source: &mut Source, start: usize) {
    let Some((fence, opened)) = opening(first_line(&source.text()[start..])) else { return };
    let inside = &source.text()[start + opened..];
    let length = match fence {
        Fence::Tags => {
            memchr_iter(b'[', inside).find(|&i| after(&inside[i..], "[/code]").is_some())
        }
        Fence::Backticks => memmem::find(inside, b"```"),
    };
    if let Some(length) = length {
        source.consume(start + opened);
        source.cut(length);
    }
}
