//! The part of reading that is the same for every format: the rule, the grid and the comments, and
//! cells that come in no order.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::document::{Document, Metadata};
use super::error::Result;
use super::source::Source;
use super::text::{self, MAX_TEXT, after, quote, value_of};
use crate::escape::{escape_control, excerpt};
use crate::pattern::Tree;
use crate::store::Store;
use crate::topology::split_suffix;
use crate::{Error, Grid, Limits, Marks, Pattern, Point, Reservation, RuleSpec};

/// The most comment text that is kept.
const MAX_COMMENT_BYTES: usize = 4 << 20;
/// Longer than any rule, with room for the sizes of any grid.
const MAX_RULE_BYTES: usize = 2 * text::MAX_DIGITS;

/// A reader fills this in, and returns the tree that it has made in the store.
pub(crate) struct DocumentBuilder {
    /// The rule that the caller wants instead of the file's.
    replacement: Option<RuleSpec>,
    pub store: Store,
    pub metadata: Metadata,
    /// Whether the file says where its cells are.
    pub has_position: bool,
    /// Whether the format gives the live cells of a two-state rule colours, as states above 1.
    pub may_have_colours: bool,
    warnings: Vec<String>,
    marks: Option<Marks>,
    has_marked_cells: bool,
    comment_bytes: usize,
    comment_memory: Reservation,
}

impl DocumentBuilder {
    pub fn new(replacement: Option<RuleSpec>, limits: &Limits) -> Self {
        let mut document = Self {
            replacement,
            store: Store::new(limits),
            metadata: Metadata::default(),
            has_position: false,
            may_have_colours: false,
            warnings: Vec::new(),
            marks: None,
            has_marked_cells: false,
            comment_bytes: 0,
            comment_memory: limits.budget.charge(0),
        };
        document.apply_replacement();
        document
    }

    /// Takes the file's rule, with any grid, from a slice of the source.
    pub fn set_rule(&mut self, source: &Source, rule: &[u8]) -> Result<()> {
        if rule.len() > MAX_RULE_BYTES {
            return Err(source.error_at(rule, format!("the rule {} is too long", quote(rule))));
        }
        let spelled = String::from_utf8_lossy(rule);
        let refuse =
            |error: &dyn ToString| source.error_at(rule, escape_control(&error.to_string()));
        match (spelled.parse::<RuleSpec>(), &self.replacement) {
            (Ok(spec), _) => {
                self.metadata.rule = spec.rule;
                self.metadata.grid = spec.grid.unwrap_or_default();
                self.marks = spec.marks;
            }
            (Err(error), None) => return Err(refuse(&error)),
            (Err(_), Some(replacement)) => {
                if let ((_, Some(grid)), None) = (split_suffix(&spelled), &replacement.grid) {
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
        if let Some(replacement) = &self.replacement {
            self.metadata.rule = replacement.rule.clone();
            self.marks = replacement.marks.or(self.marks);
            if let Some(grid) = &replacement.grid {
                self.metadata.grid = grid.clone();
            }
        }
    }

    /// Takes the file's generation from a slice of the source.
    pub fn set_generation(&mut self, source: &Source, digits: &[u8]) -> Result<()> {
        let cause = |expected| format!("the generation is {}; expected {expected}", quote(digits));
        self.metadata.generation =
            text::generation(digits).map_err(|wanted| source.error_at(digits, cause(wanted)))?;
        Ok(())
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Whether the rule has states beyond dead and alive.
    pub fn has_marks(&self) -> bool {
        self.marks.is_some()
    }

    /// Whether every state but 0 is alive.
    pub fn has_colours(&self) -> bool {
        self.may_have_colours && !self.has_marks()
    }

    /// Whether a cell in `state` is alive, or why no cell can be in that state.
    pub fn is_alive(&mut self, state: u32) -> Result<bool, String> {
        if self.has_colours() {
            return Ok(state > 0);
        }
        let last = self.marks.map_or(1, |marks| marks.highest_state().into());
        let rule = || match (&self.metadata.rule, self.marks) {
            (rule, None) => rule.to_string(),
            (rule, Some(marks)) if rule.is_life() => format!("Life{marks}"),
            (rule, Some(marks)) => format!("{rule}{marks}"),
        };
        if state > last {
            let rule = rule();
            return Err(format!("state {state} is used, but {rule} has only states 0 to {last}"));
        }
        if state == 6 {
            let reason = "it is a wall that kills its neighbours, which two states cannot imitate";
            return Err(format!("state 6 of {} is not supported: {reason}", rule()));
        }
        self.has_marked_cells |= state > 1;
        Ok(state % 2 == 1)
    }

    /// Keeps the name or comment on a line that starts with `#`.
    pub fn hash_comment(&mut self, line: &[u8]) -> Result<()> {
        if let Some(name) = value_of(line, "#N").filter(|_| self.metadata.name.is_none()) {
            return self.name(name);
        }
        let tagged = ["#C", "#D", "#O", "#N"].iter().any(|tag| value_of(line, tag).is_some());
        self.comment(&line[if tagged { 2 } else { 1 }..])
    }

    /// Keeps a comment, or the name if it reads `Name: ...`.
    pub fn comment_or_name(&mut self, text: &[u8]) -> Result<()> {
        match after(text.trim_ascii(), "Name:") {
            Some(name) if self.metadata.name.is_none() => self.name(name.trim_ascii()),
            _ => self.comment(text),
        }
    }

    fn name(&mut self, name: &[u8]) -> Result<()> {
        let name = self.keep(name)?.map(|name| name.trim().to_owned());
        self.metadata.name = name.filter(|name| !name.is_empty());
        Ok(())
    }

    /// Keeps the text that follows a comment's tag. Its indent, beyond one space, may be layout.
    fn comment(&mut self, text: &[u8]) -> Result<()> {
        let comment = self.keep(text.strip_prefix(b" ").unwrap_or(text).trim_ascii_end())?;
        self.metadata.comments.extend(comment);
        Ok(())
    }

    /// The text of a comment or a name, unless there has been too much of it.
    fn keep(&mut self, bytes: &[u8]) -> Result<Option<String>> {
        self.comment_bytes = self.comment_bytes.saturating_add(bytes.len() + size_of::<String>());
        if self.comment_bytes > MAX_COMMENT_BYTES {
            return Ok(None);
        }
        // An escape is up to six times as long as its byte.
        let held = self.comment_memory.bytes() + 3 * size_of::<String>();
        self.comment_memory.resize(held + 6 * bytes.len())?;
        let text = escape_control(&String::from_utf8_lossy(bytes));
        self.comment_memory.set(held + text.len());
        Ok(Some(text))
    }

    /// Moves a tree from Golly's coordinates, which have (0,0) at a bounded grid's centre.
    pub fn centred(&self, tree: Tree) -> Tree {
        tree.shifted(&self.metadata.grid.file_offset())
    }

    /// Finishes with a tree in the library's coordinates.
    pub fn finish(self, tree: Tree) -> Result<Document> {
        let pattern = Pattern::from_parts(self.store, tree)?;
        let (metadata, mut warnings) = (self.metadata, self.warnings);
        if !metadata.grid.is_plane()
            && let Some(bounds) = pattern.bounds()
        {
            metadata.grid.check_fits(&bounds)?;
            if !self.has_position && self.replacement.is_some_and(|rule| rule.grid.is_some()) {
                let (corner, grid) = (bounds.corner(), &metadata.grid);
                let place = excerpt(&format!("{corner} on the grid {grid}"), 200);
                warnings
                    .push(format!("the pattern has no position, so its top left went to {place}"));
            }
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

/// An integer of any size that needs no allocation when it is small.
#[derive(Clone, PartialEq)]
pub(crate) enum Number {
    Small(i64),
    Large(BigInt),
}

impl Number {
    pub fn moved(self, by: &Self) -> Self {
        match by {
            Self::Small(0) => self,
            by => (BigInt::from(self) + BigInt::from(by.clone())).into(),
        }
    }

    pub fn plus(&self, more: usize) -> Self {
        match self {
            Self::Small(small) => match small.checked_add_unsigned(more as u64) {
                Some(sum) => Self::Small(sum),
                None => Self::Large(BigInt::from(*small) + more),
            },
            Self::Large(large) => Self::Large(large + more),
        }
    }
}

impl From<BigInt> for Number {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or(Self::Large(number), Self::Small)
    }
}

impl From<Number> for BigInt {
    fn from(number: Number) -> Self {
        match number {
            Number::Small(small) => small.into(),
            Number::Large(large) => large,
        }
    }
}

/// A point's size with the least that the allocator gives its two numbers.
pub(super) const POINT_BYTES: usize = size_of::<Point>() + 64;

/// Collects cells that arrive in any order, in machine words for as long as they fit.
pub(crate) struct CellList {
    small: Vec<(i64, i64)>,
    large: Vec<Point>,
    /// The length of the longest coordinate, which every offset from the corner may reach.
    bits: u64,
    limits: Limits,
    memory: Reservation,
}

impl CellList {
    pub fn new(store: &Store) -> Self {
        let memory = store.budget().charge(0);
        Self { small: Vec::new(), large: Vec::new(), bits: 0, limits: store.limits(), memory }
    }

    /// Adds a cell, which may be there already.
    pub fn add(&mut self, x: Number, y: Number) -> Result<()> {
        if let (Number::Small(x), Number::Small(y)) = (&x, &y) {
            self.small.push((*x, *y));
            if !self.small.len().is_multiple_of(4096) {
                return Ok(());
            }
        } else {
            let point = Point::new(x, y);
            self.bits = self.bits.max(point.x.bits()).max(point.y.bits());
            self.large.push(point);
        }
        self.check_limits()
    }

    pub fn finish(mut self, store: &mut Store) -> Result<Tree> {
        self.check_limits()?;
        if self.large.is_empty() {
            return Ok(Tree::from_small_cells(store, &self.small)?);
        }
        self.large.extend(self.small.into_iter().map(Point::from));
        Ok(Tree::from_points(store, &self.large)?)
    }

    fn check_limits(&mut self) -> Result<()> {
        self.limits.check()?;
        let count = self.small.len() + self.large.len();
        let digits = count.saturating_mul(self.bits as usize / 4);
        if digits > MAX_TEXT {
            let limit = "1 GiB for the number of cells times the length of the longest coordinate";
            return Err(Error::too_large("the list", limit).into());
        }
        let each = if self.large.is_empty() { size_of::<(i64, i64)>() } else { POINT_BYTES };
        // Building the tree takes a copy of the list.
        Ok(self.memory.resize(2 * (count * each + digits))?)
    }
}
