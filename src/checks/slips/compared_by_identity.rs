use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "compared-by-identity",
    summary: "A comparison asks for the same object, or for NaN, where an equal value is meant",
    reason: "Python's `is`, Java's `==` on strings, C's on string literals and JavaScript's `===` on \
        a fresh array all compare addresses, and nothing equals NaN.",
    languages: &[
        Language::Python,
        Language::Java,
        Language::JavaScript,
        Language::TypeScript,
        Language::C,
        Language::CSharp,
    ],
    aliases: "F632 R0123 literal-comparison use-isnan StringEquality PLW0177",
    bad: &[
        Example::new(
            "Order.java",
            "class Order {\n    boolean isPaid() {\n        return status == \"paid\";\n    }\n}\n",
        )
        .fixed("return \"paid\".equals(status);"),
        Example::new("a.py", "f(a is not 'b')").fixed("f(a != 'b')"),
        Example::new("a.js", "if (a === []) f();"),
        Example::new("a.js", "if (a !== NaN) f();").fixed("if (!Number.isNaN(a)) f();"),
    ],
    good: &[
        Example::new(
            "Order.java",
            "class Order {\n    boolean isPaid() {\n        return \"paid\".equals(status);\n    }\n}\n",
        ),
        Example::new("a.py", "f(a is None, a is True, a == 'b', a == [])"),
    ],
    check: Check::Node(&[Kind::Binary], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, test: Node<'t>) -> Option<Report<'t>> {
    let (left, right) =
        test.operands().filter(|_| matches!(test.op(), Op::Equal | Op::NotEqual))?;
    let not = if test.op() == Op::Equal { "" } else { "!" };
    [(left, right), (right, left)].into_iter().find_map(|(subject, value)| {
        let report = || Report::at(test).quote("test", test).quote("value", value);
        let is_fresh = matches!(value.kind(), Kind::List | Kind::Map);
        match test.language() {
            _ if !value.is(Kind::Call) && value.is_named("NaN") => {
                let fix = test
                    .language()
                    .is_script()
                    .then(|| (test.span(), format!("{not}Number.isNaN({})", subject.text())));
                Some(report().variant("nan").fix_if(fix))
            }
            Language::Python
                if test.operator().starts_with("is")
                    && (is_fresh || matches!(value.kind(), Kind::String | Kind::Number)) =>
            {
                Some(report().fix(
                    left.span().end..right.span().start,
                    if not.is_empty() { " == " } else { " != " },
                ))
            }
            Language::Java if value.is(Kind::String) => Some(
                report()
                    .fix(test.span(), format!("{not}{}.equals({})", value.text(), subject.text())),
            ),
            Language::C if value.is(Kind::String) => Some(report()),
            Language::JavaScript | Language::TypeScript
                if is_fresh && test.operator().len() == 3 =>
            {
                Some(report())
            }
            _ => None,
        }
    })
}
