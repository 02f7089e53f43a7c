//! Identifiers and prose as the words that a search compares.

/// `parseHTTPDate_v2` is `parse`, `HTTP`, `Date` and `v2`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.flat_map(|mut rest| {
        std::iter::from_fn(move || {
            let bytes = rest.as_bytes();
            let begins_word = |&at: &usize| {
                let ends_acronym = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
                bytes[at].is_ascii_uppercase()
                    && (!bytes[at - 1].is_ascii_uppercase() || ends_acronym)
            };
            let word;
            (word, rest) = rest.split_at((1..bytes.len()).find(begins_word).unwrap_or(rest.len()));
            (!word.is_empty()).then_some(word)
        })
    })
}

/// Whether `name` stands in the text as a whole identifier.
pub fn mentions(text: &str, name: &str) -> bool {
    before_mentions(text, name).next().is_some()
}

/// The text up to each place where `name` stands as a whole identifier.
pub fn before_mentions<'t>(text: &'t str, name: &'t str) -> impl Iterator<Item = &'t str> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), name).filter_map(move |at| {
        let (before, after) = (text.get(..at)?, text.get(at + name.len()..)?);
        (!before.ends_with(is_part) && !after.starts_with(is_part)).then_some(before)
    })
}
