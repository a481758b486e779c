//! The results as text, Markdown or JSON.

use comfy_table::{CellAlignment, Table, presets};
use serde_json::{Value, json};

use super::process::Failure;
use super::results::{Entry, Mismatch, Record, Results, different};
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

pub fn plain(results: &Results) -> String {
    let mut table = table(rows(results, text::printable));
    table.load_style(presets::NOTHING);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    format!("{}\n\n{}", table.trim_fmt(), verdict(results, text::printable).join("\n"))
}

pub fn markdown(results: &Results) -> String {
    // The crate's own rule below a header does not say how the columns are aligned.
    let rule = COLUMNS.map(|(_, right)| if right { "---:" } else { ":---" }.into());
    let mut table = table([rule].into_iter().chain(rows(results, escape_markdown)));
    table.load_style(presets::ASCII_MARKDOWN.header_separator(comfy_table::LineStyle::none()));
    format!("{table}\n\n{}", verdict(results, escape_markdown).join("\n\n"))
}

fn table(rows: impl Iterator<Item = [String; 7]>) -> Table {
    let mut table = Table::new();
    table.set_header(COLUMNS.map(|(heading, _)| heading)).add_rows(rows);
    let right = table.column_iter_mut().filter(|column| COLUMNS[column.index].1);
    right.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table
}

pub fn json(results: &Results) -> Value {
    let engine = |entry: &Entry| {
        let record = entry.outcome.as_ref().ok();
        let answer = record.map(|record| &results.answers[record.answer]);
        json!({
            "name": entry.spec.name,
            "status": status(results, entry).replace(' ', "-"),
            "seconds": record.map(|record| seconds(record.median())),
            "runs": record.map(|record| record.times.iter().copied().map(seconds).collect::<Vec<_>>()),
            "relative": record.and_then(|record| relative(results, record)),
            "peak_memory": record.and_then(|record| record.memory),
            "population": answer.map(|answer| answer.population.to_string()),
            "digest": answer.map(|answer| answer.digest.to_string()),
            "engine": record.and_then(|record| record.used.as_ref()),
            "error": failure(entry),
        })
    };
    json!({
        "agree": results.agree(),
        "generation": results.generation.to_string(),
        "engines": results.entries.iter().map(engine).collect::<Vec<_>>(),
        "mismatch": results.mismatch.as_ref().map(|mismatch| json!({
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

fn status(results: &Results, entry: &Entry) -> &'static str {
    let usual = results.reference().map(|(_, record)| record.answer);
    match &entry.outcome {
        Err(Failure::TimedOut) => "timed out",
        Err(Failure::Error(_)) => "failed",
        Ok(_) if results.finished().count() == 1 => "alone",
        Ok(record) if Some(record.answer) == usual && results.votes(record.answer) > 1 => "agrees",
        Ok(_) => "differs",
    }
}

fn failure<'a>(entry: &'a Entry) -> Option<&'a str> {
    if let Err(Failure::Error(why)) = &entry.outcome { Some(why) } else { None }
}

/// How many times as long as the fastest engine this one took.
fn relative(results: &Results, record: &Record) -> Option<f64> {
    let times = results.finished().map(|(_, record)| record.median());
    let fastest = times.filter(|time| !time.is_zero()).min()?;
    Some((record.median().div_duration_f64(fastest) * 100.0).round() / 100.0)
}

/// A row for each engine. `quote` makes a user's text safe.
fn rows(results: &Results, quote: fn(&str) -> String) -> impl Iterator<Item = [String; 7]> {
    results.entries.iter().map(move |entry| {
        let (mut name, status) = (quote(&entry.spec.name), status(results, entry));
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
        let answer = &results.answers[record.answer];
        [
            name,
            time,
            relative(results, record).map_or("-".into(), |times| format!("{times:.2}x")),
            record.memory.map_or("-".into(), text::bytes),
            text::shorten(&answer.population),
            format!("{:.DIGEST_DIGITS$}", answer.digest),
            status.into(),
        ]
    })
}

/// The sentences below the table.
fn verdict(results: &Results, quote: fn(&str) -> String) -> Vec<String> {
    let failed = |entry: &Entry| {
        Some(format!("{} failed: {}", quote(&entry.spec.name), quote(failure(entry)?)))
    };
    let mut lines: Vec<_> = results.entries.iter().filter_map(failed).collect();
    let specs = || results.entries.iter().map(|entry| entry.spec);
    lines.extend(
        specs().filter_map(|spec| Some(format!("Counted once: {}.", quote(&spec.repetition()?)))),
    );
    let (finished, all) = (different(results.finished().map(|(spec, _)| spec)), different(specs()));
    let at = format!("at generation {}", text::shorten(&results.generation));
    lines.push(match &results.mismatch {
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
