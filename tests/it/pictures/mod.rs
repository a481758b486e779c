//! Pictures are decoded, and compared with the cells that they show.

mod dots;
#[cfg(feature = "cli")]
mod images;
#[cfg(feature = "cli")]
mod plots;
#[cfg(all(feature = "cli", unix))]
pub mod pty;
#[cfg(feature = "cli")]
mod support;
#[cfg(feature = "cli")]
mod text;
#[cfg(all(feature = "cli", unix))]
mod viewer;
