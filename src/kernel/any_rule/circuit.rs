//! A list of gates, and the interpreter that runs it on up to 64 words of cells at a time.

#![allow(unsafe_code)]

use super::lookup::Lookup;
use super::synthesis::{self, ALWAYS, CENTRE, COUNT, Gate, GateKind, INPUTS};
use crate::kernel::{Block, Kernel, Vector};
use crate::rule::Rule;

/// The register that the last gate writes.
const OUTPUT: usize = INPUTS;

/// A lookup takes as long as this many gates.
const GATES_FOR_A_LOOKUP: usize = 16;

/// Gates that compute a rule's table, or else a lookup in it.
#[derive(Debug, Clone)]
pub(crate) struct Circuit {
    gates: Vec<Gate>,
    /// If there is one, there are no gates.
    pub lookup: Option<Lookup>,
    reads_neighbours: bool,
    registers: usize,
}

impl Circuit {
    /// The quicker of the two on this processor.
    pub fn new(rule: &Rule) -> Self {
        let can_shuffle = Kernel::default().can_shuffle();
        Self::of_at_most(if can_shuffle { GATES_FOR_A_LOOKUP } else { usize::MAX }, rule)
    }

    /// Gates if so many are enough, and else a lookup.
    pub(super) fn of_at_most(gates: usize, rule: &Rule) -> Self {
        let mut gates = synthesis::gates_for(rule, gates).unwrap_or_default();
        let lookup = gates.is_empty().then(|| Lookup::new(rule));
        let mut operands = gates.iter().flat_map(|gate| gate.operands);
        let reads_neighbours = operands.any(|operand| operand < COUNT && operand != CENTRE);
        reuse_registers(&mut gates);
        let registers = gates.iter().map(|gate| gate.result).fold(OUTPUT, usize::max) + 1;
        Self { gates, lookup, reads_neighbours, registers }
    }

    /// The number of gates, or as many as would take as long.
    pub fn len(&self) -> usize {
        if self.lookup.is_some() { GATES_FOR_A_LOOKUP } else { self.gates.len() }
    }

    /// Whether the centre and the count are not enough.
    pub fn reads_neighbours(&self) -> bool {
        self.reads_neighbours
    }

    /// Computes the first `WORDS` words of the output from those of the inputs.
    #[inline(always)]
    pub fn run<'a, V: Vector, const WORDS: usize>(
        &self,
        registers: &'a mut Registers,
    ) -> &'a Block {
        let registers = registers.at_least(self.registers);
        for gate in &self.gates {
            // Each arm compiles to a loop that knows its operation.
            // SAFETY: `self.registers` is above every number in the gates.
            unsafe {
                match gate.kind {
                    GateKind::And => sweep::<V, WORDS>(GateKind::And, gate, registers),
                    GateKind::Or => sweep::<V, WORDS>(GateKind::Or, gate, registers),
                    GateKind::Xor => sweep::<V, WORDS>(GateKind::Xor, gate, registers),
                    GateKind::AndNot => sweep::<V, WORDS>(GateKind::AndNot, gate, registers),
                    GateKind::Select => sweep::<V, WORDS>(GateKind::Select, gate, registers),
                    GateKind::AndXor => sweep::<V, WORDS>(GateKind::AndXor, gate, registers),
                }
            }
        }
        &registers[OUTPUT]
    }
}

/// A gate is so little work that checking its four register numbers would show.
///
/// # Safety
///
/// The gate's operands and result must all be below the number of `registers`.
#[inline(always)]
unsafe fn sweep<V: Vector, const WORDS: usize>(
    kind: GateKind,
    gate: &Gate,
    registers: &mut [Block],
) {
    let Gate { operands: [a, b, c], result, .. } = *gate;
    for register in [a, b, c, result] {
        // SAFETY: the caller promises it.
        unsafe { std::hint::assert_unchecked(register < registers.len()) };
    }
    for vector in 0..WORDS / V::LANES {
        let at = vector * V::LANES;
        let (a, b, c) = (&registers[a].0[at..], &registers[b].0[at..], &registers[c].0[at..]);
        kind.apply(V::load(a), V::load(b), V::load(c)).store(&mut registers[result].0[at..]);
    }
}

/// Renumbers the gates' results so that they take few registers, which then stay in the cache.
fn reuse_registers(gates: &mut [Gate]) {
    let signals = INPUTS + gates.len();
    let mut last_reader = vec![0; signals];
    for (index, gate) in gates.iter().enumerate() {
        gate.operands.iter().for_each(|&signal| last_reader[signal] = index);
    }
    let mut register_of: Vec<usize> = (0..signals).collect();
    let mut free: Vec<usize> = (OUTPUT..signals).rev().collect();
    for (index, gate) in gates.iter_mut().enumerate() {
        for operand in &mut gate.operands {
            let signal = std::mem::replace(operand, register_of[*operand]);
            if signal >= INPUTS && last_reader[signal] == index && !free.contains(operand) {
                free.push(*operand);
            }
        }
        let signal = gate.result;
        gate.result = free.pop().filter(|_| signal + 1 < signals).unwrap_or(OUTPUT);
        register_of[signal] = gate.result;
    }
}

/// The memory that circuits work in: a block of words for each signal.
#[derive(Default)]
pub(crate) struct Registers(Vec<Block>);

impl Registers {
    #[inline(always)]
    fn at_least(&mut self, count: usize) -> &mut [Block] {
        if self.0.len() < count {
            self.grow(count);
        }
        &mut self.0
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.0.resize_with(count, || Block::EMPTY);
        self.0[ALWAYS].0.fill(u64::MAX);
    }

    #[inline(always)]
    pub fn inputs(&mut self) -> Inputs<'_> {
        Inputs(self.at_least(INPUTS).first_chunk_mut().expect("there are always inputs"))
    }
}

/// For each cell of `row`: the cell to its left, itself, and the cell to its right.
#[inline(always)]
pub(super) fn beside<V: Vector>(row: V) -> [V; 3] {
    [row.shl::<1>(), row, row.shr::<1>()]
}

/// The input registers. Each method sets one vector of them, from word `at` on.
pub(crate) struct Inputs<'a>(&'a mut [Block; INPUTS]);

impl Inputs<'_> {
    /// Sets all that `circuit` reads, for rows whose first and last bits need no next state.
    #[inline(always)]
    pub fn set_rows<V: Vector>(
        &mut self,
        at: usize,
        [above, row, below]: [V; 3],
        circuit: &Circuit,
    ) {
        // Adding up each column first leaves two words to shift instead of three.
        let (ones, twos) = (above.xor3(below, row), above.majority(below, row));
        let ones = [ones.shl::<1>(), above ^ below, ones.shr::<1>()];
        let twos = [twos.shl::<1>(), above & below, twos.shr::<1>()];
        self.set_count(at, ones, twos);
        self.set_centre(at, row);
        if circuit.reads_neighbours() {
            self.set_neighbours(at, [beside(above), beside(row), beside(below)]);
        }
    }

    #[inline(always)]
    pub fn set_centre<V: Vector>(&mut self, at: usize, cells: V) {
        cells.store(&mut self.0[CENTRE].0[at..]);
    }

    /// Takes three rows of three, from the top left.
    #[inline(always)]
    pub fn set_neighbours<V: Vector>(&mut self, at: usize, rows: [[V; 3]; 3]) {
        for cell in 0..9 {
            if cell != CENTRE {
                rows[cell / 3][cell % 3].store(&mut self.0[8 - cell].0[at..]);
            }
        }
    }

    /// Takes the live neighbours as three two-bit numbers, and adds them up.
    #[inline(always)]
    pub fn set_count<V: Vector>(&mut self, at: usize, [a, b, c]: [V; 3], [d, e, f]: [V; 3]) {
        let (one, carried_two) = (a.xor3(b, c), a.majority(b, c));
        let (two, four) = (d.xor3(e, f), d.majority(e, f));
        let carried_four = two & carried_two;
        one.store(&mut self.0[COUNT].0[at..]);
        (two ^ carried_two).store(&mut self.0[COUNT + 1].0[at..]);
        (four ^ carried_four).store(&mut self.0[COUNT + 2].0[at..]);
        (four & carried_four).store(&mut self.0[COUNT + 3].0[at..]);
    }
}
