//! The command line, its files, and Golly.

use std::process::Command;

use crate::harness::{Scratch, out};

#[test]
fn a_saved_file_goes_on_under_its_rule() {
    let scratch = Scratch::new();
    for rule in ["R3,C2,S6-12,B7-10,N#", "R3,C200,S6-14,B7-10,NN:T50,40", "R2,C2,S2-4,B3,N@891a93"]
    {
        for file in ["half.rle", "half.mc.gz"] {
            scratch.out(&format!("run soup:20x20:1 --rule '{rule}' -g 7 -o {file}"));
            let resumed = scratch.out(&format!("population {file} -g 9"));
            assert_eq!(
                resumed,
                out(&format!("population soup:20x20:1 --rule '{rule}' -g 16 --engine direct"))
            );
            assert_ne!(resumed, "0");
        }
    }
}

#[test]
fn an_mcell_file_names_the_game() {
    let scratch = Scratch::new();
    scratch.write("a.mcl", "#MCell 4.20\n#GAME Larger than Life\n#RULE R2,C3,M1,S2..2,B1..1,NN\n#BOARD 20x20\n#WRAP 1\n#L A\n");
    assert_eq!(scratch.out("population a.mcl -g 1 --by-state"), "state,population\n1,12\n2,1");
}

#[test]
fn a_ship_has_one_apgcode_whichever_way_it_flies() {
    let scratch = Scratch::new();
    let code = scratch.out("edit bosco-bug --format apgcode --cells-only -o -");
    assert!(code.starts_with("xq6_"), "{code}");
    assert_eq!(scratch.out("edit bosco-bug --flip x --format apgcode --cells-only -o -"), code);
}

#[test]
#[ignore = "needs bgolly on the PATH"]
fn golly_s_patterns_have_golly_s_cells() {
    let (scratch, mut files) = (Scratch::new(), 0);
    for file in std::fs::read_dir("/usr/share/golly/Patterns/Larger-than-Life").unwrap() {
        let (file, theirs) = (file.unwrap().path(), scratch.path("golly.rle"));
        let mut golly = Command::new("bgolly");
        golly
            .args(["-q", "-q", "-a", "Larger than Life", "-m", "50", "-o"])
            .arg(&theirs)
            .arg(&file);
        assert!(golly.output().unwrap().status.success());
        scratch.out(&format!("run {} -g 50 -o ours.rle", file.display()));
        let [ours, theirs] = ["ours.rle", "golly.rle"]
            .map(|name| lifejump::format::parse(&scratch.text(name)).unwrap().pattern);
        assert!(ours.shift_to(&theirs).unwrap().is_some(), "{}", file.display());
        files += 1;
    }
    assert!(files >= 18);
}
