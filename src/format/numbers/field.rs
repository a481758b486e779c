//! One field of a row: a whole number however it is spelled, or the name of an axis.

use num_bigint::BigInt;

use crate::format::input::Number;
use crate::format::text::{decode, integer, split_while};

/// The largest exponent of a floating-point number, which is where exponents come from.
const MAX_EXPONENT: i64 = 308;

/// The exact value of `12`, `-3.0`, `1.2e+01` or `true`, or a description of what was expected.
pub(super) fn number(field: &[u8]) -> Result<Number, String> {
    if let Some(small) = str::from_utf8(field).ok().and_then(|field| field.parse().ok()) {
        return Ok(Number::Small(small));
    }
    if let Some(truth) =
        [&b"false"[..], b"true"].iter().position(|word| field.eq_ignore_ascii_case(word))
    {
        return Ok(Number::Small(truth as i64));
    }
    let expected = || "a whole number".to_string();
    if !field.is_ascii() {
        let plain: Option<Vec<u8>> = decode(field).chars().map(plain_form).collect();
        return number(&plain.ok_or_else(expected)?);
    }
    let negative = field.strip_prefix(b"-");
    let unsigned = negative.or(field.strip_prefix(b"+")).unwrap_or(field);
    let (whole, rest) = split_while(unsigned, |byte| byte.is_ascii_digit());
    let (fraction, rest) = match rest {
        [b'.' | b',', rest @ ..] => split_while(rest, |byte| byte.is_ascii_digit()),
        _ => rest.split_at(0),
    };
    let exponent = match rest {
        [] => Some(0),
        [b'e' | b'E', digits @ ..] => {
            str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok())
        }
        _ => None,
    };
    let exponent: i64 =
        exponent.filter(|n| (-MAX_EXPONENT..=MAX_EXPONENT).contains(n)).ok_or_else(expected)?;
    let digits = integer(&[whole, fraction].concat())?;
    let shift = exponent - fraction.len() as i64;
    let scale = BigInt::from(10).pow(shift.unsigned_abs() as u32);
    let value = match shift {
        0.. => digits * scale,
        _ if (&digits % &scale).bits() == 0 => digits / scale,
        _ => return Err(expected()),
    };
    Ok(if negative.is_some() { -value } else { value }.into())
}

/// The ASCII form of a character, which may be a typeset minus or from a full-width keyboard.
fn plain_form(character: char) -> Option<u8> {
    match character {
        '\u{2212}' => Some(b'-'),
        '\u{ff01}'..='\u{ff5e}' => Some((u32::from(character) - 0xfee0) as u8),
        _ => u8::try_from(character).ok().filter(u8::is_ascii),
    }
}

/// Whether a field is what programs and spreadsheets write in place of a number that they lack.
pub(super) fn is_missing_value(field: &[u8]) -> bool {
    const MARKS: &str = "nan na n/a null none nil inf -inf infinity -infinity ? \
                         #n/a #div/0! #value! #ref! #name? #num! #null!";
    MARKS.split(' ').any(|mark| field.eq_ignore_ascii_case(mark.as_bytes()))
}

/// Whether a field such as `2.000` is 2 in one country and 2000 in another.
pub(super) fn may_be_thousands(field: &[u8]) -> bool {
    matches!(field, [.., b'0'..=b'9', b'.' | b',', b'0', b'0', b'0'])
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    X,
    Y,
}

/// The axis that a heading such as `x`, `Row` or `pos_y (cells)` names, if it names just one.
pub(super) fn axis(heading: &[u8]) -> Option<Axis> {
    let words = heading.split(|byte| !byte.is_ascii_alphabetic());
    let words = words.filter(|word| !word.is_empty());
    if words.clone().count() > 3 || heading.contains(&b'=') {
        return None;
    }
    let mut axes = words.filter_map(|word| {
        let is =
            |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        let x = is(&["x", "col", "cols", "column", "columns"]).then_some(Axis::X);
        x.or(is(&["y", "row", "rows"]).then_some(Axis::Y))
    });
    axes.next().filter(|_| axes.next().is_none())
}
