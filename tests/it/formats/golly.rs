//! Golly opens our files and we open Golly's, with every cell in place. Needs `bgolly`.

use std::fs::{self, File};
use std::process::Command;

use fastrand::Rng;
use lifejump::Universe;
use lifejump::format::{self, Format};

use super::support::*;

#[test]
#[ignore = "needs bgolly on the PATH"]
fn golly_and_lifejump_open_each_others_files() {
    let directory = tempfile::tempdir().unwrap();
    let mut random = Rng::with_seed(1);
    for (rule, bits) in [("B3/S23", 3), ("B3/S23", 24), ("B36/S23", 10), ("B3/S23:T301,200", 4)] {
        let mut about = metadata(rule, 1 << 40);
        about.name = Some("Clumps".into());
        about.comments = vec!["4 1 1 1 1 ooo$".repeat(3000)];
        let pattern = random_pattern(&mut random, bits).shift(if about.grid.is_plane() {
            (0, 0)
        } else {
            (17, 17)
        });
        let universe = Universe::new(pattern.clone()).with_rule(about.rule.clone());
        let mut universe = universe.with_grid(about.grid.clone()).unwrap();
        universe.advance(8u8).unwrap();

        for (ours, format) in
            [("a.rle", Format::Rle), ("a.mc", Format::Macrocell), ("a.mc.gz", Format::Macrocell)]
        {
            let file = File::create(directory.path().join(ours)).unwrap();
            let write = if ours.ends_with(".gz") { format::write_gzip } else { format::write };
            write(file, &pattern, &about, format).unwrap();
            for theirs in ["b.mc", "b.rle.gz"] {
                let last = (&about.generation + 8u8).to_string();
                let arguments =
                    ["-q", "-q", "-a", "HashLife", "-m", &last, "-i", "1", "-o", theirs, ours];
                let run = Command::new("bgolly")
                    .args(arguments)
                    .current_dir(&directory)
                    .output()
                    .unwrap();
                assert!(run.status.success(), "{run:?}");
                let document = read(fs::read(directory.path().join(theirs)).unwrap());
                fs::remove_file(directory.path().join(theirs)).unwrap();
                assert_eq!(
                    (&document.metadata.rule, &document.metadata.grid),
                    (&about.rule, &about.grid)
                );
                if theirs == "b.mc" {
                    assert_eq!(&document.pattern, universe.pattern(), "{ours} under {rule}");
                    assert_eq!(document.metadata.generation.to_string(), last);
                } else {
                    // bgolly's RLE has no position.
                    assert_eq!(document.pattern.shape_digest(), universe.pattern().shape_digest());
                }
            }
        }
    }
}
