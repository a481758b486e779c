//! From the tree to the population of each dot.
//!
//! Big numbers are used once: the bits of the viewport's offset lead down to the four nodes
//! around it. From there positions are machine integers, counted in *blocks*. Zoomed in, a block is
//! a cell. Zoomed out, it is a node that is counted as a whole, and the viewport moves by at most
//! half a block to line up with the tree.
//!
//! Shading needs only the ratios between dots, so exact counts, which may have 100,000 digits
//! each, would be wasted. A float with an exponent of its own keeps the ratios at any size.
//!
//! With many states, a dot takes the colour of the state that leads a [`Vote`] of its cells.

use std::ops::{Add, Range};

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Signed, ToPrimitive};

use super::viewport::Viewport;
use crate::leaf::{AnyLeaf, LeafKind, StateLeaf, with_leaf};
use crate::pattern::Tree;
use crate::pattern::memo::Memo;
use crate::store::{Id, Store, StoredLeaf};
use crate::{Limits, Pattern, Rect, Reservation, Result};

/// The most dots in a band, unless one row has more.
const MAX_BAND_DOTS: usize = 1 << 22;

/// Dots of this many cells are counted a row at a time, and not cell by cell.
const WIDE_DOT: i64 = 12;

const VISITS_BETWEEN_CHECKS: u32 = 1 << 12;

/// Counts the cells in the dots of a viewport, a band of rows at a time.
pub(super) struct Sampler<'a> {
    counter: NodeCounter<'a>,
    /// The four nodes around the viewport, each with the block at its corner.
    windows: [(Id, i64, i64); 4],
    /// The side of those nodes is 2^`height` blocks.
    height: u32,
    across: DotAxis,
    down: DotAxis,
    /// The cells that a population of 1 stands for.
    unit: ApproxCount,
    band_rows: i64,
    /// The rows that `populations` holds.
    band: Range<i64>,
    populations: Vec<f32>,
    /// For the same dots, unless the cells have only two states.
    votes: Vec<Vote>,
    memory: Reservation,
    limits: &'a Limits,
    visits: u32,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(
        pattern: &'a Pattern,
        viewport: &Viewport,
        counts: Option<&'a Counts>,
        limits: &'a Limits,
    ) -> Result<Self> {
        limits.check()?;
        let (per_dot, block_level) = viewport.blocks();
        let (columns, rows) = (viewport.columns(), viewport.rows());

        // A window is a square of 2^height blocks. Two of them span the viewport, wherever it starts.
        let blocks = per_dot as u64 * u64::from(columns.max(rows)) + 1;
        let height = blocks.next_power_of_two().ilog2().max(Tree::MIN_LEVEL);
        let offset = &viewport.rect().corner() - &pattern.tree.corner;
        let (left, mut across) = DotAxis::new(&offset.x, block_level, height, per_dot, columns);
        let (top, mut down) = DotAxis::new(&offset.y, block_level, height, per_dot, rows);

        // Where blocks are cells, cropping only narrows the view. Larger ones must be cut in a copy.
        let (mut tree, mut cropped) = (pattern.tree.clone(), None);
        let cuts = |rect: &Rect| pattern.bounds().is_some_and(|all| all.intersection(rect) != all);
        match &viewport.crop {
            Some(rect) if block_level == 0 => {
                let cells = |side: &BigUint| side.to_i64().expect("no more than the view has");
                across.visible.end = across.start + cells(&rect.width);
                down.visible.end = down.start + cells(&rect.height);
            }
            Some(rect) if cuts(rect) => {
                let store = cropped.insert(Store::new(limits, pattern.store.kind()));
                tree = tree.crop_from(store, Some(&pattern.store), rect)?;
                store.close();
            }
            _ => {}
        }
        let mut counter = NodeCounter {
            known: Memo::within(limits),
            counts: counts.filter(|_| cropped.is_none()),
            original: &pattern.store,
            cropped,
            pending: Vec::new(),
            memory: limits.reserve(0)?,
        };

        let window_level = block_level + u64::from(height);
        let windows = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y): (i64, i64)| {
            let node = node_at(counter.store(), &tree, window_level, &(&left + x), &(&top + y));
            (node, x << height, y << height)
        });
        let mut unit = ApproxCount::from(1);
        if block_level > 0 {
            for (node, ..) in windows {
                unit = unit + counter.count(node)?;
            }
        }
        // The bands are as large as suits the budget, since several must each be counted twice.
        let votes = if pattern.store.kind() == LeafKind::States { size_of::<Vote>() } else { 0 };
        let band_dots =
            (limits.memory_available() / 4 / (size_of::<f32>() + votes)).min(MAX_BAND_DOTS);
        Ok(Self {
            counter,
            windows,
            // A tree smaller than a window sits in the window's top-left corner.
            height: u64::from(tree.level).min(window_level).saturating_sub(block_level) as u32,
            across,
            down,
            unit,
            band_rows: (band_dots as i64 / i64::from(columns.max(1))).max(1),
            band: 0..0,
            populations: Vec::new(),
            votes: Vec::new(),
            memory: limits.reserve(0)?,
            limits,
            visits: 0,
        })
    }

    /// The logarithm of the number of cells that a population of 1 stands for.
    pub(super) fn unit_log2(&self) -> f64 {
        f64::from(self.unit.value).log2()
            + f64::from(i32::from(self.unit.carries) * ApproxCount::CARRY)
    }

    /// The rows of each band, from the top.
    pub(super) fn bands(&self) -> impl Iterator<Item = Range<i64>> + use<> {
        let (rows, step) = (if self.across.dots > 0 { self.down.dots } else { 0 }, self.band_rows);
        (0..rows).step_by(step as usize).map(move |top| top..rows.min(top + step))
    }

    /// The population of each dot of a band, row by row. It is 0 only if nothing lives there.
    pub(super) fn populations(&mut self, band: Range<i64>) -> Result<&[f32]> {
        if band != self.band {
            let dots = ((band.end - band.start) * self.across.dots) as usize;
            self.populations.clear();
            self.memory.grow(&mut self.populations, dots)?;
            self.populations.resize(dots, 0.0);
            if self.counter.store().kind() == LeafKind::States {
                self.votes.clear();
                self.memory.grow(&mut self.votes, dots)?;
                self.votes.resize(dots, Vote::default());
            }
            let down = self.down.part(&band);
            self.band = band;
            for (id, x, y) in self.windows {
                self.visit(&down, id, self.height, x, y)?;
            }
        }
        Ok(&self.populations)
    }

    /// The state of each dot of the last band; none if the cells have only two.
    pub(super) fn states(&self) -> impl ExactSizeIterator<Item = u8> {
        self.votes.iter().map(|vote| vote.state)
    }

    fn add(&mut self, dot: usize, population: f32, vote: Vote) {
        self.populations[dot] += population;
        if let Some(votes) = self.votes.get_mut(dot) {
            *votes = *votes + vote;
        }
    }

    /// Adds the node of side 2^`height` blocks whose corner is the block (`x`, `y`).
    fn visit(&mut self, down: &DotAxis, id: Id, height: u32, x: i64, y: i64) -> Result<()> {
        let side = 1 << height;
        if id.is_empty() || self.across.clip(x, side).is_empty() || down.clip(y, side).is_empty() {
            return Ok(());
        }
        self.visits = self.visits.wrapping_add(1);
        if self.visits.is_multiple_of(VISITS_BETWEEN_CHECKS) {
            self.limits.check()?;
        }
        if let Some(column) = self.across.only_dot(x, side)
            && let Some(row) = down.only_dot(y, side)
        {
            let count = self.counter.count(id)?;
            let population =
                (count.value_at(self.unit.carries) / self.unit.value).max(f32::MIN_POSITIVE);
            self.add(self.start_of_row(row) + column, population, count.vote(population));
        } else if id.is_leaf() && self.votes.is_empty() && down.per_dot >= WIDE_DOT {
            self.add_rows(down, id, x, y);
        } else if id.is_leaf() {
            with_leaf!(self.counter.store().kind(), L => self.add_cells::<L>(down, id, x, y));
        } else {
            let half = side / 2;
            for (child, quarter) in self.counter.store().children(id).into_iter().zip(0..) {
                let (x, y) = (x + quarter % 2 * half, y + quarter / 2 * half);
                self.visit(down, child, height - 1, x, y)?;
            }
        }
        Ok(())
    }

    /// Shares out a leaf that lies across several dots. Blocks are cells here.
    fn add_cells<L: StoredLeaf>(&mut self, down: &DotAxis, leaf: Id, x: i64, y: i64) {
        let in_view = |axis: &DotAxis, from: i64| {
            let cells = axis.clip(from, L::SIDE as i64);
            (cells.start - from) as usize..(cells.end - from) as usize
        };
        let leaf = self
            .counter
            .store()
            .leaf_as::<L>(leaf)
            .mask(in_view(&self.across, x), in_view(down, y));
        let (mut columns, mut rows) = ([0; 1 << Tree::MIN_LEVEL], [0; 1 << Tree::MIN_LEVEL]);
        in_view(&self.across, x).for_each(|dx| columns[dx] = self.across.dot(x + dx as i64));
        in_view(down, y).for_each(|dy| rows[dy] = self.start_of_row(down.dot(y + dy as i64)));
        for (dx, dy, state) in leaf.cells() {
            self.add(rows[dy as usize] + columns[dx as usize], 1.0, Vote { state, lead: 1.0 });
        }
    }

    /// Likewise for a leaf of two states, in few dots.
    fn add_rows(&mut self, down: &DotAxis, leaf: Id, x: i64, y: i64) {
        let rows = *self.counter.store().leaf(leaf).bit_rows();
        for (column, cells) in self.across.spans(x, rows.len() as i64) {
            let mask = u32::MAX >> (u32::BITS as usize - cells.len()) << cells.start;
            for (row, cells) in down.spans(y, rows.len() as i64) {
                let count: u32 = rows[cells].iter().map(|it| (it & mask).count_ones()).sum();
                let dot = self.start_of_row(row) + column;
                self.populations[dot] += count as f32;
            }
        }
    }

    fn start_of_row(&self, row: usize) -> usize {
        (row - self.band.start as usize) * self.across.dots as usize
    }
}

/// The node in `column` and `row` of the squares of side 2^`level` that start at the tree's corner.
fn node_at(store: &Store, tree: &Tree, level: u64, column: &BigInt, row: &BigInt) -> Id {
    let depth = u64::from(tree.level).saturating_sub(level);
    if [column, row].iter().any(|index| index.is_negative() || index.bits() > depth) {
        return Id::EMPTY;
    }
    (0..depth).rev().fold(tree.root, |node, bit| {
        store.children(node)[usize::from(row.bit(bit)) * 2 + usize::from(column.bit(bit))]
    })
}

/// The viewport along x or y, in blocks from the edge of the first window.
struct DotAxis {
    /// The blocks that have any cell in view.
    visible: Range<i64>,
    /// The block at which dot 0 starts.
    start: i64,
    per_dot: i64,
    dots: i64,
}

impl DotAxis {
    /// The index of the first window, and the axis, for a viewport `offset` cells into the tree.
    fn new(offset: &BigInt, level: u64, height: u32, per_dot: i64, dots: u32) -> (BigInt, Self) {
        let block = offset >> level;
        let window = &block >> height;
        let first = (&block - (&window << height)).to_i64().expect("less than a window's side");
        let into_block = offset - (block << level);
        let past_middle = &into_block * 2 > (BigInt::one() << level);
        let dots = i64::from(dots);
        let visible = first..first + dots * per_dot + i64::from(into_block.is_positive());
        (window, Self { visible, start: first + i64::from(past_middle), per_dot, dots })
    }

    /// This axis with only the blocks of these `dots` in view.
    fn part(&self, dots: &Range<i64>) -> Self {
        let start_of = |dot| match dot {
            0 => self.visible.start,
            _ if dot == self.dots => self.visible.end,
            _ => self.start + dot * self.per_dot,
        };
        Self { visible: start_of(dots.start)..start_of(dots.end), ..*self }
    }

    /// The part of the `side` blocks from `from` that is in view.
    fn clip(&self, from: i64, side: i64) -> Range<i64> {
        from.max(self.visible.start)..(from + side).min(self.visible.end)
    }

    /// A block that is only partly in view goes to the dot at the edge, so that no cell is missed.
    fn dot(&self, block: i64) -> usize {
        ((block - self.start) / self.per_dot).clamp(0, self.dots - 1) as usize
    }

    /// Each dot that the `side` cells from `from` reach into, with its cells counted from there.
    fn spans(&self, from: i64, side: i64) -> impl Iterator<Item = (usize, Range<usize>)> + use<> {
        let (cells, start, per_dot) = (self.clip(from, side), self.start, self.per_dot);
        let span = move |dot: usize| {
            let ends = [0, 1].map(|end| start + (dot as i64 + end) * per_dot);
            let [first, end] = ends.map(|at| (at.clamp(cells.start, cells.end) - from) as usize);
            (dot, first..end)
        };
        (self.dot(cells.start)..=self.dot(cells.end - 1)).map(span)
    }

    /// The dot that holds all of the `side` blocks from `from`, if one does.
    fn only_dot(&self, from: i64, side: i64) -> Option<usize> {
        if side > self.per_dot || self.clip(from, side) != (from..from + side) {
            return None;
        }
        Some(self.dot(from)).filter(|&dot| side == 1 || dot == self.dot(from + side - 1))
    }
}

/// Boyer and Moore's majority vote: cells in different states cancel out. A state that most of the
/// cells are in always leads.
#[derive(Clone, Copy, Default)]
struct Vote {
    state: u8,
    lead: f32,
}

impl Add for Vote {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let lead = if self.state == other.state {
            self.lead + other.lead
        } else {
            (self.lead - other.lead).abs()
        };
        let is_ahead = (self.state != 0, self.lead) >= (other.state != 0, other.lead);
        Self { state: if is_ahead { self.state } else { other.state }, lead }
    }
}

/// About `value` * 2^(`CARRY` * `carries`) cells.
#[derive(Clone, Copy)]
struct ApproxCount {
    value: f32,
    /// A count is kept for most squares, so this is small. It suffices for the deepest tree.
    carries: u16,
    /// The state that leads their vote, and by how many 255ths of them.
    leader: (u8, u8),
}

impl ApproxCount {
    /// A value above 2^`CARRY` moves that many bits to its exponent.
    const CARRY: i32 = 40;

    /// The vote of these cells, if they count as `total`.
    fn vote(self, total: f32) -> Vote {
        Vote { state: self.leader.0, lead: f32::from(self.leader.1) / 255.0 * total }
    }

    fn with_vote(self, Vote { state, lead }: Vote) -> Self {
        Self { leader: (state, (lead / self.value * 255.0) as u8), ..self }
    }

    fn value_at(self, carries: u16) -> f32 {
        match i32::from(self.carries) - i32::from(carries) {
            0 => self.value,
            difference => self.value * 2f32.powi(difference * Self::CARRY),
        }
    }
}

impl From<u64> for ApproxCount {
    fn from(cells: u64) -> Self {
        Self { value: cells as f32, carries: 0, leader: (0, 0) }
    }
}

impl Add for ApproxCount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let carries = self.carries.max(other.carries);
        let (first, second) = (self.value_at(carries), other.value_at(carries));
        let mut sum = Self { value: first + second, carries, leader: (0, 0) };
        if self.leader.0 | other.leader.0 != 0 {
            sum = sum.with_vote(self.vote(first) + other.vote(second));
        }
        if sum.value > 2f32.powi(Self::CARRY) {
            (sum.value, sum.carries) = (sum.value * 2f32.powi(-Self::CARRY), carries + 1);
        }
        sum
    }
}

/// The counts of all the squares of one pattern, for drawing it many times.
pub(crate) struct Counts {
    /// By the index of an id: those of nodes, and those of leaves.
    tables: [Vec<ApproxCount>; 2],
    #[cfg(feature = "view")]
    memory: Reservation,
}

impl Counts {
    /// They count against the pattern's limits. Its store should hold little else.
    #[cfg(feature = "view")]
    pub(crate) fn of(pattern: &Pattern) -> Result<Self> {
        let (store, none) = (&pattern.store, ApproxCount::from(0));
        let mut counts = Self { tables: Default::default(), memory: pattern.limits().reserve(0)? };
        for &id in store.reach(pattern.tree.root).levels().flatten() {
            let count = match id.is_leaf() {
                true => count_leaf(store, id),
                false => store.children(id).into_iter().fold(none, |sum, it| sum + counts.get(it)),
            };
            let (table, index) =
                (&mut counts.tables[usize::from(id.is_leaf())], id.index() as usize);
            counts.memory.grow(table, (index + 1).saturating_sub(table.len()))?;
            table.resize(table.len().max(index + 1), none);
            table[index] = count;
        }
        Ok(counts)
    }

    fn get(&self, id: Id) -> ApproxCount {
        if id.is_empty() {
            0.into()
        } else {
            self.tables[usize::from(id.is_leaf())][id.index() as usize]
        }
    }
}

fn count_leaf(store: &Store, id: Id) -> ApproxCount {
    if store.kind() == LeafKind::Bits || id.is_empty() {
        return store.leaf_population(id).into();
    }
    let leaf = store.leaf_as::<StateLeaf>(id);
    let votes = leaf.cells().map(|(_, _, state)| Vote { state, lead: 1.0 });
    ApproxCount::from(leaf.population()).with_vote(votes.fold(Vote::default(), Add::add))
}

/// Counts the cells of nodes, each distinct one once.
struct NodeCounter<'a> {
    counts: Option<&'a Counts>,
    original: &'a Store,
    cropped: Option<Store>,
    known: Memo<Id, ApproxCount>,
    /// The path to the node being counted. Recursion would take far more memory on a deep tree.
    pending: Vec<Id>,
    memory: Reservation,
}

impl NodeCounter<'_> {
    fn store(&self) -> &Store {
        self.cropped.as_ref().unwrap_or(self.original)
    }

    fn count(&mut self, id: Id) -> Result<ApproxCount> {
        if let Some(count) = self.lookup(id) {
            return Ok(count);
        }
        let mut node = id;
        loop {
            let add = |sum, child| self.lookup(child).map(|count| sum + count).ok_or(child);
            match self.store().children(node).into_iter().try_fold(ApproxCount::from(0), add) {
                Ok(sum) => {
                    self.known.insert(node, sum)?;
                    let Some(parent) = self.pending.pop() else { return Ok(sum) };
                    node = parent;
                }
                Err(uncounted) => {
                    self.memory.grow(&mut self.pending, 1)?;
                    self.pending.push(std::mem::replace(&mut node, uncounted));
                }
            }
        }
    }

    /// With two states, the two lowest levels hold most of the squares and are quick to count, so they are not kept.
    fn lookup(&self, id: Id) -> Option<ApproxCount> {
        let store = self.store();
        if let Some(counts) = self.counts {
            return Some(counts.get(id));
        } else if id.is_empty() || id.is_leaf() {
            return Some(count_leaf(store, id));
        } else if store.kind() == LeafKind::States {
            return self.known.get(&id);
        }
        let children = store.children(id);
        if children.iter().any(|child| child.is_leaf()) {
            let cells: u64 = children.iter().map(|&leaf| store.leaf(leaf).population()).sum();
            return Some(cells.into());
        }
        self.known.get(&id)
    }
}
