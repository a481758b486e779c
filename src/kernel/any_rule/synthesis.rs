//! From a table to few gates: split on one input at a time, and reuse what is already there.
//!
//! A signal is known by its truth table, its value in each of the 512 neighbourhoods. To make a
//! signal, split the neighbourhoods by some input, make a signal for each half, and join the two.
//! Each of those need only be right *in its own half*, so it is often one that exists, or one gate
//! away from two that do. That is why a rule close to a totalistic one takes few gates.
//!
//! The order of the splits matters much, so a few are tried while that is quick.

use crate::kernel::Vector;
use crate::kernel::vector::Words;
use crate::rule::{MOORE, Rule};

// The inputs of every circuit. The first nine are the cells, numbered as the bits of a
// neighbourhood, and the next four the bits of the number of live neighbours.
pub(super) const CENTRE: usize = 4;
pub(super) const COUNT: usize = 9;
pub(super) const ALWAYS: usize = 13;
pub(super) const INPUTS: usize = 14;

#[derive(Debug, Clone, Copy)]
pub(super) enum GateKind {
    And,
    Or,
    Xor,
    AndNot,
    /// `b` where `a` is set, else `c`.
    Select,
    /// `c`, inverted where both `a` and `b` are set.
    AndXor,
}

impl GateKind {
    #[inline(always)]
    pub fn apply<V: Vector>(self, a: V, b: V, c: V) -> V {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a.and_not(b),
            Self::Select => a.select(b, c),
            Self::AndXor => (a & b) ^ c,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Gate {
    pub kind: GateKind,
    /// A gate with two operands repeats the second.
    pub operands: [usize; 3],
    pub result: usize,
}

/// A set of neighbourhoods, or the signal that is 1 in just those.
type Truth = Words<8>;

/// No more plans are tried once the best has this many gates. Its first is then nearly always its best.
const MANY_GATES: usize = 30;

/// One way to take a table apart: the inputs to split on in turn, each with the gate that joins
/// its halves.
type Plan = Vec<(usize, GateKind)>;

/// Gates whose last gives `rule`, if the `most` are enough. The result of gate `i` is signal `INPUTS + i`.
pub(super) fn gates_for(rule: &Rule, most: usize) -> Option<Vec<Gate>> {
    let target = truth(|cells| rule.next(cells));
    let inputs: [Truth; INPUTS] = std::array::from_fn(|input| match input {
        ..COUNT => truth(|cells| cells >> input & 1 == 1),
        ALWAYS => Truth::splat(u64::MAX),
        _ => truth(|cells| (cells & MOORE).count_ones() >> (input - COUNT) & 1 == 1),
    });
    let mut best: Option<Vec<Gate>> = None;
    for plan in plans(rule) {
        let gates = Builder::build(&inputs, target, &plan, best.as_ref().map_or(most, Vec::len));
        best = best.into_iter().chain(gates).min_by_key(|gates| cost(gates));
        if best.as_ref().is_none_or(|gates| gates.len() > MANY_GATES) {
            break;
        }
    }
    best
}

fn truth(holds: impl Fn(u16) -> bool) -> Truth {
    let mut words = [0; 8];
    for cells in (0..512).filter(|&cells| holds(cells)) {
        words[usize::from(cells / 64)] |= 1 << (cells % 64);
    }
    Truth::load(&words)
}

fn plans(rule: &Rule) -> Vec<Plan> {
    let count = [COUNT + 3, COUNT + 1, COUNT + 2, COUNT, CENTRE];
    let matters = |cell: &usize| (0..512).any(|n| rule.next(n) != rule.next(n ^ 1 << cell));
    let edges_first: Vec<usize> = [7, 1, 5, 3, 8, 0, 6, 2].into_iter().filter(matters).collect();
    let (by_count, by_cell) =
        ([&count, &edges_first[..]].concat(), [&[CENTRE], &edges_first[..]].concat());
    let orders = match rule.counts(MOORE) {
        Some(_) => vec![count.to_vec()],
        // The count is of all eight neighbours, so it is of little use to a rule that has fewer.
        None if edges_first.len() < 8 => vec![by_cell],
        None => vec![by_count, by_cell],
    };
    let plan = |order: &Vec<usize>, join| order.iter().map(|&input| (input, join)).collect();
    orders
        .iter()
        .flat_map(|order| [plan(order, GateKind::Select), plan(order, GateKind::AndXor)])
        .collect()
}

/// The loads that the interpreter makes, as those are what it waits for.
fn cost(gates: &[Gate]) -> usize {
    gates
        .iter()
        .map(|gate| if matches!(gate.kind, GateKind::Select | GateKind::AndXor) { 3 } else { 2 })
        .sum()
}

struct Builder<'a> {
    plan: &'a Plan,
    truths: Vec<Truth>,
    /// The signals that may be used: the plan's inputs, and every gate so far.
    usable: Vec<usize>,
    gates: Vec<Gate>,
    most: usize,
}

impl Builder<'_> {
    fn build(inputs: &[Truth], target: Truth, plan: &Plan, most: usize) -> Option<Vec<Gate>> {
        let usable = plan.iter().map(|&(input, _)| input).chain([ALWAYS]).collect();
        let mut builder =
            Builder { plan, truths: inputs.to_vec(), usable, gates: Vec::new(), most };
        let output = builder.signal(target, !target)?;
        if builder.gates.last().is_none_or(|gate| gate.result != output) {
            builder.add(GateKind::Or, [output; 3])?;
        }
        Some(builder.gates)
    }

    /// A signal that is 1 in the neighbourhoods `on` and 0 in `off`. The others do not matter.
    fn signal(&mut self, on: Truth, off: Truth) -> Option<usize> {
        let fits = |&signal: &usize| ((self.truths[signal] ^ on) & (on | off)).is_zero();
        match self.usable.iter().copied().find(fits) {
            Some(signal) => Some(signal),
            None => match self.one_gate(on, off) {
                Some((kind, a, b)) => self.add(kind, [a, b, b]),
                None => self.split(on, off),
            },
        }
    }

    fn one_gate(&self, on: Truth, off: Truth) -> Option<(GateKind, usize, usize)> {
        let signals_where = |holds: &dyn Fn(Truth) -> bool| -> Vec<usize> {
            self.usable.iter().copied().filter(|&signal| holds(self.truths[signal])).collect()
        };
        let cover_on = signals_where(&|truth| on.and_not(truth).is_zero());
        let avoid_on = signals_where(&|truth| (on & truth).is_zero());
        let avoid_off = signals_where(&|truth| (off & truth).is_zero());
        let fits = |&(kind, a, b): &(GateKind, usize, usize)| {
            let (a, b) = (self.truths[a], self.truths[b]);
            ((kind.apply(a, b, b) ^ on) & (on | off)).is_zero()
        };
        let kinds = [
            (GateKind::And, &cover_on, &cover_on),
            (GateKind::AndNot, &cover_on, &avoid_on),
            (GateKind::Or, &avoid_off, &avoid_off),
        ];
        let pairs = kinds.into_iter().flat_map(|(kind, firsts, seconds)| {
            firsts.iter().flat_map(move |&a| seconds.iter().map(move |&b| (kind, a, b)))
        });
        // Any two signals might give it by XOR, which their fingerprints tell at a glance.
        let print = |&signal: &usize| (fingerprint(self.truths[signal] & (on | off)), signal);
        let mut prints: Vec<_> = self.usable.iter().map(print).collect();
        prints.sort_unstable();
        let wanted = fingerprint(on);
        let xors = prints.iter().filter_map(|&(print, a)| {
            let partner = prints.binary_search_by_key(&(print ^ wanted), |entry| entry.0).ok()?;
            Some((GateKind::Xor, a, prints[partner].1))
        });
        pairs.chain(xors).find(fits)
    }

    fn split(&mut self, on: Truth, off: Truth) -> Option<usize> {
        let divides = |&&(input, _): &&(usize, GateKind)| {
            let set = self.truths[input];
            !((on | off) & set).is_zero() && !(on | off).and_not(set).is_zero()
        };
        let &(input, join) = self.plan.iter().find(divides).expect("the inputs decide the rule");
        let set = self.truths[input];
        let (on_set, off_set) = (on & set, off & set);
        let (on_clear, off_clear) = (on.and_not(set), off.and_not(set));
        if on_clear.is_zero() {
            let high = self.signal(on_set, off_set)?;
            return self.add(GateKind::And, [input, high, high]);
        }
        let low = self.signal(on_clear, off_clear)?;
        let wrong = (self.truths[low] ^ on) & (on_set | off_set);
        let right = (on_set | off_set).and_not(wrong);
        match join {
            _ if wrong.is_zero() => Some(low),
            _ if right.is_zero() => self.add(GateKind::Xor, [low, input, input]),
            _ if on_set.is_zero() => self.add(GateKind::AndNot, [low, input, input]),
            _ if off_set.is_zero() => self.add(GateKind::Or, [low, input, input]),
            GateKind::Select => {
                let high = self.signal(on_set, off_set)?;
                self.add(GateKind::Select, [input, high, low])
            }
            _ => {
                let correction = self.signal(wrong, right)?;
                self.add(GateKind::AndXor, [input, correction, low])
            }
        }
    }

    fn add(&mut self, kind: GateKind, operands: [usize; 3]) -> Option<usize> {
        let result = self.truths.len();
        let [a, b, c] = operands.map(|signal| self.truths[signal]);
        self.truths.push(kind.apply(a, b, c));
        self.usable.push(result);
        self.gates.push(Gate { kind, operands, result });
        (self.gates.len() <= self.most).then_some(result)
    }
}

/// One word that stands for a truth table, such that XOR of tables is XOR of fingerprints.
fn fingerprint(truth: Truth) -> u64 {
    let mut words = [0; 8];
    truth.store(&mut words);
    words.into_iter().fold(0, |print, word| print.rotate_left(7) ^ (print >> 3) ^ word)
}
