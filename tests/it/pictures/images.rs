//! `render`.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::support::{Cells, Image, TORUS, evolved};
use crate::common::{GLIDER, GOSPER_GUN};
use crate::harness::Scratch;

#[test]
fn a_png_has_a_crisp_square_for_each_cell_in_either_theme() {
    let scratch = Scratch::new();
    scratch.ok("render gosper-gun -g 77 --rect 0,0,40,30 --size 200x150 -o dark.png");
    assert_eq!(
        Image::from_png(&scratch.read("dark.png")).squares((0, 0), (40, 30), 5),
        evolved(GOSPER_GUN, 77)
    );

    scratch
        .ok("render gosper-gun -g 77 --rect 0,0,40,30 --size 200x150 -o light.PNG --theme light");
    let dead = Image::from_png(&scratch.read("light.PNG")).squares((0, 0), (40, 30), 5);
    assert!(dead.is_disjoint(&evolved(GOSPER_GUN, 77)));
    assert_eq!(dead.len() + evolved(GOSPER_GUN, 77).len(), 40 * 30);
}

#[test]
fn grid_lines_run_between_cells_and_change_nothing_else() {
    let scratch = Scratch::new();
    scratch.ok("render glider --rect 0,0,4,4 --size 40x40 -o plain.png");
    scratch.ok("render glider --rect 0,0,4,4 --size 40x40 -o lined.png --grid-lines");
    let (plain, lined) =
        (Image::from_png(&scratch.read("plain.png")), Image::from_png(&scratch.read("lined.png")));
    for (x, y) in (0..40).flat_map(|x| (0..40).map(move |y| (x, y))) {
        assert_eq!(plain.at(x, y) != lined.at(x, y), x % 10 == 0 || y % 10 == 0, "({x},{y})");
    }
}

/// The top-left pixel and the side of each bordered square in the first row of a sheet.
fn panels(sheet: &Image) -> Vec<((usize, usize), usize)> {
    let page = sheet.at(0, 0);
    let top =
        (0..sheet.height).find(|&y| (0..sheet.width).any(|x| sheet.at(x, y) != page)).unwrap();
    let border: Vec<usize> = (0..sheet.width).filter(|&x| sheet.at(x, top) != page).collect();
    border.chunk_by(|a, b| a + 1 == *b).map(|run| ((run[0] + 1, top + 1), run.len() - 2)).collect()
}

#[test]
fn a_sheet_shows_nine_labelled_generations_of_a_torus_from_left_to_right() {
    let scratch = Scratch::new();
    scratch.ok(&format!("render {TORUS} -g 1 --frames 9 -o sheet.png"));
    let sheet = Image::from_png(&scratch.read("sheet.png"));
    let panels = panels(&sheet);
    let frames: Vec<Cells> =
        panels.iter().map(|&(at, side)| sheet.squares(at, (10, 10), side / 10)).collect();
    assert_eq!(frames.len(), 9);
    assert_eq!(frames[0], Cells::from([(3, 2), (4, 3), (4, 4), (5, 2), (5, 3)]));
    assert_eq!(frames[8], Cells::from([(5, 4), (6, 5), (6, 6), (7, 4), (7, 5)]));

    let below = |&((x, y), side): &((usize, usize), usize)| -> Vec<[u8; 3]> {
        let rows = y + side + 1..sheet.height;
        rows.flat_map(|y| sheet.pixels[y * sheet.width + x..][..side].to_vec()).collect()
    };
    let labels: std::collections::BTreeSet<_> = panels.iter().map(below).collect();
    assert_eq!(labels.len(), 9, "the labels differ");
}

#[test]
fn the_frames_of_a_sheet_share_one_viewport_that_holds_them_all() {
    let scratch = Scratch::new();
    let report = scratch.ok("render glider --frames 3 --step 8 -o sheet.png --json");
    assert!(report.contains(r#""rect":{"x":"-1","y":"-1","width":"9","height":"9"}"#), "{report}");
    let sheet = Image::from_png(&scratch.read("sheet.png"));
    assert_eq!(panels(&sheet).len(), 3);
    for ((corner, side), frame) in panels(&sheet).into_iter().zip(0..) {
        let expected = evolved(GLIDER, frame * 8).into_iter().map(|(x, y)| (x + 1, y + 1));
        assert_eq!(sheet.squares(corner, (9, 9), side / 9), expected.collect());
    }
}

#[test]
fn a_gif_loops_through_the_generations() {
    let scratch = Scratch::new();
    scratch.ok("render gosper-gun --frames 30 --step 2 --delay 50ms --rect 0,0,40,30 --size 120x90 -o gun.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(fs::File::open(scratch.path("gun.gif")).unwrap()).unwrap();
    let mut generation = 0;
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        let pixels = frame.buffer.chunks(4).map(|rgba| [rgba[0], rgba[1], rgba[2]]).collect();
        let image = Image { width: frame.width.into(), height: frame.height.into(), pixels };
        assert_eq!(image.squares((0, 0), (40, 30), 3), evolved(GOSPER_GUN, generation));
        assert_eq!(frame.delay, 5);
        generation += 2;
    }
    assert_eq!((generation, decoder.repeat()), (60, gif::Repeat::Infinite));
}

#[test]
fn an_svg_has_a_rectangle_for_each_run_of_cells() {
    let scratch = Scratch::new();
    scratch.ok("render gosper-gun -g 77 --rect 0,0,40,30 --size 400x300 -o gun.svg");
    let svg = scratch.text("gun.svg");
    let path = svg.rsplit("d=\"").next().unwrap().split('"').next().unwrap();
    let mut cells = Cells::new();
    for rectangle in path.split('M').skip(1) {
        let number =
            |index| rectangle.split([' ', 'h', 'v']).nth(index).unwrap().parse::<i64>().unwrap();
        assert_eq!(number(3), 10);
        cells.extend((0..number(2) / 10).map(|dx| (number(0) / 10 + dx, number(1) / 10)));
    }
    assert_eq!(cells, evolved(GOSPER_GUN, 77));
}

#[test]
fn a_zoomed_out_svg_embeds_the_same_pixels_as_the_png() {
    let scratch = Scratch::new();
    for name in ["a.svg", "a.png"] {
        scratch.ok(&format!("render acorn -g 3000 --rect -200,-200,400,400 --size 100 -o {name}"));
    }
    let svg = scratch.text("a.svg");
    let data = svg.split("base64,").nth(1).unwrap().split('"').next().unwrap();
    assert!(
        Image::from_png(&BASE64_STANDARD.decode(data).unwrap())
            == Image::from_png(&scratch.read("a.png"))
    );
}

#[test]
fn the_gun_at_a_googol_is_an_unbroken_diagonal() {
    let scratch = Scratch::new();
    scratch.ok("render gosper-gun -g 10^100 --size 300 -o gun.png");
    let image = Image::from_png(&scratch.read("gun.png"));
    let lit: Vec<_> = (0..300 * 300).filter(|&at| image.pixels[at] != image.at(299, 0)).collect();
    assert!(lit.iter().all(|at| (at % 300).abs_diff(at / 300) <= 1));
    assert!(lit.windows(2).all(|pair| pair[1] / 300 - pair[0] / 300 <= 1));
    assert!(lit.len() > 220, "{} pixels", lit.len());
}

#[test]
fn denser_is_brighter_and_a_lone_cell_is_still_plain_to_see() {
    let scratch = Scratch::new();
    let full_then_half =
        format!("{}{}!", "32o$".repeat(16), format!("{}$", "ob".repeat(16)).repeat(16));
    scratch.ok(&format!(
        "render {full_then_half} --set 900,900 --rect 0,0,1024,1024 --size 64 -o a.png"
    ));
    let image = Image::from_png(&scratch.read("a.png"));
    let [full, half, lone, nothing] =
        [(0, 0), (0, 1), (56, 56), (30, 30)].map(|(x, y)| image.brightness(x, y));
    assert!(
        full > half + 30 && half > nothing + 60 && lone > nothing + 120,
        "{full} {half} {lone}"
    );
}

#[test]
fn cells_just_outside_the_rectangle_do_not_show() {
    let scratch = Scratch::new();
    scratch.ok("render empty --set -1,5 --set 99999,5 --rect 0,0,99999,99999 --size 50 -o a.png");
    let image = Image::from_png(&scratch.read("a.png"));
    assert!(image.pixels.iter().all(|&pixel| pixel == image.at(25, 25)));
}

#[test]
fn what_cannot_be_drawn_is_refused_before_the_work_and_spares_the_file() {
    let scratch = Scratch::new();
    scratch.write("old.png", "precious");
    for (options, cause) in [
        ("-o old.png --size 100000x100000", "too large"),
        ("-o old.png --size 10^30", "too large"),
        ("-o old.png --size 9000x9000", "too large"),
        ("-o old.png --frames 1e9", "too large"),
        ("-o old.png --frames 9 --size 20x20", "no room"),
        ("-o a.jpg", ".png, .svg or .gif"),
        ("-o missing/a.png", "missing"),
    ] {
        // Reaching this generation would take for ever.
        let message =
            scratch.refusal(&format!("render soup:999x999 --torus 9999 -g 2^64 {options}"));
        assert!(message.contains(cause), "{options}: {message}");
    }
    let outcome =
        scratch.run("render soup:999x999 --torus 9999 -g 2^64 -o old.png --size 8000 --memory 50M");
    assert!(outcome.status == Some(3) && outcome.err.contains("--memory"), "{outcome:?}");
    assert_eq!(scratch.text("old.png"), "precious");
    assert_eq!(scratch.files().len(), 1);
}
