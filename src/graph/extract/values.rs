//! Variables, fields, and the definitions that the common form has no word for.

use super::locals::bound_names;
use super::{Extractor, Place, identifiers, types};
use crate::graph::facts::chain::{self, THIS, THIS_TYPE, UNKNOWN};
use crate::graph::facts::{Definition, Mark, Sort};
use crate::syntax::{Flag, Kind, Language, Node, Role};

impl<'t> Extractor<'t> {
    /// A declaration or an assignment.
    pub(super) fn binding(&mut self, node: Node<'t>, place: &Place) {
        if self.required(node, place) {
            return;
        }
        let (target, value) = (node.target(), node.value());
        let declared =
            types::declared(node).filter(|_| target.is_some_and(|it| !it.has(Flag::Array)));
        let is_inferred =
            node.child(Role::Type).is_none_or(|it| super::has_word(it.text(), "var auto Final"));
        let inferred = || value.filter(|_| is_inferred).map(|value| self.chain(value, place));
        let held = declared.or_else(inferred).filter(|it| !it.starts_with(UNKNOWN));
        let Some(target) = target else { return self.children(node, place) };
        let is_named_elsewhere = self.language.is_script()
            && value.is_some_and(|it| matches!(it.kind(), Kind::Function | Kind::Class));
        let declares = node.is(Kind::Declare) || self.is_dynamic() && !self.language.is_script();
        let names = bound_names(target);
        // Only the first of Go's results has the function's type.
        let holds = |position| {
            let is_whole = target.is(Kind::Name) || position == 0 && self.language == Language::Go;
            held.clone().filter(|_| is_whole)
        };
        let held_by_name: Vec<_> = (0..names.len()).map(holds).collect();
        if place.in_function {
            self.field_assignment(node, target, held.clone(), place);
            self.children(node, place);
            for (name, held) in names.iter().zip(held_by_name).filter(|_| declares) {
                self.bind(name.text(), held.unwrap_or_else(|| UNKNOWN.into()));
            }
            return;
        }
        let mut inner = place.clone();
        if target.is(Kind::Member) && self.language.is_script() && !is_named_elsewhere {
            self.member_assignment(node, target, held, &mut inner);
        } else if declares && !is_named_elsewhere {
            // The name of a field or of a type alias is no variable.
            let is_word = matches!(target.kind(), Kind::Word | Kind::Type);
            let field = is_word.then(|| (target, held.clone()));
            for (named, held) in names.into_iter().zip(held_by_name).chain(field) {
                let name = if place.owner.is_empty() {
                    named.text()
                } else {
                    named.text().trim_start_matches('$')
                };
                let is_type = value.is_some_and(|it| it.grammar() == "object_type");
                let mut definition = self.definition(
                    node,
                    named,
                    name,
                    if is_type { Sort::Interface } else { Sort::Value },
                    place,
                );
                definition.gives = held.unwrap_or_default();
                self.export_declared(node, &definition);
                if value.is_some_and(super::exports::is_held) {
                    inner.owner = definition.full_name();
                }
                inner.within = Some(self.add_value(definition, value));
            }
        }
        // The accessors of a property are code.
        inner.in_function = !self.language.is_script();
        self.children(node, &inner);
    }

    /// `self.x = ...` in a method.
    fn field_assignment(
        &mut self,
        node: Node<'t>,
        target: Node<'t>,
        held: Option<String>,
        place: &Place,
    ) {
        let written = self.chain(target, place);
        let name = written
            .split_once('.')
            .filter(|(root, name)| [THIS, THIS_TYPE].contains(root) && !name.contains('.'));
        let is_variable = target.is(Kind::Name) && !target.text().starts_with('@');
        if let Some((_, name)) = name.filter(|_| self.is_dynamic() && !is_variable) {
            let mut field = self.definition(node, target, name, Sort::Value, place);
            field.gives = held.unwrap_or_default();
            field.mark(Mark::Assigned, true);
            self.add_value(field, node.value());
        }
    }

    /// A value that is assigned again is one definition, whose type is known if all agree.
    pub(super) fn add_value(&mut self, definition: Definition, value: Option<Node<'t>>) -> u32 {
        let key = (definition.owner.clone(), definition.name.clone());
        let Some(&index) = self.repeatable.get(&key).filter(|_| self.is_dynamic()) else {
            if self.is_dynamic() {
                self.repeatable.insert(key, self.facts.definitions.len());
            }
            return self.add(definition);
        };
        let first = &mut self.facts.definitions[index];
        let is_declared_field = !first.has(Mark::Assigned) && definition.has(Mark::Assigned);
        let is_reset = value.is_some_and(|it| it.is(Kind::Null));
        if is_declared_field && first.gives.is_empty() {
            first.gives = definition.gives;
        } else if !is_declared_field && !is_reset && first.gives != definition.gives {
            first.gives = UNKNOWN.into();
        }
        index as u32
    }

    pub(super) fn minor_definition(&mut self, node: Node<'t>, place: &Place) {
        if place.in_function || super::exports::is_loose(node) {
            return;
        }
        let in_enum = || node.parent().is_some_and(|it| it.grammar() == "enum_body");
        let named = match node.grammar() {
            "export_specifier" => return self.export_specifier(node, place),
            "alias"
            | "enum_variant"
            | "type_item"
            | "property_signature"
            | "type_alias"
            | "typealias_declaration" => {
                let is_name =
                    |it: &Node| (it.name().is_some() || it.is(Kind::Word)) && it.is_leaf();
                node.children().find(is_name)
            }
            "property_identifier" if in_enum() => Some(node),
            "macro_definition" => {
                let name = identifiers(node.text()).nth(1).unwrap_or_default();
                let mut definition = self.definition(node, node, name, Sort::Value, place);
                definition.signature = format!("macro_rules! {name}");
                self.add(definition);
                None
            }
            "use_declaration" if self.language == Language::Php => {
                let traits: Vec<_> = node
                    .children()
                    .filter(|it| it.is(Kind::Word))
                    .map(|it| self.php_name(it))
                    .collect();
                return self.add_bases(traits, place);
            }
            _ => return self.export_expression(node, place),
        };
        if let Some(named) = named {
            let name = named.text().trim_start_matches(':');
            let mut definition = self.definition(node, named, name, Sort::Value, place);
            if node.grammar() == "property_signature" {
                let written = node.last_child().filter(|it| *it != named);
                definition.gives = written
                    .and_then(|it| types::instance(it.text(), self.language))
                    .unwrap_or_default();
            }
            self.add(definition);
        }
    }

    /// Calls that declare: Ruby's `include` and `attr_reader`, `require`, `source`, a Rust macro.
    pub(super) fn statement_call(&mut self, call: Node<'t>, place: &Place) {
        self.loaded_file(call, place);
        self.export_expression(call, place);
        if place.in_function || !call.is_statement() {
            return;
        }
        self.facts.is_open |= call.has(Flag::Macro);
        if self.language != Language::Ruby || call.receiver().is_some() {
            return;
        }
        if call.is_named("include extend prepend") {
            let modules = call.arguments().filter(|it| !it.is(Kind::This));
            return self.add_bases(modules.map(|it| self.chain(it, place)).collect(), place);
        }
        let count = match call.name() {
            Some("attr_reader" | "attr_accessor" | "delegate" | "def_delegators") => usize::MAX,
            Some("alias_method" | "scope" | "has_many" | "has_one" | "belongs_to") => 1,
            _ => 0,
        };
        for symbol in call.arguments().take(count).filter(|it| it.is(Kind::Word)) {
            let name = chain::last(symbol.text().trim_start_matches(':'));
            self.add(self.definition(call, symbol, name, Sort::Value, place));
        }
    }

    fn add_bases(&mut self, bases: Vec<String>, place: &Place) {
        if let Some(class) = place.within.and_then(|it| self.facts.definitions.get_mut(it as usize))
        {
            class.bases.extend(bases);
        }
    }
}
