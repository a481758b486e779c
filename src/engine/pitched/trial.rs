//! Finding a pitch that suits a run.
//!
//! Each candidate makes the same run again from its start, with a small share of the work. Its *gain* is the
//! work that plain Hashlife needed to get as far, divided by its own. A wrong pitch is several times worse
//! than none, so the share falls steeply with the gain. A candidate that would finish first gets all the
//! work, and takes over when it has caught up. So only the start is ever cut into other leaves.

use num_bigint::BigUint;

use super::cells::PitchedCells;
use crate::Result;
use crate::engine::hashlife::Pitch;
use crate::engine::job::{Job, Run, as_float};
use crate::pattern::PinnedTree;

/// Sides and steps for the periods that machines are built on: 30 and 46, and multiples of 3, 5, 7 and 11.
pub(super) const PITCHES: [(u32, u32); 6] =
    [(30, 15), (24, 12), (20, 10), (32, 23), (28, 14), (22, 11)];

/// No candidate has a turn unless the run seems to need this much work in all.
const LEAST_WHOLE_WORK: f64 = 3e9;
/// Shares are of the whole work, but of at most so many times the work so far: Hashlife may speed up at any moment.
const FORESIGHT: f64 = 12.0;
/// A run that has barely begun loses little by waiting, and may be about to speed up. So the trial waits for
/// this part of the whole work, or for this much.
const PART_BEFORE_A_TRIAL: f64 = 0.008;
const LONGEST_WAIT: f64 = 1e9;

/// A candidate's share is this times its gain to the fourth, until the shares add up to the second figure.
const SHARE: f64 = 0.08;
const ALL_SHARES: f64 = 0.025;
/// The best also gets this times its gain over 1, as gains grow with the age of a run.
const SHARE_OF_A_PROMISE: f64 = 0.4;
/// Gains up to this are within the error of measuring.
const NO_GAIN: f64 = 1.05;
/// Before the run has done this much work, a gain says too little of the rest.
const LEAST_WORK_TO_WIN: f64 = 1e8;
/// To take over, a candidate must save so much. Its squares cost more, and its cells must be cut back.
const MARGIN: f64 = 1.15;

/// The gain that a candidate is taken to have until the start has been cut for it, and then until its first jump.
const GAIN_BEFORE_THE_CUT: f64 = 0.5;
const GAIN_BEFORE_A_JUMP: f64 = 0.7;
/// A cut that multiplies the squares has broken up what was regular.
const GAIN_AFTER_A_FAILED_CUT: f64 = 0.35;
/// A turn adds half to a candidate's work, and at least this much. Each turn has to find its place again,
/// so with shorter ones a good candidate would seem poor.
const MIN_TURN: u64 = 5_000_000;
/// The first try at a cut may take this much, if the start is small.
const MIN_CUT: u64 = 1_500_000;

/// The start is kept only if the store takes less than one part in this many of its limit.
const ROOM: usize = 16;

pub(super) struct Trial {
    start: PinnedTree,
    /// The generation and the job's work at the start, and the generations left then.
    first: (BigUint, u64),
    length: BigUint,
    /// About how many squares the start has.
    squares: u64,
    /// The generations since then that it has finished, each with the work that it took to get there.
    plain: Vec<(f64, f64)>,
    candidates: Vec<Candidate>,
}

struct Candidate {
    pitch: Pitch,
    cells: Option<PitchedCells>,
    run: Run,
    /// Its work in cutting the start, and in jumps.
    cutting: u64,
    jumping: u64,
}

impl Candidate {
    fn spent(&self) -> u64 {
        self.cutting + self.jumping
    }
}

impl Trial {
    /// A trial from the job's tree, if there is room for one.
    pub fn new(job: &mut Job) -> Option<Self> {
        let (store, run) = (&mut job.pattern.store, &job.run);
        if store.content_bytes() >= store.limit() / ROOM {
            return None;
        }
        let candidate = |(side, step)| Candidate {
            pitch: Pitch::new(side, step).expect("these are valid").for_leaves(store.kind()),
            cells: None,
            run: Run::new(run.generation.clone(), run.remaining.clone()),
            cutting: 0,
            jumping: 0,
        };
        Some(Self {
            candidates: PITCHES.map(candidate).into(),
            squares: store.len() as u64,
            start: job.pattern.tree.pin(store),
            first: (run.generation.clone(), run.work),
            length: run.remaining.clone(),
            plain: vec![(0.0, 0.0)],
        })
    }

    /// Records how far plain Hashlife has got.
    pub fn follow(&mut self, Run { generation, work, size, .. }: &Run) {
        let age = as_float(&(generation - &self.first.0));
        if age > self.latest().0 {
            let others = self.first.1 + size.trying + self.spent();
            self.plain.push((age, (work.saturating_sub(others) as f64).max(self.latest().1)));
        }
    }

    fn latest(&self) -> (f64, f64) {
        self.plain[self.plain.len() - 1]
    }

    /// Plain Hashlife's work up to `age`, or for as long as it has run.
    fn plain_work(&self, age: f64) -> f64 {
        match self.plain.array_windows().find(|[_, later]| age <= later.0) {
            Some([(from, before), (to, after)]) => {
                before + (after - before) * (age - from) / (to - from)
            }
            None => self.latest().1,
        }
    }

    /// Its work for the whole run. A forecast that is falling is taken to go on falling.
    fn whole_work(&self) -> f64 {
        // As if the work went on growing as the same power of the age.
        let forecast_at = |age: f64| {
            let work = self.plain_work(age);
            let power = (work / self.plain_work(age / 16.0)).log(16.0).min(1.0);
            work * (as_float(&self.length) / age).powf(power)
        };
        let [now, before] = [1.0, 0.5].map(|part| forecast_at(part * self.latest().0));
        now * (now / before).min(1.0).powi(2)
    }

    fn gain(&self, Candidate { run, cutting, jumping, cells, .. }: &Candidate) -> f64 {
        let age = as_float(&(&run.generation - &self.first.0));
        if age == 0.0 {
            return match (cells, cutting) {
                (Some(_), _) => GAIN_BEFORE_A_JUMP,
                (None, 0) => GAIN_BEFORE_THE_CUT,
                (None, _) => GAIN_AFTER_A_FAILED_CUT,
            };
        }
        let gain = self.plain_work(age) / (jumping - run.size.trying) as f64;
        // The jump that it is in the middle of doubles its age at most.
        if 2.0 * age <= self.latest().0 {
            gain.min(self.plain_work(2.0 * age) / *jumping as f64)
        } else {
            gain
        }
    }

    fn spent(&self) -> u64 {
        self.candidates.iter().map(Candidate::spent).sum()
    }

    pub fn cells(&self) -> impl Iterator<Item = &PitchedCells> {
        self.candidates.iter().flat_map(|it| &it.cells)
    }

    /// The work of a candidate's next turn. A turn that could not get anywhere is not begun.
    fn turn(&self, Candidate { pitch, cells, run, cutting, jumping }: &Candidate) -> u64 {
        if cells.is_none() {
            // A cut that is given up is lost, so each try may take more than all before it.
            return MIN_CUT.max(2 * cutting).max(PitchedCells::usual_cost(*pitch, self.squares));
        }
        let first_jump = self.plain.get(1).filter(|_| run.generation == self.first.0);
        let unfinished = first_jump.map_or(0, |&(_, work)| (work as u64).saturating_sub(*jumping));
        MIN_TURN.max(jumping / 2).max(unfinished)
    }

    /// The candidate that has earned a turn, if any.
    pub fn next(&self) -> Option<usize> {
        let (work, whole) = (self.latest().1, self.whole_work());
        if !(whole >= LEAST_WHOLE_WORK && work >= LONGEST_WAIT.min(PART_BEFORE_A_TRIAL * whole)) {
            return None;
        }
        let foreseen = whole.min(FORESIGHT * work);
        let gains = self.candidates.iter().map(|it| self.gain(it)).enumerate();
        let (best, gain) = gains.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;

        // All have their shares first, or the first that is any good would win.
        let (neediest, part_used) = gains
            .map(|(index, gain)| {
                let it = &self.candidates[index];
                // No share is enough to catch up.
                let share = (SHARE * gain.min(1.0).powi(4) * foreseen).min(work / 2.0);
                (index, (it.spent() + self.turn(it)) as f64 / share)
            })
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        let useful = if gain > NO_GAIN { self.candidates[best].spent() } else { 0 };
        if part_used <= 1.0 && ((self.spent() - useful) as f64) < ALL_SHARES * foreseen {
            return Some(neediest);
        }
        let done = self.candidates[best].jumping as f64;
        let finishes_first = (whole / gain - done) * MARGIN < whole - work;
        (work >= LEAST_WORK_TO_WIN
            && (finishes_first || done < (gain - 1.0) * SHARE_OF_A_PROMISE * foreseen))
            .then_some(best)
    }

    /// Gives a candidate its turn. If it has then caught up with the job, returns its cells and its run.
    pub fn take_turn(
        &mut self,
        job: &mut Job,
        index: usize,
    ) -> Result<Option<(PitchedCells, Run)>> {
        let turn = self.turn(&self.candidates[index]);
        let (it, before) = (&mut self.candidates[index], job.run.work);
        let Some(cells) = &mut it.cells else {
            it.cells = PitchedCells::new(job, &self.start.get(), it.pitch, turn)?;
            it.cutting += job.run.work - before;
            return Ok(None);
        };
        let turn = turn.min(job.allowance().max(4 * MIN_TURN));
        (it.run.work, it.run.pause_at) = (before, before + turn);
        std::mem::swap(&mut job.run, &mut it.run);
        let outcome = cells.advance(job);
        std::mem::swap(&mut job.run, &mut it.run);
        job.run.work = it.run.work;
        it.jumping += job.run.work - before;
        outcome?;
        let is_ahead = it.run.generation > job.run.generation;
        Ok(it.cells.take_if(|_| is_ahead).map(|cells| (cells, std::mem::take(&mut it.run))))
    }
}
