//! What a name says, whichever way it joins its words.

use crate::syntax::is_listed;

/// `reset`, `api` and `key` for `resetAPIKey` and `RESET_API_KEY`.
pub(super) fn words(name: &str) -> Vec<String> {
    crate::words::words(name).map(str::to_lowercase).collect()
}

/// Whether the name has one of these words, which are in lower case and separated by spaces.
pub(super) fn has_word(name: &str, wanted: &str) -> bool {
    words(name).iter().any(|word| is_listed(word, wanted))
}
