//! A verdict as text for people, and as JSON for scripts.

use std::fmt;

use lifejump::analysis::{Analysis, CensusEntry, Fate, Limit, Searched};
use lifejump::{BigUint, Point};
use serde_json::{Map, Value, json};

use crate::text::{brief, shorten};

/// The text lists no more kinds of object than this; the JSON has them all.
const MOST_KINDS: usize = 40;

pub struct Report {
    pub pattern: String,
    pub analysis: Analysis,
    pub claimed_period: Option<BigUint>,
}

impl Report {
    /// Keys that do not apply are left out. Integers that can be huge are strings.
    pub fn json(&self) -> Value {
        let analysis = &self.analysis;
        let growth = analysis.growth.as_ref().map(|growth| {
            json!({"cells": digits(&growth.cells), "per": digits(&growth.per), "from": digits(&growth.from)})
        });
        let entries = [
            ("pattern", Some(self.pattern.as_str().into())),
            ("fate", Some(analysis.fate.to_string().into())),
            ("proven", Some(analysis.proven.into())),
            ("lifespan", analysis.lifespan.as_ref().map(digits)),
            ("period", analysis.period.as_ref().map(digits)),
            ("period_confirmed", self.is_claim_confirmed().map(Value::from)),
            ("dx", analysis.displacement.as_ref().map(|by| digits(&by.x))),
            ("dy", analysis.displacement.as_ref().map(|by| digits(&by.y))),
            ("speed", analysis.speed().map(Value::from)),
            ("population", Some(digits(&analysis.population))),
            ("growth", growth),
            ("census", analysis.census.as_deref().map(census_json)),
            ("emits", analysis.emits.as_deref().map(census_json)),
            ("searched", analysis.searched.as_ref().map(searched_json)),
        ];
        let present = entries.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
        present.collect::<Map<_, _>>().into()
    }

    /// Whether the pattern, once in its cycle, comes back after `--period` generations.
    fn is_claim_confirmed(&self) -> Option<bool> {
        let (claimed, Analysis { fate, period, .. }) =
            (self.claimed_period.as_ref()?, &self.analysis);
        let period = period.as_ref().filter(|_| *fate != Fate::LinearGrowth);
        Some(period.is_some_and(|period| claimed % period == BigUint::ZERO))
    }
}

fn digits(integer: &impl ToString) -> Value {
    integer.to_string().into()
}

fn census_json(census: &[CensusEntry]) -> Value {
    let entry =
        |it: &CensusEntry| json!({"apgcode": it.apgcode, "name": it.name, "count": it.count});
    census.iter().map(entry).collect()
}

fn searched_json(searched: &Searched) -> Value {
    let trend = searched.trend.as_ref().map(|trend| {
        let exponent = (trend.exponent * 100.0).round() / 100.0 + 0.0;
        json!({"from": digits(&trend.from), "population": digits(&trend.population), "exponent": exponent})
    });
    let (generation, limit) = (digits(&searched.generation), searched.limit.to_string());
    json!({"generation": generation, "limit": limit, "trend": trend})
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let analysis = &self.analysis;
        let proof = match (analysis.fate, analysis.proven) {
            (Fate::Unknown, _) => "",
            (_, true) => " (proven)",
            (_, false) => " (not proven)",
        };
        write!(f, "fate        {}{proof}", analysis.fate)?;
        let mut line = |label: &str, value: String| write!(f, "\n{label:<11} {value}");
        if let Some(lifespan) = &analysis.lifespan {
            line("lifespan", shorten(lifespan))?;
        }
        if let Some(period) = analysis.period.as_ref().filter(|_| analysis.fate != Fate::StillLife)
        {
            line("period", shorten(period))?;
        }
        if let (Some(claimed), Some(false)) = (&self.claimed_period, self.is_claim_confirmed()) {
            line("claimed", format!("period {} is not confirmed", shorten(claimed)))?;
        }
        if let (Some(speed), Some(Point { x, y, .. })) = (analysis.speed(), &analysis.displacement)
        {
            line("speed", format!("{speed}, moving ({},{}) in each period", brief(x), brief(y)))?;
        }
        match &analysis.growth {
            None => line("population", shorten(&analysis.population))?,
            Some(growth) => {
                let [population, from, cells, per] =
                    [&analysis.population, &growth.from, &growth.cells, &growth.per].map(shorten);
                line("population", format!("{population} at generation {from}"))?;
                line("growth", format!("+{cells} every {per} generations from then on"))?;
            }
        }
        for (label, census) in [("census", &analysis.census), ("emits", &analysis.emits)] {
            for (index, row) in census_rows(census.as_deref().unwrap_or_default()).enumerate() {
                line(if index == 0 { label } else { "" }, row)?;
            }
        }
        if let Some(searched) = &analysis.searched {
            let more = match searched.limit {
                Limit::Time => "time ran out; --timeout or -g looks further",
                Limit::Memory => "memory ran out; see --memory",
                _ => "a larger -g looks further",
            };
            line("searched", format!("to generation {} ({more})", shorten(&searched.generation)))?;
            if let Some(trend) = searched.trend.as_ref().filter(|_| analysis.growth.is_none()) {
                let (population, from) = (shorten(&trend.population), shorten(&trend.from));
                let like = format!("like time^{:.2}", trend.exponent);
                line("trend", format!("{like}, from {population} at generation {from}"))?;
            }
        }
        Ok(())
    }
}

fn census_rows(census: &[CensusEntry]) -> impl Iterator<Item = String> {
    let width = census.first().map_or(0, |commonest| commonest.count.to_string().len());
    let rows =
        census.iter().take(MOST_KINDS).map(move |CensusEntry { apgcode, name, count, .. }| {
            match name {
                Some(name) => format!("{count:>width$} {name} ({apgcode})"),
                None => format!("{count:>width$} {apgcode}"),
            }
        });
    let hidden = census.len().saturating_sub(MOST_KINDS);
    rows.chain((hidden > 0).then(|| format!("and {hidden} more kinds; --json lists them all")))
}
