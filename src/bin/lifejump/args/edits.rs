//! `--set`, `--clear` and `--toggle` apply in the order given, which clap's derive would lose.

use clap::{Arg, ArgAction, ArgMatches, Command};
use lifejump::Point;

/// What to do to a cell.
#[derive(Debug, Clone, Copy)]
pub enum Edit {
    Set,
    Clear,
    Toggle,
}

const OPTIONS: [(Edit, &str, &str); 3] = [
    (Edit::Set, "set", "Make a cell alive before evolving (repeatable; applied in order)"),
    (Edit::Clear, "clear", "Make a cell dead before evolving"),
    (Edit::Toggle, "toggle", "Flip a cell before evolving"),
];

/// The changes to cells, in the order of the command line.
#[derive(Debug, Clone, Default)]
pub struct Edits(pub Vec<(Edit, Point)>);

impl clap::Args for Edits {
    fn augment_args(command: Command) -> Command {
        command.args(OPTIONS.map(|(_, name, help)| {
            Arg::new(name)
                .long(name)
                .help(help)
                .help_heading(super::evolve::EVOLUTION)
                .value_name("X,Y")
                .value_parser(super::point)
                .allow_hyphen_values(true)
                .action(ArgAction::Append)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Edits {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut placed = Vec::new();
        for (edit, name, _) in OPTIONS {
            let places = matches.indices_of(name).into_iter().flatten();
            let points = matches.get_many::<Point>(name).into_iter().flatten();
            placed.extend(places.zip(points).map(|(place, point)| (place, (edit, point.clone()))));
        }
        placed.sort_by_key(|(place, _)| *place);
        Ok(Self(placed.into_iter().map(|(_, edit)| edit).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
