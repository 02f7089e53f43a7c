use super::backtracking::slow_word;
use super::patterns::{Pattern, pattern_of};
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

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let Pattern { written, text, flags } = pattern_of(code, node)?;
    let word = slow_word(&text, &flags, node.is_named("fullmatch matches"))?;
    Some(
        Report::at(written)
            .code("text", format!("\"{}…\"", word.repeat(12_usize.div_ceil(word.len()).max(2)))),
    )
}
