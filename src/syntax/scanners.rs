//! Input on which a grammar's hand-written scanner ends the process or never returns. No deadline
//! helps there, so every text passes through here before it is parsed.

use std::borrow::Cow;
use std::collections::HashSet;

use regex::regex;

use super::{Language, Unparsed};

// A scanner's state must fit 1,024 bytes, and these three do not check that correctly.
const MOST_YAML_COLUMNS: usize = 125;
const MOST_PYTHON_COLUMNS: usize = 380;
const MOST_RUBY_HEREDOC_BYTES: usize = 250;

/// What the parser may be shown. No byte moves.
pub fn safe_to_scan(language: Language, source: &str) -> Result<Cow<'_, str>, Unparsed> {
    let overflows = match language {
        Language::Yaml => {
            columns(source, &["- ", "? ", ": ", "-\t", "?\t", ":\t"]) > MOST_YAML_COLUMNS
        }
        Language::Python => columns(source, &[]) > MOST_PYTHON_COLUMNS,
        Language::Ruby => source.lines().any(|line| heredoc_bytes(line) > MOST_RUBY_HEREDOC_BYTES),
        Language::Kotlin => return Ok(with_last_annotation_ended(source)),
        _ => false,
    };
    if overflows { Err(Unparsed::TooDeep) } else { Ok(source.into()) }
}

/// In how many columns a block could begin: after the indentation, and after each of `openers`.
fn columns(source: &str, openers: &[&str]) -> usize {
    let mut columns = HashSet::new();
    for line in source.split(['\n', '\r']) {
        let (mut rest, mut column) = (Some(line), 0);
        while let Some(text) = rest {
            let code = text.trim_start_matches([' ', '\t']);
            let blank = &text[..text.len() - code.len()];
            column += blank.len() + 7 * blank.matches('\t').count();
            columns.insert(column);
            rest = openers.iter().find_map(|opener| code.strip_prefix(opener));
            column += 2;
        }
    }
    columns.len()
}

fn heredoc_bytes(line: &str) -> usize {
    let opening = regex!(r#"<<[~-]?(?:[[:word:][:^ascii:]]+|"[^"]*|'[^']*|`[^`]*)"#);
    opening.find_iter(line).map(|found| found.len() + 2).sum()
}

/// Kotlin's looks past the end of the file for the end of an annotation.
fn with_last_annotation_ended(source: &str) -> Cow<'_, str> {
    let annotations =
        regex!(r"(?:^|\r)[[:space:]]*(?:@(?:[^[:space:](]|\([^)]*\)?)*[[:space:]]*)+$");
    if !annotations.is_match(source.rsplit('\n').next().unwrap_or(source)) {
        return source.into();
    }
    let last = source.floor_char_boundary(source.len() - 1);
    (source[..last].to_owned() + &"\n".repeat(source.len() - last)).into()
}
