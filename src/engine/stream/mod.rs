//! Two layers.
use super::solver::{Crew, Solver, Stop, Task};
use crate::{
    kernel::Kernel,
    store::{Id, Store},
};
pub(super) struct Headings;
impl Headings {
    pub(super) fn new(_: Kernel) -> Self {
        Self
    }
    pub(super) fn cover(&mut self, _: &Store) {}
}
impl<'a> Solver<'a> {
    pub(super) fn advance_layers(
        &mut self,
        _: Option<&Crew<'a>>,
        _: Task,
        _: &[Id],
        _: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        unimplemented!()
    }
    pub(super) fn work_out_layers(
        &mut self,
        _: Option<&Crew<'a>>,
        _: Task,
        _: &[Id],
        _: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        unimplemented!()
    }
}
