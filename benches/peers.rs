//! Prints the tables of `docs/performance.md`: lifejump beside other engines, on the patterns of
//! `workloads.tsv`. Each row is one `lifejump compare`, so every engine is timed in the same way and
//! counts only if it arrives at the manifest's cells.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use serde_json::Value;
use sha2::{Digest, Sha256};

const MANIFEST: &str = include_str!("workloads.tsv");

/// Loads, advances and saves with lifelib. One layer is its Hashlife, and -1 its StreamLife.
const LIFELIB: &str = "import sys, lifelib; _, layers, source, count, target = sys.argv; \
    tree = lifelib.load_rules('b3s23').lifetree(n_layers=int(layers), memory=8000); \
    tree.load(source).advance(int(count)).save(target)";

#[derive(Parser)]
struct Args {
    /// Only the workloads whose names start so
    names: Vec<String>,
    /// The long jobs, each of which takes Golly about half a minute, instead of the short ones
    #[arg(long)]
    long: bool,
    /// Golly's Patterns folder
    #[arg(long, default_value = "/usr/share/golly/Patterns")]
    golly: PathBuf,
    /// A folder with the patterns that Golly does not ship. Without it their rows are left out
    #[arg(long)]
    more: Option<PathBuf>,
    /// A Python that has python-lifelib
    #[arg(long, value_name = "PYTHON")]
    lifelib: Option<String>,
    /// The gol_engines_cli program
    #[arg(long)]
    gol_engines: Option<String>,
    /// The median of this many runs of each engine counts
    #[arg(long, default_value = "1")]
    runs: String,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

struct Workload<'a> {
    name: &'a str,
    is_long: bool,
    /// `golly`, `more`, or `built-in` for a PATTERN that is no file.
    source: &'a str,
    file: &'a str,
    /// Of the file's content, unpacked.
    sha256: &'a str,
    log2: &'a str,
    /// Whether the peers do better with StreamLife, which Golly lacks.
    streams: bool,
    digest: &'a str,
}

fn workloads() -> impl Iterator<Item = Result<Workload<'static>>> {
    MANIFEST.lines().filter(|line| !line.starts_with('#')).skip(1).map(|line| {
        let [name, length, source, file, sha256, log2, peers, digest] =
            line.split('\t').collect::<Vec<_>>()[..]
        else {
            bail!("the manifest's line {line:?} does not have eight columns");
        };
        let (is_long, streams) = (length == "long", peers == "stream");
        Ok(Workload { name, is_long, source, file, sha256, log2, streams, digest })
    })
}

/// The PATTERN for a workload, unless its folder was not given.
fn locate(workload: &Workload, args: &Args) -> Result<Option<PathBuf>> {
    let path = match (workload.source, &args.more) {
        ("built-in", _) => return Ok(Some(workload.file.into())),
        ("golly", _) => args.golly.join(workload.file),
        (_, Some(folder)) => folder.join(workload.file),
        (_, None) => return Ok(None),
    };
    let mut content = std::fs::read(&path).with_context(|| path.display().to_string())?;
    if path.extension().is_some_and(|ending| ending == "gz") {
        let packed = std::mem::take(&mut content);
        flate2::read::MultiGzDecoder::new(&packed[..]).read_to_end(&mut content)?;
    }
    let found: String = Sha256::digest(&content).iter().map(|byte| format!("{byte:02x}")).collect();
    ensure!(found == workload.sha256, "{} is not the file in the manifest", path.display());
    Ok(Some(path))
}

/// The engines of the table's columns, each with its seconds and peak MiB if it found the right cells.
fn race(workload: &Workload, pattern: &Path, args: &Args) -> Result<[Option<(f64, f64)>; 5]> {
    let mut compare = Command::new(env!("CARGO_BIN_EXE_lifejump"));
    compare.arg("compare").arg(pattern).args(["-g", &format!("2^{}", workload.log2)]);
    compare.args(["--runs", &args.runs, "--timeout", "120s", "--memory", "8GiB", "--json"]);
    compare
        .args(["--engines", if workload.streams { "auto,auto:1" } else { "auto,auto:1,bgolly" }]);
    let (layers, algorithm) =
        if workload.streams { ("-1", "streamlife-st") } else { ("1", "hashlife-st") };
    if let Some(python) = &args.lifelib {
        let command = shlex::try_join([python, "-c", LIFELIB, layers])?;
        compare
            .args(["--with", &format!("lifelib={command} {{input}} {{generations}} {{output}}")]);
    }
    if let Some(program) = &args.gol_engines {
        let command = shlex::try_join([program, "update", "-m", "2", "-e", algorithm])?;
        compare.args([
            "--with",
            &format!("gol_engines={command} {{input}} -o {{output}} -g {{log2}}"),
        ]);
    }
    let output = compare.output()?;
    let report: Value = serde_json::from_slice(&output.stdout)
        .with_context(|| String::from_utf8_lossy(&output.stderr).into_owned())?;
    let engines = report["engines"].as_array().context("compare names no engines")?;
    for own in &engines[..2] {
        ensure!(own["digest"] == workload.digest, "lifejump's result is not the manifest's: {own}");
    }
    Ok(["auto", "auto:1", "bgolly", "lifelib", "gol_engines"].map(|name| {
        let engine =
            engines.iter().find(|it| it["name"] == name && it["digest"] == workload.digest)?;
        Some((engine["seconds"].as_f64()?, engine["peak_memory"].as_f64()? / f64::from(1 << 20)))
    }))
}

fn print_table(args: &Args) -> Result<()> {
    let is_shown = [true, true, true, args.lifelib.is_some(), args.gol_engines.is_some()];
    let shown = |cells: [String; 5]| {
        let cells = cells.into_iter().zip(is_shown).filter(|it| it.1).map(|it| it.0);
        cells.collect::<Vec<_>>().join(" | ")
    };
    let engines =
        ["lifejump", "on one thread", "Golly", "lifelib", "gol_engines"].map(String::from);
    println!("| pattern | generations | {} | times the fastest | on one thread |", shown(engines));
    println!("{}|", "|---".repeat(4 + is_shown.into_iter().filter(|&it| it).count()));
    let mut ratios = Vec::new();
    for workload in workloads() {
        let workload = workload?;
        let is_wanted =
            args.names.is_empty() || args.names.iter().any(|name| workload.name.starts_with(name));
        let pattern = if is_wanted && workload.is_long == args.long {
            locate(&workload, args)?
        } else {
            None
        };
        let Some(pattern) = pattern else { continue };
        let results = race(&workload, &pattern, args).context(workload.name)?;
        let least = |part: fn((f64, f64)) -> f64| {
            results[2..].iter().flatten().map(|&it| part(it)).reduce(f64::min)
        };
        let ours = results[0].zip(results[1]).zip(least(|it| it.0).zip(least(|it| it.1)));
        let ratio = ours.map(|((all, one), (seconds, memory))| {
            [seconds / all.0, seconds / one.0, all.1 / memory]
        });
        let cells = results
            .map(|it| it.map_or("-".into(), |(seconds, mib)| format!("{seconds:.2} / {mib:.0}")));
        let speeds = ratio.map_or("- | -".into(), |[all, one, _]| format!("{all:.1} | {one:.1}"));
        let mark = if workload.streams { "†" } else { "" };
        println!("| {}{mark} | 2^{} | {} | {speeds} |", workload.name, workload.log2, shown(cells));
        ratios.extend(ratio);
    }
    ensure!(!ratios.is_empty(), "no peer ran any workload");
    let [all, one, memory] = [0, 1, 2].map(|column| {
        (ratios.iter().map(|it| it[column].ln()).sum::<f64>() / ratios.len() as f64).exp()
    });
    println!(
        "\nGeometric means: {all:.1} times the fastest peer, {one:.1} on one thread, in {memory:.2} of the memory of the leanest."
    );
    Ok(())
}

fn main() -> ExitCode {
    print_table(&Args::parse()).map_or_else(
        |error| {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
