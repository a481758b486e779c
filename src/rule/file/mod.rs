//! Golly's rule files: sections under headings, of which the first `@TABLE` or `@TREE` is the rule.
//!
//! ```text
//! @RULE Name       then free text
//! @TABLE           transitions, which `table` reads, and `matching` or `listing` compiles
//! @TREE            or the tree itself, a node a line
//! @COLORS          state red green blue
//! ```

mod listing;
mod matching;
mod table;

use super::colours::{self, Colour};
use super::tree::{C, E, N, NE, NW, RuleTree, RuleTreeBuilder, S, SE, SW, W};
use super::{Definition, Rule, RuleError, Spelling, Transitions, quoted};
use crate::escape::escape_control;
use crate::{Error, Limits, Symmetry};

/// The most text in a rule file.
pub(crate) const MAX_RULE_FILE: usize = 64 << 20;

/// Why no rule was made.
pub(crate) enum Fault {
    /// A problem, with its line if it has one.
    Broken(Option<usize>, String),
    /// The job's limits stopped the work.
    Stopped(Error),
    /// The tree of a table takes too much work.
    TreeTooLarge,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Stopped(error)
    }
}

impl Fault {
    /// The error for the rule of this `name`, unless it is that of the limits.
    pub fn for_rule(self, name: &str) -> Result<RuleError, Error> {
        match self {
            Self::Broken(line, problem) => {
                Ok(RuleError::File { rule: quoted(name), line, problem })
            }
            Self::Stopped(error) => Err(error),
            Self::TreeTooLarge => unreachable!("such a table becomes a list"),
        }
    }

    /// What `make` gives for the rule of this `name`, where nothing limits it.
    pub(super) fn unlimited(
        name: &str,
        make: impl FnOnce(&Limits) -> Result<Rule>,
    ) -> Result<Rule, RuleError> {
        let refusal = |fault: Self| fault.for_rule(name).expect("nothing limits the work");
        make(&Limits::new(usize::MAX)).map_err(refusal)
    }
}

type Result<T, E = Fault> = std::result::Result<T, E>;

/// A line without its comment and the blanks around it.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl<'a> Line<'a> {
    fn refuse<T>(self, problem: impl Into<String>) -> Result<T> {
        Err(Fault::Broken(Some(self.number), problem.into()))
    }

    /// What follows `key` and the `separator`, if the line starts so in any letter case.
    fn setting(&self, key: &str, separator: char) -> Option<&'a str> {
        let (found, value) = self.text.split_once(separator)?;
        found.trim_end().eq_ignore_ascii_case(key).then(|| value.trim_start())
    }

    fn count_of_states(self, value: &str) -> Result<usize> {
        match leading_number(value) {
            Some(states @ 2..=256) => Ok(states as usize),
            _ => {
                self.refuse(format!("the number of states is {}; expected 2 to 256", quoted(value)))
            }
        }
    }
}

/// The number that `text` starts with. Golly ignores what follows, and so does this, unless that
/// has digits too, as a range such as `1-3` does.
fn leading_number(text: &str) -> Option<u64> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = rest.split(char::is_whitespace).next().unwrap_or_default();
    let digits = &text[..text.len() - rest.len()];
    digits.parse().ok().filter(|_| !word.contains(|c: char| c.is_ascii_digit()))
}

/// The text of a rule file.
#[derive(Clone, Copy)]
pub(crate) struct RuleFile<'a>(pub &'a str);

impl<'a> RuleFile<'a> {
    /// Every line. They may end in LF, CRLF or CR.
    fn lines(self) -> impl Iterator<Item = Line<'a>> + Clone {
        let lines = self.0.trim_start_matches('\u{feff}').lines().flat_map(|it| it.split('\r'));
        (1..).zip(lines).map(|(number, text)| Line { number, text })
    }

    /// The first of these headings in the file, and the lines of its section that are not blank.
    ///
    /// Golly takes only a heading that is exact, so one with more on its line comes last: it may be prose.
    fn section(
        self,
        headings: &[&'static str],
    ) -> Option<(Line<'static>, impl Iterator<Item = Line<'a>> + Clone + use<'a>)> {
        let candidates = self.lines().filter(|line| line.text.starts_with('@'));
        let ranked = candidates.filter_map(|Line { number, text }| {
            let code = text.split('#').next()?.trim_end();
            let word = code.split(char::is_whitespace).next()?;
            let heading = *headings.iter().find(|it| it.eq_ignore_ascii_case(word))?;
            Some(((text != heading, code != word), Line { number, text: heading }))
        });
        let (_, heading) = ranked.min_by_key(|(rank, _)| *rank)?;
        let lines = self.lines().skip(heading.number);
        let bare = |Line { number, text }: Line<'a>| Line {
            number,
            text: text.split_once('#').map_or(text, |(code, _)| code).trim(),
        };
        let body = lines.take_while(|line| !line.text.starts_with('@')).map(bare);
        Some((heading, body.filter(|line| !line.text.is_empty())))
    }

    /// The word after `@RULE`.
    pub fn name(self) -> Option<&'a str> {
        self.lines().find_map(|line| line.text.strip_prefix("@RULE"))?.split_whitespace().next()
    }

    /// Whether it has a table or a tree. Without one it can still give colours.
    pub fn has_rule(self) -> bool {
        self.section(&["@TABLE", "@TREE"]).is_some()
    }

    pub fn has_colours(self) -> bool {
        self.section(&["@COLORS"]).is_some()
    }

    /// The rule, under this `name` and in the colours that the file `palette` gives.
    pub fn compile(self, name: &str, palette: Self, limits: &Limits) -> Result<Rule> {
        let Some((heading, lines)) = self.section(&["@TABLE", "@TREE"]) else {
            return Err(Fault::Broken(None, "it has neither @TABLE nor @TREE".into()));
        };
        let name = usable_name(name);
        let memory = limits.reserve(2 * self.0.len())?;
        let mut source = format!("@RULE {name}\n{}\n", heading.text);
        for line in lines.clone() {
            let plain = line.text.replace(char::is_whitespace, " ");
            if plain.starts_with('@') {
                return line.refuse("a heading must start in the first column");
            }
            if plain.contains('\u{fffd}') || escape_control(&plain) != plain {
                return line.refuse("a control character or a byte that is not UTF-8 is in it");
            }
            source.extend([&plain, "\n"]);
        }
        let (transitions, symmetries) = match heading.text {
            "@TABLE" => table::read(heading, lines, limits)?,
            _ => (Transitions::Tree(read_tree(heading, lines, limits)?), Vec::<Symmetry>::new()),
        };
        if let born @ 1.. = transitions.next([0; 9]) {
            let problem = format!(
                "it turns empty space into state {born}, and birth from nothing is not supported; \
                 a variable that holds 0 is the usual cause"
            );
            return Err(Fault::Broken(None, problem));
        }
        let colours = palette.colours(super::default_colours(&name, transitions.states()));
        source += "@COLORS\n";
        let line = |(state, [r, g, b]): (usize, &Colour)| format!("{state} {r} {g} {b}\n");
        source.extend(colours.iter().enumerate().map(line));
        drop(memory);
        let definition = Definition::new(name, transitions, colours);
        Ok(Definition { symmetries, source: Some(source), ..definition }.into_rule(limits)?)
    }

    /// `colours`, as the `@COLORS` section changes them.
    pub fn colours(self, mut colours: Vec<Colour>) -> Vec<Colour> {
        for line in self.section(&["@COLORS"]).into_iter().flat_map(|(_, lines)| lines) {
            let numbers = line.text.split_whitespace().map_while(|word| word.parse().ok());
            match numbers.take(6).collect::<Vec<u8>>()[..] {
                [r, g, b, x, y, z] => colours::spread(&mut colours[1..], [r, g, b], [x, y, z]),
                [state, r, g, b, ..] if usize::from(state) < colours.len() => {
                    colours[usize::from(state)] = [r, g, b];
                }
                _ => {}
            }
        }
        colours
    }
}

/// A name that can stand in a pattern's header, and that would be looked up there as a file's.
fn usable_name(name: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() || "-+.".contains(c) { c } else { '_' };
    let name: String = name.chars().take(200).map(plain).collect();
    if Spelling::may_name_a_file(&name) { name } else { format!("Table-{name}") }
}

/// Reads three settings, and then the nodes: a level, and a state or an earlier node for each state.
fn read_tree<'a>(
    heading: Line<'a>,
    mut lines: impl Iterator<Item = Line<'a>>,
    limits: &Limits,
) -> Result<RuleTree> {
    const KEYS: [&str; 3] = ["num_states", "num_neighbors", "num_nodes"];
    let settings: Vec<_> = lines.by_ref().take(KEYS.len()).collect();
    let setting = |key| {
        let found = settings.iter().find_map(|line| Some((*line, line.setting(key, '=')?)));
        found.map_or_else(|| heading.refuse(format!("{key}= must come before the nodes")), Ok)
    };
    let states = setting(KEYS[0]).and_then(|(line, value)| line.count_of_states(value))?;
    let (line, neighbours) = setting(KEYS[1])?;
    let places: &[_] = match leading_number(neighbours) {
        Some(4) => &[N, W, E, S, C],
        Some(8) => &[NW, NE, SW, SE, N, W, E, S, C],
        _ => return line.refuse(format!("{} neighbours; expected 4 or 8", quoted(neighbours))),
    };
    let (promise, promised) = setting(KEYS[2])?;

    let (mut builder, mut memory) = (RuleTreeBuilder::new(states, places), limits.reserve(0)?);
    // The level of each node, and its number in the builder.
    let mut nodes: Vec<(usize, u32)> = Vec::new();
    let mut root = None;
    for line in lines {
        let number = |word: &str| {
            word.parse().or_else(|_| line.refuse(format!("{} is not a number", quoted(word))))
        };
        let words = line.text.split_whitespace().take(states + 2);
        let numbers = words.map(number).collect::<Result<Vec<usize>>>()?;
        let (level, entries) = (numbers[0], &numbers[1..]);
        if !(1..=places.len()).contains(&level) || entries.len() != states {
            let top = places.len();
            return line.refuse(format!("expected a level from 1 to {top}, and {states} numbers"));
        }
        let child = |&entry: &usize| match nodes.get(entry) {
            _ if level == 1 && entry < states => Ok(entry as u32),
            _ if level == 1 => line.refuse(no_such_state(entry, states)),
            Some(&(found, node)) if found == level - 1 => Ok(node),
            Some((found, _)) => {
                line.refuse(format!("node {entry} has level {found}, not {}", level - 1))
            }
            None => line.refuse(format!("node {entry} is not yet defined")),
        };
        let children = entries.iter().map(child).collect::<Result<Vec<_>>>()?;
        let depth = places.len() - level;
        nodes.push((level, if depth > 0 { builder.add(depth, &children) } else { 0 }));
        root = (depth == 0).then_some(children);
        memory.resize(builder.bytes + 2 * size_of_val(&nodes[..]))?;
        limits.check()?;
    }
    if leading_number(promised) != Some(nodes.len() as u64) {
        return promise.refuse(format!(
            "num_nodes is {}, but {} follow",
            quoted(promised),
            nodes.len()
        ));
    }
    let Some(root) = root else {
        return heading
            .refuse(format!("the last node must be the root, of level {}", places.len()));
    };
    builder.add(0, &root);
    Ok(builder.tree)
}

fn no_such_state(state: impl std::fmt::Display, states: usize) -> String {
    format!("state {state} is used, but the rule has only states 0 to {}", states - 1)
}
