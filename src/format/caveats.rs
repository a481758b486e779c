//! What a file would lose, which is refused, and what Golly will misread in one that is whole.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::document::Metadata;
use super::error::{WriteError, WriteResult};
use super::kind::Format;
use super::options::WriteOptions;
use crate::rule::Spelling;
use crate::{Pattern, Remedy};

const GOLLY_MAX_SIDE: u32 = 2_000_000_000;
const GOLLY_MAX_GENERATION_DIGITS: u32 = 9996;

impl WriteOptions {
    /// Fails if no pattern with this `metadata` could be written, so that is known before the work.
    pub fn check(self, metadata: &Metadata) -> WriteResult {
        let unfit = |reason: String| Err(WriteError::unfit(self.format, reason));
        let rule = &metadata.rule;
        if !self.format.is_writable() {
            return unfit("that format is only read".into());
        }
        if self.format == Format::Apgcode
            && (!crate::apgcode::suits(rule) || rule.births_from_nothing())
        {
            return unfit(
                "there are apgcodes only for Generations rules, and those of two states without B0"
                    .into(),
            );
        }
        if self.cells_only {
            return Ok(());
        }
        if metadata.dropped_marks {
            return unfit(format!(
                "its marks were not read, and would be lost; {} keeps them, and {} drops them",
                Remedy::Marks,
                Remedy::NoMarks
            ));
        }
        let lost = self.what_is_lost(metadata);
        if lost.is_empty() {
            return Ok(());
        }
        let others = if self.is_one_line { "a file has" } else { "RLE and macrocell have" };
        let option = if rule.marks().is_some() {
            format!(
                "{} drops the marks, and {} all but the live cells",
                Remedy::NoMarks,
                Remedy::CellsOnly
            )
        } else {
            format!("{} writes the live cells alone", Remedy::CellsOnly)
        };
        unfit(format!("it has no room for {}, as {others}; {option}", lost.join(" or ")))
    }

    /// What the format leaves out that changes how the cells evolve.
    fn what_is_lost(self, Metadata { rule, grid, generation, .. }: &Metadata) -> Vec<String> {
        let is_native = self.format.has_states();
        let names_rule = is_native || self.format == Format::Life106;
        let has_rule = match rule.to_table() {
            // Without its file the name would be refused, unless it is a nickname too.
            Some(_) if self.is_one_line => Spelling::of(&rule.to_string()).is_err(),
            Some(_) => is_native,
            None => is_native || rule.is_life() || (names_rule && rule.states() == 2),
        };
        // Under such a rule the background blinks, and the generation says which way it is now.
        let blinks = rule.background_blinks() && !grid.is_finite();
        let lost = [
            (!has_rule).then(|| format!("the rule {rule}")),
            (!names_rule && !grid.is_plane()).then(|| format!("the grid {grid}")),
            (!is_native && blinks && generation.bit(0)).then(|| "the odd generation".into()),
        ];
        lost.into_iter().flatten().collect()
    }
}

/// What Golly will get wrong, or refuse.
pub(super) fn what_golly_misreads(
    pattern: &Pattern,
    Metadata { rule, grid, generation, .. }: &Metadata,
    format: Format,
) -> impl Iterator<Item = String> {
    let is_native = matches!(format, Format::Rle | Format::Macrocell);
    let counts_cells = matches!(format, Format::Rle | Format::Life106);
    let is_past_32_bits = counts_cells.then(|| pattern.bounds()).flatten().is_some_and(|bounds| {
        let offset = grid.file_offset();
        let (first, end) = (&bounds.corner() - &offset, &bounds.end() - &offset);
        let numbers =
            [first.x, first.y, end.x - 1, end.y - 1, bounds.width.into(), bounds.height.into()];
        numbers.iter().any(|number| number.to_i32().is_none())
    });
    let is_too_late = generation.bits() > u64::from(3 * GOLLY_MAX_GENERATION_DIGITS)
        && *generation >= BigUint::from(10_u8).pow(GOLLY_MAX_GENERATION_DIGITS);
    let is_too_wide =
        grid.width().into_iter().chain(grid.height()).any(|side| *side > GOLLY_MAX_SIDE.into());
    let faults = [
        (
            is_past_32_bits,
            "misplace these cells, as they lie beyond 32 bits; it reads macrocell whole",
        ),
        (is_native && is_too_late, "not reliably read a generation of 9,997 digits or more"),
        (
            format == Format::Macrocell && rule.background_blinks(),
            "not open a macrocell file under a rule with B0 and without S8; it opens RLE",
        ),
        ((is_native || counts_cells) && is_too_wide, "not keep a grid with a side above 2*10^9"),
    ];
    faults
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, fault)| format!("Golly will {fault}"))
}
