use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unreachable-code",
    summary: "A statement follows a return, throw or jump, and never runs",
    reason: "Either the statement or the exit before it is in the wrong place. A spare `break`, \
        `return` or assertion is not reported, nor a hoisted declaration or the `yield` that makes \
        a generator.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Go,
        Language::C,
        Language::Cpp,
        Language::Php,
        Language::Ruby,
        Language::Shell,
    ],
    in_tests: true,
    aliases: "no-unreachable W0101 unreachable SC2317 UnreachableCode",
    on_moved_code: true,
    bad: &[
        Example::new(
            "report.py",
            "def save(report, file):\n    return file.write(report)\n    file.close()\n",
        ),
        Example::new("a.js", "function f() {\nreturn\na + b; }"),
        Example::new(
            "a.c",
            "int f(void) {\nif (a)\ngoto fail;\ngoto fail;\nb = g();\nfail: return b; }",
        ),
        Example::new(
            "a.php",
            "<?php function f() { if ($a) { return 1; } else { throw $b; }\ng(); }",
        ),
    ],
    good: &[
        Example::new(
            "report.py",
            "def save(report, file):\n    written = file.write(report)\n    file.close()\n    return written\n",
        ),
        Example::new(
            "a.js",
            "function f() { switch (a) { case 1: return 1; break; } return g(); function g() {} var h; }",
        ),
        Example::new("a.py", "def f():\n    raise A\n    yield 1\n"),
    ],
    check: Check::Node(
        &[Kind::Return, Kind::Throw, Kind::Break, Kind::Continue, Kind::Goto, Kind::If],
        check,
    ),
    ..Rule::DEFAULT
};

fn check<'t>(_: &Analysis<'t>, exit: Node<'t>) -> Option<Report<'t>> {
    // A script may carry data after its `exit`.
    let is_script_end = exit.parent()?.is(Kind::File) && exit.language() == Language::Shell;
    if !exit.is_statement()
        || is_script_end
        || !jumps(exit)
        || exit.previous_sibling().is_some_and(|it| it.is(Kind::IfDefined))
    {
        return None;
    }
    let is_hoisted = |it: &Node| {
        matches!(it.kind(), Kind::Function | Kind::Class)
            && !matches!(it.language(), Language::Python | Language::Ruby)
            || it.is(Kind::Declare)
                && (it.value().is_none()
                    || it.grammar() == "type_alias_declaration"
                    || it.has(Flag::Macro))
    };
    let next = exit.later_siblings().find(|it| !is_hoisted(it))?;
    let is_spare = matches!(
        next.kind(),
        Kind::Label
            | Kind::IfDefined
            | Kind::Case
            | Kind::Break
            | Kind::Continue
            | Kind::Throw
            | Kind::Assert
            | Kind::Yield
            | Kind::Other
            | Kind::Name
            | Kind::Cast
    ) || next.is(Kind::Return)
        && (next.value().is_none_or(|it| it.is_literal() || it.is_leaf())
            || !exit.is(Kind::Return))
        || next.is(Kind::Call) && next.is_named("panic abort exit")
        || next.role() != Role::Part
        // The parser has lost track of where the block ends.
        || next.is(Kind::Error) || next.is_named("fi done esac") || next.text().starts_with('}')
        || next.is_literal()
        // It has taken the rest of a macro for code.
        || next.language().is_c() && next.tree().text().line(next.line()).ends_with('\\')
        || next
            .descendants()
            .take(200)
            .any(|it| matches!(it.kind(), Kind::Label | Kind::Case) && it.language().is_c());
    (!is_spare).then(|| Report::at(next).or_at(exit).line("exit", exit))
}

fn jumps(statement: Node) -> bool {
    let branch = |role| statement.child(role).is_some_and(jumps);
    match statement.kind() {
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Goto => true,
        Kind::If => branch(Role::Else) && branch(Role::Then),
        Kind::Block => statement.last_child().is_some_and(jumps),
        _ => false,
    }
}
