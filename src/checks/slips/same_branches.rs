use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "same-branches",
    summary: "Both branches of a condition do the same",
    reason: "The condition then decides nothing, and one branch was probably copied and never \
        edited. Not reported at the end of an `else if` chain, where a comment explains the \
        branches, or where the condition narrows a type.",
    aliases: "RUF034 if_same_then_else dupBranchBody",
    bad: &[
        Example::new("price.js", "const rate = customer.isMember ? rates.member : rates.member;\n"),
        Example::new("a.py", "if a:\n    f(1)\nelse:\n    f(1)\n"),
        Example::new("a.go", "package p\nfunc f() int {\nif a {\nreturn g(1)\n}\nreturn g(1)\n}"),
    ],
    good: &[
        Example::new("price.js", "const rate = customer.isMember ? rates.member : rates.guest;\n"),
        Example::new(
            "a.ts",
            "x = typeof a === 'string' ? f(a) : f(a); if (a) { b(); } else if (c) { d(); } else { d(); }",
        ),
        Example::new("a.py", "a = f'{b:02x}' if c else f'{b:04x}'\n"),
    ],
    check: Check::Node(&[Kind::If, Kind::Ternary], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, choice: Node<'t>) -> Option<Report<'t>> {
    let (condition, then) = (choice.condition()?, choice.child(Role::Then)?);
    let (one, other) = match choice.child(Role::Else) {
        Some(other) => (then, other),
        // One test among several that end in the same result is a table, not a slip.
        None if choice.previous_sibling().is_some_and(|it| it.is(Kind::If)) => return None,
        None => (then.children().next()?.of(Kind::Return)?, choice.next_sibling()?),
    };
    let narrows = |it: Node| {
        matches!(it.op(), Op::TypeOf | Op::InstanceOf) || it.is_named("isinstance isArray")
    };
    let is_empty = one.is_leaf() && !choice.is(Kind::Ternary) || one.text() == "pass";
    // `if (status != OK) return status; return status;` only keeps to a pattern.
    let passes_on = one
        .value()
        .is_some_and(|it| it.is(Kind::Name) && condition.children().any(|own| own.same_as(it)));
    let is_slip = one.same_as(other)
        && !passes_on
        && !is_empty
        && choice.role() != Role::Else
        && code.is_pure(condition)
        && !condition.descendants().any(narrows)
        && !code.tree.has_comment_in(choice.span().start..other.span().end);
    is_slip.then(|| Report::at(choice).or_at(other).or_at(one).quote("condition", condition))
}
