//! The thread that owns the universe. It takes one job at a time, and answers each with a copy of
//! the cells, which the screen can pan and zoom over while the next job runs.

use anyhow::{Result, bail, ensure};
use lifejump::{BigUint, Point, Rect, Universe};

use crate::args::Size;
use crate::text;
use crate::viewer::Scene;

#[derive(Debug)]
pub enum Job {
    /// One frame of playing, which pausing abandons.
    Play(BigUint),
    Advance(BigUint),
    GoTo(BigUint),
    Restart,
    Toggle(Point),
}

/// A scene, with what is slow to find out about it.
pub struct Snapshot {
    pub scene: Scene<'static>,
    pub caption: String,
    pub extent: Option<Rect>,
}

pub struct Worker<'a> {
    universe: &'a mut Universe,
    fold: Option<Size>,
    /// Life does not run backwards, so going back starts again from one of these.
    start: Universe,
    last_edit: Option<Universe>,
}

impl<'a> Worker<'a> {
    pub fn new(universe: &'a mut Universe, fold: Option<Size>) -> Self {
        Self { start: universe.fork(), universe, fold, last_edit: None }
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.universe.make_room();
        let scene = Scene::of(self.universe, self.fold.as_ref())?.into_owned();
        Ok(Snapshot { caption: scene.caption(), extent: scene.extent(), scene })
    }

    pub fn run(&mut self, job: Job) -> Result<()> {
        match job {
            Job::Play(step) | Job::Advance(step) => self.universe.advance(step)?,
            Job::GoTo(generation) => self.go_to(generation)?,
            Job::Restart => (*self.universe, self.last_edit) = (self.start.fork(), None),
            Job::Toggle(cell) => self.toggle(cell)?,
        }
        Ok(())
    }

    fn go_to(&mut self, generation: BigUint) -> Result<()> {
        let first = self.start.generation();
        ensure!(generation >= *first, "the start is generation {}", text::shorten(first));
        if generation < *self.universe.generation() {
            self.last_edit.take_if(|edited| *edited.generation() > generation);
            *self.universe = self.last_edit.as_ref().unwrap_or(&self.start).fork();
        }
        Ok(self.universe.advance_to(generation)?)
    }

    fn toggle(&mut self, cell: Point) -> Result<()> {
        if self.fold.is_some() {
            bail!("a folded view cannot be edited");
        }
        let inside = self.universe.grid().locate(&cell).is_some_and(|found| found == cell);
        ensure!(inside, "that cell is outside the grid");
        self.universe.toggle(cell)?;
        self.last_edit = Some(self.universe.fork());
        Ok(())
    }
}
