//! The part of reading that is the same for every format: the rule, the grid, the comments, and
//! what to do about a doubt.

use std::io::Read;
use std::sync::Arc;

use super::document::{Document, Metadata};
use super::error::{Place, ReadError, Result};
use super::options::{ReadOptions, Replacement};
use super::rules::{RuleSearch, RuleText, split_grid};
use super::source::Source;
use super::text::{self, after, quote, value_of};
use crate::escape::{escape_control, excerpt};
use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::rule::{Numbering, Spelling};
use crate::store::Store;
use crate::topology::split_suffix;
use crate::{Grid, Limits, Marks, Pattern, Remedy, Reservation, Rule, RuleSpec};

/// The most comment text that is kept.
const MAX_COMMENT_BYTES: usize = 4 << 20;
/// Longer than any rule, with room for the sizes of any grid.
const MAX_RULE_BYTES: usize = 2 * text::MAX_DIGITS;

/// A reader fills this in, and returns the tree that it has made in the store.
pub(crate) struct DocumentBuilder<'a> {
    options: &'a ReadOptions,
    rules: RuleSearch,
    /// Whether the caller wants another grid than the file's.
    is_grid_replaced: bool,
    /// Whether the file or the caller has named a rule.
    states_rule: bool,
    /// The rule's name and its place, if a rule file could answer to it.
    name: Option<(String, Option<Place>)>,
    /// Whether that name has yet to be looked up. Its rule file may be at the end of the pattern's.
    awaits_rule: bool,
    pub store: Store,
    pub metadata: Metadata,
    /// Whether the format gives live cells colours, as states that the rule lacks.
    pub may_have_colours: bool,
    /// Whether lifejump saved the file, so that any marks in it were asked for.
    pub is_ours: bool,
    /// How lifelib numbers the states of the rule that the file names.
    pub numbering: Numbering,
    warnings: Vec<String>,
    /// The marks that are read as dead and alive.
    marks: Option<Marks>,
    has_marked_cells: bool,
    /// Whether a state that the rule lacks was read as 1.
    has_colours: bool,
    comment_bytes: usize,
    comment_memory: Reservation,
}

impl<'a> DocumentBuilder<'a> {
    pub fn new(options: &'a ReadOptions, limits: &Limits) -> Result<Self> {
        let rule = options.default_rule.clone().unwrap_or_default();
        let mut document = Self {
            options,
            rules: options.rules.clone(),
            is_grid_replaced: false,
            states_rule: options.rule.is_some(),
            name: None,
            awaits_rule: false,
            store: Store::new(limits, LeafKind::Bits),
            metadata: Metadata { rule, ..Metadata::default() },
            may_have_colours: false,
            is_ours: false,
            numbering: Numbering::default(),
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
        let text = match replacement {
            Replacement::Spec(RuleSpec { rule, grid }) => {
                self.marks = rule.marks().filter(|_| !self.keeps_marks());
                self.metadata.rule =
                    if self.has_marks() { rule.without_marks() } else { rule.clone() };
                return Ok(grid.clone());
            }
            Replacement::Text(text) => text,
        };
        let (rule, grid, is_path) = split_grid(text);
        if is_path {
            self.metadata.rule = self.rules.at(rule.as_ref(), &self.store.limits())?;
        } else {
            self.name_rule(rule, None)?;
        }
        grid.map(str::parse::<Grid>).transpose().map_err(|error| refusal(&error, None))
    }

    /// Whether the caller wants another rule than the file's.
    pub fn is_rule_replaced(&self) -> bool {
        self.options.rule.is_some()
    }

    fn keeps_marks(&self) -> bool {
        self.options.marks.unwrap_or(self.is_rule_replaced() || self.is_ours)
    }

    fn name_rule(&mut self, name: &str, place: Option<Place>) -> Result<()> {
        let refuse = |cause: String| refusal(&cause, place.clone());
        let spelled =
            self.rules.spelled(name, self.keeps_marks(), &self.store.limits(), &refuse)?;
        self.awaits_rule = spelled.is_none();
        self.name = self.awaits_rule.then(|| (name.into(), place));
        (self.metadata.rule, self.marks) = spelled.unwrap_or_default();
        Ok(())
    }

    /// Takes the file's rule, with any grid, from a slice of the source.
    pub fn set_rule(&mut self, source: &Source, rule: &[u8]) -> Result<()> {
        if rule.len() > MAX_RULE_BYTES {
            return Err(source.error_at(rule, format!("the rule {} is too long", quote(rule))));
        }
        self.set_rule_at(&String::from_utf8_lossy(rule), source.place_of(rule))
    }

    /// Takes the file's rule, with any grid, which stands at `place`.
    pub fn set_rule_at(&mut self, text: &str, place: Place) -> Result<()> {
        let (name, grid) = split_suffix(text);
        if !self.is_rule_replaced() {
            self.name_rule(name, Some(place.clone()))?;
            self.numbering = self.marks.map_or(self.metadata.rule.numbering(), Numbering::of);
        } else if let Ok(spelling) = Spelling::of(name) {
            self.marks = self.marks.or(spelling.marks().map(|(marks, _)| marks));
            self.numbering = spelling.numbering();
        }
        if !self.is_grid_replaced {
            let grid = grid.map(str::parse::<Grid>).transpose();
            self.metadata.grid = grid.map_err(|it| refusal(&it, Some(place)))?.unwrap_or_default();
        }
        self.states_rule = true;
        Ok(())
    }

    /// Takes the file's grid, from a format that keeps it apart from the rule.
    pub fn set_grid(&mut self, grid: Grid) {
        if !self.is_grid_replaced {
            self.metadata.grid = grid;
        }
    }

    /// Whether `text` is a rule string, or a name that a rule is known by.
    pub fn knows_rule(&self, text: &str) -> bool {
        RuleSpec::check(text).is_ok() || self.rules.has_file(split_suffix(text).0)
    }

    /// Takes a rule file that came within the pattern's. One that `is_leftover` was put there by
    /// lifejump, before another program saved the file again.
    pub fn embed_rule(&mut self, text: impl Read, is_leftover: bool) -> Result<()> {
        if self.name.is_none() && self.states_rule {
            return Ok(());
        }
        let file = Arc::new(RuleText::embedded(text, &self.store.limits())?);
        let is_named = self.name.as_ref().is_some_and(|(name, _)| file.answers_to(name));
        if is_leftover {
            self.rules.leftover = Some(file);
        } else if is_named && !self.has_marked_cells {
            self.rules.packed.insert(0, file);
            self.awaits_rule = true;
        } else if file.file().has_rule() && !self.is_rule_replaced() {
            let name = excerpt(&file.name, 120);
            let cause =
                format!("it holds the rule file {name}, but does not name that as its rule");
            self.doubt(None, cause, "ignores that file")?;
        }
        Ok(())
    }

    /// Whether the rule is a name that stands for a built-in rule unless a file answers to it.
    pub fn has_nickname(&self) -> bool {
        self.name.as_ref().is_some_and(|(name, _)| Spelling::of(name).is_ok())
    }

    /// Looks up the rule, if so far there is only its name.
    pub fn resolve_rule(&mut self) -> Result<()> {
        if let (true, Some((name, place))) = (std::mem::take(&mut self.awaits_rule), &self.name) {
            // Cells that have been read with their states keep them.
            let keeps_marks = self.keeps_marks() || self.store.kind() == LeafKind::States;
            let refuse = |cause: String| refusal(&cause, place.clone());
            let (rule, marks) =
                self.rules.named(name, keeps_marks, &self.store.limits(), &refuse)?;
            (self.metadata.rule, self.marks) = (rule, marks.or(self.marks));
        }
        Ok(())
    }

    /// Whether the rule has more than two states, or may turn out to.
    pub fn expects_states(&self) -> bool {
        self.awaits_rule || self.metadata.rule.states() > 2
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

    /// Refuses a file that has two meanings, unless the caller is lenient. The reader then goes on
    /// with its `guess`, which reads as the end of a sentence about that option.
    pub fn doubt(
        &mut self,
        place: Option<Place>,
        cause: impl AsRef<str>,
        guess: &str,
    ) -> Result<()> {
        let text = format!("{}; {} {guess}", cause.as_ref(), Remedy::Lenient);
        if !self.options.is_lenient {
            return Err(ReadError::Invalid { cause: text, place });
        }
        self.warnings.push(text);
        Ok(())
    }

    /// Refuses a text in which another pattern starts at `place`, unless only the first is wanted.
    /// It `is_a_list` if [`split`](super::split) could cut it.
    pub fn second_pattern(&mut self, place: Place, is_a_list: bool) -> Result<()> {
        const CAUSE: &str = "there are several patterns";
        match (self.options.wants_first, self.options.is_lenient) {
            (true, _) => Ok(()),
            (false, true) => self.doubt(None, CAUSE, "takes the first"),
            (false, false) => {
                let all = if is_a_list {
                    format!("{} takes them all, and ", Remedy::Each)
                } else {
                    "".into()
                };
                let cause = format!("{CAUSE}; {all}{} takes the first", Remedy::First);
                Err(ReadError::Invalid { cause, place: Some(place) })
            }
        }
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
            Ok(state) if self.awaits_rule || u16::from(state) < rule.states() => Ok(state),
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
        let (base, marks) = (&self.metadata.rule, self.marks);
        if state > last {
            let rule = marked_name(base, marks);
            return Err(format!("state {state} is used, but {rule} has only states 0 to {last}"));
        }
        if state == 6 && !self.is_rule_replaced() {
            return Err(format!(
                "state 6 of {} is a wall that kills its neighbours, which two states cannot imitate; \
                 {} keeps it, and naming {base} with {} drops it",
                marked_name(base, marks),
                Remedy::Marks,
                Remedy::Rule,
            ));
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
    pub fn comment(&mut self, text: &[u8]) -> Result<()> {
        let comment = self.keep(text.strip_prefix(b" ").unwrap_or(text).trim_ascii_end())?;
        self.metadata.comments.extend(comment);
        Ok(())
    }

    /// The text of a comment or a name, unless there has been too much of it.
    fn keep(&mut self, bytes: &[u8]) -> Result<Option<String>> {
        let had_room = self.comment_bytes <= MAX_COMMENT_BYTES;
        self.comment_bytes = self.comment_bytes.saturating_add(bytes.len() + size_of::<String>());
        if self.comment_bytes > MAX_COMMENT_BYTES {
            if had_room {
                let cause =
                    format!("the comments pass the limit of {} MiB", MAX_COMMENT_BYTES >> 20);
                self.doubt(None, cause, "drops the rest")?;
            }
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
        let mut comments = self.metadata.comments.iter().filter(|_| !self.states_rule);
        if let Some(rule) = comments.find_map(|text| rule_in_comment(text, &self.metadata.rule)) {
            let (rule, own) = (excerpt(rule, 120), &self.metadata.rule);
            let guess = format!("takes {own}");
            let cause =
                format!("only a comment gives the rule, {rule}; {} confirms it", Remedy::Rule);
            self.doubt(None, cause, &guess)?;
        }
        let is_on_purpose = self.options.marks == Some(false) || self.is_rule_replaced();
        let mut pattern = Pattern::from_parts(self.store, tree)?;
        let (mut metadata, mut warnings) = (self.metadata, self.warnings);
        let fits = metadata.rule.check_states(pattern.highest_state());
        fits.map_err(|error| ReadError::invalid(error.to_string()))?;
        pattern.change_leaves(metadata.rule.leaf_kind())?;
        if !metadata.grid.is_plane()
            && let Some(bounds) = pattern.bounds()
        {
            metadata.grid.check_fits(&bounds)?;
        }
        metadata.dropped_marks = self.has_marked_cells && !is_on_purpose;
        if metadata.dropped_marks {
            let advice = format!("{} takes the marks too", Remedy::Marks);
            warnings.push(format!("only the live cells, in the odd states, were read; {advice}"));
        }
        if self.has_colours {
            let rule = &metadata.rule;
            warnings
                .push(format!("colours that are no states of {rule} were read as 1, as in Golly"));
        }
        Ok(Document { warnings, states_rule: self.states_rule, ..Document::new(pattern, metadata) })
    }
}

fn refusal(cause: &dyn ToString, place: Option<Place>) -> ReadError {
    ReadError::Invalid { cause: escape_control(&cause.to_string()), place }
}

fn marked_name(base: &Rule, marks: Option<Marks>) -> String {
    match marks {
        None => base.to_string(),
        Some(marks) if base.is_life() => format!("Life{marks}"),
        Some(marks) => format!("{base}{marks}"),
    }
}

/// Whether `text` is a rule string or a nickname that means anything but `rule` on the plane.
pub(super) fn is_another_rule(text: &str, rule: &Rule) -> bool {
    let (name, grid) = split_suffix(text);
    let differs = |spelling: Spelling| grid.is_some() || spelling.two_states() != Some(rule);
    RuleSpec::check(text).is_ok() && Spelling::of(name).is_ok_and(differs)
}

/// The rule in a comment such as `Rule: B36/S23`, or what `#R B36/S23` leaves, unless it is `rule`.
fn rule_in_comment<'t>(comment: &'t str, rule: &Rule) -> Option<&'t str> {
    let (key, value) = comment.trim().split_once([' ', ':', '='])?;
    let value = value.trim_start_matches([' ', ':', '=']);
    let is_key = ["rule", "rules", "rulestring"].iter().any(|it| key.eq_ignore_ascii_case(it))
        || (key.eq_ignore_ascii_case("r") && value.contains('/'));
    (is_key && value.len() < 200 && is_another_rule(value, rule)).then_some(value)
}
