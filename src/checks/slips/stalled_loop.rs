use crate::analysis::{within, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "stalled-loop",
    severity: Severity::Error,
    summary: "A `continue` skips the step on which its loop depends",
    reason: "The next round sees the same values and takes the same way, for ever. Reported when the \
        way to the `continue` assigns nothing and calls nothing that could make a difference.",
    bad: &[
        Example::new(
            "scan.py",
            "def count(lines):\n    at = found = 0\n    while at < len(lines):\n        if not lines[at]:\n            continue\n        found += 1\n        at += 1\n    return found\n",
        ),
        Example::new(
            "a.c",
            "void f(T *p) { while (p) { int a = p->a; if (a < 0) continue; g(a); p = p->next; } }",
        ),
    ],
    good: &[
        Example::new(
            "scan.py",
            "def count(lines):\n    at = found = 0\n    while at < len(lines):\n        at += 1\n        if not lines[at - 1]:\n            continue\n        found += 1\n    return found\n",
        ),
        Example::new(
            "a.c",
            "void f(int n) { while (n > 0) { int a = read(); if (a < 0) continue; n -= a; } }",
        ),
    ],
    check: Check::Node(&[Kind::Continue], check),
    ..Rule::DEFAULT
};

const LONGEST_WAY: usize = 400;

fn check<'t>(code: &Analysis<'t>, jump: Node<'t>) -> Option<Report<'t>> {
    let repeat = jump.outwards().find(|it| matches!(it.kind(), Kind::Loop | Kind::ForEach))?;
    let test = repeat.of(Kind::Loop)?.condition().filter(|it| code.is_pure(*it))?;
    if !jump.is_leaf()
        || repeat.child(Role::Update).is_some()
        || jump.index() - repeat.index() > LONGEST_WAY
    {
        return None;
    }
    let body = repeat.body()?;
    let is_idle = |node: Node<'t>| match node.kind() {
        Kind::Declare => node.value().is_none_or(|it| code.is_pure(it)),
        Kind::Assign
        | Kind::Await
        | Kind::Yield
        | Kind::Label
        | Kind::Switch
        | Kind::Other
        | Kind::Try => false,
        Kind::Call | Kind::Name | Kind::Unary => code.is_pure(node),
        _ => true,
    };
    let skipped = jump.index()..body.indices().end;
    let is_stepped = |name: &Node<'t>| {
        code.binding(*name).is_some_and(|it| {
            it.is_local()
                && !it.escapes
                && within(&it.writes, skipped.clone()).iter().any(|it| writer(*it).is_some())
        })
    };
    let counter = test.descendants().find(is_stepped)?;
    let mut way = code.tree.nodes_in(body.index()..jump.index());
    way.all(is_idle).then(|| Report::at(jump).quote("counter", counter))
}
