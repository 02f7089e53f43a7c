use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "mismatched-range",
    summary: "The two halves of a test for a digit or a letter look at different values",
    reason: "One value is held against the lower end and another against the upper, so neither is \
        known to be in the range.",
    bad: &[
        Example::new(
            "digits.c",
            "int is_digit(const char *s, int i) {\n    return s[i] >= '0' && s[0] <= '9';\n}\n",
        )
        .fixed("return s[i] >= '0' && s[i] <= '9';"),
        Example::new("a.go", "package a\nvar c = a < 'a' || b > 'z'")
            .fixed("var c = a < 'a' || a > 'z'"),
    ],
    good: &[
        Example::new(
            "digits.c",
            "int is_digit(const char *s, int i) {\n    return s[i] >= '0' && s[i] <= '9';\n}\n",
        ),
        Example::new(
            "a.c",
            "int f(void) { return (c = *p) >= '0' && c <= '9' || *p >= 'a' && *p++ <= 'z'; }",
        ),
    ],
    check: Check::Node(&[Kind::Binary], check),
    ..Rule::DEFAULT
};

const RANGES: &[(&str, &str)] =
    &[("'0'", "'9'"), ("'a'", "'z'"), ("'A'", "'Z'"), ("'a'", "'f'"), ("'A'", "'F'")];

fn check<'t>(code: &Analysis<'t>, test: Node<'t>) -> Option<Report<'t>> {
    let (first, second) = test.operands().filter(|_| test.op().is_logical())?;
    let first = first.child(Role::Right).filter(|_| first.op() == test.op()).unwrap_or(first);
    let ((one, low), (other, high)) = (first.operands()?, second.operands()?);
    let is_range = matches!(
        (first.op(), test.op(), second.op()),
        (Op::GreaterOrEqual, Op::And, Op::LessOrEqual) | (Op::Less, Op::Or, Op::Greater)
    ) && RANGES.contains(&(low.text(), high.text()));
    let differ = one.kind() == other.kind()
        && !one.same_as(other)
        && code.is_pure(one)
        && code.is_pure(other);
    let report =
        || Report::at(other).quote("one", one).quote("other", other).fix(other.span(), one.text());
    (is_range && differ).then(report)
}
