//! The regular expression that a literal is, or that a call compiles.

use super::library::{JVM, SCRIPT, Sink, sunk};
use crate::analysis::Piece;
use crate::checks::prelude::*;

pub(in crate::checks) struct Pattern<'t> {
    pub written: Node<'t>,
    pub text: String,
    pub flags: String,
}

#[rustfmt::skip]
const SINKS: &[Sink] = &[
    Sink(&[Language::Python], "re.compile re.match re.fullmatch re.search re.sub re.findall re.finditer re.split", 0..1),
    Sink(SCRIPT, "RegExp", 0..1),
    Sink(JVM, "Pattern.compile Pattern.matches .matches .replaceAll .replaceFirst Regex", 0..1),
    Sink(&[Language::CSharp], "Regex", 0..1),
    Sink(&[Language::CSharp], "Regex.IsMatch Regex.Match Regex.Matches Regex.Replace", 1..2),
    Sink(&[Language::Php], "preg_match preg_match_all preg_replace preg_replace_callback preg_split", 0..1),
    Sink(&[Language::Go], "regexp.MustCompile regexp.Compile regexp.MatchString", 0..1),
    Sink(&[Language::Rust], "Regex.new", 0..1),
];

pub(in crate::checks) fn pattern_of<'t>(
    code: &Analysis<'t>,
    node: Node<'t>,
) -> Option<Pattern<'t>> {
    let (written, (text, flags)) = match node.kind() {
        Kind::Regex => (node, (node.literal()?, flags_after(node))),
        _ => {
            let argument = code.resolve(sunk(code, node, SINKS).pop()?);
            (argument, passed_pattern(code, node, argument)?)
        }
    };
    Some(Pattern { written, text, flags })
}

fn flags_after(regex: Node) -> String {
    let letters = regex.text().chars().rev().take_while(char::is_ascii_alphabetic);
    // Ruby's `m` is everyone else's `s`.
    letters
        .map(|it| if it == 'm' && regex.language() == Language::Ruby { 's' } else { it })
        .collect()
}

fn passed_pattern<'t>(
    code: &Analysis<'t>,
    call: Node<'t>,
    string: Node<'t>,
) -> Option<(String, String)> {
    let [Piece::Text(text)] = &code.pieces(string)[..] else { return None };
    let is_raw = string.descendants().any(|it| it.has(Flag::Raw));
    if call.language() == Language::Php {
        let text = text.replace(r"\\", r"\");
        let delimiter = text.chars().next()?;
        let (pattern, flags) = text[delimiter.len_utf8()..].rsplit_once(delimiter)?;
        return Some((pattern.to_owned(), flags.to_owned()));
    }
    let options = || call.arguments().flat_map(Node::descendants);
    let has = |names| options().any(|it| it.is_named(names));
    let flags = [
        ("x", "X VERBOSE COMMENTS IgnorePatternWhitespace"),
        ("s", "S DOTALL Singleline DOT_MATCHES_ALL"),
    ];
    let flags = flags.into_iter().filter(|(_, names)| has(names)).map(|(flag, _)| flag).collect();
    let pattern = if is_raw { text.clone() } else { text.replace(r"\\", r"\") };
    (!has("NonBacktracking TimeSpan")).then_some((pattern, flags))
}
