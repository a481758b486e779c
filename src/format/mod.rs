//! Reading and writing pattern files.
//!
//! A reader takes whatever has exactly one meaning and refuses the rest, saying where and why. It
//! tells the format, the compression and the text encoding from the content, so it needs no file
//! name. A writer's output depends only on the cells and the [`Metadata`].
//!
//! ```
//! use lifejump::format::{self, Format};
//!
//! let glider = format::parse("#N Glider\nx = 3, y = 3\nbo$2bo$3o!")?;
//! assert_eq!(glider.metadata.name.as_deref(), Some("Glider"));
//!
//! let mut file = Vec::new();
//! format::write(&mut file, &glider.pattern, &glider.metadata, Format::Macrocell)?;
//! let again = format::read(file.as_slice(), &Default::default())?;
//! assert_eq!(again.pattern, glider.pattern);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod apgcode;
mod document;
mod error;
mod image;
mod input;
mod kind;
mod life;
mod macrocell;
mod mcell;
mod numbers;
mod options;
mod output;
mod plaintext;
mod rle;
mod text;

pub use document::{Document, Metadata};
pub use error::{Place, ReadError, UnknownFormat, WriteError};
pub use input::{parse, read};
pub use kind::Format;
pub use options::ReadOptions;
pub use output::{write, write_gzip};
pub use text::harmless as escape_control;
