//! Files are parsed as bytes. These helpers take them apart, and make the few pieces that people
//! will see (comments, excerpts) into text that is safe to print.

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint};

/// The most digits in a number. Converting them takes quadratic time, and this is more than any
/// coordinate of the deepest tree has.
pub(super) const MAX_DIGITS: usize = 400_000;

/// The most text held at once: one line of macrocell or of RLE's header, or all of another format.
pub(super) const MAX_TEXT: usize = 1 << 30;

/// The lines of `text`, without their ends.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let mut rest = text;
    std::iter::from_fn(move || {
        let end = memchr::memchr(b'\n', rest).or((!rest.is_empty()).then_some(rest.len()))?;
        let line = &rest[..end];
        rest = &rest[rest.len().min(end + 1)..];
        Some(line)
    })
}

/// The first line of `text`, without its end.
pub(super) fn first_line(text: &[u8]) -> &[u8] {
    lines(text).next().unwrap_or(text)
}

/// The pieces of `text` between white space.
pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Whether a line is words, and can be neither damaged cells nor a setting such as a rule.
pub(super) fn is_prose(line: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() && !b"boxBOX".contains(byte);
    let letters = line.iter().filter(|byte| is_letter(byte)).count();
    letters >= 2.max(line.len() / 4) && !line.iter().any(|byte| b"$=/".contains(byte))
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

/// The characters that `bytes` stand for: UTF-8 if they are, else Latin-1 as Windows extends it.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    const FROM_0X80: &str = "€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
    let latin = |&byte: &u8| match byte {
        0x80..0xa0 => FROM_0X80.chars().nth(usize::from(byte - 0x80)).unwrap_or('?'),
        _ => char::from(byte),
    };
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(latin).collect(), Cow::Borrowed)
}

/// `text` with an escape in place of each character that could end a line or steer a terminal.
pub fn harmless(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let steers = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if steers || (character.is_control() && character != '\t') {
            safe.extend(character.escape_unicode());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// A piece of a file in quotes, shortened and safe to put in a message.
pub(super) fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 48;
    if bytes.len() <= SHOWN {
        return format!("'{}'", harmless(&decode(bytes)));
    }
    format!("'{}...'", harmless(&decode(&bytes[..character_start(bytes, SHOWN)])))
}

/// The first character of `bytes`, quoted for a message.
pub(super) fn quote_first(bytes: &[u8]) -> String {
    let character = decode(first_line(bytes)).chars().next();
    character.map_or("the end of the line".into(), |c| quote(c.to_string().as_bytes()))
}

/// The nearest index up to `index` that does not split a UTF-8 character.
pub(super) fn character_start(bytes: &[u8], index: usize) -> usize {
    let starts = |&i: &usize| bytes.get(i).is_none_or(|byte| byte & 0xc0 != 0x80);
    (index.saturating_sub(3)..=index).rev().find(starts).unwrap_or(index)
}
