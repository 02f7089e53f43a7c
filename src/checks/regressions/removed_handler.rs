use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_nodes, is_touched, unless_announced};
use super::suppliers::Suppliers;
use crate::analysis::caught_types;
use crate::checks::prelude::*;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-handler",
    summary: "An exception is no longer caught, though the code that raised it is unchanged",
    reason: "The `try` block does what it did before, but a type is gone from its handlers and no \
        other has come, or the whole `try` is gone. That failure now escapes to the caller, and skips what \
        stood under `finally`. Not reported when the type is a \
        kind of one that is still caught, when the change mentions it anywhere else or edits what the block calls, or when a \
        commit's message speaks of catching or raising.",
    languages: &[Language::Python, Language::Ruby, Language::Php, Language::CSharp, Language::Kotlin, Language::Java, Language::JavaScript, Language::TypeScript, Language::Cpp],
    yields_to: "unprotected-yield",
    bad: &[
        Example::new("ports.py", "def port(text):\n    try:\n        return int(text)\n    except TypeError:\n        return None\n")
            .was("def port(text):\n    try:\n        return int(text)\n    except (TypeError, ValueError):\n        return None\n"),
        Example::new("a.rb", "def f\n  g\nrescue A\n  1\nend\n").was("def f\n  g\nrescue A, B\n  1\nend\n"),
        Example::new("A.cs", "class A { void F() {\n try { G(); }\n catch (B) { H(); }\n} }").was("class A { void F() {\n try { G(); }\n catch (B) { H(); }\n catch (C) { H(); }\n} }"),
        Example::new("a.js", "function f(a) {\n  g(JSON.parse(a));\n}").was("function f(a) {\n  try {\n    g(JSON.parse(a));\n  } catch (e) {\n    h();\n  }\n}"),
        Example::new("a.py", "def f(a):\n    g(a)\n    a.reset()\n").was("def f(a):\n    try:\n        g(a)\n    finally:\n        a.reset()\n"),
    ],
    good: &[
        Example::new("ports.py", "def load(path):\n    try:\n        return open(path)\n    except OSError:\n        return None\n")
            .was("def load(path):\n    try:\n        return open(path)\n    except (OSError, FileNotFoundError):\n        return None\n"),
        Example::new("A.java", "class A { void f() {\n  g();\n} }").was("class A { void f() {\n  try { g(); } catch (IOException e) { h(); }\n} }"),
        Example::new("a.py", "import a\n").was("try:\n    import a\nexcept ImportError:\n    a = None\n"),
        Example::new("a.py", "try:\n    f()\nexcept A:\n    g()\n").was("try:\n    f()\nexcept (B, C):\n    g()\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "catch catching caught except exception exceptions rescue raise raises throw swallow propagate drop support try finally workaround compat compatibility";

/// Types, and the endings of the names of those that they include.
const INCLUDES: &[(&str, &str)] = &[
    ("Exception BaseException Throwable StandardError", ""),
    (
        "OSError IOError EnvironmentError",
        "OSError IOError EnvironmentError WindowsError error timeout NotFoundError \
        ExistsError PermissionError DirectoryError ConnectionError ResetError RefusedError PipeError TimeoutError",
    ),
    ("ValueError", "DecodeError EncodeError UnicodeError Error"),
    ("ImportError", "ModuleNotFoundError"),
    ("LookupError", "KeyError IndexError"),
    ("IOException", "NotFoundException StreamException SocketException"),
];

/// Java's compiler insists on a handler for the others, for as long as they can be thrown.
const UNCHECKED: &str = "Exception Throwable RuntimeException NumberFormatException IllegalArgumentException \
    IllegalStateException SecurityException NullPointerException ClassCastException UnsupportedOperationException";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let mut reports = narrowed(change);
    let gone: Vec<_> = Edited::all(change).iter().filter_map(|it| unwrapped(change, it)).collect();
    if !gone.is_empty() && !added_nodes(change).iter().any(|it| it.is(Kind::Catch)) {
        let suppliers = Suppliers::new(change, gone.iter().flat_map(|it| [it.0, it.1]));
        let is_planned = |first: Node<'t>| {
            suppliers.are_edited(first)
                || first
                    .enclosing(Kind::Function)
                    .is_some_and(|it| suppliers.are_callers_edited(it))
        };
        let report = |(part, first): (Node<'t>, Node<'t>)| {
            let variant = if part.is(Kind::Catch) { "all" } else { "finally" };
            Report::at(part)
                .or_at(first)
                .variant(variant)
                .quote("statement", first)
                .line("line", first)
        };
        reports.extend(gone.into_iter().filter(|it| !is_planned(it.1)).map(report));
    }
    unless_announced(change, TOPICS, reports)
}

/// The handler or `finally` of a `try` that is gone, and where its block begins in the new version.
fn unwrapped<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let is_try = |it: &Node| it.is(Kind::Try);
    let is_handler = |it: &Node| matches!(it.role(), Role::Catch | Role::Finally);
    if edited.after().filter(is_handler).count() >= edited.before().filter(is_handler).count()
        || !edited.gains_nothing()
    {
        return None;
    }
    let depth = |it: Node| it.outwards().filter(is_try).count();
    let statements: HashMap<_, _> =
        edited.after().filter(|it| it.is_statement()).map(|it| (it.shape(), it)).collect();
    let kept = |block: Node<'t>| {
        let all: Option<Vec<_>> =
            block.children().map(|it| statements.get(&it.shape()).copied()).collect();
        all?.into_iter().next().filter(|it| !it.is(Kind::Import))
    };
    let recovers = |handler: &Node<'t>| {
        let is_unchecked = handler.language() != Language::Java
            || handler.all(Role::Type).any(|it| it.is_named(UNCHECKED));
        let is_for_old_versions =
            caught_types(*handler).iter().any(|it| it.is_named("ImportError NameError LoadError"));
        is_unchecked
            && !is_for_old_versions
            && !handler.text().contains("eprecat")
            && !handler.descendants().any(|it| it.is(Kind::Throw))
    };
    edited.before().filter(is_try).filter(|it| is_touched(change, Side::Old, *it)).find_map(
        |attempt| {
            let first = kept(attempt.body()?)?;
            let is_outside = |it: Node| depth(it) < depth(attempt);
            let cleanup =
                || attempt.child(Role::Finally).filter(|it| kept(*it).is_some_and(is_outside));
            Some((
                attempt
                    .all(Role::Catch)
                    .find(recovers)
                    .filter(|_| is_outside(first))
                    .or_else(cleanup)?,
                first,
            ))
        },
    )
}

fn narrowed<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let mut lost = Vec::new();
    for edited in Edited::all(change) {
        let with_body = |node: Node<'t>| Some((node.of(Kind::Try)?.body()?.shape(), node));
        let (mut new, mut old) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        edited
            .after()
            .filter_map(with_body)
            .for_each(|(body, node)| new.entry(body).or_default().push(node));
        edited
            .before()
            .filter_map(with_body)
            .for_each(|(body, node)| old.entry(body).or_default().push(node));
        for (body, old) in old {
            if let ([old], Some([new])) = (&old[..], new.get(&body).map(Vec::as_slice)) {
                lost.extend(no_longer_caught(*old, *new).map(|caught| (caught, *new)));
            }
        }
    }
    if lost.is_empty() {
        return Vec::new();
    }
    lost.sort_by_key(|(caught, _)| caught.index());
    let mentioned: HashSet<_> = added_nodes(change).into_iter().filter_map(Node::name).collect();
    let lost = lost
        .into_iter()
        .filter(|(caught, _)| caught.name().is_some_and(|it| !mentioned.contains(it)));
    let report = |(caught, attempt): (Node<'t>, Node<'t>)| {
        Report::at(caught).quote("exception", caught).line("line", attempt)
    };
    lost.map(report).collect()
}

fn no_longer_caught<'t>(old: Node<'t>, new: Node<'t>) -> Option<Node<'t>> {
    let (before, after) = (caught(old)?, caught(new)?);
    let lacks = |types: &[Node], wanted: Node| !types.iter().any(|it| it.name() == wanted.name());
    if after.is_empty() || after.iter().any(|it| lacks(&before, *it)) {
        return None;
    }
    let is_included = |gone: Node| {
        let kinds =
            INCLUDES.iter().filter(|(general, _)| after.iter().any(|it| it.is_named(general)));
        let name = gone.name().unwrap_or_default();
        let is_kind =
            |ending: &str| if ending == "Error" { name == ending } else { name.ends_with(ending) };
        kinds
            .into_iter()
            .any(|(_, endings)| endings.is_empty() || endings.split_whitespace().any(is_kind))
    };
    before
        .iter()
        .copied()
        .filter(|it| it.language() != Language::Java || it.is_named(UNCHECKED))
        .find(|it| lacks(&after, *it) && !is_included(*it) && !it.is_named(INCLUDES[0].0))
}

/// Nothing if a handler takes everything.
fn caught(attempt: Node<'_>) -> Option<Vec<Node<'_>>> {
    const MOST_TYPES: usize = 32;
    let handlers = || attempt.all(Role::Catch);
    let types: Vec<_> = handlers().flat_map(caught_types).collect();
    (handlers().all(|it| it.child(Role::Type).is_some()) && types.len() <= MOST_TYPES)
        .then_some(types)
}
