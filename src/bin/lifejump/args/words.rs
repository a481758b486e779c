//! The words of the command line, as clap must see them.
//!
//! The `X,Y` of `cell` may start with `-`. Told to allow that, clap would also take `-g4` or a
//! misspelt option for the cell. So the sign is hidden behind a space, which numbers ignore.

use std::ffi::OsString;

/// This process's arguments.
pub fn words() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words.get(1).is_some_and(|command| command == "cell") {
        for word in words.iter_mut().take_while(|word| *word != "--") {
            if let Some(point) = word.to_str().filter(|text| is_negative_point(text)) {
                *word = format!(" {point}").into();
            }
        }
    }
    words
}

fn is_negative_point(word: &str) -> bool {
    let is_point = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == '(');
    word.contains(',') && word.strip_prefix('-').is_some_and(is_point)
}
