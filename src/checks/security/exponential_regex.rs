use super::backtracking::slow_word;
use super::library::{JVM, SCRIPT, Sink, sunk};
use crate::analysis::Piece;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "exponential-regex",
    summary: "A regular expression takes exponential time on some text",
    reason: "When a repeated group can match the same text in two ways and the match then fails, a \
        backtracking engine tries every combination: forty characters can stall the process. The \
        rule works out such a text and names it. Go and Rust do not backtrack; recent Java and Ruby \
        defuse some of these patterns, and PHP gives up with an error. Patterns with look-around, \
        back-references, atomic groups or possessive counts are not judged.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
        Language::Ruby,
        Language::Java,
        Language::Kotlin,
        Language::CSharp,
    ],
    is_security: true,
    aliases: "detect-unsafe-regex no-super-linear-backtracking S5852",
    bad: &[
        Example::new("names.js", "const isName = (text) => /^(\\w+\\s?)+$/.test(text);\n"),
        Example::new(
            "a.py",
            "import re\nWORDS = re.compile(r'''^( \\w+ \\s* )+ $''', re.VERBOSE)\n",
        ),
        Example::new("a.py", "re.fullmatch('(\\\\d+)*', text)\n"),
        Example::new("a.ts", "const r = new RegExp('^(a|a)*$');"),
        Example::new(
            "A.java",
            "class A { boolean f(String s) { return s.matches(\"(\\\\w+,?)+\"); } }",
        ),
        Example::new("A.cs", "class A { Regex r = new Regex(@\"^(\\w+\\.?)+@\"); }"),
        Example::new("a.php", "<?php preg_match('/^(.|\\s)*x/', $s);"),
        Example::new("a.rb", "NAME = /\\A([a-z]+-?)+\\z/\n"),
    ],
    good: &[
        Example::new("names.js", "const isName = (text) => /^\\w+(\\s\\w+)*$/.test(text);\n"),
        Example::new("a.py", "re.match(r'(\\d+)*', text)\nre.compile('^(' + word + '+)+$')\n"),
        Example::new(
            "A.cs",
            "class A { Regex r = new Regex(\"^(a+)+$\", RegexOptions.NonBacktracking); }",
        ),
    ],
    check: Check::Node(&[Kind::Regex, Kind::Call], check),
    ..Rule::DEFAULT
};

#[rustfmt::skip]
const SINKS: &[Sink] = &[
    Sink(&[Language::Python], "re.compile re.match re.fullmatch re.search re.sub re.findall re.finditer re.split", 0..1),
    Sink(SCRIPT, "RegExp", 0..1),
    Sink(JVM, "Pattern.compile Pattern.matches .matches .replaceAll .replaceFirst Regex", 0..1),
    Sink(&[Language::CSharp], "Regex", 0..1),
    Sink(&[Language::CSharp], "Regex.IsMatch Regex.Match Regex.Matches Regex.Replace", 1..2),
    Sink(&[Language::Php], "preg_match preg_match_all preg_replace preg_replace_callback preg_split", 0..1),
];

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let (written, (pattern, flags)) = match node.kind() {
        Kind::Regex => (node, (node.literal()?, flags_after(node))),
        _ => {
            let argument = code.resolve(sunk(code, node, SINKS).pop()?);
            (argument, passed_pattern(code, node, argument)?)
        }
    };
    let word = slow_word(&pattern, &flags, node.is_named("fullmatch matches"))?;
    Some(
        Report::at(written)
            .code("text", format!("\"{}…\"", word.repeat(12_usize.div_ceil(word.len()).max(2)))),
    )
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
