//! From an apgcode to its cells. The prefix is checked where that needs no rule.

use crate::apgcode::DIGITS;
use crate::format::input::{CellList, Draft, Number, Result, Source};
use crate::format::text::{after, lines, quote, quote_first, split_while};
use crate::format::{Document, ReadError};

/// Whether a trimmed line is one word that starts like an apgcode, of a kind with cells or not.
pub(in crate::format) fn resembles(line: &[u8]) -> bool {
    let numbered =
        ["xs", "xp", "xq", "yl"].iter().find_map(|kind| after(line, kind)).is_some_and(|rest| {
            let (number, rest) = split_while(rest, |byte| byte.is_ascii_digit());
            !number.is_empty() && rest.starts_with(b"_")
        });
    let named = ["zz_", "ov_"].iter().any(|kind| after(line, kind).is_some());
    (numbered || named) && !line.iter().any(u8::is_ascii_whitespace)
}

pub(in crate::format) fn read(source: &Source, mut draft: Draft) -> Result<Document> {
    let is_data = |line: &&[u8]| line.first().is_some_and(|byte| !b"#!".contains(byte));
    let mut data = lines(source.text()).map(<[u8]>::trim_ascii).filter(is_data);
    let code = data.next().ok_or_else(|| ReadError::invalid("there is no apgcode in it"))?;
    if let Some(other) = Some(code).filter(|code| !resembles(code)).or(data.next()) {
        return Err(source.fault(other, "expected one apgcode, such as xq4_153, and nothing else"));
    }
    let refuse =
        |part, reason: &str| source.fault(part, format!("the apgcode {} {reason}", quote(code)));
    let (prefix, rest) = split_while(code, |byte| byte != b'_');
    if after(prefix, "x").is_none() {
        return Err(refuse(
            code,
            "names a kind of growth and holds no cells; expected xs, xp or xq",
        ));
    }

    let (mut cells, mut population) = (CellList::default(), 0u64);
    let (mut x, mut y, mut rest) = (0, 0, &rest[1..]);
    let value = |text: &[u8]| match text.first() {
        None => Err("is truncated: y needs one more character".to_string()),
        Some(b'_') => Err("has a second _, so it has more than two states".into()),
        Some(byte) => (DIGITS.iter().position(|digit| *digit == byte.to_ascii_lowercase()))
            .ok_or_else(|| format!("has {}; expected a digit or a letter", quote_first(text))),
    };
    while !rest.is_empty() {
        match value(rest).map_err(|reason| refuse(rest, &reason))? {
            column @ ..32 => {
                for row in (0..5).filter(|row| column >> row & 1 == 1) {
                    cells.add(source, &mut draft, Number::Small(x), Number::Small(y + row))?;
                    population += 1;
                }
                x += 1;
            }
            32 => x += 2,
            33 => x += 3,
            34 => {
                rest = &rest[1..];
                x += 4 + value(rest).map_err(|reason| refuse(rest, &reason))? as i64;
            }
            _ => (x, y) = (0, y + 5),
        }
        rest = &rest[1..];
    }
    if population == 0 {
        return Err(refuse(code, "has no cells"));
    }
    let promised = after(prefix, "xs").map(String::from_utf8_lossy);
    if promised.is_some_and(|promised| promised.parse() != Ok(population)) {
        return Err(refuse(
            code,
            &format!("has {population} cells, which is not its number after xs"),
        ));
    }
    let tree = cells.finish(source, &mut draft)?;
    draft.finish(tree)
}
