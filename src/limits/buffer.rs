//! A file that is written to memory.

use std::io::{self, Write};

use super::{Limits, Reservation};
use crate::Error;

/// Bytes that count against a budget for as long as they are held.
///
/// ```
/// use lifejump::format::{self, Format};
/// use lifejump::{Buffer, Limits, Pattern};
///
/// let soup = Pattern::soup(1000, 1000, 1, 0.5)?;
/// let write = |out: &mut Buffer| format::write(out, &soup, &Default::default(), Format::Rle);
/// assert!(Buffer::fill(&Limits::new(1 << 20), write)?.as_ref().ends_with(b"!\n"));
/// assert!(Buffer::fill(&Limits::new(1 << 16), write).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Buffer(Vec<u8>, Reservation, Limits);

impl Buffer {
    /// All that `write` writes. When the limits stop that, the [`Error`] is inside its [`io::Error`].
    pub fn fill<T, E: From<Error>>(
        limits: &Limits,
        write: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<Self, E> {
        let mut buffer = Self(Vec::new(), limits.reserve(0)?, limits.clone());
        write(&mut buffer).map(|_| buffer)
    }
}

impl Write for Buffer {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let Self(bytes, memory, limits) = self;
        limits.check()?;
        memory.grow(bytes, more.len())?;
        bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// They then count against nothing.
impl From<Buffer> for Vec<u8> {
    fn from(buffer: Buffer) -> Self {
        buffer.0
    }
}
