use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_lines, added_nodes, has_moved, is_touched, unless_announced};
use super::replaced::judge_replacements;
use super::suppliers::Suppliers;
use crate::analysis::writer;
use crate::checks::prelude::*;
use crate::checks::words::has_word;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-cleanup",
    summary: "A resource is still acquired, but the call that released it is gone",
    reason: "The file, connection, lock, timer or memory now leaks on a path that used to give it \
        back. Not reported when the path itself is gone, when the resource is handled in some new \
        way, when the change adds any other release, `with`, `using` or `defer`, or when a commit's \
        message speaks of releasing.",
    yields_to: "missing-release",
    bad: &[
        Example::new("load.go", "package config\n\nfunc load(path string) Config {\n\tfile := mustOpen(path)\n\treturn parse(file)\n}\n")
            .was("package config\n\nfunc load(path string) Config {\n\tfile := mustOpen(path)\n\tdefer file.Close()\n\treturn parse(file)\n}\n"),
        Example::new("a.c", "int f(void) {\n  t->p = malloc(9);\n  if (g(t)) {\n    return 1;\n  }\n  free(t->p);\n  return 0;\n}")
            .was("int f(void) {\n  t->p = malloc(9);\n  if (g(t)) {\n    free(t->p);\n    return 1;\n  }\n  free(t->p);\n  return 0;\n}"),
        Example::new("a.c", "void make(T *t) { t->s = strdup(S); }\nvoid drop(T *t) {\n  free(t);\n}").was("void make(T *t) { t->s = strdup(S); }\nvoid drop(T *t) {\n  free(t->s);\n  free(t);\n}"),
        Example::new("a.c", "void f(void) {\n  char *s;\n  asprintf(&s, F);\n  g(s, 1);\n}").was("void f(void) {\n  char *s;\n  asprintf(&s, F);\n  g(s, 1);\n  free(s);\n}"),
        Example::new("a.py", "def f(self):\n    self.lock.acquire()\n    g()\n").was("def f(self):\n    self.lock.acquire()\n    g()\n    self.lock.release()\n"),
        Example::new("a.js", "function f() {\n  const t = setInterval(g, 9);\n  return () => {\n    h();\n  };\n}").was("function f() {\n  const t = setInterval(g, 9);\n  return () => {\n    clearInterval(t);\n    h();\n  };\n}"),
        Example::new("A.java", "class A { void f() {\n  S s = open();\n  g(s);\n} }").was("class A { void f() {\n  S s = open();\n  try {\n  g(s);\n  } finally {\n  s.close();\n  }\n} }"),
        Example::new("a.py", "def f(p):\n    s = open(p)\n    g(s)\n").was("def f(p):\n    with open(p) as s:\n        g(s)\n"),
        Example::new("A.cs", "class A { void F() {\n  var s = Open();\n  G(s);\n} }").was("class A { void F() {\n  using var s = Open();\n  G(s);\n} }"),
        Example::new("a.c", "int f(void) {\n  T *p = make();\n  if (g()) {\n    return 1;\n  }\n  h(p);\nout:\n  t_free(p);\n  return 0;\n}").was("int f(void) {\n  T *p = make();\n  if (g()) {\n    goto out;\n  }\n  h(p);\nout:\n  t_free(p);\n  return 0;\n}"),
    ],
    good: &[
        Example::new("load.py", "def load(path):\n    with open(path) as file:\n        return parse(file)\n")
            .was("def load(path):\n    file = open(path)\n    config = parse(file)\n    file.close()\n    return config\n"),
        Example::new("a.c", "T *f(void) {\n  T *p = malloc(9);\n  return p;\n}").was("T *f(void) {\n  T *p = malloc(9);\n  free(p);\n  return 0;\n}"),
        Example::new("a.c", "void f(void) {\n  T *p = malloc(9);\n  free(p);\n}").was("void f(void) {\n  T *p = malloc(9);\n  if (g()) {\n    free(p);\n    return;\n  }\n  free(p);\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\tm.Lock()\n\th()\n\tm.Unlock()\n}").was("package a\nfunc f() {\n\tm.Lock()\n\tg()\n\tm.Unlock()\n\tm.Lock()\n\th()\n\tm.Unlock()\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\tc := dial()\n\tif err := c.Close(); err != nil {\n\t\tlog(err)\n\t}\n}").was("package a\nfunc f() {\n\tc := dial()\n\tc.Close()\n}"),
        Example::new("a.go", "package a\nfunc f() error {\n\tc := dial()\n\tg(c)\n\treturn c.Close()\n}").was("package a\nfunc f() error {\n\tc := dial()\n\tdefer c.Close()\n\tg(c)\n\treturn nil\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const RELEASING: &str = "close fclose closedir pclose free kfree freeaddrinfo release dispose destroy unlock munmap unref decref unsubscribe";
const TIMERS: &str = "clearInterval clearTimeout cancelAnimationFrame";
const ACQUIRING: &str = "lock rlock acquire";
const TOPICS: &str = "free freed freeing close closed closing release released unlock dispose ownership owns owned lifetime";
const MOST_WRITES: usize = 32;

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let mut reports = removed_releases(change);
    reports.extend(judge_replacements(change, TOPICS, |_, old, new| {
        let (exit, resource) = skipped_release(old, new)?;
        Some((resource, Report::at(exit).variant("skipped").quote("resource", resource)))
    }));
    reports
}

/// A branch returns where it jumped to the function's clean-up, which is still there. Gives the
/// `return`, and a resource that is at hand by then and that the branch does not release itself.
fn skipped_release<'t>(old: Node<'t>, new: Node<'t>) -> Option<(Node<'t>, Node<'t>)> {
    let label = old.of(Kind::Block)?.last_child()?.of(Kind::Goto)?.name()?;
    let exit = new.of(Kind::Block)?.last_child()?.of(Kind::Return)?;
    let body = exit.enclosing(Kind::Function)?.body()?;
    let target = body.children().find(|it| it.is(Kind::Label) && it.text() == label)?;
    let releases = target
        .later_siblings()
        .flat_map(Node::descendants)
        .filter(|it| is_step(*it))
        .filter_map(released);
    let is_acquired = |resource: &Node| {
        let mut earlier = body.descendants().take_while(|it| *it != new);
        earlier.any(|it| {
            it.same_as(*resource)
                && writer(it).and_then(Node::value).is_some_and(|it| it.bare().is(Kind::Call))
        })
    };
    let is_settled = |resource: &Node| {
        let test = new.parent().and_then(Node::condition);
        [Some(new), test]
            .into_iter()
            .flatten()
            .flat_map(Node::descendants)
            .any(|it| it.same_as(*resource))
    };
    Some((exit, releases.take(MOST_WRITES).find(|it| is_acquired(it) && !is_settled(it))?))
}

fn removed_releases<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let dropped: Vec<_> =
        Edited::all(change).iter().flat_map(|edited| dropped(change, edited)).collect();
    if dropped.is_empty() {
        return Vec::new();
    }
    let takes_over = |it: Node| {
        matches!(it.kind(), Kind::Defer | Kind::Goto)
            || released(it).is_some()
            || it.is_named("cleanup Cleanup closing use")
    };
    if added_nodes(change).into_iter().any(takes_over) {
        return Vec::new();
    }
    let lines = added_lines(change);
    let report = |(release, resource, acquisition): (Node<'t>, Node<'t>, Node<'t>)| {
        Report::at(release)
            .quote("resource", resource)
            .quote("acquisition", acquisition)
            .line("line", acquisition)
    };
    let suppliers = Suppliers::new(change, dropped.iter().flat_map(|it| [it.0, it.2]));
    let gone = dropped.into_iter().filter(|(release, _, acquisition)| {
        !has_moved(change, &lines, *release) && !suppliers.are_edited(*acquisition)
    });
    unless_announced(change, TOPICS, gone.map(report).collect())
}

/// What this call, or this declaration in a `with` or `using`, gives back.
fn released(node: Node<'_>) -> Option<Node<'_>> {
    if node.is(Kind::Declare) {
        let in_head = node.role() == Role::Init
            && node.parent().is_some_and(|it| matches!(it.kind(), Kind::With | Kind::Try));
        return node.target().filter(|_| in_head || node.has(Flag::Managed));
    }
    let name = node
        .of(Kind::Call)?
        .name()
        .filter(|it| has_word(it, RELEASING) || is_listed(it, TIMERS))?;
    let resource = node
        .argument(0)
        .or(node.receiver())
        .filter(|_| node.argument(1).is_none() && !name.starts_with("set"));
    resource.map(Node::bare).filter(|it| matches!(it.kind(), Kind::Name | Kind::Member))
}

/// A call whose result goes into an expression may be a question, as `is_free(seat)` is.
fn is_step(release: Node) -> bool {
    release.is(Kind::Declare)
        || release.is_statement()
        || release
            .parent()
            .is_some_and(|it| matches!(it.kind(), Kind::Defer | Kind::Await | Kind::Assign))
}

/// Each release that is gone, with its resource and the new version's acquisition of it.
fn dropped<'t>(
    change: &Comparison<'_, 't>,
    edited: &Edited<'t>,
) -> Vec<(Node<'t>, Node<'t>, Node<'t>)> {
    let locks = |it: Node<'t>| {
        let call = it
            .of(Kind::Call)
            .filter(|it| it.name().is_some_and(|name| has_word(name, ACQUIRING)))?;
        Some((call.argument(0).or(call.receiver())?.bare().shape(), call))
    };
    let mut lost = HashMap::<u64, isize>::new();
    for (node, step) in edited.before().map(|it| (it, 1)).chain(edited.after().map(|it| (it, -1))) {
        if let Some(resource) = released(node) {
            *lost.entry(resource.shape()).or_default() += step;
        } else if let Some((lock, _)) = locks(node) {
            *lost.entry(lock).or_default() -= step;
        }
    }
    if lost.values().all(|count| *count <= 0) {
        return Vec::new();
    }
    let (handled, kept): (_, HashSet<_>) =
        (edited.newly_handled(), edited.after().map(Node::shape).collect());
    let known: HashSet<_> = edited.before().map(Node::shape).collect();
    let new_calls =
        edited.after().filter_map(Node::callee).filter(|it| !known.contains(&it.shape()));
    let newly_called: HashSet<_> = new_calls.filter_map(Node::object).map(Node::shape).collect();
    let locked: HashMap<_, _> = edited.after().filter_map(locks).collect();
    let exits = |nodes: &mut dyn Iterator<Item = Node<'t>>| {
        nodes
            .filter(|it| {
                matches!(it.kind(), Kind::Return | Kind::Goto | Kind::Throw | Kind::Continue)
            })
            .count()
    };
    let keeps_exits = exits(&mut edited.after()) >= exits(&mut edited.before());
    let found = |release: Node<'t>| {
        let resource = released(release)
            .filter(|_| is_step(release) && is_touched(change, Side::Old, release))?;
        let is_on_kept_path = change.old.guards(release).iter().all(|guard| {
            kept.contains(&guard.test.shape())
                || guard.presence_test().is_some_and(|(it, _)| it.same_as(resource))
        });
        let is_handled = handled.contains(&resource.shape()) && release.is(Kind::Call)
            || newly_called.contains(&resource.shape());
        if is_handled || !is_on_kept_path || !keeps_exits || lost.remove(&resource.shape())? <= 0 {
            return None;
        }
        let acquisition = match release.name().is_some_and(|it| has_word(it, "unlock release")) {
            true => locked
                .get(&resource.shape())
                .copied()
                .or_else(|| assigned(change, edited, resource)),
            false => assigned(change, edited, resource),
        };
        Some((release, resource, acquisition?))
    };
    edited.before().filter_map(found).collect()
}

/// The call that gives the resource its value, in the same words in both versions.
fn assigned<'t>(
    change: &Comparison<'_, 't>,
    edited: &Edited<'t>,
    resource: Node<'t>,
) -> Option<Node<'t>> {
    let sources = |code: &Analysis<'t>, function: Node<'t>| -> Vec<Node<'t>> {
        let writes = code.writes_to(resource);
        let writes = if resource.is(Kind::Name) {
            crate::analysis::within(writes, function.indices())
        } else {
            writes
        };
        writes
            .iter()
            .take(MOST_WRITES)
            .filter_map(|it| match writer(*it) {
                Some(source) => source.value()?.bare().of(Kind::Call),
                None => it.parent()?.passed_to().filter(|call| call.argument(0) == it.parent()),
            })
            .collect()
    };
    let (old, new) = (sources(change.old, edited.old), sources(change.new, edited.new));
    let is_same = old.iter().map(|it| it.shape()).eq(new.iter().map(|it| it.shape()));
    new.first().copied().filter(|_| is_same)
}
