//! A gzip stream that is closed only on request.
//!
//! An encoder closes its stream when dropped, which would give a failed write a valid ending. This
//! one encodes into memory and passes on only what a successful call produced.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;

/// Higher levels take several times as long on pattern files, for a little less size.
const LEVEL: u32 = 2;

pub(super) struct Gzip<'a> {
    encoder: GzEncoder<Vec<u8>>,
    output: &'a mut dyn Write,
}

impl<'a> Gzip<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { encoder: GzEncoder::new(Vec::new(), Compression::new(LEVEL)), output }
    }

    pub fn finish(self) -> io::Result<()> {
        self.output.write_all(&self.encoder.finish()?)
    }
}

impl Write for Gzip<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder.write_all(bytes)?;
        self.output.write_all(self.encoder.get_ref())?;
        self.encoder.get_mut().clear();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
