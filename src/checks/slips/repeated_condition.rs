use std::collections::{HashMap, HashSet};

use crate::analysis::caught_types;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "repeated-condition",
    summary: "A branch repeats the condition, label or exception of an earlier one",
    reason: "The earlier branch takes every such case, so the later one never runs.",
    aliases: "no-dupe-else-if no-duplicate-case ifs_same_cond B025 SC2221 SC2222",
    bad: &[
        Example::new(
            "state.py",
            "if state == \"open\":\n    close()\nelif state == \"open\":\n    reopen()\n",
        ),
        Example::new("a.js", "if (a || b) f(); else if (c) g(); else if (b && d) h();"),
        Example::new("a.js", "if (a && b) f(); else if (a && b && c) g();"),
        Example::new("a.js", "if (a) f(); else if (b) g(); else if (c && (a || b)) h();"),
        Example::new("a.js", "if (a && b) f(); else if (b && a) g();"),
        Example::new("a.php", "<?php switch ($a) { case 'x': f(); break; case 'x': g(); }"),
        Example::new("a.sh", "case $1 in\n-a|-b) f;;\n-b) g;;\nesac"),
        Example::new("a.py", "try:\n    f()\nexcept (A, B):\n    g()\nexcept A:\n    h()\n"),
    ],
    good: &[
        Example::new(
            "state.py",
            "if state == \"open\":\n    close()\nelif state == \"closed\":\n    reopen()\n",
        ),
        Example::new(
            "a.js",
            "if (a && b) f(); else if (a) g(); else if (next()) h(); else if (next()) i();",
        ),
        Example::new("a.rs", "fn f() { match a { A if b => 1, A => 2, _ => 3 } }"),
        Example::new(
            "a.rs",
            "fn f() { match a { (_, 1) => 1, (1, _) => 2, #[cfg(unix)] B => 3, #[cfg(windows)] B => 4 } }",
        ),
    ],
    check: Check::Nodes(&[Kind::If, Kind::Switch, Kind::Try], check),
    ..Rule::DEFAULT
};

/// Of the earlier conditions that end alike, so that a long chain costs no more than its length.
const MOST_COMPARED: usize = 16;

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Report<'t>> {
    let report = |(test, earlier): (Node<'t>, Node<'t>)| {
        Report::at(test).or_at(earlier).quote("test", test).line("earlier", earlier)
    };
    let repeats = match node.kind() {
        Kind::If => in_chain(code, node),
        Kind::Try => in_handlers(node),
        _ => in_cases(code, node),
    };
    repeats.into_iter().map(report).collect()
}

fn in_chain<'t>(code: &Analysis<'t>, head: Node<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let (mut failed, mut repeats) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    let first = Some(head).filter(|it| it.role() != Role::Else && it.child(Role::Else).is_some());
    for branch in std::iter::successors(first, |it| it.child(Role::Else)?.of(Kind::If)) {
        let Some(condition) =
            branch.condition().filter(|it| code.is_pure(*it) && branch.child(Role::Init).is_none())
        else {
            failed.clear();
            continue;
        };
        repeats.extend(covering(&failed, condition).map(|earlier| (condition, earlier)));
        for option in condition.chain(Op::Or).into_iter().filter(|it| !it.is_literal()) {
            let last = option.chain(Op::And).last().map(|it| it.shape()).unwrap_or_default();
            let alike = failed.entry(last).or_default();
            alike.extend((alike.len() < MOST_COMPARED).then_some(option));
        }
    }
    repeats
}

/// An earlier condition that holds whenever `test` does. `failed` lists each by its last `&&` operand.
fn covering<'t>(failed: &HashMap<u64, Vec<Node<'t>>>, test: Node<'t>) -> Option<Node<'t>> {
    let covers_option = |option: Node<'t>| {
        let parts = option.chain(Op::And);
        let known: HashSet<_> = parts.iter().map(|it| it.shape()).collect();
        let mut candidates = parts.iter().filter_map(|it| failed.get(&it.shape())).flatten();
        let mut choices = parts.iter().filter(|it| it.op() == Op::Or && parts.len() > 1);
        candidates
            .find(|it| it.chain(Op::And).iter().all(|it| known.contains(&it.shape())))
            .copied()
            .or_else(|| choices.find_map(|it| covering(failed, *it)))
    };
    let earlier: Option<Vec<_>> = test.chain(Op::Or).into_iter().map(covers_option).collect();
    earlier?.first().copied()
}

fn in_handlers(attempt: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let (mut caught, mut repeats) = (HashMap::new(), Vec::new());
    for handler in attempt.all(Role::Catch).filter(|it| it.condition().is_none()) {
        let types = caught_types(handler);
        let earlier: Option<Vec<_>> =
            types.iter().map(|it| caught.get(&it.shape()).copied()).collect();
        repeats.extend(earlier.and_then(|it| Some((*types.first()?, *it.first()?))));
        caught.extend(types.into_iter().map(|it| (it.shape(), it)));
    }
    repeats
}

fn in_cases<'t>(code: &Analysis<'t>, switch: Node<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let mut seen = HashMap::new();
    let cases = switch.all(Role::Case).filter(|it| {
        it.condition().is_none()
            && !it.has(Flag::Conditional)
            && !it.text().ends_with('&')
            && !it.text().starts_with("#[cfg")
    });
    // The shell's grammar gives `*"a"` as two patterns.
    let is_whole =
        |label: &Node| {
            label.previous_sibling().into_iter().chain(label.next_sibling()).all(|it| {
                it.span().end != label.span().start && it.span().start != label.span().end
            })
        };
    let labels = cases
        .flat_map(|case| case.all(Role::Pattern))
        .filter(|it| code.is_pure(*it) && is_whole(it));
    labels
        .filter_map(|label| Some((label, seen.insert(label.shape(), label)?)))
        .filter(|(label, earlier)| label.parent() != earlier.parent())
        // A pattern's `_` is no node, so `(_, 1)` has the shape of `(1, _)`.
        .filter(|(label, earlier)| !label.text().contains('_') || label.text() == earlier.text())
        .collect()
}
