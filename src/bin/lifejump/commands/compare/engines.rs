//! The engines that take part, as named by `--engines` and `--with`.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;

use anyhow::{Context, anyhow, bail};
use lifejump::format::Format;
use lifejump::{Engine, Kernel, Universe};

use crate::args::Evolve;
use crate::text;

pub const GOLLY: &str = "bgolly";

#[derive(Clone)]
pub struct EngineSpec {
    pub name: String,
    pub program: Program,
    /// Whether the user asked for it, rather than getting it by default.
    pub named: bool,
    /// The earlier engine that this one turns out to be, for the pattern's rule and grid.
    pub same_as: Option<String>,
}

#[derive(Clone)]
pub enum Program {
    /// What is not given follows `--kernel` and `--threads`.
    BuiltIn {
        engine: Engine,
        kernel: Option<Kernel>,
        threads: Option<NonZeroUsize>,
    },
    Golly,
    External(Template),
}

impl EngineSpec {
    /// Parses `NAME=COMMAND`.
    pub fn external(text: &str) -> Result<Self, String> {
        let is_word = |name: &str| !name.is_empty() && !name.contains(['{', '\'', '"']);
        let Some((name, command)) = text.split_once('=').filter(|(name, _)| is_word(name)) else {
            return Err("expected NAME='COMMAND {input} {generations} {output}'".into());
        };
        let template = Template::parse(command)?;
        if !is_installed(template.program()) {
            return Err(format!("cannot find the program '{}'", template.program()));
        }
        Ok(Self {
            name: name.into(),
            program: Program::External(template),
            named: true,
            same_as: None,
        })
    }

    /// The engines in `names`, or the usual ones, and then those `externals` that are not listed.
    pub fn choose(names: &[String], mut externals: Vec<Self>) -> anyhow::Result<Vec<Self>> {
        let usual: &[&str] = match (names, &externals[..]) {
            ([], []) if is_installed(GOLLY) => &["hashlife", "stream", "direct", GOLLY],
            ([], []) => &["hashlife", "stream", "direct"],
            ([], _) => &["hashlife"],
            _ => &[],
        };
        let mut chosen = Vec::new();
        for name in usual {
            chosen.push(Self { named: false, ..Self::known(name)? });
        }
        for name in names.iter().map(|name| name.trim()) {
            chosen.push(match externals.iter().position(|external| external.name == name) {
                Some(index) => externals.remove(index),
                None => Self::known(name).context("--engines")?,
            });
        }
        chosen.append(&mut externals);

        for (index, spec) in chosen.iter().enumerate() {
            if chosen[..index].iter().any(|earlier| earlier.name == spec.name) {
                let name = text::printable(&spec.name);
                bail!("two engines are called '{name}'; to repeat an engine, use --runs");
            }
        }
        Ok(chosen)
    }

    /// Tells the engines that are an earlier one for `universe`, and drops those of them that nobody
    /// asked for. Fewer than two others would check nothing.
    pub fn find_repeats(
        engines: &mut Vec<Self>,
        universe: &Universe,
        options: &Evolve,
    ) -> anyhow::Result<()> {
        let as_run = |spec: &Self| match spec.program {
            Program::BuiltIn { engine, kernel, threads } => Some((
                engine.as_run(universe.rule(), universe.grid()),
                kernel.unwrap_or(options.kernel),
                threads.map_or(options.thread_count(), usize::from),
            )),
            _ => None,
        };
        for index in 0..engines.len() {
            let own = as_run(&engines[index]);
            let same =
                engines[..index].iter().find(|earlier| own.is_some() && as_run(earlier) == own);
            engines[index].same_as = same.map(|earlier| earlier.name.clone());
        }
        engines.retain(|spec| spec.named || spec.same_as.is_none());
        if engines.iter().filter(|spec| spec.same_as.is_none()).count() < 2 {
            let repeats =
                engines.iter().filter_map(Self::repetition).map(|it| format!(", and {it}"));
            bail!("a comparison needs two different engines{}", repeats.collect::<String>());
        }
        Ok(())
    }

    /// Says which engine this one is too, if any.
    pub fn repetition(&self) -> Option<String> {
        Some(format!("for this pattern {} is {}", self.name, self.same_as.as_ref()?))
    }

    /// Parses `bgolly` or `ENGINE[:KERNEL][:THREADS]`.
    fn known(name: &str) -> anyhow::Result<Self> {
        let program = if name == GOLLY {
            if !is_installed(GOLLY) {
                bail!("bgolly is not on the PATH; it comes with Golly (Debian's golly package)");
            }
            Program::Golly
        } else {
            let mut parts = name.split(':');
            let engine = parts.next().unwrap_or_default().parse().map_err(|_| {
                let name = text::printable(name);
                anyhow!(
                    "'{name}' is not auto, hashlife, stream, tiles, direct, bgolly or a name of --with"
                )
            })?;
            let (mut kernel, mut threads) = (None, None);
            for part in parts {
                let repeated = if part.starts_with(|c: char| c.is_ascii_digit()) {
                    let count = part.parse().ok().context("a number of threads is 1 or more")?;
                    threads.replace(count).is_some()
                } else {
                    kernel.replace(part.parse()?).is_some()
                };
                if repeated {
                    bail!("'{}' names two kernels or two thread counts", text::printable(name));
                }
            }
            Program::BuiltIn { engine, kernel, threads }
        };
        Ok(Self { name: name.into(), program, named: true, same_as: None })
    }
}

fn is_installed(program: &str) -> bool {
    which::which(program).is_ok()
}

/// The command of `--with`. It is split into words once, as a shell would split it, and only then
/// are its placeholders filled in. So a file name stays one word, whatever is in it.
#[derive(Clone)]
pub struct Template {
    /// At least one.
    words: Vec<String>,
    pub input: FileSlot,
    pub output: FileSlot,
}

/// `{input}` or `{output}`, maybe with an extension as in `{input.cells}`.
#[derive(Clone)]
pub struct FileSlot {
    pub placeholder: String,
    pub file_name: String,
    pub format: Format,
}

impl FileSlot {
    fn find(role: &str, words: &[String]) -> Result<Self, String> {
        // An apgcode would turn the pattern, and change its phase.
        let formats = Format::ALL.iter().filter(|it| it.is_writable() && **it != Format::Apgcode);
        let named = formats.flat_map(|&format| {
            let names = format.extensions().iter().map(move |ending| format!("{role}.{ending}"));
            names.map(move |name| Self {
                placeholder: format!("{{{name}}}"),
                file_name: name,
                format,
            })
        });
        let (placeholder, file_name) = (format!("{{{role}}}"), format!("{role}.mc"));
        let all = named.chain([Self { placeholder, file_name, format: Format::Macrocell }]);
        let mut used = all.filter(|slot| words.iter().any(|word| word.contains(&slot.placeholder)));
        used.next().filter(|_| used.next().is_none()).ok_or_else(|| {
            format!("the command needs either {{{role}}} or one such as {{{role}.rle}}")
        })
    }
}

/// With `has_paths`, as on Windows, a backslash is an ordinary character.
fn split(command: &str, has_paths: bool) -> Option<Vec<String>> {
    // No argument can hold a NUL, so that can stand in for it.
    let hidden = command.replace('\\', if has_paths { "\0" } else { "\\" });
    Some(shlex::split(&hidden)?.iter().map(|word| word.replace('\0', "\\")).collect())
}

impl Template {
    pub fn parse(command: &str) -> Result<Self, String> {
        let words = split(command, cfg!(windows));
        let words = words.ok_or("the command has a quote that is not closed")?;
        let (input, output) = (FileSlot::find("input", &words)?, FileSlot::find("output", &words)?);
        let template = Self { words, input, output };
        if template.has("{generations}") == template.has("{log2}") {
            return Err("the command needs either {generations} or {log2}".into());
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

#[test]
fn backslashes_are_kept_where_paths_have_them() {
    let command = r#"C:\bin\life "D:\my files\" a\b"#;
    assert_eq!(split(command, true).unwrap(), [r"C:\bin\life", r"D:\my files\", r"a\b"]);
    assert_eq!(split(r"life my\ file", false).unwrap(), ["life", "my file"]);
}
