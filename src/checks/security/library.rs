//! Tells calls of a library's functions from calls that only share their name.

use std::ops::Range;

use crate::analysis::{Origin, writer};
use crate::checks::prelude::*;

/// In these languages, these calls treat these arguments with trust. See [`calls`].
pub(super) struct Sink(pub &'static [Language], pub &'static str, pub Range<usize>);

pub(super) const SCRIPT: &[Language] = &[Language::JavaScript, Language::TypeScript];
pub(super) const JVM: &[Language] = &[Language::Java, Language::Kotlin];
pub(super) const C_FAMILY: &[Language] = &[Language::C, Language::Cpp];

/// The arguments of `call` that go into one of the sinks.
pub(super) fn sunk<'t>(code: &Analysis<'t>, call: Node<'t>, sinks: &[Sink]) -> Vec<Node<'t>> {
    let sink =
        sinks.iter().find(|sink| sink.0.contains(&call.language()) && calls(code, call, sink.1));
    sink.iter().flat_map(|sink| sink.2.clone()).map_while(|at| call.argument(at)).collect()
}

/// Whether it calls one of these: `name` is built in, `.name` a method of any object, and
/// `module.name` that function however it was imported.
pub(in crate::checks) fn calls<'t>(code: &Analysis<'t>, call: Node<'t>, functions: &str) -> bool {
    let Some(name) = call.of(Kind::Call).and_then(Node::name).filter(|it| functions.contains(it))
    else {
        return false;
    };
    let Some(path) = library_path(code, call) else { return false };
    functions.split_ascii_whitespace().any(|wanted| match wanted.strip_prefix('.') {
        Some(method) => method == name && call.receiver().is_some(),
        None if wanted.contains('.') => {
            path.strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
        None => path == wanted,
    })
}

/// None for a function that this file defines, or an object of its own that hides a module.
fn library_path<'t>(code: &Analysis<'t>, call: Node<'t>) -> Option<String> {
    let (name, callee) = (call.name()?, call.callee()?);
    if let Some(module) = call.receiver().and_then(required_module) {
        return Some(format!("{module}.{name}"));
    }
    let path = call.path().unwrap_or_else(|| format!("().{name}"));
    let Some(binding) = code.binding(callee.base()) else { return Some(path) };
    let source = writer(binding.declaration)?;
    let rest = path.split_once('.').map_or(name, |(_, rest)| rest);
    match (call.language(), binding.origin) {
        (Language::Python, Origin::Import) => {
            let real = binding.declaration.previous_sibling().filter(|it| it.role() == Role::Key);
            let path = real
                .filter(|_| callee.is(Kind::Member))
                .map_or(path.clone(), |it| format!("{}.{rest}", it.text()));
            Some(source.value().map_or(path.clone(), |module| format!("{}.{path}", module.text())))
        }
        (Language::JavaScript | Language::TypeScript, _) => {
            let module = match source.value() {
                Some(value) if source.is(Kind::Import) => value.plain_text().map(module_name),
                value => value.and_then(|it| required_module(it.object().unwrap_or(it))),
            };
            module
                .map(|module| format!("{module}.{rest}"))
                .or(callee.is(Kind::Member).then_some(path))
        }
        (Language::Python, _) => callee.is(Kind::Member).then(|| format!("().{name}")),
        (_, origin) => (origin == Origin::Import || callee.is(Kind::Member)).then_some(path),
    }
}

fn required_module(call: Node<'_>) -> Option<&str> {
    call.of(Kind::Call)
        .filter(|it| it.is_named("require"))?
        .argument(0)?
        .plain_text()
        .map(module_name)
}

fn module_name(specifier: &str) -> &str {
    specifier.trim_start_matches("node:").trim_end_matches("/promises").trim_end_matches("-extra")
}
