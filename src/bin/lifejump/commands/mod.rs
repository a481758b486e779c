//! One module for each command, with its `Args` and its `run`.

mod analyze;
mod cell;
mod compare;
mod completions;
mod diff;
mod edit;
mod find;
mod man;
mod objects;
mod patterns;
mod population;
mod render;
mod run;
mod series;
mod show;
mod view;
mod watch;
mod when;

use std::process::ExitCode;

use clap::CommandFactory;

const EXAMPLES: &str = "\
Examples:
  lifejump view gosper-gun
  lifejump population gosper-gun -g 10^100
  lifejump run acorn -g 2^17 -o later.mc.gz
  lifejump show glider --torus 10x10 -g 2^64
  lifejump analyze acorn
  lifejump compare r-pentomino -g 1103 --engines hashlife,direct

Exit status:
  0 done; 1 a difference, or for `when` no change; 2 bad usage, bad input or a file error;
  3 stopped by --timeout or --memory; 128 + N stopped by signal N (130 for Ctrl-C)";

/// Conway's Game of Life at enormous generations, exactly
#[derive(clap::Parser)]
#[command(name = "lifejump", bin_name = "lifejump", version)]
#[command(after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Explore and edit a pattern in the browser
    View(view::Args),
    /// Evolve a pattern, and summarise or save the result
    Run(run::Args),
    /// Count the live cells
    Population(population::Args),
    /// Print 1 if a cell is alive and 0 if it is dead
    Cell(cell::Args),
    /// List the population and bounding box over time, as CSV
    Series(series::Args),
    /// Find the first generation at which a rectangle changes
    When(when::Args),
    /// List or count the copies of an object
    Find(find::Args),
    /// Say what becomes of a pattern
    Analyze(analyze::Args),
    /// List the objects of a settled pattern, with their places and lanes
    Objects(objects::Args),
    /// Run a pattern on several engines, and check that they agree
    Compare(compare::Args),
    /// Say whether two patterns are the same, and where they differ
    Diff(diff::Args),
    /// Crop, move, turn, tile and combine patterns
    Edit(edit::Args),
    /// Draw a pattern in the terminal
    Show(show::Args),
    /// Watch a pattern evolve in the terminal
    Watch(watch::Args),
    /// Draw a pattern as PNG, GIF or SVG
    Render(render::Args),
    /// List the built-in patterns
    Patterns(patterns::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
    /// Print the manual page, or write one for each command
    Man(man::Args),
}

impl Cli {
    /// Runs the command that was asked for.
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::View(args) => view::run(args),
            Command::Run(args) => run::run(args),
            Command::Population(args) => population::run(args),
            Command::Cell(args) => cell::run(args),
            Command::Series(args) => series::run(args),
            Command::When(args) => when::run(args),
            Command::Find(args) => find::run(args),
            Command::Analyze(args) => analyze::run(args),
            Command::Objects(args) => objects::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Edit(args) => edit::run(args),
            Command::Show(args) => show::run(args),
            Command::Watch(args) => watch::run(args),
            Command::Render(args) => render::run(args),
            Command::Patterns(args) => patterns::run(args),
            Command::Completions(args) => completions::run(args, Self::command()),
            Command::Man(args) => man::run(args, Self::command()),
        }
    }
}

#[test]
fn the_definition_is_consistent_and_every_command_has_examples() {
    Cli::command().debug_assert();
    for command in Cli::command().get_subcommands() {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(help.contains(&format!("lifejump {}", command.get_name())), "{command}");
    }
}
