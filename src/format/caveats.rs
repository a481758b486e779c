//! Warnings about a file that is written as it should be, yet may not do what its user expects.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::document::Metadata;
use super::kind::Format;
use crate::Pattern;

const GOLLY_MAX_SIDE: u32 = 2_000_000_000;
const GOLLY_MAX_GENERATION_DIGITS: u32 = 9996;

/// What `format` leaves out that changes how the cells evolve.
pub(super) fn what_is_lost(metadata: &Metadata, format: Format) -> Option<String> {
    let Metadata { rule, grid, generation, .. } = metadata;
    let has_generation = matches!(format, Format::Rle | Format::Macrocell);
    let has_rule = has_generation || format == Format::Life106;
    // Under such a rule the background blinks, and the generation says which way it is now.
    let blinks = rule.background_blinks() && !grid.is_finite();
    let lost = [
        (!has_rule && !rule.is_life()).then(|| format!("the rule {rule}")),
        (!has_rule && !grid.is_plane()).then(|| format!("the grid {grid}")),
        (!has_generation && blinks && generation.bit(0)).then(|| "the odd generation".into()),
    ];
    let lost = lost.into_iter().flatten().collect::<Vec<String>>().join(" or ");
    let title = format.title();
    (!lost.is_empty()).then(|| format!("{title} has no room for {lost}; RLE and macrocell have"))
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
