//! A verdict as text for people, and as JSON for scripts.

use std::fmt;

use lifejump::analysis::{Analysis, CensusEntry, Fate, Limit, Total};
use lifejump::{BigUint, Point};

use crate::text::{brief, place, printable, shorten};

/// The text lists no more kinds of object than this; the JSON has them all.
const MAX_KINDS: usize = 40;

#[derive(serde::Serialize)]
pub struct Report<'a> {
    pattern: String,
    #[serde(flatten)]
    analysis: &'a Analysis,
    #[serde(skip)]
    claimed_period: Option<&'a BigUint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    period_confirmed: Option<bool>,
}

impl<'a> Report<'a> {
    pub fn new(
        pattern: String,
        analysis: &'a Analysis,
        claimed_period: Option<&'a BigUint>,
    ) -> Self {
        let period_confirmed = claimed_period.map(|period| analysis.confirms_period(period));
        Self { pattern, analysis, claimed_period, period_confirmed }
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
        if let Some(background) = analysis.background {
            line(
                "background",
                format!("{background}; all this is about the cells that differ from it"),
            )?;
        }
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
        if let Some(phases) = &analysis.phases {
            let [least, greatest] = [&phases.min_population, &phases.max_population].map(shorten);
            line(
                "phases",
                format!("{least} to {greatest} cells, within {}", place(&phases.bounds)),
            )?;
            line("heat", ((phases.heat * 100.0).round() / 100.0).to_string())?;
        }
        if let Some(identity) = &analysis.identity {
            if let Some(rotor) = &identity.rotor {
                line(
                    "rotor",
                    format!(
                        "{} cells, and a stator of {}",
                        shorten(&rotor.cells),
                        shorten(&rotor.stator)
                    ),
                )?;
                line(
                    "volatility",
                    format!("{:.3}, strictly {:.3}", rotor.volatility(), rotor.strict_volatility()),
                )?;
            }
            if let Some(modulus) = identity.modulus.filter(|_| analysis.fate != Fate::StillLife) {
                line("mod", shorten(&modulus.into()))?;
            }
            identity.symmetry.iter().try_for_each(|name| line("symmetry", name.clone()))?;
            identity.rules.iter().try_for_each(|[least, greatest]| {
                line("rules", format!("{least} to {greatest}"))
            })?;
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
    let rows = census.iter().take(MAX_KINDS).map(move |entry| census_row(entry, width));
    let hidden = census.len().saturating_sub(MAX_KINDS);
    rows.chain((hidden > 0).then(|| format!("and {hidden} more kinds; --json lists them all")))
}

#[derive(serde::Serialize)]
pub struct TotalReport<'a> {
    patterns: u64,
    complete: bool,
    without_census: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    first_without_census: Option<&'a str>,
    census: Vec<Sampled<'a>>,
}

#[derive(serde::Serialize)]
struct Sampled<'a> {
    #[serde(flatten)]
    entry: &'a CensusEntry,
    sample: &'a str,
}

impl<'a> TotalReport<'a> {
    pub fn new(total: &'a Total, complete: bool) -> Self {
        let census =
            total.census().into_iter().map(|(entry, sample)| Sampled { entry, sample }).collect();
        let (Total { patterns, without_census, .. }, first_without_census) =
            (total, total.first_without_census.as_deref());
        Self {
            patterns: *patterns,
            complete,
            without_census: *without_census,
            first_without_census,
            census,
        }
    }
}

impl fmt::Display for TotalReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "patterns    {}{}",
            self.patterns,
            if self.complete { "" } else { " (stopped early)" }
        )?;
        if let Some(first) = self.first_without_census {
            write!(f, "\nno census   {}, such as {}", self.without_census, printable(first))?;
        }
        let width =
            self.census.first().map_or(0, |commonest| commonest.entry.count.to_string().len());
        for (index, Sampled { entry, sample }) in self.census.iter().enumerate() {
            let label = if index == 0 { "census" } else { "" };
            write!(f, "\n{label:<11} {}, as in {}", census_row(entry, width), printable(sample))?;
        }
        Ok(())
    }
}

fn census_row(CensusEntry { apgcode, name, count, .. }: &CensusEntry, width: usize) -> String {
    match name {
        Some(name) => format!("{count:>width$} {name} ({apgcode})"),
        None => format!("{count:>width$} {apgcode}"),
    }
}
