//! Options that apply in the order given, which clap's derive would lose.

use clap::{Arg, ArgAction, ArgMatches, Command};

/// A type that several repeatable options parse their values to.
pub trait Options: Clone + Send + Sync + 'static {
    fn options() -> Vec<Arg>;
}

/// Each value with the name of its option, in the order of the command line.
#[derive(Debug, Clone)]
pub struct InOrder<T>(pub Vec<(clap::Id, T)>);

impl<T: Options> clap::Args for InOrder<T> {
    fn augment_args(command: Command) -> Command {
        command.args(T::options().into_iter().map(|option| option.action(ArgAction::Append)))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<T: Options> clap::FromArgMatches for InOrder<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut placed = std::collections::BTreeMap::new();
        for id in T::options().iter().map(Arg::get_id) {
            let places = matches.indices_of(id.as_str()).into_iter().flatten();
            let values = matches.get_many::<T>(id.as_str()).into_iter().flatten();
            placed.extend(places.zip(values.map(|value| (id.clone(), value.clone()))));
        }
        Ok(Self(placed.into_values().collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
