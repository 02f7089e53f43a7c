//! What a function must and may be given.

use std::collections::HashSet;

use crate::graph::facts::{Parameter, Passing};
use crate::syntax::{Flag, Kind, Language, Node, Op, Role};

pub(super) fn parameters(function: Node<'_>) -> Vec<Parameter> {
    let language = function.language();
    let needed = (language == Language::JavaScript).then(|| needed_names(function));
    let is_passed = |it: &Node| {
        it.grammar() != "block_parameter" && !it.target().is_some_and(|it| it.is(Kind::This))
    };
    let mut parameters: Vec<_> = function.parameters().filter(is_passed).map(parameter).collect();
    if let Some(needed) = needed {
        let required = parameters
            .iter()
            .rposition(|it| !it.is_optional && (it.name.is_empty() || needed.contains(&*it.name)));
        parameters
            .iter_mut()
            .skip(required.map_or(0, |last| last + 1))
            .for_each(|it| it.is_optional = true);
    }
    if language.is_script() && passes_one_as_another(function) {
        for parameter in &mut parameters {
            (parameter.name, parameter.is_optional) = (String::new(), true);
        }
    }
    let reads_any = match language {
        Language::JavaScript | Language::TypeScript => "arguments",
        Language::Php => "func_get_args",
        _ => return parameters,
    };
    if function.text().contains(reads_any)
        && function.descendants().any(|it| it.is_leaf() && it.text() == reads_any)
    {
        parameters.iter_mut().for_each(|it| it.is_optional |= language == Language::JavaScript);
        parameters.push(Parameter {
            name: String::new(),
            passing: Passing::Rest,
            is_optional: true,
        });
    }
    parameters
}

fn parameter(node: Node<'_>) -> Parameter {
    let label = node.child(Role::Key).map(Node::text);
    let is_labelled = node.language() == Language::Swift && label != Some("_");
    let is_keyword = node.has(Flag::Keyword) || is_labelled;
    let passing = match node.has(Flag::Variadic) {
        true if node.grammar() == "hash_splat_parameter" => Passing::KeywordRest,
        true if node.text().starts_with("**") => Passing::KeywordRest,
        true => Passing::Rest,
        false if is_keyword => Passing::Keyword,
        false => Passing::Position,
    };
    let name = label.filter(|_| is_labelled).or(node.name()).unwrap_or_default();
    Parameter {
        name: name.trim_start_matches('$').to_owned(),
        passing,
        is_optional: node.has(Flag::Variadic)
            || node.has(Flag::Optional)
            || node.child(Role::Default).is_some(),
    }
}

/// With `callback = options`, a function lets its callers leave out an argument in the middle.
fn passes_one_as_another(function: Node<'_>) -> bool {
    const FIRST_NODES: usize = 200;
    let is_parameter =
        |it: Node| it.is(Kind::Name) && function.parameters().any(|own| own.name() == it.name());
    let start = function.body().into_iter().flat_map(Node::descendants).take(FIRST_NODES);
    start
        .filter(|it| it.is(Kind::Assign))
        .any(|it| it.children().all(is_parameter) && it.value().is_some())
}

/// JavaScript lets any argument be left out. One is needed if the function computes with it, and
/// never asks whether it is there.
fn needed_names(function: Node<'_>) -> HashSet<&str> {
    let (mut needed, mut tested) = (HashSet::new(), HashSet::new());
    for name in
        function.body().into_iter().flat_map(Node::descendants).filter(|it| it.is(Kind::Name))
    {
        let Some(parent) = name.parent() else { continue };
        let computes = matches!(
            parent.op(),
            Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Remainder
        );
        let is_checked =
            parent.is(Kind::Call) && parent.name().is_some_and(|it| it.starts_with("is"));
        match name.role() {
            _ if parent.has(Flag::Optional) || is_checked => tested.insert(name.text()),
            Role::Object | Role::Callee => needed.insert(name.text()),
            Role::Condition | Role::Target => tested.insert(name.text()),
            _ if computes => needed.insert(name.text()),
            _ if matches!(parent.kind(), Kind::Binary | Kind::Unary) => tested.insert(name.text()),
            _ => false,
        };
    }
    &needed - &tested
}

/// The fields of a Rust struct or a Python data class, which are also how one is made.
pub(super) fn fields(class: Node<'_>, passing: Passing) -> Option<Vec<Parameter>> {
    let is_field =
        |it: &Node| it.child(Role::Type).is_some_and(|it| !it.text().contains("ClassVar"));
    let members =
        class.body()?.children().filter(|it| matches!(it.kind(), Kind::Declare | Kind::Assign));
    let field = |it: Node| {
        let is_optional = it.value().is_some() || it.has(Flag::Conditional);
        Some(Parameter { name: it.target()?.name()?.to_owned(), passing, is_optional })
    };
    members.filter(is_field).map(field).collect()
}
