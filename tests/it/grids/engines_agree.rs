//! Every engine and kernel against the set-based stepper, on seeded random rules and grids.

use fastrand::Rng;
use lifejump::{Engine, Kernel, Pattern, Rule, RuleSpec, Settings, direct};

use super::{ENGINES, universe};

/// Draws rules, grids and soups.
struct Cases(Rng);

impl Cases {
    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        self.0.choice(items).unwrap().clone()
    }

    fn counts(&mut self, most: u32, suffixes: &[&str]) -> String {
        let mut list = String::new();
        for count in 0..=most {
            if self.0.u64(..3) == 0 {
                list += &count.to_string();
                list += if (1..8).contains(&count) { self.pick(suffixes) } else { "" };
            }
        }
        list
    }

    fn rule(&mut self) -> String {
        let letters = ["", "c", "e", "-c", "-e"];
        match self.0.u64(..9) {
            0 | 1 => "B3/S23".into(),
            2 | 3 => format!("B{}/S{}", self.counts(8, &[""]), self.counts(8, &[""])),
            4 => format!("B{}/S{}V", self.counts(4, &[""]), self.counts(4, &[""])),
            5 => format!("B{}/S{}H", self.counts(6, &[""]), self.counts(6, &[""])),
            6 => format!("B{}/S{}", self.counts(8, &letters), self.counts(8, &letters)),
            7 => format!("W{}", 2 * self.0.u64(..128)),
            _ => Rule::from_fn(|_| self.0.u64(..3) == 0).to_string(),
        }
    }

    /// A grid of the `kind`-th kind, and how much of it a pattern may fill.
    fn grid(&mut self, kind: u64, w: u64, h: u64) -> (String, u64, u64) {
        let shift = format!("{}{}", self.pick(&["+", "-"]), self.0.u64(..w.max(h) + 2));
        let grids = [
            format!("T{w},{h}"),
            format!("P{w},{h}"),
            format!("T{w}{shift},{h}"),
            format!("T{w},{h}{shift}"),
            format!("K{w}*,{h}"),
            format!("K{w},{h}*"),
            format!("K{w}*+1,{h}"),
            format!("K{w},{h}*+1"),
            format!("C{w},{h}"),
            format!("S{w}"),
            format!("T{w},0"),
            format!("T0,{h}"),
            format!("P{w},0"),
            format!("P0,{h}"),
            "plane".into(),
        ];
        let grid = grids[kind as usize % grids.len()].clone();
        let h = if grid.starts_with('S') { w } else { h };
        (grid, w, h)
    }

    /// A soup that fills `width` by `height` or lies somewhere in it.
    fn soup(&mut self, width: u64, height: u64) -> Pattern {
        let (w, h) = match self.0.u64(..2) {
            0 => (width, height),
            _ => (1 + self.0.u64(..width.min(12)), 1 + self.0.u64(..height.min(12))),
        };
        let soup = Pattern::soup(w, h, self.0.u64(..1 << 30), 0.4).unwrap();
        soup.shift((self.0.u64(..width - w + 1), self.0.u64(..height - h + 1)))
    }

    fn check(&mut self, kind: u64, width: u64, height: u64, most_generations: u64) {
        let (grid, width, height) = self.grid(kind, width, height);
        let (spec, start) = (format!("{}:{grid}", self.rule()), self.soup(width, height));
        let RuleSpec { rule, grid, .. } = spec.parse().unwrap();
        let grid = grid.unwrap();
        // Where a pattern can spread without end, so does the time to step it.
        let most = if grid.is_finite() { most_generations } else { most_generations.min(30) };
        let (first, second) = (self.0.u64(..most / 2), 1 + self.0.u64(..most / 2));
        let expected = direct::advance(&start, &rule, &grid, first + second).unwrap();
        for engine in ENGINES {
            let kernel = self.pick(&Kernel::available());
            let settings = Settings::new().engine(engine).kernel(kernel);
            let mut universe = universe(start.clone(), &spec, settings);
            universe.advance(first).unwrap();
            universe.advance(second).unwrap();
            let case =
                format!("{spec} for {first}+{second} by {engine} on {kernel} from {start:?}");
            assert_eq!(*universe.pattern(), expected, "{case}");
        }
    }
}

#[test]
fn on_tiny_grids_of_every_kind_through_many_cycles() {
    let mut cases = Cases(Rng::with_seed(1));
    for kind in 0..150 {
        let (width, height) = (1 + cases.0.u64(..5), 1 + cases.0.u64(..5));
        cases.check(kind, width, height, 300);
    }
}

#[test]
fn on_grids_of_every_kind_up_to_70_by_70() {
    let mut cases = Cases(Rng::with_seed(2));
    for kind in 0..120 {
        let (width, height) = (1 + cases.0.u64(..70), 1 + cases.0.u64(..70));
        cases.check(kind, width, height, 100);
    }
}

#[test]
fn at_sizes_around_powers_of_two() {
    let mut cases = Cases(Rng::with_seed(3));
    let sides = [31, 32, 33, 61, 62, 63, 64, 65, 126, 127, 128, 129];
    for kind in 0..60 {
        let (width, height) = (sides[kind as usize % sides.len()], cases.pick(&sides[..8]));
        cases.check(kind, width, height, 40);
    }
}

#[test]
fn threads_share_a_large_board_and_give_the_same_cells() {
    let start = Pattern::soup(2100, 2100, 7, 0.4).unwrap();
    let run = |engine, threads| {
        let settings = Settings::new().engine(engine).threads(threads);
        let mut universe = universe(start.clone(), "B36/S23:K2100*,2100", settings);
        universe.advance(12_u8).unwrap();
        universe.pattern().digest()
    };
    let expected = run(Engine::Hashlife, 1);
    assert_eq!([run(Engine::Direct, 1), run(Engine::Direct, 5)], [expected; 2]);
}
