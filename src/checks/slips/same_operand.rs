use std::collections::HashSet;

use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "same-operand",
    summary: "Both sides of an operator or comparison are the same",
    reason: "One of the two was nearly always meant to be something else. Not reported when the \
        operand may have an effect, nor for `x != x`, the test for NaN.",
    aliases: "no-self-compare PLR0124 R0124 comparison-with-itself eq_op",
    bad: &[
        Example::new(
            "box.py",
            "def fits(box, slot):\n    return box.width <= slot.width and box.height <= box.height\n",
        ),
        Example::new("a.js", "if (a.b || c || a.b) f();"),
        Example::new(
            "A.java",
            "class A { boolean f() { return a.equals(\"b\") || a.equals(\"b\") && c; } }",
        ),
        Example::new("A.java", "class A { boolean f(A o) { return name.equals(name); } }"),
        Example::new("a.go", "package p\nfunc f() int { return max(a.x, a.x) }"),
        Example::new("a.c", "int f(void) { return A | B | A; }"),
        Example::new("a.sh", "if [ -z \"$a\" ] || [ -z \"$a\" ]; then b; fi"),
    ],
    good: &[
        Example::new(
            "box.py",
            "def fits(box, slot):\n    return box.width <= slot.width and box.height <= slot.height\n",
        ),
        Example::new(
            "a.sh",
            "[ -n \"$a\" ] && [ -f \"$a\" ] && [ \"$a\" -eq \"$a\" ] && [ -z \"$a\" -o \"$a\" = b ]",
        ),
        Example::new("a.ts", "f(a && a!.b, a && a.b && a);"),
        Example::new(
            "a.js",
            "f(a !== a, a === a, it.next() && it.next(), 1 - 1, a + a, a * a, b[i++] | b[i++], p.x && p.step() && p.x);",
        ),
    ],
    check: Check::Node(&[Kind::Binary, Kind::Call], check),
    ..Rule::DEFAULT
};

const COMPARERS: &str = "equals Equals equalsIgnoreCase compareTo CompareTo compare Compare Equal DeepEqual \
    strcmp strncmp memcmp strcasecmp localeCompare cmp min max Min Max";

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let op = node.op();
    // The shell's grammar does not know how `-a` and `-o` bind.
    if matches!(node.operator(), "-a" | "-o") {
        return None;
    }
    if matches!(op, Op::And | Op::Or | Op::BitAnd | Op::BitOr | Op::Coalesce) {
        return in_chain(code, node);
    }
    let (left, right) = match node.kind() {
        Kind::Call if node.is_named(COMPARERS) => match node.argument(1) {
            Some(second) => (node.argument(0)?, second),
            None => (node.receiver()?, node.argument(0)?),
        },
        // `[ "$a" -eq "$a" ]` is how a script asks whether a value is a number.
        Kind::Binary if node.operator() == "-eq" => return None,
        Kind::Binary
            if op.is_comparison() || matches!(op, Op::Subtract | Op::Divide | Op::Remainder) =>
        {
            node.operands()?
        }
        _ => return None,
    };
    let tests_nan = op == Op::NotEqual && !left.is(Kind::Member)
        || op == Op::Equal && left.is(Kind::Name) && !has_no_nan(code, left);
    let is_slip = left.same_as(right) && !left.is_literal() && !tests_nan && code.is_pure(left);
    is_slip.then(|| Report::at(right).or_at(node).quote("operand", left))
}

fn has_no_nan<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let declared = code.binding(name).and_then(|it| it.declaration.parent()?.child(Role::Type));
    let is_float = |it: Node| {
        ["float", "double", "f32", "f64", "number"]
            .iter()
            .any(|word| it.text().to_lowercase().contains(word))
    };
    declared.map_or(name.language() == Language::Python, |it| !is_float(it))
}

fn in_chain<'t>(code: &Analysis<'t>, chain: Node<'t>) -> Option<Report<'t>> {
    // TypeScript's grammar reads `a && a!.b` as `(a && a)!.b`.
    let continues =
        |it: Node| it.op() == Op::AssertNotNull || it.is(Kind::Binary) && it.op() == chain.op();
    if chain.parent().is_some_and(continues) {
        return None;
    }
    let inner = if chain.op() == Op::Or { Op::And } else { Op::Or };
    let mut seen = HashSet::new();
    for operand in chain.chain(chain.op()) {
        if !code.is_pure(operand) {
            seen.clear();
            continue;
        }
        // In `a || a && b` the second half is reached only when it must fail.
        let parts = if chain.op().is_logical() { operand.chain(inner) } else { Vec::new() };
        if let Some(part) = parts
            .iter()
            .find(|part| parts.len() > 1 && chain.op() == Op::Or && seen.contains(&part.shape()))
        {
            return Some(
                Report::at(*part)
                    .variant("absorbed")
                    .quote("operand", *part)
                    .quote("test", operand),
            );
        }
        // `a && a.b && a` gives `a` as its value.
        let is_result = chain.op() == Op::And
            && chain.role() != Role::Condition
            && chain.last_child() == Some(operand)
            && seen.len() > 1
            && operand.is(Kind::Name);
        if !seen.insert(operand.shape()) && !is_result && !operand.is_literal() {
            return Some(Report::at(operand).or_at(chain).quote("operand", operand));
        }
    }
    None
}
