//! The independence test on its own. Whole runs are tested through the public interface.

use std::sync::atomic::AtomicBool;

use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::PairSolver;
use crate::engine::hashlife::solver::{BASE_LEVEL, Context, Solver, Stop};
use crate::engine::hashlife::step::{Steps, Tags};
use crate::kernel::{BaseCase, Kernel};
use crate::leaf::LeafKind;
use crate::limits::Interrupt;
use crate::seeded::cases;
use crate::store::Store;
use crate::{Grid, Pattern, Point, Rect, Rule, Symmetry, direct};

type Cells = Vec<(i64, i64)>;

const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
const SPACESHIP: [(i64, i64); 9] =
    [(0, 0), (3, 0), (4, 1), (0, 2), (4, 2), (1, 3), (2, 3), (3, 3), (4, 3)];

/// Whether the two layers are found independent within the square of `level` at the origin.
fn accepts(level: u32, layers: [&Pattern; 2]) -> bool {
    let mut store = Store::new(&crate::Limits::new(usize::MAX), LeafKind::Bits);
    let roots = layers.map(|layer| {
        let tree = layer.tree.import(&mut store, &layer.store).unwrap();
        tree.realign(&mut store, &Point::default(), level).unwrap().root
    });
    let (base_case, interrupt) =
        (&BaseCase::new(Kernel::best(), &Rule::life()), &Interrupt::default());
    let steps =
        &Steps::new(&1u8.into(), false, Default::default(), BASE_LEVEL, &mut Tags::default());
    let mut streams = PairSolver::new(Kernel::best());
    loop {
        store.open();
        streams.directions.cover(&store).unwrap();
        let (stopped, budget) = (AtomicBool::new(false), store.budget().clone());
        let context =
            Context { base_case, steps, interrupt, quota: u64::MAX, stopped, batch: 8, budget };
        let judged = streams.judge(&mut Solver::new(&context, store.writer()), level, &roots);
        if judged != Err(Stop::Full) {
            return streams.passings() == 1;
        }
        store.grow().unwrap();
    }
}

fn pattern(cells: impl IntoIterator<Item = (i64, i64)>) -> Pattern {
    Pattern::from_cells(cells).unwrap()
}

#[test]
fn a_block_in_the_rim_still_holds_its_lane() {
    let block = [(2, 8), (3, 8), (2, 9), (3, 9)];
    let glider = [(4, 11), (5, 12), (6, 12), (4, 13), (5, 13)];
    for symmetry in Symmetry::ALL {
        // About the centre of the square, which lies between cells.
        let turn = |(x, y): (i64, i64)| symmetry.map(2 * x - 63, 2 * y - 63);
        let turned = |cells: &[(i64, i64)]| {
            pattern(cells.iter().copied().map(turn).map(|(x, y)| ((x + 63) / 2, (y + 63) / 2)))
        };
        assert!(!accepts(6, [&turned(&block), &turned(&glider)]), "{symmetry}");
    }
}

/// Ships of one kind that fly opposite ways, each layer with some debris in the rim.
fn opposed_layers() -> impl Strategy<Value = (u32, [Cells; 2])> {
    (6..=8u32, any::<bool>(), 0..8usize).prop_flat_map(|(level, diagonal, symmetry)| {
        let side = 1i64 << level;
        let layer = move |way: i64| {
            let ship = if diagonal { &GLIDER[..] } else { &SPACESHIP[..] };
            let near_middle = side / 2 - 24..side / 2 + 24;
            let ships = proptest::collection::vec((near_middle.clone(), near_middle), 1..3);
            let debris = proptest::collection::vec((0..3i64, 0..side - 1), 0..2);
            (ships, debris).prop_map(move |(ships, debris)| {
                let shape =
                    ship.iter().map(|&(x, y)| Symmetry::ALL[symmetry].map(way * x, way * y));
                let placed = ships
                    .iter()
                    .flat_map(|&(dx, dy)| shape.clone().map(move |(x, y)| (x + dx, y + dy)));
                let blocks = debris
                    .iter()
                    .flat_map(|&(x, y)| [(x, y), (x + 1, y), (x, y + 1), (x + 1, y + 1)]);
                placed.chain(blocks).collect::<Cells>()
            })
        };
        (Just(level), [layer(1), layer(-1)])
    })
}

#[test]
fn layers_that_are_accepted_do_not_meet() {
    let accepted = std::cell::Cell::new(0);
    let check = |(level, layers): (u32, [Cells; 2])| {
        let [first, second] = layers.map(pattern);
        if accepts(level, [&first, &second]) {
            accepted.set(accepted.get() + 1);
            let quarter = 1u64 << (level - 2);
            let later_centre = |layer: &Pattern| {
                let later = direct::advance(layer, &Rule::life(), &Grid::plane(), quarter).unwrap();
                later.crop(&Rect::new(quarter, quarter, 2 * quarter, 2 * quarter)).unwrap()
            };
            let apart = later_centre(&first).union(&later_centre(&second)).unwrap();
            prop_assert_eq!(apart, later_centre(&first.union(&second).unwrap()));
        }
        Ok(())
    };
    TestRunner::new(cases(3000)).run(&opposed_layers(), check).unwrap();
    assert!(accepted.get() > 200, "only {} were accepted", accepted.get());
}
