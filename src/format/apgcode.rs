//! Files that hold one apgcode, such as `xq4_153`. [`crate::apgcode`] explains the spelling.
//!
//! With more than two states there is a layer after each `_`, which is one bit of each cell's number.

use std::collections::BTreeMap;

use super::builder::DocumentBuilder;
use super::document::Metadata;
use super::error::{ReadError, Result, WriteError, WriteResult};
use super::kind::Format;
use super::sink::Sink;
use super::source::Source;
use super::text::{after, filled_lines, quote, quote_first, split_while};
use crate::Pattern;
use crate::apgcode::{self, Cell, DIGITS, Offset, Period};
use crate::pattern::Tree;

const MAX_CELLS: u32 = 10_000;
const MAX_SIDE: u32 = 10_000;
const MAX_PERIOD: usize = 10_000;
/// The most cells in all phases together.
const MAX_PHASE_CELLS: usize = 500_000;

/// Whether a trimmed line is one word that starts like an apgcode, of a kind with cells or not.
pub(crate) fn resembles(line: &[u8]) -> bool {
    let numbered =
        ["xs", "xp", "xq", "yl"].iter().find_map(|kind| after(line, kind)).is_some_and(|rest| {
            let (number, rest) = split_while(rest, |byte| byte.is_ascii_digit());
            !number.is_empty() && rest.starts_with(b"_")
        });
    let named = ["zz_", "ov_"].iter().any(|kind| after(line, kind).is_some());
    (numbered || named) && !line.iter().any(u8::is_ascii_whitespace)
}

/// The prefix is checked where that needs no rule.
pub(super) fn read(source: &Source, document: &mut DocumentBuilder) -> Result<Tree> {
    let mut data = filled_lines(source.text()).filter(|line| !b"#!".contains(&line[0]));
    let code = data.next().ok_or_else(|| ReadError::invalid("there is no apgcode in it"))?;
    let mut other = Some(code).filter(|code| !resembles(code)).or(data.next());
    if let Some(second) = other.take_if(|line| resembles(line)) {
        document.second_pattern(source.place_of(second), true)?;
    }
    if let Some(other) = other {
        let cause = "expected one apgcode, such as xq4_153, and nothing else";
        return Err(source.error_at(other, cause));
    }
    let refuse =
        |part, reason: &str| source.error_at(part, format!("the apgcode {} {reason}", quote(code)));
    let (prefix, rest) = split_while(code, |byte| byte != b'_');
    if after(prefix, "x").is_none() {
        let reason = "names a kind of growth and holds no cells; expected xs, xp or xq";
        return Err(refuse(code, reason));
    }

    // A character is up to five cells, which pass through a map and two lists.
    let _memory = document.store.budget().reserve(code.len().saturating_mul(5 * 96))?;
    let mut numbers = BTreeMap::<Offset, u32>::new();
    let (mut x, mut y, mut layer, mut rest) = (0, 0, 0, &rest[1..]);
    let value = |text: &[u8]| match text.first() {
        None => Err("is truncated: y needs one more character".to_string()),
        Some(byte) => (DIGITS.iter().position(|digit| *digit == byte.to_ascii_lowercase()))
            .ok_or_else(|| format!("has {}; expected a digit or a letter", quote_first(text))),
    };
    while !rest.is_empty() {
        if let Some(later) = rest.strip_prefix(b"_") {
            if layer + 1 == u32::BITS {
                return Err(refuse(rest, "has too many layers"));
            }
            (x, y, layer, rest) = (0, 0, layer + 1, later);
            continue;
        }
        match value(rest).map_err(|reason| refuse(rest, &reason))? {
            column @ ..32 => {
                for row in (0..5).filter(|row| column >> row & 1 == 1) {
                    *numbers.entry((x, y + row)).or_default() |= 1 << layer;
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
    let population = numbers.len();
    if population == 0 {
        return Err(refuse(code, "has no cells"));
    }
    let promised = after(prefix, "xs").map(String::from_utf8_lossy);
    if promised.is_some_and(|promised| promised.parse() != Ok(population)) {
        let reason = format!("has {population} cells, which is not its number after xs");
        return Err(refuse(code, &reason));
    }
    document.resolve_rule()?;
    document.begin_cells();
    let numbering = document.metadata.rule.numbering();
    let states = numbers.values().map(|&number| document.state(numbering.state(number)?));
    let states: Result<Vec<_>, _> = states.collect();
    let states =
        states.map_err(|cause| refuse(code, &format!("does not fit its rule: {cause}")))?;
    let (cells, states): (Vec<_>, Vec<_>) =
        numbers.into_keys().zip(states).filter(|it| it.1 > 0).unzip();
    let states = if states.iter().all(|&state| state == 1) { &[] } else { &states[..] };
    Ok(Tree::from_small_cells(&mut document.store, &cells, states)?)
}

/// The prefix states a period, so the cells are stepped to find it.
pub(super) fn write(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let unfit = |reason: &str| WriteError::unfit(Format::Apgcode, reason);
    let bounds = pattern.bounds().ok_or_else(|| unfit("there is none for an empty pattern"))?;
    let side = (&bounds.width).max(&bounds.height);
    if *side > MAX_SIDE.into() || pattern.population() > MAX_CELLS.into() {
        let reason = format!("the limit is {MAX_CELLS} live cells, {MAX_SIDE} cells across");
        return Err(unfit(&reason));
    }
    let mut first = Vec::new();
    pattern.for_each_run(&bounds, &sink.budget, |y, run, state| {
        first.extend(run.map(|x| Cell { x: x as i64, y: y as i64, state }));
        Ok::<_, WriteError>(())
    })?;
    first.sort_unstable();
    let no_object = |reason: &str| {
        unfit(&format!("that names a still life, oscillator or spaceship, and this {reason}"))
    };
    let (mut total, mut memory) = (first.len(), sink.budget.charge(0));
    let period = apgcode::find_period(&metadata.rule, first, |phases, next| {
        // At a long range the search can take minutes, and so must be stoppable.
        if metadata.rule.range() > 1 {
            pattern.limits().check()?;
        }
        total += next.len();
        if phases.len() >= MAX_PERIOD || total > MAX_PHASE_CELLS {
            return Err(no_object(&format!("did not recur in {} generations", phases.len())));
        }
        memory.resize(memory.bytes() + 2 * size_of_val(next) + size_of::<Vec<Cell>>())?;
        Ok(true)
    })?;
    let Period { phases, shift } = period.ok_or_else(|| no_object("dies"))?;
    let spelling = apgcode::best_spelling(&phases, &metadata.rule);
    Ok(sink.line(format_args!("x{}_{spelling}", apgcode::prefix(&phases, shift != (0, 0))))?)
}
