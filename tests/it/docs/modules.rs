//! The map of the modules in `docs/how-it-works.md` is complete, and imports go the way it says.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use super::page::{Page, ROOT};

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The code of a file or a folder, without its comments and tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text =
        if path.ends_with("tests.rs") { String::new() } else { fs::read_to_string(path).unwrap() };
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn each_module_imports_only_from_those_before_it_in_the_map() {
    let page = Page::read("docs/how-it-works.md");
    let rows =
        page.text.split("## Modules").nth(1).unwrap().lines().filter(|it| it.starts_with("| `"));
    let order: Vec<_> = rows.flat_map(|row| words(row.split('|').nth(1).unwrap())).collect();
    let rank = |module: &str| order.iter().position(|&listed| listed == module);

    // The root's own names stand for the modules that they come from.
    let source = Path::new(ROOT).join("src");
    let root = code(&source.join("lib.rs"));
    let mut home: HashMap<_, _> = order.iter().map(|&module| (module, module)).collect();
    for export in root.split("pub use ").skip(1) {
        let mut names = words(export.split(';').next().unwrap());
        let module = names.next().unwrap();
        home.extend(names.map(|name| (name, module)));
    }

    let mut imports = 0;
    for path in fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()) {
        let module = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "seeded"].contains(&module) {
            continue;
        }
        let own = rank(module).unwrap_or_else(|| panic!("{module} is not in the map"));
        for path in code(&path).split("crate::").skip(1).filter(|_| module != "bin") {
            let heads = match path.strip_prefix('{') {
                Some(list) => list.split(';').next().unwrap().split(',').collect(),
                None => vec![path],
            };
            for used in heads.into_iter().filter_map(|head| home.get(words(head).next()?)) {
                assert!(rank(used).is_none_or(|other| other <= own), "{module} imports {used}");
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}
