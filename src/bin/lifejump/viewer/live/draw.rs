//! The screen: the picture, a status line, and a last line for help, questions and messages.

use std::time::Duration;

use lifejump::Rect as Cells;
use num_traits::One;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Modifier, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Padding, Paragraph};

use super::camera::Camera;
use super::keys::{HELP, HINTS};
use super::state::{Mode, Question, State};
use crate::text;
use crate::viewer::look::border_characters;

/// A job that has run for this long is worth mentioning.
const NOTICEABLE: Duration = Duration::from_millis(300);

pub fn draw(frame: &mut Frame, state: &mut State) {
    let rows = [Constraint::Fill(1), Constraint::Length(1), Constraint::Length(1)];
    let [picture, status, last] = Layout::vertical(rows).areas(frame.area());
    state.aim((picture.width, picture.height));
    draw_cells(frame.buffer_mut(), state);
    if let Some(edges) = &state.snapshot.scene.edges {
        draw_border(frame.buffer_mut(), &state.camera, edges);
    }
    if !state.player.is_playing() {
        draw_cursor(frame.buffer_mut(), state);
    }
    frame.render_widget(status_line(state, status.width).reversed(), status);
    frame.render_widget(last_line(state, last.width), last);
    if matches!(state.mode, Mode::Help) {
        draw_help(frame, picture);
    }
}

fn draw_cells(buffer: &mut Buffer, state: &mut State) {
    let raster = match state.raster() {
        Ok(raster) => raster,
        Err(error) => return state.message = Some(error.to_string()),
    };
    let camera = &state.camera;
    let zoomed_out = !camera.scale().is_one();
    for line in 0..camera.screen.1 {
        for column in 0..camera.screen.0 {
            let glyph =
                raster.glyph(camera.style, camera.magnification(), column.into(), line.into());
            let cell = buffer[(column, line)].set_char(glyph.symbol);
            if let Some(colour) = state.look.colour_of(glyph.shade).filter(|_| zoomed_out) {
                cell.set_fg(Color::Indexed(colour));
            }
        }
    }
}

/// Frames a finite grid, and blanks what lies outside it.
fn draw_border(buffer: &mut Buffer, camera: &Camera, edges: &Cells) {
    let [top_left, top_right, bottom_left, bottom_right, level, upright] =
        border_characters(camera.style);
    let ((left, top), (right, bottom)) = camera.characters_of(edges);
    let (left, top, right, bottom) = (left - 1, top - 1, right + 1, bottom + 1);
    for line in 0..camera.screen.1 {
        for column in 0..camera.screen.0 {
            let symbol = match (i64::from(column), i64::from(line)) {
                (x, y) if x < left || x > right || y < top || y > bottom => ' ',
                at if at == (left, top) => top_left,
                at if at == (right, top) => top_right,
                at if at == (left, bottom) => bottom_left,
                at if at == (right, bottom) => bottom_right,
                (_, y) if y == top || y == bottom => level,
                (x, _) if x == left || x == right => upright,
                _ => continue,
            };
            buffer[(column, line)].set_char(symbol);
        }
    }
}

/// Marks the cell that `t` toggles, in a way that still tells whether it lives.
fn draw_cursor(buffer: &mut Buffer, state: &State) {
    let camera = &state.camera;
    if !camera.scale().is_one() {
        return;
    }
    let alive = state.snapshot.scene.pattern.get(&camera.centre);
    let cursor = Cells::new(camera.centre.x.clone(), camera.centre.y.clone(), 1, 1);
    let ((left, top), (right, bottom)) = camera.characters_of(&cursor);
    for line in top.max(0)..=bottom.min(i64::from(camera.screen.1) - 1) {
        for column in left.max(0)..=right.min(i64::from(camera.screen.0) - 1) {
            let cell = &mut buffer[(column as u16, line as u16)];
            match cell.symbol() {
                _ if state.look.colour && alive => drop(cell.set_fg(Color::Indexed(208))),
                _ if state.look.colour => drop(cell.set_bg(Color::Indexed(61))),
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
    let scene = &snapshot.scene;
    let grid = if scene.grid.is_plane() { String::new() } else { format!(":{}", scene.grid) };
    let facts = [
        (if player.is_playing() { "playing" } else { "paused" }).to_owned(),
        player.speed(),
        format!("scale {}", camera.ratio()),
        format!("at ({},{})", text::brief(&camera.centre.x), text::brief(&camera.centre.y)),
        format!("{}{grid}", scene.rule),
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
                Question::FileName => "save as (.rle, .mc, .cells)",
            };
            // Long input scrolls, so that its end stays in view.
            let room = usize::from(width).saturating_sub(question.len() + 4);
            let hidden = typed.chars().count().saturating_sub(room);
            format!("{question}: {}_", typed.chars().skip(hidden).collect::<String>())
        }
        (Mode::ConfirmReplace(path), ..) => format!("replace {}? (y/n)", path.display()),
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
