//! Whether a model's sentence can be shown to people.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

const MOST_WORDS: usize = 60;
/// So many words in a row are not shared by chance.
const ECHO_WORDS: usize = 5;
/// Written like identifiers, but ordinary words in a description.
const COMMON_NAMES: &[&str] = &[
    "e.g",
    "github",
    "gitlab",
    "graphql",
    "i.e",
    "ios",
    "ipv4",
    "ipv6",
    "javascript",
    "macos",
    "mysql",
    "node.js",
    "oauth",
    "postgresql",
    "powershell",
    "typescript",
    "websocket",
];

pub fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern")
}

/// What is quoted as code, or is spelled as only code is.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) `[^`]+` | (?-u: \B'[\w.$]+'\B | \B"[\w.$]+"\B
        | \b\w+(?:(?:\.|::)\w+)+ | \b\w+\(\) | \b\w*_\w+ | \b\w*[a-z][A-Z]\w* )"#,
    )
});

/// Chatter, an echo of the prompt, or code.
static NOT_A_STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xi-u) ^(?:yes|no[,.]|sure|sorry|okay|here(?:'s|\ is|\ are)|i|i'm|as\ an|you|answer)\b
        | (?:one|short)\ sentence | (?:describe|sum\ up)\ the(?:se)?\ change | starts\ with\ a\ verb
        | ``` | @@ | [;{}:?,]$ | \b(?:e\.g|i\.e)$",
    )
});

static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)^(?:this|the) (?:code change|change|commit|diff|patch|pull request) ([a-z]+[a-rt-z]s )",
    )
});

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The identifiers that a sentence names.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let spans = NAME.find_iter(text).map(|span| span.as_str());
    spans.filter(|span| !COMMON_NAMES.contains(&span.to_lowercase().as_str())).flat_map(words)
}

/// The first sentences of an answer, tidied; nothing if they are degenerate.
pub fn statement(answer: &str, sentences: usize) -> Option<String> {
    let line = answer.trim().lines().next()?.trim_start_matches(['-', '+', '*', ' ']);
    let line = line.strip_prefix('"').map_or(line, |quoted| quoted.trim_end_matches('"'));
    let is_end = |&(at, _): &(usize, &str)| !["e.g", "i.e"].iter().any(|s| line[..at].ends_with(s));
    let end = line.match_indices(". ").filter(is_end).nth(sentences - 1);
    let text = line[..end.map_or(line.len(), |(at, _)| at)].trim_end_matches(['.', '!', ' ']);
    if is_degenerate(text) || echoes_instructions(text) {
        return None;
    }
    let text = PREAMBLE.replace(text, "$1");
    let first = text.split(' ').next()?;
    // A name keeps its spelling.
    let capitals = usize::from(first.chars().all(|c| c.is_ascii_lowercase()) && first.len() > 3);
    let stop = if text.ends_with('。') { "" } else { "." };
    Some(format!("{}{}{stop}", text[..capitals].to_uppercase(), &text[capitals..]))
}

/// A small model may recite its instructions, and not always to the letter.
fn echoes_instructions(text: &str) -> bool {
    let (text, instructions) = (text.to_lowercase(), super::prompts::SYSTEM.to_lowercase());
    let said: Vec<&str> = words(&text).collect();
    let told: Vec<&str> = words(&instructions).collect();
    said.windows(ECHO_WORDS).any(|run| told.windows(ECHO_WORDS).any(|known| known == run))
}

fn is_degenerate(text: &str) -> bool {
    // Chinese, Japanese and Thai have no spaces, so there a character stands for a word.
    let is_unspaced = |c| matches!(c, '\u{0E00}'..='\u{0E7F}' | '\u{3000}'..='\u{9FFF}');
    let words = text.split_whitespace().flat_map(|word| word.split_inclusive(is_unspaced));
    let words: Vec<String> = words.map(str::to_lowercase).collect();
    let distinct = |length| words.windows(length).collect::<HashSet<_>>().len();
    let loops = 2 * distinct(1) <= words.len() || distinct(4) + 4 < words.len();
    let plain_words = words.iter().filter(|word| word.chars().all(char::is_alphabetic)).count();
    !(2..=MOST_WORDS).contains(&words.len())
        || loops
        || 3 * plain_words < words.len()
        || words.iter().any(|word| word.len() > 120)
        || text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER)
        || NOT_A_STATEMENT.is_match(text)
}

/// Whether the sentence names nothing but what stands in `evidence`.
pub fn is_grounded(sentence: &str, evidence: &str) -> bool {
    let evidence = evidence.to_lowercase();
    let known: HashSet<&str> = words(&evidence).collect();
    names(sentence).all(|name| known.contains(name.to_lowercase().as_str()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_answer_gives_one_finished_line_or_nothing(
            answer in r#"(This change |adds |é|語|\. |[ \n"`*+_-]|e\.g|[a-z]{1,6} ){0,20}"#,
        ) {
            if let Some(sentence) = statement(&answer, 1) {
                prop_assert!(sentence.ends_with('.') && !sentence.contains('\n'));
            }
        }
    }
}
