//! Making text from a file or a user safe to print, and to write on one line.

/// `text` with an escape in place of each character that could end a line or steer a terminal.
pub fn escape_control(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let steers = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if steers || (character.is_control() && character != '\t') {
            safe.extend(character.escape_unicode());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// The first `max_characters` of `text`, escaped, and dots if there are more.
pub(crate) fn excerpt(text: &str, max_characters: usize) -> String {
    match text.char_indices().nth(max_characters) {
        Some((end, _)) => escape_control(&text[..end]) + "...",
        None => escape_control(text),
    }
}
