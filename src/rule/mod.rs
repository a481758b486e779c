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
//! decision [`tree`] instead, or a [`list`] of transitions. It keeps its name, as no other spelling
//! can be worked out from those. A rule that sees further than one cell has a [`range`].

mod colours;
mod error;
mod families;
mod file;
mod hensel;
mod hutton;
pub(crate) mod list;
mod names;
mod numbering;
mod parse;
mod range;
mod spell;
mod symmetry;
#[cfg(test)]
mod tests;
pub(crate) mod tree;
mod von_neumann;

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use once_cell::race::OnceBox;

pub use error::RuleError;
pub(crate) use error::quoted;
pub(crate) use file::{Fault, MAX_RULE_FILE, RuleFile};
pub(crate) use numbering::Numbering;
pub use parse::Marks;
pub(crate) use parse::Spelling;
pub(crate) use range::{Interval, RangeRule};

use crate::leaf::LeafKind;
use crate::{Limits, Reservation, Symmetry};
use colours::Colour;
use list::TransitionList;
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

/// A rule on a cell and its eight neighbours, or one of Larger than Life, with 2 to 256 states. The default is Life, B3/S23.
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
/// assert_eq!("R5,C2,S33-57,B34-45".parse::<Rule>()?.range(), 5);
/// # Ok::<(), lifejump::RuleError>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    table: [u64; 8],
    /// See [`Self::derived`]. Life has no need of it. It has no lock, which a fork could leave held.
    derived: Option<Arc<OnceBox<Arc<dyn Derived>>>>,
    definition: Option<Arc<Definition>>,
    ranged: Option<Arc<RangeRule>>,
}

/// A rule that has more than two states, or comes from a file.
#[derive(Clone)]
struct Definition {
    name: String,
    transitions: Transitions,
    family: Family,
    /// Those that it has by its construction.
    symmetries: Vec<Symmetry>,
    colours: Vec<Colour>,
    /// A rule file that gives it again, unless its name is enough.
    source: Option<String>,
    _memory: Option<Arc<Reservation>>,
}

impl Definition {
    fn new(name: String, transitions: Transitions, colours: Vec<Colour>) -> Self {
        let (family, symmetries) = (Family::Other, Vec::new());
        Self { name, transitions, family, symmetries, colours, source: None, _memory: None }
    }

    /// The rule, which counts against `limits` for as long as it lives.
    fn into_rule(self, limits: &Limits) -> crate::Result<Rule> {
        let bytes = self.transitions.bytes() + self.source.as_ref().map_or(0, String::capacity);
        Ok(Rule::defined_by(Self { _memory: Some(Arc::new(limits.reserve(bytes)?)), ..self }))
    }
}

/// What the states of a built-in rule mean.
#[derive(Clone)]
enum Family {
    /// Each of these two has the rule that the live cells obey.
    Generations(Rule),
    Marked(Marks, Rule),
    VonNeumann,
    Other,
}

/// What each neighbourhood becomes under a [`Definition`].
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Transitions {
    Tree(RuleTree),
    List(Arc<TransitionList>),
}

impl Transitions {
    pub fn states(&self) -> usize {
        match self {
            Self::Tree(tree) => tree.states,
            Self::List(list) => list.states,
        }
    }

    /// What the middle one of `cells` becomes. Each must be a state of the rule.
    fn next(&self, cells: [u8; 9]) -> u8 {
        match self {
            Self::Tree(tree) => tree.next(cells),
            Self::List(list) => list.next(cells),
        }
    }

    /// Whether a cell in state `centre` is sure to stay so among neighbours that are `quiet`.
    pub fn keeps(&self, centre: usize, quiet: &[usize]) -> bool {
        match self {
            Self::Tree(tree) => tree.keeps(centre, quiet),
            Self::List(list) => list.keeps(centre, quiet),
        }
    }

    /// The cells that it asks about.
    fn places(&self) -> Vec<usize> {
        match self {
            Self::Tree(tree) => tree.levels.iter().map(|level| level.place).collect(),
            Self::List(list) => list.places.clone(),
        }
    }

    /// With the kernel's tables, which are about as large as a tree, or else small.
    fn bytes(&self) -> usize {
        match self {
            Self::Tree(tree) => {
                let entries: usize = tree.levels.iter().map(|it| it.entries.capacity()).sum();
                2 * entries * size_of::<u32>()
            }
            Self::List(list) => list.bytes(),
        }
    }
}

trait Derived: Any + Send + Sync + RefUnwindSafe {}
impl<T: Any + Send + Sync + RefUnwindSafe> Derived for T {}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.table == other.table
            && self.transitions() == other.transitions()
            && self.ranged == other.ranged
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
        Self { table, derived: None, definition: None, ranged: None }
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
        Self { table, derived: Some(Arc::default()), definition: None, ranged: None }
    }

    fn defined_by(definition: Definition) -> Self {
        let restricted = Self::from_fn(|cells| definition.transitions.next(as_states(cells)) != 0);
        Self { definition: Some(Arc::new(definition)), ..restricted }
    }

    /// The table of `rule` where all cells beyond the nearest eight are dead.
    fn nearest_of(rule: &RangeRule, is_alive: fn(u8) -> bool) -> Self {
        Self::from_fn(|cells| is_alive(rule.next_of_nine(as_states(cells))))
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
    /// If the text is broken, stands for more than 2^23 transitions, or brings empty space to life.
    pub fn from_table(text: &str) -> Result<Self, RuleError> {
        let file = RuleFile(text);
        let name = file.name().unwrap_or("Unnamed");
        Fault::unlimited(name, |limits| file.compile(name, file, limits))
    }

    /// How many states a cell can have. State 0 is empty space.
    pub fn states(&self) -> u16 {
        self.transitions()
            .map(|it| it.states() as u16)
            .or(self.ranged().map(|it| it.states))
            .unwrap_or(2)
    }

    /// How many cells away a cell's neighbours can be. That is 1, except under Larger than Life.
    pub fn range(&self) -> u32 {
        self.ranged().map_or(1, |rule| rule.range.unsigned_abs())
    }

    /// The rule, if its range is more than 1.
    pub(crate) fn ranged(&self) -> Option<&RangeRule> {
        self.ranged.as_deref()
    }

    /// The marks that its states are, if it is a History or Super rule.
    pub fn marks(&self) -> Option<Marks> {
        let Family::Marked(marks, _) = self.family() else { return None };
        Some(*marks)
    }

    /// The two-state rule of a History or Super rule. Any other rule stays as it is.
    #[must_use]
    pub fn without_marks(&self) -> Self {
        if let Family::Marked(_, base) = self.family() { base.clone() } else { self.clone() }
    }

    /// Whether it has states above 1, which a cell that fails to survive passes through, as in Generations.
    pub(crate) fn has_dying_states(&self) -> bool {
        self.states() > 2 && (self.range() > 1 || matches!(self.family(), Family::Generations(_)))
    }

    /// The two-state rule of a Generations rule of range 1. Any other rule stays as it is.
    pub(crate) fn without_dying(&self) -> &Self {
        if let Family::Generations(base) = self.family() { base } else { self }
    }

    /// How lifelib and Catagolue number its states.
    pub(crate) fn numbering(&self) -> Numbering {
        match self.family() {
            _ if self.has_dying_states() => Numbering::Generations(self.states().into()),
            Family::Marked(marks, _) => Numbering::of(*marks),
            _ => Numbering::AsInGolly,
        }
    }

    fn family(&self) -> &Family {
        self.definition.as_ref().map_or(&Family::Other, |definition| &definition.family)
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

    /// Those of a rule of range 1 that has more than two states.
    pub(crate) fn transitions(&self) -> Option<&Transitions> {
        self.definition.as_ref().map(|it| &it.transitions).filter(|it| it.states() > 2)
    }

    /// The leaves that its patterns evolve in.
    pub(crate) fn leaf_kind(&self) -> LeafKind {
        if self.states() > 2 { LeafKind::States } else { LeafKind::Bits }
    }

    /// The red, green and blue of each state. There are none for a two-state rule string.
    pub fn colours(&self) -> &[[u8; 3]] {
        let defined = self.definition.as_ref().map(|definition| &definition.colours);
        defined.or(self.ranged().map(|it| &it.colours)).map_or(&[], Vec::as_slice)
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
        self.definition.as_ref()?.source.as_deref()
    }

    /// What the middle one of nine cells becomes. They are in reading order, and a state that the
    /// rule lacks counts as its highest. Any cells further away are taken to be dead.
    pub fn next_state(&self, cells: [u8; 9]) -> u8 {
        if let Some(rule) = self.ranged() {
            return rule.next_of_nine(cells.map(|state| state.min((rule.states - 1) as u8)));
        }
        let Some(transitions) = self.transitions() else {
            let alive = (0..9).filter(|&place| cells[place] != 0);
            return self.next(alive.map(bit_of).sum()).into();
        };
        transitions.next(cells.map(|state| state.min((transitions.states() - 1) as u8)))
    }

    /// What `make` gives for this rule, made once for all its clones. The kernel keeps its circuits
    /// and tables here.
    pub(crate) fn derived<T: Any + Send + Sync + RefUnwindSafe>(
        &self,
        make: fn(&Self) -> T,
    ) -> Arc<T> {
        let boxed = || Box::new(Arc::new(make(self)) as Arc<dyn Derived>);
        let kept = self.derived.as_ref().map(|cell| cell.get_or_init(boxed).clone());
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
    /// states, a set bit is state 1, and any state but 0 is alive. Any cells further away are taken to be dead.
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
        if self.range() > 1 || self.states() > 2 {
            return self.clone();
        }
        let before = if self.background_alive(odd_generation) { FULL } else { 0 };
        let after = self.background_alive(!odd_generation);
        Self::from_fn(|cells| self.next(cells ^ before) != after)
    }

    /// Whether [`Self::against_background`] depends on the generation.
    pub(crate) fn background_blinks(&self) -> bool {
        self.births_from_nothing() && !self.next(FULL)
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

/// A neighbourhood as nine states of 0 or 1.
fn as_states(cells: u16) -> [u8; 9] {
    std::array::from_fn(|place| u8::from(cells & bit_of(place) != 0))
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
