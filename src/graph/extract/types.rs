//! From a type as it is written to a chain.

use crate::graph::facts::chain::{self, CALL, THIS_TYPE, TOP, WRAP};
use crate::syntax::{Kind, Language, Node, Role, is_listed};

/// They pass the members of what they hold on to the outside, or are awaited first.
const TRANSPARENT: &str = "Arc Rc Box Pin Optional Readonly Promise Task ValueTask Final Annotated \
                           shared_ptr unique_ptr";
const QUALIFIERS: &str = "mut const dyn impl struct class enum final readonly ref in out some any \
                          inout volatile public private protected virtual";
const PLAIN: &str = "var auto dynamic void int long bool boolean char float double string str \
                     number any unknown object error None array mixed map chan func";
const LONGEST: usize = 200;

/// The chain that names the type, without its arguments.
pub(super) fn name(written: &str, language: Language) -> Option<String> {
    split(written, language).map(|(name, _)| name)
}

/// The chain of a value of the type that a variable, parameter or function declares.
pub(super) fn declared(node: Node<'_>) -> Option<String> {
    let written = node.child(Role::Type)?;
    // Go's results are a list of parameters, and the first is what counts.
    let written =
        written.of(Kind::Parameter).and_then(|it| it.child(Role::Type)).unwrap_or(written);
    let last = written.next_sibling().filter(|it| it.role() == Role::Generic).unwrap_or(written);
    instance(
        node.tree().text().as_str().get(written.span().start..last.span().end)?,
        node.language(),
    )
}

/// The chain of a value of the type.
pub(super) fn instance(written: &str, language: Language) -> Option<String> {
    let written = written.trim_end_matches(" | None").trim_end_matches(" | undefined");
    let (name, rest) = split(written.trim_end_matches(" | null"), language)?;
    let inner = || instance(rest.get(1..)?.split(',').next()?, language);
    let has_arguments = rest.starts_with('<') || rest.starts_with('[') && !rest.starts_with("[]");
    match chain::last(&name) {
        _ if rest.contains(['|', '&']) && language != Language::Rust && rest.len() > 2 => None,
        _ if rest.contains("[]") => None,
        "Optional" if language == Language::Java => None,
        last if has_arguments && is_listed(last, TRANSPARENT) => inner(),
        "Option" | "Result" if has_arguments && language == Language::Rust => {
            Some(chain::join(&inner()?, WRAP))
        }
        _ => Some(chain::join(&name, CALL)),
    }
}

fn split(written: &str, language: Language) -> Option<(String, &str)> {
    let mut rest = written.get(..written.floor_char_boundary(LONGEST))?;
    loop {
        rest = rest.trim_start_matches([' ', '\n', '\t', '*', '&', '?', '"', ':']);
        match rest.split_once(' ') {
            Some((word, after)) if is_listed(word, QUALIFIERS) => rest = after,
            Some((word, after)) if word.starts_with('\'') && language == Language::Rust => {
                rest = after;
            }
            _ => break,
        }
    }
    rest = rest.trim_start_matches('\'');
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | ':' | '\\' | '$');
    let (path, rest) = rest.split_at(rest.find(|c| !is_part(c)).unwrap_or(rest.len()));
    let name = match path {
        // Java may have an annotation in the middle of a name.
        _ if path.is_empty() || path.ends_with('.') && rest.starts_with('@') => return None,
        "Self" | "self" | "static" | "this" => THIS_TYPE.to_owned(),
        _ if is_listed(path, PLAIN) => return None,
        _ => dotted(path),
    };
    Some((name, rest.trim_start()))
}

/// A qualified name with dots for its separators.
pub(super) fn dotted(path: &str) -> String {
    let top = path.starts_with('\\').then_some(TOP);
    let parts = path.split(['.', ':', '\\']).map(str::trim).filter(|part| !part.is_empty());
    top.into_iter().chain(parts).collect::<Vec<_>>().join(".")
}
