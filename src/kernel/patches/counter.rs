//! One generation of a rectangle.
//!
//! Its rows lie one after another, with enough dead cells between them that no cell counts another
//! row's. A neighbour is then a fixed distance away, so each part of the [`Plan`] is one long loop.

use num_traits::AsPrimitive;

use super::patch::{Area, Patch};
use super::plan::{Delay, Plan};
use crate::Result;
use crate::kernel::bytes::{Bytes, CELLS, Lane};
use crate::kernel::{Job, Kernel, Vector};
use crate::limits::{Budget, Interrupt, Reservation};
use crate::rule::Interval;

/// The vectors of sums that share the cost of finding a tap, and the most cells that those hold.
const TOGETHER: usize = 4;
const WIDEST: usize = TOGETHER * CELLS;

/// The limits are looked at after about so many nanoseconds.
const BETWEEN_CHECKS: f64 = 1e7;

/// What a rectangle costs besides its cells, and each of its rows.
const COST_OF_A_PATCH: f64 = 300.0;
const COST_OF_A_ROW: f64 = 10.0;

/// One thread's room to work in.
pub(crate) struct Counter {
    states: Vec<u8>,
    /// A number for each cell that is 1 if it is in state 1, and its count. Each list starts with `zeros`
    /// words that are never written, for the taps of the first cells.
    sums: [Vec<u64>; 2],
    zeros: usize,
    memory: Reservation,
    /// The counted work so far.
    pub work: u64,
}

impl Counter {
    pub fn new(budget: &Budget) -> Self {
        Self {
            states: Vec::new(),
            sums: Default::default(),
            zeros: 0,
            memory: budget.charge(0),
            work: 0,
        }
    }

    /// The cells in `wanted` one generation after those of `sources`, unless they are all dead. Each
    /// source comes with how far it is moved, and no two overlap.
    pub fn next<'a>(
        &mut self,
        (plan, kernel): (&Plan, Kernel),
        sources: impl Iterator<Item = (&'a Patch, [i64; 2])> + Clone,
        wanted: Area,
        interrupt: &Interrupt,
    ) -> Result<Option<Patch>> {
        let near = |area: Area| {
            let parts = sources
                .clone()
                .filter_map(|(it, by)| it.area.moved(by).within(area.grown(plan.range)));
            parts.reduce(Area::hull)
        };
        let output = near(wanted).and_then(|live| live.grown(plan.spread).within(wanted));
        let Some((output, input)) = output.and_then(|it| Some((it, near(it)?))) else {
            return Ok(None);
        };

        let (all, range) = (input.hull(output), plan.range as usize);
        let widths = [output.high[0] - input.low[0], input.high[0] - output.low[0]];
        let stride = ((widths[0].max(widths[1]) + plan.range) as usize).max(all.size()[0]);
        // A running sum must reach back by a whole vector, and does so quickest to the start of one.
        let stride = stride.max(CELLS + 1).next_multiple_of(CELLS / plan.bytes);
        let index =
            |[x, y]: [i64; 2]| (y - all.low[1]) as usize * stride + (x - all.low[0]) as usize;
        let (first, delay) = (index(output.low), range * stride + range);
        let end = first + (output.size()[1] * stride).next_multiple_of(WIDEST);
        let len = (end + delay).next_multiple_of(WIDEST);
        self.make_room((2 * range + 5) * stride, len, plan.bytes)?;

        self.states[..len].fill(0);
        for (patch, by) in sources {
            let Some(part) = patch.area.moved(by).within(input) else { continue };
            let targets = self.states[index(part.low)..].chunks_mut(stride);
            for (target, row) in targets.zip(patch.rows(part.moved(by.map(|it| -it)))) {
                target[..row.len()].copy_from_slice(row);
            }
        }
        self.work += (COST_OF_A_PATCH
            + COST_OF_A_ROW * all.size()[1] as f64
            + plan.cost_of_a_cell * len as f64) as u64;
        let mut next = Patch::with_stride(output, stride, self.memory.budget())?;
        let band = &mut next.cells[..end - first];
        kernel.run(Count { counter: self, plan, stride, len, first, delay, band, interrupt })?;
        Ok(next.trimmed())
    }

    /// Makes room for `len` cells, and for so many `zeros` before their sums.
    fn make_room(&mut self, zeros: usize, len: usize, bytes: usize) -> Result<()> {
        let words = |sums: usize| (sums * bytes).next_multiple_of(64) / 8;
        if words(zeros) > self.zeros || len > self.states.len() {
            let (zeros, len) =
                (self.zeros.max(words(zeros + zeros / 8)), self.states.len().max(len + len / 8));
            (self.states, self.sums, self.zeros) = Default::default();
            self.memory.resize(len + 2 * 8 * (zeros + words(len) + 8))?;
            (self.states, self.zeros) = (vec![0; len], zeros);
            self.sums = [(); 2].map(|()| vec![0; zeros + words(len) + 8]);
        }
        Ok(())
    }
}

struct Count<'a> {
    counter: &'a mut Counter,
    plan: &'a Plan,
    stride: usize,
    len: usize,
    /// Where the cells of `band` start among the states, and how much further on their counts are.
    first: usize,
    delay: usize,
    band: &'a mut [u8],
    interrupt: &'a Interrupt,
}

impl Job for Count<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(mut self) -> Self::Output {
        match self.plan.bytes {
            1 => self.with::<V::Bytes, u8>(),
            2 => self.with::<V::Bytes, u16>(),
            4 => self.with::<V::Bytes, u32>(),
            _ => self.with::<V::Bytes, u64>(),
        }
    }
}

impl Count<'_> {
    #[inline(always)]
    fn with<B: Bytes, T: Lane>(&mut self) -> Result<()>
    where
        i64: AsPrimitive<T>,
    {
        let Self { plan, stride, len, first, delay, interrupt, .. } = *self;
        let Counter { states, sums: [alive, counts], zeros, .. } = &mut *self.counter;
        let (start, bytes) = (*zeros * 8, len * size_of::<T>());
        let (alive, counts) =
            (&mut aligned(alive)[..start + bytes], &mut aligned(counts)[..start + bytes]);
        let distance =
            |[x, y]: Delay| (y as usize * stride).wrapping_add_signed(x.into()) * size_of::<T>();
        let stretch =
            ((BETWEEN_CHECKS / plan.cost_of_a_cell) as usize + 1).next_multiple_of(WIDEST);
        let check = |index: usize| if index > 0 { interrupt.check() } else { Ok(()) };

        for (alive, &state) in
            bytemuck::cast_slice_mut::<_, T>(&mut alive[start..]).iter_mut().zip(&*states)
        {
            *alive = (state == 1).into();
        }
        // All but the later running sums downwards are made in one sweep.
        let (across, down) =
            plan.directions.split_at(plan.directions.partition_point(|it| it[1] == 0));
        let (mut carried, first_gap) = ([B::all(0); 2], down.first().map(|&it| distance(it)));
        for (index, from) in (start..start + bytes).step_by(stretch).enumerate() {
            check(index)?;
            for at in (from..counts.len().min(from + stretch)).step_by(WIDEST) {
                let mut totals = add_taps::<B, T>(plan, distance, alive, at);
                match across {
                    [] => {}
                    [[1, _]] => run_across::<B, T>(&mut totals, &mut carried[0], 1),
                    [_] => run_across::<B, T>(&mut totals, &mut carried[0], 2),
                    _ => {
                        run_across::<B, T>(&mut totals, &mut carried[0], 1);
                        run_across::<B, T>(&mut totals, &mut carried[1], 1);
                    }
                }
                store_down::<B, T>(totals, counts, at, first_gap);
            }
        }
        for &direction in down.iter().skip(1) {
            for at in (start..counts.len()).step_by(WIDEST) {
                let totals = add::<B, T, false>([B::all(0); TOGETHER], &counts[at..]);
                store_down::<B, T>(totals, counts, at, Some(distance(direction)));
            }
        }
        let counts = bytemuck::cast_slice::<_, T>(&counts[start..]);
        for (index, part) in self.band.chunks_mut(stretch).enumerate() {
            check(index)?;
            let at = first + index * stretch;
            let (states, counts) = (&states[at..], &counts[at + delay..]);
            match (&plan.births[..], &plan.survivals[..]) {
                // The usual case, whose bounds then stay in registers.
                (&[birth], &[survival]) => {
                    decide::<B, T>([&[birth], &[survival]], plan.last_state, states, counts, part)
                }
                (births, survivals) => {
                    decide::<B, T>([births, survivals], plan.last_state, states, counts, part)
                }
            }
        }
        Ok(())
    }
}

/// The bytes of `words`, from the first cache line that starts among them.
#[inline(always)]
fn aligned(words: &mut [u64]) -> &mut [u8] {
    let skipped = words.as_ptr().addr().wrapping_neg() % 64 / 8;
    bytemuck::cast_slice_mut(&mut words[skipped..])
}

/// What the taps add up to, for the bytes of `alive` from `start` on.
#[inline(always)]
fn add_taps<B: Bytes, T: Lane>(
    plan: &Plan,
    distance: impl Fn(Delay) -> usize,
    alive: &[u8],
    start: usize,
) -> [B; TOGETHER] {
    let mut totals = [B::all(0); TOGETHER];
    for [added, subtracted] in &plan.taps {
        for total in &mut totals {
            *total = total.add_as::<T>(*total);
        }
        for &delay in added {
            totals = add::<B, T, false>(totals, &alive[start - distance(delay)..]);
        }
        for &delay in subtracted {
            totals = add::<B, T, true>(totals, &alive[start - distance(delay)..]);
        }
    }
    totals
}

#[inline(always)]
fn add<B: Bytes, T: Lane, const NEGATIVE: bool>(
    mut totals: [B; TOGETHER],
    terms: &[u8],
) -> [B; TOGETHER] {
    for (total, terms) in totals.iter_mut().zip(terms[..WIDEST].as_chunks().0) {
        let terms = B::load(terms);
        *total = if NEGATIVE { total.subtract_as::<T>(terms) } else { total.add_as::<T>(terms) };
    }
    totals
}

/// Adds to each of `totals` the one `gap` before it, which has had that done. The last are `carried` on.
#[inline(always)]
fn run_across<B: Bytes, T: Lane>(totals: &mut [B; TOGETHER], carried: &mut B, gap: usize) {
    for vector in totals {
        let [own, total] = vector.running_sums::<T>(gap);
        (*vector, *carried) = (own.add_as::<T>(*carried), carried.add_as::<T>(total));
    }
}

/// Writes `totals` to `counts` from `start` on. With a `gap`, of a vector or more, each gains the count so many bytes before.
#[inline(always)]
fn store_down<B: Bytes, T: Lane>(
    totals: [B; TOGETHER],
    counts: &mut [u8],
    start: usize,
    gap: Option<usize>,
) {
    for (index, mut total) in totals.into_iter().enumerate() {
        let at = start + index * CELLS;
        if let Some(gap) = gap {
            total =
                total.add_as::<T>(B::load(counts[at - gap..].first_chunk().expect("it is within")));
        }
        total.store(counts[at..].first_chunk_mut().expect("it is within"));
    }
}

/// Writes to `next` what as many `states` become with their `counts`.
#[inline(always)]
fn decide<B: Bytes, T: Lane>(
    [births, survivals]: [&[Interval]; 2],
    last_state: u8,
    states: &[u8],
    counts: &[T],
    next: &mut [u8],
) where
    i64: AsPrimitive<T>,
{
    let (one, last) = (B::all(1), B::all(last_state));
    let inputs = states.as_chunks().0.iter().zip(counts.as_chunks().0);
    for (next, (states, counts)) in next.as_chunks_mut().0.iter_mut().zip(inputs) {
        let (born, survives) = (are_in::<B, T>(counts, births), are_in::<B, T>(counts, survivals));
        let states = B::load(states);
        let older =
            states.subtract_as::<u8>(last).zeros().by_top_bit(B::all(0), states.add_as::<u8>(one));
        let occupied = states.subtract_as::<u8>(one).zeros().and(survives).by_top_bit(one, older);
        states.zeros().by_top_bit(born.and(one), occupied).store(next);
    }
}

/// 255 for each of `counts` that is in the `list`, and else 0.
#[inline(always)]
fn are_in<B: Bytes, T: Lane>(counts: &[T; CELLS], list: &[Interval]) -> B
where
    i64: AsPrimitive<T>,
{
    let mut found = B::all(0);
    for &[low, high] in list {
        let (low, width, mut inside): (T, T, _) = (low.as_(), (high - low).as_(), [0; CELLS]);
        for at in 0..CELLS {
            inside[at] = if counts[at].wrapping_sub(&low) <= width { u8::MAX } else { 0 };
        }
        found = found.add_as::<u8>(B::load(&inside));
    }
    found
}
