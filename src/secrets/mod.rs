//! Finding and masking credentials in text.

mod check;
mod masked;
mod placeholder;
mod private_key;
mod token;
mod url_password;

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

pub use check::{RULE, findings};
pub use masked::MaskedFile;

pub const MASK: &str = "[masked]";

/// The start of a secret is still too much to show from this length on.
const TELLING_PREFIX: usize = 8;
const SHORTEST_SECRET: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Token { vendor: &'static str },
    PrivateKey,
    UrlPassword { is_strong: bool, is_for_real_host: bool, is_for_real_user: bool },
}

#[derive(Debug)]
struct Secret {
    kind: Kind,
    /// Where a reader would say that it begins: a key's header line comes before its value.
    start: usize,
    /// The bytes to hide, one range a line.
    parts: Vec<Range<usize>>,
}

/// In order, and without overlaps.
fn find(text: &str) -> Vec<Secret> {
    let mut secrets: Vec<Secret> =
        token::find(text).chain(private_key::find(text)).chain(url_password::find(text)).collect();
    secrets.sort_by_key(|secret| secret.start);
    let mut covered = 0;
    secrets.retain(|secret| {
        let is_apart = secret.start >= covered;
        covered = covered.max(secret.parts.last().map_or(0, |part| part.end));
        is_apart
    });
    secrets
}

fn hidden_parts(text: &str) -> impl Iterator<Item = Range<usize>> {
    find(text).into_iter().flat_map(|secret| secret.parts)
}

/// Hides every secret and keeps the lines as they are numbered. Give it whole files: the body of a
/// private key is known only by its header.
pub fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut copied) = (String::new(), 0);
    for part in hidden_parts(text) {
        masked.extend([&text[copied..part.start], MASK]);
        copied = part.end;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[copied..]) }
}

/// The secrets of some files. It masks excerpts of them, in which a secret may be cut short or have
/// lost the surroundings that gave it away.
pub struct Known<'a> {
    /// By their telling prefix.
    values: HashMap<&'a [u8], Vec<&'a str>>,
}

impl<'a> Known<'a> {
    pub fn in_texts(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut values: HashMap<_, Vec<_>> = HashMap::new();
        for value in texts.into_iter().flat_map(|text| hidden_parts(text).map(|part| &text[part])) {
            values
                .entry(&value.as_bytes()[..value.len().min(TELLING_PREFIX)])
                .or_default()
                .push(value);
        }
        Self { values }
    }

    pub fn mask(&self, excerpt: &str) -> String {
        let (excerpt, mut masked) = (mask(excerpt), String::new());
        let mut rest = &*excerpt;
        while let Some(first) = rest.chars().next() {
            let prefixes = (SHORTEST_SECRET..=TELLING_PREFIX)
                .filter_map(|length| rest.as_bytes().get(..length));
            let shared =
                |value: &&str| rest.bytes().zip(value.bytes()).take_while(|(a, b)| a == b).count();
            let hidden =
                prefixes.filter_map(|prefix| self.values.get(prefix)).flatten().map(shared).max();
            masked += if hidden.is_some() { MASK } else { &rest[..first.len_utf8()] };
            rest = &rest[rest.ceil_char_boundary(hidden.unwrap_or(1))..];
        }
        masked
    }
}

/// How many of lower case, upper case and digits occur.
fn character_classes(value: &str) -> usize {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    classes.iter().filter(|class| value.bytes().any(|byte| class(&byte))).count()
}
