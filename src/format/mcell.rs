//! MCell: settings on `#KEY value` lines, and an RLE body spread over the `#L` lines.

use super::builder::DocumentBuilder;
use super::error::Result;
use super::rle::RunParser;
use super::source::Source;
use super::text::{after, filled_lines, integer, quote, quote_first, value_of};
use crate::pattern::Tree;
use crate::{Grid, Point};

const GAMES: [&str; 3] = ["Life", "Generations", "Larger than Life"];

pub(super) fn read(source: &Source, document: &mut DocumentBuilder) -> Result<Tree> {
    let all = filled_lines(source.text());
    let setting = |key| all.clone().find_map(|line| value_of(line, key));
    let rule = setting("#GOLLY").or(setting("#RULE"));
    let game = setting("#GAME").filter(|_| setting("#GOLLY").is_none());
    let is = |name: &str| game.is_some_and(|game| game.eq_ignore_ascii_case(name.as_bytes()));
    // A long table goes on over several lines.
    let table = all.clone().filter_map(|line| value_of(line, "#RULE")).flatten();
    let from_table = is("Rules table").then(|| rule_of_table(table.take(1000).copied().collect()));
    match (rule, from_table.flatten(), game) {
        (Some(rule), Some(text), _) => document.set_rule_at(&text, source.place_of(rule))?,
        (_, _, Some(game)) if !GAMES.into_iter().any(is) && !document.is_rule_replaced() => {
            let rule = rule.map(|rule| format!(" (rule {})", quote(rule))).unwrap_or_default();
            let cause = format!(
                "the game {}{rule} is not supported; expected Life, Generations or Larger than Life",
                quote(game)
            );
            return Err(source.error_at(game, cause));
        }
        (Some(rule), ..) => document.set_rule(source, rule)?,
        _ => {}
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

/// The rule string for a table of MCell's, if it has two states or is that of LifeHistory.
///
/// Its first three numbers say that there are eight neighbours, that the cell itself is not counted,
/// and whether all odd states are. Then each state has its successors, for 0 to 9 live neighbours.
fn rule_of_table(text: Vec<u8>) -> Option<String> {
    const HISTORY: [[u8; 9]; 3] =
        [[0, 0, 0, 1, 0, 0, 0, 0, 0], [2, 2, 1, 1, 2, 2, 2, 2, 2], [2, 2, 2, 1, 2, 2, 2, 2, 2]];
    let words = str::from_utf8(&text).ok()?.split(',').map(str::trim).filter(|it| !it.is_empty());
    let numbers: Vec<u8> = words.map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let [1, 0, 0 | 1, table @ ..] = &numbers[..] else { return None };
    // Zeros at the end are left out.
    let next = |state: usize| -> [u8; 9] {
        std::array::from_fn(|count| table.get(10 * state + count).copied().unwrap_or(0))
    };
    let counts = |state: usize| -> Option<String> {
        let alive = (b'0'..).zip(next(state)).filter(|&(_, next)| next != 0);
        alive.map(|(digit, next)| (next == 1).then_some(char::from(digit))).collect()
    };
    let has_states = |states: usize| table.iter().skip(10 * states).all(|&next| next == 0);
    if has_states(3) && [0, 1, 2].map(next) == HISTORY {
        return Some("LifeHistory".into());
    }
    has_states(2).then_some(format!("B{}/S{}", counts(0)?, counts(1)?))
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
