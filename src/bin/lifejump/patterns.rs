//! The patterns of a command that takes many: words, ranges of seeds, and the lists of `--each`.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fmt, iter, thread};

use anyhow::{Context, Result, anyhow, ensure};
use lifejump::format::{self, Listed};

use crate::args::{self, Evolve};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{files, text};

/// A pattern of a list is called by its text if that is one line of at most this many bytes.
const LONGEST_NAME: usize = 1000;
/// How many patterns of a list may be read before they are needed, if they are that short.
const READ_AHEAD: usize = 256;
/// How often the limits are looked at while a list is silent.
const TICK: Duration = Duration::from_millis(20);

pub struct Patterns(Vec<Word>);

enum Word {
    One(OsString),
    Soups(Soups),
    List(OsString),
}

/// Seeds, with what comes before and after each.
struct Soups(String, RangeInclusive<u64>, String);

/// One pattern, not yet read.
pub enum Input {
    Word(OsString),
    /// The text from a list, which never names a file, and where it was.
    Listed {
        text: Result<String, String>,
        place: String,
        /// The list's, in which rule files are looked for.
        folder: Arc<Path>,
    },
}

type Inputs = Box<dyn Iterator<Item = Input> + Send>;

/// Its name.
impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => word.display().fmt(f),
            Self::Listed { text: Ok(text), .. } if is_short(text) => text.fmt(f),
            Self::Listed { place, .. } => place.fmt(f),
        }
    }
}

impl Input {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Listed { text: Ok(text), .. } => text.len(),
            _ => 0,
        }
    }

    pub fn load<'a>(&self, session: &'a Session, options: &'a Evolve) -> Result<Loaded<'a>> {
        match self {
            Self::Word(word) => Loaded::new(session, options, word),
            Self::Listed { text, place, folder } => {
                let text = text.as_ref().map_err(|cause| anyhow!("{cause}"));
                text.and_then(|text| Loaded::from_text(session, options, text, folder))
                    .context(place.clone())
            }
        }
    }
}

fn is_short(text: &str) -> bool {
    text.len() <= LONGEST_NAME && !text.contains('\n')
}

impl Patterns {
    /// With `has_lists`, each file and standard input holds many patterns.
    pub fn parse(words: &[OsString], has_lists: bool) -> Result<Self> {
        let inputs = words.iter().filter(|word| *word == "-").count();
        ensure!(inputs <= 1, "standard input (-) can be read only once");
        let parse = |word: &OsString| {
            let is_file = word == "-" || Path::new(word).exists();
            let text = word.to_str().filter(|_| !is_file).unwrap_or_default();
            Ok(match Soups::parse(text).with_context(|| text::printable(text))? {
                Some(soups) => Word::Soups(soups),
                None if is_file && has_lists => Word::List(word.clone()),
                None => Word::One(word.clone()),
            })
        };
        words.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    /// The pattern, if one word names it and no range is given.
    pub fn only(&self) -> Option<&OsStr> {
        match &self.0[..] {
            [Word::One(pattern)] => Some(pattern),
            _ => None,
        }
    }

    /// Shortens each range whose first soup is not valid to that soup: one error tells it all.
    pub fn shorten_invalid(&mut self, is_valid: impl Fn(&Input) -> bool) {
        for word in &mut self.0 {
            if let Word::Soups(Soups(before, seeds, after)) = word
                && !is_valid(&Input::Word(format!("{before}{}{after}", seeds.start()).into()))
            {
                *seeds = *seeds.start()..=*seeds.start();
            }
        }
    }

    /// Every pattern in order. A range may be too long to list, and a pipe endless, so this is lazy.
    pub fn each(self, session: &Session) -> impl Iterator<Item = Input> + Send + use<> {
        let session = session.clone();
        self.0.into_iter().flat_map(move |word| -> Inputs {
            match word {
                Word::One(pattern) => Box::new(iter::once(Input::Word(pattern))),
                Word::Soups(soups) => soups.each(),
                Word::List(path) => Box::new(read_list(path, session.clone()).flat_map(expand)),
            }
        })
    }
}

/// The list is read by a thread of its own, as its reader cannot move between the workers.
fn read_list(path: OsString, session: Session) -> impl Iterator<Item = Input> + Send {
    let name = if path == "-" { "standard input".into() } else { files::name_of(path.as_ref()) };
    let folder: Arc<Path> = Path::new(&path).parent().unwrap_or(Path::new("")).into();
    let failure = |cause: String, place: &String| Input::Listed {
        text: Err(cause),
        place: place.clone(),
        folder: Path::new("").into(),
    };
    let ((sender, inputs), limits, own_name) =
        (mpsc::sync_channel(READ_AHEAD), session.limits().clone(), name.clone());
    let read = move || {
        let send_all = || -> Result<()> {
            let input: Box<dyn Read> =
                if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(&path)?) };
            for Listed { line, text, .. } in format::split(input, &limits)? {
                let text = text.map_err(|error| error.to_string());
                // A long text takes the places of several short ones.
                let places = text.as_ref().map_or(0, String::len) / LONGEST_NAME;
                let place = format!("{own_name}, line {line}");
                let input = Input::Listed { text, place, folder: folder.clone() };
                let mut messages = iter::once(Some(input))
                    .chain(iter::repeat_with(|| None).take(places.min(READ_AHEAD)));
                if messages.any(|message| sender.send(message).is_err()) {
                    break;
                }
            }
            Ok(())
        };
        if let Err(error) = send_all() {
            let _ = sender.send(Some(failure(error.to_string(), &own_name)));
        }
    };
    let unstarted =
        thread::Builder::new().spawn(read).err().map(|error| failure(error.to_string(), &name));
    let next = move || {
        // A pipe or a terminal can keep the reader waiting for ever.
        let first = loop {
            match (inputs.recv_timeout(TICK), session.limits().check()) {
                (Ok(first), _) => break first,
                (Err(RecvTimeoutError::Disconnected), _) => return None,
                (_, Err(stop)) => break Some(failure(stop.to_string(), &name)),
                (_, Ok(())) => {}
            }
        };
        // Taking all that are ready wakes the reader once, and not for each.
        Some(Vec::from_iter(iter::once(first).chain(inputs.try_iter()).take(READ_AHEAD).flatten()))
    };
    unstarted.into_iter().chain(iter::from_fn(next).flatten())
}

/// A line may be a range of seeds too.
fn expand(input: Input) -> Inputs {
    if let Input::Listed { text: Ok(text), .. } = &input
        && let Ok(Some(soups)) = Soups::parse(text)
    {
        return soups.each();
    }
    Box::new(iter::once(input))
}

impl Soups {
    /// `soup:WxH:FIRST..LAST[:DENSITY]` or `hashsoup:SYMMETRY:SEED:FIRST..LAST`.
    fn parse(word: &str) -> Result<Option<Self>> {
        let (before, seeds, after) = match word.splitn(4, ':').collect::<Vec<_>>()[..] {
            ["soup", size, seeds] => (format!("soup:{size}:"), seeds, String::new()),
            ["soup", size, seeds, density] => {
                (format!("soup:{size}:"), seeds, format!(":{density}"))
            }
            ["hashsoup", symmetry, seed, numbers] => {
                (format!("hashsoup:{symmetry}:{seed}"), numbers, String::new())
            }
            _ => return Ok(None),
        };
        let Some((first, last)) = seeds.split_once("..") else { return Ok(None) };
        let seed = |text| {
            let seed = args::number(text).ok().and_then(|seed| u64::try_from(seed).ok());
            seed.context("write FIRST..LAST, both whole numbers below 2^64, such as 1..100")
        };
        let (first, last) = (seed(first)?, seed(last.strip_prefix('=').unwrap_or(last))?);
        ensure!(first <= last, "the first seed is after the last");
        Ok(Some(Self(before, first..=last, after)))
    }

    fn each(self) -> Inputs {
        let Self(before, seeds, after) = self;
        Box::new(seeds.map(move |seed| Input::Word(format!("{before}{seed}{after}").into())))
    }
}
