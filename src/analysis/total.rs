//! One census of many patterns, which accounts for each of them.
//!
//! Soups are kept in the order of their seeds, whenever they are added. So the totals of a search's
//! shards merge, in any order, into exactly the total of the whole search.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::verdict::{Analysis, CensusEntry};
use crate::{Error, Result};

const MAX_SAMPLES: usize = 10;
/// What a text takes besides its bytes.
const BYTES_PER_TEXT: usize = 96;

/// The sum of many censuses. [`Analyzer::add_each`](super::Analyzer::add_each) makes one quickly.
///
/// With the feature `serde` it is saved and read as `analyze --total --json` prints it.
///
/// ```
/// use lifejump::analysis::{Total, analyze};
/// use lifejump::{Pattern, Universe};
///
/// let mut total = Total::default();
/// for seed in ["k_a", "k_b", "k_c"] {
///     total.add(seed, &analyze(&Universe::new(Pattern::hashsoup("C1", seed)?))?);
/// }
/// assert_eq!((total.patterns, total.unresolved().len()), (3, 0));
/// assert!(total.census().iter().any(|(entry, _samples)| entry.name == Some("block")));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "saved::Total", from = "saved::Total"))]
#[non_exhaustive]
pub struct Total {
    /// The patterns added, with the unresolved ones.
    pub patterns: u64,
    /// The rules that they were under, each with its grid, as far as they are known.
    pub rules: BTreeSet<String>,
    /// Whether a search was stopped before its last pattern.
    pub is_cut_short: bool,
    unresolved: Vec<Unresolved>,
    kinds: BTreeMap<String, (CensusEntry, Vec<String>)>,
    unresolved_bytes: usize,
}

/// A pattern that has no census, and so is not in the sum.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Unresolved {
    /// Its name.
    pub pattern: String,
    /// Why it has none, as a sentence for people.
    pub reason: String,
}

/// Sorts soups by their seeds. Any other patterns come first, and stay in the order that they came in.
fn rank(name: &str) -> Option<(usize, &str)> {
    ["soup:", "hashsoup:"].iter().any(|it| name.starts_with(it)).then_some((name.len(), name))
}

impl Total {
    /// Adds the census of the pattern called `name`.
    pub fn add(&mut self, name: &str, analysis: &Analysis) {
        self.record(name, analysis.census.clone().ok_or_else(|| analysis.why_no_census()));
    }

    pub(super) fn record(&mut self, name: &str, census: Result<Vec<CensusEntry>, String>) {
        self.patterns += 1;
        match census {
            Ok(census) => census.into_iter().for_each(|entry| self.count(entry, &[name])),
            Err(reason) => self.list(Unresolved { pattern: name.into(), reason }),
        }
    }

    fn count(&mut self, entry: CensusEntry, names: &[impl AsRef<str>]) {
        let nothing = || (CensusEntry { count: 0, ..entry.clone() }, Vec::new());
        let (sum, samples) = self.kinds.entry(entry.apgcode.clone()).or_insert_with(nothing);
        sum.count = sum.count.saturating_add(entry.count);
        for name in names.iter().map(AsRef::as_ref) {
            let place = samples.partition_point(|sample| rank(sample) <= rank(name));
            if place < MAX_SAMPLES && !samples.iter().any(|sample| sample == name) {
                samples.insert(place, name.into());
                samples.truncate(MAX_SAMPLES);
            }
        }
    }

    fn list(&mut self, new: Unresolved) {
        self.unresolved_bytes += 2 * BYTES_PER_TEXT + new.pattern.len() + new.reason.len();
        let place = self.unresolved.partition_point(|it| rank(&it.pattern) <= rank(&new.pattern));
        self.unresolved.insert(place, new);
    }

    /// Adds the total of other patterns.
    ///
    /// # Errors
    /// If the two are known to be under different rules, where one code means different objects.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        if !self.rules.is_empty() && !other.rules.is_empty() && self.rules != other.rules {
            let [own, its] = [&self.rules, &other.rules].map(|rules| {
                crate::escape::escape_control(&Vec::from_iter(rules.iter().cloned()).join(", "))
            });
            let cause = format!("one census is under {own} and the other under {its}");
            return Err(Error::Unsupported(format!("{cause}, so they cannot be added")));
        }
        self.patterns = self.patterns.saturating_add(other.patterns);
        self.rules.extend(other.rules);
        self.is_cut_short |= other.is_cut_short;
        other.kinds.into_values().for_each(|(entry, samples)| self.count(entry, &samples));
        self.unresolved_bytes += other.unresolved_bytes;
        self.unresolved.extend(other.unresolved);
        self.unresolved.sort_by(|a, b| rank(&a.pattern).cmp(&rank(&b.pattern)));
        Ok(())
    }

    /// Each kind of object, commonest first, with the names of the first ten patterns that left one.
    pub fn census(&self) -> Vec<(&CensusEntry, &[String])> {
        let mut kinds = Vec::from_iter(self.kinds.values().map(|(it, names)| (it, &names[..])));
        kinds.sort_by_key(|(entry, _)| Reverse(entry.count));
        kinds
    }

    /// The patterns that are not in the sum.
    pub fn unresolved(&self) -> &[Unresolved] {
        &self.unresolved
    }

    /// Takes the unresolved patterns out, so that they can be added again after a longer search.
    pub fn take_unresolved(&mut self) -> Vec<Unresolved> {
        self.patterns = self.patterns.saturating_sub(self.unresolved.len() as u64);
        self.unresolved_bytes = 0;
        std::mem::take(&mut self.unresolved)
    }

    /// About what it holds on the heap.
    pub(super) fn bytes(&self) -> usize {
        self.unresolved_bytes + self.kinds.len() * (MAX_SAMPLES + 4) * BYTES_PER_TEXT
    }
}

/// The form that is saved. Every later release reads it.
#[cfg(feature = "serde")]
mod saved {
    use std::collections::BTreeSet;

    use serde::{Deserialize, Serialize};

    use super::super::census::name_of;
    use super::{CensusEntry, Unresolved};

    #[derive(Serialize, Deserialize)]
    pub struct Total {
        patterns: u64,
        complete: bool,
        #[serde(default)]
        rules: BTreeSet<String>,
        without_census: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        first_without_census: Option<String>,
        #[serde(default)]
        unresolved: Vec<Unresolved>,
        census: Vec<Entry>,
    }

    #[derive(Serialize, Deserialize)]
    struct Entry {
        apgcode: String,
        #[serde(skip_deserializing)]
        name: Option<String>,
        count: u64,
        sample: String,
        #[serde(default)]
        samples: Vec<String>,
    }

    impl From<super::Total> for Total {
        fn from(total: super::Total) -> Self {
            let entry = |(entry, samples): (&CensusEntry, &[String])| Entry {
                apgcode: entry.apgcode.clone(),
                name: entry.name.map(Into::into),
                count: entry.count,
                sample: samples[0].clone(),
                samples: samples.into(),
            };
            Self {
                census: total.census().into_iter().map(entry).collect(),
                patterns: total.patterns,
                complete: !total.is_cut_short,
                rules: total.rules,
                without_census: total.unresolved.len() as u64,
                first_without_census: total.unresolved.first().map(|it| it.pattern.clone()),
                unresolved: total.unresolved,
            }
        }
    }

    impl From<Total> for super::Total {
        fn from(saved: Total) -> Self {
            // Totals without a list of the unresolved do not account for every pattern.
            let is_cut_short =
                !saved.complete || saved.without_census > saved.unresolved.len() as u64;
            let mut total = Self {
                patterns: saved.patterns,
                rules: saved.rules,
                is_cut_short,
                ..Self::default()
            };
            saved.unresolved.into_iter().for_each(|it| total.list(it));
            for Entry { apgcode, count, sample, mut samples, .. } in saved.census {
                samples.insert(0, sample);
                total.count(CensusEntry { name: name_of(&apgcode), apgcode, count }, &samples);
            }
            total
        }
    }
}
