//! Gzip, on the way in and on the way out.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::{panic, thread};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;

use super::error::{ReadError, Result};
use super::text::CHUNK;
use crate::limits::{Budget, Interrupt, Limits, Reservation};

/// Gzip within gzip happens by accident once or twice, and more often only on purpose.
const MAX_LAYERS: usize = 4;
/// One layer inflates about 1000-fold at most, so the time to read it follows the file's size.
/// Layers multiply that, and without this limit a few kilobytes could take days.
const MAX_NESTED_BYTES: u64 = 256 << 20;

/// Higher levels take several times as long on pattern files, for a little less size.
const COMPRESSION_LEVEL: u32 = 2;

const CHUNKS_IN_FLIGHT: usize = 16;

/// What each takes, with its buffers.
const DECODER_BYTES: usize = 80 << 10;
const ENCODER_BYTES: usize = 480 << 10;
const THREAD_BYTES: usize = (CHUNKS_IN_FLIGHT + 8) * CHUNK;

/// An input without its layers of gzip.
pub(super) struct Unpacked<'a> {
    pub bytes: Box<dyn Read + 'a>,
    /// A copy of the first few bytes.
    pub head: Vec<u8>,
    pub is_gzipped: bool,
}

/// What a gzip file starts with.
pub(super) const SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// Takes off each layer that the first bytes announce, and waits for `head_bytes` of what is within.
/// Every read then checks `limits`.
pub(super) fn unpack<'a>(
    input: impl Read + 'a,
    head_bytes: usize,
    limits: &Limits,
) -> Result<Unpacked<'a>> {
    let mut input: Box<dyn Read> = Box::new(input);
    for depth in 0..=MAX_LAYERS {
        let _memory = limits.reserve(if depth > 0 { DECODER_BYTES } else { 0 })?;
        let mut layer =
            Layer { input, depth, length: 0, interrupt: limits.interrupt.clone(), _memory };
        let mut head = Vec::new();
        layer
            .by_ref()
            .take(head_bytes as u64)
            .read_to_end(&mut head)
            .map_err(ReadError::from_input)?;
        let bytes = Cursor::new(head.clone()).chain(layer);
        if !head.starts_with(&SIGNATURE) {
            return Ok(Unpacked { bytes: Box::new(bytes), head, is_gzipped: depth > 0 });
        }
        input = Box::new(Members(Some(GzDecoder::new(BufReader::with_capacity(CHUNK / 2, bytes)))));
    }
    Err(ReadError::invalid(format!("the gzip data is packed more than {MAX_LAYERS} layers deep")))
}

/// The members of a gzip file, one after another. Tapes and some downloads pad them with zeros.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let rest = member.get_mut().fill_buf()?;
            match (rest.is_empty(), rest.iter().take_while(|&&byte| byte == 0).count()) {
                (true, _) => self.0 = None,
                (_, 0) => self.0 = self.0.take().map(|last| GzDecoder::new(last.into_inner())),
                (_, zeros) => member.get_mut().consume(zeros),
            }
        }
        Ok(0)
    }
}

/// The file itself at depth 0, or what a decoder makes of the layer above.
///
/// Each checks the interrupt, since a decoder can read for ever without giving a byte.
struct Layer<'a> {
    input: Box<dyn Read + 'a>,
    depth: usize,
    length: u64,
    interrupt: Interrupt,
    _memory: Reservation,
}

impl Read for Layer<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.interrupt.check().map_err(|stop| io::Error::other(ReadError::from(stop)))?;
        let invalid = |cause: String| io::Error::other(ReadError::invalid(cause));
        let count = self.input.read(buffer).map_err(|error| match error.kind() {
            _ if self.depth == 0 || error.raw_os_error().is_some() => error,
            ErrorKind::UnexpectedEof => {
                invalid("truncated gzip data: it ends early, so fetch or save it again".into())
            }
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                invalid(format!("damaged gzip data ({error}), so fetch or save it again"))
            }
            _ => error,
        })?;
        self.length += count as u64;
        if self.depth > 1 && self.length > MAX_NESTED_BYTES {
            return Err(invalid(format!(
                "the gzip data within gzip inflates past the limit of {} MiB; if it really is a \
                 pattern, unpack it first",
                MAX_NESTED_BYTES >> 20
            )));
        }
        Ok(count)
    }
}

/// Calls `parse` on all of `input`, on a second thread unless the input or the memory is short.
///
/// Inflating and parsing take about equally long. The caller's thread keeps the input, which need
/// not be `Send`. The chunks go through a channel, as a pipe takes five times as long.
pub(super) fn parse_in_parallel<T: Send>(
    input: &mut dyn Read,
    budget: &Budget,
    mut parse: impl FnMut(&mut dyn Read) -> Result<T> + Send,
) -> Result<T> {
    let Ok(_memory) = budget.part(budget.available() / 32).reserve(THREAD_BYTES) else {
        return parse(input);
    };
    let mut head = Vec::new();
    input.take(2 * CHUNK as u64).read_to_end(&mut head).map_err(ReadError::from_input)?;
    if head.len() < 2 * CHUNK {
        return parse(&mut head.as_slice());
    }
    let parsed = thread::scope(|scope| {
        let (sender, later) = mpsc::sync_channel(CHUNKS_IN_FLIGHT);
        let parser =
            || parse(&mut head.as_slice().chain(Chunks { current: Cursor::default(), later }));
        let parser = thread::Builder::new().spawn_scoped(scope, parser).ok()?;
        loop {
            let mut chunk = vec![0; CHUNK];
            let count = input.read(&mut chunk);
            let is_last = count
                .as_ref()
                .map_or_else(|error| error.kind() != ErrorKind::Interrupted, |&count| count == 0);
            chunk.truncate(*count.as_ref().unwrap_or(&0));
            if sender.send(count.map(|_| chunk)).is_err() || is_last {
                break;
            }
        }
        drop(sender);
        Some(parser.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    });
    // The system may have no thread to give.
    parsed.unwrap_or_else(|| parse(&mut head.as_slice().chain(input)))
}

/// The parser's end of the channel.
struct Chunks {
    current: Cursor<Vec<u8>>,
    later: Receiver<io::Result<Vec<u8>>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(next) = self.later.recv() else { return Ok(0) };
            self.current = Cursor::new(next?);
        }
        self.current.read(buffer)
    }
}

/// A gzip stream that is closed only on request.
///
/// An encoder closes its stream when dropped, which would give a failed write a valid ending. This
/// one encodes into memory and passes on only what a successful call produced.
pub(super) struct GzipWriter<'a> {
    encoder: GzEncoder<Vec<u8>>,
    output: &'a mut dyn Write,
    _memory: Reservation,
}

impl<'a> GzipWriter<'a> {
    pub fn new(output: &'a mut dyn Write, budget: &Budget) -> Self {
        let encoder = GzEncoder::new(Vec::new(), Compression::new(COMPRESSION_LEVEL));
        Self { encoder, output, _memory: budget.charge(ENCODER_BYTES) }
    }

    pub fn finish(self) -> io::Result<()> {
        self.output.write_all(&self.encoder.finish()?)
    }
}

impl Write for GzipWriter<'_> {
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
