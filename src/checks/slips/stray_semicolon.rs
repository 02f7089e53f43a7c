use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "stray-semicolon",
    severity: Severity::Error,
    summary: "A `;` right after `if (...)` or a loop's head is its whole body",
    reason: "The code below looks guarded but always runs, once. A loop is reported only when a \
        block follows it.",
    languages: &[
        Language::C,
        Language::Cpp,
        Language::Java,
        Language::CSharp,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
    ],
    in_tests: true,
    bad: &[
        Example::new("door.js", "if (user.isAdmin); {\n  unlock();\n}\n")
            .fixed("if (user.isAdmin) {"),
        Example::new("a.c", "void f(void) {\nfor (i = 0; i < n; i++);\n{ g(i); } }")
            .fixed("for (i = 0; i < n; i++)"),
    ],
    good: &[
        Example::new("door.js", "if (user.isAdmin) {\n  unlock();\n}\n"),
        Example::new(
            "a.c",
            "void f(void) { while (g());\nh(); if (a); else b(); do { c(); } while (d); { e(); } }",
        ),
    ],
    check: Check::Node(&[Kind::If, Kind::Loop, Kind::ForEach], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, head: Node<'t>) -> Option<Report<'t>> {
    let has_body =
        head.children().any(|it| matches!(it.role(), Role::Then | Role::Else | Role::Body));
    let next = head.next_sibling().filter(|_| !has_body && head.text().ends_with(");"))?;
    let is_slip = next.is(Kind::Block)
        || head.is(Kind::If) && head.condition().is_some_and(|it| code.is_pure(it));
    let end = head.span().end;
    is_slip.then(|| Report::at(head).fix(end - 1..end, ""))
}
