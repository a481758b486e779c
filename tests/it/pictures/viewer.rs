//! `watch` and `show` on a terminal.

use std::fs::File;
use std::sync::mpsc;
use std::{io, thread};

use nix::sys::signal::Signal;

use super::pty::Terminal;
use super::support::{Cells, cells, evolved};
use crate::common::GOSPER_GUN;
use crate::harness::{Scratch, TIMEOUT};

/// A jump on this grid never ends.
const ENDLESS: &str = "watch soup:999x999 --torus 2999 --paused";

fn viewer(words: &str) -> Terminal {
    let mut terminal = Terminal::start(words, &[]);
    terminal.wait_for("q quit");
    assert!(terminal.screen().alternate_screen());
    terminal
}

/// The cells drawn two characters wide, with their top-left corner moved to (0,0).
fn shape(screen: &vt100::Screen) -> Cells {
    let places = (0..22).flat_map(|line| (0..80).step_by(2).map(move |column| (column, line)));
    let full =
        places.filter(|&(column, line)| screen.cell(line, column).unwrap().contents() == "█");
    at_origin(full.map(|(column, line)| (i64::from(column / 2), i64::from(line))).collect())
}

fn at_origin(cells: Cells) -> Cells {
    let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
    let top = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
    cells.into_iter().map(|(x, y)| (x - left, y - top)).collect()
}

fn has_colour(screen: &vt100::Screen) -> bool {
    let mut cells =
        (0..24).flat_map(|line| (0..80).filter_map(move |column| screen.cell(line, column)));
    cells.any(|cell| [cell.fgcolor(), cell.bgcolor()] != [vt100::Color::Default; 2])
}

#[test]
fn each_step_shows_the_next_generation() {
    let mut terminal = viewer("watch gosper-gun --paused");
    for generation in 0..4 {
        terminal.wait_for(&format!("generation {generation},"));
        terminal.wait_until("the gun", |screen| {
            shape(screen) == at_origin(evolved(GOSPER_GUN, generation))
        });
        terminal.press("n");
    }
    terminal.wait_for("generation 4,").press("q");
    assert!(terminal.finish().success());
}

#[test]
fn it_plays_pauses_and_changes_speed_by_powers_of_two() {
    let mut terminal = viewer("watch gosper-gun");
    terminal
        .wait_for("playing")
        .wait_until("progress", |screen| !screen.contents().contains("generation 0,"));
    terminal.press(" ").wait_for("paused").press("r").wait_for("generation 0,");
    terminal.press("]]]").wait_for("step 8 ").press("\t").wait_for("generation 8,");
    terminal.press("[[[[[").wait_for("step 1, 1/4 speed").press("]]]").wait_for("step 2 ");
}

#[test]
fn it_steps_back_as_far_as_the_start_and_centres_on_a_cell() {
    let mut terminal = viewer("watch gosper-gun -g 10 --paused");
    terminal.press("g30\r").wait_for("generation 30,").press("N").wait_for("generation 29,");
    terminal.wait_until("the gun", |screen| shape(screen) == at_origin(evolved(GOSPER_GUN, 29)));
    terminal
        .press("]]]]]\x1b[Z")
        .wait_for("generation 10,")
        .press("N")
        .wait_for("this is the start");
    terminal.press("c-500,2^4\r").wait_until("empty space", |screen| shape(screen).is_empty());
    terminal
        .press("c17,4\r")
        .wait_until("the gun", |screen| shape(screen) == at_origin(evolved(GOSPER_GUN, 10)));
}

#[test]
fn it_goes_to_any_generation_forwards_and_back() {
    let mut terminal = viewer("watch gosper-gun -g 10 --paused");
    terminal.press("g10^100\r").wait_for("population 1.67e99 (100 digits)");
    terminal.press("g1000003\r").wait_for("generation 1,000,003, population 166,720");
    terminal.press("g3\r").wait_for("the start is generation 10");
    terminal.press("g2^\r").wait_until("a complaint", |screen| {
        !["the start", "go to"].iter().any(|text| screen.contents().contains(text))
    });
    terminal.press("r").wait_for("generation 10, population 48");
}

#[test]
fn it_pans_zooms_and_fits() {
    let mut terminal = viewer("watch glider --paused");
    terminal.wait_for("scale 2:1 | at (1,1)").press("\x1b[Cj").wait_for("at (6,4)");
    terminal
        .press("H")
        .wait_for("at (5,4)")
        .press("---")
        .wait_for("scale 1:4")
        .press("+")
        .wait_for("scale 1:2");
    terminal.press("f").wait_for("scale 2:1 | at (1,1)");
    terminal.press("?").wait_for("back to the start");
}

#[test]
fn the_view_follows_the_pattern_but_zooms_out_from_single_cells_only_when_asked() {
    viewer("watch glider --paused")
        .press("g4000\r")
        .wait_for("generation 4,000,")
        .wait_for("██████");
    let mut terminal = viewer("watch gosper-gun --paused");
    terminal.press("g3000\r").wait_for("generation 3,000,").wait_for("scale 1:1 ");
    terminal.press("f").wait_for("scale 1:32 ").press("g30000\r").wait_for("scale 1:256");
}

#[test]
fn cells_can_be_drawn_and_saved_and_no_file_is_replaced_unasked() {
    let mut terminal = viewer("watch empty --paused");
    // Two cells by key, and one by a click on the middle of the screen.
    terminal.press("LtLt\x1b[<0;37;12M").wait_for("population 3");
    terminal.press("n").wait_for("generation 1, population 3");
    terminal.scratch.write("a.rle", "precious");
    terminal.press("sa.rle\r").wait_for("replace a.rle?").press("n").wait_for("q quit");
    assert_eq!(terminal.scratch.text("a.rle"), "precious");
    terminal
        .press("smissing/a.rle\r")
        .wait_until("an error", |screen| screen.contents().contains("missing/a.rle:"));
    terminal.press("sa.rle\ry").wait_for("saved a.rle");

    let saved = lifejump::format::parse(&terminal.scratch.text("a.rle")).unwrap();
    assert_eq!(cells(&saved.pattern), Cells::from([(1, -1), (1, 0), (1, 1)]));
    assert_eq!(saved.metadata.generation, 1u8.into());
    terminal
        .press("g0\r")
        .wait_for("generation 0, population 3")
        .press("Ry")
        .wait_for("population 0");
}

#[test]
fn an_edit_survives_going_back_and_is_not_left_unasked() {
    let mut terminal = viewer("watch empty --paused");
    terminal.press("LtLtLt").wait_for("population 3");
    terminal.press("n").wait_for("generation 1, population 3");
    terminal.press("N").wait_for("generation 0, population 3");
    terminal.press("n").wait_for("generation 1,").press("r").wait_for("generation 0, population 3");
    terminal.press("q").wait_for("lose the edits?").press("n").wait_for("q quit");
    terminal.press("sa.rle\r").wait_for("saved a.rle").press("q");
    assert!(terminal.finish().success());
}

#[test]
fn edits_and_runs_are_undone_and_a_signal_rescues_what_was_drawn() {
    let mut terminal = viewer("watch empty --paused");
    terminal
        .press("LtLt")
        .wait_for("population 2")
        .press("n")
        .wait_for("generation 1, population 0");
    terminal.press("z").wait_for("generation 0, population 2").press("z").wait_for("population 1");
    terminal.press("Zn").wait_for("generation 1, population 0").signal(Signal::SIGTERM);
    assert_eq!(terminal.finish().exit_code(), 143);
    assert_eq!(terminal.scratch.out("population watch.rescued.mc"), "2");
}

#[test]
fn keys_answer_during_a_jump_that_never_ends() {
    let mut terminal = viewer(ENDLESS);
    terminal.press("g2^64\r").wait_for("computing").press("]").wait_for("step 2 ");
    terminal.press("\x1b").wait_for("q quit");
    terminal.press("g2^64\r").wait_for("computing").press("q");
    assert!(terminal.finish().success());
}

#[test]
fn a_finite_grid_keeps_its_border_through_resizes() {
    let mut terminal = viewer("watch glider --torus 10x10 --paused");
    terminal.wait_for("┌────────────────────┐");
    for (columns, lines) in [(1, 1), (3, 2), (200, 60)] {
        terminal.resize(columns, lines);
        terminal.press("f");
    }
    terminal.resize(40, 10);
    // A key that arrives together with a resize may wait for the next, so the steps come last.
    terminal.wait_for("┌──────────┐").press("nnn").wait_for("generation 3,").press("q");
    assert!(terminal.finish().success());
}

#[test]
fn the_terminal_is_restored_however_the_viewer_ends() {
    for (signal, status) in
        [(Signal::SIGINT, Some(130)), (Signal::SIGHUP, Some(129)), (Signal::SIGALRM, None)]
    {
        let mut terminal = viewer(ENDLESS);
        terminal.press("g2^64\r").wait_for("computing").signal(signal);
        let end = terminal.finish();
        assert_eq!(end.signal().is_none().then(|| end.exit_code()), status, "{signal}");
    }
    assert_eq!(viewer("watch glider").press("\x03").finish().exit_code(), 130);
    assert_eq!(Terminal::start("watch glider --timeout 0.3s", &[]).finish().exit_code(), 3);

    let mut terminal = Terminal::start("watch glider --frames 5 --step 2", &[]);
    assert!(terminal.finish().success());
    terminal.wait_for("generation 8, population 5");
}

#[test]
fn a_key_after_a_long_burst_of_mouse_reports_is_not_left_waiting() {
    let burst = "\x1b[<35;10;10M".repeat(250);
    assert!(viewer("watch glider --paused").press(&format!("{burst}q")).finish().success());
}

#[test]
fn density_is_coloured_unless_no_color_is_set() {
    for command in ["show acorn -g 5000", "watch acorn -g 5000 --paused"] {
        for (no_color, coloured) in [("", true), ("1", false)] {
            let mut terminal = Terminal::start(command, &[("NO_COLOR", no_color)]);
            assert_eq!(
                has_colour(&terminal.wait_for("generation 5,000").screen()),
                coloured,
                "{command}"
            );
        }
    }
}

#[test]
fn run_includes_a_small_picture() {
    Terminal::start("run glider", &[]).wait_for("██████");
}

#[test]
fn the_copies_of_the_cells_count_against_the_memory_limit() {
    let mut terminal = Terminal::start("watch soup:9000x9000 --paused --memory 30MiB", &[]);
    assert_eq!(terminal.finish().exit_code(), 3);
    terminal.wait_for("stopped at generation 0");
}

/// An engine has a process group of its own, which the terminal's signals do not reach.
#[test]
fn the_keys_that_end_compare_end_its_engine() {
    for key in ["\x03", "\x1c"] {
        let scratch = Scratch::new();
        let pipe = scratch.path("pipe");
        scratch.shell("mkfifo pipe").expect(0);
        let engine = "slow=sh -c 'sleep 600 > \"$PIPE\"; true' {input} {generations} {output}";
        let mut terminal = Terminal::start(
            &format!("compare glider --with {}", shlex::try_quote(engine).unwrap()),
            &[("PIPE", pipe.to_str().unwrap()), ("TMPDIR", scratch.path("").to_str().unwrap())],
        );
        // Opening the pipe waits for the sleeper to start, and reading it for the sleeper to end.
        let (sender, news) = mpsc::channel();
        thread::spawn(move || {
            let mut pipe = File::open(pipe).unwrap();
            sender.send("started").unwrap();
            io::copy(&mut pipe, &mut io::sink()).unwrap();
            sender.send("ended").unwrap();
        });
        assert_eq!(news.recv_timeout(TIMEOUT), Ok("started"));
        assert!(!terminal.press(key).finish().success());
        assert_eq!(news.recv_timeout(TIMEOUT), Ok("ended"));
    }
}
