//! Options whose value is one of a few words. The library parses the word, so that its own error
//! is shown; the list here is for the help and for shell completions.

use std::ffi::OsStr;
use std::str::FromStr;

use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use lifejump::format::Format;
use lifejump::{Engine, Kernel};

/// A value parser for `T` that suggests some words.
#[derive(Clone)]
pub struct Choices<T>(Vec<&'static str>, std::marker::PhantomData<T>);

pub fn engines() -> Choices<Engine> {
    Choices::of(["auto", "hashlife", "stream", "tiles", "direct"])
}

pub fn kernels() -> Choices<Kernel> {
    Choices::of(["auto", "portable", "avx2", "avx512", "neon"])
}

/// The formats that pass `test`.
pub fn formats(test: fn(Format) -> bool) -> Choices<Format> {
    let formats = Format::ALL.iter().filter(|&&format| test(format));
    Choices::of(formats.map(|format| &*format.to_string().leak()))
}

impl<T> Choices<T> {
    fn of(words: impl IntoIterator<Item = &'static str>) -> Self {
        Self(words.into_iter().collect(), std::marker::PhantomData)
    }
}

impl<T> TypedValueParser for Choices<T>
where
    T: FromStr<Err: std::error::Error + Send + Sync> + Clone + Send + Sync + 'static,
{
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        argument: Option<&clap::Arg>,
        word: &OsStr,
    ) -> Result<T, clap::Error> {
        // An environment variable that is set to nothing counts as not set.
        let default = argument.and_then(|argument| argument.get_default_values().first());
        let word = default.filter(|_| word.is_empty()).map_or(word, AsRef::as_ref);
        StringValueParser::new().try_map(|word| word.parse()).parse_ref(command, argument, word)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.0.iter().map(PossibleValue::new)))
    }
}
