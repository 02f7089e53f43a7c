use std::collections::{HashMap, HashSet};

use super::edited::{Edited, unless_announced};
use super::replaced::judge_replacements;
use crate::analysis::Guard;
use crate::checks::prelude::*;
use crate::checks::words::has_word;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-fallback",
    summary: "An expression that coped with a missing value is replaced by one that does not",
    reason: "A default is dropped, or a lookup, cast or subtraction that could not fail now can: \
        `get(key)` becomes `[key]`, `firstOrNull()` becomes `first()`, `unwrap_or` becomes `unwrap`. \
        Not reported when the function gains a test or a `try`, when the change also edits where the \
        value comes from, when it does the same more than three times in the file, or when a commit's \
        message speaks of defaults or of what is required.",
    bad: &[
        Example::new("album.py", "def label(album):\n    return album[\"label\"]\n")
            .was("def label(album):\n    return album.get(\"label\")\n"),
        Example::new("a.py", "def f(a):\n    g(a.b)\n")
            .was("def f(a):\n    g(getattr(a, 'b', None))\n"),
        Example::new("a.py", "def f(a):\n    a.pop('b')\n")
            .was("def f(a):\n    a.pop('b', None)\n"),
        Example::new("a.js", "function f(a) {\n  g(a.b);\n}")
            .was("function f(a) {\n  g(a.b || []);\n}"),
        Example::new("a.php", "<?php function f($a) {\n  g($a['b']);\n}")
            .was("<?php function f($a) {\n  g(isset($a['b']) ? $a['b'] : '');\n}"),
        Example::new("A.java", "class A { void f(T a) {\n  g(a.getString(K));\n} }")
            .was("class A { void f(T a) {\n  g(a.getString(K, \"\"));\n} }"),
        Example::new("a.kt", "fun f(a: List<T>) {\n  g(a.last())\n}\n")
            .was("fun f(a: List<T>) {\n  g(a.lastOrNull())\n}\n"),
        Example::new("a.kt", "fun f(a: T?) {\n  a!!.b()\n}\n").was("fun f(a: T?) {\n  a?.b()\n}\n"),
        Example::new("a.kt", "fun f(a: T) {\n  g(a as U)\n}\n")
            .was("fun f(a: T) {\n  g(a as? U)\n}\n"),
        Example::new("a.rs", "fn f(a: T) -> R {\n  g(a.b().unwrap())\n}")
            .was("fn f(a: T) -> R {\n  g(a.b().ok()?)\n}"),
        Example::new("a.rs", "fn f(a: u8) -> u8 {\n  a - 1\n}")
            .was("fn f(a: u8) -> u8 {\n  a.saturating_sub(1)\n}"),
        Example::new("a.sh", "sleep \"${DELAY}\"\n").was("sleep \"${DELAY:-5}\"\n"),
        Example::new("a.rs", "fn f(a: T) {\n  let b = a.text().unwrap();\n  g(b);\n}")
            .was("fn f(a: T) {\n  if let Ok(b) = a.text() {\n    g(b);\n  }\n}"),
        Example::new("a.rb", "def f(a)\n  g(a.key?(:b))\nend\n")
            .was("def f(a)\n  g(a.try(:key?, :b))\nend\n"),
        Example::new("A.java", "class A { void f(T a) {\n  g(a.b().get());\n} }")
            .was("class A { void f(T a) {\n  g(a.b().orElse(C));\n} }"),
        Example::new("A.java", "class A { void f(T a) {\n  g(a.b());\n} }")
            .was("class A { void f(T a) {\n  g(Objects.requireNonNullElse(a.b(), \"\"));\n} }"),
    ],
    good: &[
        Example::new(
            "album.py",
            "def label(album):\n    require(album, \"label\")\n    return album[\"label\"]\n",
        )
        .was("def label(album):\n    return album.get(\"label\")\n"),
        Example::new("a.js", "function f(a) {\n  if (a.b) g();\n}")
            .was("function f(a) {\n  if (a.b || DEBUG) g();\n}"),
        Example::new(
            "a.js",
            "function make() {\n  return { b: [] };\n}\nfunction f(a) {\n  g(a.b);\n}",
        )
        .was("function make() {\n  return {};\n}\nfunction f(a) {\n  g(a.b || []);\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "default defaults fallback fallbacks require required requires mandatory always never \
    guaranteed simplify simplified type types typed typing mypy phpstan psalm nullable cleanup";

const HANDLING: &str =
    "unwrap_or unwrap_or_else unwrap_or_default map_or map_or_else is_some_and ok_or ok_or_else";
const FILLING: &str = "requireNonNullElse nullToEmpty defaultString defaultIfNull firstNonNull";
const LOOKUPS: &str = "get getenv fetch find match attribute attr first pop shift";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let judge = |edited: &Edited<'t>, old: Node<'t>, new: Node<'t>| {
        let variant =
            stricter(old, new).or_else(|| loses_default(old, new).then_some("default"))?;
        let report =
            Report::at(new).or_at(old).variant(variant).quote("old", old).quote("new", new);
        let doubtful = new.child(Role::Key).or(new.argument(0)).or(new.receiver()).unwrap_or(new);
        let is_tested = change.new.guards(new).iter().any(|it| mentions(it.test, doubtful));
        (!is_tested && edited.gains_nothing_but(new)).then_some((new, report))
    };
    let mut reports = judge_replacements(change, TOPICS, judge);
    if reports.is_empty() && change.new.tree.language() == Language::Rust {
        let edited = Edited::all(change);
        let pairs = edited.iter().flat_map(|it| newly_unwrapped(change, it));
        let report = |(old, new): (Node<'t>, Node<'t>)| {
            Report::at(new).or_at(old).variant("fails").quote("old", old).quote("new", new)
        };
        reports = unless_announced(change, TOPICS, pairs.map(report).collect());
    }
    reports
}

fn mentions(expression: Node, part: Node) -> bool {
    expression.descendants().take(64).any(|it| it.same_as(part))
}

fn same(one: Option<Node>, other: Option<Node>) -> bool {
    one.zip(other).is_some_and(|(one, other)| one.same_as(other))
}

/// How `new` fails where `old` gave a stand-in.
fn stricter(old: Node, new: Node) -> Option<&'static str> {
    let keeps_receiver = same(old.receiver(), new.receiver());
    let (variant, applies) = match (old.language(), new.kind()) {
        (Language::Python, Kind::Index) => (
            "key",
            old.is_named("get")
                && same(old.receiver(), new.object())
                && same(old.argument(0), new.child(Role::Key)),
        ),
        (Language::Python, Kind::Member) => (
            "key",
            old.is_named("getattr")
                && same(old.argument(0), new.object())
                && old.argument(2).and(old.argument(1))?.plain_text() == new.name(),
        ),
        (Language::Python, Kind::Call) => {
            ("key", new.is_named("pop") && drops_last_argument(old, new))
        }
        (Language::Kotlin | Language::CSharp, Kind::Call) => {
            let suffix = old.name()?.strip_prefix(new.name()?)?;
            ("fails", keeps_receiver && is_listed(suffix, "OrNull OrDefault"))
        }
        (Language::Java | Language::Cpp, Kind::Call) => {
            let is_lenient = old.is_named("orElse orElseGet value_or");
            ("fails", keeps_receiver && is_lenient && new.is_named("get value"))
        }
        (Language::Ruby, Kind::Call | Kind::Member) => {
            let method = old.argument(0).filter(|_| old.is_named("try"))?.text();
            (
                "fails",
                same(old.receiver(), new.receiver().or(new.object()))
                    && method.strip_prefix(':') == new.name(),
            )
        }
        (Language::Kotlin | Language::CSharp | Language::TypeScript, Kind::Member) => {
            let asserted = new.object().filter(|it| it.op() == Op::AssertNotNull)?;
            ("fails", old.has(Flag::Optional) && same(old.object(), asserted.value()))
        }
        (Language::Kotlin, Kind::Cast) => {
            ("fails", old.is(Kind::Cast) && old.text().replacen(" as? ", " as ", 1) == new.text())
        }
        (Language::Rust, Kind::Call) if new.is_named("unwrap expect") => {
            let passed_on = old.value().filter(|_| old.op() == Op::Propagate);
            let is_handled = keeps_receiver && old.name()?.starts_with("unwrap_or")
                || same(passed_on, new.receiver())
                || same(passed_on.and_then(Node::receiver), new.receiver());
            ("fails", is_handled)
        }
        (Language::Rust, Kind::Binary) => (
            "underflow",
            new.op() == Op::Subtract
                && old.is_named("saturating_sub")
                && same(old.receiver(), new.child(Role::Left))
                && same(old.argument(0), new.child(Role::Right)),
        ),
        _ => return None,
    };
    applies.then_some(variant)
}

fn drops_last_argument(old: Node, new: Node) -> bool {
    same(old.callee(), new.callee())
        && same(old.argument(0), new.argument(0))
        && (old.arguments().count(), new.arguments().count()) == (2, 1)
}

fn loses_default(old: Node, new: Node) -> bool {
    // There the compiler knows whether the value can be missing.
    if matches!(old.language(), Language::Kotlin | Language::Rust)
        || old.language() == Language::TypeScript && !new.is(Kind::Index)
    {
        return false;
    }
    let default = match old.kind() {
        Kind::Expansion => {
            let has_default = old.text().contains(":-") && !old.text().ends_with(":-}");
            return has_default && new.op() == Op::None && same(old.value(), new.value());
        }
        Kind::Binary if matches!(old.op(), Op::Or | Op::Coalesce) => {
            old.operands().filter(|(value, _)| value.same_as(new)).map(|(_, default)| default)
        }
        Kind::Ternary => [(Role::Then, Role::Else), (Role::Else, Role::Then)]
            .into_iter()
            .find(|(kept, _)| same(old.child(*kept), Some(new)) && tests_presence(old, new))
            .and_then(|(_, other)| old.child(other)),
        Kind::Call if old.is_named(FILLING) => return same(old.argument(0), Some(new)),
        Kind::Call if old.name().is_some_and(|it| it.starts_with("get")) => {
            // A result that is stored may be tested later.
            let is_used = matches!(new.role(), Role::Object | Role::Argument);
            old.argument(1)
                .filter(|it| is_used && !it.is(Kind::Number) && drops_last_argument(old, new))
        }
        _ => None,
    };
    let is_stand_in = |it: Node| match it.kind() {
        Kind::Null => old.language() == Language::Php && new.is(Kind::Index),
        kind => matches!(kind, Kind::String | Kind::Number | Kind::List | Kind::Map),
    };
    // A function may simply have been found never to give null.
    let may_be_missing =
        new.argument(0).is_none() || new.name().is_some_and(|it| has_word(it, LOOKUPS));
    default.is_some_and(is_stand_in) && may_be_missing && old.role() != Role::Condition
}

fn tests_presence(choice: Node, value: Node) -> bool {
    let guards = choice.condition().map(|it| Guard::split(it, true)).unwrap_or_default();
    guards.into_iter().any(|guard| {
        let asked = guard.test.argument(0).filter(|_| guard.test.is_named("isset empty"));
        same(asked.or(guard.presence_test().map(|it| it.0)), Some(value))
    })
}

/// Each `x.unwrap()` whose `x` the old version matched on or gave a default, with that older code.
fn newly_unwrapped<'t>(
    change: &Comparison<'_, 't>,
    edited: &Edited<'t>,
) -> Vec<(Node<'t>, Node<'t>)> {
    let unwrapped = |it: Node<'t>| it.receiver().filter(|_| it.is_named("unwrap"));
    let handled = |it: Node<'t>| match it.kind() {
        Kind::Declare if it.role() == Role::Condition || it.child(Role::Else).is_some() => {
            it.value()
        }
        Kind::Switch => it.value().filter(|_| !it.text().contains("panic!")),
        Kind::Call if it.is_named(HANDLING) => it.receiver(),
        _ => None,
    };
    let is_edited = |side| move |it: &Node<'t>| change.file.is_changed(side, it.line());
    let before: HashSet<_> = edited.before().filter_map(unwrapped).map(Node::shape).collect();
    let handlers = edited.before().filter(is_edited(Side::Old));
    let mut handlers: HashMap<_, _> =
        handlers.filter_map(|it| Some((handled(it)?.bare().shape(), it))).collect();
    let is_tested =
        |it: Node<'t>| change.new.guards(it).iter().any(|guard| mentions(guard.test, it));
    let calls = edited.after().filter(|it| {
        unwrapped(*it).is_some_and(|it| !before.contains(&it.shape()) && !is_tested(it))
    });
    calls.filter_map(|it| Some((handlers.remove(&unwrapped(it)?.shape())?, it))).collect()
}
