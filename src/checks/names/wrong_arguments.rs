use crate::analysis::{is_method, is_self};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "wrong-arguments",
    severity: Severity::Error,
    summary: "A call does not fit the parameters of a function in the same file",
    reason: "Too few arguments, too many, or an unknown keyword raise an error when the call is \
        reached. Not reported for decorated functions or calls that spread their arguments. PHP \
        ignores spare arguments, so only missing ones count there.",
    languages: &[Language::Python, Language::Ruby, Language::Php],
    in_tests: true,
    aliases: "E1120 E1121 E1123 no-value-for-parameter too-many-function-args unexpected-keyword-arg call-arg",
    on_moved_code: true,
    bad: &[
        Example::new(
            "mail.py",
            "def send(to, subject, body):\n    ...\n\ndef welcome(user):\n    send(user.email, \"Welcome\")\n",
        ),
        Example::new(
            "a.py",
            "class A:\n    def f():\n        pass\n    def g(self, a, *, b=1):\n        self.g(1, 2)\n",
        ),
        Example::new("a.py", "class A:\n    def __init__(self, a=1):\n        pass\nA(b=2)\n"),
        Example::new("a.py", "def f(a, b):\n    pass\ndef g():\n    f(1)\n")
            .was("def f(a):\n    pass\ndef g():\n    f(1)\n"),
        Example::new("a.rb", "class A\ndef f(a); end\ndef g\n  f(1, 2)\nend\nend\n"),
        Example::new(
            "a.php",
            "<?php class A { function f($a, $b = 1) {} function g() { $this->f(); } }",
        ),
    ],
    good: &[
        Example::new(
            "mail.py",
            "def send(to, subject, body=\"\"):\n    ...\n\ndef welcome(user):\n    send(user.email, \"Welcome\")\n",
        ),
        Example::new(
            "a.py",
            "def f(a, *b, c, **d): pass\nf(1, 2, 3, c=1, e=2)\nf(*x)\n@g\ndef h(a): pass\nh()\nwith raises(TypeError):\n    f()\n",
        ),
        Example::new(
            "a.py",
            "class A:\n    if b:\n        def f(self): pass\n    def g(self):\n        self.f()\n",
        ),
        Example::new("a.rb", "def f(a, b = {}, &c); end\nf(1, x: 1, y: 2) { 3 }\n"),
    ],
    check: Check::Node(&[Kind::Call], check),
    ..Rule::DEFAULT
};

fn check<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<Report<'t>> {
    let function = code.called(call)?;
    let is_wrapped = function.language() == Language::Python
        && function
            .all(Role::Decorator)
            .any(|it| !is_listed(it.text(), "@staticmethod @classmethod"));
    let spreads =
        call.arguments().any(|it| it.is(Kind::Spread) || it.grammar() == "variadic_placeholder");
    // Through `cls`, or by its bare name in the class body, a method is a plain function.
    let is_unbound = call.receiver().map_or(
        function.name() != Some("__init__")
            && function.language() == Language::Python
            && is_method(function),
        |it| it.text() == "cls" && function.child(Role::Decorator).is_none(),
    );
    let is_placeholder = function
        .body()
        .and_then(Node::last_child)
        .is_some_and(|it| it.is(Kind::Throw) && it.text().contains("NotImplemented"));
    if is_wrapped || is_placeholder || spreads || is_unbound || is_replaceable(code, call, function)
    {
        return None;
    }
    let report = mismatch(Report::at(call), call, &code.parameters_of(function))?;
    let expects_failure = call.ancestors().any(|it| {
        matches!(it.kind(), Kind::With | Kind::Try | Kind::Call)
            && ["TypeError", "ArgumentError"].iter().any(|name| it.text().contains(name))
    });
    let report = function
        .parameters()
        .fold(report.or_at(function.child(Role::Name).unwrap_or(function)), Report::or_at);
    (!expects_failure).then(|| report.code("function", call.name().unwrap_or_default()))
}

/// An instance attribute of the same name, another receiver, or a class that makes its own objects.
fn is_replaceable<'t>(code: &Analysis<'t>, call: Node<'t>, function: Node<'t>) -> bool {
    let is_singleton = |it: Node| {
        it.object().is_some()
            || it.enclosing(Kind::Class).is_some_and(|it| it.grammar() == "singleton_class")
    };
    let caller = call.enclosing(Kind::Function);
    match call.language() {
        // A block may be run against any object.
        Language::Ruby => {
            caller.is_some_and(|it| it.name().is_none())
                || caller.map_or(call.enclosing(Kind::Class).is_some(), is_singleton)
                    != is_singleton(function)
        }
        _ => {
            call.callee().is_some_and(|it| {
                it.object().is_some_and(is_self) && !code.writes_to(it).is_empty()
            }) || function.name() == Some("__init__")
                && (!code.functions_named("__new__").is_empty()
                    || !code.mentions("metaclass").is_empty())
        }
    }
}

fn mismatch<'t>(report: Report<'t>, call: Node<'t>, parameters: &[Node<'t>]) -> Option<Report<'t>> {
    let is_ruby = call.language() == Language::Ruby;
    let is_block = |it: &Node| is_listed(it.grammar(), "block do_block block_argument");
    let keywords: Vec<_> =
        call.arguments().filter(|it| it.is(Kind::Pair)).filter_map(Node::name).collect();
    let takes_keywords = parameters.iter().any(|it| it.grammar() == "keyword_parameter");
    // Ruby gathers keywords that nothing takes into one last argument.
    let as_hash = is_ruby && !takes_keywords && call.arguments().any(|it| it.is(Kind::Pair));
    let given = call.arguments().filter(|it| !it.is(Kind::Pair) && !is_block(it)).count()
        + usize::from(as_hash);
    let is_variadic = |keyword| {
        parameters
            .iter()
            .any(|it| it.has(Flag::Variadic) && (is_ruby || it.has(Flag::Keyword) == keyword))
    };
    let fixed = || {
        parameters.iter().filter(|it| !it.has(Flag::Variadic) && it.grammar() != "block_parameter")
    };
    let positional = fixed().filter(|it| !it.has(Flag::Keyword)).count();
    if given > positional && !is_variadic(false) && call.language() != Language::Php {
        return Some(report.variant("many").number("given", given).number("most", positional));
    }
    let is_known = |keyword: &&&str| {
        fixed().any(|it| {
            it.name()
                .is_some_and(|name| name.trim_start_matches('$') == keyword.trim_start_matches(':'))
        })
    };
    if let Some(unknown) = keywords.iter().find(|it| !is_known(it)).filter(|_| {
        !as_hash && !is_variadic(true) && !is_variadic(call.language() == Language::Python)
    }) {
        return Some(report.variant("unknown").code("name", *unknown));
    }
    let required = fixed().filter(|it| it.child(Role::Default).is_none());
    let is_given = |(index, parameter): &(usize, &Node)| {
        *index < given && !parameter.has(Flag::Keyword)
            || !as_hash
                && keywords.iter().any(|it| {
                    parameter.name().is_some_and(|name| {
                        name.trim_start_matches('$') == it.trim_start_matches(':')
                    })
                })
    };
    let (_, missing) = required.enumerate().find(|it| !is_given(it))?;
    Some(report.variant("missing").code("name", missing.name()?))
}
