//! The header line of RLE.

use crate::format::text::{after, split_while};

/// More other keys than any program writes.
const MAX_KEYS: usize = 100;

/// The parts of the line `x = 3, y = 3, rule = B3/S23`, as people and programs really write it.
pub(crate) struct Header<'a> {
    /// The size that the header claims, which may be wrong. Saturates.
    pub size: (u128, u128),
    pub rule: Option<&'a [u8]>,
    /// Any other keys with their values, such as `fps = 20`.
    pub others: Vec<(&'a [u8], &'a [u8])>,
    /// What follows on the line: the body, if line breaks were lost.
    pub rest: &'a [u8],
}

impl<'a> Header<'a> {
    /// Takes a line apart, if it is a header.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (width, rest) = size(line, "x")?;
        let (height, rest) = size(skip_separators(rest), "y")?;
        let rest = skip_separators(rest);
        let mut header = Self { size: (width, height), rule: None, others: Vec::new(), rest };
        while let Some((key, value)) = key_and_value(header.rest) {
            let rest = if key.eq_ignore_ascii_case(b"rule") && header.rule.is_none() {
                let (rule, rest) = split_rule(value);
                header.rule = (!rule.is_empty()).then_some(rule);
                rest
            } else if [&b"rule"[..], b"x", b"y"].iter().any(|own| key.eq_ignore_ascii_case(own))
                || header.others.len() == MAX_KEYS
            {
                break;
            } else {
                let (value, rest) = split_value(value);
                header.others.push((key, value));
                rest
            };
            header.rest = skip_separators(rest);
        }
        Some(header)
    }
}

/// Splits off a rule. It may hold spaces and commas, but a body always shows itself by $ or !, and
/// a further key by its =.
fn split_rule(value: &[u8]) -> (&[u8], &[u8]) {
    let (mut rule, _) = match memchr::memchr2(b'$', b'!', value) {
        Some(_) => split_while(value, |byte| !byte.is_ascii_whitespace()),
        None => value.split_at(value.len()),
    };
    let starts_key = |&comma: &usize| key_and_value(rule[comma + 1..].trim_ascii_start()).is_some();
    if let Some(comma) = memchr::memchr_iter(b',', rule).find(starts_key) {
        rule = &rule[..comma];
    }
    let (rest, rule) = (&value[rule.len()..], rule.trim_ascii_end());
    (rule.strip_suffix(b",").unwrap_or(rule), rest)
}

/// Splits off the value of another key. A comma before a number is part of it, as in `pos = 3,-4`.
fn split_value(text: &[u8]) -> (&[u8], &[u8]) {
    let ends = |&at: &usize| {
        is_separator(text[at]) && !matches!(text[at..], [b',', b'0'..=b'9' | b'-', ..])
    };
    text.split_at((0..text.len()).find(ends).unwrap_or(text.len()))
}

/// The word before a first `=`, and what follows that.
fn key_and_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = split_while(text, |byte| byte.is_ascii_alphabetic());
    assigned(rest, "").filter(|_| !key.is_empty()).map(|value| (key, value))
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
    split_while(text, is_separator).1
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';')
}
