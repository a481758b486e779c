//! Rule files: a compiled table against a plain reading of its lines, and what is refused.

use fastrand::Rng;
use lifejump::{Engine, Rule, RuleError, Settings, Universe};

use super::{FUSE, random_tree, soup};

/// Each with its neighbours' places in reading order, and its symmetries.
const SHAPES: [(&str, &[usize], &str); 4] = [
    ("vonNeumann", &[1, 5, 7, 3], "none permute rotate4 rotate4reflect reflect_horizontal"),
    (
        "Moore",
        &[1, 2, 5, 8, 7, 6, 3, 0],
        "none permute rotate4 rotate8 rotate4reflect rotate8reflect reflect_horizontal",
    ),
    ("hexagonal", &[1, 5, 8, 7, 3, 0], "none permute rotate2 rotate3 rotate6 rotate6reflect"),
    ("oneDimensional", &[3, 5], "none permute reflect"),
];

pub struct Table {
    states: u8,
    shape: usize,
    symmetry: &'static str,
    /// The first are the states themselves. The others are variables, in the order of their names.
    words: Vec<(String, Vec<u8>)>,
    /// The words of each transition.
    lines: Vec<Vec<usize>>,
}

impl Table {
    pub fn random(random: &mut Rng) -> Self {
        let (states, shape) = (random.u8(3..6), random.usize(..SHAPES.len()));
        let symmetry = random.choice(SHAPES[shape].2.split(' ').collect::<Vec<_>>()).unwrap();
        let mut words: Vec<_> = (0..states).map(|state| (state.to_string(), vec![state])).collect();
        for name in 'a'..='t' {
            let mut values: Vec<_> = (0..states).collect();
            random.shuffle(&mut values);
            values.truncate(if name < 'h' { random.usize(1..4) } else { 9 });
            words.push((name.into(), values));
        }
        let mut table = Self { states, shape, symmetry, words, lines: Vec::new() };
        while table.lines.len() < 6 {
            let mut line: Vec<_> =
                (0..=SHAPES[shape].1.len()).map(|_| random.usize(..table.words.len())).collect();
            line.push(if random.bool() {
                random.usize(..usize::from(states))
            } else {
                line[random.usize(..line.len())]
            });
            table.lines.push(line);
            if table.next([0; 9]) != 0 {
                table.lines.pop();
            }
        }
        table
    }

    /// Each line asks for two or three neighbours among any others, which makes a tree of millions.
    pub fn intricate(random: &mut Rng, symmetry: &'static str) -> Self {
        let states = 24;
        let mut words: Vec<_> = (0..states).map(|state| (state.to_string(), vec![state])).collect();
        words.extend(('a'..='h').map(|name| (name.into(), (0..states).collect())));
        let line = |number: usize| {
            let mut ring: Vec<_> = (24..32).collect();
            ring[..2].fill_with(|| random.usize(1..24));
            // A variable that is bound, or a state in place of most of the variables.
            match symmetry {
                "permute" => ring[2..5].fill(0),
                _ if number.is_multiple_of(8) => ring[2] = ring[3],
                _ => {}
            }
            random.shuffle(&mut ring);
            [vec![random.usize(..3)], ring, vec![random.usize(..24)]].concat()
        };
        Self { states, shape: 1, symmetry, words, lines: (0..40).map(line).collect() }
    }

    pub fn text(&self) -> String {
        let Self { states, symmetry, .. } = self;
        let mut text = format!(
            "@TABLE\nn_states:{states}\nneighborhood:{}\nsymmetries:{symmetry}\n",
            SHAPES[self.shape].0
        );
        for (name, values) in &self.words[usize::from(*states)..] {
            text += &format!("var {name}={values:?}\n").replace('[', "{").replace(']', "}");
        }
        for line in &self.lines {
            text += &(line.iter().map(|&word| &*self.words[word].0).collect::<Vec<_>>().join(",")
                + "\n");
        }
        text
    }

    /// The first line that matches, under the first assignment that lets it.
    fn next(&self, cells: [u8; 9]) -> u8 {
        let ring: Vec<_> = SHAPES[self.shape].1.iter().map(|&place| cells[place]).collect();
        for line in &self.lines {
            let is_bound = |word: &usize| line.iter().filter(|&other| other == word).count() > 1;
            let bound: Vec<_> = (0..self.words.len()).filter(is_bound).collect();
            for mut assignment in 0..bound.iter().map(|&word| self.words[word].1.len()).product() {
                let mut values: Vec<&[u8]> = self.words.iter().map(|word| &word.1[..]).collect();
                for &word in &bound {
                    let count = values[word].len();
                    values[word] = &values[word][assignment % count..][..1];
                    assignment /= count;
                }
                let sets: Vec<_> = line.iter().map(|&word| values[word]).collect();
                if sets[0].contains(&cells[4]) && self.fits(&sets[1..=ring.len()], &ring) {
                    return sets[ring.len() + 1][0];
                }
            }
        }
        cells[4]
    }

    fn fits(&self, sets: &[&[u8]], ring: &[u8]) -> bool {
        let size = ring.len();
        let turns = match self.symmetry {
            "permute" | "reflect" => return fits_in_some_order(sets, ring),
            name => name.strip_prefix("rotate").map_or(1, |rest| rest[..1].parse().unwrap()),
        };
        let fits_at = |place: &dyn Fn(usize) -> usize| {
            (0..size).all(|at| sets[at].contains(&ring[place(at) % size]))
        };
        (0..turns).map(|turn| turn * size / turns).any(|shift| {
            fits_at(&|at| shift + at)
                || (self.symmetry.contains("reflect") && fits_at(&|at| shift + size - at))
        })
    }
}

fn fits_in_some_order(sets: &[&[u8]], cells: &[u8]) -> bool {
    let Some((set, rest)) = sets.split_first() else { return true };
    set.iter()
        .filter_map(|state| cells.iter().position(|cell| cell == state))
        .any(|at| fits_in_some_order(rest, &[&cells[..at], &cells[at + 1..]].concat()))
}

#[test]
fn a_table_gives_what_its_first_matching_line_says() {
    let (random, mut changes) = (&mut Rng::with_seed(1), 0);
    for _ in 0..150 {
        let table = Table::random(random);
        let rule = Rule::from_table(&table.text()).unwrap();
        for _ in 0..150 {
            let cells = [(); 9].map(|()| random.u8(..table.states));
            assert_eq!(rule.next_state(cells), table.next(cells), "{cells:?}\n{}", table.text());
            changes += usize::from(table.next(cells) != cells[4]);
        }
    }
    assert!(changes > 4000, "only {changes} cells changed");
}

#[test]
fn a_table_whose_tree_would_be_huge_runs_all_the_same() {
    let (random, mut changes) = (&mut Rng::with_seed(3), 0);
    for symmetry in ["rotate4reflect", "rotate8", "permute"] {
        let table = Table::intricate(random, symmetry);
        let rule = Rule::from_table(&table.text()).unwrap();
        for _ in 0..2000 {
            let mut cells = [(); 9].map(|()| random.u8(..24) * u8::from(random.u8(..3) > 0));
            cells[4] %= 4;
            assert_eq!(rule.next_state(cells), table.next(cells), "{cells:?}\n{}", table.text());
            changes += usize::from(table.next(cells) != cells[4]);
        }
        let start = Universe::new(soup(random, (30, 30), 24, 6)).with_rule(rule);
        let [quick, plain] = [Engine::Hashlife, Engine::Direct].map(|engine| {
            let mut universe =
                start.try_fork().unwrap().with_settings(Settings::new().engine(engine));
            universe.advance(12_u8).map(|()| universe.pattern().clone()).unwrap()
        });
        assert!(quick == plain && quick != *start.pattern(), "{}", table.text());
    }
    assert!(changes > 300, "only {changes} cells changed");
}

#[test]
fn a_tree_is_read_from_the_root_in_its_own_order_of_cells() {
    let random = &mut Rng::with_seed(2);
    for (states, order) in [(3, &[1, 3, 5, 7, 4][..]), (40, &[0, 2, 6, 8, 1, 3, 5, 7, 4])] {
        let text = random_tree(random, states, order.len() - 1);
        let rule = Rule::from_table(&text).unwrap();
        let numbers = |line: &str| line.split(' ').skip(1).map(|n| n.parse().unwrap()).collect();
        let nodes: Vec<Vec<usize>> = text.lines().skip(5).map(numbers).collect();
        for _ in 0..2000 {
            let cells = [(); 9].map(|()| random.u8(..states as u8) * u8::from(random.bool()));
            let state =
                order.iter().fold(nodes.len() - 1, |node, &at| nodes[node][usize::from(cells[at])]);
            assert_eq!(usize::from(rule.next_state(cells)), state);
        }
    }
}

#[test]
fn a_rule_file_means_the_same_however_it_was_saved() {
    let clean = Rule::from_table(FUSE).unwrap();
    assert_eq!((clean.to_string(), clean.states()), ("Fuse".into(), 3));
    assert_eq!(clean.colours(), [[48; 3], [255, 0, 0], [255, 128, 0]]);
    let messy = [
        FUSE.replace('\n', "\r\n"),
        FUSE.replace('\n', "\r"),
        FUSE.replace('\n', " \t# é\u{1b}\n\n"),
        format!("\u{feff}{FUSE}@ICONS\nXPM\n@TREE\nnonsense"),
        FUSE.replace(',', " ,\u{a0}").replace(':', ": ").replace("n_states", "N_STATES"),
        FUSE.replace("var a={0,1,2}\n1,2,a,2", "1202\n1212\n1222\nvar b={0,1}\nvar a={b,2}"),
        clean.to_table().unwrap().into(),
    ];
    for text in messy {
        let rule = Rule::from_table(&text).unwrap();
        assert_eq!(
            (&rule, rule.to_string(), rule.colours()),
            (&clean, "Fuse".into(), clean.colours()),
            "{text}"
        );
    }
}

#[test]
fn a_broken_rule_file_is_refused_with_its_line_and_cause() {
    const TREE: &str =
        "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3";
    assert_eq!(Rule::from_table(TREE).unwrap(), "B/S012345678".parse().unwrap());
    for (file, old, new, at, cause) in [
        (FUSE, "n_states:3", "n_states:257", Some(4), "2 to 256"),
        (FUSE, "n_states:3\n", "", Some(3), "n_states: must come before"),
        (FUSE, "oneDimensional", "Margolus", Some(5), "not one of"),
        (FUSE, "reflect", "rotate8", Some(6), "no symmetry"),
        (FUSE, "{0,1,2}", "{0-2}", Some(7), "\"0-2\" is neither"),
        (FUSE, "{0,1,2}", "{}", Some(7), "a name and its states"),
        (FUSE, "1,2,a,2", "1,2,a,3", Some(8), "state 3"),
        (FUSE, "1,2,a,2", "1,2,a", Some(8), "4 entries"),
        (FUSE, "1,2,a,2", "1,2,{0,1},2", Some(8), "a set cannot"),
        (FUSE, "1,2,a,2", "1,2,0,a", Some(8), "not among the inputs"),
        (FUSE, "1,2,a,2", "1,2,a\u{1b},2", Some(8), "control character"),
        (FUSE, "1,2,a,2", "0,0,a,2", None, "birth from nothing"),
        (FUSE, "@TABLE", "", None, "neither @TABLE nor @TREE"),
        (TREE, "=4", "=6", Some(3), "4 or 8"),
        (TREE, "=5", "=6", Some(4), "but 5 follow"),
        (TREE, "1 0 1", "1 0 2", Some(5), "state 2"),
        (TREE, "1 0 1", "1 0", Some(5), "and 2 numbers"),
        (TREE, "3 1 1", "3 1 2", Some(7), "not yet defined"),
        (TREE, "3 1 1", "3 1 0", Some(7), "has level 1"),
        (TREE, "5 3 3", "4 2 2", Some(1), "must be the root"),
    ] {
        let error = Rule::from_table(&file.replace(old, new)).unwrap_err();
        assert!(matches!(&error, RuleError::File { line, .. } if *line == at), "{new}: {error}");
        assert!(error.to_string().contains(cause), "{new}: {error}");
    }
}

#[test]
fn a_line_that_stands_for_billions_is_refused() {
    let all: Vec<_> = (0..256).map(|state| state.to_string()).collect();
    let variables = ['a', 'b', 'c', 'd'].map(|name| format!("var {name}={{{}}}\n", all.join(",")));
    let head = format!(
        "@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:none\n{}",
        variables.concat()
    );
    let error = Rule::from_table(&format!("{head}1,a,b,c,d,a,b,c,d,2")).unwrap_err();
    assert!(error.to_string().contains("line 9: with its repeated variables"), "{error}");
}
