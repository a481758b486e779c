//! The walk over the tree, against dividing each cell's coordinates by the scale.

use std::collections::BTreeMap;

use lifejump::render::{
    ImageFormat, ImageOptions, ImageWriter, Raster, Scene, TextPicture, TextStyle, Viewport,
};
use lifejump::{BigInt, BigUint, CancelHandle, Error, Limits, Pattern, Point, Rect, Universe};
use proptest::prelude::*;

use crate::common::cases;

fn lit(raster: &Raster) -> BTreeMap<(i64, i64), u8> {
    let dots = (0..raster.rows()).flat_map(|y| (0..raster.columns()).map(move |x| (x, y)));
    let shades = dots.map(|(x, y)| ((x.into(), y.into()), raster.shade(x, y)));
    shades.filter(|&(_, shade)| shade > 0).collect()
}

/// How many of the cells each dot covers, for the dots within `margin` of the viewport.
fn counts(pattern: &Pattern, viewport: &Viewport, margin: i64) -> BTreeMap<(i64, i64), u32> {
    let scale = BigInt::from(viewport.scale().clone());
    let around = viewport.rect().grown(&scale * margin);
    let mut counts = BTreeMap::new();
    for cell in pattern.cells().filter(|cell| around.contains(cell)) {
        let offset = &cell - &around.corner();
        let dot = |cells: BigInt| i64::try_from(cells / &scale).unwrap() - margin;
        *counts.entry((dot(offset.x), dot(offset.y))).or_default() += 1;
    }
    counts
}

fn glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}

proptest! {
    #![proptest_config(cases(300))]

    #[test]
    fn up_close_a_dot_is_lit_by_exactly_its_cells(
        (seed, side, density) in (any::<u64>(), 1..150u64, 0.001..0.3),
        (far, shift, corner) in (0..300u32, -99..99i64, (-130..130i64, -130..130i64)),
        (scale, columns, rows) in (prop_oneof![1..4u32, 1..64u32], 1..70u32, 1..70u32),
    ) {
        let origin = Point::new(BigInt::from(shift) << far, -shift);
        let pattern = Pattern::soup(side, side, seed, density).unwrap().shift(&origin);
        let viewport = Viewport::new(&origin + &corner.into(), scale, columns, rows).unwrap();
        let (shades, counts) = (lit(&Raster::try_new(&pattern, &viewport).unwrap()), counts(&pattern, &viewport, 0));
        prop_assert!(shades.keys().eq(counts.keys()));
        // More cells are never darker, among the dots that are not brightened for being alone.
        let has_neighbour = |&(x, y): &(i64, i64)| counts.contains_key(&(x + 1, y));
        let mut ranked: Vec<_> =
            counts.keys().filter(|dot| has_neighbour(dot)).map(|dot| (counts[dot], shades[dot])).collect();
        ranked.sort_unstable();
        prop_assert!(ranked.is_sorted_by_key(|&(_, shade)| shade));
    }

    #[test]
    fn from_afar_every_cell_in_view_shows_within_one_dot(
        cells in prop::collection::vec((-3000..3000i64, -3000..3000i64), 1..40),
        (spread, corner, scale) in (0..80u32, (-3000..1000i64, -3000..1000i64), 64..2000u32),
        (columns, rows) in (1..50u32, 1..50u32),
    ) {
        let spread_out = |(x, y): (i64, i64)| Point::new((BigInt::from(x) << spread) + y, (BigInt::from(y) << spread) + x);
        let pattern = Pattern::from_cells(cells.into_iter().map(spread_out)).unwrap();
        let viewport = Viewport::new(spread_out(corner), BigUint::from(scale) << spread, columns, rows).unwrap();
        let shades = lit(&Raster::try_new(&pattern, &viewport).unwrap());
        let near = |a: &(i64, i64), b: &(i64, i64)| (a.0 - b.0).abs() <= 1 && (a.1 - b.1).abs() <= 1;
        for dot in counts(&pattern, &viewport, 0).keys() {
            prop_assert!(shades.keys().any(|shown| near(shown, dot)), "{dot:?} is missing");
        }
        let occupied = counts(&pattern, &viewport, 1);
        for shown in shades.keys() {
            prop_assert!(occupied.keys().any(|dot| near(shown, dot)), "nothing is near {shown:?}");
        }
    }

    #[test]
    fn a_fitted_view_holds_the_rectangle_in_the_dots_allowed(
        (width, height, shift) in (1..100_000u32, 1..100_000u32, prop_oneof![Just(0u32), 0..400u32]),
        (columns, rows) in (1..2000u32, 1..2000u32),
    ) {
        let rect = Rect::new(-7, 3, BigInt::from(width) << shift, BigInt::from(height) << shift);
        let viewport = Viewport::fit(&rect, columns, rows).unwrap();
        prop_assert!(viewport.columns() <= columns && viewport.rows() <= rows);
        prop_assert_eq!(viewport.rect().intersection(&rect), rect);
        prop_assert!(viewport.columns() * 2 >= columns || viewport.rows() * 2 >= rows || *viewport.scale() == 1u8.into());
    }
}

#[test]
fn a_tree_100_000_levels_deep_draws_at_both_ends_of_the_zoom() {
    let far = BigInt::from(1) << 100_000u32;
    let pattern = glider().union(&glider().shift((far.clone(), far.clone()))).unwrap();

    let close = Viewport::new((far.clone(), far), 1u8, 3, 3).unwrap();
    assert_eq!(
        Raster::try_new(&pattern, &close).unwrap().to_text(TextStyle::Ascii),
        ".O.\n..O\nOOO\n"
    );
    let whole = Viewport::fit(&pattern.bounds().unwrap(), 5, 5).unwrap();
    assert_eq!(
        lit(&Raster::try_new(&pattern, &whole).unwrap()),
        BTreeMap::from([((0, 0), 255), ((4, 4), 255)])
    );
}

#[test]
fn shades_keep_their_order_far_beyond_the_range_of_a_float() {
    // Squares of side 2^600, filled with one cell in 16, then one in 64; then a single glider.
    let side = BigInt::from(1) << 600u32;
    let lattice = |spacing: u32| {
        let copies = BigUint::from(1u8) << 300u32;
        let tiled = |tile: Pattern, copies: &BigUint, pitch: BigUint| {
            tile.tile(copies.clone(), copies.clone(), (pitch.clone(), pitch)).unwrap()
        };
        let part =
            tiled(Pattern::from_cells([(0, 0)]).unwrap(), &(&copies / spacing), spacing.into());
        tiled(part, &copies, copies.clone())
    };
    let pattern = lattice(4).union(&lattice(8).shift((side.clone(), 0))).unwrap();
    let pattern = pattern.union(&glider().shift((&side * 5 / 2, &side / 2))).unwrap();
    let viewport = Viewport::new((0, 0), side.magnitude().clone(), 4, 1).unwrap();
    let raster = Raster::try_new(&pattern, &viewport).unwrap();
    let [dense, sparse, lone, nothing] = [0, 1, 2, 3].map(|x| raster.shade(x, 0));
    assert_eq!((dense, nothing), (255, 0));
    assert!(dense > sparse && sparse > lone && lone > 0, "{sparse} {lone}");
}

#[test]
fn each_style_spells_a_glider() {
    let raster = Raster::try_new(&glider(), &Viewport::new((0, 0), 1u8, 3, 3).unwrap()).unwrap();
    assert_eq!(raster.to_text(TextStyle::Blocks), " ▀▄\n▀▀▀\n");
    assert_eq!(raster.to_text(TextStyle::Braille), "⠬⠆\n");
}

#[test]
fn a_label_stays_text_in_an_svg() {
    let mut options = ImageOptions::new(ImageFormat::Svg);
    options.label_length = 20;
    let mut image =
        ImageWriter::with_limits(Vec::new(), &Rect::new(0, 0, 3, 3), &options, &Limits::default())
            .unwrap();
    image.add_frame(&glider(), "</text>&\x1b").unwrap();
    assert!(image.add_frame(&glider(), "one too many").is_err());
    let svg = String::from_utf8(image.finish().unwrap()).unwrap();
    assert!(svg.contains(">&lt;/text&gt;&amp;?</text>"), "{svg}");
}

#[test]
fn every_small_layout_is_drawn_or_refused() {
    let mut drawn = 0;
    for case in 0..4000u32 {
        let pick = |stride: u32, choices: u32| case.wrapping_mul(stride) / 7 % choices;
        let mut options =
            ImageOptions::new([ImageFormat::Gif, ImageFormat::Svg][case as usize % 2]);
        options.size = Some((pick(101, 70), pick(211, 90)));
        (options.frames, options.label_length) = (1 + pick(307, 4), pick(401, 2) * 30);
        (options.border, options.grid_lines) = (pick(503, 2) == 0, true);
        let rect = Rect::new(0, 0, 1 + pick(601, 9).pow(3), 1 + pick(701, 5));
        if let Ok(mut image) =
            ImageWriter::with_limits(Vec::new(), &rect, &options, &Limits::default())
        {
            assert_eq!(Some(options.size_for(&rect).unwrap()), options.size);
            (0..options.frames).for_each(|_| image.add_frame(&glider(), "gen 123").unwrap());
            drawn += 1;
        }
    }
    assert!(drawn > 2000, "only {drawn} were drawn");
}

#[test]
fn a_tight_budget_changes_no_shade() {
    let mut soup = Pattern::soup(1300, 1100, 1, 0.2).unwrap();
    for (scale, side) in [(1u32, 900), (3, 450), (96, 700)] {
        let viewport = Viewport::new((-7, -50), scale, side, side).unwrap();
        let whole = Raster::try_new(&soup, &viewport).unwrap();
        // Room for the shades and the exposure, but not for four more bytes a dot.
        let limits = Limits::new(64 << 20);
        soup.set_limits(limits.clone());
        let spare = (side * side) as usize + (900 << 10);
        let _others = limits.reserve(limits.memory_available() - spare).unwrap();
        assert!(Raster::try_new(&soup, &viewport).unwrap() == whole, "1:{scale}");
    }
}

#[test]
fn drawing_keeps_to_the_limits_of_the_pattern() {
    let (mut pattern, handle) = (glider(), CancelHandle::new());
    pattern.set_limits(Limits::new(1 << 20).cancel_handle(handle.clone()));
    let draw = |side| Raster::try_new(&pattern, &Viewport::new((0, 0), 1u8, side, side).unwrap());
    assert!(matches!(draw(2000), Err(Error::OutOfMemory { .. })));
    assert!(draw(200).is_ok());
    handle.cancel();
    assert_eq!(draw(200), Err(Error::Cancelled));

    let options = ImageOptions::new(ImageFormat::Png);
    let mut image =
        ImageWriter::with_limits(Vec::new(), &Rect::new(0, 0, 3, 3), &options, &Limits::default())
            .unwrap();
    let error = image.add_frame(&pattern, "").unwrap_err();
    assert_eq!(error.downcast::<Error>().unwrap(), Error::Cancelled);
}

#[test]
fn a_text_picture_shows_nothing_beyond_its_rectangle() {
    for side in [25, 999, 99_999] {
        let cells = [(0, 0), (side, 5), (5, side), (-1, side - 1), (side - 1, side - 1)];
        let scene = Scene::new(Universe::new(Pattern::from_cells(cells).unwrap()));
        let rect = Rect::new(0, 0, side, side);
        let picture = TextPicture::fit(&scene, &rect, TextStyle::Ascii, (20, 20)).unwrap();
        let (columns, lines) = picture.size();
        let all = (0..lines).flat_map(|y| (0..columns).map(move |x| (x, y)));
        let lit: Vec<_> = all.filter(|&(x, y)| picture.glyph(x, y).symbol != ' ').collect();
        assert_eq!(lit, [(0, 0), (columns - 1, lines - 1)], "{side}");
    }
}
