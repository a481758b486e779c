//! A rule is a table: what a cell becomes, for each of the 512 states of its 3x3 neighbourhood.
//!
//! Every spelling (`B3/S23`, `B2-a/S12`, `MAP...`, `W110`) is parsed into that table and then
//! forgotten. So two spellings of one rule are equal, and the engines never ask which family a rule
//! came from. A neighbourhood is a number, with one bit for each cell:
//!
//! ```text
//! NW N NE      256 128 64
//!  W C  E       32  16  8
//! SW S SE        4   2  1
//! ```
//!
//! A rule of more states, whether from a [`file`] or from one of the built-in [`families`], is a
//! decision [`tree`] instead. It keeps its name, as no other spelling can be worked out from that.

mod colours;
mod error;
mod families;
mod file;
mod hensel;
mod parse;
mod spell;
#[cfg(test)]
mod tests;
pub(crate) mod tree;
mod von_neumann;

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};

pub use error::RuleError;
pub(crate) use error::quoted;
pub(crate) use file::{MAX_RULE_FILE, RuleFile};
pub use parse::Marks;

use crate::leaf::LeafKind;
use crate::{Limits, Reservation, Symmetry};
use colours::Colour;
use tree::{RuleTree, bit_of};

/// The bit of the cell itself in a neighbourhood.
pub(crate) const CENTRE: u16 = 0b000_010_000;
/// The neighbourhood in which all nine cells are alive.
pub(crate) const FULL: u16 = 0b111_111_111;
/// All eight neighbours.
pub(crate) const MOORE: u16 = 0b111_101_111;
/// The four neighbours that share an edge with the cell.
const VON_NEUMANN: u16 = 0b010_101_010;
/// The six neighbours on a hexagonal grid that is sheared to fit the square one.
pub(crate) const HEXAGONAL: u16 = 0b110_101_011;

/// A rule on a cell and its eight neighbours, with 2 to 256 states. The default is Life, B3/S23.
///
/// It is parsed from any usual spelling, and displayed in the plainest one that Golly reads.
///
/// ```
/// use lifejump::Rule;
///
/// let rule: Rule = "23/36".parse()?;
/// assert_eq!(rule, "HighLife".parse()?);
/// assert_eq!(rule.to_string(), "B36/S23");
/// assert_eq!("g4b2s345".parse::<Rule>()?.to_string(), "345/2/4");
/// assert_eq!("WireWorld".parse::<Rule>()?.states(), 4);
/// # Ok::<(), lifejump::RuleError>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    table: [u64; 8],
    /// See [`Self::derived`]. Life has no need of it.
    derived: Option<Arc<OnceLock<Arc<dyn Derived>>>>,
    definition: Option<Arc<Definition>>,
}

/// A rule that has more than two states, or comes from a file.
#[derive(Clone)]
struct Definition {
    name: String,
    tree: RuleTree,
    /// Those that it is known to have.
    symmetries: Vec<Symmetry>,
    colours: Vec<Colour>,
    /// A rule file that gives it again, unless its name is enough.
    source: Option<Arc<Source>>,
}

/// The text of a rule file, with the memory that it and its rule take.
struct Source {
    text: String,
    _memory: Reservation,
}

trait Derived: Any + Send + Sync + RefUnwindSafe {}
impl<T: Any + Send + Sync + RefUnwindSafe> Derived for T {}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table && self.tree() == other.tree()
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.table.hash(state);
    }
}

impl Rule {
    const LIFE: Self = {
        let mut table = [0; 8];
        let mut cells = 0;
        while cells <= FULL {
            let count = (cells & MOORE).count_ones();
            if count == 3 || (count == 2 && cells & CENTRE != 0) {
                table[cells as usize / 64] |= 1 << (cells % 64);
            }
            cells += 1;
        }
        Self { table, derived: None, definition: None }
    };

    /// Conway's Life, B3/S23.
    pub fn life() -> Self {
        Self::LIFE
    }

    /// The rule under which a cell lives if `next` says so of its neighbourhood, which is numbered
    /// as for [`Self::next`].
    pub fn from_fn(mut next: impl FnMut(u16) -> bool) -> Self {
        let mut table = [0; 8];
        for cells in 0..=FULL {
            table[usize::from(cells / 64)] |= u64::from(next(cells)) << (cells % 64);
        }
        Self { table, derived: Some(Arc::default()), definition: None }
    }

    fn defined_by(definition: Definition) -> Self {
        let states = |cells| std::array::from_fn(|place| u8::from(cells & bit_of(place) != 0));
        let restricted = Self::from_fn(|cells| definition.tree.next(states(cells)) != 0);
        Self { definition: Some(Arc::new(definition)), ..restricted }
    }

    /// The rule in the text of one of Golly's `.rule` files, which has a `@TABLE` or a `@TREE`.
    ///
    /// ```
    /// let fuse = lifejump::Rule::from_table(
    ///     "@RULE Fuse\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:reflect
    ///      var a={0,1,2}
    ///      1,2,a,2  # Cord beside a flame catches fire.
    ///      2,0,a,0",
    /// )?;
    /// assert_eq!(fuse.next_state([0, 0, 0, 1, 1, 2, 0, 0, 0]), 2);
    /// # Ok::<(), lifejump::RuleError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is broken, would take more than a few seconds to compile, or brings empty space
    /// to life.
    pub fn from_table(text: &str) -> Result<Self, RuleError> {
        let (file, limits) = (RuleFile(text), Limits::new(usize::MAX));
        let name = file.name().unwrap_or("Unnamed");
        let refusal = |fault: file::Fault| fault.for_rule(name).expect("nothing limits the work");
        file.compile(name, file, &limits).map_err(refusal)
    }

    /// How many states a cell can have. State 0 is empty space.
    pub fn states(&self) -> u16 {
        self.tree().map_or(2, |tree| tree.states as u16)
    }

    /// Fails unless the rule has the states up to `highest`.
    pub(crate) fn check_states(&self, highest: u8) -> crate::Result<()> {
        let last = self.states() - 1;
        if u16::from(highest) > last {
            let message =
                format!("state {highest} is used, but {self} has only states 0 to {last}");
            return Err(crate::Error::Unsupported(message));
        }
        Ok(())
    }

    /// The rule as a tree, if it has more than two states.
    pub(crate) fn tree(&self) -> Option<&RuleTree> {
        self.definition.as_ref().map(|it| &it.tree).filter(|tree| tree.states > 2)
    }

    /// The leaves that its patterns evolve in.
    pub(crate) fn leaf_kind(&self) -> LeafKind {
        if self.tree().is_some() { LeafKind::States } else { LeafKind::Bits }
    }

    /// The red, green and blue of each state. There are none for a two-state rule string.
    pub fn colours(&self) -> &[[u8; 3]] {
        self.definition.as_ref().map_or(&[], |definition| &definition.colours)
    }

    /// This rule in the colours that the file `palette` gives.
    pub(crate) fn coloured_by(self, palette: RuleFile) -> Self {
        let Some(own) = self.definition.as_deref().filter(|_| palette.has_colours()) else {
            return self;
        };
        Self::defined_by(Definition {
            colours: palette.colours(own.colours.clone()),
            ..own.clone()
        })
    }

    /// For a rule from a `.rule` file, the text of one that gives it again: the table or tree without
    /// its comments, and the colours.
    pub fn to_table(&self) -> Option<&str> {
        Some(&self.definition.as_ref()?.source.as_ref()?.text)
    }

    /// What the middle one of nine cells becomes. They are in reading order, and a state that the
    /// rule lacks counts as its highest.
    pub fn next_state(&self, cells: [u8; 9]) -> u8 {
        let Some(tree) = self.tree() else {
            let alive = (0..9).filter(|&place| cells[place] != 0);
            return self.next(alive.map(bit_of).sum()).into();
        };
        tree.next(cells.map(|state| state.min((tree.states - 1) as u8)))
    }

    /// What `make` gives for this rule, made once for all its clones. The kernel keeps its circuits
    /// here, which take milliseconds to find.
    pub(crate) fn derived<T: Any + Send + Sync + RefUnwindSafe>(
        &self,
        make: fn(&Self) -> T,
    ) -> Arc<T> {
        let kept =
            self.derived.as_ref().map(|cell| cell.get_or_init(|| Arc::new(make(self))).clone());
        let kept = kept.and_then(|kept| (kept as Arc<dyn Any + Send + Sync>).downcast().ok());
        kept.unwrap_or_else(|| Arc::new(make(self)))
    }

    /// Whether this is B3/S23.
    pub fn is_life(&self) -> bool {
        *self == Self::LIFE
    }

    /// Whether a cell is alive in the next generation.
    ///
    /// `neighbourhood` holds the nine cells in reading order, with the top left as bit 8, the cell
    /// itself as bit 4 and the bottom right as bit 0. Higher bits are ignored. With more than two
    /// states, a set bit is state 1, and any state but 0 is alive.
    pub fn next(&self, neighbourhood: u16) -> bool {
        let cells = neighbourhood & FULL;
        self.table[usize::from(cells / 64)] >> (cells % 64) & 1 == 1
    }

    /// Whether empty space comes alive (B0).
    pub fn births_from_nothing(&self) -> bool {
        self.next(0)
    }

    /// Whether the endless background is alive at an even or an odd generation.
    ///
    /// This follows Golly: a B0 background that never dies again is alive from generation 0 on.
    pub(crate) fn background_alive(&self, odd_generation: bool) -> bool {
        self.births_from_nothing() && (odd_generation || self.next(FULL))
    }

    /// The rule that the cells which differ from the background obey, from an even or an odd
    /// generation to the next. It never has B0, so empty space stays empty.
    pub(crate) fn against_background(&self, odd_generation: bool) -> Self {
        let before = if self.background_alive(odd_generation) { FULL } else { 0 };
        let after = self.background_alive(!odd_generation);
        Self::from_fn(|cells| self.next(cells ^ before) != after)
    }

    /// Whether [`Self::against_background`] depends on the generation.
    pub(crate) fn background_blinks(&self) -> bool {
        self.births_from_nothing() && !self.next(FULL)
    }

    /// Whether a rotated or mirrored pattern has the rotated or mirrored future.
    pub(crate) fn is_isotropic(&self) -> bool {
        Symmetry::ALL.into_iter().all(|symmetry| self.has_symmetry(symmetry))
    }

    /// With more than two states, this is whether the rule is known to have it.
    pub(crate) fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        if let Some(definition) = self.definition.as_ref().filter(|_| self.states() > 2) {
            return symmetry == Symmetry::Identity || definition.symmetries.contains(&symmetry);
        }
        self.is_life()
            || (0..=FULL).all(|cells| self.next(cells) == self.next(hensel::image(cells, symmetry)))
    }

    /// The cells of a neighbourhood that ever make a difference.
    pub(crate) fn used_cells(&self) -> u16 {
        let matters =
            |&bit: &u16| (0..=FULL).any(|cells| self.next(cells) != self.next(cells ^ bit));
        (0..9).map(|place| 1 << place).filter(matters).sum()
    }

    /// The counts of live `neighbours` for a birth and for survival, each as a set of bits, if
    /// nothing else matters to this rule.
    pub(crate) fn counts(&self, neighbours: u16) -> Option<[u16; 2]> {
        let mut counts = [0; 2];
        for cells in (0..=FULL).filter(|&cells| self.next(cells)) {
            counts[usize::from(cells & CENTRE != 0)] |= 1 << (cells & neighbours).count_ones();
        }
        (Self::from_counts(neighbours, counts) == *self).then_some(counts)
    }

    fn from_counts(neighbours: u16, counts: [u16; 2]) -> Self {
        Self::from_fn(|cells| {
            counts[usize::from(cells & CENTRE != 0)] >> (cells & neighbours).count_ones() & 1 == 1
        })
    }

    /// Live cells stay, and the three cells above decide a birth, so a row draws its own history.
    fn wolfram(number: u8) -> Self {
        Self::from_fn(|cells| cells & CENTRE != 0 || number >> (cells >> 6) & 1 == 1)
    }
}

/// The colours of a rule file that gives none.
fn default_colours(name: &str, states: usize) -> Vec<Colour> {
    match ["JvN29", "Nobili32", "Hutton32"].contains(&name) && states <= 32 {
        true => colours::listed(&colours::VON_NEUMANN[..states]),
        false => colours::gradient(states),
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
