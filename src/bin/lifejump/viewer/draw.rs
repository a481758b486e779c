//! The screen: the picture, a status line, and a last line for help, questions and messages.

use std::time::Duration;

use lifejump::{Rect as Cells, RuleSpec};
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Modifier, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::state::{HELP, HINTS, Mode, Question, State};
use crate::text;

/// A job that has run for this long is worth mentioning.
const NOTICEABLE: Duration = Duration::from_millis(300);

pub fn draw(frame: &mut Frame, state: &mut State) {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [picture, status, last] = Layout::vertical(rows).areas(frame.area());
    state.options.size = (picture.width.into(), picture.height.into());
    state.camera.aim(&state.snapshot.scene, (picture.width, picture.height));
    if let Err(error) = draw_cells(frame.buffer_mut(), picture, state) {
        state.message = Some(error.to_string());
    }
    if !state.player.is_playing() && state.camera.zoom() >= 0 {
        draw_cursor(frame.buffer_mut(), state);
    }
    frame.render_widget(status_line(state, status.width).reversed(), status);
    frame.render_widget(last_line(state, last.width), last);
    if matches!(state.mode, Mode::Help) {
        draw_help(frame, picture);
    }
}

/// The picture is worked out again only after a change.
fn draw_cells(buffer: &mut Buffer, area: Rect, state: &mut State) -> lifejump::Result<()> {
    let (camera, picture) = match state.drawn.take().filter(|(camera, _)| *camera == state.camera) {
        Some(drawn) => drawn,
        None => (state.camera.clone(), state.camera.draw(&state.snapshot.scene)?),
    };
    for at in area.positions() {
        let glyph = picture.glyph(at.x.into(), at.y.into());
        let (symbol, colours) = state.options.paint(glyph, state.snapshot.scene.universe().rule());
        let [colour, background] = colours.map(|it| it.map_or(Color::Reset, Color::Indexed));
        buffer[at].set_char(symbol).set_fg(colour).set_bg(background);
    }
    state.drawn = Some((camera, picture));
    Ok(())
}

/// Marks the cell that `t` toggles, in a way that still tells whether it lives.
fn draw_cursor(buffer: &mut Buffer, state: &State) {
    let centre = state.camera.centre();
    let alive = state.snapshot.scene.pattern().get(centre);
    let (columns, lines) =
        state.camera.locate(&Cells::new(centre.x.clone(), centre.y.clone(), 1, 1));
    for line in lines {
        for column in columns.clone() {
            let cell = &mut buffer[(column, line)];
            match cell.symbol() {
                _ if state.options.colour && alive => drop(cell.set_fg(Color::Indexed(208))),
                _ if state.options.colour => drop(cell.set_bg(Color::Indexed(61))),
                " " | "." => drop(cell.set_char('+')),
                "█" => drop(cell.set_char('▓')),
                _ => cell.modifier |= Modifier::UNDERLINED,
            }
        }
    }
}

/// The generation and population, then as many lesser facts as fit.
fn status_line(state: &State, width: u16) -> Line<'static> {
    let State { snapshot, player, camera, .. } = state;
    let (universe, centre) = (snapshot.scene.universe(), camera.centre());
    let facts = [
        (if player.is_playing() { "playing" } else { "paused" }).to_owned(),
        player.speed(),
        match camera.zoom() {
            zoom @ -16.. => format!("scale {}:{}", 1 << zoom.max(0), 1 << (-zoom).max(0)),
            zoom => format!("scale 1:2^{}", -zoom),
        },
        format!("at ({},{})", text::brief(&centre.x), text::brief(&centre.y)),
        RuleSpec::new(universe.rule().clone(), universe.grid().clone()).to_string(),
    ];
    let mut line = format!(" {}", snapshot.caption);
    for fact in facts {
        if line.len() + fact.len() + 3 <= width.into() {
            line = format!("{line} | {fact}");
        }
    }
    Line::from(line)
}

fn last_line(state: &State, width: u16) -> Line<'static> {
    let busy = state.player.busy_for().filter(|&time| time > NOTICEABLE);
    let text = match (&state.mode, &state.message, busy) {
        (Mode::Typing(question, typed), ..) => {
            let question = match question {
                Question::Generation => "go to generation",
                Question::Cell => "centre on X,Y",
                Question::FileName => "save as (.rle, .mc, .cells)",
            };
            // Long input scrolls, so that its end stays in view.
            let room = usize::from(width).saturating_sub(question.len() + 4);
            let hidden = typed.chars().count().saturating_sub(room);
            format!("{question}: {}_", typed.chars().skip(hidden).collect::<String>())
        }
        (Mode::ConfirmReplace(path), ..) => format!("replace {}? (y/n)", path.display()),
        (Mode::ConfirmQuit, ..) => "quit, and lose the edits? (y/n, s saves)".into(),
        (Mode::ConfirmDroppingEdits, ..) => "drop the edits, and restart? (y/n)".into(),
        (_, Some(message), _) => message.clone(),
        (_, None, Some(time)) => format!("computing for {} s; esc stops", time.as_secs()),
        (_, None, None) => return help_line(width),
    };
    Line::from(format!(" {}", text::printable(&text)))
}

fn help_line(width: u16) -> Line<'static> {
    let mut line = Line::default();
    for (key, meaning) in HINTS {
        if line.width() + key.len() + meaning.len() + 2 > width.into() {
            break;
        }
        line.extend([Span::from(format!(" {key}")).bold(), format!(" {meaning} ").into()]);
    }
    line
}

fn draw_help(frame: &mut Frame, picture: Rect) {
    let lines =
        HELP.map(|(key, meaning)| Line::from_iter([format!("{key:20}").bold(), meaning.into()]));
    let width = lines.iter().map(Line::width).max().unwrap_or(0) as u16;
    let area =
        picture.centered(Constraint::Length(width + 4), Constraint::Length(HELP.len() as u16 + 2));
    let page = Block::new().padding(Padding::symmetric(2, 1)).reversed();
    frame.render_widget(Clear, area);
    frame.render_widget(Paragraph::new(lines.to_vec()).block(page), area);
}
