//! Files with states, and how their rules are found.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Command;

use fastrand::Rng;
use lifejump::format::{self, Document, Format, Metadata, ReadOptions, WriteError, parse};
use lifejump::{Limits, Pattern, Rule, Universe};

use super::{CLOCK, FUSE, random_rule, random_tree, soup};

const BURNING: &str = "x = 5, y = 1, rule = Fuse\nB4A!\n";

fn written(document: &Document, format: Format) -> Result<String, WriteError> {
    let mut file = Vec::new();
    format::write(&mut file, &document.pattern, &document.metadata, format)?;
    Ok(String::from_utf8(file).unwrap())
}

fn under(rule: Rule, pattern: Pattern) -> Document {
    let mut metadata = Metadata::default();
    metadata.rule = rule;
    Document::new(pattern, metadata)
}

pub fn zip_of(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn what_is_saved_opens_with_its_states_and_its_rule() {
    let random = &mut Rng::with_seed(9);
    for round in 0..60 {
        let rule = if round == 0 {
            Rule::from_table(&random_tree(random, 2, 4)).unwrap()
        } else {
            random_rule(random)
        };
        let (size, tenths) = ((random.u32(1..70), random.u32(1..70)), random.u8(..11));
        let pattern =
            soup(random, size, rule.states(), tenths).shift((random.i16(..), random.i8(..)));
        let saved = under(rule, pattern);
        for format in [Format::Rle, Format::Macrocell] {
            let text = written(&saved, format).unwrap();
            let opened =
                format::read(text.as_bytes(), &ReadOptions::default().marks(true)).unwrap();
            assert_eq!(
                (&opened.pattern, &opened.metadata),
                (&saved.pattern, &saved.metadata),
                "{text}"
            );
            assert_eq!(written(&opened, format).unwrap(), text);
        }
    }
}

#[test]
fn a_long_line_of_a_rule_is_saved_in_short_ones() {
    let long = FUSE.replace("{0,1,2}", &format!("{{{}2}}", "0,  1 ".repeat(3000)));
    let saved = under(Rule::from_table(&long).unwrap(), Pattern::new());
    let text = written(&saved, Format::Macrocell).unwrap();
    assert!(text.lines().all(|line| line.len() < 2100));
    assert_eq!(parse(&text).unwrap().metadata.rule.to_table(), saved.metadata.rule.to_table());
}

#[test]
fn long_runs_of_a_state_cost_nodes_and_not_cells() {
    let text = "#CXRLE Pos=0,0\nx = 3000000000003, y = 2, rule = //256\n1000000000000yO2000000000000.3pA$5X!\n";
    let document = parse(text).unwrap();
    let counts =
        [(24, 5_u64), (25, 3), (255, 10_u64.pow(12))].map(|(state, count)| (state, count.into()));
    assert_eq!(document.pattern.population_by_state(), counts);
    assert_eq!(written(&document, Format::Rle).unwrap(), text);
}

/// The files are never edited, as every later version must open them.
#[test]
fn saved_files_with_states_still_open_and_go_on() {
    let fuse = || parse(&format!("{BURNING}{FUSE}")).unwrap();
    for (file, start) in [
        (&include_bytes!("saved/fuse.mc")[..], fuse()),
        (include_bytes!("saved/fuse.rle"), fuse()),
        (include_bytes!("saved/clock.mc"), parse(CLOCK).unwrap()),
        (include_bytes!("saved/clock.rle"), parse(CLOCK).unwrap()),
    ] {
        let saved = format::read(file, &ReadOptions::default()).unwrap();
        assert_eq!(saved.metadata.rule.colours(), start.metadata.rule.colours());
        let [saved, start] = [saved, start].map(|document| {
            let mut universe = Universe::from_document(document).unwrap();
            universe.advance_to(4_u8).unwrap();
            universe.into_document()
        });
        assert_eq!((saved.pattern, saved.metadata), (start.pattern, start.metadata));
    }
}

/// Nor are these: RLE that says it has marks, and the one line that a list has for a pattern.
#[test]
fn saved_files_with_marks_and_lines_of_lists_still_open() {
    let options = ReadOptions::default().rule_named("LifeHistory:T9,8");
    let mut glider =
        Universe::from_document(format::read(&b"bo$2bo$3o!"[..], &options).unwrap()).unwrap();
    glider.advance(6_u8).unwrap();
    let expected = glider.into_document();
    for text in [include_str!("saved/marks.rle"), include_str!("saved/line.txt")] {
        let saved = parse(text).unwrap();
        assert_eq!((&saved.pattern, &saved.metadata), (&expected.pattern, &expected.metadata));
    }
}

#[test]
fn mcell_has_prefixes_of_its_own() {
    let document = parse("#MCell 4.00\n#GAME Generations\n#RULE 345/2/50\n#L B.2aAbAbB").unwrap();
    let states = [(0, 2), (2, 25), (3, 25), (4, 49), (5, 1)].map(|(x, state)| ((x, 0), state));
    assert_eq!(document.pattern, Pattern::from_states(states).unwrap());
    assert_eq!(
        document.warnings,
        ["colours that are no states of 345/2/50 were read as 1, as in Golly"]
    );
    let document =
        parse("#MCell 4.00\n#GAME Rules table\n#GOLLY WireWorld\n#RULE 1,0,0\n#L CAB").unwrap();
    assert_eq!(document.metadata.rule.states(), 4);
}

#[test]
fn what_has_no_meaning_is_refused_by_name() {
    for (text, cause) in [
        ("x = 1, y = 1, rule = /2/3\nC!", "line 2, column 1: state 3 is used"),
        ("x = 1, y = 1, rule = WireWorld\nD!", "state 4 is used"),
        ("x = 1, y = 1, rule = //256\nyP!", "above 255"),
        ("x = 1, y = 1, rule = /02/3\nA!", "B0"),
        ("[M2]\n#R WireWorld\n1 0 0 4 0\n", "line 3, column 7: state 4"),
        (BURNING, "no Fuse.rule was found"),
        (&format!("{BURNING}{}", FUSE.replace("Fuse", "Other")), "the rule file Other"),
        (
            &format!("{BURNING}{}", FUSE.replace(",a,2", ",a,9")),
            "within the pattern: the rule \"Fuse\" is not valid: line 8",
        ),
    ] {
        let message = parse(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    for format in [Format::Plaintext, Format::Csv, Format::Life106] {
        let message = written(&parse(CLOCK).unwrap(), format).unwrap_err().to_string();
        assert!(message.contains("no room for the rule WireWorld"), "{message}");
    }
    let message = written(&parse(CLOCK).unwrap(), Format::Apgcode).unwrap_err();
    assert!(message.to_string().contains("only for Generations rules"));
}

#[test]
fn a_zip_gives_its_only_pattern_or_the_one_named() {
    let read = |zip: &[u8], options| {
        format::read(zip, &options).map(|it| it.pattern).map_err(|it| it.to_string())
    };
    let mut members = vec![
        ("rules/Fuse.rule", FUSE),
        ("a b/one", BURNING),
        ("__MACOSX/._one", "x"),
        ("read me.txt", "x"),
    ];
    let fuse = parse(&format!("{BURNING}{FUSE}")).unwrap().pattern;
    assert_eq!(read(&zip_of(&members), ReadOptions::default()), Ok(fuse.clone()));
    members.push(("clock\u{1b}.rle", CLOCK));
    let zip = zip_of(&members);
    assert!(
        read(&zip, ReadOptions::default())
            .unwrap_err()
            .ends_with("\n  a b/one\n  clock\\u{1b}.rle")
    );
    for name in ["a b/one", "one"] {
        assert_eq!(read(&zip, ReadOptions::default().member(name)), Ok(fuse.clone()));
    }
    assert!(
        read(&zip, ReadOptions::default().member("two")).unwrap_err().contains("no member 'two'")
    );
    assert!(
        read(&zip[..zip.len() - 30], ReadOptions::default())
            .unwrap_err()
            .contains("zip cannot be read")
    );

    let bomb = zip_of(&[("a.rle", CLOCK), ("Big.rule", &" ".repeat(8 << 20))]);
    assert!(
        read(&bomb, ReadOptions::default().limits(Limits::new(2 << 20)))
            .unwrap_err()
            .contains("out of memory")
    );
}

#[test]
#[ignore = "needs bgolly on the PATH"]
fn golly_opens_our_files_and_arrives_at_our_cells() {
    let (directory, random) = (tempfile::tempdir().unwrap(), &mut Rng::with_seed(10));
    let mut rules =
        Vec::from(["JvN29", "Nobili32", "Hutton32"].map(|name| ("JvN", name.parse().unwrap())));
    for spelling in
        ["g4b2s345", "g5b24s13h", "B13/S12/4V", "g4b2ce3s23-a4i", "MAPFgFoF2gXgX5oF4B+gH4A6A/7"]
    {
        rules.push(("Generations", spelling.parse().unwrap()));
    }
    let mut files = vec![random_tree(random, 2, 8), random_tree(random, 200, 4)];
    files.extend((0..12).map(|_| super::tables::Table::random(random).text()));
    files.push(super::tables::Table::intricate(random, "rotate4reflect").text());
    rules.extend(files.iter().map(|text| ("RuleLoader", Rule::from_table(text).unwrap())));
    for (algorithm, rule) in rules {
        // Von Neumann's cells soon come to rest, and so must be many to meet every case.
        let side = if algorithm == "JvN" { 400 } else { 30 };
        let start = under(rule.clone(), soup(random, (side, side), rule.states(), 9));
        let mut universe = Universe::from_document(start.clone()).unwrap();
        universe.advance(3_u8).unwrap();
        if let Some(table) = rule.to_table() {
            fs::write(directory.path().join(format!("{rule}.rule")), table).unwrap();
        }
        for (name, format) in [("a.rle", Format::Rle), ("a.mc", Format::Macrocell)] {
            fs::write(directory.path().join(name), written(&start, format).unwrap()).unwrap();
            let arguments =
                ["-q", "-q", "-a", algorithm, "-s", "./", "-m", "3", "-o", "b.mc", name];
            let run =
                Command::new("bgolly").args(arguments).current_dir(&directory).output().unwrap();
            assert!(run.status.success(), "{rule}: {run:?}");
            let file = fs::File::open(directory.path().join("b.mc")).unwrap();
            let theirs =
                format::read(file, &ReadOptions::default().rule_folder(directory.path())).unwrap();
            assert_eq!(
                (&theirs.pattern, &theirs.metadata.rule),
                (universe.pattern(), &rule),
                "{:?}",
                rule.to_table()
            );
        }
    }
}
