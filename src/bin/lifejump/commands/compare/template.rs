//! The command of `--with`. It is split into words once, as a shell would split it, and only then
//! are its placeholders filled in. So a file name stays one word, whatever is in it.

use std::ffi::{OsStr, OsString};

#[derive(Clone)]
pub struct Template {
    /// At least one.
    words: Vec<String>,
}

impl Template {
    pub fn parse(command: &str) -> Result<Self, String> {
        let words = shlex::split(command).ok_or("the command has a quote that is not closed")?;
        let template = Self { words };
        let needed =
            [["{input}", "{input.rle}"], ["{generations}", "{log2}"], ["{output}", "{output.rle}"]];
        for [one, other] in needed {
            if template.has(one) == template.has(other) {
                return Err(format!("the command needs either {one} or {other}"));
            }
        }
        Ok(template)
    }

    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn has(&self, placeholder: &str) -> bool {
        self.words.iter().any(|word| word.contains(placeholder))
    }

    /// The words after the program, with each placeholder replaced. Other braces stay as they are.
    pub fn arguments(&self, values: &[(&str, &OsStr)]) -> Vec<OsString> {
        let fill = |mut rest: &str| {
            let mut word = OsString::new();
            let next = |rest: &str| {
                let found = values
                    .iter()
                    .filter_map(|&(name, value)| Some((rest.find(name)?, name, value)));
                found.min()
            };
            while let Some((at, name, value)) = next(rest) {
                word.extend([rest[..at].as_ref(), value]);
                rest = &rest[at + name.len()..];
            }
            word.push(rest);
            word
        };
        self.words[1..].iter().map(|word| fill(word)).collect()
    }
}

#[test]
fn a_value_stays_one_word_and_is_not_filled_in_again() {
    let template = Template::parse("life -c 'f({input}, {x})' -g{generations} {output}").unwrap();
    let values = [("{input}", "a b; {output}"), ("{generations}", "7"), ("{output}", "$(x)")];
    let arguments = template.arguments(&values.map(|(name, value)| (name, value.as_ref())));
    assert_eq!(arguments, ["-c", "f(a b; {output}, {x})", "-g7", "$(x)"]);
}
