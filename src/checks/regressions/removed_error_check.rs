use std::collections::{HashMap, HashSet};

use super::edited::{Edited, is_touched, unless_announced};
use super::replaced::judge_replacements;
use super::suppliers::Suppliers;
use crate::checks::prelude::*;
use crate::checks::words::has_word;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-error-check",
    summary: "The code no longer stops after a failure",
    reason: "A call stays but the test of its result is gone, an error is made and no longer \
        thrown, or a branch still reports an error or gives its answer and no longer leaves. What follows then runs as if all had gone well. Not reported when the function \
        gains anything else, when the change edits the called function, or when a commit's message \
        speaks of ignoring or carrying on.",
    yields_to: "dropped-result",
    bad: &[
        Example::new("store.go", "package store\n\nfunc save(file *File) error {\n\tfile.Sync()\n\treturn commit(file)\n}\n")
            .was("package store\n\nfunc save(file *File) error {\n\tif err := file.Sync(); err != nil {\n\t\treturn err\n\t}\n\treturn commit(file)\n}\n"),
        Example::new("a.c", "int f(void) {\n  g(1);\n  return 0;\n}").was("int f(void) {\n  int rc = g(1);\n  if (rc < 0) return rc;\n  return 0;\n}"),
        Example::new("A.cs", "class A { void F() {\n  Send(a);\n  G();\n} }").was("class A { void F() {\n  if (!Send(a)) throw new E();\n  G();\n} }"),
        Example::new("a.js", "function f(e) {\n  if (e) {\n    reject(e);\n  }\n  g();\n}").was("function f(e) {\n  if (e) {\n    reject(e);\n    return;\n  }\n  g();\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\tif empty {\n\t\tnext.Handle(w)\n\t}\n\tnext.Handle(wrap(w))\n}").was("package a\nfunc f() {\n\tif empty {\n\t\tnext.Handle(w)\n\t\treturn\n\t}\n\tnext.Handle(wrap(w))\n}"),
        Example::new("A.java", "class A { void f() {\n  if (a) {\n    failure(a);\n  }\n  g();\n} }").was("class A { void f() {\n  if (a) {\n    throw failure(a);\n  }\n  g();\n} }"),
    ],
    good: &[
        Example::new("store.go", "package store\n\nfunc save(file *File) error {\n\treturn file.Sync()\n}\n")
            .was("package store\n\nfunc save(file *File) error {\n\tif err := file.Sync(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}\n"),
        Example::new("a.js", "function f(e) {\n  if (e) {\n    reject(e);\n  }\n}").was("function f(e) {\n  if (e) {\n    reject(e);\n    return;\n  }\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "ignore ignored ignoring continue proceed tolerate allow abort exit fatal fail fails optional \
    return returns never always simplify check checks";
const ANSWERS: &str = "redirect respond response render resolve callback next serve abort status";
const MOST_LATER: usize = 2000;
const FAILURES: &str = "err error errorf fail failed failure reject perror";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let mut dropped: Vec<_> =
        Edited::all(change).iter().flat_map(|it| unchecked(change, it)).collect();
    if !dropped.is_empty() {
        let suppliers = Suppliers::new(change, dropped.iter().flat_map(|it| [it.0, it.1]));
        dropped.retain(|(call, _)| !suppliers.are_edited(*call));
    }
    let report = |(call, test): (Node<'t>, Node<'t>)| {
        Report::at(call).or_at(test).quote("call", call).quote("test", test)
    };
    let mut reports = unless_announced(change, TOPICS, dropped.into_iter().map(report).collect());
    reports.extend(judge_replacements(change, TOPICS, |edited, old, new| {
        if old.is(Kind::Throw) {
            let is_dropped = old.value()?.same_as(new) && new.is_discarded() && new.is(Kind::Call);
            return is_dropped.then(|| (new, Report::at(new).variant("throw").quote("error", new)));
        }
        let (exit, variant) = lost_exit(old, new)
            .filter(|_| !change.new.always_exits(new) && edited.gains_nothing())?;
        let test = new.parent()?.condition()?;
        Some((test, Report::at(exit).variant(variant).quote("test", test)))
    }));
    reports
}

/// Each call whose result is dropped now, with the test that it had.
fn unchecked<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let is_dropped = |it: &Node| it.is(Kind::Call) && it.is_discarded();
    let leaves = |it: &Node<'t>| {
        it.is(Kind::If)
            && it.child(Role::Then).is_some_and(|it| change.old.always_exits(it))
            && it.condition().is_some_and(|it| is_touched(change, Side::Old, it))
    };
    let tested = |branch: Node<'t>| {
        Some((failing_call(change.old, branch.condition()?)?.shape(), branch.condition()?))
    };
    let mut tests: HashMap<_, _> = edited.before().filter(leaves).filter_map(tested).collect();
    if tests.is_empty() || !edited.gains_nothing() {
        return Vec::new();
    }
    let dropped_before: HashSet<_> = edited.before().filter(is_dropped).map(Node::shape).collect();
    let calls =
        edited.after().filter(is_dropped).filter(|it| !dropped_before.contains(&it.shape()));
    calls.filter_map(|call| Some((call, tests.remove(&call.shape())?))).collect()
}

/// The call whose result this test compares or negates.
fn failing_call<'t>(code: &Analysis<'t>, test: Node<'t>) -> Option<Node<'t>> {
    let result = match test.op() {
        Op::Not => test.value()?,
        op if op.is_comparison() => test.child(Role::Left)?,
        _ => test,
    };
    let call = match code.reaching(result).as_deref() {
        Some([source]) => source.value()?,
        _ => result.of(Kind::Assign).and_then(Node::value).unwrap_or(result),
    };
    call.of(Kind::Call)
}

/// The last statement of a branch that reports an error or gives the answer, if only that is gone
/// and code follows.
fn lost_exit<'t>(old: Node<'t>, new: Node<'t>) -> Option<(Node<'t>, &'static str)> {
    let branch = new.parent_as(Kind::If, Role::Then)?;
    let exit = old
        .last_child()
        .filter(|it| matches!(it.kind(), Kind::Return | Kind::Continue | Kind::Goto))?;
    let says_failure =
        |it: Node| it.name().or(it.plain_text()).is_some_and(|name| has_word(name, FAILURES));
    let notice = new.last_child()?.bare().of(Kind::Call)?;
    let is_same = old
        .children()
        .filter(|it| *it != exit)
        .map(Node::shape)
        .eq(new.children().map(Node::shape))
        && old.parent()?.condition()?.same_as(branch.condition()?);
    let goes_on = branch.statement().next_sibling().is_some_and(|it| !it.is(Kind::Return))
        && old.parent()?.child(Role::Else).is_some() == branch.child(Role::Else).is_some();
    let answers = || {
        let mut later = branch.statement().later_siblings().flat_map(Node::local_descendants);
        notice.name().is_some_and(|it| has_word(it, ANSWERS))
            || later
                .by_ref()
                .take(MOST_LATER)
                .any(|it| it.callee().zip(notice.callee()).is_some_and(|(a, b)| a.same_as(b)))
    };
    let variant = match says_failure(notice) || notice.argument(0).is_some_and(says_failure) {
        true => "exit",
        false => answers().then_some("answer")?,
    };
    (is_same && goes_on).then_some((exit, variant))
}
