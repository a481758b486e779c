//! A comment by which a cut is noticed in a format that has no end mark.
//!
//! ```text
//! [M2] (lifejump)
//! #R B3/S23
//! #C lifejump-check nodes=2 root=4,0,0,0,1
//! ```
//!
//! It stands above the nodes and says how many follow and what the last one is. Saved files rely on
//! this form, so it never changes; a reader skips words that it does not know.

use std::fmt;

use crate::format::text::{after, value_of, words};

/// The first line of a sealed file. Other programs change it and may keep the comment, which is
/// then out of date.
pub(super) const FIRST_LINE: &str = "[M2] (lifejump)";
const KEY: &str = "lifejump-check";

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Seal {
    pub nodes: usize,
    /// The five numbers of the last node, or zeros if there is none.
    pub root: [u32; 5],
}

impl Seal {
    /// Whether a comment with this text is a seal, or what a cut left of one.
    pub fn is_meant_by(comment: &[u8]) -> bool {
        value_of(comment.trim_ascii(), KEY).is_some()
    }

    pub fn parse(comment: &[u8]) -> Option<Self> {
        let value = |key| str::from_utf8(words(comment).find_map(|word| after(word, key))?).ok();
        let root: Option<Vec<u32>> = value("root=")?.split(',').map(|n| n.parse().ok()).collect();
        Some(Self { nodes: value("nodes=")?.parse().ok()?, root: root?.try_into().ok()? })
    }

    /// Why a file that ends as `found` says is not the one that was sealed, if it is not.
    pub fn mismatch(self, found: Self) -> Option<String> {
        let (promised, count) = (self.nodes, found.nodes);
        if count < promised {
            Some(format!("truncated macrocell: it has {count} of the {promised} nodes promised"))
        } else {
            (found != self).then(|| {
                format!(
                    "truncated or changed macrocell: it does not end as its {KEY} comment says; \
                     if you edited the nodes, change the first line to [M2]"
                )
            })
        }
    }
}

impl fmt::Display for Seal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [level, nw, ne, sw, se] = self.root;
        write!(f, "#C {KEY} nodes={} root={level},{nw},{ne},{sw},{se}", self.nodes)
    }
}
