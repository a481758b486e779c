//! A verdict as text for people, and as JSON for scripts.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;

use lifejump::analysis::{Analysis, CensusEntry, Fate, Limit};
use lifejump::{BigUint, Point};

use crate::text::{brief, shorten};

/// The text lists no more kinds of object than this; the JSON has them all.
const MAX_KINDS: usize = 40;

#[derive(serde::Serialize)]
pub struct Report<'a> {
    pattern: Cow<'a, str>,
    #[serde(flatten)]
    analysis: &'a Analysis,
    #[serde(skip)]
    claimed_period: Option<&'a BigUint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    period_confirmed: Option<bool>,
}

impl<'a> Report<'a> {
    pub fn new(
        pattern: &'a OsStr,
        analysis: &'a Analysis,
        claimed_period: Option<&'a BigUint>,
    ) -> Self {
        let period_confirmed = claimed_period.map(|period| analysis.confirms_period(period));
        Self { pattern: pattern.to_string_lossy(), analysis, claimed_period, period_confirmed }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let analysis = self.analysis;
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
        if let (Some(claimed), Some(false)) = (self.claimed_period, self.period_confirmed) {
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
    let rows = census.iter().take(MAX_KINDS).map(
        move |CensusEntry { apgcode, name, count, .. }| match name {
            Some(name) => format!("{count:>width$} {name} ({apgcode})"),
            None => format!("{count:>width$} {apgcode}"),
        },
    );
    let hidden = census.len().saturating_sub(MAX_KINDS);
    rows.chain((hidden > 0).then(|| format!("and {hidden} more kinds; --json lists them all")))
}
