//! Inflating and parsing take about equally long, so two threads can share a large file.
//!
//! The caller's thread keeps the input, which need not be `Send`, and passes chunks to the parser.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{panic, thread};

use super::{Result, unpack};

const CHUNK: u64 = 1 << 16;
const CHUNKS_IN_FLIGHT: usize = 16;

/// Calls `parse` on all of `input`, on a second thread unless the input is short.
pub(super) fn run<T: Send>(
    input: &mut dyn Read,
    parse: impl Fn(&mut dyn Read) -> Result<T> + Sync,
) -> Result<T> {
    let mut head = Vec::with_capacity(2 * CHUNK as usize);
    if input.take(2 * CHUNK).read_to_end(&mut head).map_err(unpack::explain)? < 2 * CHUNK as usize {
        return parse(&mut head.as_slice());
    }
    let (filled, full) = mpsc::sync_channel(CHUNKS_IN_FLIGHT);
    let (emptied, empty) = mpsc::channel();
    thread::scope(|scope| {
        let chunks = Chunks { current: Cursor::default(), full, emptied };
        let parser = || parse(&mut head.as_slice().chain(chunks));
        let Ok(parser) = thread::Builder::new().spawn_scoped(scope, parser) else {
            return parse(&mut head.as_slice().chain(input));
        };
        loop {
            let mut chunk: Vec<u8> = empty.try_recv().unwrap_or_default();
            chunk.resize(CHUNK as usize, 0);
            let count = match input.read(&mut chunk) {
                Ok(0) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                count => count,
            };
            let failed = count.is_err();
            chunk.truncate(*count.as_ref().unwrap_or(&0));
            if filled.send(count.map(|_| chunk)).is_err() || failed {
                break;
            }
        }
        drop(filled);
        parser.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// The parser's end of the channel.
struct Chunks {
    current: Cursor<Vec<u8>>,
    full: Receiver<io::Result<Vec<u8>>>,
    emptied: Sender<Vec<u8>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(next) = self.full.recv() else { return Ok(0) };
            let used = std::mem::replace(&mut self.current, Cursor::new(next?));
            // A buffer that nobody takes back is simply freed.
            let _ = self.emptied.send(used.into_inner());
        }
        self.current.read(buffer)
    }
}
