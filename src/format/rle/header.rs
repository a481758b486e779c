//! The line `x = 3, y = 3, rule = B3/S23`, as people and programs really write it.

use crate::format::text::{after, split_while};

/// The parts of a header line, as slices of it.
pub(in crate::format) struct Header<'a> {
    /// The size that the header claims, which may be wrong. Saturates.
    pub width: u128,
    pub height: u128,
    pub rule: Option<&'a [u8]>,
    /// What follows on the line: the body, if line breaks were lost.
    pub rest: &'a [u8],
}

impl<'a> Header<'a> {
    /// Takes a line apart, if it is a header.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (width, rest) = size(line, "x")?;
        let (height, rest) = size(skip_separators(rest), "y")?;
        let rest = skip_separators(rest);
        let Some(value) = assigned(rest, "rule") else {
            return Some(Self { width, height, rule: None, rest });
        };
        // A rule may hold spaces and commas, but a body always shows itself by $ or !.
        let (rule, rest) = match memchr::memchr2(b'$', b'!', value) {
            Some(_) => split_while(value, |byte| !byte.is_ascii_whitespace()),
            None => value.split_at(value.len()),
        };
        let rule = rule.trim_ascii_end();
        let rule = rule.strip_suffix(b",").unwrap_or(rule);
        Some(Self { width, height, rule: Some(rule).filter(|rule| !rule.is_empty()), rest })
    }
}

/// What follows `name =`.
fn assigned<'a>(text: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let rest = after(text.trim_ascii_start(), name)?.trim_ascii_start();
    Some(rest.strip_prefix(b"=")?.trim_ascii_start())
}

fn size<'a>(text: &'a [u8], name: &str) -> Option<(u128, &'a [u8])> {
    let (digits, rest) = split_while(assigned(text, name)?, |byte| byte.is_ascii_digit());
    let append =
        |size: u128, digit: &u8| size.saturating_mul(10).saturating_add((digit - b'0').into());
    (!digits.is_empty()).then(|| (digits.iter().fold(0, append), rest))
}

fn skip_separators(text: &[u8]) -> &[u8] {
    split_while(text, |byte| matches!(byte, b' ' | b'\t' | b',' | b';')).1
}
