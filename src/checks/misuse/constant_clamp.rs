use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "constant-clamp",
    summary: "`min` and `max` are mixed up, so the result is always the bound",
    reason: "`min` sets an upper bound and `max` a lower one. Reported for `max` with the largest \
        `int`, and for a pair of them whose bounds leave no room.",
    aliases: "min_max",
    bad: &[
        Example::new("volume.js", "const volume = Math.min(0, Math.max(100, level));\n"),
        Example::new("a.py", "a = max(min(b, 1), 9)\n"),
        Example::new(
            "A.java",
            "class A { int f(long a) { return (int) Math.max(a, (long) Integer.MAX_VALUE); } }",
        ),
    ],
    good: &[
        Example::new("volume.js", "const volume = Math.max(0, Math.min(100, level));\n"),
        Example::new(
            "A.java",
            "class A { long f(long a) { return Math.max(a, Integer.MAX_VALUE); } }",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let (is_max, operands) = extreme(call)?;
    let is_narrowed = call.parent().is_some_and(|it| it.is(Kind::Cast));
    let decides = |(bound, other): &(Node<'t>, Node<'t>)| {
        let is_largest =
            bound.bare().has_path("Integer.MAX_VALUE Int32.MaxValue int.MaxValue INT_MAX");
        let inner = extreme(*other).filter(|(inner_is_max, _)| *inner_is_max != is_max);
        let limits = bound
            .integer()
            .zip(inner.and_then(|(_, both)| both.iter().find_map(|it| it.0.integer())));
        is_max && is_largest && is_narrowed
            || limits
                .is_some_and(|(outer, inner)| if is_max { outer > inner } else { outer < inner })
    };
    let (bound, _) = operands.into_iter().find(decides)?;
    Some(Report::at(call).quote("call", call).quote("bound", bound.bare()))
}

/// Whether it is `max`, and its two operands in both orders.
fn extreme(call: Node<'_>) -> Option<(bool, [(Node<'_>, Node<'_>); 2])> {
    let is_max = call
        .of(Kind::Call)
        .filter(|it| it.is_named("min max Min Max MIN MAX"))?
        .is_named("max Max MAX");
    let (one, other) = (call.argument(0)?, call.argument(1)?);
    call.argument(2).is_none().then_some((is_max, [(one, other), (other, one)]))
}
