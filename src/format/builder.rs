//! The part of reading that is the same for every format: the rule, the grid and the comments, and
//! cells that come in no order.

use std::io::Read;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::document::{Document, Metadata};
use super::error::{Place, ReadError, Result};
use super::options::{ReadOptions, Replacement};
use super::rules::{RuleSearch, RuleText};
use super::source::Source;
use super::text::{self, MAX_TEXT, after, quote, value_of};
use crate::escape::{escape_control, excerpt};
use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::store::Store;
use crate::topology::split_suffix;
use crate::{Error, Grid, Limits, Marks, Pattern, Point, Reservation, Rule, RuleError, RuleSpec};

/// The most comment text that is kept.
const MAX_COMMENT_BYTES: usize = 4 << 20;
/// Longer than any rule, with room for the sizes of any grid.
const MAX_RULE_BYTES: usize = 2 * text::MAX_DIGITS;

/// A reader fills this in, and returns the tree that it has made in the store.
pub(crate) struct DocumentBuilder {
    rules: RuleSearch,
    /// Whether the caller wants another rule than the file's, and another grid.
    is_rule_replaced: bool,
    is_grid_replaced: bool,
    /// The name of a rule that waits for the end of the file, where its definition may be.
    unresolved: Option<(String, Option<Place>)>,
    pub store: Store,
    pub metadata: Metadata,
    /// Whether the file says where its cells are.
    pub has_position: bool,
    /// Whether the format gives live cells colours, as states that the rule lacks.
    pub may_have_colours: bool,
    warnings: Vec<String>,
    marks: Option<Marks>,
    has_marked_cells: bool,
    /// Whether a state that the rule lacks was read as 1.
    has_colours: bool,
    comment_bytes: usize,
    comment_memory: Reservation,
}

impl DocumentBuilder {
    pub fn new(options: &ReadOptions, limits: &Limits) -> Result<Self> {
        let mut document = Self {
            rules: options.rules.clone(),
            is_rule_replaced: options.rule.is_some(),
            is_grid_replaced: false,
            unresolved: None,
            store: Store::new(limits, LeafKind::Bits),
            metadata: Metadata::default(),
            has_position: false,
            may_have_colours: false,
            warnings: Vec::new(),
            marks: None,
            has_marked_cells: false,
            has_colours: false,
            comment_bytes: 0,
            comment_memory: limits.budget.charge(0),
        };
        if let Some(grid) =
            options.rule.as_ref().map(|it| document.replace_rule(it)).transpose()?.flatten()
        {
            (document.metadata.grid, document.is_grid_replaced) = (grid, true);
        }
        Ok(document)
    }

    /// Takes the caller's rule, and gives its grid.
    fn replace_rule(&mut self, replacement: &Replacement) -> Result<Option<Grid>> {
        let refuse = |error: &dyn ToString| ReadError::invalid(escape_control(&error.to_string()));
        let text = match replacement {
            Replacement::Spec(RuleSpec { rule, grid, marks }) => {
                (self.metadata.rule, self.marks) = (rule.clone(), *marks);
                if let Some(marks) = marks.filter(|_| self.rules.keeps_marks) {
                    self.name_rule(&format!("{rule}{marks}"), None).map_err(|it| refuse(&it))?;
                }
                return Ok(grid.clone());
            }
            Replacement::Text(text) => text,
        };
        let end_of_path = text.to_ascii_lowercase().rfind(".rule").map(|at| at + ".rule".len());
        let grid = match end_of_path.map(|end| (&text[..end], split_suffix(&text[end..]))) {
            Some((path, ("", grid))) => {
                self.metadata.rule = self.rules.at(path.as_ref(), &self.store.limits())?;
                grid
            }
            _ => {
                let (name, grid) = split_suffix(text);
                self.name_rule(name, None).map_err(|error| refuse(&error))?;
                grid
            }
        };
        grid.map(str::parse).transpose().map_err(|error| refuse(&error))
    }

    fn name_rule(&mut self, name: &str, place: Option<Place>) -> Result<(), RuleError> {
        let spelled = self.rules.spelled(name)?;
        self.unresolved = spelled.is_none().then(|| (name.into(), place));
        (self.metadata.rule, self.marks) = spelled.unwrap_or_default();
        Ok(())
    }

    /// Takes the file's rule, with any grid, from a slice of the source.
    pub fn set_rule(&mut self, source: &Source, rule: &[u8]) -> Result<()> {
        if rule.len() > MAX_RULE_BYTES {
            return Err(source.error_at(rule, format!("the rule {} is too long", quote(rule))));
        }
        let spelled = String::from_utf8_lossy(rule);
        let (name, grid) = split_suffix(&spelled);
        let refuse =
            |error: &dyn ToString| source.error_at(rule, escape_control(&error.to_string()));
        if !self.is_rule_replaced {
            self.name_rule(name, Some(source.place_of(rule))).map_err(|error| refuse(&error))?;
        } else if self.marks.is_none() && !Rule::may_name_a_file(name) {
            self.marks = Rule::parse_with_marks(name).ok().and_then(|(_, marks)| marks);
        }
        if !self.is_grid_replaced {
            let grid = grid.map(str::parse).transpose().map_err(|error| refuse(&error))?;
            self.metadata.grid = grid.unwrap_or_default();
        }
        Ok(())
    }

    /// Takes the file's grid, from a format that keeps it apart from the rule.
    pub fn set_grid(&mut self, grid: Grid) {
        if !self.is_grid_replaced {
            self.metadata.grid = grid;
        }
    }

    /// Whether a rule file within the pattern's would be of use.
    pub fn awaits_rule(&self) -> bool {
        self.unresolved.is_some()
    }

    /// Takes a rule file that came within the pattern's.
    pub fn embed_rule(&mut self, text: impl Read) -> Result<()> {
        self.rules.packed.insert(0, RuleText::embedded(text, &self.store.limits())?.into());
        Ok(())
    }

    /// Looks up the rule, if so far there is only its name.
    pub fn resolve_rule(&mut self) -> Result<()> {
        if let Some((name, place)) = self.unresolved.take() {
            let refusal = |cause| ReadError::Invalid { cause, place };
            self.metadata.rule = self.rules.named(&name, &self.store.limits(), refusal)?;
        }
        Ok(())
    }

    /// Whether the rule has more than two states, or may turn out to.
    pub fn expects_states(&self) -> bool {
        self.awaits_rule() || self.metadata.rule.states() > 2
    }

    /// For a format that has states: makes the store fit the rule, before any cell is in it.
    pub fn begin_cells(&mut self) -> LeafKind {
        if self.expects_states() {
            (self.store, self.marks) = (Store::new(&self.store.limits(), LeafKind::States), None);
        }
        self.store.kind()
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

    /// Whether a capital letter stands for the state of its place in the alphabet.
    pub fn has_letters(&self) -> bool {
        self.store.kind() == LeafKind::States || self.has_marks() || self.may_have_colours
    }

    /// Whether the rule has states that are read as dead and alive.
    pub fn has_marks(&self) -> bool {
        self.marks.is_some()
    }

    /// The state that is kept for a cell in `state`, or why no cell can be in that state.
    #[inline]
    pub fn state(&mut self, state: u32) -> Result<u8, String> {
        if self.store.kind() == LeafKind::Bits {
            return self.is_alive(state).map(u8::from);
        }
        let rule = &self.metadata.rule;
        match u8::try_from(state) {
            Ok(state) if self.awaits_rule() || u16::from(state) < rule.states() => Ok(state),
            _ if self.may_have_colours => {
                self.has_colours = true;
                Ok(1)
            }
            Ok(state) => rule.check_states(state).map(|()| state).map_err(|it| it.to_string()),
            Err(_) => Err(format!("state {state} is used, but no rule has one above 255")),
        }
    }

    fn is_alive(&mut self, state: u32) -> Result<bool, String> {
        if self.may_have_colours && !self.has_marks() {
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
            return Err(format!("state 6 of {} needs --marks: {reason}", rule()));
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
    pub fn finish(mut self, tree: Tree) -> Result<Document> {
        self.resolve_rule()?;
        let mut pattern = Pattern::from_parts(self.store, tree)?;
        let (metadata, mut warnings) = (self.metadata, self.warnings);
        let fits = metadata.rule.check_states(pattern.highest_state());
        fits.map_err(|error| ReadError::invalid(error.to_string()))?;
        pattern.change_leaves(metadata.rule.leaf_kind())?;
        if !metadata.grid.is_plane()
            && let Some(bounds) = pattern.bounds()
        {
            metadata.grid.check_fits(&bounds)?;
            if !self.has_position && self.is_grid_replaced {
                let (corner, grid) = (bounds.corner(), &metadata.grid);
                let place = excerpt(&format!("{corner} on the grid {grid}"), 200);
                warnings
                    .push(format!("the pattern has no position, so its top left went to {place}"));
            }
        }
        if self.has_marked_cells {
            let advice = "odd states are alive, even states dead; --marks keeps them";
            warnings.push(format!("the marks were dropped: {advice}"));
        }
        if self.has_colours {
            warnings.push(format!("the states that {} lacks were read as 1", metadata.rule));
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
            return Ok(Tree::from_small_cells(store, &self.small, &[])?);
        }
        self.large.extend(self.small.into_iter().map(Point::from));
        Ok(Tree::from_points(store, &self.large, &[])?)
    }

    fn check_limits(&mut self) -> Result<()> {
        self.limits.check()?;
        let count = self.small.len() + self.large.len();
        let digits = count.saturating_mul(self.bits as usize / 4);
        if digits > MAX_TEXT {
            let limit = "1 GiB for the number of cells times the length of the longest coordinate";
            return Err(Error::too_large("the list", limit).into());
        }
        let each = if self.large.is_empty() { size_of::<(i64, i64)>() } else { Point::BYTES };
        // Building the tree takes a copy of the list.
        Ok(self.memory.resize(2 * (count * each + digits))?)
    }
}
