use crate::checks::prelude::*;
use crate::checks::words::words;

pub(super) const RULE: Rule = Rule {
    id: "strip-takes-characters",
    summary: "A prefix or suffix is given to a function that strips a set of characters",
    reason: "It removes any of those characters, in any order, for as long as it finds them: \
        `\"test.txt\".rstrip(\".txt\")` is `\"tes\"`. Reported for a variable that is named as a prefix or \
        suffix, and for a word with punctuation before or after it.",
    languages: &[Language::Python, Language::Go, Language::Php],
    aliases: "B005 PLE1310 SA1024",
    bad: &[
        Example::new("names.py", "stem = name.rstrip(\".txt\")\n")
            .fixed("stem = name.removesuffix(\".txt\")"),
        Example::new("a.go", "package a\nvar a = strings.TrimLeft(b, urlPrefix)")
            .fixed("var a = strings.TrimPrefix(b, urlPrefix)"),
        Example::new("a.php", "<?php $a = ltrim($b, 'http://');"),
    ],
    good: &[
        Example::new("names.py", "stem = name.removesuffix(\".txt\")\n"),
        Example::new(
            "a.py",
            "f(a.rstrip('\\r\\n\\t '), a.lstrip('rbu'), a.strip('abcdef.'), a.lstrip('v.'))\n",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let (position, exact) = match (call.language(), call.name()?) {
        (Language::Python, "lstrip") => (0, Some("removeprefix")),
        (Language::Python, "rstrip") => (0, Some("removesuffix")),
        (Language::Python, "strip") => (0, None),
        (Language::Go, "TrimLeft") => (1, Some("TrimPrefix")),
        (Language::Go, "TrimRight") => (1, Some("TrimSuffix")),
        (Language::Php, "ltrim" | "rtrim" | "trim") => (1, None),
        _ => return None,
    };
    let set = call.argument(position)?;
    let is_affix = match set.plain_text() {
        Some(text) => is_word_with_punctuation(text),
        None => {
            words(set.name()?).last().is_some_and(|it| is_listed(it, "prefix suffix extension ext"))
        }
    };
    let fix = call.callee()?.child(Role::Name).map(Node::span).zip(exact);
    is_affix.then(|| {
        Report::at(call)
            .code("function", call.name().unwrap_or_default())
            .quote("set", set)
            .fix_if(fix)
    })
}

fn is_word_with_punctuation(text: &str) -> bool {
    let word = text.trim_matches(['.', '/', ':', '_', '-', ' ']);
    let is_run = word.as_bytes().windows(2).take(2).all(|it| it[0].checked_add(1) == Some(it[1]));
    word.len() < text.len()
        && word.len() > 1
        && !is_run
        && word.starts_with(char::is_alphabetic)
        && !word.contains(['\\', '-'])
        && !word.contains("..")
        && word.chars().filter(char::is_ascii_lowercase).count() > 1
}
