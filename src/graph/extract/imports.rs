//! Imports. The common form keeps only the names that they bind, so the rest is read from their text.

use super::{Extractor, Place, types};
use crate::graph::facts::chain::{self, TOP};
use crate::graph::facts::{EXPORTS, Import};
use crate::syntax::{Kind, Language, Node, Role, Tree};

/// The name that is bound, and the chain that it stands for.
type Binding = (String, String);

pub(super) fn package(tree: &Tree) -> String {
    let keyword = match tree.language() {
        Language::Go | Language::Java | Language::Kotlin => "package ",
        Language::CSharp | Language::Php => "namespace ",
        _ => return String::new(),
    };
    // A comment may show an example with a package of its own.
    let in_comment = |number: u32| {
        let last = tree.comments().take_while(|(first, _)| *first < number).last();
        last.is_some_and(|(first, text)| number < first + text.lines().count() as u32)
    };
    let declared = (1..).zip(tree.text().as_str().lines()).find_map(|(number, line)| {
        let code = line.trim_start_matches("<?php").trim_start();
        code.strip_prefix(keyword).filter(|_| !in_comment(number))
    });
    types::dotted(declared.and_then(|rest| rest.split([' ', ';', '{']).next()).unwrap_or_default())
}

/// `require("x")`, or a member of it.
pub(super) fn is_require(value: Node<'_>) -> bool {
    required_module(value).is_some()
}

fn required_module(value: Node<'_>) -> Option<(&str, &str)> {
    let (call, member) = match value.of(Kind::Member) {
        Some(member) => (member.object()?, member.name()?),
        None => (value, ""),
    };
    let is_require = call.language().is_script() && call.callee()?.text() == "require";
    Some((call.argument(0).filter(|_| is_require)?.plain_text()?, member))
}

impl<'t> Extractor<'t> {
    pub(super) fn import(&mut self, node: Node<'t>, place: &Place) {
        let text = without_comments(node.text(), self.language);
        let text = text.trim().trim_end_matches(';');
        let written =
            node.value().map(|it| it.plain_text().unwrap_or(it.text())).unwrap_or_default();
        let rest = |keyword: &str| text.split_once(keyword).map_or("", |(_, rest)| rest);
        let (module, bindings) = match self.language {
            Language::Python if text.starts_with("from") => {
                (written, listed(rest(" import"), " as "))
            }
            Language::Python => {
                for (name, module) in listed(rest("import"), " as ") {
                    // `import a.b` binds `a`.
                    let is_aliased = text.contains(&format!(" as {name}"));
                    let top = module.split('.').next().unwrap_or_default();
                    if !is_aliased && top != module {
                        self.add_import(node, top, vec![(top.into(), String::new())], place);
                    }
                    let name = if is_aliased || top == module { name } else { String::new() };
                    self.add_import(node, &module, vec![(name, String::new())], place);
                }
                return;
            }
            Language::JavaScript | Language::TypeScript => (written, script_bindings(text)),
            Language::Go => {
                let name = node.target().map_or("", Node::text);
                (written, vec![(if name == "." { "*" } else { name }.into(), String::new())])
            }
            Language::Rust => ("", use_tree("", rest("use "), 0)),
            Language::Java | Language::Kotlin => {
                ("", from_top(rest("import ").trim_start_matches("static ")))
            }
            Language::Php => {
                let before = self.source()[..node.span().start].trim_end();
                let statement =
                    before.rsplit(';').next().filter(|it| it.len() < 4000).unwrap_or_default();
                let group = statement.rsplit_once("\\{").and_then(|(it, _)| it.rsplit(' ').next());
                let name = text.trim_start_matches("function ").trim_start_matches("const ");
                ("", from_top(&format!("{}\\{name}", group.unwrap_or_default())))
            }
            Language::CSharp => {
                match rest("using ").trim_start_matches("static ").split_once('=') {
                    Some((name, path)) => ("", from_top(&format!("{path} as {name}"))),
                    None => (
                        "",
                        from_top(&format!("{}.*", rest("using ").trim_start_matches("static "))),
                    ),
                }
            }
            Language::C | Language::Cpp => {
                (written.trim_matches(['<', '>']), vec![Binding::default()])
            }
            _ => (rest("import ").trim(), vec![Binding::default()]),
        };
        let mut place = place.clone();
        if text.starts_with("export") {
            place.owner = EXPORTS.into();
        }
        self.add_import(node, module, bindings, &place);
    }

    fn add_import(&mut self, node: Node<'t>, module: &str, bindings: Vec<Binding>, place: &Place) {
        let mut offset = 0;
        for (name, chain) in bindings {
            offset += node.text()[offset..]
                .find(chain::last(&chain))
                .filter(|_| node.text().len() < 10_000)
                .unwrap_or(0);
            let line = self.tree.text().line_at(node.span().start + offset);
            let has_inline_modules = self.language == Language::Rust || place.owner == EXPORTS;
            self.facts.imports.push(Import {
                name,
                module: module.to_owned(),
                chain,
                line,
                owner: if has_inline_modules { place.owner.clone() } else { String::new() },
                is_guarded: place.is_guarded || self.is_suppressed(line),
            });
        }
    }

    /// Takes `const { a, b: c } = require("x")` as an import.
    pub(super) fn required(&mut self, node: Node<'t>, place: &Place) -> bool {
        let required = node.value().and_then(required_module).zip(node.target());
        let Some(((module, member), target)) = required else { return false };
        let binding = |name: &str, key: &str| {
            (name.to_owned(), [member, key].join(".").trim_matches('.').to_owned())
        };
        let mut place = place.clone();
        let bindings = match (target.kind(), target.path().as_deref()) {
            (Kind::Name, _) => vec![binding(target.text(), "")],
            (Kind::Map, _) => {
                let entry = |it: Node<'t>| {
                    Some(binding(it.value().unwrap_or(it).of(Kind::Name)?.text(), it.name()?))
                };
                target.children().filter_map(entry).collect()
            }
            (_, Some(path)) if path.trim_start_matches("module.").starts_with(EXPORTS) => {
                place.owner = EXPORTS.into();
                vec![binding(if path == "module.exports" { "*" } else { chain::last(path) }, "")]
            }
            _ => return false,
        };
        self.add_import(node, module, bindings, &place);
        true
    }

    /// A call that loads a file and binds nothing.
    pub(super) fn loaded_file(&mut self, call: Node<'t>, place: &Place) {
        let loaders = match self.language {
            Language::Shell => "source .",
            Language::Ruby => "require require_relative",
            Language::JavaScript | Language::TypeScript => "require",
            _ => return,
        };
        let argument =
            call.argument(0).filter(|_| call.receiver().is_none() && call.is_named(loaders));
        let last_text = argument.and_then(|it| it.descendants().rfind(|it| it.is(Kind::Text)));
        if let Some(module) = last_text.filter(|it| it.role() != Role::Key) {
            self.add_import(call, module.text(), vec![Binding::default()], place);
        }
    }
}

fn without_comments(text: &str, language: Language) -> String {
    let marker = if language == Language::Python { "#" } else { "//" };
    let code = text.lines().map(|line| line.split(marker).next().unwrap_or_default());
    code.flat_map(str::split_whitespace).filter(|it| *it != "\\").collect::<Vec<_>>().join(" ")
}

/// `a, b as c`
fn listed(list: &str, renames: &str) -> Vec<Binding> {
    let entries = list
        .split(',')
        .map(|it| it.trim_matches([' ', '(', ')', '{', '}']).trim_start_matches("type "));
    entries.filter(|it| !it.is_empty()).map(|it| named(it, renames)).collect()
}

fn named(entry: &str, renames: &str) -> Binding {
    let (path, alias) =
        entry.split_once(renames).map_or((entry, None), |(path, alias)| (path, Some(alias.trim())));
    let path = types::dotted(path);
    let name = alias.unwrap_or(chain::last(&path)).to_owned();
    (name, path.trim_end_matches('*').trim_end_matches('.').to_owned())
}

fn from_top(path: &str) -> Vec<Binding> {
    vec![named(&format!("{TOP}.{}", path.trim().trim_start_matches('\\')), " as ")]
}

/// `import a, { b as c } from`, `import * as d from`, `export * from`.
fn script_bindings(text: &str) -> Vec<Binding> {
    let Some((clause, _)) = text
        .rsplit_once("from")
        .filter(|(it, _)| !it.contains(['"', '\'']))
        .or(text.split_once(" from "))
    else {
        let name = text.strip_prefix("import ").and_then(|it| it.split_once('='));
        return vec![(name.map_or("", |(name, _)| name.trim()).to_owned(), String::new())];
    };
    let clause =
        clause.get("import".len()..).unwrap_or_default().trim().trim_start_matches("type ");
    let (outside, inside) = clause.split_once('{').unwrap_or((clause, ""));
    let mut bindings = listed(outside, " as ");
    bindings
        .iter_mut()
        .filter(|(_, chain)| !chain.is_empty())
        .for_each(|it| it.1 = "default".into());
    bindings.extend(listed(inside, " as "));
    bindings
}

/// Rust's `a::{self, b::*, c as d}`.
fn use_tree(prefix: &str, tree: &str, depth: u32) -> Vec<Binding> {
    let tree = tree.trim();
    let Some((path, group)) = tree.split_once('{').filter(|_| depth < 16) else {
        let path = format!("{prefix}::{tree}");
        let path = if prefix.is_empty() { path } else { path.replace("::::self", "") };
        return if tree.is_empty() { Vec::new() } else { vec![named(&path, " as ")] };
    };
    let mut open = 0;
    let ends_entry = |c: char| {
        open += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && open == 0
    };
    let entries = group.strip_suffix('}').unwrap_or(group).split(ends_entry);
    entries.flat_map(|entry| use_tree(&format!("{prefix}::{path}"), entry, depth + 1)).collect()
}
