//! Soup searches: every soup is accounted for, and shards add up.

use lifejump::analysis::{self, Analyzer, Total, objects};
use lifejump::format::{self, ReadOptions};
use lifejump::{Error, Limits, Pattern, Settings};

use super::{BLOCK, GOSPER_GUN, analyze, analyzer, at, listed, pattern, together, universe};

const TIME_BOMB: &str = "bo11b2o$obo4bo6bo$7bo4bo$2bo2bo3bo2bo$2b2o6bo$3bo!";

fn soup(name: &str) -> Pattern {
    Pattern::hashsoup("C1", name.trim_start_matches("hashsoup:C1:")).unwrap()
}

fn names(seeds: impl Iterator<Item = u64>) -> Vec<String> {
    seeds.map(|seed| format!("hashsoup:C1:k_abc{seed}")).collect()
}

fn search(analyzer: &Analyzer, rule: &str, names: Vec<String>, threads: usize) -> Total {
    let load = |name: &String, limits: &Limits| {
        let settings = Settings::new().threads(1).limits(limits.clone());
        Ok::<_, Error>(universe(soup(name), rule).with_settings(settings))
    };
    let mut total = Total::default();
    let limits = Limits::new(if threads == 1 { 200 << 20 } else { usize::MAX });
    analyzer.add_each(&mut total, names, threads, &limits, load, |_| ()).unwrap();
    total
}

#[test]
fn a_search_gives_the_sum_of_the_full_analyses() {
    for rule in ["B3/S23", "B36/S23", "B3-k/S23", "23/3/4", "B2/S34H"] {
        let (mut plain, mut analyzer) = (Total::default(), analyzer().generations(20_000_u32));
        for name in names(1..40) {
            plain.add(&name, &analyzer.analyze(&universe(soup(&name), rule)).unwrap());
        }
        let quick = search(&analyzer, rule, names(1..40), 2);
        assert_eq!((quick.census(), quick.patterns), (plain.census(), 39), "{rule}");
        assert!(!quick.census().is_empty() && quick.unresolved().len() < 3, "{rule}");
    }
}

#[test]
fn shards_merge_in_any_order_into_the_total_of_one_search() {
    let search = |names, threads| search(&Analyzer::new(), "B36/S23", names, threads);
    // Two of these soups leave replicators.
    let whole = search(names((1..130).chain(330..342)), 2);
    let unresolved = Vec::from_iter(whole.unresolved().iter().map(|it| it.pattern.clone()));
    assert_eq!((whole.patterns, unresolved), (141, names([332, 340].into_iter())));
    assert!(whole.unresolved()[0].reason.contains("time ran out"));
    assert_eq!(whole.census()[0].1.len(), 10);

    let mut merged = Total::default();
    for shard in
        [names(335..342), names((1..130).step_by(2)), names(330..335), names((2..130).step_by(2))]
    {
        merged.merge(search(shard, 1)).unwrap();
    }
    assert_eq!(merged, whole);
    let life = self::search(&Analyzer::new(), "B3/S23", names(1..2), 1);
    assert!(merged.merge(life).unwrap_err().to_string().contains("B36/S23"));
}

#[test]
fn a_pattern_that_has_no_census_is_listed_with_the_reason() {
    let mut total = search(&Analyzer::new(), "B3/S23:T40,40", names(1..3), 1);
    assert!(total.unresolved().iter().all(|it| it.reason.contains("bounded grid")));
    assert_eq!((total.patterns, total.take_unresolved().len(), total.patterns), (2, 2, 0));
    let young = search(&analyzer().generations(5_u8), "B3/S23", names(1..2), 1);
    assert!(young.unresolved()[0].reason.contains("generation 5, the last"));
}

/// The names are Catagolue's.
#[test]
fn a_switch_engine_is_named_alike_whenever_it_is_looked_at() {
    const LAYS_BLOCKS: &str = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac";
    const MAKES_GLIDERS: &str = "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326";
    for (text, name) in [("6bo$4bob2o$4bobo$4bo$2bo$obo!", LAYS_BLOCKS), (TIME_BOMB, MAKES_GLIDERS)]
    {
        let census_from = |generation: u32| {
            let mut later = universe(pattern(text), "B3/S23");
            later.advance(generation).unwrap();
            analyzer().analyze(&later).unwrap().census
        };
        let first = census_from(0);
        assert!(listed(&first).contains(&format!("1 {name}")), "{}", listed(&first));
        assert_eq!(census_from(3001), first);
    }
}

#[test]
fn a_soups_share_is_enough_to_prove_a_switch_engine() {
    let mut total = Total::default();
    let load = |text: &&str, _: &Limits| Ok::<_, Error>(universe(pattern(text), "B3/S23"));
    Analyzer::new().add_each(&mut total, [TIME_BOMB], 1, &Limits::default(), load, |_| ()).unwrap();
    total.merge(search(&Analyzer::new(), "B3/S23", names(64337..64338), 1)).unwrap();
    let engines = total.census().into_iter().filter(|(it, _)| it.apgcode.starts_with("yl"));
    assert_eq!(engines.count(), 2);
}

#[test]
fn the_census_of_a_gun_has_what_lies_around_it_but_not_its_gliders() {
    let gun = listed(&analyze(pattern(GOSPER_GUN)).census);
    assert!(gun.starts_with("1 yl30_1_5_") && !gun.contains(','), "{gun}");
    let around = [at(BLOCK, 0, -4), at(BLOCK, -500, 0), at("b3o$3o!", 10, -7), pattern(GOSPER_GUN)];
    assert_eq!(listed(&analyze(together(around)).census), format!("2 block, 1 toad, {gun}"));
}

/// The codes are lifelib's.
#[test]
fn objects_of_generations_rules_have_layered_apgcodes() {
    for (rule, text, code) in [
        ("/2/3", "2A$2B!", "xq1_03_3"),
        ("/2/3", ".ABA$2.B$BA!", "xq4_20a_144"),
        ("345/2/4", "CBA$2.CBA$2.CBA!", "xq1_114_66o_228"),
        ("345/2/4", ".A.BA.CBA$3ACA.CB.C$3AC2A$2.B.B$3.A!", "xq4_w304e1e6_b207106_2w3w6"),
        ("345/2/6", "B.CB$C2AE$E2AC$BCEB!", "xp6_07e2_f81d_dw9_4"),
        ("345/2/6", "ABCDE$ABCDE$.ABCDE!", "xq1_211_suuz1_kaa_c66"),
        ("345/2/6", ".A$3A$.A!", "xs5_272"),
    ] {
        let read = |text: &str| {
            format::read(text.as_bytes(), &ReadOptions::default().rule_named(rule)).unwrap()
        };
        let object = read(&format!("x = 0, y = 0\n{text}"));
        assert_eq!(analysis::apgcode(&object).unwrap(), code);
        assert_eq!(analysis::apgcode(&read(code)).unwrap(), code);
        let census = analyzer().analyze(&universe(object.pattern, rule)).unwrap().census;
        assert_eq!(listed(&census), format!("1 {code}"));
    }
}

#[test]
fn the_objects_of_a_generations_rule_evolve_alone_as_they_do_together() {
    let mut dying = 0;
    for (rule, side) in
        [("345/2/4", 5), ("/2/3", 4), ("345/34/6", 12), ("23/3/5", 16), ("R2,C3,S5-9,B6-7", 12)]
    {
        for seed in 0..30 {
            let later = |cells: Pattern, generations: u32| {
                let mut universe = universe(cells, rule);
                universe.advance(generations).unwrap();
                universe
            };
            let ash = later(Pattern::soup(side, side, seed, 0.5).unwrap(), 150);
            let Ok(all) = objects(&ash) else { continue };
            let parts = all.iter().map(|it| later(it.pattern().unwrap(), 50).into_pattern());
            let whole = later(ash.pattern().clone(), 50);
            assert_eq!(&together(parts), whole.pattern(), "{rule} {seed}");
            dying += usize::from(all.len() > 1 && ash.pattern().highest_state() > 1);
        }
    }
    assert!(dying > 10, "{dying}");
}

#[cfg(feature = "cli")]
mod command {
    use crate::harness::Scratch;

    #[test]
    fn shards_merge_and_their_unresolved_soups_can_be_searched_again() {
        let scratch = Scratch::new();
        let total =
            |seeds: &str| scratch.ok(&format!("analyze hashsoup:C1:k_abc:{seeds} --total --json"));
        scratch.write("a.json", total("1..9"));
        // As PowerShell saves it.
        let text = format!("\u{feff}{}", total("10..30").replace('\n', "\r\n"));
        scratch.write("b.json", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
        assert_eq!(scratch.ok("analyze --merge b.json a.json --json"), total("1..30"));

        scratch.write("young.json", total("1..30 -g 500"));
        assert!(scratch.json("analyze --merge young.json")["without_census"].as_u64() > Some(5));
        assert_eq!(scratch.ok("analyze --merge young.json --retry --json"), total("1..30"));

        scratch.write("high.json", total("1..2 --rule B36/S23"));
        scratch.write("cut.json", &total("1..2")[..90]);
        for (files, cause) in [
            ("high.json", "under B3/S23"),
            ("a.json", "twice"),
            ("cut.json", "cut.json: this is not"),
        ] {
            assert!(scratch.refusal(&format!("analyze --merge a.json {files}")).contains(cause));
        }
    }

    /// Each was saved by a release, and is never edited.
    #[test]
    fn saved_totals_still_open() {
        let scratch = Scratch::new();
        scratch.write("listed.json", include_str!("saved/total.json"));
        let saved: serde_json::Value = serde_json::from_str(&scratch.text("listed.json")).unwrap();
        assert_eq!(scratch.json("analyze --merge listed.json"), saved);

        scratch.write("counted.json", include_str!("saved/total-without-list.json"));
        let total = scratch.json("analyze --merge counted.json");
        assert_eq!((&total["patterns"], &total["complete"]), (&3.into(), &false.into()));
        assert_eq!(total["census"][0]["samples"][0], total["census"][0]["sample"]);
    }
}
