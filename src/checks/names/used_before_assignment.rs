use crate::analysis::{Binding, Origin, within, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "used-before-assignment",
    severity: Severity::Error,
    summary: "A variable is read before anything can have been assigned to it",
    reason: "Python and JavaScript raise an error there, and C reads garbage. In Python this also \
        happens when a function assigns to a global without declaring it. Reported only when no \
        assignment at all can come first, or when `finally` reads what a call in its `try` was to give.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::C],
    in_tests: true,
    aliases: "F821 F823 E0601 used-before-def no-use-before-define",
    on_moved_code: true,
    bad: &[
        Example::new("stats.py", "hits = 0\n\ndef record():\n    hits += 1\n"),
        Example::new("a.py", "def f(a):\n    if a:\n        b = 1\n    else:\n        g(b)\n"),
        Example::new("a.js", "function f() { g(a); const a = 1; }"),
        Example::new("a.c", "int f(int n) { int sum; while (n--) sum += n; return sum; }"),
        Example::new(
            "a.py",
            "def f(a):\n    try:\n        b = connect(a)\n        b.send()\n    finally:\n        b.close()\n",
        ),
    ],
    good: &[
        Example::new("stats.py", "hits = 0\n\ndef record():\n    global hits\n    hits += 1\n"),
        Example::new(
            "a.py",
            "def f(a):\n    for b in a:\n        if b:\n            g(last)\n        last = b\n    return [c for c in a], (d if (d := a) else 0), lambda: e\n    e = 1\n",
        ),
        Example::new("a.js", "function f() { const g = () => a; const a = 1; h(b); var b; }"),
        Example::new(
            "a.c",
            "int f(void) { int a, b, c[2]; g(&a); GET(b); return a + b + c[0] + sizeof(b); }",
        ),
        Example::new(
            "a.jsx",
            "function f() { const a = <html />; const html = g(a); return html; }",
        ),
    ],
    check: Check::Node(&[Kind::Name], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, name: Node<'t>) -> Option<Report<'t>> {
    let binding = code.binding(name).filter(|it| it.origin != Origin::Parameter)?;
    if binding.reads.first() != Some(&name) {
        return in_clean_up(name, binding);
    }
    // A nested function runs later.
    if name.enclosing(Kind::Function).is_some_and(|function| !function.contains(binding.scope)) {
        return None;
    }
    let is_early = match name.language() {
        Language::Python => is_unassigned_in_python(code, name, binding),
        Language::C => is_uninitialized(code, name, binding),
        _ => is_in_dead_zone(name, binding),
    };
    let assignment = binding.writes.first().copied().unwrap_or(binding.declaration);
    let report = || Report::at(name).or_at(assignment).quote("name", name);
    is_early.then(report).or_else(|| in_clean_up(name, binding))
}

/// Python's `finally` reads what only a call in its `try` assigns, and that call may be what failed.
fn in_clean_up<'t>(name: Node<'t>, binding: &Binding<'t>) -> Option<Report<'t>> {
    let [write] = binding.writes[..] else { return None };
    let assignment =
        writer(write).filter(|it| it.language() == Language::Python && it.is(Kind::Assign))?;
    let attempt = assignment.parent()?.parent_as(Kind::Try, Role::Body)?;
    let clean_up = attempt.child(Role::Finally)?;
    let is_first_there = within(&binding.reads, clean_up.indices()).first() == Some(&name);
    let is_direct = name.statement().parent() == Some(clean_up);
    let can_fail =
        assignment.value()?.bare().is(Kind::Call) && assignment.value()?.argument(0).is_some();
    let report =
        Report::at(name).or_at(write).variant("finally").quote("name", name).line("line", write);
    (binding.scope.is(Kind::Function) && is_first_there && is_direct && can_fail).then_some(report)
}

/// No write reaches the read, apart from those that read it first, as `x += 1` does.
fn has_no_value<'t>(code: &Analysis<'t>, name: Node<'t>, binding: &Binding<'t>) -> bool {
    !binding.escapes
        && code.reaching(name).is_some_and(|sources| {
            sources.iter().all(|it| it.is(Kind::Assign) && it.op() != Op::None)
        })
}

fn is_unassigned_in_python<'t>(code: &Analysis<'t>, name: Node<'t>, binding: &Binding<'t>) -> bool {
    let in_same_statement = |write: &Node| {
        writer(*write).is_some_and(|it| it.grammar() == "named_expression")
            && write.statement() == name.statement()
    };
    let is_lazy = name.outwards().any(|it| {
        it.role() == Role::Type
            || matches!(it.kind(), Kind::Class)
            || it.grammar() == "generator_expression"
    });
    let expects_failure = name.ancestors().any(|it| {
        it.is(Kind::Try)
            && it.all(Role::Catch).any(|it| {
                it.text().contains("NameError") || it.text().contains("UnboundLocalError")
            })
    });
    binding.scope.is(Kind::Function)
        && !binding.writes.is_empty()
        && !is_lazy
        && !expects_failure
        && !name.outwards().any(|it| it.role() == Role::Finally)
        && !binding.writes.iter().take(32).any(in_same_statement)
        && has_no_value(code, name, binding)
}

fn is_uninitialized<'t>(code: &Analysis<'t>, name: Node<'t>, binding: &Binding<'t>) -> bool {
    let Some(declare) =
        binding.declaration.parent().filter(|it| it.is(Kind::Declare) && it.value().is_none())
    else {
        return false;
    };
    let is_scalar = binding.declaration.has(Flag::Pointer)
        || declare
            .child(Role::Type)
            .is_some_and(|it| is_listed(it.text(), "int long char unsigned size_t double float"));
    let is_value = name.parent().is_some_and(|it| {
        matches!(it.kind(), Kind::Binary | Kind::Assign | Kind::Return | Kind::If | Kind::Index)
            || it.op() == Op::Dereference
    });
    // A macro that is passed the variable, or that only knows its name, may set it.
    let mut before = declare
        .later_siblings()
        .flat_map(Node::descendants)
        .take_while(|it| *it != name)
        .take(2000);
    let may_set = |it: Node| {
        it.is(Kind::Label)
            || it.is(Kind::IfDefined)
            || it.is(Kind::Call) && it.name().is_some_and(|it| !it.contains(char::is_lowercase))
    };
    is_scalar
        && is_value
        && binding.is_local()
        && !declare.has(Flag::Static)
        && !declare.text().starts_with("extern")
        && !binding.declaration.has(Flag::Array)
        && !name.outwards().any(|it| it.op() == Op::TypeOf || it.passed_to().is_some())
        && has_no_value(code, name, binding)
        && within(&binding.writes, 0..name.index()).is_empty()
        && !before.any(may_set)
}

fn is_in_dead_zone(name: Node, binding: &Binding) -> bool {
    let Some(declare) = writer(binding.declaration)
        .filter(|it| it.grammar() == "variable_declarator" && !it.has(Flag::Hoisted))
    else {
        return false;
    };
    let is_deferred = |it: Node| {
        matches!(it.kind(), Kind::Class | Kind::Other) && !it.grammar().starts_with("jsx_")
            || matches!(it.role(), Role::Type | Role::Default)
            || it.grammar() == "type_alias_declaration"
    };
    let is_before =
        name.index() < declare.index() || declare.value().is_some_and(|it| it.contains(name));
    let is_element = name.parent().is_some_and(|it| it.grammar().starts_with("jsx_"))
        && name.role() == Role::Callee
        && name.text().starts_with(char::is_lowercase);
    is_before
        && !is_element
        && !name.is_statement()
        && !name.outwards().any(is_deferred)
        && !declare.statement().text().starts_with("declare")
}
