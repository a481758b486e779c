//! Stepping a set of cells, by the [`direct`](crate::direct) stepper. It takes any rule and grid.

use num_traits::ToPrimitive;

use super::job::{Job, Method};
use crate::Result;
use crate::direct::{Stepper, relative_cost};

const COST_OF_A_CELL: u64 = 200;
/// A bitmap also looks for a cycle at every generation, so it is preferred up to this cost.
const LEAST_ESTIMATE: u64 = 1 << 16;
/// Turns of one length let the anchor find a period that divides it.
const LONGEST_TURN: u64 = 1 << 11;

#[derive(Default)]
pub(super) struct Sparse;

fn cost_of_a_generation(Job { pattern, rule, grid, .. }: &Job) -> u64 {
    let busy_grid = grid.rect().filter(|_| rule.births_from_nothing());
    let cells = busy_grid.map_or_else(|| pattern.population(), |rect| rect.width * rect.height);
    cells.to_u64().unwrap_or(u64::MAX).max(1).saturating_mul(COST_OF_A_CELL * relative_cost(rule))
}

impl Method for Sparse {
    fn estimate(&mut self, job: &mut Job, generations: f64, _: f64) -> Option<f64> {
        // While a bitmap is ahead of the tree, the cells are not at hand to be counted.
        (!job.is_ahead())
            .then(|| cost_of_a_generation(job).max(LEAST_ESTIMATE) as f64 * generations)
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        if job.pattern.is_empty() && !(job.rule.births_from_nothing() && job.grid.is_finite()) {
            job.commit(&job.run.remaining.clone());
            return Ok(());
        }
        job.collect_old_trees();
        let limits = job.limits();
        let mut stepper = Stepper::new(&job.pattern, &job.rule, &job.grid, job.is_odd(), &limits)?;
        let cost = cost_of_a_generation(job);
        let most = job.affordable_generations(cost).min(LONGEST_TURN);
        let mut generations = 0_u64;
        let outcome = (0..most).try_for_each(|_| stepper.step().map(|()| generations += 1));
        job.pattern.tree = stepper.tree(&mut job.pattern.store)?;
        job.spend(generations * cost);
        job.commit(&generations.into());
        outcome
    }
}
