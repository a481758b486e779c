//! Tells the format of a file, and narrows a text to the part that holds the pattern.
//!
//! Most text formats have a signature: a line that only they contain. The search stops at the
//! first, so a large file is not fetched whole. A text without one is told by its characters.

use std::ops::Range;

use bstr::ByteSlice;
use memchr::{memchr, memchr_iter, memchr2_iter};

use super::builder::DocumentBuilder;
use super::error::{ReadError, Result};
use super::kind::Format;
use super::rle::{self, Header};
use super::source::Source;
use super::text::{after, filled_lines, first_line, value_of, words};
use super::{apgcode, life, numbers, plaintext};

enum Signature {
    Of(Format),
    Fence,
}

/// The format of a file that starts with `head` if it is an image, or `None` if it may be text.
pub(super) fn image_format(head: &[u8]) -> Result<Option<Format>> {
    let other_kind = match head {
        [0x89, b'P', b'N', b'G', ..] => return Ok(Some(Format::Png)),
        // "P4 oscillator" may open a forum post.
        [b'P', b'1' | b'4', b'\n' | b'\r' | b' ' | b'\t', rest @ ..]
            if matches!(rest.trim_ascii_start(), [b'0'..=b'9' | b'#', ..]) =>
        {
            return Ok(Some(Format::Pbm));
        }
        [b'P', b'K', 3 | 5 | 7, ..] => "a zip within a zip (unpack it first)",
        [b'B', b'Z', b'h', ..] => "bzip2 data (unpack it first)",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "xz data (unpack it first)",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd data (unpack it first)",
        [b'G', b'I', b'F', b'8', ..] => "a GIF image",
        [0xff, 0xd8, 0xff, ..] => "a JPEG image",
        [b'B', b'M', _, _, _, 0, ..] => "a BMP image",
        [b'P', b'2' | b'3' | b'5' | b'6', b'\n' | b'\r', ..] => "a grey or colour Netpbm image",
        [b'%', b'P', b'D', b'F', ..] => "a PDF document",
        _ => return Ok(None),
    };
    Err(ReadError::not_a_pattern(other_kind))
}

/// The format of a text, and whether it has its signature. All rows of numbers count as CSV here.
/// Only RLE and macrocell leave any of the text unfetched.
pub(super) fn text_format(
    source: &mut Source,
    document: &mut DocumentBuilder,
    wanted: Option<Format>,
) -> Result<(Format, bool)> {
    let mut look_for_fences = true;
    let signature = loop {
        source.fetch_up_to(2 * source.text().len() + 1)?;
        match signature(source.text(), look_for_fences) {
            Some((line, Signature::Fence)) => {
                let start = source.offset_of(line);
                source.fetch_up_to(usize::MAX)?;
                narrow_to_fence(source, document, start)?;
                look_for_fences = false;
            }
            Some((line, Signature::Of(format))) => break Some((source.offset_of(line), format)),
            None if source.has_ended() => break None,
            None => {}
        }
    };
    refuse_other_documents(source.text())?;
    refuse_script(&source.text()[..signature.map_or(source.text().len(), |(start, _)| start)])?;
    let signature = signature.filter(|&(_, format)| wanted.is_none_or(|wanted| wanted == format));
    if let Some((start, format)) = signature {
        // Text above a signature is taken for prose, which would hide a pattern there.
        if rle::first_pattern(&source.text()[..start]).is_some() {
            document
                .second_pattern(source.place_of(&source.text()[start..]), format == Format::Rle)?;
            return Ok((Format::Rle, false));
        }
        // RLE has its comments above its header.
        if format != Format::Rle {
            source.consume(start);
        }
        if !matches!(format, Format::Rle | Format::Macrocell) {
            source.fetch_up_to(usize::MAX)?;
            life::refuse_includes(source)?;
            cut_at_second(source, document, |line| announced(line).is_some())?;
        }
        return Ok((format, true));
    }
    source.fetch_up_to(usize::MAX)?;
    life::refuse_includes(source)?;
    if data_lines(source.text()).next().is_none() {
        return Err(ReadError::invalid("there is no pattern in it, only comments"));
    }
    let format = wanted.map_or_else(|| by_characters(source, document), Ok)?;
    if format == Format::Plaintext {
        cut_at_second(source, document, |line| after(line, "!Name:").is_some())?;
    }
    Ok((format, false))
}

/// Ends the text where a line `opens` a pattern below the cells of another, if that is allowed.
fn cut_at_second(
    source: &mut Source,
    document: &mut DocumentBuilder,
    opens: impl Fn(&[u8]) -> bool,
) -> Result<()> {
    let has_cells = |line: &[u8]| !plaintext::is_comment(line) || value_of(line, "#L").is_some();
    let from_first = filled_lines(source.text()).skip_while(|line| !opens(line));
    let second = from_first.skip_while(|line| !has_cells(line)).find(|line| opens(line));
    if let Some(second) = second {
        document.second_pattern(source.place_of(second), false)?;
        source.cut(source.offset_of(second));
    }
    Ok(())
}

/// How much the start of a text is like a pattern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// It has prose above a pattern, as a README may.
    AmidProse,
    /// It is a drawing or numbers, with nothing to say so.
    Bare,
    Whole,
}

pub(super) fn likeness(text: &[u8]) -> Likeness {
    let signature = signature(text, false).map(|(line, _)| line.as_ptr());
    let is_numbers = || data_lines(text).count() > 1 && data_lines(text).all(numbers::resembles);
    let (Some(first), Ok(())) =
        (data_lines(text).next(), refuse_other_documents(text).and(refuse_script(text)))
    else {
        return if signature.is_some() && data_lines(text).next().is_none() {
            Likeness::Whole
        } else {
            Likeness::None
        };
    };
    match signature {
        Some(start) if start <= first.as_ptr() => Likeness::Whole,
        Some(_) => Likeness::AmidProse,
        None if drawing(text).is_some() || is_numbers() => Likeness::Bare,
        None => Likeness::None,
    }
}

fn signature(text: &[u8], look_for_fences: bool) -> Option<(&[u8], Signature)> {
    let mut below_comment = false;
    text.lines().map(<[u8]>::trim_ascii).find_map(|line| {
        let signature = match line.first()? {
            b'#' if !std::mem::replace(&mut below_comment, true) => Signature::Of(announced(line)?),
            b'#' | b'!' => return None,
            b'[' if after(line, "[M2]").is_some() => Signature::Of(Format::Macrocell),
            b'x' | b'X' if Header::parse(line).is_some() => Signature::Of(Format::Rle),
            _ if look_for_fences && opening_fence(line).is_some() => Signature::Fence,
            _ => return None,
        };
        Some((line, signature))
    })
}

/// The format that names itself in a first `#` line.
fn announced(line: &[u8]) -> Option<Format> {
    match after(line, "#Life").and_then(|rest| words(rest).next()) {
        Some(b"1.05") => Some(Format::Life105),
        Some(b"1.06") => Some(Format::Life106),
        _ => after(line, "#MCell").map(|_| Format::MCell),
    }
}

fn refuse_other_documents(text: &[u8]) -> Result<()> {
    let other_kind = match text.trim_ascii_start() {
        [] => return Err(ReadError::invalid("it is empty: there is no pattern in it")),
        [b'<', ..] => "an HTML page or other markup",
        text if text.starts_with(b"{\\rtf") => "rich text (save it as plain text)",
        text if after(text, "@RULE").is_some() => "a rule file (@RULE)",
        _ => return Ok(()),
    };
    Err(ReadError::not_a_pattern(other_kind))
}

/// Golly's scripts often hold RLE, which is not the pattern that they make.
fn refuse_script(text: &[u8]) -> Result<()> {
    let language = |line: &[u8]| match words(line).take(3).collect::<Vec<_>>()[..] {
        [b"local", b"function", _] | [b"local", _, b"="] | [_, b"=", b"golly()"] => Some("a Lua"),
        [b"import", b"golly" | b"glife", ..] | [b"from", b"golly" | b"glife", b"import"] => {
            Some("a Python")
        }
        [b"use", b"strict;"] => Some("a Perl"),
        _ => line.starts_with(b"#!/").then_some("a"),
    };
    let is_wordy = |line: &&[u8]| line[0].is_ascii_alphabetic() || line[0] == b'#';
    let found = filled_lines(text).filter(is_wordy).find_map(language);
    found.map_or(Ok(()), |language| Err(ReadError::not_a_pattern(&format!("{language} script"))))
}

/// The lines that are neither blank nor comments, trimmed.
fn data_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let is_data = |line: &&[u8]| line.starts_with(b"#{") || !plaintext::is_comment(line);
    filled_lines(text).filter(is_data)
}

fn by_characters(source: &mut Source, document: &mut DocumentBuilder) -> Result<Format> {
    let text = source.text();
    let starts_block = |line: &[u8]| value_of(line.trim_ascii(), "#P").is_some();
    let in_stars = |line: &[u8]| line.iter().all(|byte| b".*".contains(byte));
    if data_lines(text).all(in_stars) && text.lines().any(starts_block) {
        return Ok(Format::Life105);
    }
    let is_pair = |line: &[u8]| life::starts_with_number(line) && words(line).count() == 2;
    if filled_lines(text).any(|line| life::xlife_offset(line).is_some())
        && data_lines(text).any(is_pair)
        && data_lines(text).all(|line| is_pair(line) || in_stars(line))
    {
        return Ok(Format::Life105);
    }
    if let Some(format) = drawing(text) {
        return Ok(format);
    }
    let is_runs =
        |line: &[u8]| line.iter().all(|it| it.is_ascii_alphanumeric() || b".$! ".contains(it));
    if document.expects_states()
        && text.trim_ascii_end().ends_with(b"!")
        && data_lines(text).all(is_runs)
    {
        return Ok(Format::Rle);
    }
    let Some((part, format)) = drawing_amid_prose(source) else {
        return nearest(source);
    };
    let (above, below) = (&source.text()[..part.start], &source.text()[part.end..]);
    for line in filled_lines(above).chain(filled_lines(below)) {
        match line[0] {
            b'#' => document.hash_comment(line)?,
            _ => document.comment_or_name(line.strip_prefix(b"!").unwrap_or(line))?,
        }
    }
    source.consume(part.start);
    source.cut(part.len());
    Ok(format)
}

/// Where the drawing is, and its format, if only prose stands above and below it.
fn drawing_amid_prose(source: &Source) -> Option<(Range<usize>, Format)> {
    let text = source.text();
    let mut not_prose = data_lines(text).filter(|line| !is_prose(line) || apgcode::resembles(line));
    let first = not_prose.next()?;
    let last = not_prose.last().unwrap_or(first);
    let above = memchr::memrchr(b'\n', &text[..source.offset_of(first)]);
    let part = above.map_or(0, |end| end + 1)..source.offset_of(last) + last.len();
    let middle = &text[part.clone()];
    let format = drawing(middle)?;
    // Prose also has lines like "..." and "***", but hardly both together.
    let is_telling = format != Format::Plaintext
        || (middle.contains(&b'.') && middle.iter().any(|&byte| plaintext::is_alive(byte)));
    is_telling.then_some((part, format))
}

/// Whether a line is words, and can be neither damaged cells nor a setting such as a rule.
fn is_prose(line: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() && !b"boxBOX".contains(byte);
    let letters = line.iter().filter(|byte| is_letter(byte)).count();
    let is_row = line.find("..").is_some() && !line.contains(&b' ');
    letters >= 2.max(line.len() / 4) && !is_row && !line.iter().any(|byte| b"$=/".contains(byte))
}

/// The format that a text comes closest to. If it is faulty, that reader can say where.
fn nearest(source: &Source) -> Result<Format> {
    let data = data_lines(source.text());
    let assigns_x = |line: &&[u8]| {
        after(line, "x").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"="))
    };
    if let Some(line) = data.clone().find(assigns_x).filter(|_| source.text().contains(&b'!')) {
        return Err(source
            .error_at(line, "a faulty RLE header; expected x = WIDTH, y = HEIGHT, rule = RULE"));
    }
    let mostly = |alphabet: &[u8]| {
        let bytes = || data.clone().flatten();
        4 * bytes().filter(|byte| alphabet.contains(byte)).count() >= 3 * bytes().count()
    };
    if data.clone().any(|line| line.contains(&b'$')) && mostly(b"0123456789bo$!.ABCDEF") {
        Ok(Format::Rle)
    } else if data.clone().any(numbers::resembles) {
        Ok(Format::Csv)
    } else if mostly(b".Oo*Xx# ") {
        Ok(Format::Plaintext)
    } else {
        Err(ReadError::not_a_pattern("unrecognised text"))
    }
}

/// The format of a text that is nothing but comments and an apgcode, a picture or RLE's runs.
fn drawing(text: &[u8]) -> Option<Format> {
    let mut data = data_lines(text);
    if data.next().is_some_and(apgcode::resembles) && data.next().is_none() {
        Some(Format::Apgcode)
    } else if data_lines(text).all(plaintext::is_row) || plaintext::has_counts(text) {
        Some(Format::Plaintext)
    } else {
        is_rle_body(text).then_some(Format::Rle)
    }
}

fn is_rle_body(text: &[u8]) -> bool {
    let is_item = |byte: u8| b"0123456789 \tboBO.A$\\".contains(&byte);
    let (mut tagged_lines, mut has_runs, mut has_rows) = (0, false, false);
    for line in text.lines().map(<[u8]>::trim_ascii).filter(|line| !line.starts_with(b"#")) {
        let end = memchr(b'!', line);
        let items = &line[..end.unwrap_or(line.len())];
        if !items.iter().all(|&byte| is_item(byte)) {
            return false;
        }
        tagged_lines += usize::from(items.iter().any(|byte| b"boBO.A".contains(byte)));
        has_runs |= items.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'b' | b'B'));
        has_rows |= items.contains(&b'$');
        if let Some(end) = end {
            // Otherwise this is a faulty picture with a comment, and would be read as one row.
            return tagged_lines > 0 && (has_rows || has_runs || (tagged_lines == 1 && end > 0));
        }
    }
    tagged_lines > 0 && has_rows
}

/// Forums put `[code]` tags around a pattern, and Markdown three backticks. Of the first such fence
/// that opens on `line`, this gives the text that closes it, and the index just after its opening.
fn opening_fence(line: &[u8]) -> Option<(&'static str, usize)> {
    memchr2_iter(b'[', b'`', line).find_map(|start| {
        let rest = &line[start..];
        if let Some(tag @ [b']' | b'=', ..]) = after(rest, "[code") {
            let end = memchr(b']', &tag[..tag.len().min(80)])?;
            return Some(("[/code]", start + "[code".len() + end + 1));
        }
        let ticks = rest.strip_prefix(b"```")?.iter().take_while(|&&byte| byte == b'`').count() + 3;
        let word = rest[ticks..].trim_ascii();
        let names_language = word.iter().all(u8::is_ascii_alphabetic)
            && word.iter().any(|byte| !b"boxBOX".contains(byte));
        Some(("```", if names_language { line.len() } else { start + ticks }))
    })
}

/// Keeps only the inside of the fence that opens on the line at `start`, if it ever closes.
fn narrow_to_fence(
    source: &mut Source,
    document: &mut DocumentBuilder,
    start: usize,
) -> Result<()> {
    let Some((close, opened)) = opening_fence(first_line(&source.text()[start..])) else {
        return Ok(());
    };
    let (above, inside) = source.text().split_at(start + opened);
    let mut candidates = memchr_iter(close.as_bytes()[0], inside);
    if let Some(length) = candidates.find(|&i| after(&inside[i..], close).is_some()) {
        if let Some(other) = rle::first_pattern(above).or(rle::first_pattern(&inside[length..])) {
            document.second_pattern(source.place_of(other), false)?;
        }
        source.consume(start + opened);
        source.cut(length);
    }
    Ok(())
}
