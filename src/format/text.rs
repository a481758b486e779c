//! Files are parsed as bytes. These helpers take them apart, and make the few pieces that people
//! will see (comments, excerpts) into text that is safe to print.

use bstr::ByteSlice;
use num_bigint::{BigInt, BigUint};

use crate::escape::excerpt;

/// The most digits in a number. Converting them takes quadratic time, and this is more than any
/// coordinate of the deepest tree has.
pub(super) const MAX_DIGITS: usize = 400_000;

/// The most text held at once: one line of macrocell or of RLE's header, or all of another format.
pub(super) const MAX_TEXT: usize = 1 << 30;

/// The bytes that a reader takes from its input, or a writer gives to its output, at a time.
pub(super) const CHUNK: usize = 1 << 16;

/// The lines of `text` that are not blank, trimmed.
pub(super) fn filled_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

/// The first line of `text`, without its end.
pub(super) fn first_line(text: &[u8]) -> &[u8] {
    text.lines().next().unwrap_or(text)
}

/// The pieces of `text` between white space.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Splits `text` before the first byte that fails `test`.
pub(super) fn split_while(text: &[u8], test: impl Fn(u8) -> bool) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&byte| !test(byte)).unwrap_or(text.len()))
}

/// What follows `prefix`, if `text` starts with it in any letter case.
pub(super) fn after<'a>(text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
}

/// The value on a line such as `#N Glider`, if the line's first word is `key` in any letter case.
pub(super) fn value_of<'a>(line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let rest = after(line, key)?;
    rest.first().is_none_or(u8::is_ascii_whitespace).then(|| rest.trim_ascii())
}

/// Like [`value_of`], but the value may touch the key unless it starts with a small letter.
pub(super) fn setting<'a>(line: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let rest = after(line, key)?;
    (!rest.first().is_some_and(u8::is_ascii_lowercase)).then(|| rest.trim_ascii())
}

/// A decimal integer with an optional sign, or a description of what was expected.
pub(super) fn integer(text: &[u8]) -> Result<BigInt, String> {
    let digits = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    if digits.len() > MAX_DIGITS {
        return Err(format!("a number of at most {MAX_DIGITS} digits"));
    }
    let plain = digits.iter().all(u8::is_ascii_digit);
    plain.then(|| BigInt::parse_bytes(text, 10)).flatten().ok_or_else(|| "a whole number".into())
}

/// A generation count, which Golly may write with commas between thousands.
pub(super) fn generation(text: &[u8]) -> Result<BigUint, String> {
    let grouped = text.split(|&byte| byte == b',').skip(1).all(|group| group.len() == 3);
    let digits: Vec<u8> = text.iter().copied().filter(|&byte| !grouped || byte != b',').collect();
    integer(&digits)?.try_into().map_err(|_| "a number that is not negative".into())
}

/// The first `max_characters` of `bytes`, safe to print, and dots if there are more.
pub(super) fn show(bytes: &[u8], max_characters: usize) -> String {
    let enough = bytes.len().min(4 * (max_characters + 1));
    excerpt(&String::from_utf8_lossy(&bytes[..enough]), max_characters)
}

/// A piece of a file in quotes, shortened and safe to put in a message.
pub(super) fn quote(bytes: &[u8]) -> String {
    format!("'{}'", show(bytes, 48))
}

/// The first character of `bytes`, quoted for a message.
pub(super) fn quote_first(bytes: &[u8]) -> String {
    let first = first_line(bytes).char_indices().next();
    first.map_or("the end of the line".into(), |(_, end, _)| quote(&bytes[..end]))
}
