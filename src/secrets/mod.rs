//! Finding and masking credentials in text.

mod check;
mod placeholder;
mod private_key;
mod token;
mod url_password;

use std::borrow::Cow;
use std::ops::Range;

pub use check::{RULE, findings};

pub const MASK: &str = "[masked]";

/// The start of a secret is still too much to show from this length on.
const TELLING_PREFIX: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Token { vendor: &'static str },
    PrivateKey,
    UrlPassword { is_strong: bool, is_for_real_host: bool },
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

/// Masks an excerpt of `source`, in which a secret may be cut short or have lost the surroundings
/// that gave it away.
pub fn mask_excerpt(excerpt: &str, source: &str) -> String {
    hidden_parts(source).fold(mask(excerpt).into_owned(), |excerpt, part| {
        let value = &source[part];
        let Some(prefix) = value.get(..TELLING_PREFIX) else { return excerpt.replace(value, MASK) };
        let (mut masked, mut rest) = (String::new(), excerpt.as_str());
        while let Some(at) = rest.find(prefix) {
            let shared = rest[at..].chars().zip(value.chars()).take_while(|(a, b)| a == b);
            masked.extend([&rest[..at], MASK]);
            rest = &rest[at + shared.map(|(c, _)| c.len_utf8()).sum::<usize>()..];
        }
        masked + rest
    })
}

/// How many of lower case, upper case and digits occur.
fn character_classes(value: &str) -> usize {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    classes.iter().filter(|class| value.bytes().any(|byte| class(&byte))).count()
}
