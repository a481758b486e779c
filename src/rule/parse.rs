//! From any usual spelling to the table. What is not understood is refused, by family if it has one.

use std::fmt;
use std::str::FromStr;

use base64::Engine as _;
use base64::engine::{GeneralPurpose, general_purpose::NO_PAD};

use super::{CENTRE, FULL, HEXAGONAL, MOORE, Rule, RuleError, VON_NEUMANN, hensel, quoted};

/// A suffix such as that of `LifeHistory`, which adds states that only mark cells.
///
/// Odd states are alive and even ones dead. lifejump reads them so, and drops the marks.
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

/// The common names of rules, in small letters and without punctuation.
const NAMES: &[(&str, &str)] = &[
    ("2x2", "b36/s125"),
    ("34life", "b34/s34"),
    ("amoeba", "b357/s1358"),
    ("anneal", "b4678/s35678"),
    ("assimilation", "b345/s4567"),
    ("coagulations", "b378/s235678"),
    ("conway", "b3/s23"),
    ("conwayslife", "b3/s23"),
    ("coral", "b3/s45678"),
    ("dayandnight", "b3678/s34678"),
    ("daynight", "b3678/s34678"),
    ("diamoeba", "b35678/s5678"),
    ("drylife", "b37/s23"),
    ("eightlife", "b3/s238"),
    ("flock", "b3/s12"),
    ("gnarl", "b1/s1"),
    ("highlife", "b36/s23"),
    ("honeylife", "b38/s238"),
    ("lifewithoutdeath", "b3/s012345678"),
    ("livefreeordie", "b2/s0"),
    ("longlife", "b345/s5"),
    ("maze", "b3/s12345"),
    ("mazectric", "b3/s1234"),
    ("morley", "b368/s245"),
    ("move", "b368/s245"),
    ("pedestrianlife", "b38/s23"),
    ("replicator", "b1357/s1357"),
    ("seeds", "b2/s"),
    ("serviettes", "b234/s"),
    ("stains", "b3678/s235678"),
    ("tlife", "b3/s2-i34q"),
    ("walledcities", "b45678/s2345"),
];

/// A [`RuleError`] without the rule.
enum Refusal {
    Family(&'static str),
    UnknownName,
    Invalid(String),
}

fn invalid<T>(problem: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Invalid(problem.into()))
}

impl FromStr for Rule {
    type Err = RuleError;

    /// Parses a rule with no grid suffix. For one that may have it, see [`crate::RuleSpec`].
    fn from_str(text: &str) -> Result<Self, RuleError> {
        Self::parse_with_marks(text).map(|(rule, _)| rule)
    }
}

impl Rule {
    pub(crate) fn parse_with_marks(text: &str) -> Result<(Self, Option<Marks>), RuleError> {
        let compact: String = text.split_whitespace().collect();
        let marked = [Marks::History, Marks::Super].into_iter().find_map(|marks| {
            let cut = compact.len().checked_sub(marks.to_string().len())?;
            let (name, suffix) = compact.split_at_checked(cut)?;
            suffix.eq_ignore_ascii_case(&marks.to_string()).then_some((name, marks))
        });
        // The whole text goes first, as MAP data may end in any letters.
        let parsed = match (parse(&compact), marked) {
            (Err(_), Some((name, marks))) => parse(name).map(|rule| (rule, Some(marks))),
            (whole, _) => whole.map(|rule| (rule, None)),
        };
        parsed.map_err(|refusal| {
            let rule = quoted(text.trim());
            match refusal {
                Refusal::Family(family) => RuleError::UnsupportedFamily { rule, family },
                Refusal::UnknownName => RuleError::UnknownName { rule },
                Refusal::Invalid(problem) => RuleError::Invalid { rule, problem },
            }
        })
    }
}

fn parse(text: &str) -> Result<Rule, Refusal> {
    let lower = text.to_ascii_lowercase();
    let name: String = lower.replace('&', "and").matches(|c: char| !"-_'’".contains(c)).collect();
    if let Some((_, lists)) = NAMES.iter().find(|(known, _)| *known == name) {
        return parse_lists(lists);
    }
    let commas = lower.matches(',').count();
    match lower.as_bytes() {
        [] => invalid("it is empty"),
        _ if lower.contains(':') => invalid("a grid suffix is not part of the rule itself"),
        b"life" => Ok(Rule::life()),
        [b'm', b'a', b'p', ..] => parse_map(&text[3..]),
        [b'w', b'0'..=b'9', ..] => parse_wolfram(&lower[1..]),
        [b'g', b'2', b'b', ..] => parse_lists(&lower[2..]),
        [b'g', b'0'..=b'9', ..] => Err(Refusal::Family("Generations")),
        [b'r', b'0'..=b'9', ..] => Err(Refusal::Family("Larger than Life")),
        [b'0'..=b'9', ..] if commas == 4 => Err(Refusal::Family("Larger than Life")),
        [b'm', b'0'..=b'9', ..] if commas > 0 => Err(Refusal::Family("Margolus")),
        [b'0'..=b'9' | b'/', ..]
        | [b'b' | b's']
        | [b'b' | b's', b'0'..=b'9' | b'/' | b'_', ..]
        | [b'b' | b's', b'b' | b's']
        | [b'b' | b's', b'b' | b's', b'0'..=b'9', ..] => parse_lists(&lower),
        _ => Err(Refusal::UnknownName),
    }
}

fn parse_wolfram(number: &str) -> Result<Rule, Refusal> {
    match number.parse::<u8>() {
        Ok(number) if number % 2 == 0 => Ok(Rule::wolfram(number)),
        Ok(odd) => invalid(format!("{odd} is odd, and only even Wolfram rules are supported")),
        Err(_) => invalid(format!("{} is not an even number from 0 to 254", quoted(number))),
    }
}

fn parse_map(data: &str) -> Result<Rule, Refusal> {
    let data = data.strip_suffix("==").unwrap_or(data);
    if let Some(wrong) = data.chars().find(|&c| !c.is_ascii_alphanumeric() && !"+/".contains(c)) {
        return invalid(format!("{wrong:?} is not a base64 character"));
    }
    let used = match data.len() {
        86 => FULL,
        6 => VON_NEUMANN | CENTRE,
        // Golly orders its entries in one way for two states and in another for more.
        22 => return Err(Refusal::Family("hexagonal MAP")),
        length => return invalid(format!("MAP takes 86 or 6 characters, not {length}")),
    };
    let config = NO_PAD.with_decode_allow_trailing_bits(true);
    let bytes = GeneralPurpose::new(&base64::alphabet::STANDARD, config)
        .decode(data)
        .or_else(|error| invalid(error.to_string()))?;
    Ok(Rule::from_fn(|cells| {
        let bits = (0..9).rev().filter(|bit| used >> bit & 1 == 1);
        let entry = bits.fold(0, |entry, bit| entry << 1 | usize::from(cells >> bit & 1));
        bytes[entry / 8] << (entry % 8) & 0x80 != 0
    }))
}

/// Parses a list of births and a list of survivals, such as `b36/s23`, `23/36` or `b2/s34h`.
fn parse_lists(text: &str) -> Result<Rule, Refusal> {
    let parts: Vec<&str> = text.split(['/', '_']).collect();
    let counts_states = |part: &&str| {
        matches!(part.as_bytes(), [b'c' | b'g', b'0'..=b'9', ..])
            || (part.starts_with(|c: char| c.is_ascii_digit())
                && parts[0].matches(['b', 's']).count() == 2)
    };
    if parts.len() == 3 || parts.iter().any(counts_states) {
        // With two states it is an ordinary rule.
        let (lists, states) = text.rsplit_once(['/', '_']).unwrap_or_default();
        return match states.trim_start_matches(['c', 'g']).strip_prefix('2') {
            Some(suffix @ ("" | "h" | "v")) => parse_lists(&format!("{lists}{suffix}")),
            _ => Err(Refusal::Family("Generations")),
        };
    }
    if ["l", "le", "lv", "li", "lo"].iter().any(|suffix| text.ends_with(suffix)) {
        return Err(Refusal::Family("triangular"));
    }
    let (lists, neighbours) = match (text.strip_suffix('v'), text.strip_suffix('h')) {
        (Some(lists), _) => (lists, VON_NEUMANN),
        (_, Some(lists)) if lists.contains(['o', 'm', 'p']) => {
            return Err(Refusal::Family("isotropic hexagonal"));
        }
        (_, Some(lists)) => (lists, HEXAGONAL),
        _ => (text, MOORE),
    };
    let (birth, survival) = births_and_survivals(lists)?;
    let lives = [parse_list(birth, neighbours)?, parse_list(survival, neighbours)?];
    Ok(Rule::from_fn(|cells| lives[usize::from(cells & CENTRE != 0)].next(cells & neighbours)))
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
    if letters == "-" {
        return invalid(format!("{count}- is not followed by any letter"));
    }
    let mut listed = Vec::new();
    for letter in letters.strip_prefix('-').unwrap_or(letters).chars() {
        let Some((_, cells)) = hensel::shapes(count).find(|shape| shape.0 == letter) else {
            let known: String = hensel::shapes(count).map(|(letter, _)| letter).collect();
            let known =
                if known.is_empty() { "no letters".into() } else { format!("only {known}") };
            return invalid(format!("{letter:?} cannot follow {count}, which takes {known}"));
        };
        if neighbours != MOORE {
            return invalid(format!("the letter of {count}{letter} cannot be used with V or H"));
        }
        if !listed.contains(&cells) {
            listed.extend(hensel::images(cells));
        }
    }
    Ok(listed)
}
