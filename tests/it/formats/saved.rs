//! Files that version 1.0 saved. Every later version must open them, so they are never edited.

use lifejump::format::{Format, Metadata};
use lifejump::{BigInt, Pattern};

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

#[test]
fn the_same_cells_are_still_saved_as_the_same_text() {
    let (pattern, about) = torus_glider();
    let saved = [include_str!("saved/torus.mc"), include_str!("saved/torus.rle")];
    for (format, text) in [Format::Macrocell, Format::Rle].into_iter().zip(saved) {
        assert_eq!(written(&pattern, &about, format), text.replace("\r\n", "\n"));
    }
}
