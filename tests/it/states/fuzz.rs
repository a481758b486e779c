//! Mutated rule files, and files with states, never panic or hang; and what is read can be run and
//! saved. `FUZZ_ROUNDS` and `FUZZ_SEED` in the environment make the search longer or different.

use fastrand::Rng;
use lifejump::format::{self, Format, ReadOptions};
use lifejump::{Error, Limits, Universe};

use super::files::zip_of;
use super::tables::Table;
use super::{CLOCK, FUSE, random_tree};

const PIECES: &str = "0|1|2|9|255|256|99999999999999999999|-|\n|\r| |,|#|=|:|{|}|a|b|var |\nvar a={|\n@|\n@TABLE\n|\n@TREE\n|\
    \n@COLORS\n|\n@RULE |permute|Moore|rotate8reflect|\u{a0}|é|\x1b|$|!|yO|pA|/|History|:T5,5|+";

#[test]
fn no_mutation_of_a_rule_or_of_its_pattern_goes_wrong() {
    let number = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let random = &mut Rng::with_seed(number("FUZZ_SEED", 11));
    let with_rule = |rule: String| {
        format!("x = 3, y = 2, rule = Random\n2AB$.BA!\n@RULE Random\n{rule}").into_bytes()
    };
    let mut samples: Vec<_> = (0..8).map(|_| with_rule(Table::random(random).text())).collect();
    samples.extend([4, 8].map(|neighbours| with_rule(random_tree(random, 3, neighbours))));
    samples
        .extend([include_bytes!("saved/fuse.mc").into(), include_bytes!("saved/fuse.rle").into()]);
    samples.extend([
        CLOCK.into(),
        zip_of(&[("Fuse.rule", FUSE), ("a.rle", "x=1,y=1,rule=Fuse\nBA!")]),
    ]);

    let (pieces, rounds, mut read) =
        (PIECES.split('|').collect::<Vec<_>>(), number("FUZZ_ROUNDS", 3000), 0);
    let options = ReadOptions::default().limits(Limits::new(32 << 20)).marks(true);
    for _ in 0..rounds {
        let mut file = samples[random.usize(..samples.len())].clone();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..file.len());
            let piece = match random.u8(..6) {
                0 => vec![random.u8(..)],
                1 => file[at..file.len().min(at + 20)].repeat(random.usize(..4)),
                _ => pieces[random.usize(..pieces.len())].into(),
            };
            file.splice(at..file.len().min(at + random.usize(..3)), piece);
        }
        let shown = String::from_utf8_lossy(&file);
        let document = match format::read(&file[..], &options) {
            Ok(document) => document,
            Err(error) => {
                assert!(
                    !error.to_string().contains(|c: char| c.is_control() && !"\n\t".contains(c)),
                    "{shown}"
                );
                continue;
            }
        };
        let mut saved = Vec::new();
        format::write(&mut saved, &document.pattern, &document.metadata, Format::Macrocell)
            .unwrap();
        let again =
            format::read(&saved[..], &options).unwrap_or_else(|error| panic!("{error}\n{shown}"));
        assert_eq!(
            (&again.pattern, &again.metadata.rule),
            (&document.pattern, &document.metadata.rule),
            "{shown}"
        );
        let outcome = Universe::from_document(document).unwrap().advance(5_u8);
        assert!(matches!(outcome, Ok(()) | Err(Error::OutOfMemory { .. })), "{shown}");
        read += 1;
    }
    assert!((rounds / 20..rounds * 19 / 20).contains(&read), "{read} of {rounds} were read");
}
