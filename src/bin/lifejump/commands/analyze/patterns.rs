//! The patterns named on the command line, where a range of seeds stands for many soups.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::{args, text};

pub struct Patterns(Vec<Word>);

enum Word {
    One(OsString),
    /// `soup:WxH:FIRST..LAST[:DENSITY]`, with what comes before and after the seeds.
    Soups(String, RangeInclusive<u64>, String),
}

impl Patterns {
    pub fn parse(words: &[OsString]) -> anyhow::Result<Self> {
        let inputs = words.iter().filter(|word| *word == "-").count();
        ensure!(inputs <= 1, "standard input (-) can be read only once");
        let parse = |word: &OsString| {
            let text = word.to_str().filter(|_| !Path::new(word).exists()).unwrap_or_default();
            let soups = Word::soups(text).with_context(|| text::printable(text))?;
            Ok(soups.unwrap_or_else(|| Word::One(word.clone())))
        };
        words.iter().map(parse).collect::<anyhow::Result<_>>().map(Self)
    }

    /// The pattern, if one word names it and no range is given.
    pub fn only(&self) -> Option<&OsStr> {
        match &self.0[..] {
            [Word::One(pattern)] => Some(pattern),
            _ => None,
        }
    }

    pub fn has_range(&self) -> bool {
        self.0.iter().any(|word| matches!(word, Word::Soups(..)))
    }

    /// Shortens each range whose first soup is not valid to that soup: one error tells it all.
    pub fn shorten_invalid(&mut self, is_valid: impl Fn(&str) -> bool) {
        for word in &mut self.0 {
            if let Word::Soups(before, seeds, after) = word
                && !is_valid(&format!("{before}{}{after}", seeds.start()))
            {
                *seeds = *seeds.start()..=*seeds.start();
            }
        }
    }

    /// Every pattern in order. A range may be too long to list, so this is lazy.
    pub fn each(self) -> impl Iterator<Item = OsString> + Send {
        self.0.into_iter().flat_map(|word| -> Box<dyn Iterator<Item = OsString> + Send> {
            match word {
                Word::One(pattern) => Box::new([pattern].into_iter()),
                Word::Soups(before, seeds, after) => {
                    Box::new(seeds.map(move |seed| format!("{before}{seed}{after}").into()))
                }
            }
        })
    }
}

impl Word {
    fn soups(word: &str) -> anyhow::Result<Option<Self>> {
        let parts: Vec<&str> = word.splitn(4, ':').collect();
        let ["soup", size, seeds, ref density @ ..] = parts[..] else { return Ok(None) };
        let Some((first, last)) = seeds.split_once("..") else { return Ok(None) };
        let seed = |text| {
            let seed = args::number(text).ok().and_then(|seed| u64::try_from(seed).ok());
            seed.context("write FIRST..LAST, both whole numbers below 2^64, such as 1..100")
        };
        let (first, last) = (seed(first)?, seed(last.strip_prefix('=').unwrap_or(last))?);
        ensure!(first <= last, "the first seed is after the last");
        let after = density.iter().map(|density| format!(":{density}")).collect();
        Ok(Some(Self::Soups(format!("soup:{size}:"), first..=last, after)))
    }
}
