//! MCell: settings on `#KEY value` lines, and an RLE body spread over the `#L` lines.

use num_bigint::BigInt;

use super::Document;
use super::input::{Draft, Result, Source};
use super::rle::Body;
use super::text::{after, integer, lines, quote, quote_first, value_of};
use crate::{Grid, Point};

pub(super) fn read(source: &Source, mut draft: Draft) -> Result<Document> {
    let all = lines(source.text()).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    let setting = |key| all.clone().find_map(|line| value_of(line, key));
    let rule = setting("#RULE");
    if let Some(game) = setting("#GAME").filter(|game| !game.eq_ignore_ascii_case(b"Life")) {
        let rule = rule.map(|rule| format!(" (rule {})", quote(rule))).unwrap_or_default();
        let cause = format!("the game {}{rule} is not supported; expected Life", quote(game));
        return Err(source.fault(game, cause));
    }
    if let Some(rule) = rule {
        draft.set_rule(source, rule)?;
    }
    let board = setting("#BOARD").map(|size| board(source, size, setting("#WRAP"))).transpose()?;

    let (mut body, mut has_body) = (Body::default(), false);
    for line in all.clone() {
        let unread = match value_of(line, "#L") {
            Some(runs) => {
                has_body = true;
                &runs[body.feed(source, &mut draft, runs)?..]
            }
            None if line.starts_with(b"#") => &[],
            None => line,
        };
        if !unread.is_empty() && !body.closed {
            let cause = format!("found {}; expected #L and a run of cells", quote_first(unread));
            return Err(source.fault(unread, cause));
        }
        if let Some(comment) = value_of(line, "#D").and(after(line, "#D")) {
            draft.comment_or_name(comment);
        }
        draft.charge(source.bytes() + body.canvas.bytes())?;
    }
    if !has_body || !body.ends_whole() {
        return Err(
            source.fault_at_end("truncated MCell: expected #L lines that end in a whole run")
        );
    }

    let mut tree = body.canvas.finish(&mut draft.store, Point::default())?;
    if let Some(board) = board {
        if let Some((area, cells)) = board.rect().zip(tree.bounds(&draft.store)) {
            let margin = |side, span| (BigInt::from(side) + 1 - BigInt::from(span)) / 2;
            let start = Point::new(
                margin(area.width, cells.width.clone()),
                margin(area.height, cells.height.clone()),
            );
            tree.corner = &(&start - &cells.corner()) - &board.file_offset();
        }
        draft.set_grid(board);
    }
    draft.finish_centred(tree)
}

/// The grid that `#BOARD 60x40` and `#WRAP` describe.
fn board(source: &Source, size: &[u8], wrap: Option<&[u8]>) -> Result<Grid> {
    let sides = size.split(|byte| b"xX".contains(byte)).map(|side| integer(side.trim_ascii()).ok());
    let edges = if wrap == Some(b"1") { 'T' } else { 'P' };
    let grid = match &sides.take(3).collect::<Vec<_>>()[..] {
        [Some(width), Some(height)] => format!("{edges}{width},{height}").parse().ok(),
        _ => None,
    };
    grid.ok_or_else(|| {
        source.fault(size, format!("the board is {}; expected a size such as 60x40", quote(size)))
    })
}
