//! With no option given, a command is right, or is refused before any work and names the option that
//! does the lossy thing on purpose.

mod answers;
mod editing;
mod reading;
mod rules;
mod safeguards;
mod saving;

use crate::harness::Scratch;

/// HighLife's replicator. After 12 generations it has 24 cells, and under Life 32.
const REPLICATOR: &str = "2b3o$bo2bo$o3bo$o2bo$3o!";

/// A blinker beside five marks, one of them alive.
const MARKED: &str = "x = 9, y = 2, rule = LifeHistory\n3A3.2DB$6.CD!\n";

/// A run that no test could wait for.
const ENDLESS: &str = "soup:300x300 --rule B2/S -g 2^60";

/// A table under which a lone cell becomes a cross of five.
fn cross(name: &str) -> String {
    format!(
        "@RULE {name}\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:rotate4\n010001\n"
    )
}

fn replicator(header: &str) -> String {
    format!("{header}\n{REPLICATOR}\n")
}

/// The command is refused with a message that holds `cause`, and touches no file.
#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, cause: &str) {
    let files = || Vec::from_iter(scratch.files().into_iter().map(|it| (scratch.read(&it), it)));
    let before = files();
    scratch.run(line).expect_refusal(cause);
    assert!(files() == before, "{line} touched a file");
}
