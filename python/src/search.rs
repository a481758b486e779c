//! Soup searches, for `lifejump/_census.py`. A total crosses as the JSON of `analyze --total`.

use std::time::Duration;

use lifejump::analysis::{Analyzer, Total};
use lifejump::{BigInt, Limits, Settings, Universe, fs};
use pyo3::prelude::*;

use crate::errors::{Failure, Result, refusal, with_keywords};
use crate::files::{RuleName, World};
use crate::job::{Job, Memory};
use crate::values;

/// The patterns of a search.
#[derive(FromPyObject)]
pub enum Names {
    /// What comes before each seed, the first seed, the step and the number of seeds.
    Range(String, i128, i128, u64),
    List(Vec<String>),
}

impl Names {
    fn each(&self) -> Box<dyn Iterator<Item = String> + Send + '_> {
        match self {
            Self::Range(before, first, step, count) => Box::new(
                (0..*count).map(move |n| format!("{before}{}", first + step * i128::from(n))),
            ),
            Self::List(names) => Box::new(names.iter().cloned()),
        }
    }
}

fn parse(json: &str) -> Result<Total> {
    serde_json::from_str(json).map_err(|error| refusal(format!("this is no census: {error}")))
}

fn to_json(total: &Total) -> Result<String> {
    serde_json::to_string(total).map_err(refusal)
}

/// The sum of some totals.
#[pyfunction(name = "_merge")]
pub fn merge(totals: Vec<String>) -> Result<String> {
    let mut sum = Total::default();
    totals.iter().try_for_each(|json| Ok::<_, Failure>(sum.merge(parse(json)?)?))?;
    to_json(&sum)
}

/// The total of `names`. `example` is read first, so that a bad rule or symmetry raises.
#[pyfunction(name = "_search")]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn search(
    py: Python<'_>,
    names: Names,
    example: &str,
    rule: Option<RuleName>,
    generations: Option<BigInt>,
    patience: Option<f64>,
    memory: Option<Memory>,
    timeout: Option<f64>,
    threads: Option<BigInt>,
) -> Result<String> {
    let patience = patience.map(Duration::try_from_secs_f64).transpose();
    let patience =
        patience.map_err(|_| refusal("patience is a number of seconds, and not negative"))?;
    let mut analyzer = Analyzer::new();
    if patience.is_some() || generations.is_some() {
        analyzer = analyzer.patience(patience);
    }
    if let Some(generations) = generations {
        analyzer = analyzer.generations(values::generations(generations)?);
    }
    let (world, mut job) =
        (World { rule, ..World::default() }, Job::limited(py, memory, timeout, threads)?);
    let threads = job.threads;
    job.run_once(|turn| {
        let reading = world.options(&turn.limits).rule_folder(".");
        fs::parse(example, &reading)?;
        let load = |name: &String, part: &Limits| {
            let document = fs::parse(name, &reading.clone().limits(part.clone()));
            let document =
                document.map_err(|it| lifejump::Error::Unsupported(with_keywords(it)))?;
            let settings = Settings::new().threads(1).limits(part.clone());
            Ok::<_, lifejump::Error>(Universe::from_document(document)?.with_settings(settings))
        };
        let mut total = Total::default();
        analyzer.add_each(&mut total, names.each(), threads, &turn.limits, load, |_| ())?;
        to_json(&total)
    })
}
