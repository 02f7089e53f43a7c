//! What a JavaScript module offers, by `export` or by `module.exports`.

use super::{Extractor, Place, has_word};
use crate::graph::facts::{Definition, EXPORTS, Mark, Sort};
use crate::syntax::{Kind, Node, Role};

const DEFAULT: &str = "default";

/// Whether it is a member of an object literal or object type that has no name.
pub(super) fn is_loose(member: Node<'_>) -> bool {
    member.parent().is_some_and(|it| is_object(it) && !is_held(it))
}

fn is_object(node: Node<'_>) -> bool {
    node.is(Kind::Map) || node.grammar() == "object_type"
}

/// An object that is the value of a variable, an export or a type, so that its members have a name.
pub(super) fn is_held(value: Node<'_>) -> bool {
    let is_holder = |it: Node| {
        matches!(it.kind(), Kind::Declare | Kind::Assign)
            && it.target().is_some_and(|it| it.name().is_some())
    };
    is_object(value)
        && value.language().is_script()
        && value.role() == Role::Value
        && value.parent().is_some_and(is_holder)
}

impl<'t> Extractor<'t> {
    fn alias(&mut self, name: &str, gives: String, owner: &str, node: Node<'t>) {
        let (line, owner) = (node.line(), owner.to_owned());
        let alias = Definition {
            name: name.to_owned(),
            owner,
            sort: Sort::Alias,
            line,
            last_line: line,
            gives,
            ..Definition::default()
        };
        self.add(alias);
    }

    /// `export function f`, `export default class C`, `export const a = 1, b = 2`.
    pub(super) fn export_declared(&mut self, node: Node<'t>, definition: &Definition) {
        if !self.language.is_script() || !definition.owner.is_empty() {
            return;
        }
        let statement = node.statement();
        let follows_comma = |it: &Node| self.source()[..it.span().start].trim_end().ends_with(',');
        let mut declarators =
            std::iter::once(statement).chain(statement.earlier_siblings()).take(100);
        let first = declarators.find(|it| !follows_comma(it)).unwrap_or(statement);
        let before = self.line_before(first).rsplit(';').next().unwrap_or_default();
        if has_word(before, "export") || definition.has(Mark::Public) {
            let name = if has_word(before, DEFAULT) { DEFAULT } else { &definition.name };
            self.alias(name, definition.name.clone(), EXPORTS, node);
        }
    }

    /// `export { a as b }`
    pub(super) fn export_specifier(&mut self, node: Node<'t>, place: &Place) {
        if let Some((local, exported)) = node.children().next().zip(node.last_child()) {
            let name = node.text().rsplit(' ').next().unwrap_or(exported.text());
            self.alias(name, self.chain(local, place), EXPORTS, node);
        }
    }

    fn is_default_export(&self, node: Node<'t>) -> bool {
        self.language.is_script()
            && node.parent().is_some_and(|it| it.is(Kind::File))
            && ["export default", "export ="]
                .iter()
                .any(|it| self.source()[..node.span().start].trim_end().ends_with(it))
    }

    /// `export default EXPRESSION`
    pub(super) fn export_expression(&mut self, node: Node<'t>, place: &Place) {
        if self.is_default_export(node) {
            self.alias(DEFAULT, self.chain(node, place), EXPORTS, node);
        }
    }

    /// `export default (a, b) => ...`
    pub(super) fn default_function(&self, node: Node<'t>) -> Option<Definition> {
        self.is_default_export(node).then(|| {
            let place = Place { owner: EXPORTS.into(), ..Place::default() };
            let mut definition = self.definition(node, node, DEFAULT, Sort::Function, &place);
            definition.parameters =
                (!node.is_damaged()).then(|| super::parameters::parameters(node));
            definition
        })
    }

    /// `exports.a = b`, `module.exports = { a, b: c }` and `app.limit = 5`.
    pub(super) fn member_assignment(
        &mut self,
        node: Node<'t>,
        target: Node<'t>,
        held: Option<String>,
        inner: &mut Place,
    ) {
        let Some(name) = target.name() else { return };
        let (owner, name) = self.owner_and_name(node, target, name, inner);
        let is_whole_module = owner == EXPORTS && name == DEFAULT;
        let Some(object) = node.value().filter(|it| is_whole_module && it.is(Kind::Map)) else {
            inner.owner = owner;
            let sort =
                if inner.owner == EXPORTS && held.is_some() { Sort::Alias } else { Sort::Value };
            let mut definition = self.definition(node, target, name, sort, inner);
            definition.gives = held.unwrap_or_default();
            inner.owner = definition.full_name();
            self.add(definition);
            return;
        };
        for member in object.children().filter(|it| !it.value().unwrap_or(*it).is(Kind::Function)) {
            match member.name() {
                Some(name) => self.alias(
                    name,
                    self.chain(member.value().unwrap_or(member), inner),
                    EXPORTS,
                    member,
                ),
                None => self.facts.is_open = true,
            }
        }
        inner.owner = owner;
    }
}
