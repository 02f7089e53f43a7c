use std::collections::HashMap;

use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "repeated-condition",
    summary: "A branch repeats the condition or label of an earlier one",
    reason: "The earlier branch takes every such case, so the later one never runs.",
    aliases: "no-dupe-else-if no-duplicate-case ifs_same_cond SC2221 SC2222",
    bad: &[
        Example::new(
            "state.py",
            "if state == \"open\":\n    close()\nelif state == \"open\":\n    reopen()\n",
        ),
        Example::new("a.js", "if (a || b) f(); else if (c) g(); else if (b && d) h();"),
        Example::new("a.js", "if (a && b) f(); else if (a && b && c) g();"),
        Example::new("a.php", "<?php switch ($a) { case 'x': f(); break; case 'x': g(); }"),
        Example::new("a.sh", "case $1 in\n-a|-b) f;;\n-b) g;;\nesac"),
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
    ],
    check: Check::Nodes(&[Kind::If, Kind::Switch], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Report<'t>> {
    let report = |(test, earlier): (Node<'t>, Node<'t>)| {
        Report::at(test).or_at(earlier).quote("test", test).line("earlier", earlier)
    };
    let repeats = if node.is(Kind::If) { in_chain(code, node) } else { in_cases(code, node) };
    repeats.into_iter().map(report).collect()
}

fn in_chain<'t>(code: &Analysis<'t>, head: Node<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let (mut failed, mut repeats) = (HashMap::new(), Vec::new());
    let first = Some(head).filter(|it| it.role() != Role::Else && it.child(Role::Else).is_some());
    for branch in std::iter::successors(first, |it| it.child(Role::Else)?.of(Kind::If)) {
        let Some(condition) =
            branch.condition().filter(|it| code.is_pure(*it) && branch.child(Role::Init).is_none())
        else {
            failed.clear();
            continue;
        };
        let options = condition.chain(Op::Or);
        let earlier = |option: &Node<'t>| {
            let shorter = |it: &Node<'t>| it.child(Role::Left).filter(|_| it.op() == Op::And);
            let beginnings = std::iter::successors(Some(*option), shorter);
            beginnings.chain(option.chain(Op::And)).find_map(|it| failed.get(&it.shape()).copied())
        };
        let covering: Option<Vec<_>> = options.iter().map(earlier).collect();
        repeats.extend(covering.and_then(|it| Some((condition, *it.first()?))));
        failed.extend(options.iter().filter(|it| !it.is_literal()).map(|it| (it.shape(), *it)));
    }
    repeats
}

fn in_cases<'t>(code: &Analysis<'t>, switch: Node<'t>) -> Vec<(Node<'t>, Node<'t>)> {
    let mut seen = HashMap::new();
    let cases = switch.all(Role::Case).filter(|it| {
        it.condition().is_none() && !it.has(Flag::Conditional) && !it.text().ends_with('&')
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
        .collect()
}
