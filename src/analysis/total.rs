//! One census of many patterns.

use std::collections::BTreeMap;

use super::verdict::{Analysis, CensusEntry};

/// The sum of many censuses, with a sample pattern for each kind of object.
///
/// ```
/// use lifejump::analysis::{Total, analyze};
/// use lifejump::{Pattern, Universe};
///
/// let mut total = Total::default();
/// for seed in ["k_a", "k_b", "k_c"] {
///     total.add(seed, &analyze(&Universe::new(Pattern::hashsoup("C1", seed)?))?);
/// }
/// assert_eq!((total.patterns, total.without_census), (3, 0));
/// assert!(total.census().iter().any(|(entry, _sample)| entry.name == Some("block")));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Total {
    /// The patterns added.
    pub patterns: u64,
    /// Those of them that had no [census](field@Analysis::census), and so are not in the sum.
    pub without_census: u64,
    /// The first of those.
    pub first_without_census: Option<String>,
    kinds: BTreeMap<String, (CensusEntry, String)>,
}

impl Total {
    /// Adds the census of the pattern called `name`.
    pub fn add(&mut self, name: &str, analysis: &Analysis) {
        self.patterns += 1;
        if analysis.census.is_none() {
            self.without_census += 1;
            self.first_without_census.get_or_insert_with(|| name.into());
        }
        for entry in analysis.census.iter().flatten() {
            match self.kinds.get_mut(&entry.apgcode) {
                Some((sum, _)) => sum.count += entry.count,
                None => {
                    drop(self.kinds.insert(entry.apgcode.clone(), (entry.clone(), name.into())))
                }
            }
        }
    }

    /// Each kind of object, commonest first, with the name of the first pattern that left one.
    pub fn census(&self) -> Vec<(&CensusEntry, &str)> {
        let mut kinds: Vec<_> =
            self.kinds.values().map(|(entry, name)| (entry, name.as_str())).collect();
        kinds.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.count));
        kinds
    }
}
