//! Macrocell: the quadtree itself, one distinct node a line, children before parents.
//!
//! ```text
//! [M2] (any text)
//! #R B3/S23
//! #G 20
//! .*$..*$***$       node 1: 8x8 cells, row by row
//! 4 0 0 0 1         node 2: level 4, with node 1 as its south-east quarter and the rest empty
//! ```
//!
//! With more than two states there are no pictures: a node of level 1 has four states for children.
//!
//! The last node is the root. The format fixes its place: with h half its side, it covers the
//! columns -h to h-1 and the rows -h+1 to h.
//!
//! This file reads the lines, straight into the store.

mod layout;
mod nodes;
mod state_nodes;
mod write;

use layout::{Eight, FIRST_LINE, RULE_KEY, TruncationCheck, root_corner};
use nodes::{NodeTable, Nodes};
use num_bigint::BigUint;
use state_nodes::StateNodes;
pub(super) use write::write;

use super::builder::DocumentBuilder;
use super::error::Result;
use super::source::Source;
use super::text::{
    CHUNK, after, first_line, generation, quote, quote_first, setting, value_of, words,
};
use crate::Reservation;
use crate::expression::evaluate;
use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::store::MAX_LEVEL;

struct Reader<'a, 'o, N> {
    document: &'a mut DocumentBuilder<'o>,
    nodes: N,
    /// The numbers of the latest node that has them.
    last: [u32; 5],
    notes: Notes,
}

/// What the `#` lines say, besides what every format has.
struct Notes {
    check: Option<TruncationCheck>,
    /// A timeline holds several roots, and this is that of its last frame.
    frame: Option<u32>,
    /// The generation of its first frame, and the generations from one to the next.
    timeline: Option<(BigUint, BigUint)>,
    has_lifelib_numbers: bool,
    rule_file: (Vec<u8>, Reservation),
}

pub(super) fn read(source: &mut Source, document: &mut DocumentBuilder) -> Result<Tree> {
    source.whole_line()?;
    let first = first_line(source.text()).trim_ascii();
    document.is_ours = first.len() > "[M2]".len() && FIRST_LINE.as_bytes().starts_with(first);
    if after(first, "[M2]").is_some() {
        source.consume(source.offset_of(first) + first.len());
    }
    let rule_file = (Vec::new(), document.store.budget().charge(0));
    let notes =
        Notes { check: None, frame: None, timeline: None, has_lifelib_numbers: false, rule_file };
    // The lines above the nodes give the rule, and with it the kind of nodes.
    let mut reader = Reader { nodes: Nodes::new(&document.store), document, last: [0; 5], notes };
    while let length @ 1.. = source.whole_line()? {
        match source.text()[..length].trim_ascii() {
            line @ ([] | [b'#', ..]) => reader.line(source, line)?,
            _ => break,
        }
        source.consume(length);
    }
    let (rule_file, _) = &reader.notes.rule_file;
    if !rule_file.is_empty() {
        reader.document.embed_rule(&rule_file[..], !reader.document.is_ours)?;
    }
    reader.document.resolve_rule()?;
    if reader.document.begin_cells() == LeafKind::Bits {
        return reader.read_nodes(source);
    }
    let Reader { document, last, notes, .. } = reader;
    Reader { nodes: StateNodes::new(&document.store), document, last, notes }.read_nodes(source)
}

impl<N: NodeTable> Reader<'_, '_, N> {
    fn read_nodes(mut self, source: &mut Source) -> Result<Tree> {
        while source.whole_line()? > 0 {
            self.nodes.reserve(source.text().len().min(CHUNK) / 2 + 1)?;
            let taken = self.block(source)?;
            source.consume(taken);
            self.nodes.build(&mut self.document.store)?;
        }
        if let Some(cause) = self.truncation() {
            return Err(source.error_at_end(cause));
        }
        let Self { document, nodes, notes, .. } = self;
        let root = notes.frame.unwrap_or(nodes.count() as u32);
        let (root, level) = nodes.root(&mut document.store, root)?;
        let corner = if level == 0 { Default::default() } else { root_corner(level) };
        Ok(document.centred(Tree { root, level: level.max(Tree::MIN_LEVEL), corner }))
    }

    /// Reads whole lines from the start of the source, and gives the bytes taken.
    fn block(&mut self, source: &Source) -> Result<usize> {
        let (text, mut taken) = (source.text(), 0);
        while taken < CHUNK {
            let rest = &text[taken..];
            if let Some((numbers, length)) = quick_numbers(rest) {
                self.parent(source, rest, numbers)?;
                taken += length;
            } else if let Some(end) = memchr::memchr(b'\n', rest) {
                self.line(source, rest[..end].trim_ascii())?;
                taken += end + 1;
            } else {
                break;
            }
        }
        Ok(taken)
    }

    fn line(&mut self, source: &Source, line: &[u8]) -> Result<()> {
        let error = |(part, cause): LineError| source.error_at(part, cause);
        match line.first() {
            None => {}
            Some(b'.' | b'*' | b'$') => self.nodes.add_picture(picture(line).map_err(error)?),
            Some(b'0'..=b'9') => self.parent(source, line, numbers(line).map_err(error)?)?,
            Some(b'#') => self.hash_line(source, line)?,
            Some(_) => {
                let expected = "expected a macrocell node: five numbers, or a leaf of ., * and $";
                return Err(error((line, format!("found {}; {expected}", quote_first(line)))));
            }
        }
        Ok(())
    }

    /// Defines the node whose five numbers stand at the start of `text`.
    #[inline]
    fn parent(&mut self, source: &Source, text: &[u8], numbers: [u32; 5]) -> Result<()> {
        let error = |word, cause| source.error_at(words(text).nth(word).unwrap_or(text), cause);
        let [level, quarters @ ..] = numbers;
        self.last = numbers;
        if level == 1 {
            let mut corners = [0; 4];
            for (i, state) in quarters.into_iter().enumerate() {
                let state = match self.notes.has_lifelib_numbers {
                    true => self.document.numbering.state(state),
                    false => Ok(state),
                };
                let state = state.and_then(|state| self.document.state(state));
                corners[i] = state.map_err(|cause| error(i + 1, cause))?;
            }
            self.nodes.add_corners(corners);
            return Ok(());
        }
        if !(2..=MAX_LEVEL).contains(&level) {
            return Err(error(0, format!("the level is {level}; expected 1 to {MAX_LEVEL}")));
        }
        let added = self.nodes.add_parent(&self.document.store, level, quarters);
        added.map_err(|place| error(place + 1, self.bad_child(quarters[place], level - 1)))
    }

    #[cold]
    fn bad_child(&self, child: u32, needed: u32) -> String {
        let this = self.nodes.count() + 1;
        match self.nodes.level(child) {
            Some(found) => {
                format!("child node {child} has level {found} where level {needed} is needed")
            }
            None => format!("node {child} is not yet defined: this line is node {this}"),
        }
    }

    fn hash_line(&mut self, source: &Source, line: &[u8]) -> Result<()> {
        let check = value_of(line, "#C").filter(|text| TruncationCheck::is_meant_by(text));
        // Golly needs no space after these two tags.
        if let Some(rule) = setting(line, "#R") {
            self.document.set_rule(source, rule)?;
        } else if let Some(digits) = setting(line, "#G") {
            self.document.set_generation(source, digits)?;
        } else if let Some(frame) = value_of(line, "#FRAME") {
            let node = words(frame).nth(1).and_then(|word| str::from_utf8(word).ok()?.parse().ok());
            self.notes.frame = node.filter(|&node| self.nodes.level(node).is_some());
            if self.notes.frame.is_none() {
                let cause = "expected #FRAME, the frame's number and a node that is defined above";
                return Err(source.error_at(line, cause));
            }
            let number = words(frame).next().and_then(|word| generation(word).ok());
            if let Some(((first, step), number)) = self.notes.timeline.as_ref().zip(number) {
                self.document.metadata.generation = first + step * number;
            }
        } else if let Some(frames) = value_of(line, "#FRAMES") {
            let cause =
                "expected #FRAMES, their number, the first generation and a step such as 2^10";
            self.notes.timeline =
                Some(timeline(frames).ok_or_else(|| source.error_at(line, cause))?);
        } else if value_of(line, "#CLL") == Some(b"state-numbering lifelib") {
            self.notes.has_lifelib_numbers = true;
        } else if let Some(piece) = value_of(line, "#C").and_then(|it| value_of(it, RULE_KEY)) {
            let (text, memory) = &mut self.notes.rule_file;
            memory.grow(text, piece.len())?;
            text.extend((!text.is_empty() && !piece.starts_with(b"+")).then_some(b'\n'));
            text.extend(piece.get(1..).unwrap_or_default());
        } else if let Some(comment) = check {
            self.notes.check = TruncationCheck::parse(comment);
        } else {
            self.document.hash_comment(line)?;
        }
        Ok(())
    }

    /// The evidence that the file was cut short, if there is any.
    fn truncation(&self) -> Option<String> {
        let nodes = self.nodes.count();
        match self.notes.check {
            Some(check) if self.document.is_ours => {
                check.mismatch(TruncationCheck { nodes, root: self.last })
            }
            None if self.document.is_ours && nodes == 0 => {
                Some("truncated macrocell: no nodes follow".into())
            }
            _ => None,
        }
        .or_else(|| {
            // Scripts leave spare nodes below their root, but a cut leaves none that is above all others.
            let level = |number: usize| self.nodes.level(number as u32);
            let has_root = || (1..nodes).all(|other| level(other) < level(nodes));
            (self.notes.frame.is_none() && self.nodes.has_orphans() && !has_root()).then(|| {
                format!(
                    "truncated macrocell: the last of its {nodes} nodes does not reach all the \
                     others, so fetch or save it again"
                )
            })
        })
    }
}

/// The first generation and the step in `COUNT FIRST BASE^EXPONENT`.
fn timeline(text: &[u8]) -> Option<(BigUint, BigUint)> {
    let [_, first, step] = words(text).take(4).collect::<Vec<_>>()[..] else { return None };
    let step = evaluate(str::from_utf8(step).ok()?).ok()?;
    Some((generation(first).ok()?, step.try_into().ok()?))
}

/// The part of a line that is wrong, and why.
type LineError<'a> = (&'a [u8], String);

/// The level and four children at the start of `text`, and the length of their line, if it is laid
/// out as programs write it. No branch depends on how long a number is.
#[inline]
fn quick_numbers(text: &[u8]) -> Option<([u32; 5], usize)> {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let text: &[u8; 48] = text.first_chunk()?;
    let (mut numbers, mut at, mut is_regular) = ([0; 5], 0, true);
    for (number, separator) in numbers.iter_mut().zip(*b"    \n") {
        let values = u64::from_le_bytes(*text[at..].first_chunk()?) ^ (0x30 * EACH_BYTE);
        let not_digits = (values.wrapping_add(0x76 * EACH_BYTE) | values) & (0x80 * EACH_BYTE);
        let length = not_digits.trailing_zeros() / 8;
        at += length as usize;
        is_regular &= (length > 0) & (text[at] == separator);
        at += 1;
        // Push the digits to the top, then add neighbours: to pairs, to fours, to all eight.
        let digits = values.wrapping_shl(64 - 8 * length);
        let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        *number = (fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32;
    }
    is_regular.then_some((numbers, at))
}

/// The level and four children on a line, however it is spaced.
fn numbers(line: &[u8]) -> Result<[u32; 5], LineError<'_>> {
    let (mut words, mut numbers) = (words(line), [0; 5]);
    for (found, number) in numbers.iter_mut().enumerate() {
        let Some(word) = words.next() else {
            let cause = format!("truncated macrocell: the line has {found} of a node's 5 numbers");
            return Err((&line[line.len()..], cause));
        };
        let parsed = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
        let expected = || format!("found {}; expected a number below 2^32", quote(word));
        *number = parsed.ok_or_else(|| (word, expected()))?;
    }
    let Some(extra) = words.next() else { return Ok(numbers) };
    Err((extra, "a node is 5 numbers; expected the end of the line".into()))
}

/// The cells of an 8x8 picture.
fn picture(line: &[u8]) -> Result<Eight, LineError<'_>> {
    let (mut cells, mut x, mut y) = (0, 0, 0);
    for (index, &byte) in line.iter().enumerate() {
        let ends_row = byte == b'$';
        if !(ends_row | (byte == b'.') | (byte == b'*')) {
            let found = quote_first(&line[index..]);
            return Err((&line[index..], format!("found {found} in a leaf; expected ., * or $")));
        }
        if (y >= 8) | (!ends_row & (x >= 8)) {
            return Err((&line[index..], "a leaf has at most 8 rows of 8 cells".into()));
        }
        cells |= u64::from(byte == b'*').wrapping_shl(8 * y + x);
        x = (x + 1) * u32::from(!ends_row);
        y += u32::from(ends_row);
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_parser_agrees_with_the_plain_one_or_declines() {
        let pieces =
            ["0", "7", "42", "90817", "1234567", "98765432", "123456789", "", "4x", "é", ":"];
        let mut accepted = 0;
        for choice in 0..pieces.len().pow(5) {
            let piece = |i| pieces[choice / pieces.len().pow(i) % pieces.len()];
            let line = [0, 1, 2, 3, 4].map(piece).join(" ");
            if let Some((quick, length)) = quick_numbers(format!("{line}\n{:48}", 1).as_bytes()) {
                assert_eq!((Ok(quick), length), (numbers(line.as_bytes()), line.len() + 1));
                accepted += 1;
            }
        }
        assert_eq!(accepted, 6usize.pow(5), "every line of numbers up to eight digits is quick");
    }
}
