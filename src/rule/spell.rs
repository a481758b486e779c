//! From the table back to text: the first family that can express a rule spells it.

use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{CENTRE, HEXAGONAL, MOORE, Rule, VON_NEUMANN, hensel};

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = totalistic(self, MOORE, "")
            .or_else(|| totalistic(self, VON_NEUMANN, "V"))
            .or_else(|| totalistic(self, HEXAGONAL, "H"))
            .or_else(|| isotropic(self))
            .or_else(|| wolfram(self))
            .unwrap_or_else(|| map(self));
        f.pad(&spelling)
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

fn map(rule: &Rule) -> String {
    let bytes = rule.table.iter().flat_map(|word| word.to_le_bytes()).map(u8::reverse_bits);
    format!("MAP{}", STANDARD_NO_PAD.encode(bytes.collect::<Vec<_>>()))
}
