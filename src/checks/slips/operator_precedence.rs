use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "operator-precedence",
    summary: "Operators group differently than the code suggests",
    reason: "`flags & MASK == 0` compares first, `!key in map` negates the key, \
        `if (n = read() < 0)` stores the comparison, and in `\"Hi \" + name ?? \"you\"` the fallback is never used.",
    languages: &[
        Language::C,
        Language::Cpp,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
        Language::CSharp,
        Language::Kotlin,
    ],
    in_tests: true,
    aliases: "no-unsafe-negation",
    bad: &[
        Example::new("mode.c", "int is_private(int mode) {\n    return mode & 077 == 0;\n}\n")
            .fixed("return (mode & 077) == 0;"),
        Example::new("a.js", "if (!a in b) f();").fixed("if (!(a in b)) f();"),
        Example::new("a.c", "void f(void) { if (n = read(a) < 0) g(); }")
            .fixed("void f(void) { if ((n = read(a)) < 0) g(); }"),
        Example::new("a.js", "f(a + b.c ?? 0);").fixed("f(a + (b.c ?? 0));"),
        Example::new("a.php", "<?php f('a' . $b['c'] ?? '');")
            .fixed("<?php f('a' . ($b['c'] ?? ''));"),
        Example::new("a.kt", "val a = \"a\" + b ?: \"c\"\n").fixed("val a = \"a\" + (b ?: \"c\")"),
    ],
    good: &[
        Example::new("mode.c", "int is_private(int mode) {\n    return (mode & 077) == 0;\n}\n"),
        Example::new("a.js", "f(a & (b == 0), a == 1 | b == 2, !(a in b)); if ((ok = a < b)) g();"),
        Example::new("A.cs", "class A { void F() { G(a + b ?? 0); if (ok = Count() > 0) H(); } }"),
    ],
    check: Check::Node(&[Kind::Binary, Kind::Assign], check),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let is_bare_comparison =
        |it: &Node| it.is(Kind::Binary) && it.op().is_comparison() && !it.has(Flag::Parenthesized);
    let has_strict_types = matches!(node.language(), Language::CSharp | Language::Kotlin);
    let (start, end, parsed) = match node.op() {
        Op::Coalesce if node.is(Kind::Binary) => {
            // C#'s arithmetic gives null for null, but joining text never does.
            let is_never_null = |it: &Node| match it.op() {
                Op::Add if has_strict_types => {
                    it.chain(Op::Add).iter().any(|it| it.is(Kind::String))
                }
                Op::Add | Op::Subtract | Op::Multiply | Op::Divide => !has_strict_types,
                _ => false,
            };
            let sum =
                node.child(Role::Left).filter(|it| it.is(Kind::Binary) && is_never_null(it))?;
            let last = sum.child(Role::Right).filter(|it| !it.is_literal())?;
            if sum.has(Flag::Parenthesized) || last.has(Flag::Parenthesized) {
                return None;
            }
            (last.span().start, node.span().end, sum)
        }
        _ if has_strict_types => return None,
        Op::BitAnd | Op::BitOr if node.is(Kind::Binary) => {
            let (left, right) = node.operands()?;
            let comparison = Some(right)
                .filter(is_bare_comparison)
                .filter(|_| matches!(left.kind(), Kind::Name | Kind::Member | Kind::Index))?;
            let mask = comparison.child(Role::Left).filter(|it| {
                it.is(Kind::Number) || it.name().is_some_and(|it| !it.contains(char::is_lowercase))
            })?;
            (node.span().start, mask.span().end, comparison)
        }
        Op::In | Op::InstanceOf if node.language().is_script() => {
            let negation = node
                .child(Role::Left)
                .filter(|it| it.op() == Op::Not && !it.has(Flag::Parenthesized))?;
            (negation.operator_span().end, node.span().end, negation)
        }
        Op::None if node.is(Kind::Assign) && node.role() == Role::Condition => {
            let comparison = node.value().filter(is_bare_comparison)?;
            let (call, _) = comparison
                .operands()
                .filter(|(call, limit)| call.is(Kind::Call) && limit.is_literal())?;
            (node.span().start, call.span().end, comparison)
        }
        _ => return None,
    };
    Some(Report::at(node).quote("first", parsed).fix(start..start, "(").fix(end..end, ")"))
}
