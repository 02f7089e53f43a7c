//! Values that stand in for a secret.

const TOKEN_WORDS: &[&str] = &[
    "example",
    "sample",
    "dummy",
    "fake",
    "placeholder",
    "redacted",
    "changeme",
    "replace",
    "your",
    "xxxxx",
    "deadbeef",
    "notreal",
    "notareal",
    "testtoken",
    "testkey",
];

/// Random-looking values that their vendors publish: the key of Azure's storage emulator, and the
/// token in GitHub's documentation.
const PUBLISHED: &[&str] =
    &["Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1", "16C7e42F292c6912E7710c838347Ae17"];

/// Longer words stand before their own beginnings.
const PASSWORD_WORDS: &[&str] = &[
    "password",
    "passwd",
    "passwort",
    "pass",
    "pwd",
    "pw",
    "secret",
    "token",
    "apikey",
    "api",
    "key",
    "access",
    "username",
    "user",
    "admin",
    "root",
    "guest",
    "my",
    "your",
    "the",
    "some",
    "here",
    "change",
    "replace",
    "me",
    "this",
    "example",
    "sample",
    "dummy",
    "fake",
    "test",
    "demo",
    "dev",
    "db",
    "database",
    "postgres",
    "redis",
    "proxy",
    "foo",
    "bar",
    "baz",
    "redacted",
    "masked",
    "hidden",
    "placeholder",
    "oauth",
    "basic",
    "x",
    "abc",
];

pub(super) fn is_made_up_token(random_part: &str) -> bool {
    let lower = random_part.to_ascii_lowercase();
    let bytes = lower.as_bytes();
    let in_sequence =
        bytes.windows(2).filter(|pair| pair[1] == pair[0] || pair[1] == pair[0] + 1).count();
    let mut distinct = bytes.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    TOKEN_WORDS.iter().any(|word| lower.contains(word))
        || PUBLISHED.iter().any(|value| random_part.starts_with(value))
        || in_sequence * 2 > bytes.len()
        || distinct.len() < 8
        || is_made_of_words(random_part)
}

/// Names such as `someLongIdentifier` have few capitals and no digits; random text has many.
fn is_made_of_words(value: &str) -> bool {
    let lower_case =
        value.bytes().filter(|byte| byte.is_ascii_lowercase() || b"_-".contains(byte)).count();
    !value.bytes().any(|byte| byte.is_ascii_digit()) && lower_case * 5 > value.len() * 4
}

pub(super) fn is_made_up_password(password: &str, user: &str) -> bool {
    let is_variable = password.starts_with(['$', '(', ':'])
        || password.contains(['{', '<', '[', '…'])
        || password.contains("$(")
        || password.starts_with('%') && password.len() < 3
        || password.starts_with("%(")
        || password.starts_with('%') && password.ends_with('%')
        || password.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    is_variable
        || password.len() < super::SHORTEST_SECRET
        || password == user
        || is_only_stock_words(&password.to_ascii_lowercase())
}

fn is_only_stock_words(mut password: &str) -> bool {
    loop {
        password = password.trim_start_matches(|c: char| "-_.*0123456789".contains(c));
        match PASSWORD_WORDS.iter().find_map(|word| password.strip_prefix(word)) {
            Some(rest) => password = rest,
            None => return password.is_empty(),
        }
    }
}
