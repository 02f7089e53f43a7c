use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "async-callback",
    summary: "An async function is passed to `forEach`, `filter` or another method that does not wait",
    reason: "`forEach` drops the promises, so the code after it runs first and errors escape any \
        `try`. `filter`, `find`, `some` and `every` take each promise for `true`. `forEach` is \
        reported only in an async function, or where it is awaited.",
    languages: &[Language::JavaScript, Language::TypeScript],
    in_tests: true,
    aliases: "no-misused-promises",
    bad: &[
        Example::new(
            "sync.js",
            "async function saveAll(rows) {\n  rows.forEach(async (row) => {\n    await save(row);\n  });\n  return \"saved\";\n}\n",
        ),
        Example::new("a.ts", "const b = a.filter(async c => await d(c));"),
    ],
    good: &[
        Example::new(
            "sync.js",
            "async function saveAll(rows) {\n  await Promise.all(rows.map(async (row) => {\n    await save(row);\n  }));\n  return \"saved\";\n}\n",
        ),
        Example::new(
            "a.js",
            "cases.forEach(c => { it(c, async () => { await f(); }); }); await stream.filter(async a => b(a)).toArray();",
        ),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let method = call.name().filter(|it| {
        is_listed(it, "forEach filter find findIndex some every sort") && call.receiver().is_some()
    })?;
    let callback =
        code.resolve(call.argument(0)?).of(Kind::Function).filter(|it| it.has(Flag::Async))?;
    let report =
        Report::at(call.callee()?.child(Role::Name)?).or_at(callback).code("method", method);
    if method != "forEach" {
        // Streams and promise libraries have methods of these names that do wait.
        let is_awaited = call
            .outwards()
            .take_while(|it| !it.is_statement() || it.is(Kind::Await))
            .any(|it| it.is(Kind::Await));
        return (!is_awaited
            && call.method_call().is_none_or(|it| !it.is_named("then toArray pipe")))
        .then(|| report.variant("test"));
    }
    let expects_order = call.enclosing(Kind::Function).is_some_and(|it| it.has(Flag::Async))
        || !call.is_statement();
    (expects_order && callback.local_descendants().any(|it| it.is(Kind::Await))).then_some(report)
}
