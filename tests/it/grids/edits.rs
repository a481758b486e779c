//! Turning and cropping across joined edges, held to the grid's own definition.

use fastrand::Rng;
use lifejump::format::{Document, Metadata};
use lifejump::{Grid, Pattern, Point, Rect, Symmetry, Universe};

const GRIDS: [&str; 17] = [
    "T9,7", "T9+3,7", "T8,6-2", "P9,7", "C9,7", "S8", "K9*,7", "K8,6*", "K8*+1,7", "K9,6*+1",
    "K2*+1,7", "T0,7", "T9,0", "P0,7", "P9,0", "T1,1", "T0,0",
];

fn soup_on(grid: &str, seed: u64) -> Document {
    let mut metadata = Metadata::default();
    metadata.grid = grid.parse().unwrap();
    let area = metadata.grid.rect().unwrap_or(Rect::new(0, 0, 9, 7));
    Document::new(Pattern::soup(9, 8, seed, 0.4).unwrap().crop(&area).unwrap(), metadata)
}

fn later(document: Document, generations: u8) -> Document {
    let mut universe = Universe::from_document(document).unwrap();
    universe.advance(generations).unwrap();
    universe.into_document()
}

#[test]
fn turning_and_then_running_is_running_and_then_turning() {
    let mut refusals = Vec::new();
    for (grid, symmetry) in GRIDS.into_iter().flat_map(|grid| Symmetry::ALL.map(|it| (grid, it))) {
        for seed in 0..3 {
            let (mut turned, mut run) = (soup_on(grid, seed), later(soup_on(grid, seed), 9));
            if turned.transform(symmetry).is_err() {
                refusals.push(grid);
                break;
            }
            run.transform(symmetry).unwrap();
            let grid = &turned.metadata.grid;
            assert_eq!(grid.to_string().parse::<Grid>().as_ref(), Ok(grid));
            let turned = later(turned, 9);
            assert_eq!(
                (turned.pattern, turned.metadata),
                (run.pattern, run.metadata),
                "{symmetry}"
            );
        }
    }
    assert_eq!(refusals, [["S8"; 4], ["K8*+1,7"; 4], ["K9,6*+1"; 4]].concat());
}

#[test]
fn a_rectangle_holds_the_cells_that_its_positions_mean() {
    let random = &mut Rng::with_seed(3);
    for grid in GRIDS.repeat(30) {
        let (x, y) = (random.i64(-40..40), random.i64(-40..40));
        let [width, height] = [(); 2].map(|()| random.u32(..70) >> random.u32(..5));
        let (start, rect) = (soup_on(grid, random.u64(..)), Rect::new(x, y, width, height));
        let mut whole = later(start.clone(), 2);
        let positions = (0..width).flat_map(|dx| (0..height).map(move |dy| Point::new(dx, dy)));
        let meant = positions.filter_map(|at| whole.metadata.grid.locate(&(&at + &rect.corner())));
        let expected = Pattern::from_cells(meant.filter(|cell| whole.pattern.get(cell))).unwrap();

        whole.crop(&rect).unwrap();
        assert_eq!(whole.pattern, expected, "{rect} on {grid}");
        let window = Universe::from_document(start).unwrap().window_after(&rect, &2_u8.into());
        assert_eq!(window, Ok(expected), "{rect} on {grid}");
    }
}

#[test]
fn a_thin_rectangle_around_a_shifted_torus_has_a_limit() {
    let mut document = soup_on("T1000003+1,9", 0);
    let refusal = document.crop(&Rect::new(0, 0, 2, u64::MAX)).unwrap_err();
    assert!(refusal.to_string().contains("laps"), "{refusal}");
}
