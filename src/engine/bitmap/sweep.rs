//! One generation of a stretch of the bit string.

use crate::kernel::any_rule::{Circuit, Registers};
use crate::kernel::{Job, Vector};

/// The words that go through the circuit together.
pub(super) const CHUNK: usize = 64;

/// Writes to `band`, a whole number of chunks, the result of as many `words` from `start` on.
pub(super) struct Sweep<'a> {
    pub circuit: &'a Circuit,
    pub registers: &'a mut Registers,
    pub words: &'a [u64],
    pub start: usize,
    /// The words from one row to the next.
    pub stride: usize,
    pub band: &'a mut [u64],
}

impl Job for Sweep<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { circuit, registers, words, start, stride, band } = self;
        for (index, chunk) in band.as_chunks_mut::<CHUNK>().0.iter_mut().enumerate() {
            let start = start + index * CHUNK;
            let with_ends = |start: usize| &words[start - 1..][..CHUNK + 2];
            let (above, row, below) =
                (with_ends(start - stride), with_ends(start), with_ends(start + stride));
            if let Some(lookup) = &circuit.lookup {
                for at in (0..CHUNK).step_by(V::LANES) {
                    let rows = [beside(&above[at..]), beside(&row[at..]), beside(&below[at..])];
                    lookup.next::<V>(rows).store(&mut chunk[at..]);
                }
                continue;
            }
            let mut inputs = registers.inputs();
            for vector in 0..CHUNK / V::LANES {
                let at = vector * V::LANES;
                let [nw, n, ne] = beside::<V>(&above[at..]);
                let [w, centre, e] = beside::<V>(&row[at..]);
                let [sw, s, se] = beside::<V>(&below[at..]);
                let ones = [nw.xor3(n, ne), w ^ e, sw.xor3(s, se)];
                let twos = [nw.majority(n, ne), w & e, sw.majority(s, se)];
                inputs.set_count(at, ones, twos);
                inputs.set_centre(at, centre);
                if circuit.reads_neighbours() {
                    inputs.set_neighbours(at, [[nw, n, ne], [w, centre, e], [sw, s, se]]);
                }
            }
            chunk.copy_from_slice(&circuit.run::<V, CHUNK>(registers).0[..CHUNK]);
        }
    }
}

/// For each cell of the vector at `words[1..]`: the cell to its left, itself, and the one to its
/// right.
#[inline(always)]
fn beside<V: Vector>(words: &[u64]) -> [V; 3] {
    let (before, cells, after) = (V::load(words), V::load(&words[1..]), V::load(&words[2..]));
    [cells.shl::<1>() | before.shr::<63>(), cells, cells.shr::<1>() | after.shl::<63>()]
}
