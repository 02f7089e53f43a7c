use super::uses::{dereference, later, may_change, needs_object};
use crate::analysis::Guard;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "null-dereference",
    severity: Severity::Error,
    summary: "A value is used in the very branch where it is known to be null",
    reason: "Usually the test is the wrong way round, `&&` and `||` are mixed up, or an error \
        message describes the thing that is missing.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Go,
        Language::Java,
        Language::CSharp,
        Language::C,
        Language::Cpp,
        Language::Php,
        Language::Ruby,
    ],
    aliases: "SA5011 nilness union-attr",
    bad: &[
        Example::new(
            "users.py",
            "def greet(user):\n    if user is None:\n        raise LookupError(f\"no user {user.name}\")\n",
        ),
        Example::new(
            "A.java",
            "class A { boolean f(String s) { return s != null || s.isEmpty(); } }",
        )
        .fixed("class A { boolean f(String s) { return s != null && s.isEmpty(); } }"),
        Example::new("a.js", "function f(a) { if (!a && a.b) g(); }"),
        Example::new("a.js", "function f(a) { if (!a) { throw new Error(a.id); } }"),
        Example::new("a.go", "package p\nfunc f(err error) { if err == nil { g(err.Error()) } }"),
        Example::new("a.c", "void f(struct a *p) { if (p) return; p->b = 1; }"),
        Example::new("a.rb", "def f(a)\n  a.b if a.nil?\nend\n"),
    ],
    good: &[
        Example::new(
            "users.py",
            "def greet(user, name):\n    if user is None:\n        raise LookupError(f\"no user {name}\")\n",
        ),
        Example::new(
            "a.py",
            "def f(self, a):\n    if not a:\n        a.append(1)\n    if self.b is None:\n        self.load()\n        self.b.c()\n",
        ),
        Example::new(
            "a.js",
            "function f(a) { if (a == null) { a = g(); a.b(); } if (!a) h(a?.b); }",
        ),
        Example::new(
            "a.c",
            "void f(struct a *p) { if (!p) { p = malloc(sizeof(*p)); } if (!p) { g(&p); p->b = 1; } }",
        ),
        Example::new("a.cpp", "void f(json *p) { if (p->is_null()) { *p = 1; } }"),
    ],
    check: Check::Node(&[Kind::If, Kind::Ternary, Kind::Binary], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, choice: Node<'t>) -> Option<Report<'t>> {
    let (test, region) = match choice.kind() {
        Kind::Binary => (choice.child(Role::Left).filter(|_| choice.op().is_logical())?, choice),
        _ => (
            choice.condition()?,
            choice.parent().filter(|_| choice.is_statement()).unwrap_or(choice),
        ),
    };
    let outcomes = [true, false].into_iter().flat_map(|holds| Guard::split(test, holds));
    outcomes.filter_map(|guard| Some((guard, known_null(guard)?))).find_map(|(guard, subject)| {
        // Ruby's `a.b if c` has its branch before the test.
        let from = choice.children().next().filter(|it| it.role() == Role::Then).and_then(|_| {
            choice.previous_sibling().or(choice.enclosing(Kind::Function)?.child(Role::Name))
        });
        let uses = later(code, subject, from.unwrap_or(guard.test), region);
        let is_exposed = |place: &Node<'t>| {
            code.guards(*place)
                .iter()
                .find(|it| it.presence_test().is_some_and(|(it, _)| it.same_as(subject)))
                == Some(&guard)
        };
        let place = uses
            .into_iter()
            .filter(|it| {
                dereference(*it).is_some_and(|it| guard.null_test().is_some() || needs_object(it))
            })
            .take(4)
            .find(is_exposed)?;
        let access =
            dereference(place).filter(|_| !may_change(code, subject, guard.test, place))?;
        let report = Report::at(access)
            .or_at(guard.test)
            .quote("value", subject)
            .quote("access", access)
            .line("test", guard.test);
        let mixed_up =
            (choice.is(Kind::Binary) && test == guard.test && guard.null_test().is_some())
                .then(|| (choice.operator_span(), opposite(choice.operator())));
        Some(report.fix_if(mixed_up))
    })
}

/// Python's and C++'s objects can be false without being null.
fn known_null(guard: Guard<'_>) -> Option<Node<'_>> {
    let is_exact = guard.null_test().is_some();
    let (subject, _) = guard.presence_test().filter(|(subject, is_null)| {
        *is_null && matches!(subject.kind(), Kind::Name | Kind::Member)
    })?;
    let counts = is_exact
        || match subject.language() {
            Language::Python => false,

            Language::Cpp => guard.test.is(Kind::Name),
            _ => true,
        };
    counts.then_some(subject)
}

fn opposite(operator: &str) -> &'static str {
    match operator {
        "&&" => "||",
        "||" => "&&",
        "and" => "or",
        _ => "and",
    }
}
