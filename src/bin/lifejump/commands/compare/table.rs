//! The standings as text, Markdown or JSON.

use serde_json::{Value, json};

use super::bisect::Mismatch;
use super::process::Setback;
use super::standings::{Entry, Record, Standings};
use crate::report::seconds;
use crate::text;

/// Each heading, and whether its column is aligned to the right.
const COLUMNS: [(&str, bool); 7] = [
    ("engine", false),
    ("time", true),
    ("relative", true),
    ("memory", true),
    ("population", true),
    ("digest", false),
    ("result", false),
];

/// Enough of a digest to tell by eye that two differ.
const DIGEST_DIGITS: usize = 12;

pub fn plain(standings: &Standings, mismatch: Option<&Mismatch>) -> String {
    let lines = aligned(rows(standings, text::printable)).map(|row| row.join("  "));
    let mut lines: Vec<_> = lines.map(|line| line.trim_end().to_owned()).collect();
    lines.push(String::new());
    lines.extend(verdict(standings, mismatch, text::printable));
    lines.join("\n")
}

pub fn markdown(standings: &Standings, mismatch: Option<&Mismatch>) -> String {
    let mut rows: Vec<_> = aligned(rows(standings, escape_markdown)).collect();
    let rule = std::array::from_fn(|column| {
        let dashes = "-".repeat(rows[0][column].len() - 1);
        if COLUMNS[column].1 { format!("{dashes}:") } else { format!(":{dashes}") }
    });
    rows.insert(1, rule);
    let table: Vec<_> = rows.iter().map(|row| format!("| {} |", row.join(" | "))).collect();
    let verdict = verdict(standings, mismatch, escape_markdown);
    format!("{}\n\n{}", table.join("\n"), verdict.join("\n\n"))
}

pub fn json(standings: &Standings, mismatch: Option<&Mismatch>) -> Value {
    let engine = |entry: &Entry| {
        let record = entry.outcome.as_ref().ok();
        let answer = record.map(|record| &standings.answers[record.answer]);
        json!({
            "name": entry.contender.name,
            "status": status(standings, entry).replace(' ', "-"),
            "seconds": record.map(|record| seconds(record.median())),
            "runs": record.map(|record| record.times.iter().copied().map(seconds).collect::<Vec<_>>()),
            "relative": record.and_then(|record| relative(standings, record)),
            "peak_memory": record.and_then(|record| record.memory),
            "population": answer.map(|answer| answer.population.to_string()),
            "digest": answer.map(|answer| answer.digest.to_string()),
            "engine": record.and_then(|record| record.used.as_ref()),
            "error": failure(entry),
        })
    };
    json!({
        "agree": standings.agree(),
        "generation": standings.generation.to_string(),
        "engines": standings.entries.iter().map(engine).collect::<Vec<_>>(),
        "mismatch": mismatch.map(|mismatch| json!({
            "generation": mismatch.generation.to_string(),
            "last_agreed": mismatch.last_agreed.as_ref().map(ToString::to_string),
            "exact": mismatch.exact,
            "x": mismatch.cell.x.to_string(),
            "y": mismatch.cell.y.to_string(),
            "alive_in": mismatch.alive_in,
            "dead_in": mismatch.dead_in,
        })),
    })
}

fn status(standings: &Standings, entry: &Entry) -> &'static str {
    let usual = standings.reference().map(|(_, record)| record.answer);
    match &entry.outcome {
        Err(Setback::TimedOut) => "timed out",
        Err(Setback::Failed(_)) => "failed",
        Ok(_) if standings.finished().count() == 1 => "alone",
        Ok(record) if Some(record.answer) == usual && standings.votes(record.answer) > 1 => {
            "agrees"
        }
        Ok(_) => "differs",
    }
}

fn failure<'a>(entry: &'a Entry) -> Option<&'a str> {
    if let Err(Setback::Failed(why)) = &entry.outcome { Some(why) } else { None }
}

/// How many times as long as the fastest engine this one took.
fn relative(standings: &Standings, record: &Record) -> Option<f64> {
    let times = standings.finished().map(|(_, record)| record.median());
    let fastest = times.filter(|time| !time.is_zero()).min()?;
    Some((record.median().div_duration_f64(fastest) * 100.0).round() / 100.0)
}

/// The headings and a row for each engine. `quote` makes a user's text safe.
fn rows(standings: &Standings, quote: fn(&str) -> String) -> Vec<[String; 7]> {
    let row = |entry: &Entry| {
        let (mut name, status) = (quote(&entry.contender.name), status(standings, entry));
        let Ok(record) = &entry.outcome else {
            return [&name, "-", "-", "-", "-", "-", status].map(String::from);
        };
        if let Some(used) = record.used.as_ref().filter(|used| !name.starts_with(*used)) {
            name = format!("{name} (as {used})");
        }
        let mut time = format!("{:.3} s", record.median().as_secs_f64());
        if let [shortest, .., longest] = record.times[..] {
            time += &format!(" ({:.3}-{:.3})", shortest.as_secs_f64(), longest.as_secs_f64());
        }
        let answer = &standings.answers[record.answer];
        [
            name,
            time,
            relative(standings, record).map_or("-".into(), |times| format!("{times:.2}x")),
            record.memory.map_or("-".into(), text::bytes),
            text::shorten(&answer.population),
            format!("{:.DIGEST_DIGITS$}", answer.digest),
            status.into(),
        ]
    };
    let headings = COLUMNS.map(|(heading, _)| heading.to_owned());
    std::iter::once(headings).chain(standings.entries.iter().map(row)).collect()
}

fn aligned(rows: Vec<[String; 7]>) -> impl Iterator<Item = [String; 7]> {
    let widths: [usize; 7] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    rows.into_iter().map(move |row| {
        std::array::from_fn(|column| {
            let (cell, width) = (&row[column], widths[column]);
            if COLUMNS[column].1 { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
        })
    })
}

/// The sentences below the table.
fn verdict(
    standings: &Standings,
    mismatch: Option<&Mismatch>,
    quote: fn(&str) -> String,
) -> Vec<String> {
    let failed = |entry: &Entry| {
        Some(format!("{} failed: {}", quote(&entry.contender.name), quote(failure(entry)?)))
    };
    let mut lines: Vec<_> = standings.entries.iter().filter_map(failed).collect();
    let (finished, all) = (standings.finished().count(), standings.entries.len());
    let at = format!("at generation {}", text::shorten(&standings.generation));
    lines.push(match mismatch {
        Some(Mismatch { generation, exact, cell, alive_in, dead_in, .. }) => {
            let (alive_in, dead_in) = (quote(alive_in), quote(dead_in));
            let when = if *exact { "first at" } else { "already at" };
            format!(
                "The engines differ, {when} generation {generation}: \
                 the cell {cell} is alive in {alive_in} and dead in {dead_in}."
            )
        }
        None if finished < 2 => "Nothing was compared: fewer than two engines finished.".into(),
        None if finished < all => {
            format!("{finished} of {all} engines finished, and they agree {at}.")
        }
        None => format!("All {all} engines agree {at}."),
    });
    lines
}

fn escape_markdown(text: &str) -> String {
    let mut safe = String::new();
    for character in text::printable(text).chars() {
        if r"\`*_[]<>|&#~!$".contains(character) {
            safe.push('\\');
        }
        safe.push(character);
    }
    safe
}
