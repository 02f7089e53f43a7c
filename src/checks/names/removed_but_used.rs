use std::collections::HashSet;

use super::undefined_name::{has_unknown_names, is_tested, is_unbound};
use crate::analysis::{Origin, within, writer};
use crate::checks::LineId;
use crate::checks::prelude::*;
use crate::finding::Side;

pub(super) const RULE: Rule = Rule {
    id: "removed-but-used",
    severity: Severity::Error,
    summary: "An import or variable is removed while the file still uses it",
    reason: "The remaining use fails when it is reached, often far from the lines of the change. In \
        a shell function, a variable that loses its `local` overwrites the caller's. Not reported \
        where the name may now come from a wildcard import, the package or another script.",
    languages: &[
        Language::Python,
        Language::JavaScript,
        Language::TypeScript,
        Language::Php,
        Language::Go,
        Language::Rust,
        Language::Java,
        Language::Shell,
    ],
    in_tests: true,
    aliases: "F821 E0602 undefined-variable no-undef name-defined",
    bad: &[
        Example::new(
            "config.py",
            "import os\n\ndef load(path):\n    return json.load(open(path))\n",
        )
        .was("import json\nimport os\n\ndef load(path):\n    return json.load(open(path))\n"),
        Example::new("a.ts", "import { a } from 'a';\nf(a, b);\n")
            .was("import { a, b } from 'a';\nf(a, b);\n"),
        Example::new("a.js", "function f(c) {\nreturn a;\n}").was("function f(a) {\nreturn a;\n}"),
        Example::new("a.go", "package p\nfunc f() { fmt.Println() }")
            .was("package p\nimport \"fmt\"\nfunc f() { fmt.Println() }"),
        Example::new("a.sh", "f() {\n  a=$1\n  g \"$a\"\n}\n")
            .was("f() {\n  local a\n  a=$1\n  g \"$a\"\n}\n"),
    ],
    good: &[
        Example::new(
            "config.py",
            "import json\n\ndef load(path):\n    return json.load(open(path))\n",
        )
        .was("import json\nimport os\n\ndef load(path):\n    return json.load(open(path))\n"),
        Example::new("a.py", "open(a)\n").was("from io import open\nopen(a)\n"),
        Example::new("a.js", "f();\n").was("function f() {}\nf();\n"),
        Example::new("a.sh", "f() {\n  a=$1\n}\nf\necho \"$a\"\n")
            .was("f() {\n  local a=$1\n}\nf\n"),
        Example::new("a.ts", "async function f() {\n  await using a = g();\n  a.b();\n}\n")
            .was("async function f() {\n  const a = g();\n  a.b();\n}\n"),
        Example::new("a.rs", "type B = a::Builder;\nfn f(b: Vec<_>) {}\n")
            .was("use a::{Builder, Ext as _};\nfn f(b: Vec<_>) {}\n"),
        Example::new("a.rs", "use crate::color::{self, Mode};\nfn f() { color::g(); }\n")
            .was("use crate::color;\nfn f() { color::g(); }\n"),
        Example::new("a.js", "function f() {\n  n = g();\n  h(n);\n}")
            .was("function f() {\n  var n = g();\n  h(n);\n}"),
    ],
    check: Check::Change(check),
    ..Rule::DEFAULT
};

fn check<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let code = change.new;
    if change.file.changed_lines(Side::Old).next().is_none() {
        return Vec::new();
    }
    if code.tree.language() == Language::Shell {
        return lost_locals(change);
    }
    if code.tree.has_errors() || has_unknown_names(code) {
        return Vec::new();
    }
    let mut seen = HashSet::new();
    let is_loose = |it: &Node<'t>| {
        is_unbound(code, *it) && !it.has(Flag::Macro)
            || it.is(Kind::Type) && matches!(it.language(), Language::Rust | Language::Java)
    };
    let report = |name: Node<'t>| {
        let removed = declaration(change, name).filter(|_| !is_tested(code, name))?;
        Some(Report::at(name).or_at(removed).quote("name", name).line("line", name))
    };
    code.tree
        .nodes()
        .filter(|it| is_loose(it) && it.text() != "_" && it.place() == *it)
        .filter(|it| seen.insert(it.text()))
        .filter_map(report)
        .collect()
}

/// The removed declaration that gave this name its meaning, if nothing else can give it one now.
pub(super) fn declaration<'t>(change: &Comparison<'_, 't>, name: Node<'t>) -> Option<Node<'t>> {
    let mentions = change.old.mentions(name.text());
    let home = name.ancestors().find_map(Node::defined_name);
    let in_same_function = |it: &&Node| it.ancestors().find_map(Node::defined_name) == home;
    let before = mentions
        .iter()
        .filter(in_same_function)
        .find_map(|it| change.old.binding_at(it.text(), *it))?;
    let is_import = before.origin == Origin::Import;
    let is_defined_here = || {
        change.new.mentions(name.text()).iter().any(|it| {
            writer(*it).is_some() || it.parent().is_some_and(|it| it.grammar() == "type_parameter")
        })
    };
    let adds_import = || {
        change
            .new
            .tree
            .root()
            .children()
            .any(|it| it.is(Kind::Import) && change.file.is_changed(Side::New, it.line()))
    };
    let source = writer(before.declaration)?;
    let is_certain = match name.language() {
        Language::Go => is_import && !adds_import(),
        // `use a::{self, B}` binds `a`.
        Language::Rust
            if change.new.tree.nodes().any(|it| {
                it.is(Kind::Import) && it.text().contains(&format!("{}::{{", name.text()))
            }) =>
        {
            false
        }
        // After `use anyhow::anyhow` is gone, the name still means the crate.
        Language::Rust if source.text().contains(&format!("{}::", name.text())) => false,
        Language::Rust => {
            is_import
                && !is_defined_here()
                && !is_listed(name.text(), change.new.tree.traits().builtins)
                && !source.text().contains("std::")
                || source.text().contains("std::collections") && !is_defined_here()
        }
        Language::Java => {
            is_import
                && source.text().contains(" java.")
                && !source.text().contains(".lang.")
                && !is_defined_here()
        }
        // In a plain script an assignment makes a global, and another script may now define one.
        Language::JavaScript
            if !is_strict(change.new) && (is_defined_here() || has_moved(change, source)) =>
        {
            false
        }
        // A global of that name may be what the import stood in for.
        Language::JavaScript | Language::TypeScript => {
            before.is_local()
                || (is_import || source.text().contains("require(") || is_module(change.new))
                    && !is_platform_name(name, source)
        }
        _ => true,
    };
    let was_sound = !mentions.iter().any(|it| is_unbound(change.old, *it));
    (is_certain && was_sound && change.file.is_changed(Side::Old, before.declaration.line()))
        .then_some(before.declaration)
}

fn is_strict(code: &Analysis) -> bool {
    let makes_strict = |it: Node| it.is(Kind::Import) || it.plain_text() == Some("use strict");
    code.tree.root().children().any(makes_strict)
}

fn has_moved(change: &Comparison, source: Node) -> bool {
    let head = LineId::of(change.file.old.line(source.line()));
    !is_module(change.new)
        && head.is_some_and(|it| change.history.adds_elsewhere(&change.file.path, it))
}

fn is_module(code: &Analysis) -> bool {
    code.tree.root().children().any(|it| it.is(Kind::Import))
        || !code.mentions("exports").is_empty()
}

/// Polyfills, and what test runners and frameworks can provide without an import.
fn is_platform_name(name: Node, source: Node) -> bool {
    let providers = [
        "polyfill", "jest", "vitest", "mocha", "'vue", "\"vue", "#app", "#imports", "node:",
        "window", "global",
    ];
    providers.iter().any(|it| source.text().contains(it))
        || name.parent_as(Kind::Call, Role::Callee).is_some_and(|it| it.has(Flag::New))
            && source.is(Kind::Declare)
}

/// Variables that a function still assigns, that were its own, and that nothing else reads.
fn lost_locals<'t>(change: &Comparison<'_, 't>) -> Vec<Report<'t>> {
    let removed = change
        .old
        .bindings()
        .iter()
        .filter(|it| it.is_local() && change.file.is_changed(Side::Old, it.declaration.line()));
    let report = |declaration: Node<'t>| {
        let [function] = change.new.functions_named(declaration.enclosing(Kind::Function)?.name()?)
        else {
            return None;
        };
        let mentions = change.new.mentions(declaration.text());
        let write =
            within(mentions, function.indices()).iter().find(|it| writer(**it).is_some())?;
        let binding = change.new.binding(*write).filter(|it| !it.is_local())?;
        let is_shared = binding.reads.iter().any(|it| !function.contains(*it))
            || write.parent()?.text().starts_with("export");
        // A body in parentheses runs in a shell of its own.
        let is_apart =
            write.outwards().any(|it| is_listed(it.grammar(), "subshell command_substitution"));
        let report = Report::at(*write)
            .or_at(declaration)
            .variant("local")
            .quote("name", declaration)
            .line("line", *write);
        (!is_shared && !is_apart && function.is_trusted()).then_some(report)
    };
    removed.filter_map(|it| report(it.declaration)).collect()
}
