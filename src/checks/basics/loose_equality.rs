use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "loose-equality",
    summary: "`==` or `!=` compares values that may differ in type",
    reason: "These operators convert their operands first, so `0 == \"\"` and `\"1\" == true` hold. \
        Not reported against `null` or `undefined`, where the conversion is the point, nor for \
        `typeof`, which always gives a string, nor in a file that has made them its habit.",
    languages: &[Language::JavaScript, Language::TypeScript],
    aliases: "eqeqeq noDoubleEquals",
    bad: &[
        Example::new("cart.js", "if (item.count == \"0\") remove(item);\n")
            .fixed("if (item.count === \"0\") remove(item);"),
        Example::new("a.ts", "const s = \"a == b\" + (a != b && c == d);")
            .fixed("const s = \"a == b\" + (a !== b && c === d);"),
        Example::new("a.js", "f(a == b);\nf(c == d);\n").was("f(a == b);\n").fixed("f(c === d);"),
    ],
    good: &[
        Example::new("cart.js", "if (item == null || item.count === 0) remove(item);\n"),
        Example::new("a.js", "f(undefined != a, a == void 0, 'string' == typeof a, 'a == b');"),
        Example::new("a.js", "if (x) {\n  f(a == b, 2);\n}\n").was("f(a == b);\n"),
        Example::new("a.js", "f(a == b); // eslint-disable-line eqeqeq\n"),
        Example::new("a.js", "f(a == b, a == c, a == d, a != e, a == g);\nf(a == h);\n")
            .was("f(a == b, a == c, a == d, a != e, a == g);\n"),
        Example::new("a.js", "f(a == b, a != c);\n").was("f(a === b, a !== c);\n"),
    ],
    check: Check::Node(&[Kind::Binary], check),
    is_habit,
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, comparison: Node<'t>) -> Option<Report<'t>> {
    let loose = Some(comparison.operator()).filter(|it| matches!(*it, "==" | "!="))?;
    let is_exempt = |side: Node| {
        side.bare().is(Kind::Null)
            || side.is_named("NULL UNDEFINED")
            || side.operator() == "void"
            || side.op() == Op::TypeOf
    };
    if comparison.children().any(is_exempt) {
        return None;
    }
    let strict = format!("{loose}=");
    let report = Report::at(comparison).code("loose", loose).code("strict", &strict);
    Some(report.fix(comparison.operator_span(), strict))
}

/// They are already the greater part, or the change turns several strict ones into them.
fn is_habit(change: &Comparison) -> bool {
    const FEWEST: usize = 5;
    let [(loose, strict), (loose_now, strict_now)] = [change.old, change.new].map(|code| {
        let count =
            |wanted| code.tree.nodes().filter(|it| is_listed(it.operator(), wanted)).count();
        (count("== !="), count("=== !=="))
    });
    loose >= strict.max(FEWEST) || strict_now + 1 < strict && loose + 1 < loose_now
}
