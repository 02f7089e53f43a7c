use std::collections::{HashMap, HashSet};

use super::edited::{Edited, added_nodes, is_touched, unless_announced};
use super::replaced::judge_replacements;
use super::suppliers::Suppliers;
use crate::checks::prelude::*;
use crate::checks::words::{has_word, words};
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-lock",
    summary: "Code runs without the lock or atomic access that it had",
    reason: "The statements stay and the rest of the file still takes the lock, so they can now race \
        with it. Not reported when the function gains anything else, when the change takes a lock \
        somewhere new or edits the function's callers, or when a commit's message speaks of locking.",
    bad: &[
        Example::new("queue.go", "package queue\n\nfunc (q *Queue) Add(job Job) {\n\tq.mu.Lock()\n\tq.jobs = append(q.jobs, job)\n\tq.mu.Unlock()\n}\n\nfunc (q *Queue) Clear() {\n\tq.jobs = nil\n}\n")
            .was("package queue\n\nfunc (q *Queue) Add(job Job) {\n\tq.mu.Lock()\n\tq.jobs = append(q.jobs, job)\n\tq.mu.Unlock()\n}\n\nfunc (q *Queue) Clear() {\n\tq.mu.Lock()\n\tdefer q.mu.Unlock()\n\tq.jobs = nil\n}\n"),
        Example::new("a.py", "def f(s):\n    s.n += 1\ndef g(s):\n    with s.lock:\n        s.n = 0\n").was("def f(s):\n    with s.lock:\n        s.n += 1\ndef g(s):\n    with s.lock:\n        s.n = 0\n"),
        Example::new("a.rb", "def f\n  @n += 1\nend\ndef g\n  @m.synchronize { @n = 0 }\nend\n").was("def f\n  @m.synchronize { @n += 1 }\nend\ndef g\n  @m.synchronize { @n = 0 }\nend\n"),
        Example::new("A.java", "class A { int n;\n void f() { n++; }\n}").was("class A { int n;\n synchronized void f() { n++; }\n}"),
        Example::new("a.go", "package a\nfunc f(s *S) { atomic.AddInt64(&s.n, 1) }\nfunc g(s *S) int64 {\n\treturn s.n\n}").was("package a\nfunc f(s *S) { atomic.AddInt64(&s.n, 1) }\nfunc g(s *S) int64 {\n\treturn atomic.LoadInt64(&s.n)\n}"),
        Example::new("a.go", "package a\nfunc f() {\n\tm.Lock()\n\tg()\n\tm.Unlock()\n\th()\n\tdelete(a, b)\n}").was("package a\nfunc f() {\n\tm.Lock()\n\tg()\n\tm.Unlock()\n\th()\n\tm.Lock()\n\tdelete(a, b)\n\tm.Unlock()\n}"),
    ],
    good: &[
        Example::new("queue.go", "package queue\n\nfunc (q *Queue) Clear() {\n\tq.jobs = nil\n}\n")
            .was("package queue\n\nfunc (q *Queue) Clear() {\n\tq.mu.Lock()\n\tdefer q.mu.Unlock()\n\tq.jobs = nil\n}\n"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

const TOPICS: &str = "lock locks locked locking unlock deadlock deadlocks mutex synchronized synchronization sync atomic \
    contention thread threads";
const MOST_SITES: usize = 8;
const LOCKS: &str = "lock mutex";

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let mut lost: Vec<_> =
        Edited::all(change).iter().filter_map(|it| Some((it.new, unlocked(change, it)?))).collect();
    if !lost.is_empty() {
        let suppliers = Suppliers::new(
            change,
            lost.iter().flat_map(|(new, site)| [new.body().unwrap_or(*new), *site]),
        );
        let locks_elsewhere = added_nodes(change).into_iter().any(|it| lock_of(it).is_some());
        let still_taken: HashSet<_> =
            change.new.tree.nodes().filter_map(lock_of).map(Node::shape).collect();
        lost.retain(|(function, site)| {
            !locks_elsewhere
                && !suppliers.are_callers_edited(*function)
                && lock_of(*site).is_none_or(|it| still_taken.contains(&it.shape()))
        });
    }
    lost.extend(unsynchronized(change));
    let report = |(function, site): (Node<'t>, Node<'t>)| {
        let lock = lock_of(site).map_or("synchronized", Node::text);
        Report::at_line(Side::Old, site.line())
            .code("lock", lock)
            .code("function", function.defined_name().unwrap_or_default())
    };
    let mut reports = unless_announced(change, TOPICS, lost.into_iter().map(report).collect());
    reports.extend(judge_replacements(change, TOPICS, |_, old, new| {
        let is_atomic = |call: Node| {
            call.receiver().is_some_and(|it| it.is_named("atomic Interlocked Volatile"))
        };
        let is_same = is_atomic(old) && old.argument(0)?.bare().same_as(new);
        let mut others = change.new.mentions(new.name().filter(|_| is_same)?).iter().take(64);
        others
            .any(|it| it.place().parent().and_then(Node::passed_to).is_some_and(is_atomic))
            .then(|| (new, Report::at(new).variant("atomic").quote("value", new)))
    }));
    reports
}

/// What this statement locks.
fn lock_of(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        Kind::With => node.child(Role::Init).filter(|it| {
            is_listed(node.grammar(), "synchronized_statement lock_statement")
                || it.name().is_some_and(|name| has_word(name, LOCKS))
        }),
        Kind::Call if node.is_named("synchronize withLock Lock RLock") => {
            node.receiver().or(node.argument(0))
        }
        Kind::Call if node.is_named("synchronized") => node.argument(0),
        Kind::Call
            if node.is_statement()
                && node.name()?.ends_with("lock")
                && words(node.name()?).last()? == "lock" =>
        {
            node.argument(0).or(node.receiver()).map(Node::bare)
        }
        _ => None,
    }
}

/// The first place where the old version took a lock that the new one does not, over code that stays.
fn unlocked<'t>(change: &Comparison<'_, 't>, edited: &Edited<'t>) -> Option<Node<'t>> {
    let is_site = |it: &Node<'t>| lock_of(*it).is_some() && is_touched(change, Side::Old, *it);
    let sites: Vec<_> = edited.before().filter(is_site).collect();
    if sites.is_empty() || !edited.new.is(Kind::Function) || !edited.gains_nothing() {
        return None;
    }
    let kept: HashMap<_, _> = edited.after().map(|it| (it.shape(), it)).collect();
    let covered = |site: Node<'t>| {
        let block = site.body().or_else(|| site.last_child()?.of(Kind::Function)?.body());
        match block {
            Some(block) => block.children().next(),
            None => site.later_siblings().find(|it| !it.is(Kind::Defer)),
        }
    };
    sites.into_iter().take(MOST_SITES).find(|site| {
        let statement = covered(*site).and_then(|it| kept.get(&it.shape()));
        lock_of(*site).zip(statement).is_some_and(|(lock, it)| !is_held(lock, *it, edited))
    })
}

/// Whether the new version has taken the lock before this statement, and not given it back.
fn is_held<'t>(lock: Node<'t>, statement: Node<'t>, edited: &Edited<'t>) -> bool {
    let is_it = |it: Option<Node>| it.is_some_and(|it| it.bare().same_as(lock));
    let leads_there = |it: &Node<'t>| {
        it.body().or(it.parent()).is_some_and(|covered| covered.contains(statement))
    };
    let earlier = edited.after().take_while(|it| *it != statement).filter(leads_there);
    earlier.fold(false, |is_held, it| {
        let unlocks = it.name().is_some_and(|name| has_word(name, "unlock"))
            && is_it(it.argument(0).or(it.receiver()));
        is_it(lock_of(it)) || is_held && !unlocks
    })
}

/// Java's methods that lose only their `synchronized`, each with its old name.
fn unsynchronized<'t>(change: &Comparison<'_, 't>) -> Vec<(Node<'t>, Node<'t>)> {
    let file = change.file;
    if change.new.tree.language() != Language::Java {
        return Vec::new();
    }
    let stripped = |hunk: &crate::change::Hunk| {
        let old = file.old.line(hunk.old.start);
        let is_stripped = (hunk.old.len(), hunk.new.len()) == (1, 1)
            && old.contains("synchronized ")
            && old.replacen("synchronized ", "", 1) == file.new.line(hunk.new.start);
        let name = old.split('(').next().filter(|_| is_stripped)?.split_whitespace().last()?;
        let head = |code: &Analysis<'t>, line| {
            code.functions_named(name)
                .iter()
                .filter_map(|it| it.child(Role::Name))
                .find(|it| it.line() == line)
        };
        Some((head(change.new, hunk.new.start)?.parent()?, head(change.old, hunk.old.start)?))
    };
    // With other edits, the state may have been made safe in another way.
    file.hunks.iter().map(stripped).collect::<Option<_>>().unwrap_or_default()
}
