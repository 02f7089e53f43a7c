use super::edited::Edited;
use super::replaced::judge_replacements;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "removed-normalization",
    summary: "A value is no longer brought into one case, range or width before it is compared or used",
    reason: "Text that was lower-cased or trimmed for a comparison or lookup now matches in one spelling only, \
        a number that was held to a bound can pass it, a byte keeps its sign, or a product is no longer widened first. Not reported when the function gains anything \
        else, when the change also edits where the value comes from, or when a commit's message speaks \
        of case or limits.",
    bad: &[
        Example::new("links.py", "def is_nofollow(rel):\n    return \"nofollow\" in rel.split()\n").was("def is_nofollow(rel):\n    return \"nofollow\" in rel.lower().split()\n"),
        Example::new("A.java", "class A { boolean f(String a) {\n  return a.equals(B);\n} }").was("class A { boolean f(String a) {\n  return a.equalsIgnoreCase(B);\n} }"),
        Example::new("a.go", "package a\nfunc f(a string) int {\n\treturn m[a]\n}").was("package a\nfunc f(a string) int {\n\treturn m[strings.ToLower(a)]\n}"),
        Example::new("a.js", "function f(a) {\n  g(a - 1);\n}").was("function f(a) {\n  g(Math.max(0, a - 1));\n}"),
        Example::new("A.java", "class A { long f(int a) {\n  return a * 1000;\n} }").was("class A { long f(int a) {\n  return (long) a * 1000;\n} }"),
        Example::new("a.go", "package a\nfunc f(a string) bool {\n\treturn a == \"gzip\"\n}").was("package a\nfunc f(a string) bool {\n\treturn strings.EqualFold(a, \"gzip\")\n}"),
        Example::new("a.js", "function f(a) {\n  return /^http:/.test(a);\n}").was("function f(a) {\n  return /^http:/i.test(a);\n}"),
        Example::new("a.py", "def f(a):\n    return a == 'on'\n").was("def f(a):\n    return a.strip() == 'on'\n"),
        Example::new("A.java", "class A { int f(byte[] a) {\n  return a[0];\n} }").was("class A { int f(byte[] a) {\n  return a[0] & 0xFF;\n} }"),
    ],
    good: &[
        Example::new("links.py", "def is_nofollow(rel):\n    rel = rel.lower()\n    return \"nofollow\" in rel.split()\n").was("def is_nofollow(rel):\n    return \"nofollow\" in rel.lower().split()\n"),
        Example::new("a.py", "def f(a):\n    print(a)\n").was("def f(a):\n    print(a.upper())\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "case casing lower lowercase upper uppercase sensitive insensitive clamp clamping cap limit \
    limits minimum maximum negative simplify cast casts trim trimming strip whitespace";
const FOLDING: &str = "lower upper casefold toLowerCase toUpperCase ToLower ToUpper ToLowerInvariant ToUpperInvariant \
    lowercase uppercase downcase upcase to_lowercase to_ascii_lowercase strtolower strtoupper mb_strtolower";
const TRIMMING: &str = "strip trim Trim TrimSpace";
const MATCHING: &str = "get has find fetch contains Contains includes include? equals Equals startswith startsWith \
    StartsWith endswith endsWith EndsWith indexOf in_array containsKey ContainsKey HasPrefix HasSuffix";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let report = Report::at(new).or_at(old).quote("old", old).quote("new", new);
        if narrows(old, new) {
            return edited.gains_nothing().then(|| (new, report.variant("narrow")));
        }
        if unmasks(old, new) {
            return edited.gains_nothing().then(|| (new, report.variant("sign")));
        }
        if loses_case_flag(old, new) {
            return Some((new, report.variant("case")));
        }
        let report = match bound(old.of(Kind::Call)?, new) {
            Some(bound) => report.variant("bound").quote("bound", bound),
            None if wraps_match(old, new, TRIMMING) => report.variant("blanks"),
            None => loses_case(old, new).then(|| report.variant("case"))?,
        };
        let uses = |code: &Analysis<'t>, unit: Node| {
            crate::analysis::within(code.mentions(old.name().unwrap_or_default()), unit.indices())
                .len()
        };
        let has_moved = uses(change.new, edited.new) >= uses(change.old, edited.old);
        (!has_moved && edited.gains_nothing_but(new)).then_some((new, report))
    };
    judge_replacements(change, TOPICS, judge)
}

/// Whether the only cast that widens a product, shift or quotient is gone.
fn narrows(old: Node, new: Node) -> bool {
    let widens = old.is(Kind::Cast)
        && old.value().is_some_and(|it| it.same_as(new))
        && old
            .child(Role::Type)
            .is_some_and(|it| is_listed(it.text(), "long double float int64_t uint64_t"));
    let is_wide =
        |it: Node| it.is(Kind::Cast) || it.is(Kind::Number) && it.text().contains(['.', 'L']);
    let operation = new
        .parent()
        .filter(|it| matches!(it.op(), Op::Multiply | Op::Shift | Op::Divide | Op::Add));
    widens && operation.is_some_and(|it| !it.descendants().take(16).any(is_wide))
}

/// Java's `bytes[i] & 0xff` becomes `bytes[i]`.
fn unmasks(old: Node, new: Node) -> bool {
    let is_mask = |it: Node| it.text().eq_ignore_ascii_case("0xff");
    old.language() == Language::Java
        && old.op() == Op::BitAnd
        && new.is(Kind::Index)
        && new.parent().is_none_or(|it| !it.is(Kind::Cast))
        && old.operands().is_some_and(|(value, mask)| value.same_as(new) && is_mask(mask))
}

/// `/a/i` becomes `/a/`.
fn loses_case_flag(old: Node, new: Node) -> bool {
    let parts = |regex: Node| {
        regex
            .text()
            .rsplit_once('/')
            .map(|(pattern, flags)| (pattern.to_owned(), flags.contains('i')))
    };
    old.is(Kind::Regex)
        && new.is(Kind::Regex)
        && matches!((parts(old), parts(new)), (Some((was, true)), Some((is, false))) if was == is)
}

fn loses_case(old: Node, new: Node) -> bool {
    if old.is_named("EqualFold equalsIgnoreCase eq_ignore_ascii_case casecmp?")
        && new.op() == Op::Equal
    {
        let operands = old
            .receiver()
            .filter(|it| !it.is_named("strings bytes"))
            .into_iter()
            .chain(old.arguments());
        return operands.map(|it| it.bare().shape()).eq(new.children().map(|it| it.bare().shape()));
    }
    let exact = match old.name() {
        Some("equalsIgnoreCase") => "equals",
        Some("strcasecmp") => "strcmp",
        Some("strncasecmp") => "strncmp",
        Some("stripos") => "strpos",
        _ => return wraps_match(old, new, FOLDING),
    };
    new.is_named(exact) && old.arguments().map(Node::shape).eq(new.arguments().map(Node::shape))
}

/// Whether `old` is one of these calls on nothing but `new`, which is compared or looked up.
fn wraps_match(old: Node, new: Node, names: &str) -> bool {
    let is_operand = match old.argument(0) {
        Some(only) if only.same_as(new) => old.argument(1).is_none(),
        Some(other) if other.is(Kind::String) => false,
        _ => old.receiver().is_some_and(|it| it.same_as(new)),
    };
    old.is_named(names) && is_operand && is_matched(new)
}

fn is_matched(value: Node) -> bool {
    value.outwards().take_while(|it| !it.is(Kind::Block)).any(|it| {
        matches!(it.op(), Op::Equal | Op::NotEqual | Op::In | Op::NotIn)
            || it.role() == Role::Key
            || it.parent_as(Kind::Switch, Role::Value).is_some()
            || it != value && it.is(Kind::Call) && it.is_named(MATCHING)
    })
}

/// The `0` of `max(0, new)`.
fn bound<'t>(old: Node<'t>, new: Node<'t>) -> Option<Node<'t>> {
    if !old.is_named("min max Min Max MIN MAX coerceAtLeast coerceAtMost")
        || old.argument(2).is_some()
    {
        return None;
    }
    let operands = [old.argument(1).or(old.receiver())?, old.argument(0)?];
    let kept = operands.iter().position(|it| it.same_as(new) && !it.is_literal())?;
    Some(operands[1 - kept]).filter(|it| it.is_literal())
}
