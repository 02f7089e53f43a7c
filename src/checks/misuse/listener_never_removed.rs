use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "listener-never-removed",
    summary: "Code that is meant to remove a listener leaves it in place",
    reason: "A function written or bound on the spot is a new object, so it matches none that was added. \
        Also reported: a method for tearing down that adds a handler again which the file adds elsewhere \
        and never removes.",
    languages: &[Language::JavaScript, Language::TypeScript, Language::CSharp],
    aliases: "no-invalid-remove-event-listener",
    bad: &[
        Example::new("menu.js", "window.removeEventListener(\"resize\", this.layout.bind(this));\n"),
        Example::new("A.cs", "class A { void F() { a.Closed -= (s, e) => G(); } }"),
        Example::new("A.cs", "class A { void Open() { a.Closed += OnClosed; }\nvoid Dispose() { a.Closed += OnClosed; }\nvoid OnClosed() {} }").fixed("void Dispose() { a.Closed -= OnClosed; }"),
        Example::new("a.js", "class A { start() { a.addEventListener('b', this.c); }\ndestroy() { a.addEventListener('b', this.c); } }").fixed("destroy() { a.removeEventListener('b', this.c); } }"),
    ],
    good: &[
        Example::new("menu.js", "window.removeEventListener(\"resize\", this.onResize);\n"),
        Example::new("A.cs", "class A { void Open() { n += step; }\nvoid Dispose() { n += step; } }"),
    ],
    check: Check::Node(&[Kind::Call, Kind::Assign], check),
    ..Rule::DEFAULT
};

const TEARDOWN: &str =
    "dispose destroy unsubscribe unregister detach unmount teardown unhook unbind";
const MOST_MENTIONS: usize = 32;

fn check<'t>(code: &Analysis<'t>, node: Node<'t>) -> Option<Report<'t>> {
    let (adds, handler) = subscription(node)?;
    if !adds {
        let is_fresh =
            handler.is(Kind::Function) || handler.is(Kind::Call) && handler.is_named("bind");
        return is_fresh.then(|| Report::at(node));
    }
    let method = node
        .enclosing(Kind::Function)
        .filter(|it| it.name().is_some_and(|name| has_word(name, TEARDOWN)))?;
    let is_handler = node.is(Kind::Call) || !code.functions_named(handler.name()?).is_empty();
    let mentions = code.mentions(handler.name()?).iter().take(MOST_MENTIONS);
    let uses: Vec<_> = mentions.filter_map(|it| it.place().parent()).collect();
    let first = uses.iter().find(|it| it.same_as(node) && !method.contains(**it))?;
    let is_removed = uses.iter().any(|it| subscription(*it).is_some_and(|(adds, _)| !adds));
    let fix = match node.callee() {
        Some(callee) => (callee.child(Role::Name).unwrap_or(callee).span(), "removeEventListener"),
        None => (node.operator_span(), "-="),
    };
    (is_handler && !is_removed).then(|| {
        Report::at(node)
            .variant("again")
            .quote("handler", handler)
            .line("earlier", *first)
            .fix(fix.0, fix.1)
    })
}

/// Whether it adds or removes, and the handler.
fn subscription(node: Node<'_>) -> Option<(bool, Node<'_>)> {
    match (node.kind(), node.op()) {
        (Kind::Assign, op @ (Op::Add | Op::Subtract)) if node.language() == Language::CSharp => {
            Some((op == Op::Add, node.value()?))
        }
        (Kind::Call, _) if node.is_named("addEventListener removeEventListener removeListener") => {
            Some((node.is_named("addEventListener"), node.argument(1)?))
        }
        _ => None,
    }
}
