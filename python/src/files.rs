//! Patterns as text and files.

use std::ffi::CString;
use std::sync::LazyLock;

use lifejump::format::{self, Document, Format, ReadOptions, WriteOptions};
use lifejump::{Buffer, Limits, RuleSpec};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::errors::{Result, refusal, with_keywords};
use crate::values::{Pair, count};

/// Its clones share the latest rule, which spares compiling a table for each pattern.
pub static OPTIONS: LazyLock<ReadOptions> = LazyLock::new(ReadOptions::default);

/// A rule's name, and its file if it is the `rule` of a pattern that came with one.
pub struct RuleName(String, Option<String>);

impl FromPyObject<'_, '_> for RuleName {
    type Error = PyErr;

    fn extract(rule: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let file = rule.getattr_opt("file")?.map(|file| file.extract()).transpose()?;
        Ok(Self(rule.extract()?, file))
    }
}

/// The keywords that say how a new pattern is read, and where it lives.
#[derive(Default)]
pub struct World {
    pub rule: Option<RuleName>,
    pub torus: Option<Pair>,
    pub marks: Option<bool>,
    pub wrap: bool,
    pub lenient: bool,
    pub first: bool,
}

impl World {
    /// How to read under this rule.
    pub fn options(&self, limits: &Limits) -> ReadOptions {
        let options = OPTIONS.clone().limits(limits.clone()).marks(self.marks).installed_rules();
        let options = options.lenient(self.lenient).first(self.first);
        match &self.rule {
            Some(RuleName(name, file)) => {
                file.iter().fold(options.rule_named(name), ReadOptions::rule_file)
            }
            None => options,
        }
    }

    /// What `reader` gives under this rule, on this grid.
    pub fn read(
        &self,
        limits: &Limits,
        reader: impl FnOnce(ReadOptions) -> Result<Document>,
    ) -> Result<Document> {
        let options = self.options(limits);
        if self.torus.is_some() && options.replaces_grid() {
            return Err(refusal("torus= and the suffix of rule= both name a grid; give only one"));
        }
        let mut document = reader(options)?;
        document.allow.wrap = self.wrap;
        if let Some([width, height]) = self.torus.clone() {
            document.set_torus(count(width, "a width")?, count(height, "a height")?)?;
        }
        Ok(document)
    }

    /// The rule, and the grid if it names one.
    pub fn spec(&self, limits: &Limits) -> Result<RuleSpec> {
        Ok(format::rule_of(&self.options(limits).rule_folder("."))?)
    }

    /// No cells yet.
    pub fn blank(&self, limits: &Limits) -> Result<Document> {
        self.read(limits, |options| Ok(format::blank(&options.rule_folder("."))?))
    }
}

pub fn parse_format(name: &str) -> Result<Format> {
    name.parse().map_err(refusal)
}

/// The file that `write` makes. Python gets a copy, so it may take half of the memory.
pub fn in_memory<T>(
    limits: &Limits,
    write: impl FnOnce(&mut Buffer) -> Result<T>,
) -> Result<Buffer> {
    Buffer::fill(&limits.part(limits.memory_available() / 2), write)
}

/// The text of a file, and what the writer has to warn of.
pub fn text(
    document: &Document,
    options: WriteOptions,
    limits: &Limits,
) -> Result<(String, Vec<String>)> {
    let (Document { pattern, metadata, .. }, mut warnings) = (document, Vec::new());
    let write = |out: &mut Buffer| {
        Ok(format::write(out, pattern, metadata, options).map(|it| warnings = it)?)
    };
    let text = String::from_utf8(in_memory(limits, write)?.into()).map_err(refusal)?;
    Ok((text, warnings))
}

pub fn warn(py: Python<'_>, warnings: Vec<String>) -> Result<()> {
    for warning in warnings {
        PyErr::warn(
            py,
            &py.get_type::<PyUserWarning>(),
            &CString::new(with_keywords(warning)).map_err(refusal)?,
            1,
        )?;
    }
    Ok(())
}
