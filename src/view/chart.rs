//! The population of the generations that have been shown, as a line.

use num_traits::ToPrimitive;
use serde_json::{Value, json};

use crate::BigUint;
use crate::expression::shorten;

/// Beyond this, every other sample is dropped.
const MAX_SAMPLES: usize = 512;
/// An axis is logarithmic if its last value is this many times its middle one.
const SKEW: u32 = 16;

/// Pairs of a generation and its population, in order.
#[derive(Default)]
pub(super) struct Chart {
    samples: Vec<(BigUint, BigUint)>,
    /// One sample in 2^`thinning` is kept. The latest is there in any case, until the next comes.
    thinning: u32,
    since_kept: u64,
}

impl Chart {
    /// Adds a sample, in place of any that are not before it.
    pub fn add(&mut self, generation: &BigUint, population: &BigUint) {
        if self.since_kept > 0 {
            self.samples.pop();
        }
        let earlier = self.samples.partition_point(|(at, _)| at < generation);
        self.samples.truncate(earlier);
        (self.since_kept, self.thinning) = match earlier {
            0 => (0, 0),
            _ => ((self.since_kept + 1) % (1 << self.thinning), self.thinning),
        };
        if earlier >= MAX_SAMPLES {
            self.samples = self.samples.drain(..).step_by(2).collect();
            self.thinning = (self.thinning + 1).min(60);
        }
        self.samples.push((generation.clone(), population.clone()));
    }

    pub fn to_json(&self) -> Value {
        let (generations, populations) = self.samples.iter().map(|it| (&it.0, &it.1)).unzip();
        json!({"x": axis(generations), "y": axis(populations)})
    }
}

/// Each value in thousandths of the axis, with the labels of its ends.
fn axis(values: Vec<&BigUint>) -> Value {
    let mut sorted = values.clone();
    sorted.sort_unstable();
    let (Some(&least), Some(&most)) = (sorted.first(), sorted.last()) else { return Value::Null };
    let span = most - least;
    let is_log = span.bits() > 20 && (sorted[(sorted.len() - 1) / 2] - least) * SKEW < span;
    let place = |value: &&BigUint| match *value - least {
        _ if span == BigUint::ZERO => 500,
        above if is_log => (1000.0 * log2_1p(&above) / log2_1p(&span)) as u32,
        above => {
            let dropped = span.bits().saturating_sub(32);
            ((above >> dropped) * 1000_u32 / (&span >> dropped)).to_u32().unwrap_or(1000)
        }
    };
    let places = Vec::from_iter(values.iter().map(place));
    json!({"places": places, "least": shorten(least), "most": shorten(most), "is_log": is_log})
}

fn log2_1p(number: &BigUint) -> f64 {
    let dropped = number.bits().saturating_sub(64);
    ((number >> dropped).to_f64().unwrap_or_default() + 1.0).log2() + dropped as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_run_keeps_its_first_and_last_sample_and_going_back_drops_the_later_ones() {
        let mut chart = Chart::default();
        (0..100_000_u32).for_each(|at| chart.add(&at.into(), &(2 * at).into()));
        let json = chart.to_json();
        assert!((MAX_SAMPLES / 2..=MAX_SAMPLES + 1).contains(&chart.samples.len()));
        assert_eq!([&json["x"]["least"], &json["y"]["most"]], ["0", "199,998"]);
        assert_eq!(json["x"]["places"], json["y"]["places"]);

        chart.add(&500_u32.into(), &7_u8.into());
        assert_eq!(chart.to_json()["x"]["most"], "500");
    }
}
