//! Tells SQL from prose, and where in a statement a value lands.

use std::sync::LazyLock;

use regex::Regex;

use crate::syntax::is_listed;

/// Stands for a value in a statement's text.
pub(super) const VALUE: char = '\u{1}';

const VERBS: [&str; 8] =
    ["select", "insert", "update", "delete", "replace", "drop", "create", "alter"];

fn pattern(source: &str) -> Option<Regex> {
    let name = r#"[A-Za-z0-9_.$`"'\[\]\\\x01]+"#;
    let item = r"(?:\*|NAME\*?|[A-Za-z_]+ ?\([ -~\x01]*\))(?: as NAME)?";
    Regex::new(&source.replace("ITEM", item).replace("NAME", name)).ok()
}

/// On text in lower case with single spaces. "Select a file from the list" has none of these forms.
static STATEMENT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|[(;] ?|\) |^explain )(?:",
        r"select (?:distinct |top NAME )?(?:\*|[a-z]+ ?\([ -~\x01]*\)(?: as NAME)?|ITEM(?: ?, ?ITEM)+) from (?:NAME|\()",
        r"|(?:select (?:distinct )?ITEM|delete) from NAME(?: (?:as )?NAME)? (?:where \(?NAME ?(?:[=<>!(]|$|(?:like|in|is|not|between) )|(?:left |inner )?join NAME|(?:order|group) by |limit [0-9\x01])",
        r"|(?:insert|replace)(?: or [a-z]+| ignore)? into NAME ?(?:\(| values| select | set )",
        r"|update NAME(?: NAME)? set (?:NAME ?=|\x01)",
        r")"
    ))
});

/// On text as written: nobody writes prose in these capitals.
static IN_CAPITALS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    pattern(concat!(
        r"(?:^|[(;] ?|\) )(?:SELECT [ -~\x01]*FROM |DELETE FROM |INSERT (?:[A-Z]+ )*INTO |UPDATE NAME SET ",
        r"|(?:DROP|CREATE|ALTER) (?:TABLE|DATABASE|SCHEMA|USER|ROLE|VIEW|INDEX) )"
    ))
});

/// With every run of blanks and escaped line ends as one space.
fn squeezed(text: &str) -> String {
    let text = text.replace("\\n", " ").replace("\\t", " ").replace("\\\n", " ");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub(super) fn is_statement(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let matches = |pattern: &Option<Regex>, text| {
        pattern.as_ref().is_some_and(|it| it.is_match(&squeezed(text)))
    };
    let has_clause = || {
        ["from", "into", "set", "table", "database", "schema", "user", "role", "view", "index"]
            .iter()
            .any(|it| lower.contains(it))
    };
    // The cheap tests spare most reviews from compiling the patterns.
    VERBS
        .iter()
        .any(|verb| lower.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == *verb))
        && has_clause()
        && (matches(&IN_CAPITALS, text) || matches(&STATEMENT, &lower))
}

/// Whether what follows this text is data, not a name or clause.
pub(super) fn expects_data(before: &str) -> bool {
    let is_quoted = before.matches('\'').count() % 2 == 1;
    let before = before.trim_end_matches(['"', '\\', '%']).trim_end().to_ascii_lowercase();
    let word = before
        .trim_end_matches(['(', ' '])
        .rsplit(|c: char| !c.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    let in_values = before.rfind("values").is_some_and(|at| !before[at..].contains(')'))
        && before.ends_with(['(', ',']);
    is_quoted
        || in_values
        || before.ends_with(['=', '<', '>'])
        || matches!(word, "like" | "ilike" | "in" | "limit" | "offset" | "between")
}

/// Whether what follows this text is a table, a column or a whole condition.
pub(super) fn expects_name(before: &str) -> bool {
    let word = before
        .trim_end_matches(['`', '"', '\\', '['])
        .split_whitespace()
        .next_back()
        .unwrap_or_default();
    is_listed(
        &word.to_ascii_lowercase(),
        "select from into update set table exists database schema user join by where and or",
    )
}

/// Whether the text is a parameter's mark, or what several of them are put together from.
pub(super) fn is_placeholder(text: &str) -> bool {
    let mark = text.trim_matches([' ', ',', '(', ')']);
    matches!(mark, "$" | "$%d" | "${}" | "@p" | ":p" | ":")
        || !mark.is_empty() && mark.replace("%s", "").trim_matches(['?', ',', ' ']).is_empty()
}
