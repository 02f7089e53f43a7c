use crate::analysis::{is_self, within};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "endless-recursion",
    severity: Severity::Error,
    summary: "A function or property always calls itself",
    reason: "Nothing can return before the call, so the stack overflows. Usually `super`, another \
        object or the field behind a property was meant. Generators and functions that await are \
        left alone.",
    in_tests: true,
    aliases: "unconditional_recursion SA5007 SC2264",
    bad: &[
        Example::new(
            "account.py",
            "class Account:\n    @property\n    def balance(self):\n        return self.balance\n",
        ),
        Example::new("a.js", "class A extends B { save(a) { log(a); this.save(a); } }"),
        Example::new("a.js", "class A { set a(b) { this.a = b; } }"),
        Example::new("A.cs", "class A { int B { get { return B; } } }"),
        Example::new("A.java", "class A { int f(int a) { return f(a); } }"),
        Example::new("a.c", "int f(int n) { return n * f(n - 1); }"),
        Example::new("a.sh", "ls() { ls -l \"$@\"; }"),
    ],
    good: &[
        Example::new(
            "account.py",
            "class Account:\n    @property\n    def balance(self):\n        return self._balance\n",
        ),
        Example::new(
            "a.js",
            "function f(n) { if (!n) return 1; return f(n - 1); } function g(a) { for (b of a) g(b); a && g(a.b); setTimeout(() => g()); }",
        ),
        Example::new(
            "A.java",
            "class A extends B { int f(int a) { return f(a, 1); } int g(int a) { return g(\"\" + a); } }",
        ),
        Example::new("a.py", "class A:\n    def open(self):\n        return open(self.path)\n"),
        Example::new("A.cs", "class A : I { B Info { get; } IB I.Info { get { return Info; } } }"),
        Example::new("a.cpp", "bool OnJoin(int a) { FOR_PLUGINS(OnJoin(a)); return true; }"),
        Example::new("A.cs", "class A { Mode Mode { get { return (Mode)((flags >> 6) & 3); } } }"),
    ],
    check: Check::Node(&[Kind::Function], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, function: Node<'t>) -> Option<Report<'t>> {
    let body = function.body().filter(|_| function.language() != Language::Rust)?;
    let property =
        function.parent()?.parent().filter(|_| function.grammar() == "accessor_declaration");
    let name = function.defined_name().or(property.and_then(Node::name))?;
    // Inside C#'s `I.Name`, a plain `Name` is another member.
    if property
        .unwrap_or(function)
        .children()
        .any(|it| it.grammar() == "explicit_interface_specifier")
    {
        return None;
    }
    let mentions = within(code.mentions(name), body.indices());
    let reenters = |mention: &Node<'t>| {
        let place = mention.place();
        let reentry = match accessor(function) {
            Some(is_setter) => {
                let is_own = place.object().map_or(
                    property.is_some()
                        && code.binding(place).is_some_and(|it| !it.is_local())
                        && !matches!(place.role(), Role::Object | Role::Callee | Role::Type),
                    is_self,
                );
                (is_own
                    && (place.role() == Role::Target) == is_setter
                    && place.enclosing(Kind::Call).is_none_or(|it| !it.is_named("nameof")))
                .then_some(place)
            }
            None => place.parent_as(Kind::Call, Role::Callee).filter(|call| {
                code.called(*call) == Some(function) && is_same_overload(*call, function)
            }),
        };
        reentry.filter(|it| {
            it.enclosing(Kind::Function) == Some(function) && is_always_reached(code, *it, body)
        })
    };
    let reentry = mentions.iter().take(8).find_map(reenters)?;
    let pauses = function.has(Flag::Async) || body.local_descendants().any(|it| it.is(Kind::Yield));
    (!pauses).then(|| Report::at(reentry).code("name", name))
}

/// Whether an accessor is a setter. None for any other function.
fn accessor(function: Node) -> Option<bool> {
    let decorator = function
        .child(Role::Decorator)
        .map(Node::text)
        .filter(|_| function.language() == Language::Python);
    match decorator {
        Some("@property") => Some(false),
        Some(other) => other.ends_with(".setter").then_some(true),
        None if is_listed(function.grammar(), "method_definition accessor_declaration") => {
            let keyword = function
                .text()
                .split([' ', '{', '\n'])
                .next()
                .filter(|it| Some(*it) != function.name())?;
            is_listed(keyword, "get set").then_some(keyword == "set")
        }
        None => None,
    }
}

/// Where functions share names, only passing on the very parameters is sure to pick the same one.
fn is_same_overload(call: Node, function: Node) -> bool {
    let is_decorated =
        function.language() == Language::Python && function.child(Role::Decorator).is_some();
    let passes_on =
        call.arguments().map(Node::text).eq(function.parameters().filter_map(Node::name));
    let is_extension = function.language() == Language::Kotlin
        && function.child(Role::Part).is_some()
        || call.child(Role::Generic).is_some();
    !is_decorated
        && !is_extension
        && (passes_on || !function.tree().traits().overloads)
        && function.object().is_none_or(|_| function.language() != Language::Go)
}

fn is_always_reached<'t>(code: &Analysis<'t>, node: Node<'t>, body: Node<'t>) -> bool {
    let is_conditional = |it: Node| {
        let is_lazy = it.role() == Role::Right
            && it.parent().is_some_and(|it| it.op().is_logical() || it.op() == Op::Coalesce);
        let is_optional = it.has(Flag::Optional) || it.is(Kind::Assign) && it.op() != Op::None;
        // A macro may put an object before its argument, or not run it.
        let is_macro = it.language().is_c()
            && it.is(Kind::Call)
            && it.name().is_some_and(|it| !it.contains(char::is_lowercase));
        is_lazy
            || is_macro
            || is_optional
            || it != body
                && matches!(
                    it.role(),
                    Role::Then | Role::Else | Role::Body | Role::Case | Role::Catch | Role::Update
                )
            || matches!(
                it.kind(),
                Kind::Other | Kind::IfDefined | Kind::Comprehension | Kind::Defer
            )
    };
    let mut before = body.local_descendants().take_while(|it| it.index() < node.index());
    let may_leave = |it: Node<'t>| {
        !it.contains(node)
            && (code.always_exits(it)
                || it.is(Kind::Assert)
                || it.is(Kind::Call) && it.language() == Language::Shell)
    };
    !node.outwards().any(is_conditional) && !before.any(may_leave)
}
