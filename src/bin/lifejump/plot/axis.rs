//! An axis for integers of any size. Ticks are chosen in exact arithmetic, and only then does a
//! value become a float: its place along the axis, from 0 to 1.

use std::ops::Range;

use lifejump::BigUint;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use crate::text;

const MAX_INTERVALS: u32 = 8;

/// Labels with more digits than this get an exponent.
const PLAIN_DIGITS: usize = 8;

/// The share of a logarithmic axis between 0, which has no logarithm, and its first power of ten.
const ZERO_GAP: f64 = 0.07;

pub struct ChartAxis {
    scale: Scale,
    ticks: Vec<(f64, String)>,
    /// What to say of the axis after its name.
    pub remark: String,
}

enum Scale {
    Linear { start: BigUint, length: BigUint },
    Logarithmic { decades: Range<f64>, gap: f64 },
}

impl ChartAxis {
    pub fn linear<'a>(values: impl Iterator<Item = &'a BigUint> + Clone) -> Self {
        let least = values.clone().min().cloned().unwrap_or_default();
        let most = values.max().cloned().unwrap_or_default();
        // The labels of 10^100 to 10^100+50 would be all alike, so such an axis counts from its start.
        let crowded = least.to_string().len() > PLAIN_DIGITS && (&most - &least) * 100u8 < least;
        let base = if crowded { least.clone() } else { BigUint::ZERO };
        let ticks = round_ticks(&(least - &base), &(most - &base));
        let last = ticks.len() - 1;
        let tick = |(index, value)| (index as f64 / last as f64, label(value));
        let remark = crowded.then(|| format!(", counted from {}", text::shorten(&base)));
        Self {
            ticks: ticks.iter().enumerate().map(tick).collect(),
            scale: Scale::Linear { start: base + &ticks[0], length: &ticks[last] - &ticks[0] },
            remark: remark.unwrap_or_default(),
        }
    }

    pub fn logarithmic<'a>(values: impl Iterator<Item = &'a BigUint> + Clone) -> Self {
        let gap = if values.clone().any(Zero::is_zero) { ZERO_GAP } else { 0.0 };
        let positive = values.filter(|value| !value.is_zero());
        // The slack keeps an exact power of ten from adding a decade through rounding.
        let least = positive.clone().min().map_or(0.0, |value| (log10(value) + 1e-9).floor());
        let most = positive.max().map_or(0.0, |value| (log10(value) - 1e-9).ceil()).max(least);
        let ticks = round_ticks(&(least as u64).into(), &(most as u64).into());
        let last = ticks.len() - 1;
        let decade = |index: usize| ticks[index].to_f64().unwrap_or_default();
        let powers = (0..=last).map(|index| {
            let label = match decade(index) {
                small @ ..4.0 => label(&10u32.pow(small as u32).into()),
                large => format!("1e{large}"),
            };
            (gap + (1.0 - gap) * index as f64 / last as f64, label)
        });
        Self {
            ticks: (gap > 0.0).then(|| (0.0, "0".into())).into_iter().chain(powers).collect(),
            scale: Scale::Logarithmic { decades: decade(0)..decade(last), gap },
            remark: " (logarithmic)".into(),
        }
    }

    /// The place of one of the values that the axis was made for.
    pub fn position(&self, value: &BigUint) -> f64 {
        match &self.scale {
            Scale::Linear { start, length } => {
                (((value - start) << 32u8) / length).to_f64().unwrap_or_default() / 2f64.powi(32)
            }
            Scale::Logarithmic { .. } if value.is_zero() => 0.0,
            Scale::Logarithmic { decades, gap } => {
                gap + (1.0 - gap) * (log10(value) - decades.start) / (decades.end - decades.start)
            }
        }
    }

    pub fn longest_label(&self) -> usize {
        self.ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0)
    }
}

/// Two or more ticks around `least..=most`, at multiples of 1, 2 or 5 times a power of ten.
fn round_ticks(least: &BigUint, most: &BigUint) -> Vec<BigUint> {
    let rough = (most - least).div_ceil(&MAX_INTERVALS.into());
    let power = BigUint::from(10u8).pow(rough.to_string().len() as u32 - 1);
    let step = [1u8, 2, 5].into_iter().map(|times| &power * times).find(|step| *step >= rough);
    let step = step.unwrap_or(power * 10u8);
    let first = least / &step;
    let count = (most.div_ceil(&step) - &first).to_u32().unwrap_or(MAX_INTERVALS).max(1);
    (0..=count).map(|index| (&first + index) * &step).collect()
}

/// `25,000` or `2.5e100`, both exact.
fn label(value: &BigUint) -> String {
    let digits = value.to_string();
    if digits.len() <= PLAIN_DIGITS {
        return text::shorten(value);
    }
    let (whole, fraction) = digits.trim_end_matches('0').split_at(1);
    let point = if fraction.is_empty() { "" } else { "." };
    format!("{whole}{point}{fraction}e{}", digits.len() - 1)
}

fn log10(value: &BigUint) -> f64 {
    let dropped = value.bits().saturating_sub(64);
    (value >> dropped).to_f64().unwrap_or_default().log10() + dropped as f64 * 2f64.log10()
}

impl Ranged for ChartAxis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, position: &f64, (from, to): (i32, i32)) -> i32 {
        from + (position * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, _: Hint) -> Vec<f64> {
        self.ticks.iter().map(|&(position, _)| position).collect()
    }

    fn range(&self) -> Range<f64> {
        0.0..1.0
    }
}

impl ValueFormatter<f64> for ChartAxis {
    fn format_ext(&self, position: &f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.0 == *position);
        tick.map(|(_, label)| label.clone()).unwrap_or_default()
    }
}
