//! Reads a macrocell file line by line, straight into the store.

use super::nodes::Nodes;
use super::seal::{FIRST_LINE, Seal};
use super::{line, root_corner};
use crate::format::Document;
use crate::format::input::{Draft, Result, Source};
use crate::format::text::{after, first_line, quote_first, value_of, words};
use crate::leaf::Leaf;
use crate::pattern::Tree;
use crate::store::MAX_LEVEL;

/// How much text is read between two looks at the memory limit.
const BLOCK: usize = 1 << 16;

struct Reader<'a> {
    draft: Draft<'a>,
    nodes: Nodes,
    /// The numbers of the latest node that has them.
    last: [u32; 5],
    seal: Option<Seal>,
    /// A timeline holds several roots, so its last does not reach every node.
    is_timeline: bool,
}

pub(in crate::format) fn read(source: &mut Source, draft: Draft) -> Result<Document> {
    source.whole_line()?;
    let first = first_line(source.text()).trim_ascii();
    let is_sealed = first.len() > "[M2]".len() && FIRST_LINE.as_bytes().starts_with(first);
    let mut reader =
        Reader { draft, nodes: Nodes::new(), last: [0; 5], seal: None, is_timeline: false };
    if after(first, "[M2]").is_some() {
        source.consume(source.offset_of(first) + first.len());
    }
    while source.whole_line()? > 0 {
        reader.nodes.reserve(source.text().len().min(BLOCK) / 2 + 1)?;
        let taken = reader.block(source)?;
        source.consume(taken);
        reader.nodes.build(&mut reader.draft.store)?;
        reader.draft.charge(source.bytes() + reader.nodes.bytes())?;
    }
    if let Some(cause) = reader.truncation(is_sealed) {
        return Err(source.fault_at_end(cause));
    }
    let Reader { mut draft, nodes, .. } = reader;
    let (root, level) = nodes.root(&mut draft.store)?;
    let corner = if level == 0 { Default::default() } else { root_corner(level) };
    draft.finish_centred(Tree { root, level: level.max(Leaf::LEVEL), corner })
}

impl Reader<'_> {
    /// Reads whole lines from the start of the source, and gives the bytes taken.
    fn block(&mut self, source: &Source) -> Result<usize> {
        let (text, mut taken) = (source.text(), 0);
        while taken < BLOCK {
            let rest = &text[taken..];
            if let Some((numbers, length)) = line::tidy_numbers(rest) {
                self.parent(source, rest, numbers)?;
                taken += length;
            } else if let Some(end) = memchr::memchr(b'\n', rest) {
                self.line(source, rest[..end].trim_ascii())?;
                taken += end + 1;
            } else {
                break;
            }
        }
        Ok(taken)
    }

    fn line(&mut self, source: &Source, line: &[u8]) -> Result<()> {
        let fault = |(part, cause): line::Fault| source.fault(part, cause);
        match line.first() {
            None => {}
            Some(b'.' | b'*' | b'$') => {
                self.nodes.add_cells(3, line::picture(line).map_err(fault)?)
            }
            Some(b'0'..=b'9') => self.parent(source, line, line::numbers(line).map_err(fault)?)?,
            Some(b'#') => self.hash_line(source, line)?,
            Some(_) => {
                let expected = "expected a macrocell node: five numbers, or a leaf of ., * and $";
                return Err(fault((line, format!("found {}; {expected}", quote_first(line)))));
            }
        }
        Ok(())
    }

    /// Defines the node whose five numbers stand at the start of `text`.
    #[inline]
    fn parent(&mut self, source: &Source, text: &[u8], numbers: [u32; 5]) -> Result<()> {
        let fault = |word, cause| source.fault(words(text).nth(word).unwrap_or(text), cause);
        let [level, quarters @ ..] = numbers;
        self.last = numbers;
        if level == 1 {
            let mut cells = 0;
            for (i, (state, bit)) in quarters.into_iter().zip([0, 1, 8, 9]).enumerate() {
                let alive = self.draft.is_alive(state).map_err(|cause| fault(i + 1, cause))?;
                cells |= u64::from(alive) << bit;
            }
            self.nodes.add_cells(level, cells);
            return Ok(());
        }
        if !(2..=MAX_LEVEL).contains(&level) {
            return Err(fault(0, format!("the level is {level}; expected 1 to {MAX_LEVEL}")));
        }
        let added = self.nodes.add_parent(level, quarters);
        added.map_err(|place| fault(place + 1, self.bad_child(quarters[place], level - 1)))
    }

    #[cold]
    fn bad_child(&self, child: u32, needed: u32) -> String {
        let this = self.nodes.count() + 1;
        match self.nodes.level(child) {
            Some(found) => {
                format!("child node {child} has level {found} where level {needed} is needed")
            }
            None => format!("node {child} is not yet defined: this line is node {this}"),
        }
    }

    fn hash_line(&mut self, source: &Source, line: &[u8]) -> Result<()> {
        // Golly needs no space after these two tags.
        let tight = line.get(2).is_some_and(|next| !next.is_ascii_lowercase());
        let setting = |tag| value_of(line, tag).or(after(line, tag).filter(|_| tight));
        if let Some(rule) = setting("#R") {
            self.draft.set_rule(source, rule.trim_ascii())?;
        } else if let Some(digits) = setting("#G") {
            self.draft.set_generation(source, digits.trim_ascii())?;
        } else if line.starts_with(b"#FRAME") {
            self.is_timeline = true;
        } else if let Some(comment) = value_of(line, "#C").filter(|text| Seal::is_meant_by(text)) {
            self.seal = Seal::parse(comment);
        } else {
            self.draft.hash_comment(line);
        }
        Ok(())
    }

    /// The evidence that the file was cut short, if there is any.
    fn truncation(&self, is_sealed: bool) -> Option<String> {
        let nodes = self.nodes.count();
        match self.seal {
            Some(seal) if is_sealed => seal.mismatch(Seal { nodes, root: self.last }),
            None if is_sealed && nodes == 0 => Some("truncated macrocell: no nodes follow".into()),
            _ => None,
        }
        .or_else(|| {
            let orphans = if self.is_timeline { 0 } else { self.nodes.orphans() };
            (orphans > 0).then(|| {
                format!(
                    "truncated macrocell: the last of its {nodes} nodes does not reach all the \
                     others, so fetch or save it again"
                )
            })
        })
    }
}
