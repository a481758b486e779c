//! Just enough Markdown: a page is prose and fenced blocks.

use std::fs;
use std::path::{Path, PathBuf};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Page {
    /// From the root of the project.
    pub path: PathBuf,
    pub text: String,
}

/// The lines between two fences.
pub struct Block<'a> {
    /// What follows the opening fence; `None` for prose.
    pub language: Option<&'a str>,
    pub lines: Vec<&'a str>,
}

impl Page {
    /// The README and every page in `docs/`.
    pub fn all() -> Vec<Self> {
        let entries = fs::read_dir(Path::new(ROOT).join("docs")).unwrap();
        let paths = entries.map(|entry| Path::new("docs").join(entry.unwrap().file_name()));
        let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
        pages.chain(["README.md".into()]).map(Self::read).collect()
    }

    pub fn read(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let text = fs::read_to_string(Path::new(ROOT).join(&path)).unwrap();
        Self { path, text: text.replace("\r\n", "\n") }
    }

    pub fn blocks(&self, language: &str) -> impl Iterator<Item = Block<'_>> {
        self.parts().into_iter().filter(move |block| block.language == Some(language))
    }

    /// The lines outside the fences.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.parts().into_iter().filter(|part| part.language.is_none()).flat_map(|part| part.lines)
    }

    fn parts(&self) -> Vec<Block<'_>> {
        let (mut parts, mut part) = (Vec::new(), Block { language: None, lines: Vec::new() });
        for line in self.text.lines() {
            if let Some(language) = line.strip_prefix("```") {
                let language = part.language.is_none().then_some(language);
                parts.push(std::mem::replace(&mut part, Block { language, lines: Vec::new() }));
            } else {
                part.lines.push(line);
            }
        }
        assert!(part.language.is_none(), "{}: a fence is not closed", self.path.display());
        parts.push(part);
        parts
    }
}
