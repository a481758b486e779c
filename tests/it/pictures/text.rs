//! `show`, and `watch` into a pipe.

use std::time::{Duration, Instant};

use lifejump::{Pattern, Rect};

use super::support::{Cells, TORUS, cells, evolved};
use crate::common::GOSPER_GUN;
use crate::harness::Scratch;

fn matrix(lines: &[&str]) -> Cells {
    let rows = lines.iter().map(|line| serde_json::from_str::<Vec<u8>>(line).unwrap());
    let cells = rows
        .zip(0..)
        .flat_map(|(row, y)| row.into_iter().zip(0..).map(move |(cell, x)| (cell, x, y)));
    cells.filter(|&(cell, ..)| cell == 1).map(|(_, x, y)| (x, y)).collect()
}

#[test]
fn a_glider_is_drawn_with_its_caption() {
    assert_eq!(
        Scratch::new().ok("show glider -g 4"),
        "  ██\n    ██\n██████\ngeneration 4, population 5, 3x3 at (1,1), scale 1:1\n"
    );
}

#[test]
fn a_finite_grid_is_shown_whole_in_ascii_where_the_locale_needs_it() {
    let output = Scratch::new().run_in_locale("show glider --torus 5x4", "C");
    let expected = "\
+-----+
|.O...|
|..O..|
|OOO..|
|.....|
+-----+
generation 0, population 5, 5x4 at (0,0), scale 1:1
";
    assert_eq!(output.out, expected);
}

#[test]
fn ascii_shows_exactly_the_cells_of_a_rectangle() {
    let text = Scratch::new().ok("show gosper-gun -g 100 --style ascii --rect -3,-2,60,40");
    let rows = text.lines().take(40).zip(-2..);
    let shown =
        rows.flat_map(|(line, y)| line.match_indices('O').map(move |(x, _)| (x as i64 - 3, y)));
    assert_eq!(shown.collect::<Cells>(), evolved(GOSPER_GUN, 100));
}

#[test]
fn a_huge_pattern_fits_the_screen_and_its_numbers_are_shortened() {
    for style in ["blocks", "braille", "ascii"] {
        let text =
            Scratch::new().ok(&format!("show gosper-gun -g 10^100 --size 80x24 --style {style}"));
        assert!((15..24).contains(&text.lines().count()), "{text}");
        assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
        assert!(
            text.contains("population 1.67e99 (100 digits)") && !text.contains('\x1b'),
            "{text}"
        );
    }
}

#[test]
fn a_matrix_has_every_row_and_column_of_the_grid_and_nothing_else() {
    let scratch = Scratch::new();
    let text = scratch.ok(&format!("show {TORUS} -g 2^64 --style matrix"));
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!((lines.len(), lines[7]), (10, "[0, 0, 0, 0, 0, 0, 0, 1, 1, 1]"));
    assert_eq!(matrix(&lines), Cells::from([(7, 7), (8, 5), (8, 7), (9, 6), (9, 7)]));

    assert_eq!(scratch.ok("show empty --torus 2x1 --style matrix"), "[0, 0]\n");
    assert_eq!(scratch.ok("show 3o! -g 1 --fold 3x2 --style matrix"), "[0, 1, 0]\n[0, 1, 0]\n");
    assert!(scratch.refusal("show gosper-gun -g 10^100 --style matrix").contains("--rect"));
}

#[test]
fn an_empty_plane_has_only_a_caption() {
    assert_eq!(Scratch::new().ok("show diehard -g 130"), "generation 130, population 0\n");
}

#[test]
fn watching_into_a_pipe_prints_one_generation_after_another() {
    let text = Scratch::new().ok(&format!("watch {TORUS} --style matrix --frames 10"));
    let frames: Vec<Vec<&str>> = text.split("\n\n").map(|frame| frame.lines().collect()).collect();
    assert_eq!(frames.len(), 10);
    for (frame, generation) in frames.iter().zip(0..) {
        assert!(frame[0].starts_with(&format!("generation {generation},")) && frame.len() == 11);
    }
    assert_eq!(matrix(&frames[1][1..]), Cells::from([(3, 2), (4, 3), (4, 4), (5, 2), (5, 3)]));
    assert_eq!(matrix(&frames[9][1..]), Cells::from([(5, 4), (6, 5), (6, 6), (7, 4), (7, 5)]));
}

#[test]
fn plain_frames_wait_for_the_delay_and_can_be_json_lines() {
    let start = Instant::now();
    let text = Scratch::new()
        .ok("watch glider -g 4 --step 4 --frames 3 --delay 0.1s --style ascii --json");
    assert!(start.elapsed() >= Duration::from_millis(200));
    let last: serde_json::Value = serde_json::from_str(text.lines().nth(2).unwrap()).unwrap();
    assert_eq!(last["generation"], "12");
    assert_eq!(last["lines"], serde_json::json!([".....", ".....", "...O.", "....O", "..OOO"]));
}

#[test]
fn the_time_limit_cuts_a_delay_short_and_resuming_starts_at_the_frame_reached() {
    let output = Scratch::new()
        .run_in_locale("watch glider --step 8 --delay 1h --timeout 1s --checkpoint a.mc", "C");
    let message = output.err;
    assert_eq!(output.status, Some(3));
    assert!(message.contains("--to 8") && message.matches("--to").count() == 1, "{message}");
}

#[test]
fn a_matrix_of_any_shape_is_whole_in_json() {
    // Several rows to a tile, several tiles to a row, and no cells at all.
    for (width, height) in [(300, 500), (70_000, 2), (0, 2), (2, 0)] {
        let rect = format!("--rect 0,0,{width},{height}");
        let report =
            Scratch::new().json(&format!("show soup:70000x500:1:0.01 {rect} --style matrix"));
        let lines: Vec<&str> =
            report["lines"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        assert!(
            lines.len() == height as usize
                && lines.iter().all(|it| it.len() == 2.max(3 * width as usize))
        );
        let soup = Pattern::soup(70_000, 500, 1, 0.01).unwrap();
        assert_eq!(matrix(&lines), cells(&soup.crop(&Rect::new(0, 0, width, height)).unwrap()));
    }
}

#[test]
fn a_picture_that_is_over_the_memory_limit_is_a_stop() {
    let scratch = Scratch::new();
    for line in ["show glider --size 9000", "render glider -o a.gif --size 3000"] {
        scratch.run(&format!("{line} --rect 0,0,5000,5000 --memory 30MiB")).expect(3);
    }
    assert_eq!(scratch.files(), [""; 0]);
}
