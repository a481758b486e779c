//! A relative link names a file of the project, and after a `#` one of its headings.

use std::path::Path;

use super::page::{Page, ROOT};

/// The relative targets of `[text](target)`, outside code.
fn links(page: &Page) -> impl Iterator<Item = &str> {
    let texts = page.prose().flat_map(|line| line.split('`').step_by(2));
    let targets = texts.flat_map(|text| text.split("](").skip(1));
    targets.filter_map(|rest| Some(rest.split_once(')')?.0)).filter(|link| !link.contains("://"))
}

/// The fragment that leads to `line`, if it is a heading.
fn anchor(line: &str) -> Option<String> {
    let heading = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
    let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    Some(kept.collect::<String>().replace(' ', "-"))
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let has_heading = || Page::read(&path).prose().filter_map(anchor).any(|it| it == fragment);
    Path::new(ROOT).join(&path).exists() && (fragment.is_empty() || has_heading())
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let lost = links(&page).filter(|link| !resolves(&page, link));
        broken.extend(lost.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read("README.md");
    for Page { path, .. } in Page::all().iter().filter(|page| page.path != readme.path) {
        assert!(links(&readme).any(|link| path == link), "{}", path.display());
    }
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let readme = Page::read("README.md");
    assert!(resolves(&readme, "docs/commands.md#exit-status") && resolves(&readme, "#limits"));
    assert!(!resolves(&readme, "docs/commands.md#exit") && !resolves(&readme, "commands.md"));
}
