//! A `@TABLE`: three settings, then variables and transitions. The first that matches wins.
//!
//! ```text
//! n_states:3
//! neighborhood:vonNeumann
//! symmetries:rotate4
//! var a={1,2}
//! 0,a,0,a,0,a      the cell, its neighbours clockwise from the north, and what it becomes
//! ```
//!
//! A variable that occurs twice in a line is *bound*: it has one value throughout. Such a line is
//! spelled out for each value, so that a [`Compiler`] sees only sets of states.

use std::collections::BTreeMap;

use ahash::AHashMap;

use super::listing::{Lister, MAX_TRANSITIONS};
use super::matching::{Matcher, StateSet};
use super::{Fault, Line, Result, leading_number, no_such_state};
use crate::rule::tree::{C, E, N, NE, NW, S, SE, SW, W, bit_of};
use crate::rule::{Transitions, hensel, quoted};
use crate::{Error, Limits, Symmetry};

/// What takes a table's transitions, in order.
pub(super) trait Compiler {
    /// Counts `work` and `bytes` more, against its own limits and those of the job.
    fn spend(&mut self, work: usize, bytes: usize) -> Result<()>;

    fn add(&mut self, centre: StateSet, ring: &[StateSet], output: u8) -> Result<()>;

    fn add_in_any_order(&mut self, centre: StateSet, ring: &[StateSet], output: u8) -> Result<()>;
}

struct Neighbourhood {
    name: &'static str,
    /// The neighbours, in the order of a transition.
    ring: &'static [usize],
    /// Besides `none` and `permute`: each with its number of rotations, and whether it reflects.
    symmetries: &'static [(&'static str, usize, bool)],
}

const NEIGHBOURHOODS: [Neighbourhood; 4] = [
    Neighbourhood {
        name: "vonNeumann",
        ring: &[N, E, S, W],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate4reflect", 4, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    Neighbourhood {
        name: "Moore",
        ring: &[N, NE, E, SE, S, SW, W, NW],
        symmetries: &[
            ("rotate4", 4, false),
            ("rotate8", 8, false),
            ("rotate4reflect", 4, true),
            ("rotate8reflect", 8, true),
            ("reflect_horizontal", 1, true),
        ],
    },
    Neighbourhood {
        name: "hexagonal",
        ring: &[N, E, SE, S, W, NW],
        symmetries: &[
            ("rotate2", 2, false),
            ("rotate3", 3, false),
            ("rotate6", 6, false),
            ("rotate6reflect", 6, true),
        ],
    },
    // To swap two neighbours is to rotate their ring.
    Neighbourhood { name: "oneDimensional", ring: &[W, E], symmetries: &[("reflect", 2, false)] },
];

/// The orders in which the entries of a line may be laid on the ring; `None` for every order.
type Arrangements = Option<Vec<Vec<usize>>>;

impl Neighbourhood {
    fn named(line: Line, name: &str) -> Result<&'static Self> {
        let found = NEIGHBOURHOODS.iter().find(|it| it.name.eq_ignore_ascii_case(name));
        let choices = NEIGHBOURHOODS.map(|it| it.name).join(", ");
        let problem = format!("the neighborhood {} is not one of {choices}", quoted(name));
        found.map_or_else(|| line.refuse(problem), Ok)
    }

    fn arrangements(&self, line: Line, name: &str) -> Result<Arrangements> {
        if name.eq_ignore_ascii_case("permute") {
            return Ok(None);
        }
        let all = || [("none", 1, false)].iter().chain(self.symmetries);
        let Some(&(_, rotations, reflects)) = all().find(|it| it.0.eq_ignore_ascii_case(name))
        else {
            let choices: String = all().map(|it| format!("{}, ", it.0)).collect();
            let (name, own) = (quoted(name), self.name);
            return line.refuse(format!("{own} has no symmetry {name}, only {choices}permute"));
        };
        let size = self.ring.len();
        let directions = if reflects { vec![1, size - 1] } else { vec![1] };
        let order =
            |shift, direction| (0..size).map(|at| (shift + at * direction) % size).collect();
        let orders = |shift| directions.iter().map(move |&direction| order(shift, direction));
        Ok(Some((0..size).step_by(size / rotations).flat_map(orders).collect()))
    }

    /// The symmetries of the plane that are among the `arrangements`.
    fn symmetries(&self, arrangements: &Arrangements) -> Vec<Symmetry> {
        let holds = |&symmetry: &Symmetry| {
            let moved = |&place: &usize| {
                let image = hensel::image(bit_of(place), symmetry);
                self.ring.iter().position(|&other| bit_of(other) == image)
            };
            let order: Option<Vec<_>> = self.ring.iter().map(moved).collect();
            order.is_some_and(|order| arrangements.as_ref().is_none_or(|all| all.contains(&order)))
        };
        Symmetry::ALL.into_iter().filter(holds).collect()
    }
}

/// A table as a tree if that is quick to make, or else as a list; and the symmetries that it declares.
pub(super) fn read<'a>(
    heading: Line<'a>,
    lines: impl Iterator<Item = Line<'a>> + Clone,
    limits: &Limits,
) -> Result<(Transitions, Vec<Symmetry>)> {
    const KEYS: [&str; 3] = ["n_states", "neighborhood", "symmetries"];
    let is_setting = |line: &Line| KEYS.iter().any(|key| line.setting(key, ':').is_some());
    let opening = lines.clone().take_while(is_setting);
    let values = |key| lines.clone().filter_map(move |line| Some((line, line.setting(key, ':')?)));
    // As in Golly, a setting that is given again holds for the whole table.
    let setting = |key| {
        let found = values(key).last();
        let found = found.filter(|_| opening.clone().any(|line| line.setting(key, ':').is_some()));
        let problem = || format!("{key}: must come before the variables and transitions");
        found.map_or_else(|| heading.refuse(problem()), Ok)
    };
    let states = setting(KEYS[0]).and_then(|(line, value)| line.count_of_states(value))?;
    let shape = setting(KEYS[1]).and_then(|(line, name)| Neighbourhood::named(line, name))?;
    if let Some((line, _)) = values(KEYS[1]).find(|it| !it.1.eq_ignore_ascii_case(shape.name)) {
        return line.refuse("a table has one neighborhood, and a later line names another");
    }
    let arrangements = setting(KEYS[2]).and_then(|(line, name)| shape.arrangements(line, name))?;

    let places = [&[C], shape.ring].concat();
    let compile = |compiler: &mut dyn Compiler| {
        let (inputs, arrangements, variables) = (places.len(), &arrangements, AHashMap::new());
        let mut table = Table { states, inputs, arrangements, variables, compiler };
        lines.clone().filter(|line| !is_setting(line)).try_for_each(|line| {
            match line.text.split_once(char::is_whitespace) {
                Some((word, rest)) if word.eq_ignore_ascii_case("var") => table.define(line, rest),
                _ => table.transition(line),
            }
        })
    };
    let tree = Matcher::new(states, &places, limits)
        .and_then(|mut matcher| compile(&mut matcher).and_then(|()| matcher.finish()));
    let transitions = match tree {
        Err(Fault::TreeTooLarge | Fault::Stopped(Error::OutOfMemory { .. })) => {
            let mut lister = Lister::new(states, &places, limits)?;
            compile(&mut lister)?;
            Transitions::List(lister.list.into())
        }
        tree => Transitions::Tree(tree?),
    };
    Ok((transitions, shape.symmetries(&arrangements)))
}

struct Table<'a, 'c> {
    states: usize,
    /// The cells that a transition lists before its output.
    inputs: usize,
    arrangements: &'c Arrangements,
    variables: AHashMap<&'a str, Vec<u8>>,
    compiler: &'c mut dyn Compiler,
}

impl<'a> Table<'a, '_> {
    /// The states that a variable or a number stands for, in their order.
    fn values(&self, line: Line, word: &str) -> Result<Vec<u8>> {
        if let Some(values) = self.variables.get(word) {
            return Ok(values.clone());
        }
        match leading_number(word) {
            _ if word.contains(['{', '}']) => {
                line.refuse("a set cannot stand in a transition; name it with var")
            }
            Some(state) if state < self.states as u64 => Ok(vec![state as u8]),
            Some(state) => line.refuse(no_such_state(state, self.states)),
            _ => line.refuse(format!("{} is neither a state nor a variable", quoted(word))),
        }
    }

    /// Takes `name={...}`.
    fn define(&mut self, line: Line, text: &'a str) -> Result<()> {
        let mut words = text.split(|c: char| c.is_whitespace() || "=,{}".contains(c));
        let name = words.find(|word| !word.is_empty()).unwrap_or_default();
        let (mut values, mut seen) = (Vec::new(), [false; 256]);
        for word in words.filter(|word| !word.is_empty()) {
            let is_new = |&state: &u8| !std::mem::replace(&mut seen[usize::from(state)], true);
            values.extend(self.values(line, word)?.into_iter().filter(is_new));
            self.compiler.spend(values.len(), 0)?;
        }
        if values.is_empty() {
            return line.refuse("expected a name and its states, as in var a={0,1}");
        }
        self.compiler.spend(0, 128 + values.len())?;
        self.variables.insert(name, values);
        Ok(())
    }

    fn transition(&mut self, line: Line) -> Result<()> {
        let is_compact = self.states <= 10 && self.variables.is_empty() && !line.text.contains(',');
        let words: &mut dyn Iterator<Item = &str> = match is_compact {
            true => &mut line.text.matches(|c: char| !c.is_whitespace()),
            false => &mut line.text.split(|c: char| c.is_whitespace() || c == ','),
        };
        let words: Vec<_> = words.filter(|word| !word.is_empty()).take(self.inputs + 1).collect();
        let values =
            words.iter().map(|word| self.values(line, word)).collect::<Result<Vec<_>>>()?;
        if words.len() <= self.inputs {
            let (found, needed) = (words.len(), self.inputs + 1);
            return line.refuse(format!("a transition has {needed} entries, and this has {found}"));
        }
        // In the order of their names, each with its places in the line.
        let mut bound: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        words.iter().enumerate().for_each(|(at, word)| bound.entry(word).or_default().push(at));
        bound.retain(|_, places| places.len() > 1);
        let output = words[self.inputs];
        if values[self.inputs].len() > 1 && !bound.contains_key(output) {
            return line.refuse(format!("the output {} is not among the inputs", quoted(output)));
        }

        let mut sets: Vec<_> = values.iter().map(|values| StateSet::of(values)).collect();
        let count_of = |places: &Vec<usize>| values[places[0]].len();
        let assignments = bound.values().map(count_of).fold(1, usize::saturating_mul);
        let copies = self.arrangements.as_ref().map_or(1, Vec::len);
        if assignments.saturating_mul(copies) > MAX_TRANSITIONS {
            let problem = "with its repeated variables, it stands for too many transitions";
            return line.refuse(format!("{problem}: the limit is {MAX_TRANSITIONS}"));
        }
        for mut assignment in 0..assignments {
            for places in bound.values() {
                let state = values[places[0]][assignment % count_of(places)];
                places.iter().for_each(|&at| sets[at] = StateSet::of(&[state]));
                assignment /= count_of(places);
            }
            let (centre, ring, output) =
                (sets[0], &sets[1..self.inputs], sets[self.inputs].first());
            match self.arrangements {
                None => self.compiler.add_in_any_order(centre, ring, output)?,
                Some(orders) => orders.iter().try_for_each(|order| {
                    let arranged: Vec<_> = order.iter().map(|&at| ring[at]).collect();
                    self.compiler.add(centre, &arranged, output)
                })?,
            }
        }
        Ok(())
    }
}
