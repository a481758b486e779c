//! Objects with their places, and what Identify says of them.

use std::collections::HashMap;

use fastrand::Rng;
use lifejump::analysis::{Identity, Object, objects};
use lifejump::{BigInt, BigUint, Pattern, Rule, Symmetry, Universe, catalog};

use super::{
    BLOCK, GLIDER, GOSPER_GUN, R_PENTOMINO, analyze, at, pattern, seeds, together, universe,
};

fn named(name: &str) -> Pattern {
    catalog::find(name).unwrap().pattern()
}

fn later(cells: Pattern, generations: impl Into<BigUint>) -> Universe {
    let mut universe = universe(cells, "B3/S23");
    universe.advance(generations).unwrap();
    universe
}

#[test]
fn the_objects_are_the_pattern_and_its_census_from_its_lifespan_on() {
    for seed in seeds(25) {
        let soup = Pattern::soup(16, 16, seed, 0.5).unwrap();
        let verdict = analyze(soup.clone());
        let lifespan = verdict.lifespan.unwrap();
        if lifespan > BigUint::ZERO {
            let refusal = objects(&later(soup.clone(), &lifespan - 1_u8)).unwrap_err().to_string();
            assert!(refusal.contains("has not settled"), "{seed}: {refusal}");
        }
        let ash = later(soup, lifespan + BigUint::from(seed).pow(20));
        let all = objects(&ash).unwrap();
        let parts = Vec::from_iter(all.iter().map(|it| it.pattern().unwrap()));
        assert!(
            all.iter().zip(&parts).all(|(it, part)| part.bounds().unwrap().corner() == it.corner)
        );
        assert_eq!(parts.iter().map(Pattern::population).sum::<BigUint>(), ash.population());
        assert_eq!(&together(parts), ash.pattern(), "{seed}");
        for entry in verdict.census.unwrap() {
            assert_eq!(
                all.iter().filter(|it| it.apgcode == entry.apgcode).count() as u64,
                entry.count,
                "{seed}"
            );
        }
    }
}

fn only(universe: &Universe) -> Object {
    let [object] = objects(universe).unwrap().try_into().unwrap();
    object
}

#[test]
fn ships_share_a_lane_exactly_if_one_becomes_the_other_in_the_time_between_their_timings() {
    let (random, mut shared) = (&mut Rng::with_seed(1), 0);
    for name in ["glider", "lwss", "loafer", "copperhead"] {
        let mut ship = || {
            let cells = named(name).transform(random.choice(Symmetry::ALL).unwrap()).unwrap();
            later(cells.move_to((random.i8(-1..2), random.i8(-1..2))), random.u8(..12))
                .into_pattern()
        };
        let ships =
            Vec::from_iter((0..40).map(|_| ship()).map(|it| (only(&later(it.clone(), 0_u8)), it)));
        for ((first, cells), (second, others)) in
            ships.iter().flat_map(|a| ships.iter().map(move |b| (a, b)))
        {
            let (a, b) = (first.course.as_ref().unwrap(), second.course.as_ref().unwrap());
            if first.displacement == second.displacement && a.timing >= b.timing {
                let flown = later(cells.clone(), (&a.timing - &b.timing).into_parts().1);
                assert_eq!(a.lane == b.lane, flown.pattern() == others, "{first:?} and {second:?}");
                shared += usize::from(a.lane == b.lane && a.timing > b.timing);
            }
        }
        for (first, cells) in &ships[..8] {
            for generations in [1_u8.into(), 7_u8.into(), BigUint::from(3_u8).pow(90)] {
                assert_eq!(only(&later(cells.clone(), generations)).course, first.course, "{name}");
            }
        }
    }
    assert!(shared > 50, "only {shared} pairs shared a lane");
}

#[test]
fn an_object_of_a_long_period_is_listed_too() {
    let bosco = universe(pattern("xp166_gsuvvvuuoz7ffvggpc7"), "R5,C2,S33-57,B34-45");
    assert_eq!(only(&bosco).period, 166);
}

#[test]
fn a_refusal_names_its_cause() {
    let doomed = together([pattern(GLIDER), at(BLOCK, 1000, 1000)]);
    let cases = [
        (universe(doomed, "B3/S23"), "collide after generation 39"),
        (universe(pattern(GOSPER_GUN), "B3/S23"), "keeps making new objects"),
        (universe(pattern(R_PENTOMINO), "B3/S23"), "in no object"),
        (universe(pattern(BLOCK), "B3/S23:T9,9"), "bounded grid"),
        (universe(pattern(BLOCK), "WireWorld"), "more than two states"),
        (universe(pattern(BLOCK), "B03/S23"), "blinks"),
    ];
    for (universe, cause) in cases {
        let refusal = objects(&universe).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_stream_has_the_lane_of_the_ships_that_the_gun_has_fired() {
    let [stream] = analyze(pattern(GOSPER_GUN)).streams.unwrap().try_into().unwrap();
    let course = stream.course.unwrap();
    let gun = pattern(GOSPER_GUN);
    let fired = later(gun.clone(), 990_u16).pattern().difference(&gun).unwrap();
    let gliders = objects(&universe(fired, "B3/S23").with_generation(990_u16)).unwrap();
    assert!(gliders.len() > 20);
    for glider in gliders.into_iter().map(|it| it.course.unwrap()) {
        assert_eq!(
            (&glider.lane, (glider.timing - &course.timing) % 30),
            (&course.lane, BigInt::ZERO)
        );
    }
}

fn identity(cells: Pattern) -> Identity {
    analyze(cells).identity.unwrap()
}

#[test]
fn oscillators_have_their_known_rotors() {
    // The cells of the rotor, those of them that have the full period, and the stator.
    let both = together([named("blinker").shift((40, 0)), named("pulsar")]);
    let cases =
        [(named("pulsar"), [64, 64, 24]), (named("beacon"), [2, 2, 6]), (both, [68, 0, 25])];
    for (cells, expected) in cases {
        let rotor = identity(cells).rotor.unwrap();
        assert_eq!(
            [rotor.cells, rotor.of_full_period, rotor.stator],
            expected.map(|it: u8| it.into())
        );
    }
    assert_eq!((identity(named("glider")).rotor, identity(named("block")).rotor), (None, None));
}

#[test]
fn a_rotor_is_what_following_each_cell_gives() {
    let read = |text| Universe::from_document(lifejump::format::parse(text).unwrap()).unwrap();
    let cases = [
        universe(named("figure-eight"), "B3/S23"),
        universe(together([named("pentadecathlon"), named("pulsar").shift((40, 0))]), "B3/S23"),
        universe(pattern(GLIDER), "B3/S23:T6,6"),
        read("x = 12, y = 3, rule = WireWorld\n.BA2C$C4.7C$.4C!"),
        read("x = 2, y = 2, rule = /2/3:T8,12\n2B$2A!"),
    ];
    for mut universe in cases {
        let verdict = lifejump::analysis::analyze(&universe).unwrap();
        let period = usize::try_from(verdict.period.unwrap()).unwrap();
        universe.advance(verdict.lifespan.unwrap()).unwrap();
        let mut histories = HashMap::new();
        for time in 0..period {
            for (cell, state) in universe.pattern().cells_with_states() {
                histories.entry(cell).or_insert_with(|| vec![0; period])[time] = state;
            }
            universe.step().unwrap();
        }
        let periods = Vec::from_iter(histories.values().map(|states| {
            let repeats =
                |lag: &usize| (0..period).all(|it| states[it] == states[(it + lag) % period]);
            (1..=period).find(repeats).unwrap()
        }));
        let with = |wanted| periods.iter().filter(|&&it| it == wanted).count();
        let rotor = verdict.identity.unwrap().rotor.unwrap();
        assert_eq!(
            [rotor.cells, rotor.of_full_period, rotor.stator],
            [periods.len() - with(1), with(period), with(1)].map(BigUint::from),
            "{}",
            universe.rule()
        );
    }
}

#[test]
fn the_mod_and_the_symmetry_are_catagolue_s() {
    let cases = [
        ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", 3, "D8_1"),
        ("xq4_153", 2, "C1"),
        ("xp2_7", 1, "D4_+1"),
        ("xp2_318c", 2, "D4_x4"),
        ("xp2_7e", 2, "C2_4"),
        ("xp2_2a54", 1, "C2_4"),
        ("xs4_33", 1, "D8_4"),
        ("xs6_696", 1, "D4_+2"),
        ("xs5_253", 1, "D2_x"),
        ("xs6_356", 1, "D4_x1"),
        ("xs9_4aar", 1, "D2_+1"),
        ("xs9_31ego", 1, "C2_1"),
    ];
    for (code, modulus, symmetry) in cases {
        for turn in [Symmetry::Identity, Symmetry::Rotate90] {
            let found = identity(pattern(code).transform(turn).unwrap());
            assert_eq!(
                (found.modulus, found.symmetry.as_deref()),
                (Some(modulus), Some(symmetry)),
                "{code}"
            );
        }
    }
}

#[test]
fn a_hexagonal_rule_gives_no_symmetry_of_a_square() {
    let verdict = lifejump::analysis::analyze(&universe(pattern(BLOCK), "B2/S34H")).unwrap();
    let Identity { rotor, modulus, symmetry, rules, .. } = verdict.identity.unwrap();
    assert_eq!((rotor.unwrap().cells, modulus, symmetry, rules), (4_u8.into(), None, None, None));
}

#[test]
fn a_pattern_works_in_its_least_and_greatest_rule_and_in_none_beyond() {
    // The neighbourhoods that are turns of `cells`.
    let class = |cells: u16| {
        let turned = |it: Symmetry| {
            let live = (0..9).filter(|bit| cells >> bit & 1 == 1);
            let images = live.map(|bit| it.apply(&(bit % 3 - 1, bit / 3 - 1).into()));
            images.map(|cell| 1_u16 << i32::try_from(cell.x + cell.y * 3 + 4).unwrap()).sum::<u16>()
        };
        Symmetry::ALL.map(turned)
    };
    for (name, period) in [("block", 1), ("glider", 4), ("pulsar", 3), ("lwss", 4)] {
        let history = |rule: &Rule| {
            let all = lifejump::direct::generations(&named(name), rule, &lifejump::Grid::plane());
            Vec::from_iter(all.take(period + 1).map(Result::unwrap))
        };
        let (expected, [least, greatest]) =
            (history(&Rule::life()), identity(named(name)).rules.unwrap());
        assert_eq!(
            [history(&least), history(&greatest)],
            [expected.clone(), expected.clone()],
            "{name}"
        );
        for cells in (1..512).filter(|&it| class(it).iter().all(|&image| image >= it)) {
            let flipped =
                |rule: &Rule| Rule::from_fn(|it| rule.next(it) != class(cells).contains(&it));
            let beyond = [
                least.next(cells).then(|| flipped(&least)),
                (!greatest.next(cells)).then(|| flipped(&greatest)),
            ];
            assert!(
                beyond.iter().flatten().all(|rule| history(rule) != expected),
                "{name} with {cells}"
            );
        }
    }
    assert_eq!(identity(named("block")).rules.unwrap()[0].to_string(), "B/S3a");
}

#[test]
fn a_periodic_pattern_runs_backwards_to_what_becomes_it() {
    let rules = ["B3/S23", "B3/S23:T20,17"];
    for (name, rule) in ["glider", "copperhead", "pulsar", "block", "empty"]
        .iter()
        .flat_map(|it| rules.map(|rule| (it, rule)))
    {
        let start = universe(named(name).move_to((2, 2)), rule);
        for back in [BigUint::from(1_u8), 37_u8.into(), BigUint::from(7_u8).pow(50)] {
            let earlier = lifejump::analysis::before(&start, &back).unwrap();
            let mut again = Universe::from_document(earlier).unwrap();
            again.advance(back).unwrap();
            assert_eq!(again.pattern(), start.pattern(), "{name} {rule}");
        }
    }
    for (name, cause) in
        [("diehard", "from generation 130"), ("acorn", "move apart"), ("gosper-gun", "grows")]
    {
        let refusal = lifejump::analysis::before(&later(named(name), 0_u8), &1_u8.into());
        assert!(refusal.unwrap_err().to_string().contains(cause), "{name}");
    }
}
