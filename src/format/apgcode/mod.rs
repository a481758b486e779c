//! Files that hold one apgcode.

mod read;
mod write;

pub(super) use read::{read, resembles};
pub(super) use write::write;
