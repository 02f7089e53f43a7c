use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_nodes, unless_announced};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "removed-handler",
    summary: "An exception is no longer caught, though the code that raised it is unchanged",
    reason: "The `try` block does what it did before, but a type is gone from its handlers and no \
        other has come, so that failure now escapes to the caller. Not reported when the type is a \
        kind of one that is still caught, when the change mentions it anywhere else, or when a \
        commit's message speaks of catching or raising.",
    languages: &[Language::Python, Language::Ruby, Language::Php, Language::CSharp, Language::Kotlin],
    bad: &[
        Example::new("ports.py", "def port(text):\n    try:\n        return int(text)\n    except TypeError:\n        return None\n")
            .was("def port(text):\n    try:\n        return int(text)\n    except (TypeError, ValueError):\n        return None\n"),
        Example::new("a.rb", "def f\n  g\nrescue A\n  1\nend\n").was("def f\n  g\nrescue A, B\n  1\nend\n"),
        Example::new("A.cs", "class A { void F() {\n try { G(); }\n catch (B) { H(); }\n} }").was("class A { void F() {\n try { G(); }\n catch (B) { H(); }\n catch (C) { H(); }\n} }"),
    ],
    good: &[
        Example::new("ports.py", "def load(path):\n    try:\n        return open(path)\n    except OSError:\n        return None\n")
            .was("def load(path):\n    try:\n        return open(path)\n    except (OSError, FileNotFoundError):\n        return None\n"),
        Example::new("a.py", "try:\n    f()\nexcept A:\n    g()\n").was("try:\n    f()\nexcept (B, C):\n    g()\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "catch catching caught except exception exceptions rescue raise raises throw swallow propagate drop support";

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

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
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
    unless_announced(change, TOPICS, lost.map(report).collect())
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
        .find(|it| lacks(&after, *it) && !is_included(*it) && !it.is_named(INCLUDES[0].0))
}

/// Nothing if a handler takes everything.
fn caught(attempt: Node<'_>) -> Option<Vec<Node<'_>>> {
    const MOST_TYPES: usize = 32;
    let handlers = || attempt.all(Role::Catch);
    let types = handlers()
        .flat_map(|it| it.all(Role::Type))
        .flat_map(|it| if it.is(Kind::List) { it.children().collect() } else { vec![it] });
    let types: Vec<_> = types.collect();
    (handlers().all(|it| it.child(Role::Type).is_some()) && types.len() <= MOST_TYPES)
        .then_some(types)
}
