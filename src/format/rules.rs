//! From the name of a rule to the rule: a rule string, a rule file, or a built-in name.
//!
//! What the user supplied goes first: a file in the pattern itself or its zip, in the caller's
//! folders, beside the pattern, or in the user's own folder of Golly. Then come the built-in names,
//! and then the files that Golly ships.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use encoding_rs_io::DecodeReaderBytes;

use super::error::{ReadError, Result};
use crate::escape::{escape_control, excerpt};
use crate::rule::{Fault, MAX_RULE_FILE, RuleFile, Spelling};
use crate::topology::split_suffix;
use crate::{Error, Limits, Marks, Remedy, Reservation, Rule, RuleError};

/// The extensions of rule files, in the order of the search. The two older kinds hold the body of one
/// section, and each is listed with the heading that it lacks.
const KINDS: [(&str, &str); 3] = [("rule", ""), ("table", "@TABLE\n"), ("tree", "@TREE\n")];

/// A file's name without its extension and its place among the [`KINDS`], if it is a rule file's.
pub(super) fn split_extension(file: &str) -> Option<(&str, usize)> {
    let (name, extension) = file.rsplit_once('.')?;
    Some((name, KINDS.iter().position(|(kind, _)| kind.eq_ignore_ascii_case(extension))?))
}

/// The rule and the grid in a caller's text, and whether the rule is the path of a file.
pub(super) fn split_grid(text: &str) -> (&str, Option<&str>, bool) {
    // A path may have colons of its own.
    let ends = text.rmatch_indices(':').take(1).map(|(colon, _)| colon);
    match [text.len()].into_iter().chain(ends).find(|&end| split_extension(&text[..end]).is_some())
    {
        Some(end) => (&text[..end], split_suffix(&text[end..]).1, true),
        None => (split_suffix(text).0, split_suffix(text).1, false),
    }
}

/// The text of a rule file, and where it was found.
#[derive(Debug)]
pub(super) struct RuleText {
    /// Without the extension.
    pub name: String,
    pub origin: String,
    /// Its place among the [`KINDS`].
    pub kind: usize,
    pub text: String,
    _memory: Option<Reservation>,
}

impl RuleText {
    /// Reads the file of this name, in any encoding that a pattern may have.
    pub fn read(file: &str, origin: String, input: impl Read, limits: &Limits) -> Result<Self> {
        let (name, kind) = split_extension(file).unwrap_or((file, 0));
        let (mut input, mut memory) = (DecodeReaderBytes::new(input), limits.reserve(0)?);
        let mut bytes = Vec::from(KINDS[kind].1);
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
        Ok(Self { name: name.into(), origin, kind, text, _memory: Some(memory) })
    }

    /// A rule file within a pattern's, which says its own name.
    pub fn embedded(input: impl Read, limits: &Limits) -> Result<Self> {
        let file = Self::read("", "the rule file within the pattern".into(), input, limits)?;
        Ok(Self { name: file.file().name().unwrap_or_default().into(), ..file })
    }

    /// A rule file that the caller holds.
    pub fn given(text: String) -> Self {
        let name = RuleFile(&text).name().unwrap_or_default().into();
        Self { name, origin: "the rule's text".into(), kind: 0, text, _memory: None }
    }

    fn load(path: &Path, limits: &Limits) -> Result<Self> {
        let origin = escape_control(&path.to_string_lossy());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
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

    pub fn file(&self) -> RuleFile<'_> {
        RuleFile(&self.text)
    }

    /// Whether it is the file for the rule that a pattern names so.
    pub fn answers_to(&self, rule: &str) -> bool {
        file_name(&self.name) == file_name(rule)
    }
}

/// Who supplied a rule file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Supplier {
    User,
    Golly,
}

/// Where to look for rules.
#[derive(Debug, Clone, Default)]
pub(crate) struct RuleSearch {
    pub(super) packed: Vec<Arc<RuleText>>,
    pub folders: Vec<PathBuf>,
    /// The folders of an installed Golly. They are asked for only when a name is looked up.
    pub installed: Option<fn(Supplier) -> Vec<PathBuf>>,
    /// A copy that lifejump once put in a file, and that another program has kept. It may be out of
    /// date, so it counts only if there is no other.
    pub(super) leftover: Option<Arc<RuleText>>,
    /// The latest rule, by the texts that it was made from. Clones share it, so that many patterns
    /// under one rule compile it once.
    latest: Arc<RwLock<Option<(Texts, Found)>>>,
}

type Texts = Vec<String>;

/// A rule, and the marks that it is read without.
pub(super) type Found = (Rule, Option<Marks>);

/// Makes the error for a rule that a pattern or a caller names.
pub(super) type Refusal<'a> = &'a dyn Fn(String) -> ReadError;

impl RuleSearch {
    /// Nothing ever waits for the lock, as a fork could leave it held.
    fn once<E>(&self, texts: &[&str], make: impl FnOnce() -> Result<Found, E>) -> Result<Found, E> {
        if let Ok(latest) = self.latest.try_read()
            && let Some((_, found)) = latest.as_ref().filter(|(from, _)| from == texts)
        {
            return Ok(found.clone());
        }
        let found = make()?;
        if let Ok(mut latest) = self.latest.try_write() {
            *latest = Some((texts.iter().map(|&text| text.into()).collect(), found.clone()));
        }
        Ok(found)
    }

    /// The rule that `text` spells, or `None` if it may name a file.
    pub(super) fn spelled(
        &self,
        text: &str,
        keeps_marks: bool,
        limits: &Limits,
        refusal: Refusal,
    ) -> Result<Option<Found>> {
        let build = || match Spelling::of(text) {
            Ok(spelling) if spelling.is_nickname => Err(None),
            Ok(spelling) => build(spelling, text, keeps_marks, limits, refusal).map_err(Some),
            // A mistyped rule string is refused now, and not after the whole pattern.
            Err(error) if text.trim().is_empty() || self.is_mistyped(text) => {
                Err(Some(refusal(error.to_string())))
            }
            Err(_) => Err(None),
        };
        match self.once(&[text, if keeps_marks { "marks" } else { "" }], build) {
            Ok(found) => Ok(Some(found)),
            Err(error) => error.map_or(Ok(None), Err),
        }
    }

    fn is_mistyped(&self, text: &str) -> bool {
        text.contains(['/', ',']) && !self.has_file(text)
    }

    /// Whether there is a rule file for this name.
    pub(super) fn has_file(&self, text: &str) -> bool {
        let on_disk = |supplier| self.paths(&file_name(text), supplier).next().is_some();
        self.packed.iter().any(|file| file.answers_to(text))
            || [Supplier::User, Supplier::Golly].into_iter().any(on_disk)
    }

    fn paths(&self, name: &str, supplier: Supplier) -> impl Iterator<Item = PathBuf> {
        let named = self.folders.iter().filter(move |_| supplier == Supplier::User).cloned();
        let folders = named.chain(self.installed.into_iter().flat_map(move |find| find(supplier)));
        let paths = move |folder: PathBuf| KINDS.map(|it| folder.join(format!("{name}.{}", it.0)));
        folders.flat_map(paths).filter(|path| path.is_file())
    }

    /// The files of this `name`, in order.
    fn files<'a>(
        &'a self,
        name: &'a str,
        supplier: Supplier,
        limits: &'a Limits,
    ) -> impl Iterator<Item = Result<Arc<RuleText>>> {
        let held = |files: &'a [Arc<RuleText>], wanted| {
            files
                .iter()
                .filter(move |it| supplier == wanted && it.answers_to(name))
                .cloned()
                .map(Ok)
        };
        let loaded =
            self.paths(name, supplier).map(|path| RuleText::load(&path, limits).map(Arc::new));
        held(&self.packed, Supplier::User)
            .chain(loaded)
            .chain(held(self.leftover.as_slice(), Supplier::Golly))
    }

    /// The rule of a name that is no rule string.
    pub(super) fn named(
        &self,
        text: &str,
        keeps_marks: bool,
        limits: &Limits,
        refusal: Refusal,
    ) -> Result<Found> {
        let (name, mut palette) = (file_name(text), None);
        let mut first_rule = |supplier| {
            for file in self.files(&name, supplier, limits) {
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
        let has_leftover = self.leftover.as_ref().is_some_and(|file| file.answers_to(text));
        let file = match (first_rule(Supplier::User)?, Spelling::of(text)) {
            (Some(file), _) => file,
            (None, Ok(spelling)) if !has_leftover => {
                let key = [text, if keeps_marks { "marks" } else { "" }, "", ""];
                let (rule, marks) =
                    self.once(&key, || build(spelling, text, keeps_marks, limits, refusal))?;
                return Ok((
                    palette.iter().fold(rule, |rule, it| rule.coloured_by(it.file())),
                    marks,
                ));
            }
            (None, spelling) => first_rule(Supplier::Golly)?
                .ok_or_else(|| refusal(not_found(&name, spelling.err())))?,
        };
        Ok((self.compile(&file, palette, limits)?, None))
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
            let files = |supplier| self.files(&name, supplier, limits);
            [Supplier::User, Supplier::Golly].into_iter().flat_map(files).next()
        });
        let palette = palette.or(shared.transpose()?);
        let palette = palette.as_ref().map_or("", |it| &it.text);
        let compile = || file.file().compile(&file.name, RuleFile(palette), limits);
        let fault = match self.once(&[&file.name, &file.text, palette], || Ok((compile()?, None))) {
            Ok((rule, _)) => return Ok(rule),
            // The heading is no line of such a file.
            Err(Fault::Broken(line, problem)) if file.kind > 0 => {
                Fault::Broken(line.map(|line| line - 1).filter(|&line| line > 0), problem)
            }
            Err(fault) => fault,
        };
        Err(ReadError::invalid(format!("{}: {}", file.origin, fault.for_rule(&file.name)?)))
    }
}

fn build(
    spelling: Spelling,
    text: &str,
    keeps_marks: bool,
    limits: &Limits,
    refusal: Refusal,
) -> Result<Found> {
    if let Some((marks, base)) = spelling.marks().filter(|_| !keeps_marks) {
        return Ok((base.clone(), Some(marks)));
    }
    match spelling.rule(limits) {
        Ok(rule) => Ok((rule, None)),
        Err(fault) => Err(refusal(fault.for_rule(text.trim())?.to_string())),
    }
}

/// The name of a rule's file, without its extension. It can never lead into another folder.
fn file_name(rule: &str) -> String {
    match rule.trim().to_ascii_lowercase().as_str() {
        "jvn29" | "jvn-29" => "JvN29".into(),
        "nobili32" | "jvn-32" => "Nobili32".into(),
        "hutton32" | "modjvn-32" => "Hutton32".into(),
        _ => rule.trim().replace(['/', '\\', ':'], "_"),
    }
}

fn not_found(name: &str, as_a_string: Option<RuleError>) -> String {
    match as_a_string {
        None | Some(RuleError::UnknownName { .. }) => {
            let file = excerpt(name, 120);
            format!(
                "the rule \"{file}\" is an unknown name, and no {file}.rule was found; put that file \
                 beside the pattern, or name its folder with {}",
                Remedy::RuleFolder
            )
        }
        Some(error) => error.to_string(),
    }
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
            assert!(std::ptr::eq(a.transitions().unwrap(), b.transitions().unwrap()), "{a}");
        }
    }

    #[test]
    fn a_lock_that_is_never_released_holds_up_no_reader() {
        let options = ReadOptions::default();
        std::mem::forget(options.rules.latest.write());
        let document = read("x = 1, y = 1, rule = WireWorld\nA!".as_bytes(), &options).unwrap();
        assert_eq!(document.metadata.rule.states(), 4);
    }
}
