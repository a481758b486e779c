//! Patterns on a terminal. A [`Scene`] is one generation, ready to draw; [`Still`] prints it as
//! lines of text, and [`live`] is the full-screen viewer.

pub mod live;
mod look;
mod scene;
mod still;

pub use look::{Look, Style};
pub use scene::Scene;
pub use still::Still;
