//! Published fates, and patterns made to fool a watcher of populations.

use lifejump::analysis::{Analysis, Fate, Limit};
use lifejump::{BigInt, BigUint, CancelHandle, Error, Limits, Pattern, Settings, Symmetry};

use super::oracle::check_ash;
use super::{BLOCK, GLIDER, LWSS, R_PENTOMINO};
use super::{analyze, analyzer, at, listed, pattern, together, universe};

/// The proven fate, lifespan and population.
fn end(analysis: &Analysis) -> (Fate, u64, u64) {
    assert!(analysis.proven, "{analysis:?}");
    let lifespan = analysis.lifespan.as_ref().unwrap().try_into().unwrap();
    (analysis.fate, lifespan, (&analysis.population).try_into().unwrap())
}

fn gliders(analysis: &Analysis) -> u64 {
    analysis.census.iter().flatten().find(|entry| entry.name == Some("glider")).unwrap().count
}

#[test]
fn methuselahs_end_as_published() {
    assert_eq!(end(&analyze(pattern("6bo$2o$bo3b3o!"))), (Fate::Dies, 130, 0));

    let r_pentomino = analyze(pattern(R_PENTOMINO));
    assert_eq!(end(&r_pentomino), (Fate::Settles, 1103, 116));
    let ash = "8 block, 6 glider, 4 blinker, 4 beehive, 1 boat, 1 ship, 1 loaf";
    assert_eq!(listed(&r_pentomino.census), ash);

    let acorn = analyze(pattern("bo$3bo$2o2b3o!"));
    assert_eq!((end(&acorn), gliders(&acorn)), ((Fate::Settles, 5206, 633), 13));

    let blom = analyze(pattern("o10bo$b4o6bo$2b2o7bo$10bo$8bobo!"));
    assert_eq!(end(&blom), (Fate::Settles, 23314, 2740));

    let iwona = analyze(pattern("14b3o6$2bo$3b2o$3bo14bo$18bo$18bo$19bo$18b2o$7b2o$8bo5$2o$bo!"));
    assert_eq!((end(&iwona), gliders(&iwona)), ((Fate::Settles, 28786, 3091), 47));
}

#[test]
fn a_glider_aimed_at_a_block_dies_when_it_gets_there() {
    let googol = BigInt::from(10).pow(100);
    for distance in [20.into(), 21.into(), 333.into(), 1_000_000.into(), googol] {
        let aimed =
            analyze(together([pattern(GLIDER), at(BLOCK, distance.clone(), distance.clone())]));
        assert_eq!((aimed.fate, aimed.proven), (Fate::Dies, true));
        assert_eq!(aimed.lifespan, (distance * 4_u8 - 10_u8).to_biguint());
    }
}

#[test]
fn a_glider_on_its_way_to_a_block_has_not_settled() {
    let aimed = universe(together([pattern(GLIDER), at(BLOCK, 1_000_000, 1_000_000)]), "B3/S23");
    for generations in [0_u32, 1, 1000, 3_999_900] {
        let analysis = analyzer().generations(generations).analyze(&aimed).unwrap();
        assert_eq!((analysis.fate, analysis.proven), (Fate::Unknown, false));
        let searched = analysis.searched.unwrap();
        assert_eq!((searched.generation, searched.limit), (generations.into(), Limit::Generations));
    }
}

/// Lane by lane, from a clear miss through grazes and hits to a miss on the other side. Moving the
/// target further along the lane only delays whatever happens.
#[test]
fn a_distant_encounter_ends_as_a_near_one_does() {
    let slow = pattern(GLIDER).transform(Symmetry::FlipX).unwrap();
    let far = BigInt::from(10).pow(20);
    for lane in -9..=9 {
        // The two, how far the second is moved for each four generations of delay, and its place.
        let encounters = [
            (pattern(GLIDER), pattern("3o!"), (1, 1), (30 + lane, 30)),
            (pattern(LWSS), pattern(BLOCK), (-2, 0), (-40, lane)),
            (pattern(LWSS), slow.clone(), (-1, -1), (-30, lane - 30)),
        ];
        for (ship, target, (dx, dy), place) in encounters {
            let target = target.shift(place);
            let near = universe(together([ship.clone(), target.clone()]), "B3/S23");
            let expected = analyzer().analyze(&near).unwrap();
            if lane % 3 == 0 {
                check_ash(&near, &expected);
            }
            let delayed = analyze(together([ship, target.shift((&far * dx, &far * dy))]));
            let delay = |lifespan: BigUint| match lifespan == BigUint::ZERO {
                true => lifespan,
                false => lifespan + far.magnitude() * 4_u8,
            };
            assert_eq!(delayed.lifespan, expected.lifespan.map(delay), "lane {lane}");
            assert_eq!(
                (delayed.fate, delayed.census),
                (expected.fate, expected.census),
                "lane {lane}"
            );
        }
    }
}

#[test]
fn periodic_patterns_have_their_least_period_and_speed() {
    let cases = [
        (BLOCK, Fate::StillLife, 1_u8, (0, 0), None),
        ("3o!", Fate::Oscillator, 2, (0, 0), None),
        ("xp15_4r4z4r4", Fate::Oscillator, 15, (0, 0), None),
        (GLIDER, Fate::Spaceship, 4, (1, 1), Some("c/4 diagonal")),
        (LWSS, Fate::Spaceship, 4, (-2, 0), Some("c/2 orthogonal")),
    ];
    for (cells, fate, period, by, speed) in cases {
        for mut analyzer in [analyzer(), analyzer().period(BigUint::from(60_u8).pow(20))] {
            let found = analyzer.analyze(&universe(pattern(cells), "B3/S23")).unwrap();
            assert_eq!((end(&found).0, end(&found).1, found.speed().as_deref()), (fate, 0, speed));
            assert_eq!((found.period, found.displacement), (Some(period.into()), Some(by.into())));
        }
    }
    let mixed = analyze(together([pattern("3o!"), at("xp15_4r4z4r4", BigInt::from(1) << 200, 0)]));
    assert_eq!((mixed.fate, mixed.period), (Fate::Oscillator, Some(30_u8.into())));
    assert_eq!(end(&analyze(Pattern::new())), (Fate::Dies, 0, 0));
}

#[test]
fn the_census_counts_objects_as_life_people_do() {
    let cases = [
        ("2ob2o$2ob2o!", "2 block"),
        ("3o$bo!", "4 blinker"),
        ("7o!", "4 beehive"),
        ("10o!", "1 pentadecathlon"),
        ("2o$o$3bo$2b2o!", "1 beacon"),
        ("2o$o2bo$2b2o!", "1 aircraft carrier"),
        ("2o$2o2$4o$o2bo!", "1 block on table"),
        ("obobo$o3bo$o3bo$o3bo$obobo!", "1 pulsar"),
    ];
    for (cells, census) in cases {
        assert_eq!(listed(&analyze(pattern(cells)).census), census, "{cells}");
    }
}

#[test]
fn finite_grids_have_the_period_of_the_whole_grid() {
    let cases = [
        (GLIDER, "T10,10", 0, 40_u32),
        (GLIDER, "T100,37", 0, 14_800),
        ("2b3o$3o!", "T8,8", 0, 48),
        (R_PENTOMINO, "T100,37", 518, 2),
        (R_PENTOMINO, "T128,128", 758, 512),
    ];
    for (cells, grid, start, period) in cases {
        let found =
            analyzer().analyze(&universe(pattern(cells), &format!("B3/S23:{grid}"))).unwrap();
        assert_eq!((end(&found).0, end(&found).1), (Fate::Oscillator, start), "{grid}");
        assert_eq!(found.period, Some(period.into()), "{grid}");
    }
    for (cells, grid, lifespan) in
        [(R_PENTOMINO, "T10,10", 108), ("3o!", "T3,3", 2), ("o!", "T1,1", 1)]
    {
        let found =
            analyzer().analyze(&universe(pattern(cells), &format!("B3/S23:{grid}"))).unwrap();
        assert_eq!(end(&found), (Fate::Dies, lifespan, 0), "{grid}");
    }
}

#[test]
fn a_glider_in_a_tube_comes_back_only_after_a_lap() {
    let found = analyzer().analyze(&universe(pattern(GLIDER), "B3/S23:T25,0")).unwrap();
    assert_eq!((found.period, found.displacement), (Some(100_u8.into()), Some((0, 25).into())));
}

#[test]
fn a_claimed_period_is_checked_and_reduced() {
    let torus = universe(pattern(GLIDER), "B3/S23:T100,37");
    for claim in [14_800_u64, 14_800 * 1_000_003, 14_801] {
        let found = analyzer().period(claim).analyze(&torus).unwrap();
        assert_eq!((found.proven, found.period), (true, Some(14_800_u32.into())), "{claim}");
    }
    assert!(matches!(analyzer().period(0_u8).analyze(&torus), Err(Error::Unsupported(_))));
}

#[test]
fn generations_are_the_universes_own() {
    let mut later = universe(pattern(R_PENTOMINO), "B3/S23");
    later.advance(1000_u32).unwrap();
    assert_eq!(end(&analyzer().analyze(&later).unwrap()), (Fate::Settles, 1103, 116));
}

#[test]
fn a_search_that_stops_says_why_and_what_it_saw() {
    let explosive = || universe(pattern("2o$2o$2bo!"), "B2/S");
    let analysis = analyzer().generations(512_u32).analyze(&explosive()).unwrap();
    assert_eq!((analysis.fate, analysis.proven), (Fate::Unknown, false));
    assert!(analysis.searched.unwrap().trend.unwrap().exponent > 1.5);

    let cramped =
        explosive().with_settings(Settings::new().threads(1).limits(Limits::new(1 << 20)));
    assert_eq!(analyzer().analyze(&cramped).unwrap().searched.unwrap().limit, Limit::Memory);

    let hurried = analyzer().patience(Some(std::time::Duration::ZERO)).analyze(&explosive());
    assert_eq!(hurried.unwrap().searched.unwrap().limit, Limit::Time);

    let handle = CancelHandle::default();
    handle.cancel();
    let cancelled =
        explosive().with_settings(Settings::new().limits(Limits::default().cancel_handle(handle)));
    assert_eq!(analyzer().analyze(&cancelled), Err(Error::Cancelled));
}
