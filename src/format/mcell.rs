//! MCell: settings on `#KEY value` lines, and an RLE body spread over the `#L` lines.

use super::builder::DocumentBuilder;
use super::error::Result;
use super::rle::RunParser;
use super::source::Source;
use super::text::{after, filled_lines, integer, quote, quote_first, value_of};
use crate::pattern::Tree;
use crate::{Grid, Point};

pub(super) fn read(source: &Source, document: &mut DocumentBuilder) -> Result<Tree> {
    let all = filled_lines(source.text());
    let setting = |key| all.clone().find_map(|line| value_of(line, key));
    let rule = setting("#GOLLY").or(setting("#RULE"));
    let game = setting("#GAME").filter(|_| setting("#GOLLY").is_none());
    let is_known =
        |game: &[u8]| [&b"Life"[..], b"Generations"].iter().any(|it| game.eq_ignore_ascii_case(it));
    if let Some(game) = game.filter(|game| !is_known(game)) {
        let rule = rule.map(|rule| format!(" (rule {})", quote(rule))).unwrap_or_default();
        let cause = format!(
            "the game {}{rule} is not supported; expected Life or Generations",
            quote(game)
        );
        return Err(source.error_at(game, cause));
    }
    if let Some(rule) = rule {
        document.set_rule(source, rule)?;
    }
    let board = setting("#BOARD").map(|size| board(source, size, setting("#WRAP"))).transpose()?;

    document.resolve_rule()?;
    document.may_have_colours = true;
    let (mut body, mut has_body) = (RunParser::new(document, b'a'), false);
    for line in all.clone() {
        let unread = match value_of(line, "#L") {
            Some(runs) => {
                has_body = true;
                &runs[body.feed(source, document, runs)?..]
            }
            None if line.starts_with(b"#") => &[],
            None => line,
        };
        if !unread.is_empty() && !body.closed {
            let cause = format!("found {}; expected #L and a run of cells", quote_first(unread));
            return Err(source.error_at(unread, cause));
        }
        if let Some(comment) = value_of(line, "#D").and(after(line, "#D")) {
            document.comment_or_name(comment)?;
        }
    }
    if !has_body || !body.ends_whole() {
        let cause = "truncated MCell: expected #L lines that end in a whole run";
        return Err(source.error_at_end(cause));
    }

    let mut tree = body.builder.finish(&mut document.store, Point::default())?;
    if let Some(board) = board {
        if let Some((area, cells)) = board.rect().zip(tree.bounds(&document.store)) {
            let spare = &area.end() - &Point::new(cells.width.clone(), cells.height.clone());
            let start = Point::new((spare.x + 1) / 2, (spare.y + 1) / 2);
            tree.corner = &(&start - &cells.corner()) - &board.file_offset();
        }
        document.set_grid(board);
    }
    Ok(document.centred(tree))
}

/// The grid that `#BOARD 60x40` and `#WRAP` describe.
fn board(source: &Source, size: &[u8], wrap: Option<&[u8]>) -> Result<Grid> {
    let sides = size.split(|byte| b"xX".contains(byte)).map(|side| integer(side.trim_ascii()).ok());
    let edges = if wrap == Some(b"1") { 'T' } else { 'P' };
    let grid = match &sides.take(3).collect::<Vec<_>>()[..] {
        [Some(width), Some(height)] => format!("{edges}{width},{height}").parse().ok(),
        _ => None,
    };
    let cause = || format!("the board is {}; expected a size such as 60x40", quote(size));
    grid.ok_or_else(|| source.error_at(size, cause()))
}
