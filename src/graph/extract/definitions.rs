//! Functions, types and values that other code can name.

use super::locals::bound_names;
use super::{Extractor, Place, has_word, identifiers, parameters, types};
use crate::graph::facts::chain::{self, THIS, THIS_TYPE, UNKNOWN};
use crate::graph::facts::{Definition, EXPORTS, LOCAL_MARK, Mark, Passing, Sort};
use crate::syntax::{Flag, Kind, Language, Node, Role, is_listed};

const LONGEST_SIGNATURE: usize = 240;
/// Python's decorators that leave a function's parameters as they are.
const HARMLESS_DECORATORS: &str = "staticmethod classmethod abstractmethod override overload final \
    property cached_property cache lru_cache contextmanager asynccontextmanager dataclass \
    runtime_checkable total_ordering";

fn decorator_names<'t>(node: Node<'t>) -> impl Iterator<Item = &'t str> + Clone {
    node.all(Role::Decorator).filter_map(|it| identifiers(it.text().split('(').next()?).last())
}

impl<'t> Extractor<'t> {
    /// What all sorts have in common. `named` is the node of its name.
    pub(super) fn definition(
        &self,
        node: Node<'t>,
        named: Node<'t>,
        name: &str,
        sort: Sort,
        place: &Place,
    ) -> Definition {
        let head = self.line_before(named);
        let end = node
            .body()
            .filter(|_| sort != Sort::Value)
            .map_or(node.span().end, |it| it.span().start);
        let rest =
            self.source().get(named.span().start..end.max(named.span().end)).unwrap_or_default();
        let rest = &rest[..rest.floor_char_boundary(2 * LONGEST_SIGNATURE)];
        let rest = if sort == Sort::Value { rest.lines().next().unwrap_or_default() } else { rest };
        let mut signature = [head, rest].concat().split_whitespace().collect::<Vec<_>>().join(" ");
        if rest.contains('\n') {
            signature = signature.replace("( ", "(").replace(", )", ")").replace(" )", ")");
        }
        signature.truncate(signature.floor_char_boundary(LONGEST_SIGNATURE));
        let mut definition = Definition {
            name: name.to_owned(),
            owner: place.owner.clone(),
            sort,
            line: named.line(),
            last_line: node.lines().end - 1,
            signature: signature.trim_end_matches([':', '{', ';', ' ']).to_owned(),
            ..Definition::default()
        };
        let is_conditional = self.is_unbuilt
            || node.has(Flag::Conditional)
            || node.parent().is_some_and(|it| {
                it.is(Kind::IfDefined) && it.parent().is_some_and(|it| !it.is(Kind::File))
            });
        definition.mark(Mark::Uncertain, is_conditional);
        definition.mark(Mark::Public, self.is_public(name, head, place));
        definition.mark(Mark::Static, place.is_static || node.has(Flag::Static));
        definition.mark(Mark::Override, node.has(Flag::Override));
        definition
            .mark(Mark::Partial, has_word(head, "partial") || self.language == Language::Ruby);
        definition
    }

    fn is_public(&self, name: &str, head: &str, place: &Place) -> bool {
        let is_hidden = name.starts_with(['_', '#', '@']) || has_word(head, "private fileprivate");
        match self.language {
            Language::Go => name.starts_with(char::is_uppercase),
            Language::Rust => head.contains("pub ") || place.in_interface,
            Language::Java | Language::CSharp => has_word(head, "public") || place.in_interface,
            Language::C | Language::Cpp => !place.owner.is_empty() || !has_word(head, "static"),
            language if language.is_script() && place.owner.is_empty() => has_word(head, "export"),
            _ => !is_hidden,
        }
    }

    pub(super) fn add(&mut self, definition: Definition) -> u32 {
        self.facts.definitions.push(definition);
        self.facts.definitions.len() as u32 - 1
    }

    pub(super) fn function(&mut self, node: Node<'t>, place: &Place) {
        let mut inner = Place { in_function: true, ..place.clone() };
        let name = node.child(Role::Name).or_else(|| self.holder_name(node));
        let is_member = !place.in_function && !place.owner.is_empty();
        if self.language.is_script() && node.grammar() != "arrow_function" && !is_member {
            inner.this = "";
        }
        let is_local = place.in_function && self.language != Language::Shell;
        let definition =
            name.filter(|_| !is_local).and_then(|name| self.named_function(node, name, &mut inner));
        let definition = definition.or_else(|| self.default_function(node));
        let has_self = definition.as_ref().is_some_and(|it| {
            self.language == Language::Python && is_member && !it.has(Mark::Static)
        });
        if let Some(definition) = definition {
            self.export_declared(node, &definition);
            inner.within = Some(self.add(definition));
        } else if let Some(name) = name.filter(|_| is_local && !self.is_dynamic()) {
            self.locals.declare(name.text(), UNKNOWN.into());
        }
        let outer = self.locals.depth();
        if self.is_dynamic() {
            self.hoist(node);
        }
        let receiver = node.object().filter(|it| it.is(Kind::Parameter));
        for (position, parameter) in receiver.into_iter().chain(node.parameters()).enumerate() {
            let is_plain =
                parameter.target().is_some_and(|it| it.is(Kind::Name) && !it.has(Flag::Array));
            let declared =
                types::declared(parameter).filter(|_| is_plain && !parameter.has(Flag::Variadic));
            let held = if has_self && position == 0 { Some(THIS.into()) } else { declared };
            for name in parameter.target().into_iter().flat_map(bound_names) {
                self.bind(name.text(), held.clone().unwrap_or_else(|| UNKNOWN.into()));
            }
            self.promoted_parameter(parameter, place);
        }
        self.children(node, &inner);
        self.locals.leave(outer);
    }

    /// The place to which a function or class without a name of its own is assigned.
    fn holder_name(&self, node: Node<'t>) -> Option<Node<'t>> {
        let holder =
            node.parent().filter(|_| node.role() == Role::Value && self.language.is_script())?;
        match holder.kind() {
            Kind::Pair => holder
                .child(Role::Key)
                .filter(|_| holder.parent().is_some_and(super::exports::is_held)),
            Kind::Declare | Kind::Assign => holder.target().filter(|it| it.name().is_some()),
            _ => None,
        }
    }

    fn named_function(
        &mut self,
        node: Node<'t>,
        named: Node<'t>,
        inner: &mut Place,
    ) -> Option<Definition> {
        let language = self.language;

        let is_expression =
            language.is_script() && matches!(node.role(), Role::Argument | Role::Callee);
        if super::exports::is_loose(node) || is_expression {
            return None;
        }
        let named = self.holder_name(node).unwrap_or(named);
        let name = named.name().or(named.plain_text())?;
        let (owner, name) = self.owner_and_name(node, named, name, inner);
        inner.owner = owner;
        let is_constructor = match language {
            Language::Java | Language::CSharp | Language::Cpp => {
                chain::last(&inner.owner) == name && !node.grammar().starts_with("destructor")
            }
            Language::Python => name == "__init__",
            Language::Php => name == "__construct",
            Language::Ruby => name == "initialize",
            Language::Swift => name == "init",
            _ => language.is_script() && name == "constructor",
        };
        let sort = if is_constructor { Sort::Constructor } else { Sort::Function };
        let mut definition = self.definition(node, named, name, sort, inner);
        let (head, mut decorators) = (self.line_before(named), decorator_names(node));
        let is_decorated = |names| decorators.clone().any(|it| is_listed(it, names));
        let mut parameters = parameters::parameters(node);
        let is_static =
            is_decorated("staticmethod") || language == Language::Ruby && node.object().is_some();
        let has_self = language == Language::Python && !inner.owner.is_empty() && !is_static;
        let extends = language == Language::CSharp
            && node.parameters().next().is_some_and(|it| has_word(it.text(), "this"));
        if (has_self || extends)
            && parameters.first().is_some_and(|it| it.passing == Passing::Position)
        {
            parameters.remove(0);
        }
        let has_receiver = has_self && !is_decorated("classmethod")
            || extends
            || node.object().is_some() && language != Language::Ruby;
        let has_body = node.body().is_some() || language == Language::Ruby;
        let is_abstract = is_decorated("abstractmethod")
            || has_word(head, "abstract")
            || !has_body
                && (inner.in_interface && !node.text().contains("?(")
                    || node.text().trim_end_matches(';').ends_with("= 0"));
        let is_getter = is_decorated("property cached_property setter")
            || language.is_script() && has_word(head, "get set");
        let is_trait_method = language == Language::Rust
            && self
                .enclosing(inner)
                .is_some_and(|it| it.sort == Sort::Extension && !it.bases.is_empty());
        definition.mark(Mark::Static, is_static);
        definition.mark(Mark::Receiver, has_receiver);
        definition.mark(Mark::Abstract, is_abstract);
        definition.mark(Mark::Getter, is_getter);
        definition.mark(Mark::Prototype, !has_body);
        definition.mark(Mark::Override, is_trait_method || is_decorated("override"));
        let is_wrapped = language == Language::Python
            && decorators.any(|it| !is_listed(it, HARMLESS_DECORATORS));
        // C's `int f();` says nothing about the parameters.
        let is_unspecified = language == Language::C
            && parameters.is_empty()
            && !has_word(&definition.signature, "void");
        // The variable's type may allow more than the function that it holds.
        let is_retyped = node.role() == Role::Value
            && node.parent().is_some_and(|it| it.child(Role::Type).is_some());
        let is_damaged =
            node.parameters().any(Node::is_damaged) || node.children().any(|it| it.is(Kind::Error));
        let is_known = !(is_wrapped || is_unspecified || is_retyped || is_damaged || is_getter);
        definition.parameters = (is_known && language != Language::Shell).then_some(parameters);
        definition.gives = types::declared(node).unwrap_or_default();
        if !inner.owner.is_empty() {
            inner.this = if definition.has(Mark::Static) { THIS_TYPE } else { THIS };
        }
        inner.is_static = false;
        Some(definition)
    }

    /// A function may say itself what it belongs to: `func (s *Store) Find`, `Store::find`,
    /// `Store.prototype.find = ...`.
    pub(super) fn owner_and_name(
        &mut self,
        node: Node<'t>,
        named: Node<'t>,
        name: &'t str,
        place: &Place,
    ) -> (String, &'t str) {
        let receiver = node.object().and_then(|it| it.child(Role::Type));
        if let Some(owner) = receiver.and_then(|it| types::name(it.text(), self.language)) {
            if self.repeatable.insert((String::new(), owner.clone()), 0).is_none() {
                self.add(self.definition(node, named, &owner, Sort::Extension, place));
            }
            return (owner, name);
        }
        let path = named
            .of(Kind::Member)
            .and_then(Node::object)
            .map(|it| it.path().unwrap_or_else(|| UNKNOWN.into()));
        match path.as_deref().map(|path| path.trim_end_matches(".prototype")) {
            Some("module") if name == EXPORTS => (EXPORTS.into(), "default"),
            Some("module.exports") => (EXPORTS.into(), name),
            Some(path) => (chain::join(&place.owner, path), name),
            None => (place.owner.clone(), name),
        }
    }

    fn enclosing(&self, place: &Place) -> Option<&Definition> {
        self.facts.definitions.get(place.within? as usize)
    }

    pub(super) fn class(&mut self, node: Node<'t>, place: &Place) {
        let language = self.language;
        let named = node.child(Role::Name).or_else(|| self.holder_name(node));
        if language.is_c() && node.body().is_none() {
            let name = named.and_then(Node::name).map(str::to_owned);
            return name.into_iter().for_each(|name| self.record(name, node.line(), None, place));
        }
        let is_companion = matches!(node.grammar(), "singleton_class" | "companion_object");
        if is_companion
            || node.has(Flag::Shared) && (language == Language::CSharp || named.is_none())
        {
            return self.children(node, &Place { is_static: is_companion, ..place.clone() });
        }
        let written = named.and_then(|it| types::name(it.text(), language)).unwrap_or_default();
        let (outer, name) = written.rsplit_once('.').unwrap_or(("", &written));
        // `impl Trait for other::Name` says nothing about a `Name` of ours.
        let is_foreign =
            language == Language::Rust && !outer.is_empty() && !has_word(outer, "crate super self");
        let name = if is_foreign { "" } else { name };
        let is_local = place.in_function || name.is_empty();
        let name =
            if is_local { format!("{name}{LOCAL_MARK}{}", node.line()) } else { name.to_owned() };
        let head = self.line_before(named.unwrap_or(node));
        let sort = match node.grammar() {
            "impl_item" => Sort::Extension,
            "mod_item" | "namespace_definition" | "internal_module" | "module" => Sort::Module,
            "trait_item" | "interface_declaration" | "protocol_declaration" => Sort::Interface,
            _ if language == Language::Swift && has_word(head, "extension") => Sort::Extension,
            _ if language == Language::Kotlin && has_word(head, "interface") => Sort::Interface,
            _ if node
                .body()
                .and_then(Node::last_child)
                .is_some_and(|it| it.grammar() == "interface_type") =>
            {
                Sort::Interface
            }
            _ => Sort::Type,
        };
        let mut definition = self.definition(node, named.unwrap_or(node), &name, sort, place);
        if language == Language::Ruby && !outer.is_empty() {
            definition.owner = chain::join(&place.owner, outer);
        }
        self.describe_type(node, head, &mut definition);
        if let Some(named) = named.filter(|_| is_local && sort != Sort::Extension) {
            self.bind(named.text(), name);
        }
        self.export_declared(node, &definition);
        let mut inner = Place {
            owner: definition.full_name(),
            in_interface: sort == Sort::Interface,
            this: if language == Language::Ruby { THIS_TYPE } else { THIS },
            is_guarded: place.is_guarded,
            route_prefix: super::constants::route_prefix(node),
            ..Place::default()
        };
        inner.within = Some(self.add(definition));
        node.parameters().for_each(|parameter| self.promoted_parameter(parameter, &inner));
        let outer = self.locals.depth();
        self.children(node, &inner);
        self.locals.leave(outer);
    }

    fn describe_type(&self, node: Node<'t>, head: &str, definition: &mut Definition) {
        let language = self.language;
        let anonymous_base =
            node.parent().filter(|it| node.role() == Role::Body && it.is(Kind::Call));
        let is_embedded = |it: &Node| {
            it.grammar() == "type_elem" || it.is(Kind::Declare) && it.target().is_none()
        };
        let embedded = node
            .local_descendants()
            .filter(is_embedded)
            .take(if language == Language::Go { usize::MAX } else { 0 });
        let aliased = node.body().filter(|_| node.grammar() == "type_alias");
        let bases =
            node.all(Role::Base).chain(anonymous_base.and_then(Node::callee)).chain(aliased);
        for base in bases
            .chain(embedded.collect::<Vec<_>>())
            .filter(|it| !it.text().starts_with(['<', '(']))
        {
            let name = match base.kind() {
                Kind::Pair if base.text().ends_with("ABCMeta") => continue,
                Kind::Word if language == Language::Php => Some(self.php_name(base)),
                _ if base.is(Kind::Pair) || base.text().contains(" by ") => None,
                _ => types::name(base.text(), language)
                    .or((base.text() == "object").then(|| "object".into())),
            };
            definition.bases.push(name.unwrap_or_else(|| UNKNOWN.into()));
        }
        if language.is_script() && definition.bases.is_empty() {
            let clauses = node.children().filter(|it| it.grammar() == "extends_type_clause");
            let names = clauses.flat_map(Node::children).map(|it| types::name(it.text(), language));
            definition.bases.extend(names.map(|it| it.unwrap_or_else(|| UNKNOWN.into())));
        }
        let mut decorators = decorator_names(node);
        let is_data = decorators.clone().any(|it| it == "dataclass");
        let adds_members = match language {
            Language::Rust | Language::Kotlin => false,
            Language::Java => self.facts.imports.iter().any(|it| it.chain.contains("lombok")),
            _ => decorators.any(|it| !is_listed(it, HARMLESS_DECORATORS)),
        };
        let is_plain_data =
            is_data && definition.bases.is_empty() && !has_word(node.text(), "__init__ init");
        definition.parameters = match node.grammar() {
            "struct_item" if node.body().is_some_and(|it| it.text().starts_with('{')) => {
                parameters::fields(node, Passing::Keyword)
            }
            _ if is_plain_data => parameters::fields(node, Passing::Position),
            _ if node.text().contains("constructor(") && language == Language::Kotlin => None,
            _ => node.parameters().next().map(|_| parameters::parameters(node)),
        };
        let has_errors = !language.is_c() && node.is_damaged();
        definition.mark(Mark::Uncertain, adds_members || has_errors || is_data && !is_plain_data);
        definition.mark(
            Mark::Abstract,
            has_word(head, "abstract sealed trait") && language != Language::CSharp
                || has_word(head, "abstract"),
        );
        definition.mark(Mark::Prototype, node.body().is_none());
    }

    /// A constructor's parameter that is also a field.
    fn promoted_parameter(&mut self, parameter: Node<'t>, place: &Place) {
        let Some(named) =
            parameter.target().filter(|_| !place.owner.is_empty() && !place.in_function)
        else {
            return;
        };
        let modifiers =
            parameter.text().get(..named.span().start.saturating_sub(parameter.span().start));
        let is_field = parameter.parent().is_some_and(|it| it.is(Kind::Class))
            || has_word(modifiers.unwrap_or_default(), "private protected public readonly");
        if let Some(name) = named.name().filter(|_| is_field) {
            let mut field =
                self.definition(parameter, named, name.trim_start_matches('$'), Sort::Value, place);
            field.gives = types::declared(parameter).unwrap_or_default();
            self.add(field);
        }
    }
}
