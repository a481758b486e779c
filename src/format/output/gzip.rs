//! A gzip stream that is closed only on request.
//!
//! An encoder closes its stream when dropped, which would give a failed write a valid ending. This
//! one encodes into memory and passes on only what a successful call produced.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

/// Higher levels take several times as long on pattern files, for a little less size.
const LEVEL: u32 = 2;

/// A reader takes data that inflates 200-fold for a bomb, and a regular pattern can pack that
/// well. So past this ratio the stream is flushed after each short piece, at 5 bytes or more.
const MAX_RATIO: usize = 100;

pub(super) struct Gzip<'a> {
    encoder: GzEncoder<Vec<u8>>,
    output: &'a mut dyn Write,
    /// The input not yet covered by `MAX_RATIO` times the output.
    excess: i64,
}

impl<'a> Gzip<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { encoder: GzEncoder::new(Vec::new(), Compression::new(LEVEL)), output, excess: 0 }
    }

    pub fn finish(self) -> io::Result<()> {
        self.output.write_all(&self.encoder.finish()?)
    }
}

impl Write for Gzip<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.excess > 1 << 20 {
            for piece in bytes.chunks(5 * MAX_RATIO) {
                self.encoder.write_all(piece)?;
                self.encoder.flush()?;
            }
        } else {
            self.encoder.write_all(bytes)?;
        }
        self.excess += bytes.len() as i64 - (MAX_RATIO * self.encoder.get_ref().len()) as i64;
        self.output.write_all(self.encoder.get_ref())?;
        self.encoder.get_mut().clear();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
