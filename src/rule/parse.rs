//! From any usual spelling to the table. What is not understood is refused, by family if it has one.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use base64::Engine as _;
use base64::engine::{GeneralPurpose, general_purpose::NO_PAD};

use super::families::{self, Base};
use super::names::{self, Named};
use super::von_neumann::Variant;
use super::{
    CENTRE, Definition, FULL, Family, Fault, HEXAGONAL, MOORE, Numbering, RangeRule, Rule,
    RuleError, VON_NEUMANN, hensel, quoted,
};
use crate::Limits;

/// A suffix such as that of `LifeHistory`, which adds states that only mark cells.
///
/// Odd states are alive and even ones dead. A reader [can drop](crate::format::ReadOptions::marks)
/// the marks, which leaves a far quicker rule of two states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Marks {
    /// The suffix `History`: states 0 to 6.
    History,
    /// The suffix `Super`: states 0 to 25.
    Super,
}

impl Marks {
    /// The highest state that a cell can have.
    pub fn highest_state(self) -> u8 {
        match self {
            Self::History => 6,
            Self::Super => 25,
        }
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// A [`RuleError`] without the rule.
pub(super) enum Refusal {
    Family(&'static str),
    UnknownName,
    Invalid(String),
}

pub(super) fn invalid<T>(problem: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Invalid(problem.into()))
}

impl FromStr for Rule {
    type Err = RuleError;

    /// Parses a rule with no grid suffix. For one that may have it, see [`crate::RuleSpec`].
    fn from_str(text: &str) -> Result<Self, RuleError> {
        let spelling = Spelling::of(text)?;
        Fault::unlimited(text.trim(), |limits| spelling.rule(limits))
    }
}

/// What a rule string says, before any tree is built.
pub(crate) struct Spelling {
    kind: Kind,
    /// Whether it is a name, or has one in it, that a rule file could answer to as well.
    pub is_nickname: bool,
}

enum Kind {
    Plain(Base),
    Generations(Base, usize),
    Marked(Base, Marks),
    Investigator(Base),
    Ranged(RangeRule),
    WireWorld,
    VonNeumann(Variant),
}

impl Spelling {
    pub fn of(text: &str) -> Result<Self, RuleError> {
        let compact: String = text.split_whitespace().collect();
        let is_name = |name: &str| names::find(&name.to_ascii_lowercase()).is_some();
        let with_suffix = |suffix: &str, kind: &dyn Fn(Base) -> Kind| {
            let (name, end) = compact.split_at_checked(compact.len().checked_sub(suffix.len())?)?;
            // Golly has `LifeHistory` built in, but no other name before a suffix.
            let is_nickname = is_name(name) && !name.eq_ignore_ascii_case("life");
            end.eq_ignore_ascii_case(suffix).then(|| match parse(name)? {
                Kind::Plain(base)
                    if base.neighbours == HEXAGONAL && base.rule.counts(HEXAGONAL).is_none() =>
                {
                    invalid(format!("{suffix} cannot follow an isotropic hexagonal rule"))
                }
                Kind::Plain(base) | Kind::Generations(base, 2) => {
                    Ok(Self { kind: kind(base), is_nickname })
                }
                _ => invalid(format!("{suffix} follows only a rule of two states and range 1")),
            })
        };
        // The whole text goes first, as MAP data may end in any letters.
        let whole = parse(&compact).map(|kind| Self { kind, is_nickname: is_name(&compact) });
        let parsed = whole.or_else(|refusal| {
            with_suffix("History", &|base| Kind::Marked(base, Marks::History))
                .or_else(|| with_suffix("Super", &|base| Kind::Marked(base, Marks::Super)))
                .or_else(|| with_suffix("Investigator", &Kind::Investigator))
                .unwrap_or(Err(refusal))
        });
        let checked = parsed.and_then(|spelling| match &spelling.kind {
            Kind::Generations(base, 3..) if base.rule.births_from_nothing() => {
                invalid("Generations cannot have B0, which is birth from nothing")
            }
            _ => Ok(spelling),
        });
        checked.map_err(|refusal| refusal.about(text))
    }

    /// Whether a rule file may answer to `text`, as it spells no rule, or is only a nickname.
    pub fn may_name_a_file(text: &str) -> bool {
        !text.trim().is_empty() && Self::of(text).ok().is_none_or(|it| it.is_nickname)
    }

    /// The marks, and the rule without them.
    pub fn marks(&self) -> Option<(Marks, &Rule)> {
        let Kind::Marked(base, marks) = &self.kind else { return None };
        Some((*marks, &base.rule))
    }

    /// The rule, if it has two states.
    pub fn two_states(&self) -> Option<&Rule> {
        let (Kind::Plain(base) | Kind::Generations(base, 2)) = &self.kind else { return None };
        Some(&base.rule)
    }

    /// See [`Rule::numbering`].
    pub fn numbering(&self) -> Numbering {
        match self.kind {
            Kind::Generations(_, states @ 3..) if !self.is_nickname => {
                Numbering::Generations(states)
            }
            Kind::Ranged(RangeRule { states: states @ 3.., .. }) => {
                Numbering::Generations(states.into())
            }
            Kind::Marked(_, marks) => Numbering::of(marks),
            _ => Numbering::AsInGolly,
        }
    }

    /// The rule with all its states.
    pub fn rule(self, limits: &Limits) -> Result<Rule, Fault> {
        let definition = match self.kind {
            Kind::Plain(base) | Kind::Generations(base, 2) => return Ok(base.rule),
            Kind::Generations(base, states) => {
                base.generations(base.spelling_with(states), states, limits)?
            }
            Kind::Marked(base, marks) => {
                let family = Family::Marked(marks, base.rule.clone());
                let (base, name) = base.for_suffix(&marks.to_string())?;
                Definition { family, ..base.marked(name, marks, limits)? }
            }
            Kind::Investigator(base) => {
                let (base, name) = base.for_suffix("Investigator")?;
                base.investigator(name, limits)?
            }
            Kind::Ranged(rule) => {
                let nearest = Rule::nearest_of(&rule, |state| state != 0);
                return Ok(Rule { ranged: Some(Arc::new(rule)), ..nearest });
            }
            Kind::WireWorld => families::wireworld(limits)?,
            Kind::VonNeumann(variant) => variant.definition(limits)?,
        };
        Ok(definition.into_rule(limits)?)
    }
}

impl Base {
    /// The rule that the cells obey in the family of this `suffix`, and the name of the whole.
    fn for_suffix(self, suffix: &str) -> Result<(Self, String), Fault> {
        if self.rule.background_blinks() {
            return Err(Fault::Broken(None, format!("with {suffix}, B0 needs S8")));
        }
        let name = if self.rule.is_life() { "Life".into() } else { self.spelling() };
        Ok((Self { rule: self.rule.against_background(false), ..self }, name + suffix))
    }
}

impl Refusal {
    fn about(self, text: &str) -> RuleError {
        let rule = quoted(text.trim());
        match self {
            Self::Family(family) => RuleError::UnsupportedFamily { rule, family },
            Self::UnknownName => RuleError::UnknownName { rule },
            Self::Invalid(problem) => RuleError::Invalid { rule, problem },
        }
    }
}

fn parse(text: &str) -> Result<Kind, Refusal> {
    let lower = text.to_ascii_lowercase();
    match names::find(&lower) {
        Some(Named::Lists(lists)) => return parse_lists(lists),
        Some(Named::WireWorld) => return Ok(Kind::WireWorld),
        Some(Named::VonNeumann(variant)) => return Ok(Kind::VonNeumann(variant)),
        None => {}
    }
    let plain = |rule| Kind::Plain(Base { rule, neighbours: MOORE });
    let commas = lower.matches(',').count();
    match lower.as_bytes() {
        [] => invalid("it is empty"),
        _ if lower.contains(':') => invalid("a grid suffix is not part of the rule itself"),
        [b'm', b'a', b'p', ..] => parse_map(&text[3..]),
        [b'w', b'0'..=b'9', ..] => parse_wolfram(&lower[1..]).map(plain),
        [b'g', b'0'..=b'9', ..] => {
            let lists = lower[1..].trim_start_matches(|c: char| c.is_ascii_digit());
            let states = parse_states(&lower[1..lower.len() - lists.len()])?;
            Ok(Kind::Generations(parse_two_lists(lists)?, states))
        }
        [b'r', b'0'..=b'9', ..] if commas > 0 => parse_ranged(text),
        [b'0'..=b'9', ..] if commas == 4 => parse_ranged(text),
        [b'm', b'0'..=b'9', ..] if commas > 0 => Err(Refusal::Family("Margolus")),
        [b'0'..=b'9' | b'/', ..]
        | [b'b' | b's']
        | [b'b' | b's', b'0'..=b'9' | b'/' | b'_', ..]
        | [b'b' | b's', b'b' | b's']
        | [b'b' | b's', b'b' | b's', b'0'..=b'9', ..] => parse_lists(&lower),
        _ => Err(Refusal::UnknownName),
    }
}

/// At range 1 this gives an ordinary rule.
fn parse_ranged(text: &str) -> Result<Kind, Refusal> {
    let rule = RangeRule::parse(&text.to_ascii_uppercase())?;
    if rule.range > 1 && rule.next(0, 0) != 0 {
        return invalid("Larger than Life cannot have B0, which is birth from nothing");
    } else if rule.range > 1 {
        return Ok(Kind::Ranged(rule));
    }
    let table = Rule::nearest_of(&rule, |state| state == 1);
    let is_enough = |neighbours: &u16| table.used_cells() & MOORE & !neighbours == 0;
    let neighbours = [VON_NEUMANN, HEXAGONAL].into_iter().find(is_enough).unwrap_or(MOORE);
    Ok(Kind::Generations(Base { rule: table, neighbours }, rule.states.into()))
}

fn parse_wolfram(number: &str) -> Result<Rule, Refusal> {
    match number.parse::<u8>() {
        Ok(number) if number % 2 == 0 => Ok(Rule::wolfram(number)),
        Ok(odd) => invalid(format!("{odd} is odd, and only even Wolfram rules are supported")),
        Err(_) => invalid(format!("{} is not an even number from 0 to 254", quoted(number))),
    }
}

fn parse_states(count: &str) -> Result<usize, Refusal> {
    match count.parse() {
        Ok(states @ 2..=256) => Ok(states),
        _ => invalid(format!("the number of states is {}; expected 2 to 256", quoted(count))),
    }
}

/// Base64 has slashes of its own, so only the length tells whether a number of states follows.
fn parse_map(text: &str) -> Result<Kind, Refusal> {
    let has_states =
        |(data, _): &(&str, &str)| [6, 22, 86].contains(&data.trim_end_matches('=').len());
    match (parse_map_data(text), text.rsplit_once('/').filter(has_states)) {
        (Err(_), Some((data, states))) => {
            Ok(Kind::Generations(parse_map_data(data)?, parse_states(states)?))
        }
        // Golly orders its entries in one way for two states and in another for more.
        (Ok(Base { neighbours: HEXAGONAL, .. }), _) => Err(Refusal::Family("hexagonal MAP")),
        (base, _) => base.map(Kind::Plain),
    }
}

fn parse_map_data(data: &str) -> Result<Base, Refusal> {
    let data = data.strip_suffix("==").unwrap_or(data);
    if let Some(wrong) = data.chars().find(|&c| !c.is_ascii_alphanumeric() && !"+/".contains(c)) {
        return invalid(format!("{wrong:?} is not a base64 character"));
    }
    let used = match data.len() {
        86 => FULL,
        6 => VON_NEUMANN | CENTRE,
        22 => HEXAGONAL | CENTRE,
        length => return invalid(format!("MAP takes 86 or 6 characters, not {length}")),
    };
    let config = NO_PAD.with_decode_allow_trailing_bits(true);
    let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, config)
        .decode(data)
        .or_else(|error| invalid(error.to_string()))?;
    let rule = Rule::from_fn(|cells| {
        let bits = (0..9).rev().filter(|bit| used >> bit & 1 == 1);
        let entry = bits.fold(0, |entry, bit| entry << 1 | usize::from(cells >> bit & 1));
        bytes[entry / 8] << (entry % 8) & 0x80 != 0
    });
    Ok(Base { rule, neighbours: used & !CENTRE })
}

/// Parses a list of births and a list of survivals, and maybe a number of states: `b36/s23`,
/// `23/36`, `b2/s34h` or `345/2/4`.
fn parse_lists(text: &str) -> Result<Kind, Refusal> {
    let parts: Vec<&str> = text.split(['/', '_']).collect();
    let counts_states = |part: &&str| {
        matches!(part.as_bytes(), [b'c' | b'g', b'0'..=b'9', ..])
            || (part.starts_with(|c: char| c.is_ascii_digit())
                && parts[0].matches(['b', 's']).count() == 2)
    };
    if parts.len() == 3 || parts.iter().any(counts_states) {
        let (lists, last) = text.rsplit_once(['/', '_']).unwrap_or_default();
        let count = last.trim_end_matches(['h', 'v']);
        let base = parse_two_lists(&format!("{lists}{}", &last[count.len()..]))?;
        return Ok(Kind::Generations(base, parse_states(count.trim_start_matches(['c', 'g']))?));
    }
    parse_two_lists(text).map(Kind::Plain)
}

fn parse_two_lists(text: &str) -> Result<Base, Refusal> {
    if ["l", "le", "lv", "li", "lo"].iter().any(|suffix| text.ends_with(suffix)) {
        return Err(Refusal::Family("triangular"));
    }
    let (lists, neighbours) = match (text.strip_suffix('v'), text.strip_suffix('h')) {
        (Some(lists), _) => (lists, VON_NEUMANN),
        (_, Some(lists)) => (lists, HEXAGONAL),
        _ => (text, MOORE),
    };
    let (birth, survival) = births_and_survivals(lists)?;
    let lives = [parse_list(birth, neighbours)?, parse_list(survival, neighbours)?];
    let rule =
        Rule::from_fn(|cells| lives[usize::from(cells & CENTRE != 0)].next(cells & neighbours));
    Ok(Base { rule, neighbours })
}

/// Tells the two lists apart. One letter settles both, and with none survival comes first.
fn births_and_survivals(text: &str) -> Result<(&str, &str), Refusal> {
    let second_letter = text.rfind(['b', 's']).filter(|&at| at > 0);
    let (first, second) = match (text.split_once(['/', '_']), second_letter) {
        (Some(halves), _) => halves,
        (None, Some(at)) => text.split_at(at),
        (None, None) if text.starts_with(['b', 's']) => (text, ""),
        (None, None) => return invalid("it needs B and S, or a / between survivals and births"),
    };
    let births_first = first.starts_with('b') || second.starts_with('s');
    let (birth, survival) = if births_first { (first, second) } else { (second, first) };
    if birth.starts_with('s') || survival.starts_with('b') {
        return invalid("it needs one B list and one S list, not two of a kind");
    }
    Ok((birth.strip_prefix('b').unwrap_or(birth), survival.strip_prefix('s').unwrap_or(survival)))
}

/// The neighbourhoods that a list such as `23` or `2-a3ce` names, as a table.
fn parse_list(mut list: &str, neighbours: u16) -> Result<Rule, Refusal> {
    let mut named = [false; FULL as usize + 1];
    while let Some(digit) = list.chars().next() {
        let Some(count) = digit.to_digit(10) else {
            return invalid(format!("{digit:?} stands where a count of neighbours should"));
        };
        let most = neighbours.count_ones();
        if count > most {
            return invalid(format!("the count {count} cannot occur with {most} neighbours"));
        }
        let end = list[1..].find(|c: char| c.is_ascii_digit()).map_or(list.len(), |at| at + 1);
        let (letters, rest) = (&list[1..end], &list[end..]);
        let listed = parse_letters(count, letters, neighbours)?;
        let all_but = letters.is_empty() || letters.starts_with('-');
        for cells in (0..=FULL).filter(|cells| cells.count_ones() == count) {
            named[usize::from(cells)] |= listed.contains(&cells) != all_but;
        }
        list = rest;
    }
    Ok(Rule::from_fn(|cells| named[usize::from(cells)]))
}

/// The neighbourhoods of the shapes that are listed after `count`.
fn parse_letters(count: u32, letters: &str, neighbours: u16) -> Result<Vec<u16>, Refusal> {
    let mut listed = Vec::new();
    for letter in letters.strip_prefix('-').unwrap_or(letters).chars() {
        if neighbours == HEXAGONAL && "omp".contains(letter) {
            if !(2..=4).contains(&count) {
                return invalid(format!("{letter:?} can follow only 2, 3 or 4"));
            }
            let is_named = |&cells: &u16| {
                cells.count_ones() == count && hensel::hexagonal_letter(cells) == Some(letter)
            };
            listed.extend((0..=FULL).filter(|cells| cells & !HEXAGONAL == 0).filter(is_named));
            continue;
        }
        let Some((_, cells)) = hensel::shapes(count).find(|shape| shape.0 == letter) else {
            let known: String = hensel::shapes(count).map(|(letter, _)| letter).collect();
            let known =
                if known.is_empty() { "no letters".into() } else { format!("only {known}") };
            return invalid(format!("{letter:?} cannot follow {count}, which takes {known}"));
        };
        if neighbours != MOORE {
            return invalid(format!(
                "the letter of {count}{letter} cannot be used with V or H; H takes o, m and p"
            ));
        }
        if !listed.contains(&cells) {
            listed.extend(hensel::images(cells));
        }
    }
    Ok(listed)
}
