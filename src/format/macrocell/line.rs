//! The two kinds of line that define a node: five numbers, or a picture of 8x8 cells.

use crate::format::text::{quote, quote_first, words};

/// A fault, as the part of the line where it is and its cause.
pub(super) type Fault<'a> = (&'a [u8], String);

/// The level and four children at the start of `text`, and the length of their line, if it is laid
/// out as programs write it. No branch depends on how long a number is.
#[inline]
pub(super) fn tidy_numbers(text: &[u8]) -> Option<([u32; 5], usize)> {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let text: &[u8; 48] = text.first_chunk()?;
    let (mut numbers, mut at, mut tidy) = ([0; 5], 0, true);
    for (number, separator) in numbers.iter_mut().zip(*b"    \n") {
        let values = u64::from_le_bytes(*text[at..].first_chunk()?) ^ (0x30 * EACH_BYTE);
        let not_digits = (values.wrapping_add(0x76 * EACH_BYTE) | values) & (0x80 * EACH_BYTE);
        let length = not_digits.trailing_zeros() / 8;
        at += length as usize;
        tidy &= (length > 0) & (text[at] == separator);
        at += 1;
        // Push the digits to the top, then add neighbours: to pairs, to fours, to all eight.
        let digits = values.wrapping_shl(64 - 8 * length);
        let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        *number = (fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32;
    }
    tidy.then_some((numbers, at))
}

/// The level and four children on a line, however it is spaced.
pub(super) fn numbers(line: &[u8]) -> Result<[u32; 5], Fault<'_>> {
    let (mut words, mut numbers) = (words(line), [0; 5]);
    for (found, number) in numbers.iter_mut().enumerate() {
        let Some(word) = words.next() else {
            let cause = format!("truncated macrocell: the line has {found} of a node's 5 numbers");
            return Err((&line[line.len()..], cause));
        };
        let parsed = str::from_utf8(word).ok().and_then(|word| word.parse().ok());
        let expected = || format!("found {}; expected a number below 2^32", quote(word));
        *number = parsed.ok_or_else(|| (word, expected()))?;
    }
    match words.next() {
        Some(extra) => Err((extra, "a node is 5 numbers; expected the end of the line".into())),
        None => Ok(numbers),
    }
}

/// The cells of an 8x8 picture: row y is byte y, with the leftmost cell in its lowest bit.
pub(super) fn picture(line: &[u8]) -> Result<u64, Fault<'_>> {
    let (mut cells, mut x, mut y) = (0, 0, 0);
    for (index, &byte) in line.iter().enumerate() {
        let ends_row = byte == b'$';
        if !(ends_row | (byte == b'.') | (byte == b'*')) {
            let found = quote_first(&line[index..]);
            return Err((&line[index..], format!("found {found} in a leaf; expected ., * or $")));
        }
        if (y >= 8) | (!ends_row & (x >= 8)) {
            return Err((&line[index..], "a leaf has at most 8 rows of 8 cells".into()));
        }
        cells |= u64::from(byte == b'*').wrapping_shl(8 * y + x);
        x = (x + 1) * u32::from(!ends_row);
        y += u32::from(ends_row);
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_parser_agrees_with_the_plain_one_or_declines() {
        let pieces =
            ["0", "7", "42", "90817", "1234567", "98765432", "123456789", "", "4x", "é", ":"];
        let mut accepted = 0;
        for choice in 0..pieces.len().pow(5) {
            let piece = |i| pieces[choice / pieces.len().pow(i) % pieces.len()];
            let line = [0, 1, 2, 3, 4].map(piece).join(" ");
            if let Some((quick, length)) = tidy_numbers(format!("{line}\n{:48}", 1).as_bytes()) {
                assert_eq!((Ok(quick), length), (numbers(line.as_bytes()), line.len() + 1));
                accepted += 1;
            }
        }
        assert_eq!(accepted, 6usize.pow(5), "every line of numbers up to eight digits is quick");
    }
}
