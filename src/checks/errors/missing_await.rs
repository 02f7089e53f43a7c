use crate::analysis::writer;
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "missing-await",
    severity: Severity::Error,
    summary: "The result of an async function is used or dropped without `await`",
    reason: "A promise is always true and has none of the value's members, and a Python coroutine \
        that is not awaited never runs. JavaScript often starts work in the background on purpose, \
        so a dropped call counts only in an async function, and if the file awaits that function \
        elsewhere or the call stands in a `try`.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript],
    in_tests: true,
    aliases: "no-floating-promises no-misused-promises unused-coroutine noFloatingPromises",
    on_moved_code: true,
    bad: &[
        Example::new("access.js", "async function isAllowed(user) {\n  return (await roles(user)).includes(\"admin\");\n}\n\nasync function remove(user, page) {\n  if (isAllowed(user)) await page.delete();\n}\n").fixed("if (await isAllowed(user)) await page.delete();"),
        Example::new("a.py", "class A:\n    async def save(self): pass\n    async def f(self):\n        self.save()\n").fixed("await self.save()"),
        Example::new("a.py", "async def f():\n    asyncio.sleep(1)\n").fixed("await asyncio.sleep(1)"),
        Example::new("a.ts", "async function f() {\nconst r = fetch(a);\nreturn r.json(); }").fixed("const r = await fetch(a);"),
        Example::new("a.js", "const save = async () => {};\nasync function f() { try {\nsave();\n} catch (e) { g(e); } }").fixed("await save();"),
    ],
    good: &[
        Example::new("access.js", "async function isAllowed(user) {\n  return (await roles(user)).includes(\"admin\");\n}\n\nasync function remove(user, page) {\n  if (await isAllowed(user)) await page.delete();\n}\n"),
        Example::new("a.js", "async function g() {}\ng();\nasync function f() { const p = g(); h(p); g().catch(h); void g(); await p; return g(); }"),
        Example::new("a.py", "async def g():\n    yield 1\nasync def h(): pass\nasync def f():\n    g()\n    create_task(h())\n    c = h()\n    c.close()\n"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

const OWN_MEMBERS: &str = "then catch finally close send throw __await__ cancel abort";

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let parent = call.parent().filter(|it| !it.is(Kind::Await))?;
    if !is_async(code, call) {
        return None;
    }
    let can_await = call.enclosing(Kind::Function).is_some_and(|it| it.has(Flag::Async));
    let variable = parent
        .target()
        .filter(|_| call.role() == Role::Value)
        .and_then(|it| code.binding(it))
        .filter(|it| it.writes.len() == 1);
    let is_destructured = call.role() == Role::Value
        && parent.target().is_some_and(|it| matches!(it.kind(), Kind::List | Kind::Map));
    let is_kept_as_value = variable.is_some_and(|it| {
        it.reads.iter().any(|it| {
            is_taken_for_value(*it)
                && (it.role() == Role::Object
                    || !it.is(Kind::Name)
                    || parent.is(Kind::Declare)
                    || call.language() == Language::Python)
        }) && !it
            .reads
            .iter()
            .any(|it| it.parent().is_some_and(|it| it.is(Kind::Await) || it.is_named(OWN_MEMBERS)))
    });
    let variant = match call.is_statement() {
        true if call.language() == Language::Python => "never",
        true if can_await && is_waited_for_elsewhere(code, call) => "dropped",
        false if is_taken_for_value(call) || is_destructured || is_kept_as_value => "value",
        _ => return None,
    };
    let fixed = if call.role() == Role::Object {
        format!("(await {})", call.text())
    } else {
        "await ".to_owned()
    };
    let span = if call.role() == Role::Object {
        call.span()
    } else {
        call.span().start..call.span().start
    };
    Some(
        Report::at(call)
            .variant(variant)
            .quote("function", call.callee()?)
            .fix_if(can_await.then_some((span, fixed))),
    )
}

fn is_async<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let Some(function) = code.called(call) else {
        return match call.callee() {
            Some(callee) if call.language().is_script() => {
                callee.text() == "fetch" && code.binding(callee).is_none()
            }
            _ => call.has_path("asyncio.sleep asyncio.wait_for"),
        };
    };
    let is_wrapped =
        function.all(Role::Decorator).any(|it| !is_listed(it.text(), "@staticmethod @classmethod"));
    function.has(Flag::Async)
        && !is_wrapped
        && !function.local_descendants().any(|it| it.is(Kind::Yield))
}

fn is_taken_for_value(promise: Node) -> bool {
    let Some(parent) = promise.parent() else { return false };
    match (parent.kind(), promise.role()) {
        (Kind::Member, Role::Object) => {
            !parent.is_named(OWN_MEMBERS)
                && writer(parent).is_none()
                && !parent.name().is_some_and(|it| it.starts_with("cr_"))
        }
        (Kind::Index, Role::Object) | (_, Role::Condition) => true,
        (Kind::ForEach, Role::Value) => {
            !parent.text().starts_with("async") && !parent.text().starts_with("for await")
        }
        (Kind::Unary, _) => parent.op() == Op::Not,
        (Kind::Binary, role) => match parent.op() {
            Op::And | Op::Or => role == Role::Left || parent.role() == Role::Condition,
            Op::Equal | Op::NotEqual => {
                parent.children().any(|it| it.is_literal() && !it.is(Kind::Null))
            }
            op => op.is_comparison() || matches!(op, Op::Add | Op::Subtract | Op::Multiply),
        },
        _ => false,
    }
}

fn is_waited_for_elsewhere<'t>(code: &Analysis<'t>, call: Node<'t>) -> bool {
    let is_explained = call.previous_sibling().is_some_and(|it| {
        code.tree.has_comment_in(it.span().end..code.tree.text().line_range(call.line()).end)
    });
    let in_try = call.outwards().any(|it| {
        it.parent_as(Kind::Try, Role::Body).is_some_and(|it| it.child(Role::Catch).is_some())
    });
    let callees =
        code.mentions(call.name().unwrap_or_default()).iter().take(64).map(|it| it.place());
    let others: Vec<_> = callees
        .filter_map(|it| it.parent_as(Kind::Call, Role::Callee))
        .filter(|it| *it != call)
        .collect();
    let is_always_awaited = !others.is_empty()
        && others.iter().all(|it| {
            it.parent().is_some_and(|it| matches!(it.kind(), Kind::Await | Kind::Return))
        });
    !is_explained
        && (is_always_awaited && call.name() != Some("fetch")
            || in_try && !others.iter().any(|it| it.is_statement()))
}
