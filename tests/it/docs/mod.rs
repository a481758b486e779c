//! The README and the pages in `docs/` say what is true: their commands print what they show, and
//! their links lead somewhere.

#[cfg(all(feature = "cli", unix))]
mod console;
mod links;
mod modules;
mod page;

use page::Page;

#[test]
fn the_readme_shows_a_program_that_is_compiled_as_an_example() {
    let (readme, example) = (Page::read("README.md"), Page::read("examples/jump.rs"));
    let program = readme.blocks("rust").into_iter().next().expect("the README has a Rust block");
    let (_header, code) = example.text.split_once("\n\n").unwrap();
    assert_eq!(program, code);
}
