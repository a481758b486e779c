//! A Markdown page's code blocks, links and headings.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Page {
    /// From the root of the project.
    pub path: PathBuf,
    pub text: String,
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

    /// The text of each fenced block in `language`.
    pub fn blocks(&self, language: &str) -> Vec<String> {
        self.texts(|tag| *tag == Tag::CodeBlock(CodeBlockKind::Fenced(language.into())))
    }

    pub fn headings(&self) -> Vec<String> {
        self.texts(|tag| matches!(tag, Tag::Heading { .. }))
    }

    /// The relative targets of links and images.
    pub fn links(&self) -> impl Iterator<Item = String> {
        let targets = Parser::new(&self.text).filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                Some(dest_url.into_string())
            }
            _ => None,
        });
        targets.filter(|target| !target.contains("://"))
    }

    /// The text inside each element that is `wanted`.
    fn texts(&self, wanted: impl Fn(&Tag) -> bool) -> Vec<String> {
        let (mut events, mut texts) = (Parser::new(&self.text).into_offset_iter(), Vec::new());
        while let Some((event, range)) = events.next() {
            let Event::Start(tag) = event else { continue };
            if let Tag::CodeBlock(CodeBlockKind::Fenced(_)) = tag {
                let is_closed = self.text[range].matches("```").count() == 2;
                assert!(is_closed, "{}: a fence is not closed", self.path.display());
            }
            if wanted(&tag) {
                let events = events.by_ref().map(|(event, _)| event);
                let inside = events.take_while(|event| *event != Event::End(tag.to_end()));
                let pieces = inside.filter_map(|event| match event {
                    Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                    _ => None,
                });
                texts.push(pieces.collect());
            }
        }
        texts
    }
}
