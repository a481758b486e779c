//! A verdict as text for people, and as JSON for scripts.

use std::fmt;

use lifejump::analysis::{Analysis, CensusEntry, Fate, Limit, Total, Unresolved};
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
                Limit::Time => "time ran out; --patience, --timeout or -g looks further",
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

/// A total as text.
pub struct TotalReport<'a>(pub &'a Total);

impl fmt::Display for TotalReport<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(total) = self;
        let stopped = if total.is_cut_short { " (stopped early)" } else { "" };
        write!(f, "patterns    {}{stopped}", total.patterns)?;
        let (census, unresolved) = (total.census(), total.unresolved());
        let width = census.first().map_or(0, |(commonest, _)| commonest.count.to_string().len());
        for (index, (entry, samples)) in census.into_iter().enumerate() {
            let label = if index == 0 { "census" } else { "" };
            let row = format!("{}, as in {}", census_row(entry, width), samples[0]);
            write!(f, "\n{label:<11} {}", printable(&row))?;
        }
        if !unresolved.is_empty() {
            write!(f, "\nunresolved  {}", unresolved.len())?;
        }
        for Unresolved { pattern, reason, .. } in unresolved.iter().take(MAX_KINDS) {
            write!(f, "\n{:<11} {}", "", printable(&format!("{pattern}: {reason}")))?;
        }
        if unresolved.len() > MAX_KINDS {
            write!(
                f,
                "\n{:<11} and {} more; --json lists them all",
                "",
                unresolved.len() - MAX_KINDS
            )?;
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
