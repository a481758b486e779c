//! The engines that take part, as named by `--engines` and `--with`.

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use lifejump::{Engine, Kernel};

use super::template::Template;
use crate::text;

pub const GOLLY: &str = "bgolly";

#[derive(Clone)]
pub struct Contender {
    pub name: String,
    pub program: Program,
    /// Whether the user asked for it, rather than getting it by default.
    pub named: bool,
}

#[derive(Clone)]
pub enum Program {
    /// What is not given follows `--kernel` and `--threads`.
    Own {
        engine: Engine,
        kernel: Option<Kernel>,
        threads: Option<NonZeroUsize>,
    },
    Golly,
    External(Template),
}

impl Contender {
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
        Ok(Self { name: name.into(), program: Program::External(template), named: true })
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

        for (index, contender) in chosen.iter().enumerate() {
            if chosen[..index].iter().any(|earlier| earlier.name == contender.name) {
                let name = text::printable(&contender.name);
                bail!("two engines are called '{name}'; to repeat an engine, use --runs");
            }
        }
        Ok(chosen)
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
                    "'{name}' is not auto, hashlife, stream, direct, bgolly or a name of --with"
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
            Program::Own { engine, kernel, threads }
        };
        Ok(Self { name: name.into(), program, named: true })
    }
}

/// Whether `program` is the path of a file, or the name of one on the PATH.
fn is_installed(program: &str) -> bool {
    let exists =
        |path: &Path| path.is_file() || cfg!(windows) && path.with_extension("exe").is_file();
    if program.contains(std::path::is_separator) {
        return exists(program.as_ref());
    }
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|directory| exists(&directory.join(program)))
}
