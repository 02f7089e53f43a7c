//! Which function of the file a call runs, and whether an expression does more than read.

use super::{Analysis, Origin, writer};
use crate::syntax::{Flag, Kind, Language, Node, Role};

/// Nodes of one expression that are looked at; a larger one counts as having effects.
const LARGEST_PURE: usize = 200;

const QUERIES: &str = "len length size count equals equalsIgnoreCase Equals contains Contains includes startswith \
    endswith startsWith endsWith StartsWith EndsWith HasPrefix HasSuffix isinstance hasattr callable type \
    strcmp strncmp strcasecmp strlen empty isset in_array array_key_exists lower toLowerCase name";

impl<'t> Analysis<'t> {
    /// The definition that this call runs, if the file has exactly one and nothing can replace it.
    /// For a Python class, its `__init__`.
    pub fn called(&self, call: Node<'t>) -> Option<Node<'t>> {
        let callee = call.callee()?;
        if callee.is(Kind::Name)
            && let Some(binding) = self.binding(callee)
        {
            let [write] = binding.writes[..] else { return None };
            let source = writer(write)?;
            return match binding.origin {
                Origin::Function => (!call.has(Flag::New)).then_some(source),
                Origin::Variable => self.value(callee)?.of(Kind::Function),
                Origin::Class if source.child(Role::Decorator).is_none() => {
                    self.method(source, "__init__")
                }
                _ => None,
            };
        }
        let is_own = callee.object().is_some_and(is_self);
        let is_bare = callee.is(Kind::Word)
            || callee.is(Kind::Name) && self.tree.traits().members_are_in_scope;
        if !is_own && !is_bare || call.has(Flag::New) || callee.has(Flag::Shared) {
            return None;
        }
        let class =
            call.enclosing(Kind::Class).filter(|_| is_own || call.language() != Language::Php);
        match (class, self.functions_named(callee.name()?)) {
            (Some(class), _) if is_own && !keeps_this(call, class) => None,
            (Some(class), _) => self.method(class, callee.name()?),
            (None, [only]) if is_bare && only.enclosing(Kind::Class).is_none() => Some(*only),
            _ => None,
        }
    }

    /// The class's own method of this name, if it has exactly one.
    pub fn method(&self, class: Node<'t>, name: &str) -> Option<Node<'t>> {
        let candidates = super::within(self.functions_named(name), class.indices());
        let mut own = candidates
            .iter()
            .filter(|it| it.is_statement() && it.enclosing(Kind::Class) == Some(class));
        own.next()
            .filter(|it| {
                own.next().is_none()
                    && it.enclosing(Kind::Function) == class.enclosing(Kind::Function)
            })
            .copied()
    }

    /// The parameters that a call's arguments fill: without Python's `self` and `cls`.
    pub fn parameters_of(&self, function: Node<'t>) -> Vec<Node<'t>> {
        let is_static = function.all(Role::Decorator).any(|it| it.text() == "@staticmethod");
        let has_self = function.language() == Language::Python && is_method(function) && !is_static;
        let is_self = |(index, parameter): &(usize, Node)| {
            has_self && *index == 0 && !parameter.has(Flag::Variadic)
        };
        function.parameters().enumerate().filter(|it| !is_self(it)).map(|(_, it)| it).collect()
    }

    /// Whether the expression gives the same when it is evaluated twice in a row, as far as the
    /// names of its calls tell.
    pub fn is_pure(&self, expression: Node<'t>) -> bool {
        let is_query = |call: Node| {
            let name = call.name().unwrap_or_default();
            let rest =
                ["is", "Is", "has", "Has"].iter().find_map(|prefix| name.strip_prefix(prefix));
            let is_getter = name.len() > 4
                && name.starts_with("get")
                && call.argument(0).is_none()
                && !name.contains("Next");
            call.is_named(QUERIES)
                || is_getter
                || name.ends_with('?')
                || rest.is_some_and(|it| it.starts_with(|c: char| c == '_' || c.is_uppercase()))
        };
        expression.indices().len() <= LARGEST_PURE
            && expression.descendants().all(|node| match node.kind() {
                Kind::Call => is_query(node),
                // In Ruby a name that is no variable is a call.
                Kind::Name if node.language() == Language::Ruby => {
                    !node.text().starts_with(char::is_lowercase) || self.binding(node).is_some()
                }
                Kind::Assign | Kind::Declare | Kind::Await | Kind::Yield | Kind::Function => false,
                Kind::Unary => node.operator() != "<-",
                _ => true,
            })
    }
}

/// Whether the function belongs to a class, be it under an `if` in the class's body.
pub fn is_method(function: Node) -> bool {
    let owner = function.ancestors().find(|it| matches!(it.kind(), Kind::Function | Kind::Class));
    owner.is_some_and(|it| it.is(Kind::Class))
}

/// `this`, `self` or `cls`, but not `super`.
pub fn is_self(node: Node) -> bool {
    matches!(node.kind(), Kind::This | Kind::Name)
        && matches!(node.text(), "this" | "$this" | "self" | "cls")
}

/// In JavaScript a plain function inside a method has a `this` of its own.
fn keeps_this(call: Node, class: Node) -> bool {
    let mut functions =
        call.ancestors().take_while(|it| *it != class).filter(|it| it.is(Kind::Function));
    !call.language().is_script()
        || functions.all(|it| {
            it.grammar() == "arrow_function"
                || it.is_statement() && it.grammar() == "method_definition"
        })
}
