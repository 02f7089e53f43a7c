//! References and calls.

use super::{Extractor, Place, types};
use crate::graph::facts::chain::{self, CALL, SUPER, THIS, THIS_TYPE, TOP, UNKNOWN, UNWRAP};
use crate::graph::facts::{Arguments, Use};
use crate::syntax::{Flag, Kind, Language, Node, Op, Role, is_listed};

/// Longer chains seldom resolve, and a builder's would grow with the square of its length.
const LONGEST_CHAIN: usize = 120;
const SUPPRESSIONS: &[&str] =
    &["@ts-expect-error", "@ts-ignore", "type: ignore", "@phpstan-ignore"];

/// A test for an error, or a fallback for one.
pub(super) fn expects_failure(node: Node<'_>) -> bool {
    const TESTS: &str = "raises assertRaises assertRaisesRegex assert_raises throws assertThrows";
    const ERRORS: &str = "ImportError ModuleNotFoundError TypeError AttributeError NameError";
    match node.kind() {
        Kind::Call if node.is_named("expect _") => {
            node.argument(0).is_some_and(|it| it.is(Kind::Function))
        }
        Kind::Call => node.is_named(TESTS),
        Kind::With => node.all(Role::Init).any(|it| it.value().unwrap_or(it).is_named(TESTS)),
        _ => {
            let mut caught = node.all(Role::Catch).flat_map(|it| it.all(Role::Type));
            caught.any(|it| super::has_word(it.text(), ERRORS))
        }
    }
}

impl<'t> Extractor<'t> {
    /// Records the node if it refers to something, and tells whether its children still matter.
    pub(super) fn reference(&mut self, node: Node<'t>, place: &Place) -> bool {
        let is_one_of_several = node.is(Kind::Name)
            && node.parent().is_some_and(|it| {
                it.is(Kind::List) && it.parent_as(Kind::Declare, Role::Target).is_some()
            });
        let is_declared = is_one_of_several
            || matches!(node.role(), Role::Name | Role::Target) && !node.is(Kind::Member);
        let is_reference = match node.kind() {
            Kind::Name => {
                let is_field_key = node.role() == Role::Key && self.language == Language::Go;
                let is_variable =
                    self.language == Language::Shell || self.locals.get(node.text()).is_some();
                let is_renamed =
                    node.parent().is_some_and(|it| matches!(it.grammar(), "alias" | "undef"));
                !is_field_key && !is_variable && !is_renamed && !node.has(Flag::Macro)
            }
            Kind::Word => self.names_something(node),
            Kind::Type if self.language.is_script() => {
                let is_qualified = self.source()[..node.span().start].ends_with('.');
                !is_qualified && self.locals.get(node.text()) != Some(UNKNOWN)
            }
            Kind::Type => !node.span().is_empty(),
            Kind::Member => true,
            Kind::This => node.role() == Role::Callee,
            Kind::Map => {
                self.fields_of_literal(node, place);
                false
            }
            _ => false,
        };
        if is_reference && !is_declared {
            // Outside a function, C's grammar takes a prototype behind a macro for a call.
            let may_call = place.in_function || !self.language.is_c();
            let call = node.parent_as(Kind::Call, Role::Callee).filter(|_| may_call);
            let is_bare_call = self.language == Language::Ruby
                && node.is(Kind::Name)
                && node.text().starts_with(char::is_lowercase);
            let arguments = call.map(|call| self.arguments(call));
            let chain = self.chain(node, place);
            let is_unknown = chain.starts_with(UNKNOWN) && (call.is_none() || chain == UNKNOWN);
            // In `super(...)` only a constructor calls a constructor; Ruby's calls the same method.
            let is_same_method = node.text() == "super" && self.language == Language::Ruby;
            if !is_unknown && !is_same_method {
                let line = node.child(Role::Name).unwrap_or(node).line();
                self.record(
                    chain,
                    line,
                    arguments.or(is_bare_call.then(Arguments::default)),
                    place,
                );
            }
        }
        !node.is(Kind::Type)
    }

    fn names_something(&self, word: Node<'t>) -> bool {
        match word.role() {
            Role::Callee => !word.parent().is_some_and(|call| call.has(Flag::Macro)),
            Role::Object | Role::Base => true,
            Role::Type | Role::Part | Role::Right => self.language == Language::Php,
            _ => false,
        }
    }

    pub(super) fn record(
        &mut self,
        chain: String,
        line: u32,
        call: Option<Arguments>,
        place: &Place,
    ) {
        let is_guarded = place.is_guarded || call.is_some() && self.is_suppressed(line);
        self.facts.uses.push(Use { chain, line, within: place.within, call, is_guarded });
    }

    pub(super) fn is_suppressed(&self, line: u32) -> bool {
        let lines = [line - 1, line].map(|line| self.tree.text().line(line));
        let has_sign =
            |line: &&str| line.len() < 300 && SUPPRESSIONS.iter().any(|it| line.contains(it));
        self.is_dynamic() && lines.iter().any(has_sign)
    }

    /// A Rust struct literal is a call with keywords; a Go one uses the fields that it names.
    fn fields_of_literal(&mut self, literal: Node<'t>, place: &Place) {
        let Some(written) = literal.child(Role::Type) else { return };
        let Some(name) = types::name(written.text(), self.language) else { return };
        let fields = literal.children().filter(|it| it.role() == Role::Part);
        if self.language == Language::Rust {
            let keywords: Vec<_> =
                fields.clone().filter_map(Node::name).map(str::to_owned).collect();
            let is_open = fields.count() > keywords.len() || literal.is_damaged();
            let arguments = Arguments { keywords, is_open, ..Arguments::default() };
            return self.record(name, written.line(), Some(arguments), place);
        }
        for (field, key) in fields.filter_map(|it| Some((it, it.of(Kind::Pair)?.name()?))) {
            self.record([&name, CALL, key].join("."), field.line(), None, place);
        }
    }

    fn arguments(&self, call: Node<'t>) -> Arguments {
        let is_damaged = call.is_damaged();
        let mut arguments =
            Arguments { is_open: is_damaged || call.has(Flag::Tagged), ..Arguments::default() };
        arguments.constructs = call.has(Flag::New);
        // C#'s `this` is a keyword, and so no node among the arguments.
        let given = call.callee().and_then(|it| self.source().get(it.span().end..call.span().end));
        arguments.is_open |= self.language == Language::CSharp
            && given.is_some_and(|it| super::has_word(it, "this"));
        arguments.more_lines = call.lines().len() as u32 - 1;
        // Where the parser gave up, one argument may look like several.
        for argument in call.arguments().filter(|_| !is_damaged) {
            match (argument.kind(), argument.grammar()) {
                (_, "block" | "do_block" | "block_argument") if self.language == Language::Ruby => {
                }
                (Kind::Spread, _) | (_, "variadic_placeholder" | "parameter_pack_expansion") => {
                    arguments.is_open = true;
                }
                // A trailing lambda goes to the last parameter, whichever were left out before it.
                (_, "lambda_literal") if argument.next_sibling().is_none() => {
                    arguments.is_open = true
                }
                (Kind::Pair, _) => match argument.name() {
                    Some(name) => arguments.keywords.push(name.trim_matches(':').to_owned()),
                    None => arguments.is_open = true,
                },
                _ => arguments.positional += 1,
            }
        }
        // In Go, `f(g())` passes all that `g` returns.
        let passes_results =
            arguments.positional == 1 && call.arguments().all(|it| it.is(Kind::Call));
        arguments.is_open |= passes_results && self.language == Language::Go;
        arguments
    }

    pub(super) fn chain(&self, node: Node<'t>, place: &Place) -> String {
        self.known_chain(node, place, 12).unwrap_or_else(|| UNKNOWN.into())
    }

    fn known_chain(&self, node: Node<'t>, place: &Place, room: u8) -> Option<String> {
        let inner = |node: Option<Node<'t>>| {
            let chain = self.known_chain(node?, place, room.checked_sub(1)?)?;
            (chain.len() < LONGEST_CHAIN && !chain.starts_with(UNKNOWN)).then_some(chain)
        };
        let text = node.text();
        Some(match node.kind() {
            Kind::Name if text.starts_with('@') && !place.this.is_empty() => {
                chain::join(place.this, text)
            }
            Kind::Name if text == "Self" => THIS_TYPE.into(),
            Kind::Name => self.locals.get(text).unwrap_or(text).to_owned(),
            Kind::Word if self.language == Language::Php => self.php_name(node),
            Kind::Word => text.to_owned(),
            Kind::Type => types::name(text, self.language)?,
            Kind::This => match text {
                _ if self.language == Language::Rust
                    && self.source()[node.span().end..].starts_with("::") =>
                {
                    text.into()
                }
                _ if place.this.is_empty() || text.contains(['@', '<']) => return None,
                "super" | "base" | "parent" => SUPER.into(),
                "self" | "static" if self.language == Language::Php => THIS_TYPE.into(),
                _ => place.this.into(),
            },
            Kind::Member
                if node.object().is_none()
                    && text.starts_with("this.")
                    && !place.this.is_empty() =>
            {
                chain::join(place.this, node.name()?)
            }
            Kind::Member => {
                let name = node.name()?;
                chain::join(inner(node.object()).as_deref().unwrap_or(UNKNOWN), name)
            }
            Kind::Call => match (self.language, node.name()) {
                (Language::Ruby, _) if text == "self.class" && place.this == THIS => {
                    THIS_TYPE.into()
                }
                (Language::Python, Some("super")) if node.arguments().count() == 0 => SUPER.into(),
                (
                    Language::Rust,
                    Some("clone" | "as_ref" | "as_mut" | "context" | "with_context" | "map_err"),
                ) => inner(node.receiver())?,
                (Language::Rust, Some("unwrap" | "expect")) => {
                    chain::join(&inner(node.receiver())?, UNWRAP)
                }
                (Language::Rust, Some("new"))
                    if node.receiver().is_some_and(|it| is_listed(it.text(), "Arc Rc Box")) =>
                {
                    inner(node.argument(0))?
                }
                _ => chain::join(&inner(node.callee())?, CALL),
            },
            Kind::Map | Kind::List => {
                types::instance(node.child(Role::Type)?.text(), self.language)?
            }
            Kind::Cast => types::instance(node.child(Role::Type)?.text(), self.language)?,
            Kind::Await => inner(node.value())?,
            Kind::Unary => match node.op() {
                Op::AddressOf | Op::Dereference | Op::AssertNotNull => inner(node.value())?,
                Op::Propagate => chain::join(&inner(node.value())?, UNWRAP),
                _ => return None,
            },
            _ if node.grammar() == "base" => SUPER.into(),
            _ if node.grammar() == "this" && !place.this.is_empty() => THIS.into(),
            _ => return None,
        })
    }

    fn is_imported(&self, chain: &str) -> bool {
        self.facts.imports.iter().any(|it| chain.split('.').next() == Some(it.name.as_str()))
    }

    /// The common form keeps only the last part of `\App\Order`.
    pub(super) fn php_name(&self, word: Node<'t>) -> String {
        let before = self.line_before(word);
        let start =
            before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_' || c == '\\').len();
        match types::dotted(&[&before[start..], word.text()].concat()) {
            name if is_listed(&name, "self static") => THIS_TYPE.into(),
            name if name.contains('.') && !name.starts_with(TOP) && !self.is_imported(&name) => {
                types::dotted(&format!("\\{}.{name}", self.facts.package))
            }
            name => name,
        }
    }
}
