use std::collections::HashMap;

use crate::analysis::writer;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "repeated-key",
    summary: "A literal or a run of assignments gives one key two different values",
    reason: "The later value silently replaces the earlier, and the key that was meant is missing.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
        Language::Ruby,
        Language::Go,
        Language::Java,
        Language::CSharp,
        Language::Kotlin,
    ],
    aliases: "no-dupe-keys F601 F602 W0109 duplicate-key jsx-no-duplicate-props",
    bad: &[
        Example::new(
            "limits.py",
            "LIMITS = {\n    \"read\": 100,\n    \"write\": 10,\n    \"read\": 1,\n}\n",
        ),
        Example::new("a.js", "f({ a: 1, 'a': 2 });"),
        Example::new("a.jsx", "f(<A b='1' b='2' />);"),
        Example::new("a.php", "<?php $a = ['b' => 1, 'b' => 2];"),
        Example::new("a.go", "package p\nfunc f() {\np.x = q.x\np.x = q.y\n}"),
    ],
    good: &[
        Example::new(
            "limits.py",
            "LIMITS = {\n    \"read\": 100,\n    \"write\": 10,\n    \"delete\": 1,\n}\n",
        ),
        Example::new("a.py", "a = {b: 1, 'b': 2, f(): 3, f(): 4}\nc.d = 1\nc.d = c.d + 1\n"),
        Example::new("a.js", "const { a: b, a: c } = d; e.src = ''; e.src = url;"),
    ],
    check: Check::Nodes(&[Kind::Map, Kind::Other, Kind::Assign], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Report<'t>> {
    if node.is(Kind::Assign) {
        return Vec::from_iter(assigned_twice(code, node));
    }
    if node.is(Kind::Other) && !node.grammar().starts_with("jsx_") || writer(node).is_some() {
        return Vec::new();
    }
    let mut seen = HashMap::new();
    let repeat = |pair: Node<'t>| {
        let key = pair
            .of(Kind::Pair)?
            .child(Role::Key)
            .filter(|it| code.is_pure(*it) && !it.is(Kind::Call))?;
        // JavaScript's `a` and `"a"` are one key.
        let identity = pair.name().filter(|_| node.language().is_script()).ok_or(key.shape());
        let earlier = seen.insert(identity, pair).filter(|it| !it.same_as(pair))?;
        Some(Report::at(pair).or_at(earlier).quote("key", key).line("earlier", earlier))
    };
    node.children().filter_map(repeat).collect()
}

/// A literal first value is often set for its effect, as when a property is reset.
fn assigned_twice<'t>(code: &Analysis<'t>, first: Node<'t>) -> Option<Report<'t>> {
    let second = first
        .next_sibling()?
        .of(Kind::Assign)
        .filter(|it| it.is_statement() && (first.op(), it.op()) == (Op::None, Op::None))?;
    let (place, values) = (first.target()?, [first.value()?, second.value()?]);
    let is_key = place.is(Kind::Member) || place.child(Role::Key).is_some_and(Node::is_literal);
    let is_slip = is_key
        && place.same_as(second.target()?)
        && !values[0].same_as(values[1])
        && values.iter().all(|it| {
            !it.is_literal() && !matches!(it.kind(), Kind::List | Kind::Map) && code.is_pure(*it)
        })
        && !values[1].descendants().any(|it| it.same_as(place.base()));
    is_slip.then(|| Report::at(second).or_at(first).quote("key", place).line("earlier", first))
}
