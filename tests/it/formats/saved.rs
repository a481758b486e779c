//! Files that a release saved. Every later version must open them, so they are never edited.

use std::fs;

use lifejump::format::{Document, Format, Metadata};
use lifejump::{BigInt, Pattern, Universe};

use super::support::*;

fn far_glider() -> (Pattern, Metadata) {
    let mut about = metadata("B36/S23", 1 << 72);
    about.name = Some("Glider".into());
    about.comments = vec!["Far from home.".into()];
    (cells(&GLIDER).shift((BigInt::from(1) << 70, -5)), about)
}

fn torus_glider() -> (Pattern, Metadata) {
    (cells(&GLIDER).shift((6, 1)), metadata("B3/S23:T11,8", 12))
}

#[test]
fn saved_files_still_open() {
    for (file, expected) in [
        (&include_bytes!("saved/far.mc")[..], far_glider()),
        (include_bytes!("saved/far.mc.gz"), far_glider()),
        (include_bytes!("saved/far.rle"), far_glider()),
        (include_bytes!("saved/torus.mc"), torus_glider()),
        (include_bytes!("saved/torus.rle"), torus_glider()),
        (include_bytes!("saved/empty.mc"), Default::default()),
    ] {
        let document = read(file);
        assert_eq!((document.pattern, document.metadata), expected);
    }
}

/// Each is the glider after some generations.
#[test]
fn saved_files_of_other_rules_and_grids_still_open_and_go_on() {
    const MAP: &str =
        "MAPAAAAAP////8AAAAA/////wAAAAD/////AAAAAP////8AAAAA/////wAAAAD/////AAAAAAAAAAAAAAAAAAAAAA";
    for (name, rule, generation) in [
        ("b0-odd", "B03/S23", 3),
        ("hensel", "B2-a/S12", 5),
        ("map", MAP, 4),
        ("plane", "B3/S23:P9,7", 12),
        ("tube", "B3/S23:T0,7", 40),
        ("shifted-torus", "B3/S23:T9+2,7", 30),
        ("klein", "B3/S23:K9*,7", 30),
        ("cross-surface", "B3/S23:C9,7", 10),
        ("sphere", "B3/S23:S8", 6),
        ("ranged", "R2,C2,S2,4-6,B3-4,N#", 3),
    ] {
        let later = |document: Document, generation: u128| {
            let mut universe = Universe::from_document(document).unwrap();
            universe.advance_to(generation).unwrap();
            universe.pattern().clone()
        };
        let start = Document::new(cells(&GLIDER), metadata(rule, 0));
        for format in [Format::Macrocell, Format::Rle] {
            let path = format!("tests/it/formats/saved/{name}.{}", format.extensions()[0]);
            let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
            let saved = read(&text);
            assert_eq!(saved.metadata, metadata(rule, generation), "{path}");
            assert_eq!(saved.pattern, later(start.clone(), generation), "{path}");
            // Release 1.0 left out a position of 0,0 on the plane.
            let [now, then] = [written(&saved.pattern, &saved.metadata, format), text];
            assert_eq!(now.replace(" Pos=0,0", ""), then.replace(" Pos=0,0", ""), "{path}");
            assert_eq!(
                later(saved, generation + 3),
                later(start.clone(), generation + 3),
                "{path}"
            );
        }
    }
}

#[test]
fn the_same_cells_are_still_saved_as_the_same_text() {
    let (pattern, about) = torus_glider();
    let saved = [include_str!("saved/torus.mc"), include_str!("saved/torus.rle")];
    for (format, text) in [Format::Macrocell, Format::Rle].into_iter().zip(saved) {
        assert_eq!(written(&pattern, &about, format), text.replace("\r\n", "\n"));
    }
}
