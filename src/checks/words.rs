//! What a name says, whichever way it joins its words.

use crate::syntax::is_listed;

/// `reset`, `api` and `key` for `resetAPIKey` and `RESET_API_KEY`.
pub(super) fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty()) {
        let is_upper = |at: usize| part.as_bytes().get(at).map(u8::is_ascii_uppercase);
        let begins_word = |&at: &usize| {
            is_upper(at) == Some(true)
                && (is_upper(at - 1) == Some(false) || is_upper(at + 1) == Some(false))
        };
        let mut start = 0;
        for end in (1..part.len()).filter(begins_word).chain([part.len()]) {
            words.push(part[start..end].to_ascii_lowercase());
            start = end;
        }
    }
    words
}

/// Whether the name has one of these words, which are in lower case and separated by spaces.
pub(super) fn has_word(name: &str, wanted: &str) -> bool {
    words(name).iter().any(|word| is_listed(word, wanted))
}
