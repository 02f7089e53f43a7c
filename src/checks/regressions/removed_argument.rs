use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "removed-argument",
    summary: "A call loses the argument that made it safe",
    reason: "The call is otherwise the same, and now waits without a limit, depends on the machine's \
        encoding or locale, splits at every separator, or fails on what already exists. Not reported \
        when the function gains anything else, or when a commit's message names the matter.",
    yields_to: "ignored-parameter",
    bad: &[
        Example::new("notes.py", "def load(path):\n    return open(path).read()\n")
            .was("def load(path):\n    return open(path, encoding=\"utf-8\").read()\n"),
        Example::new("a.py", "def f(a):\n    return get(a)\n").was("def f(a):\n    return get(a, timeout=5)\n"),
        Example::new("a.py", "def f(a):\n    b, c = a.split('=')\n").was("def f(a):\n    b, c = a.split('=', 1)\n"),
        Example::new("a.py", "def f(a):\n    os.makedirs(a)\n").was("def f(a):\n    os.makedirs(a, exist_ok=True)\n"),
        Example::new("A.java", "class A { void f(String a) {\n  g(a.toLowerCase());\n} }").was("class A { void f(String a) {\n  g(a.toLowerCase(Locale.ROOT));\n} }"),
        Example::new("A.java", "class A { void f(String a) {\n  g(a.getBytes());\n} }").was("class A { void f(String a) {\n  g(a.getBytes(UTF_8));\n} }"),
        Example::new("A.cs", "class A { void F(string a) {\n  G(a.Equals(B));\n} }").was("class A { void F(string a) {\n  G(a.Equals(B, StringComparison.OrdinalIgnoreCase));\n} }"),
        Example::new("a.php", "<?php function f($a) {\n  g(in_array($a, B));\n}").was("<?php function f($a) {\n  g(in_array($a, B, true));\n}"),
    ],
    good: &[
        Example::new("notes.py", "def load(path):\n    return open(path, \"rb\").read()\n")
            .was("def load(path):\n    return open(path, encoding=\"utf-8\").read()\n"),
        Example::new("a.py", "def f(a):\n    return a.decode()\n").was("def f(a):\n    return a.decode(encoding='utf-8')\n"),
        Example::new("a.js", "function f(a) {\n  g(a.split('=')[0]);\n}").was("function f(a) {\n  g(a.split('=', 1)[0]);\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "timeout timeouts encoding charset utf utf8 locale culture split case sensitive strict default \
    defaults simplify";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let lost = lost_argument(old, new)?;
        let report = Report::at(new).or_at(lost).variant(purpose(old, lost)?);
        edited.gains_nothing().then(|| (new, report.quote("call", new).quote("argument", lost)))
    };
    judge_replacements(change, TOPICS, judge)
}

/// The one argument by which two calls differ.
fn lost_argument<'t>(old: Node<'t>, new: Node<'t>) -> Option<Node<'t>> {
    let same = old.arguments().zip(new.arguments()).take_while(|(old, new)| old.same_as(*new));
    let lost = old.of(Kind::Call)?.arguments().nth(same.count())?;
    let others = old.arguments().filter(|it| *it != lost).map(Node::shape);
    (old.callee()?.same_as(new.callee()?) && others.eq(new.arguments().map(Node::shape)))
        .then_some(lost)
}

fn purpose(call: Node, argument: Node) -> Option<&'static str> {
    let keyword = argument.of(Kind::Pair).and_then(Node::name).unwrap_or_default();
    let value = argument.of(Kind::Pair).and_then(Node::value).unwrap_or(argument);
    let is_last = |position| call.argument(position) == Some(argument);
    let is_true = value.boolean() == Some(true);
    let is_jvm = call.language() == Language::Java;
    Some(match keyword {
        "timeout" if !value.is(Kind::Null) => "timeout",
        "encoding" if call.is_named("open read_text write_text run Popen check_output") => {
            "encoding"
        }
        "exist_ok" | "missing_ok" | "ignore_errors" if is_true => "state",
        "maxsplit" => "split",
        _ if is_jvm
            && value.is_named("UTF_8 ISO_8859_1")
            && call.is_named("getBytes String InputStreamReader OutputStreamWriter") =>
        {
            "encoding"
        }
        _ if value
            .has_path("Locale.ROOT Locale.US Locale.ENGLISH CultureInfo.InvariantCulture") =>
        {
            "locale"
        }
        _ if value.is_named(
            "OrdinalIgnoreCase InvariantCultureIgnoreCase CASE_INSENSITIVE IGNORECASE IgnoreCase",
        ) || has_word(keyword, "ignore") && has_word(keyword, "case") && is_true =>
        {
            "case"
        }
        // JavaScript's limit cuts the result short, and does not keep the rest together.
        _ if call.language().is_script() => return None,
        _ if value.integer() > Some(0)
            && (call.is_named("split rsplit Split") && is_last(1)
                || call.is_named("explode") && is_last(2))
            && !is_only_first_used(call) =>
        {
            "split"
        }
        _ if call.is_named("in_array array_search") && is_last(2) && is_true => "strict",
        _ => return None,
    })
}

fn is_only_first_used(parts: Node) -> bool {
    let element = parts.parent_as(Kind::Index, Role::Object);
    element.and_then(|it| it.child(Role::Key)?.integer()) == Some(0)
}
