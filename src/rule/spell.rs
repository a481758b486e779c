//! From the table back to text: the first family that can express a rule spells it.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::families::Base;
use super::{CENTRE, FULL, HEXAGONAL, MOORE, Rule, VON_NEUMANN, hensel};

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(definition) = &self.definition {
            return f.pad(&definition.name);
        } else if let Some(rule) = self.ranged() {
            return f.pad(&rule.to_string());
        }
        let spelling = totalistic(self, MOORE, "")
            .or_else(|| totalistic(self, VON_NEUMANN, "V"))
            .or_else(|| totalistic(self, HEXAGONAL, "H"))
            .or_else(|| isotropic(self))
            .or_else(|| wolfram(self))
            .unwrap_or_else(|| map(self, FULL));
        f.pad(&spelling)
    }
}

impl Base {
    /// The rule in a spelling that has its neighbourhood, as the families with more states need.
    pub(super) fn spelling(&self) -> String {
        let Self { rule, neighbours } = self;
        let lists = match *neighbours {
            MOORE => totalistic(rule, MOORE, "").or_else(|| isotropic(rule)),
            _ => totalistic(rule, *neighbours, if *neighbours == HEXAGONAL { "H" } else { "V" }),
        };
        lists.unwrap_or_else(|| map(rule, neighbours | CENTRE))
    }

    /// Survivals, births and states, which is how Golly and MCell spell Generations.
    pub(super) fn spelling_with(&self, states: usize) -> String {
        let spelling = self.spelling();
        let lists = spelling.strip_prefix('B').and_then(|lists| lists.split_once("/S"));
        let Some((birth, rest)) = lists else { return format!("{spelling}/{states}") };
        let (survival, suffix) = rest.split_at(rest.find(['H', 'V']).unwrap_or(rest.len()));
        format!("{survival}/{birth}/{states}{suffix}")
    }
}

fn totalistic(rule: &Rule, neighbours: u16, suffix: &str) -> Option<String> {
    let [birth, survival] = rule.counts(neighbours)?.map(|counts| {
        (0..=8).filter(|count| counts >> count & 1 == 1).map(|n| n.to_string()).collect::<String>()
    });
    Some(format!("B{birth}/S{survival}{suffix}"))
}

fn isotropic(rule: &Rule) -> Option<String> {
    if !rule.is_isotropic() {
        return None;
    }
    let [birth, survival] = [0, CENTRE]
        .map(|centre| (0..=8).map(|count| letters(rule, centre, count)).collect::<String>());
    Some(format!("B{birth}/S{survival}"))
}

/// The shortest way to say which shapes of `count` neighbours give life.
fn letters(rule: &Rule, centre: u16, count: u32) -> String {
    let shapes_that_give = |alive: bool| -> String {
        let shapes = hensel::shapes(count).filter(|&(_, cells)| rule.next(cells | centre) == alive);
        shapes.map(|(letter, _)| letter).collect()
    };
    let (live, dead) = (shapes_that_give(true), shapes_that_give(false));
    match count {
        0 if rule.next(centre) => count.to_string(),
        8 if rule.next(MOORE | centre) => count.to_string(),
        _ if live.is_empty() => String::new(),
        _ if dead.is_empty() => count.to_string(),
        _ if live.len() <= dead.len() + 1 => format!("{count}{live}"),
        _ => format!("{count}-{dead}"),
    }
}

fn wolfram(rule: &Rule) -> Option<String> {
    let number = (1..8).fold(0, |number, above| number | u8::from(rule.next(above << 6)) << above);
    (Rule::wolfram(number) == *rule).then(|| format!("W{number}"))
}

/// A bit for each state of the `used` cells, in base64.
fn map(rule: &Rule, used: u16) -> String {
    let entries: Vec<_> = (0..=FULL).filter(|cells| cells & !used == 0).collect();
    let byte =
        |eight: &[u16]| eight.iter().fold(0, |byte, &it| byte << 1 | u8::from(rule.next(it)));
    format!("MAP{}", STANDARD_NO_PAD.encode(entries.chunks(8).map(byte).collect::<Vec<_>>()))
}
