//! From a syntax tree to its [`Facts`], in one walk.

mod constants;
mod definitions;
mod deployment;
mod exports;
mod imports;
mod locals;
mod parameters;
mod types;
mod uses;
mod values;

use std::collections::HashMap;

pub use constants::route;
pub use deployment::{deployment, is_deployment};
use locals::Locals;

use super::facts::Facts;
use crate::syntax::{Kind, Language, Node, Tree};

/// Where the walk is.
#[derive(Clone, Default)]
struct Place {
    /// The types and modules around.
    owner: String,
    within: Option<u32>,
    /// Nearer than any class.
    in_function: bool,
    in_interface: bool,
    is_static: bool,
    /// The chain of `this`; empty where it is not known.
    this: &'static str,
    is_guarded: bool,
    /// What a controller puts before the routes of its methods.
    route_prefix: String,
}

struct Extractor<'t> {
    tree: &'t Tree,
    language: Language,
    facts: Facts,
    /// Go's compiler leaves the file out.
    is_unbuilt: bool,
    locals: Locals<'t>,
    /// Definitions that later code may repeat or add to, by owner and name.
    repeatable: HashMap<(String, String), usize>,
}

pub fn extract(tree: &Tree) -> Facts {
    let language = tree.language();
    let source = tree.text().as_str();
    let facts = Facts {
        package: imports::package(tree),
        is_open: tree.has_errors() || defines_unseen(language, source),
        is_cpp: language == Language::Cpp,
        ..Facts::default()
    };
    let is_unbuilt = language == Language::Go && source.contains("//go:build ignore");
    let mut extractor = Extractor {
        tree,
        language,
        facts,
        is_unbuilt,
        locals: Locals::default(),
        repeatable: HashMap::new(),
    };
    extractor.children(tree.root(), &Place::default());
    extractor.facts.uses.dedup();
    extractor.facts
}

fn defines_unseen(language: Language, source: &str) -> bool {
    let signs: &[&str] = match language {
        Language::Python => &["\ndef __getattr__", "globals()", "sys.modules", "exec(", "locals()"],
        Language::Go => &["go:generate"],
        Language::Ruby => &["method_missing", "define_method", "class_eval"],
        Language::Php => &["__call", "class_alias"],
        Language::JavaScript | Language::TypeScript => &["(exports", "(module.exports", "exports["],
        _ => &[],
    };
    signs.iter().any(|sign| source.contains(sign))
}

/// A block of a Rails concern, in which `def` adds to the class around it.
fn holds_members(block: Node<'_>) -> bool {
    block.parent().is_some_and(|it| it.is(Kind::Call) && it.is_named("class_methods concerning"))
}

impl<'t> Extractor<'t> {
    fn children(&mut self, node: Node<'t>, place: &Place) {
        node.children().for_each(|child| self.visit(child, place));
    }

    fn visit(&mut self, node: Node<'t>, place: &Place) {
        match node.kind() {
            Kind::Function
                if self.language == Language::Ruby && !place.in_function && holds_members(node) =>
            {
                let is_static = node.parent().is_some_and(|call| call.is_named("class_methods"));
                self.children(node, &Place { is_static, ..place.clone() });
            }
            Kind::Function => self.function(node, place),
            Kind::Class => self.class(node, place),
            Kind::Import => self.import(node, place),
            Kind::Declare | Kind::Assign => self.binding(node, place),
            Kind::Try | Kind::With if uses::expects_failure(node) => {
                self.scoped(node, &Place { is_guarded: true, ..place.clone() });
            }
            Kind::Block | Kind::If | Kind::Loop | Kind::ForEach | Kind::Case | Kind::Catch => {
                self.scoped(node, place);
            }
            Kind::Try | Kind::With | Kind::Switch | Kind::Comprehension => self.scoped(node, place),
            Kind::Call => {
                self.statement_call(node, place);
                if uses::expects_failure(node) {
                    return self.children(node, &Place { is_guarded: true, ..place.clone() });
                }
                self.children(node, place);
            }
            _ => {
                self.type_parameter(node);
                self.minor_definition(node, place);
                self.constant(node, place);
                if self.reference(node, place) {
                    self.children(node, place);
                }
            }
        }
    }

    fn scoped(&mut self, node: Node<'t>, place: &Place) {
        let outer = self.locals.depth();
        self.bind_patterns(node);
        self.children(node, place);
        self.locals.leave(outer);
    }

    fn source(&self) -> &'t str {
        self.tree.text().as_str()
    }

    /// What stands before a node on its line.
    fn line_before(&self, node: Node<'t>) -> &'t str {
        const MOST: usize = 200;
        let (source, end) = (self.source(), node.span().start);
        let near = source.get(source.ceil_char_boundary(end.saturating_sub(MOST))..end);
        near.and_then(|near| near.rsplit('\n').next()).unwrap_or_default()
    }

    /// Whether assigning can change the type of a variable or the members of an object.
    fn is_dynamic(&self) -> bool {
        use Language::*;
        matches!(self.language, Python | JavaScript | TypeScript | Php | Ruby | Shell)
    }
}

/// The identifiers in a text.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn has_word(text: &str, words: &str) -> bool {
    identifiers(text).any(|word| crate::syntax::is_listed(word, words))
}
