//! The editor, against a model that keeps every version whole and steps by the rule's definition.

use std::collections::BTreeMap;

use fastrand::Rng;
use lifejump::editor::{Edit, Editor};
use lifejump::format;
use lifejump::{
    BigInt, BigUint, CancelHandle, Combination, Error, Grid, Limits, Pattern, Point, Rect, Rule,
    Symmetry, Universe, direct,
};

fn editor(text: &str) -> Editor {
    let universe = Universe::from_document(format::parse(text).unwrap()).unwrap();
    Editor::new(&universe, &Limits::default()).unwrap()
}

fn cells(editor: &mut Editor) -> Pattern {
    editor.to_document().unwrap().pattern
}

fn pattern(text: &str) -> Pattern {
    text.parse().unwrap()
}

fn dot(x: i32, y: i32) -> Edit {
    Edit::Draw { cells: vec![(Point::new(x, y), 1)], continues: false }
}

/// The cells of each edited generation, and the present one.
#[derive(Clone)]
struct Model(BTreeMap<u64, Pattern>, u64);

impl Model {
    fn cells(&self, rule: &Rule) -> Pattern {
        let (from, cells) = self.0.range(..=self.1).next_back().unwrap();
        direct::advance(cells, rule, &Grid::plane(), self.1 - from).unwrap()
    }
}

#[test]
fn any_series_of_runs_edits_and_undos_gives_the_cells_of_the_model() {
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let rule: Rule = ["B3/S23", "23/3/4"][seed as usize % 2].parse().unwrap();
        let soup = Pattern::soup(12, 12, seed, 0.5).unwrap();
        let start = Universe::new(soup.clone()).with_rule(rule.clone());
        let mut editor = Editor::new(&start, &Limits::default()).unwrap();
        let mut model = Model([(0, soup)].into(), 0);
        // Each with whether it is a run.
        let (mut undo, mut redo) = (Vec::<(bool, Model)>::new(), Vec::new());
        for _ in 0..50 {
            let before = model.clone();
            match random.u8(..6) {
                0 | 1 => {
                    model.1 = random.u64(..40);
                    editor.go_to(&model.1.into()).unwrap();
                    if model.1 != before.1 && undo.last().is_none_or(|it| !it.0) {
                        undo.push((true, before));
                    }
                }
                2 | 3 => {
                    let (mut cells, (x, y)) =
                        (model.cells(&rule), (random.i32(0..12), random.i32(0..12)));
                    let edit = if random.bool() {
                        cells.set_state((x, y), 1).unwrap();
                        dot(x, y)
                    } else {
                        let rect = Rect::new(x, y, 5, 4);
                        cells = cells.difference(&cells.crop(&rect).unwrap()).unwrap();
                        editor.select(Some(rect));
                        Edit::Clear
                    };
                    editor.edit(&edit).unwrap();
                    model.0.split_off(&model.1);
                    model.0.insert(model.1, cells);
                    undo.push((false, before));
                    redo.clear();
                }
                way => {
                    let (outcome, from, to) = match way {
                        4 => (editor.undo(), &mut undo, &mut redo),
                        _ => (editor.redo(), &mut redo, &mut undo),
                    };
                    assert_eq!(outcome.is_ok(), !from.is_empty());
                    if let Some((is_run, other)) = from.pop() {
                        to.push((is_run, std::mem::replace(&mut model, other)));
                    }
                }
            }
            assert_eq!(
                (editor.generation().clone(), cells(&mut editor)),
                (model.1.into(), model.cells(&rule)),
                "{seed}"
            );
        }
    }
}

#[test]
fn cells_that_are_being_placed_pass_over_others_and_leave_them_whole() {
    let mut editor = editor("5o!");
    let paste = Edit::Paste {
        cells: pattern("obo!").into(),
        corner: Point::new(1, 0),
        how: Combination::Copy,
    };
    editor.edit(&paste).unwrap();
    assert_eq!(cells(&mut editor), pattern("2ob2o!"));
    editor.edit(&Edit::Move(Point::new(0, 2))).unwrap();
    assert_eq!(cells(&mut editor), pattern("5o2$bobo!"));
    assert_eq!(editor.copy().unwrap().pattern, pattern("2$bobo!"));
    editor.undo().unwrap();
    editor.edit(&Edit::Clear).unwrap();
    assert_eq!(cells(&mut editor), pattern("5o!"));
}

#[test]
fn four_quarter_turns_bring_a_selection_of_any_shape_back() {
    for (width, height) in [(3, 3), (4, 3), (5, 2), (2, 7)] {
        let far = Point::new(BigInt::from(-10).pow(99), 5);
        let soup = Pattern::soup(12, 12, 3, 0.5).unwrap().shift(&far);
        let mut editor = Editor::new(&Universe::new(soup.clone()), &Limits::default()).unwrap();
        let rect = Rect::new(&far.x + 4, 9, width, height);
        editor.select(Some(rect.clone()));
        for turn in 1..=4 {
            editor.edit(&Edit::Turn(Symmetry::Rotate90)).unwrap();
            assert_eq!(cells(&mut editor) == soup, turn == 4);
        }
        assert_eq!(editor.selection(), Some(&rect));
    }
}

#[test]
fn a_new_grid_takes_the_cells_in_and_a_refused_edit_changes_nothing() {
    let mut editor = editor("#CXRLE Pos=-50,70\nx = 3, y = 1\n3o!");
    assert!(editor.edit(&Edit::Rule("B3/S23:P2,2".parse().unwrap())).is_err());
    assert!(editor.next_undo().is_none() && !editor.unsaved().any());
    editor.edit(&Edit::Rule("B36/S23:P7,5".parse().unwrap())).unwrap();
    editor.select(Some(Rect::new(-9, -9, 99, 99)));
    assert_eq!(editor.selection(), Some(&Rect::new(0, 0, 7, 5)));
    assert!(matches!(editor.edit(&Edit::Move(Point::new(3, 0))), Err(Error::OutsideGrid { .. })));
    assert_eq!((cells(&mut editor), editor.undo()), (pattern("2$2b3o!"), Ok("change of rule")));
    assert!(editor.to_document().unwrap().metadata.rule.is_life());
}

#[test]
fn edits_stay_unsaved_when_others_take_their_place() {
    let mut editor = editor("2o$2o!");
    editor.go_to(&5_u8.into()).unwrap();
    editor.edit(&dot(9, 9)).unwrap();
    editor.go_to(&2_u8.into()).unwrap();
    assert!(editor.unsaved().any_elsewhere());
    editor.edit(&dot(7, 7)).unwrap();
    editor.unsaved().mark_saved();
    editor.open(&format::parse("3o!").unwrap()).unwrap();
    let unsaved =
        Vec::from_iter(editor.unsaved_documents().map(|it| it.unwrap().metadata.generation));
    assert_eq!(unsaved, [5_u8.into()]);
    editor.revert().unwrap();
    assert!(!editor.unsaved().any());
}

#[test]
fn a_jump_that_runs_out_of_memory_leaves_the_cells_and_the_history_as_they_were() {
    let start = Universe::new(pattern(crate::common::GOSPER_GUN));
    let mut editor = Editor::new(&start, &Limits::new(4 << 20)).unwrap();
    [dot(-9, 0), dot(-9, 5)].iter().for_each(|edit| drop(editor.edit(edit).unwrap()));
    editor.undo().unwrap();
    let before = cells(&mut editor);
    let goal = BigUint::from(7_u8).pow(20_000);
    let failure =
        std::iter::repeat_with(|| editor.go_towards(&goal, 50_000_000)).find_map(Result::err);
    assert!(matches!(failure, Some(Error::OutOfMemory { .. })));
    assert_eq!((editor.generation().clone(), cells(&mut editor)), (BigUint::ZERO, before));
    assert_eq!([editor.next_undo(), editor.next_redo()], [Some("drawing"); 2]);
}

#[test]
fn the_oldest_history_goes_first_and_an_edit_that_cannot_fit_costs_none() {
    let mut editor = Editor::new(&Universe::new(Pattern::new()), &Limits::new(16 << 20)).unwrap();
    let fill = |editor: &mut Editor, side: u32, seed| {
        editor.select(Some(Rect::new(0, 0, side, side)));
        editor.edit(&Edit::Fill { density: 0.5, seed, state: 1 })
    };
    (0..100).for_each(|seed| drop(fill(&mut editor, 800, seed).unwrap()));
    assert!(matches!(fill(&mut editor, 5000, 0), Err(Error::OutOfMemory { .. })));
    let mut seed = 99;
    while editor.undo().is_ok() {
        seed -= 1;
        assert_eq!(cells(&mut editor), Pattern::soup(800, 800, seed, 0.5).unwrap());
    }
    assert!((40..95).contains(&seed), "{seed}");
}

#[test]
fn a_stopped_run_goes_on_and_its_cells_can_still_be_copied() {
    let handle = CancelHandle::new();
    let limits = Limits::default().cancel_handle(handle.clone());
    let mut editor = Editor::new(&Universe::new(pattern("b2o$2o$bo!")), &limits).unwrap();
    handle.cancel();
    assert_eq!(editor.go_to(&1103_u32.into()), Err(Error::Cancelled));
    assert_eq!(cells(&mut editor).population(), 5_u8.into());
    handle.reset();
    editor.go_to(&1103_u32.into()).unwrap();
    assert_eq!(cells(&mut editor).population(), 116_u8.into());
}

#[test]
fn the_cell_near_a_point_is_alive_and_is_that_point_if_it_lives() {
    let soup = Pattern::soup(90, 90, 1, 0.02).unwrap().shift((BigInt::from(7).pow(80), -40));
    assert!(soup.cells().all(|cell| soup.cell_near(&cell) == Some(cell)));
    assert!(soup.get(soup.cell_near(&Point::default()).unwrap()));
    assert_eq!(Pattern::new().cell_near(&Point::default()), None);
}

#[test]
fn under_any_rule_and_grid_an_edit_is_refused_whole_or_can_be_undone() {
    const RULES: [&str; 12] = [
        "B3/S23:T0,0",
        "B36/S23:T30,20",
        "B3/S23:P40,40",
        "B3/S23:K20*,20",
        "B3/S23:S20",
        "B3/S23:T0,12",
        "B0/S:T0,0",
        "B2/S34H",
        "/2/256",
        "LifeHistory",
        "JvN29",
        "R2,C3,S5-9,B6-7:T30,30",
    ];
    let (random, mut editor, mut made) = (&mut Rng::with_seed(1), editor("bo$3bo$2o2b3o!"), 0);
    let whole = |editor: &mut Editor| {
        let document = editor.to_document().unwrap();
        (document.pattern, document.metadata, editor.selection().cloned())
    };
    for _ in 0..1500 {
        let (at, state) = (
            Point::new(random.i32(-5..25), random.i32(-5..25)),
            random.choice([1, 1, 2, 200]).unwrap(),
        );
        let edit = match random.u8(..10) {
            0 => Edit::Rule(random.choice(RULES).unwrap().parse().unwrap()),
            1 => Edit::Draw { cells: vec![(at, state)], continues: false },
            2 => Edit::Fill { density: 0.4, seed: random.u64(..), state },
            3 => Edit::Move(at),
            4 => Edit::Turn(random.choice(Symmetry::ALL).unwrap()),
            5 => Edit::Paste { cells: pattern("3o$o!").into(), corner: at, how: Combination::Copy },
            6 => {
                if random.bool() {
                    Edit::Clear
                } else {
                    Edit::ClearOutside
                }
            }
            7 => {
                editor.go_to(&(editor.generation() + 1_u8)).unwrap();
                continue;
            }
            _ => {
                editor.select(Some(Rect::new(at.x, at.y, random.u8(1..12), random.u8(1..12))));
                continue;
            }
        };
        let before = whole(&mut editor);
        if editor.edit(&edit).is_ok() {
            let after = whole(&mut editor);
            editor.undo().unwrap();
            assert_eq!(whole(&mut editor), before, "{edit:?}");
            editor.redo().unwrap();
            assert_eq!(whole(&mut editor), after, "{edit:?}");
            made += 1;
        } else {
            assert_eq!(whole(&mut editor), before, "{edit:?}");
        }
    }
    assert!(made > 500, "{made}");
}
