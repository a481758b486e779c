//! Facts about Life, drawn.

use lifejump::Pattern;

use super::{every_way, jumped};

/// Checks that the left picture becomes the right one, wherever it lies across a leaf's border.
fn assert_evolves(generations: u64, pictures: &str) {
    let rows = || {
        pictures
            .lines()
            .filter(|row| !row.trim().is_empty())
            .map(|row| row.split_once('|').unwrap())
    };
    let cells = |side: Vec<&str>| {
        let marks = (0..).zip(side).flat_map(|(y, row)| {
            (0..).zip(row.split_whitespace()).map(move |(x, mark)| (x, y, mark))
        });
        Pattern::from_cells(marks.filter(|cell| cell.2 == "O").map(|(x, y, _)| (x, y))).unwrap()
    };
    let (before, after) =
        (cells(rows().map(|row| row.0).collect()), cells(rows().map(|row| row.1).collect()));
    // A lone cell, which dies at once, pins the tree while the picture moves within it.
    for (settings, offset) in
        every_way().flat_map(|way| [10, 30, 31, 62, 63].map(|at| (way.clone(), (at, at))))
    {
        let start =
            Pattern::from_cells([(0, 0)]).unwrap().union(&before.clone().shift(offset)).unwrap();
        assert_eq!(jumped(&start, generations, settings), after.clone().shift(offset));
    }
}

#[test]
fn a_blinker_turns() {
    assert_evolves(
        1,
        "
        . O .  |  . . .
        . O .  |  O O O
        . O .  |  . . .",
    );
}

#[test]
fn a_diagonal_loses_its_ends() {
    assert_evolves(
        1,
        "
        O . .  |  . . .
        . O .  |  . O .
        . . O  |  . . .",
    );
}

#[test]
fn a_glider_comes_back_two_cells_further_after_eight_generations() {
    assert_evolves(
        8,
        "
        . O . . .  |  . . . . .
        . . O . .  |  . . . . .
        O O O . .  |  . . . O .
        . . . . .  |  . . . . O
        . . . . .  |  . . O O O",
    );
}
