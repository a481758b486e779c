//! Whole-number expressions such as `48*(121^5-1)`, as the command line and soups take them.
//!
//! ```text
//! sum     = ["-"] product {("+" | "-") product}
//! product = power {"*" power}
//! power   = atom [("^" | "**") power]
//! atom    = "(" sum ")" | digits ["e" digits]
//! ```
//!
//! Nothing is guessed: a comma is taken only where it separates thousands.

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive, Zero};

const MAX_BITS: u64 = 1 << 20;

/// How deep brackets and powers may nest, which bounds the recursion.
const MAX_DEPTH: usize = 64;

/// Why an expression has no value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct ExpressionError(Problem);

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
enum Problem {
    #[error("expected {expected} but found {found}; write a whole number like 1000, 1e9 or 2^64")]
    Syntax { expected: &'static str, found: String },
    #[error("only whole numbers are allowed (write 1.5e9 as 15e8)")]
    Fraction,
    #[error("commas must separate groups of three digits, as in 1,000,000")]
    Commas,
    #[error("an underscore must stand between digits, as in 1_000_000")]
    Underscores,
    #[error("an exponent cannot be negative")]
    NegativeExponent,
    #[error("the number is too large: the limit is 2^20 bits (about 315,000 digits)")]
    TooLarge,
    #[error("brackets and powers nest too deeply: the limit is {MAX_DEPTH}")]
    TooDeep,
}

type Value = Result<BigInt, Problem>;

/// The value of `text`, which may be negative. No number on the way may pass 2^20 bits.
///
/// ```
/// assert_eq!(lifejump::expression::evaluate("3*2^10-1e3"), Ok(2072.into()));
/// ```
pub fn evaluate(text: &str) -> Result<BigInt, ExpressionError> {
    parse(text).map_err(ExpressionError)
}

fn parse(text: &str) -> Value {
    let mut parser = Parser { rest: text, depth: 0 };
    let value = parser.sum()?;
    if parser.rest.trim().is_empty() { Ok(value) } else { Err(parser.expected("+, -, * or ^")) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl Parser<'_> {
    fn sum(&mut self) -> Value {
        let mut sum = if self.take("-") { -self.product()? } else { self.product()? };
        loop {
            if self.take("+") {
                sum = bounded(sum + self.product()?)?;
            } else if self.take("-") {
                sum = bounded(sum - self.product()?)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self) -> Value {
        let mut product = self.power()?;
        while self.take("*") {
            product = multiply(product, self.power()?)?;
        }
        Ok(product)
    }

    fn power(&mut self) -> Value {
        let base = self.atom()?;
        if self.take("^") || self.take("**") {
            raise(base, self.nested(Self::power)?)
        } else {
            Ok(base)
        }
    }

    fn atom(&mut self) -> Value {
        if self.take("(") {
            let inside = self.nested(Self::sum)?;
            return if self.take(")") { Ok(inside) } else { Err(self.expected("')'")) };
        }
        let digits = self.digits()?;
        let Some(exponent) = self.rest.strip_prefix(['e', 'E']) else {
            return Ok(digits);
        };
        self.rest = exponent.strip_prefix('+').unwrap_or(exponent);
        multiply(digits, raise(10.into(), self.digits()?)?)
    }

    fn digits(&mut self) -> Value {
        if !self.rest.starts_with(|c: char| c.is_ascii_digit()) {
            return Err(self.expected("a number"));
        }
        let end = self.rest.find(|c: char| !c.is_ascii_digit() && !",_.".contains(c));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        check_separators(word)?;
        bounded(word.replace([',', '_'], "").parse().expect("only digits are left"))
    }

    fn nested(&mut self, part: fn(&mut Self) -> Value) -> Value {
        if self.depth == MAX_DEPTH {
            return Err(Problem::TooDeep);
        }
        self.depth += 1;
        let value = part(self);
        self.depth -= 1;
        value
    }

    /// Skips spaces, and then `token` if it comes next.
    fn take(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, expected: &'static str) -> Problem {
        let found = self.rest.chars().next().map_or("the end".into(), |c| format!("{c:?}"));
        Problem::Syntax { expected, found }
    }
}

fn check_separators(word: &str) -> Result<(), Problem> {
    if word.contains('.') {
        return Err(Problem::Fraction);
    }
    if let Some((first, later)) = word.split_once(',') {
        let thousands = first.len() <= 3 && later.split(',').all(|group| group.len() == 3);
        if !thousands || first.starts_with('0') || word.contains('_') {
            return Err(Problem::Commas);
        }
    }
    if word.split('_').any(str::is_empty) { Err(Problem::Underscores) } else { Ok(()) }
}

fn bounded(value: BigInt) -> Value {
    if value.bits() > MAX_BITS { Err(Problem::TooLarge) } else { Ok(value) }
}

fn multiply(a: BigInt, b: BigInt) -> Value {
    if a.bits() + b.bits() > MAX_BITS + 1 { Err(Problem::TooLarge) } else { bounded(a * b) }
}

fn raise(base: BigInt, exponent: BigInt) -> Value {
    if exponent.is_negative() {
        return Err(Problem::NegativeExponent);
    }
    if exponent.is_zero() {
        return Ok(BigInt::one());
    }
    if base.bits() <= 1 {
        // The powers of 0, 1 and -1 depend only on whether the exponent is odd.
        return Ok(if exponent.bit(0) { base } else { base.abs() });
    }
    // This lower bound on the size is within a factor of two, so what passes is quick to compute.
    let fits = |exponent: &u32| u64::from(*exponent) * (base.bits() - 1) < MAX_BITS;
    bounded(base.pow(exponent.to_u32().filter(fits).ok_or(Problem::TooLarge)?))
}

/// Numbers with more digits than this are shortened. 2^64 has 20.
const FULL_DIGITS: usize = 21;

/// `846,909` in full, or `1.67e99 (100 digits)` for a number too long to read.
pub fn shorten(number: &num_bigint::BigUint) -> String {
    let digits = number.to_string();
    if digits.len() <= FULL_DIGITS {
        return grouped(&digits);
    }
    format!("{} ({} digits)", scientific(&digits), grouped(&digits.len().to_string()))
}

/// `-240` or `-1.67e99`: for coordinates and sizes, where commas and brackets would confuse.
pub fn brief(integer: &impl ToString) -> String {
    let text = integer.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() <= FULL_DIGITS { text } else { format!("{sign}{}", scientific(digits)) }
}

fn grouped(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Rounds a number of at least four digits to three.
fn scientific(digits: &str) -> String {
    let leading = digits.bytes().take(4).fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
    let (rounded, exponent) = match (leading + 5) / 10 {
        1000 => (100, digits.len()),
        rounded => (rounded, digits.len() - 1),
    };
    format!("{}.{:02}e{exponent}", rounded / 100, rounded % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_documented_spelling_has_its_value() {
        let cases: [(&str, i128); 16] = [
            ("1000", 1000),
            ("1_000_000", 1_000_000),
            ("1,000,000", 1_000_000),
            ("1e9", 1_000_000_000),
            ("25E+2", 2500),
            ("2^64", 1 << 64),
            ("2**64", 1 << 64),
            ("10^20+7", 100_000_000_000_000_000_007),
            ("3*2^20", 3 << 20),
            ("48*(121^5-1)", 1_244_996_380_800),
            (" 2 ^ 3 ^ 2 ", 512),
            ("10-3-2", 5),
            ("-2^4+1", -15),
            ("0^0", 1),
            ("1^(10^100)", 1),
            ("(-1)^(10^100+1)", -1),
        ];
        for (text, value) in cases {
            assert_eq!(parse(text), Ok(value.into()), "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        let cases = [
            "", "2^", "^2", "1.5", "1.5e9", "10,100,7", "1000,000", "0,100", "1,", "1_", "1__0",
            "1 000", "(1", "1)", "1e", "1e-3", "2^-1", "2^(0-1)", "0x10", "10k", "6/2", "2***3",
            "--1", "٣",
        ];
        for text in cases {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn the_size_limit_is_exact_and_needs_no_computing() {
        assert_eq!(parse("2^1048575").map(|value| value.bits()), Ok(MAX_BITS));
        let cases = ["2^1048576", "2*2^1048575", "3^700000", "9^9^9^9", "1e1000000", "2^2^64"];
        for text in cases {
            assert_eq!(parse(text), Err(Problem::TooLarge), "{text}");
        }
    }

    #[test]
    fn deep_nesting_is_refused_rather_than_followed() {
        assert_eq!(parse(&"(".repeat(100_000)), Err(Problem::TooDeep));
        assert_eq!(parse(&"1^".repeat(100_000)), Err(Problem::TooDeep));
        assert_eq!(parse(&["1"; 100_000].join("+")), Ok(100_000.into()));
    }

    #[test]
    fn long_numbers_are_rounded_and_short_ones_grouped() {
        let googol = num_bigint::BigUint::from(10u8).pow(100);
        assert_eq!(shorten(&0u8.into()), "0");
        assert_eq!(shorten(&846_909u32.into()), "846,909");
        assert_eq!(shorten(&(&googol / 6u8)), "1.67e99 (100 digits)");
        assert_eq!(shorten(&(&googol - 1u8)), "1.00e100 (100 digits)");
        assert_eq!(brief(&-240), "-240");
        assert_eq!(brief(&-BigInt::from(googol)), "-1.00e100");
    }
}
