//! Facts about rules and grids, each shown and asserted for every engine.

use lifejump::{Grid, Pattern, Rule, RuleSpec, direct};

use super::{ENGINES, after, picture};

/// Each line of `drawing` is a row of successive generations, side by side.
#[track_caller]
fn assert_evolves(spec: &str, drawing: &str) {
    let rows: Vec<Vec<&str>> =
        drawing.trim().lines().map(|line| line.split_whitespace().collect()).collect();
    let frame = |n: usize| picture(&rows.iter().map(|row| row[n]).collect::<Vec<_>>().join(" "));
    let RuleSpec { rule, grid, .. } = spec.parse().unwrap();
    let stepped = direct::generations(&frame(0), &rule, &grid.unwrap_or_default());
    for (generation, cells) in (0..rows[0].len()).zip(stepped) {
        assert_eq!(cells.unwrap(), frame(generation), "generation {generation}");
        for engine in ENGINES {
            let cells = after(&frame(0), spec, generation, engine);
            assert_eq!(cells, frame(generation), "generation {generation} by {engine}");
        }
    }
}

#[test]
fn a_blinker_turns_across_the_edge_of_a_torus() {
    let drawing = "
        OOO..  .O...  OOO..
        .....  .O...  .....
        .....  .....  .....
        .....  .....  .....
        .....  .O...  .....";
    assert_evolves("B3/S23:T5,5", drawing);
}

#[test]
fn a_blinker_dies_at_a_dead_edge() {
    let drawing = "
        OOO..  .O...  .....
        .....  .O...  .....
        .....  .....  .....";
    assert_evolves("B3/S23:P5,3", drawing);
}

#[test]
fn a_blinker_comes_through_a_twisted_edge_on_the_other_side() {
    let drawing = "
        OOO...  .O....  OOO...
        ......  .O....  ......
        ......  ......  ......
        ......  ......  ......
        ......  ....O.  ......";
    assert_evolves("B3/S23:K6*,5", drawing);
}

#[test]
fn the_top_of_a_sphere_is_joined_to_its_left() {
    let drawing = "
        ..OOO.  ...O..  ..OOO.
        ......  ...O..  ......
        ......  ......  ......
        ......  O.....  ......";
    assert_evolves("B3/S23:S6", drawing);
}

#[test]
fn on_the_smallest_tori_each_offset_counts() {
    assert_evolves("B3/S23:T1,1", "O  .  .");
    assert_evolves("B/S8:T1,1", "O  O  O");
    let drawing = "
        OOO  OOO  ...
        ...  OOO  ...
        ...  OOO  ...";
    assert_evolves("B3/S23:T3,3", drawing);
}

#[test]
fn a_lone_cell_shows_its_neighbourhood() {
    let drawing = "
        ...  OO.
        .O.  O.O
        ...  .OO";
    assert_evolves("B1/SH", drawing);
    let drawing = "
        ...  .O.
        .O.  O.O
        ...  .O.";
    assert_evolves("B1/SV", drawing);
    assert_evolves("B1e/S", drawing);
}

#[test]
fn a_wolfram_rule_draws_its_history_downwards() {
    let drawing = "
        ..O..  ..O..  ..O..
        .....  .OOO.  .OOO.
        .....  .....  OO..O";
    assert_evolves("W30", drawing);
}

#[test]
fn b0_gives_true_cells_on_a_finite_grid_and_differences_on_the_plane() {
    let drawing = "
        .....  O...O
        ..O..  O...O
        .....  O...O
        .....  OOOOO";
    assert_evolves("B0/S:T5,4", drawing);
    let drawing = "
        .....  .OOO.  .....
        ..O..  .OOO.  ..O..
        .....  .OOO.  .....";
    assert_evolves("B0/S", drawing);
}

#[test]
fn the_direct_stepper_is_exact_far_from_the_origin() {
    let far = lifejump::BigInt::from(10).pow(40);
    let glider = |at: i32| picture(super::GLIDER).shift((&far + at, -&far + at));
    let both = |at| glider(at).union(&picture("OO OO")).unwrap();
    assert_eq!(direct::advance(&both(0), &Rule::life(), &Grid::plane(), 8), Ok(both(2)));
    let eighth = direct::generations(&both(0), &Rule::life(), &Grid::plane()).nth(8);
    assert_eq!(eighth, Some(Ok(both(2))));
}

#[test]
fn the_direct_stepper_refuses_cells_outside_the_grid() {
    let outside = Pattern::from_cells([(5, 0)]).unwrap();
    let mut generations = direct::generations(&outside, &Rule::life(), &Grid::torus(5, 5).unwrap());
    assert!(matches!(generations.next(), Some(Err(lifejump::Error::OutsideGrid { .. }))));
    assert!(generations.next().is_none());
}
