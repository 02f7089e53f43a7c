use crate::analysis::{Guard, is_self, within};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "constant-condition",
    summary: "A condition comes out the same every time",
    reason: "Covers `x == 1 || 2`, `x != a || x != b`, a length below zero, a literal assigned in a \
        test, an assertion of a tuple, a misspelt `typeof` result, and a test that an earlier one \
        on the same unchanged variable has already ruled out. A plain `true` or `false` is taken \
        as meant.",
    in_tests: true,
    aliases: "no-constant-condition no-constant-binary-expression no-cond-assign valid-typeof F631 SIM222 W0199 SC2055",
    bad: &[
        Example::new("roles.py", "if role == \"admin\" or \"owner\":\n    grant()\n"),
        Example::new("a.go", "package p\nfunc f() { if a != 1 || a != 2 { g() } }"),
        Example::new("a.c", "void f(void) { if (a == 1 && a == 2) g(); }"),
        Example::new("a.c", "void f(void) { if (a > 9 && a < 0) g(); }"),
        Example::new("a.js", "if (a.length < 0) f();"),
        Example::new("a.js", "if (a = 1) f();").fixed("if (a === 1) f();"),
        Example::new("a.js", "f('a' + b ? c : d);"),
        Example::new("a.js", "if (typeof a === 'undefind') f();"),
        Example::new("a.js", "if (typeof a !== undefined) f();"),
        Example::new("a.py", "assert (a == 1, 'b')\n"),
        Example::new(
            "a.go",
            "package p\nfunc f() error {\nerr := a()\nif err != nil { return err }\nb()\nif err != nil { return err }\nreturn nil }",
        ),
    ],
    good: &[
        Example::new("roles.py", "if role in (\"admin\", \"owner\"):\n    grant()\n"),
        Example::new(
            "a.js",
            "if (a == 1 || b == 2 || c.length <= 0) f(a || 'b'); while (true) if ((m = next())) g(); if (a < 0 || a > 9) h();",
        ),
        Example::new(
            "a.py",
            "def f(a):\n    if a is None:\n        return\n    a = g(a)\n    if a is None:\n        return\n",
        ),
        Example::new("a.sh", "if [ ! \"$a\" = 1 ] && [ ! \"$a\" = 2 ]; then b; fi\n"),
    ],
    check: Check::Node(&[Kind::If, Kind::Ternary, Kind::Loop, Kind::Assert, Kind::Binary], check),
    ..Rule::DEFAULT
};

const TYPEOF_RESULTS: &str =
    "undefined object boolean number string function symbol bigint unknown";

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let report = |test: Node<'t>, holds: bool| {
        Report::at(test).variant(if holds { "always" } else { "never" }).quote("test", test)
    };
    if node.is(Kind::Binary) {
        return outcome(code, node).map(|holds| report(node, holds));
    }
    let test = node.condition().filter(|_| node.language() != Language::Shell)?;
    if test.is(Kind::Assign)
        && test.op() == Op::None
        && test.value()?.is_literal()
        && node.language() != Language::Python
    {
        let equals = if node.language().is_script() { "===" } else { "==" };
        return Some(
            Report::at(test)
                .variant("assigns")
                .quote("test", test)
                .fix(test.operator_span(), equals),
        );
    }
    let options = test.chain(Op::Or);
    let is_forgotten_operand = |it: &Node| {
        (it.is(Kind::String) && !it.is_leaf() || it.integer().is_some_and(|it| it > 1))
            && options[0].op() == Op::Equal
    };
    let has_text = |it: Node| {
        it.op() == Op::Add
            && it.is(Kind::Binary)
            && it.chain(Op::Add).iter().any(|it| it.plain_text().is_some_and(|it| !it.is_empty()))
    };
    if options[1..].iter().any(is_forgotten_operand)
        || has_text(test)
        || test.grammar() == "tuple" && !test.is_leaf()
    {
        return Some(report(test, true));
    }
    let earlier = ruled_out(code, node.of(Kind::If)?, test)?;
    Some(Report::at(test).variant("decided").quote("test", test).line("earlier", earlier))
}

/// How a comparison, or a pair of them, always comes out.
fn outcome<'t>(code: &Analysis<'t>, test: Node<'t>) -> Option<bool> {
    if test.op().is_logical() {
        // `a || b` always holds if `!a && !b` never does.
        let holds = test.op() == Op::And;
        let (left, right) = test.operands()?;
        let left = left.child(Role::Right).filter(|_| left.op() == test.op()).unwrap_or(left);
        let [one, other] = [left, right].map(|test| Guard { test, holds });
        return (excludes(code, one, other) && code.is_pure(left)).then_some(!holds);
    }
    let (left, op, right) = Guard { test, holds: true }.comparison()?;
    let is_length =
        left.is(Kind::Call) && left.is_named("len strlen") && left.language() != Language::Cpp
            || left.is(Kind::Member)
                && left.is_named("length")
                && left.language().is_script()
                && !is_self(left.base());
    match op {
        Op::Less if is_length && right.integer() == Some(0) => Some(false),
        Op::Equal | Op::NotEqual if left.operator() == "typeof" && right.is(Kind::Null) => {
            Some(op == Op::NotEqual)
        }
        Op::Equal | Op::NotEqual if left.operator() == "typeof" => {
            (!is_listed(right.plain_text()?, TYPEOF_RESULTS)).then_some(op == Op::NotEqual)
        }
        _ => None,
    }
}

/// Whether the two comparisons of one value with literals cannot both be true.
fn excludes<'t>(code: &Analysis<'t>, one: Guard<'t>, other: Guard<'t>) -> bool {
    let (Some((subject, op, value)), Some((same, other_op, other_value))) =
        (one.comparison(), other.comparison())
    else {
        return false;
    };
    // Loose and strict equality, or `==` and `is`, do not decide each other.
    let is_loose =
        |it: Guard| it.test.operator().len() == 2 && !it.test.operator().starts_with('i');
    if !value.is_literal()
        || !other_value.is_literal()
        || !code.same_place(subject, same)
        || subject.is_literal()
        // In `[ ! a = b ]` the negation is of the whole.
        || subject.op() == Op::Not
    {
        return false;
    }
    match (interval(op, value), interval(other_op, other_value)) {
        (Some(one), Some(other)) => one.1 < other.0 || other.1 < one.0,
        _ if is_loose(one) != is_loose(other) || value.kind() != other_value.kind() => false,
        _ if value.same_as(other_value) => op.negated() == Some(other_op),
        _ => {
            (op, other_op) == (Op::Equal, Op::Equal)
                && value.is(Kind::String)
                && subject.language() != Language::Shell
        }
    }
}

/// In halves, so that `x > 0 && x < 1` leaves room for a fraction.
fn interval(op: Op, value: Node) -> Option<(i128, i128)> {
    let at = i128::from(value.integer()?) * 2;
    Some(match op {
        Op::Equal => (at, at),
        Op::Less => (i128::MIN, at - 1),
        Op::LessOrEqual => (i128::MIN, at),
        Op::Greater => (at + 1, i128::MAX),
        Op::GreaterOrEqual => (at, i128::MAX),
        _ => return None,
    })
}

/// The earlier test of a local variable that leaves this one no chance.
fn ruled_out<'t>(code: &Analysis<'t>, branch: Node<'t>, test: Node<'t>) -> Option<Node<'t>> {
    let own = Guard { test, holds: true };
    let (subject, ..) = own.comparison()?;
    let binding = code.binding(subject).filter(|it| it.is_local() && !it.escapes)?;
    let is_plain_variable =
        !binding.declaration.has(Flag::Pointer) || subject.language() == Language::C;
    let decides = |guard: &Guard<'t>| {
        let between = within(&binding.reads, guard.test.indices().end..test.index());
        // A macro, or a parameter taken by reference, may write to its argument.
        let is_passed = matches!(subject.language(), Language::C | Language::Cpp | Language::Php)
            && between.iter().any(|it| it.passed_to().is_some());
        let is_sibling = branch.role() == Role::Else
            && guard.test.parent().is_some_and(|it| it.contains(branch))
            && guard.test.same_as(test);
        excludes(code, *guard, own)
            && code.is_unchanged(subject, guard.test, test)
            && !is_passed
            && !is_sibling
            && guard.test.parent().is_some_and(|it| !it.is(Kind::Assert))
    };
    code.guards(branch)
        .into_iter()
        .find(decides)
        .map(|guard| guard.test)
        .filter(|_| is_plain_variable)
}
