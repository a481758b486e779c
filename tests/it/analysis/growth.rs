//! Guns and puffers, and things that only look like them for a while.

use fastrand::Rng;
use lifejump::analysis::{Analysis, Fate, Limit};
use lifejump::{BigUint, Pattern, Symmetry, Universe};

use super::{BLOCK, GLIDER, GOSPER_GUN, LWSS, random_object};
use super::{analyze, analyzer, at, listed, pattern, seeds, together, universe};

const TEN_CELLS: &str = "6bo$4bob2o$4bobo$4bo$2bo$obo!";

fn law(analysis: &Analysis) -> [u64; 2] {
    let growth = analysis.growth.as_ref().unwrap();
    [&growth.cells, &growth.per].map(|number| number.try_into().unwrap())
}

/// The population must follow the law from its start until far beyond what was searched.
fn check_law(start: &Pattern, analysis: &Analysis) {
    let (growth, mut universe) = (analysis.growth.as_ref().unwrap(), Universe::new(start.clone()));
    for periods in [0_u64, 1, 2, 3, 10, 1001, 1 << 12] {
        universe.advance_to(&growth.from + &growth.per * periods).unwrap();
        let expected = &analysis.population + &growth.cells * periods;
        assert_eq!(universe.population(), expected, "after {periods} periods: {analysis:?}");
    }
}

#[test]
fn the_gosper_gun_gains_a_glider_in_thirty_generations() {
    let gun = analyze(pattern(GOSPER_GUN));
    assert_eq!((gun.fate, gun.proven, law(&gun)), (Fate::LinearGrowth, true, [5, 30]));
    assert_eq!(
        (&gun.growth.as_ref().unwrap().from, &gun.population),
        (&BigUint::ZERO, &36_u8.into())
    );
    assert_eq!(listed(&gun.emits), "1 glider");
}

#[test]
fn ten_cells_become_a_switch_engine_that_lays_blocks() {
    let puffer = analyze(pattern(TEN_CELLS));
    assert_eq!((puffer.fate, puffer.proven, law(&puffer)), (Fate::LinearGrowth, true, [16, 144]));
    assert_eq!(
        (puffer.speed().unwrap(), listed(&puffer.emits)),
        ("c/12 diagonal".into(), "8 block".into())
    );
    assert!(puffer.growth.as_ref().unwrap().from <= 708_u32.into());
    check_law(&pattern(TEN_CELLS), &puffer);
}

#[test]
fn growth_towards_a_distant_obstacle_is_not_proven() {
    let far = 1_000_000_000_000_i64;
    let puffer = analyze(pattern(TEN_CELLS)).displacement.unwrap();
    let [dx, dy] = [puffer.x, puffer.y].map(|step| i64::try_from(step).unwrap().signum());
    let traps = [
        together([pattern(GOSPER_GUN), at(BLOCK, far + 14, far)]),
        together([pattern(TEN_CELLS), at(BLOCK, far * dx, far * dy)]),
        // The ship crosses the stream behind its head.
        together([pattern(GOSPER_GUN), at(LWSS, 4 * far, far)]),
    ];
    for trap in traps {
        let analysis = analyzer().generations(4096_u32).analyze(&universe(trap, "B3/S23")).unwrap();
        assert_eq!((analysis.fate, analysis.proven), (Fate::LinearGrowth, false));
        assert_eq!(analysis.searched.unwrap().limit, Limit::Generations);
    }
}

#[test]
fn a_distant_block_beside_the_stream_spoils_nothing() {
    let far = 1_000_000_000_000_i64;
    let beside = universe(together([pattern(GOSPER_GUN), at(BLOCK, far + 40, far)]), "B3/S23");
    let analysis = analyzer().generations(256_u32).analyze(&beside).unwrap();
    assert_eq!((analysis.proven, law(&analysis)), (true, [5, 30]));
}

#[test]
fn two_distant_guns_are_proven_only_if_their_streams_never_meet() {
    let (far, gun) = (100_000_000, pattern(GOSPER_GUN));
    let opposed = gun.transform(Symmetry::Rotate180).unwrap();
    for (other, proven) in
        [(gun.clone().shift((far + 500, far)), true), (opposed.shift((far + 28, far)), false)]
    {
        let both = universe(together([gun.clone(), other]), "B3/S23");
        let analysis = analyzer().generations(1024_u32).analyze(&both).unwrap();
        assert_eq!((analysis.proven, law(&analysis)), (proven, [10, 30]));
    }
}

#[test]
fn a_gun_whose_gliders_are_eaten_does_not_grow() {
    let eaten = || together([pattern(GOSPER_GUN), at("2o$obo$2bo$2b2o!", 114, 100)]);
    let alone = analyze(eaten());
    assert_eq!((alone.fate, alone.period), (Fate::Oscillator, Some(30_u8.into())));

    let leaving = pattern(GLIDER).transform(Symmetry::Rotate180).unwrap().shift((-20, -20));
    let with_glider = analyze(together([eaten(), leaving]));
    assert_eq!((with_glider.fate, with_glider.proven), (Fate::Settles, true));
    assert_eq!(with_glider.lifespan, alone.lifespan);
}

#[test]
fn proven_growth_holds_whatever_else_is_about() {
    let mut proven = 0;
    for seed in seeds(10) {
        let mut random = Rng::with_seed(seed);
        let source = random_object(&mut random, &[GOSPER_GUN, GOSPER_GUN, TEN_CELLS], 10);
        // Far enough to meet the stream, if at all, only after the proof is tried.
        let others = (0..3).map(|_| {
            let (distance, kind) = (400 + random.i64(0..2000), random.i64(0..4));
            let (x, y) =
                (distance * (2 * random.i64(0..2) - 1), distance * (2 * random.i64(0..2) - 1));
            let other =
                random_object(&mut random, &[[BLOCK, GLIDER, LWSS, GOSPER_GUN][kind as usize]], 25);
            other.shift((x, if kind == 2 { y / 3 } else { y }))
        });
        let start = together(others.chain([source]));
        let analysis =
            analyzer().generations(1024_u32).analyze(&universe(start.clone(), "B3/S23")).unwrap();
        if analysis.proven && analysis.fate == Fate::LinearGrowth {
            check_law(&start, &analysis);
            proven += 1;
        }
    }
    assert!(proven >= 3);
}
