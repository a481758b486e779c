//! Reads an RLE file: the lines above the body, the body, and where to put it.

use num_bigint::{BigInt, BigUint};

use super::{Body, Header};
use crate::format::input::{Draft, Result, Source};
use crate::format::text::{after, decode, first_line, integer, quote, value_of, words};
use crate::format::{Document, ReadError};
use crate::{Grid, Point, RuleSpec};

/// What the lines outside the body say about it.
#[derive(Default)]
struct Frame {
    size: Option<(u128, u128)>,
    position: Option<Point>,
    names_rule: bool,
    /// The refusal of an `#r` line, which counts only if the header has no rule.
    bad_old_rule: Option<ReadError>,
    /// A rule on an `#R` line, where only a position belongs.
    misplaced_rule: Option<String>,
}

/// Reads RLE. If it `has_header`, then whatever is above that and no comment is prose.
pub(in crate::format) fn read(
    source: &mut Source,
    mut draft: Draft,
    has_header: bool,
) -> Result<Document> {
    let mut frame = Frame::default();
    frame.read_preamble(source, &mut draft, has_header)?;
    let mut body = Body::default();
    while !body.closed {
        source.fetch_up_to(1)?;
        match source.text() {
            [] => break,
            [b'#', ..] => frame.read_inner_comment(source, &mut draft)?,
            text => {
                let taken = body.feed(source, &mut draft, &text[..text.len().min(1 << 16)])?;
                source.consume(taken);
            }
        }
        draft.charge(source.bytes() + body.canvas.bytes())?;
    }
    if !body.closed {
        frame.check_complete(source, &mut body)?;
        draft.warnings.push("the RLE has no final !, so its end may be missing".into());
    }
    if let Some(rule) = frame.misplaced_rule.take().filter(|_| !frame.names_rule) {
        draft.warnings.push(format!("'#R {rule}' was ignored: RLE names its rule in the header"));
    }
    let tree = body.canvas.finish(&mut draft.store, frame.corner(&draft.metadata.grid))?;
    draft.finish_centred(tree)
}

impl Frame {
    fn read_preamble(
        &mut self,
        source: &mut Source,
        draft: &mut Draft,
        has_header: bool,
    ) -> Result<()> {
        loop {
            source.fetch_up_to(1)?;
            // A body without a header may be one endless line, and need not be held whole.
            if !has_header && source.text().first().is_none_or(|byte| !b"# \t\n".contains(byte)) {
                break;
            }
            if source.whole_line()? == 0 {
                break;
            }
            let whole = first_line(source.text());
            let line = whole.trim_ascii();
            if let Some(header) = Header::parse(line) {
                self.size = Some((header.width, header.height));
                if let Some(rule) = header.rule {
                    draft.set_rule(source, rule)?;
                    (self.names_rule, self.bad_old_rule) = (true, None);
                }
                source.consume(source.offset_of(header.rest));
                break;
            } else if line.starts_with(b"#") {
                self.hash_line(source, draft, line)?;
            } else if !has_header && !line.is_empty() {
                break;
            }
            source.consume(whole.len() + 1);
        }
        self.bad_old_rule.take().map_or(Ok(()), Err)
    }

    /// Reads a comment below the header. In the middle of a line it could swallow cells unnoticed.
    fn read_inner_comment(&mut self, source: &mut Source, draft: &mut Draft) -> Result<()> {
        source.whole_line()?;
        let line = first_line(source.text());
        if !source.is_at_line_start() {
            return Err(source.fault(line, "a comment must start its line; expected b, o, $ or !"));
        }
        self.hash_line(source, draft, line.trim_ascii())?;
        source.consume(line.len());
        self.bad_old_rule.take().map_or(Ok(()), Err)
    }

    fn hash_line(&mut self, source: &Source, draft: &mut Draft, line: &[u8]) -> Result<()> {
        if let Some(settings) = value_of(line, "#CXRLE") {
            return self.extension(source, draft, settings);
        }
        match (value_of(line, "#R"), value_of(line, "#P")) {
            (Some(rule), _) if line[1] == b'r' => {
                if !self.names_rule && !rule.is_empty() {
                    self.bad_old_rule = draft.set_rule(source, rule).err();
                }
            }
            (Some(hint), _) => {
                let is_rule =
                    |text: &String| text.contains('/') && text.parse::<RuleSpec>().is_ok();
                let short = Some(hint).filter(|hint| hint.len() < 100);
                self.misplaced_rule = short.map(|hint| decode(hint).into_owned()).filter(is_rule);
            }
            (_, Some(_)) => {}
            _ => draft.hash_comment(line),
        }
        Ok(())
    }

    /// Reads `Pos=x,y Gen=n`, with or without spaces around the punctuation.
    fn extension(&mut self, source: &Source, draft: &mut Draft, settings: &[u8]) -> Result<()> {
        let pieces = words(settings).flat_map(|word| word.split(|&byte| byte == b'='));
        let mut pieces = pieces.filter(|piece| !piece.is_empty());
        let end = &settings[settings.len()..];
        while let Some(key) = pieces.next() {
            if after(key, "Gen").is_some_and(<[u8]>::is_empty) {
                draft.set_generation(source, pieces.next().unwrap_or(end))?;
            } else if after(key, "Pos").is_some_and(<[u8]>::is_empty) {
                let numbers = pieces.by_ref().flat_map(|piece| piece.split(|&byte| byte == b','));
                let mut numbers = numbers.filter(|number| !number.is_empty());
                let mut coordinate = || {
                    let number = numbers.next().unwrap_or(end);
                    integer(number).map_err(|expected| {
                        let found = quote(number);
                        source.fault(number, format!("Pos=x,y has {found}; expected {expected}"))
                    })
                };
                self.position = Some(Point::new(coordinate()?, coordinate()?));
            }
        }
        Ok(())
    }

    /// Decides whether a body without its `!` is whole all the same.
    fn check_complete(&self, source: &Source, body: &mut Body) -> Result<()> {
        let whole = body.ends_whole();
        let found = body.rows_seen;
        let cause = match self.size {
            Some((_, rows)) if found < rows => format!("only {found} of the {rows} rows promised"),
            _ if !whole => "the last run is incomplete".into(),
            _ if found == 0 => "no cells".into(),
            _ => return Ok(()),
        };
        Err(source.fault_at_end(format!("truncated RLE: no final !, and {cause}")))
    }

    /// The frame's top-left cell, in the file's coordinates.
    fn corner(self, grid: &Grid) -> Point {
        let (width, height) = self.size.unwrap_or_default();
        let fits = |size: u128, side: Option<&BigUint>| {
            size > 0 && side.is_none_or(|side| BigUint::from(size) <= *side)
        };
        match self.position {
            Some(position) => position,
            None if !grid.is_plane()
                && fits(width, grid.width())
                && fits(height, grid.height()) =>
            {
                Point::new(-BigInt::from(width / 2), -BigInt::from(height / 2))
            }
            None => -&grid.file_offset(),
        }
    }
}
