//! A document in the making: the part of reading that is the same for every format.

use super::{Result, Source};
use crate::format::text::{self, after, decode, harmless, quote, value_of};
use crate::format::{Document, Metadata, ReadOptions};
use crate::pattern::Tree;
use crate::store::Store;
use crate::{Grid, Marks, Pattern, Reservation, RuleSpec};

/// The most comment text that is kept.
const MAX_COMMENT_BYTES: usize = 4 << 20;
/// Longer than any rule, with room for the sizes of any grid.
const MAX_RULE_BYTES: usize = 2 * text::MAX_DIGITS;

pub(in crate::format) struct Draft<'a> {
    options: &'a ReadOptions,
    pub store: Store,
    tables: Reservation,
    pub metadata: Metadata,
    pub warnings: Vec<String>,
    marks: Option<Marks>,
    has_marked_cells: bool,
    comment_bytes: usize,
}

impl<'a> Draft<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        let limits = options.limits.inherit();
        let mut draft = Self {
            options,
            store: Store::new(&limits),
            tables: limits.budget.charge(0),
            metadata: Metadata::default(),
            warnings: Vec::new(),
            marks: None,
            has_marked_cells: false,
            comment_bytes: 0,
        };
        draft.apply_replacement();
        draft
    }

    /// Counts the reader's own tables, now `bytes` large, against the memory limit.
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        let own = bytes.saturating_add(self.comment_bytes.min(MAX_COMMENT_BYTES));
        Ok(self.tables.resize(own)?)
    }

    /// Takes the file's rule, with any grid, from a slice of the source.
    pub fn set_rule(&mut self, source: &Source, rule: &[u8]) -> Result<()> {
        if rule.len() > MAX_RULE_BYTES {
            return Err(source.fault(rule, format!("the rule {} is too long", quote(rule))));
        }
        let spelled = decode(rule);
        let refuse = |error: &dyn ToString| source.fault(rule, harmless(&error.to_string()));
        match (spelled.parse::<RuleSpec>(), &self.options.rule) {
            (Ok(spec), _) => {
                self.metadata.rule = spec.rule;
                self.metadata.grid = spec.grid.unwrap_or_default();
                self.marks = spec.marks;
            }
            (Err(error), None) => return Err(refuse(&error)),
            (Err(_), Some(replacement)) => {
                if let (Some((_, grid)), None) = (spelled.split_once(':'), &replacement.grid) {
                    self.metadata.grid = grid.parse().map_err(|error| refuse(&error))?;
                }
            }
        }
        self.apply_replacement();
        Ok(())
    }

    /// Takes the file's grid, from a format that keeps it apart from the rule.
    pub fn set_grid(&mut self, grid: Grid) {
        self.metadata.grid = grid;
        self.apply_replacement();
    }

    fn apply_replacement(&mut self) {
        if let Some(replacement) = &self.options.rule {
            self.metadata.rule = replacement.rule.clone();
            self.marks = replacement.marks.or(self.marks);
            if let Some(grid) = &replacement.grid {
                self.metadata.grid = grid.clone();
            }
        }
    }

    /// Takes the file's generation from a slice of the source.
    pub fn set_generation(&mut self, source: &Source, digits: &[u8]) -> Result<()> {
        self.metadata.generation = text::generation(digits).map_err(|expected| {
            source
                .fault(digits, format!("the generation is {}; expected {expected}", quote(digits)))
        })?;
        Ok(())
    }

    /// Whether the rule has states beyond dead and alive.
    pub fn has_marks(&self) -> bool {
        self.marks.is_some()
    }

    /// Whether a cell in `state` is alive, or why no cell can be in that state.
    pub fn is_alive(&mut self, state: u32) -> std::result::Result<bool, String> {
        let (suffix, last) = match self.marks {
            None => ("", 1),
            Some(Marks::History) => ("History", 6),
            Some(_) => ("Super", 25),
        };
        let rule = || match &self.metadata.rule {
            rule if rule.is_life() && !suffix.is_empty() => format!("Life{suffix}"),
            rule => format!("{rule}{suffix}"),
        };
        if state > last {
            return Err(format!(
                "state {state} is used, but {} has only states 0 to {last}",
                rule()
            ));
        }
        if state == 6 {
            let reason = "it is a wall that kills its neighbours, which two states cannot imitate";
            return Err(format!("state 6 of {} is not supported: {reason}", rule()));
        }
        self.has_marked_cells |= state > 1;
        Ok(state % 2 == 1)
    }

    /// Keeps the name or comment on a line that starts with `#`.
    pub fn hash_comment(&mut self, line: &[u8]) {
        if let Some(name) = value_of(line, "#N").filter(|_| self.metadata.name.is_none()) {
            return self.name(name);
        }
        let tagged = ["#C", "#D", "#O", "#N"].iter().any(|tag| value_of(line, tag).is_some());
        self.comment(&line[if tagged { 2 } else { 1 }..]);
    }

    /// Keeps a comment, or the name if it reads `Name: ...`.
    pub fn comment_or_name(&mut self, text: &[u8]) {
        match after(text.trim_ascii(), "Name:") {
            Some(name) if self.metadata.name.is_none() => self.name(name.trim_ascii()),
            _ => self.comment(text),
        }
    }

    fn name(&mut self, name: &[u8]) {
        if !name.is_empty() && self.has_room_for(name) {
            self.metadata.name = Some(harmless(&decode(name)));
        }
    }

    /// Keeps the text that follows a comment's tag. Its indent, beyond one space, may be layout.
    fn comment(&mut self, text: &[u8]) {
        let text = text.strip_prefix(b" ").unwrap_or(text).trim_ascii_end();
        if self.has_room_for(text) {
            self.metadata.comments.push(harmless(&decode(text)));
        }
    }

    fn has_room_for(&mut self, text: &[u8]) -> bool {
        self.comment_bytes = self.comment_bytes.saturating_add(text.len() + size_of::<String>());
        self.comment_bytes <= MAX_COMMENT_BYTES
    }

    /// Finishes with a tree in Golly's coordinates, which have (0,0) at a bounded grid's centre.
    pub fn finish_centred(self, mut tree: Tree) -> Result<Document> {
        tree.corner = &tree.corner + &self.metadata.grid.file_offset();
        self.finish(tree)
    }

    /// Finishes with a tree in the library's coordinates.
    pub fn finish(mut self, tree: Tree) -> Result<Document> {
        self.tables.set(0);
        let pattern = Pattern::from_parts(self.store, tree)?;
        let (metadata, mut warnings) = (self.metadata, self.warnings);
        if !metadata.grid.is_plane()
            && let Some(bounds) = pattern.bounds()
        {
            metadata.grid.check_fits(&bounds)?;
        }
        if self.has_marked_cells {
            warnings.push("the marks were dropped: odd states are alive, even states dead".into());
        }
        if self.comment_bytes > MAX_COMMENT_BYTES {
            let kept = MAX_COMMENT_BYTES >> 20;
            warnings.push(format!("only the first {kept} MiB of comments were kept"));
        }
        Ok(Document { pattern, metadata, warnings })
    }
}
