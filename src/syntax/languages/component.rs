//! Vue and Svelte components: their scripts, read as TypeScript.

use std::borrow::Cow;

use super::prelude::*;

pub(super) static SPEC: Spec = super::javascript::spec(
    Language::TypeScript,
    "TypeScript",
    ".vue .svelte",
    || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    scripts_only,
);

/// Blanks all that is outside a `<script>` element, byte for byte.
fn scripts_only(source: &str) -> Cow<'_, str> {
    let blank = |text: &str| {
        text.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect::<String>()
    };
    let (mut shown, mut rest) = (String::with_capacity(source.len()), source);
    while let Some(start) = script_start(rest) {
        let end = rest[start..].find("</script").map_or(rest.len(), |length| start + length);
        shown.extend([&blank(&rest[..start]), &rest[start..end]]);
        rest = &rest[end..];
    }
    Cow::Owned(shown + &blank(rest))
}

/// Just past the first opening tag that begins a line, as those of a component do.
fn script_start(text: &str) -> Option<usize> {
    let begins_line = |at: &usize| {
        text[..*at].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n')
    };
    let tag = text.match_indices("<script").map(|(at, _)| at).find(begins_line)?;
    let mut is_quoted = false;
    let closes = |c: char| {
        is_quoted ^= c == '"';
        c == '>' && !is_quoted
    };
    Some(tag + text[tag..].find(closes)? + 1)
}
