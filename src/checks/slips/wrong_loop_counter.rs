use crate::analysis::within;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "wrong-loop-counter",
    severity: Severity::Error,
    summary: "A loop steps or tests another variable than its own, or steps away from its bound",
    reason: "The loop then never ends, or runs over the end of what it walks. Typical of an inner \
        loop copied from the outer one.",
    in_tests: true,
    aliases: "for-direction",
    bad: &[
        Example::new("grid.js", "for (let i = 0; i < rows; i++) {\n  for (let j = 0; j < columns; i++) {\n    draw(i, j);\n  }\n}\n").fixed("for (let j = 0; j < columns; j++) {"),
        Example::new("a.go", "package p\nfunc f() { for i := 0; i < n; i++ {\nfor j := 0; i < m; j++ {\ng(i, j) } } }").fixed("for j := 0; j < m; j++ {"),
        Example::new("A.java", "class A { void f() { for (int i = n - 1; i >= 0; i++) g(i); } }"),
        Example::new("a.js", "for (let i = 0; 10 > i; i--) f(i);"),
    ],
    good: &[
        Example::new("grid.js", "for (let i = 0; i < rows; i++) {\n  for (let j = 0; j < columns; j++) {\n    draw(i, j);\n  }\n}\n"),
        Example::new("a.js", "for (let n = a.length; i < n; i++) f(); for (let i = 0; i < n; n--) g(); for (let j = 0; i < n; j++) i += h(j);"),
    ],
    check: Check::Node(&[Kind::Loop], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, repeat: Node<'t>) -> Option<Report<'t>> {
    let only = |role| repeat.child(role).filter(|_| repeat.all(role).count() == 1);
    let (start, step, test) =
        (only(Role::Init)?, only(Role::Update)?.of(Kind::Assign)?, repeat.condition()?);
    let (own, stepped) = (start.target()?.of(Kind::Name)?, step.target()?.of(Kind::Name)?);
    let (left, right) = test.operands().filter(|_| test.op().is_comparison())?;
    let (tested, op, limit) = if left.is_literal() {
        (right, test.op().mirrored(), left)
    } else {
        (left, test.op(), right)
    };
    let tested = tested.of(Kind::Name)?;
    let writes_in = |name, part: Node| !within(code.writes_to(name), part.indices()).is_empty();
    let body = repeat.body()?;
    if writes_in(tested, body)
        || limit.descendants().any(|it| it.same_as(stepped) || writes_in(it, body))
    {
        return None;
    }
    let report = |wrong: Node<'t>| {
        Report::at(wrong).quote("own", own).quote("other", wrong).fix(wrong.span(), own.text())
    };
    let is_outer_counter = |name: Node| {
        repeat.outwards().skip(1).any(|it| {
            it.child(Role::Update).and_then(Node::target).is_some_and(|it| it.same_as(name))
        })
    };
    match (tested.same_as(own), stepped.same_as(own)) {
        (true, false) if is_outer_counter(stepped) => Some(report(stepped)),
        (false, true)
            if is_outer_counter(tested) && !limit.descendants().any(|it| it.same_as(own)) =>
        {
            Some(report(tested))
        }
        (true, true) if step.value().is_none_or(|it| it.integer() > Some(0)) => {
            // Counting down to below zero is how an unsigned counter ends.
            let is_away = matches!((op, step.op()), (Op::Greater | Op::GreaterOrEqual, Op::Add))
                || matches!(op, Op::Less | Op::LessOrEqual)
                    && step.op() == Op::Subtract
                    && start.value()?.integer() == Some(0);
            is_away
                .then(|| Report::at(step).variant("away").quote("step", step).quote("test", test))
        }
        _ => None,
    }
}
