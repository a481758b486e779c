//! A relative link names a file of the project, and after a `#` one of its headings.

use std::path::Path;

use super::page::{Page, ROOT};

/// The fragment that leads to a heading.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
    let has_heading = || Page::read(&path).headings().iter().any(|it| anchor(it) == fragment);
    Path::new(ROOT).join(&path).exists() && (fragment.is_empty() || has_heading())
}

#[test]
fn every_relative_link_resolves() {
    let mut broken = Vec::new();
    for page in Page::all() {
        let lost = page.links().filter(|link| !resolves(&page, link));
        broken.extend(lost.map(|link| format!("{}: {link}", page.path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Page::read("README.md");
    for Page { path, .. } in Page::all().iter().filter(|page| page.path != readme.path) {
        assert!(readme.links().any(|link| *path == link), "{}", path.display());
    }
}

#[test]
fn a_missing_file_or_heading_is_noticed() {
    let readme = Page::read("README.md");
    assert!(resolves(&readme, "docs/commands.md#exit-status") && resolves(&readme, "#limits"));
    assert!(!resolves(&readme, "docs/commands.md#exit") && !resolves(&readme, "commands.md"));
}
