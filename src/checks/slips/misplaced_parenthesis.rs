use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "misplaced-parenthesis",
    summary: "A comparison has slipped into a call that should stand on its left",
    reason: "`len(items == 0)` and `sizeof(name - 1)` measure the result of the operator, where the \
        measure was meant to be compared or reduced.",
    aliases: "bugprone-sizeof-expression",
    bad: &[
        Example::new("cart.php", "<?php\nif (count($items > 0)) checkout($items);\n")
            .fixed("if (count($items) > 0) checkout($items);"),
        Example::new("a.js", "if (Number(a.port !== 443)) f();")
            .fixed("if (Number(a.port) !== 443) f();"),
        Example::new("a.c", "void f(void) { g(a, sizeof(a - 1)); }")
            .fixed("void f(void) { g(a, sizeof(a) - 1); }"),
    ],
    good: &[
        Example::new("cart.php", "<?php\nif (count($items) > 0) checkout($items);\n"),
        Example::new("a.js", "const a = Number(b > 1) - Number(b < 1);"),
    ],
    check: Check::Node(&[Kind::Binary], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, inner: Node<'t>) -> Option<Report<'t>> {
    let (left, right) = inner.operands().filter(|(_, right)| right.is(Kind::Number))?;
    let outer = inner.parent().filter(|it| it.text().ends_with(&format!("{})", inner.text())))?;
    let is_tested = outer.role() == Role::Condition || outer.parent()?.op().is_logical();
    let is_slip = match outer.kind() {
        Kind::Unary => {
            outer.text().starts_with("sizeof")
                && matches!(inner.op(), Op::Add | Op::Subtract)
                && left.is(Kind::Name)
        }
        Kind::Call if inner.op().is_comparison() && is_tested && outer.arguments().count() == 1 => {
            outer.callee()?.is_leaf() && outer.is_named("len count strlen sizeof Number parseInt")
        }
        _ => false,
    };
    let report = || Report::at(outer).quote("call", outer);
    is_slip.then(|| {
        report()
            .fix(left.span().end..left.span().end, ")")
            .fix(right.span().end..outer.span().end, "")
    })
}
