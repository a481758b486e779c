//! Pictures of patterns, as text or images, at any zoom and any coordinates.
//!
//! A picture is a grid of *dots*, each standing for a square of cells. The tree is walked only
//! until a node fits inside one dot, so a pattern 10^100 cells wide draws as quickly as a small one.
//!
//! A [`Viewport`] says which cells each dot covers. A [`Raster`] holds the dots, shaded by how
//! many cells live in each, and turns them into text. An [`ImageWriter`] makes PNG, SVG and GIF,
//! and a [`Film`] gives it the generations of a run.
//!
//! For a front end, a [`Scene`] is one generation of a universe. [`TextPicture`] fits it to a screen
//! of characters, and a [`Camera`] pans, zooms and follows it there.
//!
//! ```
//! use lifejump::render::{Raster, TextStyle, Viewport};
//! use lifejump::{Pattern, Rect};
//!
//! let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
//! let viewport = Viewport::fit(&Rect::new(0, 0, 3, 3), 80, 24)?;
//! let text = Raster::try_new(&glider, &viewport).unwrap().to_text(TextStyle::Ascii);
//! assert_eq!(text, ".O.\n..O\nOOO\n");
//! # Ok::<(), lifejump::Error>(())
//! ```

mod camera;
mod film;
mod image;
mod layout;
mod options;
mod palette;
mod raster;
mod sample;
mod scene;
mod surface;
mod text;
mod viewport;

pub use camera::Camera;
pub use film::Film;
pub use image::ImageWriter;
pub use options::{ImageFormat, ImageOptions, Theme};
#[cfg(feature = "view")]
pub(crate) use raster::Exposure;
pub use raster::Raster;
#[cfg(feature = "view")]
pub(crate) use sample::Counts;
pub use scene::Scene;
pub use text::{Glyph, TextPicture, TextStyle};
pub use viewport::Viewport;
