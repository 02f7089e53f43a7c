use super::{is_error, last_result};
use crate::analysis::Guard;
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "swallowed-error",
    summary: "A failure is turned into success without a word",
    reason: "Covers an empty handler for all exceptions around code that stores or sends something, \
        a `return` in `finally`, and Go's `if err != nil { return nil }`. A comment in the handler, \
        or an exception named `ignored`, says that it is meant.",
    aliases: "S110 B110 E722 BLE001 B012 W0702 W0718 broad-except no-empty no-unsafe-finally nilerr",
    bad: &[
        Example::new(
            "orders.py",
            "def place(order):\n    try:\n        db.save(order)\n    except Exception:\n        pass\n    return \"placed\"\n",
        ),
        Example::new("a.js", "async function f() { try { await db.commit(); } catch (e) {} }"),
        Example::new("A.java", "class A { int f() { try { g(); } finally { return 1; } } }"),
        Example::new(
            "a.go",
            "package p\nfunc f() error {\nif err := g(); err != nil {\nreturn nil\n}\nreturn h() }",
        )
        .fixed("return err"),
    ],
    good: &[
        Example::new(
            "orders.py",
            "def place(order):\n    try:\n        db.save(order)\n    except Exception:\n        log.exception(\"order not saved\")\n        raise\n    return \"placed\"\n",
        ),
        Example::new(
            "a.py",
            "try:\n    a.close()\nexcept Exception:\n    pass\ntry:\n    a.save()\nexcept KeyError:\n    pass\ntry:\n    a.save()\nexcept Exception:\n    pass  # best effort\n",
        ),
        Example::new(
            "a.go",
            "package p\nfunc f() *A { if err := g(); err != nil { return nil }; return a }\nfunc h() (bool, error) { if err := g(); err != nil { return false, nil }; return true, nil }",
        ),
    ],
    check: Check::Node(&[Kind::Catch, Kind::Return], check),
    ..Rule::DEFAULT
};

const STORING: &str =
    "save commit insert update send charge pay transfer publish upload persist execute post";
const OPTIONAL: &str = "cache log metrics telemetry analytics storage stderr stdout history";

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let is_explained = |block: Node| {
        code.tree.has_comment_in(
            block.span().start..code.tree.text().line_range(block.lines().end - 1).end,
        )
    };
    if node.is(Kind::Catch) {
        let call = silenced_call(node).filter(|_| !is_explained(node))?;
        return Some(
            Report::at(node)
                .or_at(node.body().unwrap_or(node))
                .variant("handler")
                .quote("call", call.callee()?),
        );
    }
    let block = node.parent()?;
    if block.role() == Role::Finally && node.language() != Language::Shell {
        let handles_all =
            block.parent()?.all(Role::Catch).any(|it| catches_all(it) && !code.always_exits(it));
        return (!handles_all).then(|| Report::at(node).variant("finally"));
    }
    let branch = block
        .parent_as(Kind::If, Role::Then)
        .filter(|_| node.language() == Language::Go && block.children().count() == 1)?;
    let (error, _) = Guard { test: branch.condition()?, holds: true }
        .null_test()
        .filter(|(error, is_null)| !is_null && is_error(*error))?;
    let returns_error =
        node.enclosing(Kind::Function)?.all(Role::Type).last()?.text().ends_with("error");
    let success = last_result(node).filter(|it| it.is(Kind::Null) && returns_error)?;
    let has_no_fallback = node.value()?.children().all(|it| it.is(Kind::Null));
    let is_commented = is_explained(branch)
        || branch
            .previous_sibling()
            .is_some_and(|it| code.tree.has_comment_in(it.span().end..branch.span().start));
    // A callback that gets an error, as in a directory walk, returns nil to go on.
    let is_own = code.reaching(error)?.iter().all(|it| !it.is(Kind::Parameter));
    (has_no_fallback && is_own && !is_commented).then(|| {
        Report::at(node).variant("nil").quote("error", error).fix(success.span(), error.text())
    })
}

fn catches_all(handler: Node) -> bool {
    handler.condition().is_none()
        && handler
            .all(Role::Type)
            .all(|it| it.is_named("Exception BaseException Throwable StandardError"))
        && handler.child(Role::Parameter).is_none()
}

fn silenced_call(handler: Node<'_>) -> Option<Node<'_>> {
    let is_empty = handler.body().is_none_or(|it| it.children().all(|it| it.text() == "pass"));
    let is_meant = handler
        .target()
        .and_then(Node::name)
        .is_some_and(|it| it.starts_with('_') || has_word(it, "ignore ignored expected unused"));
    let attempt =
        handler.parent()?.body().filter(|_| is_empty && !is_meant && catches_all(handler))?;
    // What is tried while another failure is handled is best effort.
    let is_cleanup = handler.ancestors().any(|it| {
        matches!(it.role(), Role::Catch | Role::Finally)
            || it
                .defined_name()
                .is_some_and(|it| has_word(it, "del close dispose cleanup shutdown try"))
    });
    let stores = |call: &Node| {
        call.is(Kind::Call)
            && call.name().is_some_and(|it| has_word(it, STORING) && !has_word(it, "set get is"))
            && (call.argument(0).is_some() || !call.is_named("send"))
            && !call.callee().is_some_and(|it| has_word(it.text(), OPTIONAL))
    };
    attempt
        .local_descendants()
        .find(stores)
        .filter(|_| !is_cleanup && !code_follows_as_fallback(attempt))
}

/// `try: return a()` with an empty handler goes on to try something else.
fn code_follows_as_fallback(attempt: Node) -> bool {
    attempt.last_child().is_some_and(|it| matches!(it.kind(), Kind::Return | Kind::Break))
}
