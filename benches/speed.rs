//! Where the time goes, part by part. Compare figures within one run: machines differ.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput};
use lifejump::format::{self, Format, Metadata, ReadOptions};
use lifejump::{BigUint, Engine, Grid, Kernel, Limits, Pattern, Rule, Settings, Universe, direct};

const GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4bobo$\
                   10bo5bo7bo$11bo3bo$12b2o!";

fn soup(side: u64) -> Pattern {
    Pattern::soup(side, side, 1, 0.4).expect("the soup fits in memory")
}

fn pattern(rle: &str) -> Pattern {
    rle.parse().expect("the RLE is valid")
}

/// Times one run of a fresh universe, so that nothing is remembered from the last.
fn run(bencher: &mut criterion::Bencher<'_>, start: &Universe, generations: &BigUint) {
    let advance = |universe: &mut Universe| universe.advance(generations.clone()).expect("it fits");
    bencher.iter_batched_ref(|| start.try_fork().unwrap(), advance, BatchSize::LargeInput);
}

/// A young soup never repeats a square, so most of its time is the base case's.
fn kernel(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel");
    group.throughput(Throughput::Elements(512 * 512 * 64));
    let rules = [
        ("life", "B3/S23"),
        ("highlife", "B36/S23"),
        ("isotropic", "B2in3-q4cz5ky/S2-n3-e4ijtw5r6c7e"),
        ("star-wars", "345/2/4"),
    ];
    for (name, rule) in rules {
        for kernel in Kernel::available() {
            let settings = Settings::new().engine(Engine::Hashlife).kernel(kernel).threads(1);
            let rule = rule.parse().expect("the rule is valid");
            let start = Universe::new(soup(512)).with_rule(rule).with_settings(settings);
            group.bench_function(format!("{name}/{kernel}"), |b| run(b, &start, &64u8.into()));
        }
    }
}

/// What a search over rules pays for each: from its text to its first generation.
fn new_rule(criterion: &mut Criterion) {
    let glider = pattern("bo$2bo$3o!");
    criterion.bench_function("new-rule", |b| {
        b.iter(|| {
            let rule = black_box("B2in3-q4cz5ky/S2-n3-e4ijtw5r6c7e").parse().expect("it is valid");
            Universe::new(glider.clone()).with_rule(rule).advance(1u8).expect("it fits");
        });
    });
}

fn store(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("store");
    let large = soup(4096);
    group.throughput(Throughput::Elements(128 * 128));
    group.bench_function("insert", |b| b.iter(|| large.clone()));
    group.bench_function("count", |b| b.iter(|| large.population()));

    // A deep tree of a few leaves: nearly all of this jump is the solver's batched lookups.
    let field = pattern(GUN).tile(40u8, 1u8, (1001, 0)).expect("it fits");
    let start =
        Universe::new(field).with_settings(Settings::new().engine(Engine::Hashlife).threads(1));
    let (mut counted, generations) = (start.try_fork().unwrap(), BigUint::from(1u8) << 20u8);
    counted.advance(generations.clone()).expect("it fits");
    group.throughput(Throughput::Elements(counted.stats().lookups));
    group.bench_function("lookups", |b| run(b, &start, &generations));

    group.throughput(Throughput::Elements(512 * 512 * 1024));
    for (name, limit) in [("uncapped", usize::MAX), ("collecting", 1 << 20)] {
        let start = Universe::new(soup(512))
            .with_settings(Settings::new().engine(Engine::Hashlife).limits(Limits::new(limit)));
        group.bench_function(name, |b| run(b, &start, &1024u16.into()));
    }
}

fn jumps(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("jump");
    let power = |base: u8, exponent| BigUint::from(base).pow(exponent);
    let workloads = [
        ("gun-10^100", pattern(GUN), power(10, 100)),
        ("gun-2^10000", pattern(GUN), power(2, 10_000)),
        ("acorn-2^13", pattern("bo$3bo$2o2b3o!"), power(2, 13)),
        ("soup-2^11", soup(1024), power(2, 11)),
    ];
    for (name, pattern, generations) in workloads {
        for (threads, label) in [(1, "one-thread"), (0, "all-threads")] {
            let settings = Settings::new().threads(threads);
            let start = Universe::new(pattern.clone()).with_settings(settings);
            group.bench_function(format!("{name}/{label}"), |b| run(b, &start, &generations));
        }
    }
}

/// Two long streams of gliders that pass each other, at irregular distances.
fn streams(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("streams");
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    let stream = |way: i64, seed: i64| {
        let behind = (0..1000).scan(0, move |at, n| {
            *at += 12 + n * n * seed % 1009 % 37;
            Some(*at)
        });
        behind.flat_map(move |at| glider.map(|(x, y)| (way * (x - at), way * (y - at - 45))))
    };
    let opposed = Pattern::from_cells(stream(1, 5).chain(stream(-1, 11))).expect("it fits");
    for engine in [Engine::Hashlife, Engine::Stream, Engine::Auto] {
        let start = Universe::new(opposed.clone()).with_settings(Settings::new().engine(engine));
        group.bench_function(engine.to_string(), |b| run(b, &start, &(1u32 << 17).into()));
    }
}

fn tiles(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("tiles");
    for engine in [Engine::Hashlife, Engine::Tiles, Engine::Auto] {
        let settings = Settings::new().engine(engine);
        let start = Universe::new(soup(512)).with_settings(settings.clone());
        group.bench_function(format!("soup/{engine}"), |b| run(b, &start, &512u16.into()));

        let start = Universe::new(pattern("bo$3bo$2o2b3o!")).with_settings(settings);
        let sample = |acorn: &mut Universe| acorn.series(0..2000u32).count();
        group.bench_function(format!("series/{engine}"), |b| {
            b.iter_batched_ref(|| start.try_fork().unwrap(), sample, BatchSize::LargeInput);
        });
    }
}

fn steppers(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("direct");
    let (small, life, plane) = (soup(128), Rule::life(), Grid::plane());
    group.bench_function("sparse", |b| b.iter(|| direct::advance(&small, &life, &plane, 100)));

    let torus = Grid::torus(1000, 1000).expect("the size is valid");
    let start = Universe::new(soup(1000)).with_grid(torus).expect("the soup fits");
    let start = start.with_settings(Settings::new().engine(Engine::Direct));
    group.bench_function("dense", |b| run(b, &start, &100u8.into()));
}

/// A majority vote keeps a soup alive and changing for some time, at any range and in any shape.
fn ranges(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ranges");
    group.throughput(Throughput::Elements(1000 * 1000 * 4));
    let rules = [
        ("square-5", "R5,C0,M1,S49..121,B49..121,NM"),
        ("square-100", "R100,C0,M1,S16160..40401,B16160..40401,NM"),
        ("diamond-100", "R100,C0,M1,S8080..20201,B8080..20201,NN"),
        ("circle-20", "R20,C0,M1,S525..1300,B525..1300,NC"),
    ];
    for (name, rule) in rules {
        let start = Universe::new(soup(1000)).with_rule(rule.parse().expect("the rule is valid"));
        let start = start.with_settings(Settings::new().engine(Engine::Tiles).threads(1));
        group.bench_function(name, |b| run(b, &start, &4u8.into()));
    }
}

fn files(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("file");
    let large = soup(2048);
    for kind in [Format::Rle, Format::Macrocell] {
        let save = || {
            let mut bytes = Vec::new();
            format::write(&mut bytes, &large, &Metadata::default(), kind).expect("it fits");
            bytes
        };
        let bytes = save();
        let load = || format::read(black_box(&bytes[..]), &ReadOptions::default());
        group.throughput(Throughput::Bytes(bytes.len() as u64));
        group.bench_function(format!("write/{kind}"), |b| b.iter(save));
        group.bench_function(format!("read/{kind}"), |b| b.iter(load));
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for group in [kernel, new_rule, store, jumps, streams, tiles, steppers, ranges, files] {
        group(&mut criterion);
    }
    criterion.final_summary();
}
