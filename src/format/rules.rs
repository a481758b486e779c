//! From the name of a rule to the rule: a rule string, a built-in rule, or a file `NAME.rule`.
//!
//! A file is looked for in the pattern itself or its zip, then in the caller's folders and beside
//! the pattern. After those come the built-in rules, and last the folders of an installed Golly.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use encoding_rs_io::DecodeReaderBytes;

use super::error::{ReadError, Result};
use crate::escape::{escape_control, excerpt};
use crate::rule::{MAX_RULE_FILE, RuleFile};
use crate::{Error, Limits, Marks, Reservation, Rule, RuleError};

/// The text of a rule file, and where it was found.
#[derive(Debug)]
pub(super) struct RuleText {
    /// Without `.rule`.
    pub name: String,
    pub origin: String,
    pub text: String,
    _memory: Reservation,
}

impl RuleText {
    /// Reads a file, in any encoding that a pattern may have.
    pub fn read(name: &str, origin: String, input: impl Read, limits: &Limits) -> Result<Self> {
        let (mut input, mut bytes, mut memory) =
            (DecodeReaderBytes::new(input), Vec::new(), limits.reserve(0)?);
        while input.by_ref().take(1 << 16).read_to_end(&mut bytes).map_err(ReadError::from_input)?
            > 0
        {
            if bytes.len() > MAX_RULE_FILE {
                return Err(Error::too_large(origin, format!("{} MiB", MAX_RULE_FILE >> 20)).into());
            }
            memory.resize(bytes.capacity() + bytes.len())?;
            limits.check()?;
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        memory.set(text.len());
        Ok(Self { name: name.into(), origin, text, _memory: memory })
    }

    /// A rule file within a pattern's, which says its own name.
    pub fn embedded(input: impl Read, limits: &Limits) -> Result<Self> {
        let file = Self::read("", "the rule file within the pattern".into(), input, limits)?;
        Ok(Self { name: RuleFile(&file.text).name().unwrap_or_default().into(), ..file })
    }

    fn load(path: &Path, limits: &Limits) -> Result<Self> {
        let origin = escape_control(&path.to_string_lossy());
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let file = File::open(path).map_err(ReadError::from);
        file.and_then(|file| Self::read(&name, origin.clone(), file, limits)).map_err(|error| {
            match error {
                ReadError::Io(cause) => {
                    ReadError::invalid(format!("cannot read {origin}: {cause}"))
                }
                other => other,
            }
        })
    }

    fn file(&self) -> RuleFile<'_> {
        RuleFile(&self.text)
    }
}

/// Where to look for rules, and what to make of History and Super.
#[derive(Debug, Clone, Default)]
pub(crate) struct RuleSearch {
    pub keeps_marks: bool,
    pub(super) packed: Vec<Arc<RuleText>>,
    pub folders: Vec<PathBuf>,
    pub golly_folders: Vec<PathBuf>,
    /// The latest rule, by the texts that it was made from. Clones share it, so that many patterns
    /// under one rule compile it once.
    latest: Arc<Mutex<Option<Made>>>,
}

type Made = (Vec<String>, (Rule, Option<Marks>));

impl RuleSearch {
    fn once<E>(
        &self,
        texts: &[&str],
        make: impl FnOnce() -> Result<(Rule, Option<Marks>), E>,
    ) -> Result<(Rule, Option<Marks>), E> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, rule)) = latest.as_ref().filter(|(from, _)| from == texts) {
            return Ok(rule.clone());
        }
        Ok(latest.insert((texts.iter().map(|&text| text.into()).collect(), make()?)).1.clone())
    }

    /// The rule that `text` spells, with the marks that it drops; or `None` if it may name a file.
    pub(super) fn spelled(&self, text: &str) -> Result<Option<(Rule, Option<Marks>)>, RuleError> {
        let parse = || match Rule::may_name_a_file(text) {
            true => Err(None),
            false if self.keeps_marks => Ok((Rule::with_marks(text)?, None)),
            false => Ok(Rule::parse_with_marks(text)?),
        };
        match self.once(&[text, if self.keeps_marks { "marks" } else { "" }], parse) {
            Err(Some(error)) => Err(error),
            // A mistyped rule string is refused now, and not after the whole pattern.
            Err(None) if text.contains(['/', ',']) && !self.has_file(&file_name(text)) => {
                text.parse().map(|rule| Some((rule, None)))
            }
            outcome => Ok(outcome.ok()),
        }
    }

    fn paths<'a>(folders: &'a [PathBuf], name: &'a str) -> impl Iterator<Item = PathBuf> {
        folders.iter().map(move |it| it.join(format!("{name}.rule"))).filter(|path| path.is_file())
    }

    fn has_file(&self, name: &str) -> bool {
        let folders = [&self.folders, &self.golly_folders];
        self.packed.iter().any(|file| file.name == name)
            || folders.iter().any(|folders| Self::paths(folders, name).next().is_some())
    }

    /// The files of this `name`: Golly's own, or those that go before the built-in rules.
    fn files<'a>(
        &'a self,
        name: &'a str,
        of_golly: bool,
        limits: &'a Limits,
    ) -> impl Iterator<Item = Result<Arc<RuleText>>> {
        let packed = self.packed.iter().filter(move |it| !of_golly && file_name(&it.name) == name);
        let paths = Self::paths(if of_golly { &self.golly_folders } else { &self.folders }, name);
        packed.cloned().map(Ok).chain(paths.map(|path| RuleText::load(&path, limits).map(Arc::new)))
    }

    /// The rule of a name that is no rule string. `refusal` makes the error if there is none.
    pub(super) fn named(
        &self,
        text: &str,
        limits: &Limits,
        refusal: impl FnOnce(String) -> ReadError,
    ) -> Result<Rule> {
        let (name, mut palette) = (file_name(text), None);
        let mut first_rule = |of_golly| {
            for file in self.files(&name, of_golly, limits) {
                let file = file?;
                if file.file().has_colours() {
                    palette.get_or_insert(file.clone());
                }
                if file.file().has_rule() {
                    return Ok::<_, ReadError>(Some(file));
                }
            }
            Ok(None)
        };
        let file = match first_rule(false)? {
            Some(file) => file,
            None => match self.once(&[text], || text.parse().map(|rule| (rule, None))) {
                Ok((rule, _)) => {
                    return Ok(palette.iter().fold(rule, |rule, it| rule.coloured_by(it.file())));
                }
                Err(error) => first_rule(true)?.ok_or_else(|| refusal(not_found(&name, &error)))?,
            },
        };
        self.compile(&file, palette, limits)
    }

    /// The rule in the file at `path`.
    pub(super) fn at(&self, path: &Path, limits: &Limits) -> Result<Rule> {
        let file = Arc::new(RuleText::load(path, limits)?);
        let mut search = self.clone();
        search.folders.splice(..0, path.parent().map(PathBuf::from));
        search.compile(&file, Some(file.clone()).filter(|it| it.file().has_colours()), limits)
    }

    /// Without a `palette`, the rule `Foo-bar` has the colours of `Foo-shared`.
    fn compile(
        &self,
        file: &RuleText,
        palette: Option<Arc<RuleText>>,
        limits: &Limits,
    ) -> Result<Rule> {
        let shared = file.name.rsplit_once('-').map(|(family, _)| file_name(family) + "-shared");
        let shared = shared.filter(|_| palette.is_none()).and_then(|name| {
            self.files(&name, false, limits).chain(self.files(&name, true, limits)).next()
        });
        let palette = palette.or(shared.transpose()?);
        let palette = palette.as_ref().map_or("", |it| &it.text);
        let compile = || file.file().compile(&file.name, RuleFile(palette), limits);
        match self.once(&[&file.name, &file.text, palette], || compile().map(|rule| (rule, None))) {
            Ok((rule, _)) => Ok(rule),
            Err(fault) => {
                Err(ReadError::invalid(format!("{}: {}", file.origin, fault.for_rule(&file.name)?)))
            }
        }
    }
}

/// The name of a rule's file, without `.rule`. It can never lead into another folder.
fn file_name(rule: &str) -> String {
    match rule.trim().to_ascii_lowercase().as_str() {
        "jvn29" | "jvn-29" => "JvN29".into(),
        "nobili32" | "jvn-32" => "Nobili32".into(),
        "hutton32" | "modjvn-32" => "Hutton32".into(),
        _ => rule.trim().replace(['/', '\\', ':'], "_"),
    }
}

fn not_found(name: &str, as_a_string: &RuleError) -> String {
    let RuleError::UnknownName { rule } = as_a_string else { return as_a_string.to_string() };
    let file = excerpt(name, 120);
    format!(
        "the rule {rule} is an unknown name, and no {file}.rule was found; put that file beside \
         the pattern, or name its folder with --rules or LIFEJUMP_RULES"
    )
}

#[cfg(test)]
mod tests {
    use crate::format::{ReadOptions, read};

    #[test]
    fn many_patterns_under_one_named_rule_compile_it_once() {
        let table = "@RULE Own\n@TABLE\nn_states:3\nneighborhood:Moore\nsymmetries:none\n";
        for text in [
            "x = 1, y = 1, rule = WireWorld\nA!".into(),
            format!("x = 1, y = 1, rule = Own\nA!\n{table}"),
        ] {
            let options = ReadOptions::default();
            let [a, b] =
                [(); 2].map(|()| read(text.as_bytes(), &options.clone()).unwrap().metadata.rule);
            assert!(std::ptr::eq(a.tree().unwrap(), b.tree().unwrap()), "{a}");
        }
    }
}
