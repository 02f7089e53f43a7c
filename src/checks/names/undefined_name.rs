use std::collections::HashSet;

use super::removed_but_used;
use crate::analysis::{Binding, Origin, within, writer};
use crate::checks::prelude::*;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "undefined-name",
    severity: Severity::Error,
    summary: "A name is read but never bound",
    reason: "The line fails when it is reached. In Python every name is checked, unless the file has \
        a `*` import or works on `globals()`. In PHP, the variables of functions. JavaScript may \
        have globals from anywhere, so only a misspelling of a name in sight, or a variable of \
        another scope, is reported. A name that the old version also read unbound is left alone.",
    languages: &[Language::Python, Language::JavaScript, Language::TypeScript, Language::Php],
    in_tests: true,
    aliases: "F821 F405 E0602 undefined-variable no-undef name-defined",
    on_moved_code: true,
    bad: &[
        Example::new(
            "order.py",
            "def total(prices):\n    amount = sum(prices)\n    return round(amonut, 2)\n",
        )
        .fixed("return round(amount, 2)"),
        Example::new("a.py", "class A:\n    b = 1\n    def f(self):\n        return b\n"),
        Example::new("a.js", "function f() { if (a) { const result = g(); } return result; }"),
        Example::new("a.ts", "function f(options) { return optoins.a; }")
            .fixed("function f(options) { return options.a; }"),
        Example::new("a.php", "<?php $b = 1; function f($a) { return $a + $b; }"),
    ],
    good: &[
        Example::new(
            "order.py",
            "def total(prices):\n    amount = sum(prices)\n    return round(amount, 2)\n",
        ),
        Example::new(
            "a.py",
            "def f[T](a: T):\n    global g\n    g = [b for b in a if (c := b)]\n    return c, __file__, h\ndef h():\n    return g\ntry:\n    unknown\nexcept NameError:\n    pass\n",
        ),
        Example::new("a.py", "from a import *\nf()\n"),
        Example::new(
            "a.js",
            "function f() { var a = 1; { var b = a; } return b + $ + name; } function g(name) { return typeof other; }",
        ),
        Example::new(
            "a.php",
            "<?php function f() { preg_match('/a/', 'a', $m); $l[] = $m; return isset($x) ? $l : fn($y) => $y . $l; }",
        ),
        Example::new("tests/cases/a.py", "request = {'uri': uri('/a')}\n"),
        Example::new("a.js", "function f(a) { load(texts[a], function (texts) { g(texts); }); }"),
        Example::new("a.py", "def f(n):\n    return _(\"a\") + ngettext(\"b\", \"c\", n)\n"),
        Example::new("a.js", "function f(event) { events = event.split(\" \"); g(events); }"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

/// Variables of the browser's window with names that locals often have.
const WINDOW: &str = "name event status top parent length open close origin screen frames stop focus blur print find \
    scroll external closed opener caches Image Audio Option Text Range Selection Comment Location Notification define chrome browser \
    context suite assert should page app angular jQuery google client server";
/// Misspellings are looked for among this many variables, for this many names.
const MOST_COMPARED: usize = 2000;
const MOST_REPORTED: usize = 50;

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let code = change.new;
    if code.tree.has_errors() || has_unknown_names(code) || is_test_data(change) {
        return Vec::new();
    }
    let mut seen = HashSet::new();
    let is_added = |name: &Node| change.file.is_changed(Side::New, name.line());
    let candidates = code.tree.nodes().filter(|it| is_unbound(code, *it)).filter(is_added);
    let was_unbound =
        |name: &Node| change.old.mentions(name.text()).iter().any(|it| is_unbound(change.old, *it));
    let fresh = candidates
        .filter(|it| seen.insert(it.text()))
        .filter(|it| !was_unbound(it) && removed_but_used::declaration(change, *it).is_none());
    let report = |name: Node<'t>| {
        let meant = similar(code, name)
            .filter(|_| name.language() != Language::JavaScript || !is_made_global(code, name));
        let is_certain = !name.language().is_script() || is_out_of_scope(code, name);
        let report = Report::at(name).quote("name", name);
        match meant {
            Some(meant) => {
                Some(report.variant("typo").code("meant", meant).fix(name.span(), meant))
            }
            None => is_certain.then_some(report),
        }
    };
    fresh.take(MOST_REPORTED).filter(|it| !is_tested(code, *it)).filter_map(report).collect()
}

/// A file of assignments alone is run by a test that supplies the names.
fn is_test_data(change: &Comparison) -> bool {
    crate::checks::is_test_path(&change.file.path)
        && change.new.tree.root().children().all(|it| it.is(Kind::Assign) || it.is(Kind::Import))
}

/// Whether names may come into the file in ways that cannot be read from it.
pub(super) fn has_unknown_names(code: &Analysis) -> bool {
    let is_wildcard = |it: Node| {
        is_listed(
            it.grammar(),
            "wildcard_import use_wildcard asterisk with_statement dynamic_variable_name",
        ) && !it.is(Kind::With)
    };
    let dynamic = match code.tree.language() {
        Language::Python => "globals exec execfile builtins __builtins__ global_enum _convert_",
        Language::Php => "extract eval parse_str",
        _ => "",
    };
    dynamic.split_whitespace().any(|name| !code.mentions(name).is_empty())
        || code.tree.nodes().any(|it| it.is(Kind::Other) && is_wildcard(it))
}

pub(super) fn is_unbound<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let Some(parent) =
        name.parent().filter(|_| name.is(Kind::Name) && code.binding(name).is_none())
    else {
        return false;
    };
    let text = name.text();
    let is_read = match name.language() {
        Language::Python => {
            // Python folds many letters outside ASCII into one another.
            text.is_ascii()
                && !(text.starts_with("__") && text.ends_with("__"))
                && !is_type_parameter(code, name)
        }
        Language::Php => is_php_read(code, name),
        // An element such as `<div>`, or a name inside a type.
        Language::JavaScript | Language::TypeScript => {
            !parent.is(Kind::Other) && !is_listed(text, WINDOW)
                || parent.grammar().starts_with("jsx_") && text.starts_with(char::is_uppercase)
        }
        _ => true,
    };
    is_read && !parent.is(Kind::Global) && !is_listed(text, code.tree.traits().builtins)
}

fn is_type_parameter<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let declares = |mention: &Node| {
        let list = mention.ancestors().take(3).find(|it| it.grammar() == "type_parameter");
        list.and_then(Node::parent)
            .is_some_and(|it| matches!(it.kind(), Kind::Function | Kind::Class))
            || mention
                .ancestors()
                .take(4)
                .any(|it| it.role() == Role::Target && it.grammar() == "generic_type")
    };
    code.mentions(name.text()).iter().take(32).any(declares)
}

/// A PHP variable also comes into being when it is indexed in an assignment or passed by reference.
fn is_php_read<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let Some(function) = name.ancestors().find(|it| it.is(Kind::Function) && it.name().is_some())
    else {
        return false;
    };
    let includes = ["include", "require", "include_once", "require_once"]
        .iter()
        .any(|it| !within(code.mentions(it), function.indices()).is_empty());
    let mentions = within(code.mentions(name.text()), function.indices());
    let may_create = |mention: &Node| {
        let element = mention
            .outwards()
            .take_while(|it| it == mention || it.is(Kind::Index) && it.base() == *mention)
            .last()
            .unwrap_or(*mention);
        let by_reference = mention
            .passed_to()
            .is_some_and(|it| mentions.len() > 1 || it.argument(0) != Some(*mention))
            && mentions.first() == Some(mention);
        writer(element).is_some()
            || by_reference
            || mention.has(Flag::Pointer)
            || mention.parent().is_some_and(|it| {
                it.is(Kind::Global) || it.grammar() == "reference_assignment_expression"
            })
    };
    !includes && !mentions.iter().take(32).any(may_create)
}

/// The code itself asks whether the name exists, or a comment declares it.
pub(super) fn is_tested<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let asks = |mention: &Node| {
        mention.ancestors().take(4).any(|it| {
            it.op() == Op::TypeOf
                || it.op() == Op::Coalesce && it.language() == Language::Php
                || it.is(Kind::Call) && it.is_named("isset empty unset")
        })
    };
    let expects_failure =
        |it: Node| matches!(it.kind(), Kind::Try | Kind::With) && it.text().contains("NameError");
    let declares =
        |(_, comment): (u32, &str)| comment.contains("global") && comment.contains(name.text());
    code.mentions(name.text()).iter().take(32).any(asks)
        || name.ancestors().any(expects_failure)
        || code.tree.comments().any(declares)
}

/// In a plain script, an assignment to an undeclared name makes a global.
fn is_made_global<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let makes_it =
        |it: &Node<'t>| writer(*it).is_some() && it.is(Kind::Name) && code.binding(*it).is_none();
    code.mentions(name.text()).iter().any(makes_it)
}

fn is_out_of_scope<'t>(code: &Analysis<'t>, name: Node<'t>) -> bool {
    let mentions = code.mentions(name.text());
    // A file that imports nothing may be one script among many that share their globals.
    let function = name.ancestors().filter(|it| it.is(Kind::Function)).last();
    let is_module = code.tree.root().children().any(|it| it.is(Kind::Import))
        || !code.mentions("require").is_empty();
    let near = if is_module {
        mentions
    } else {
        function.map_or(&[][..], |it| within(mentions, it.indices()))
    };
    // There a callback's parameter often hides one of those.
    let is_variable = |it: &Node<'t>| {
        code.binding(*it).is_some_and(|it| {
            it.origin == Origin::Variable || is_module && it.origin == Origin::Parameter
        })
    };
    name.text().starts_with(char::is_lowercase)
        && near.iter().any(is_variable)
        && !is_made_global(code, name)
}

/// The one name in sight that is a slip of the fingers away.
fn similar<'t>(code: &Analysis<'t>, name: Node<'t>) -> Option<&'t str> {
    let text = name.text();
    let is_close = |binding: &&Binding| {
        let other = binding.declaration.text();
        let differs_in_kind = other.chars().next() != text.chars().next()
            || other.ends_with(|c: char| c.is_ascii_digit());
        text.len() > 4
            && !differs_in_kind
            && strsim::osa_distance(other, text) == 1
            && code.binding_at(other, name).is_some()
            && !writer(binding.declaration)
                .is_some_and(|it| it.is(Kind::Declare) && it.contains(name))
    };
    let close: HashSet<_> = code
        .bindings()
        .iter()
        .take(MOST_COMPARED)
        .filter(is_close)
        .map(|it| it.declaration.text())
        .collect();
    close.iter().next().copied().filter(|_| close.len() == 1)
}
