//! The parts of a node that rules ask for again and again.

use super::node::Node;
use super::vocabulary::{Flag, Kind, Op, Role};

impl<'t> Node<'t> {
    pub fn value(self) -> Option<Self> {
        self.child(Role::Value)
    }

    pub fn target(self) -> Option<Self> {
        self.child(Role::Target)
    }

    pub fn body(self) -> Option<Self> {
        self.child(Role::Body)
    }

    pub fn condition(self) -> Option<Self> {
        self.child(Role::Condition)
    }

    pub fn object(self) -> Option<Self> {
        self.child(Role::Object)
    }

    pub fn operands(self) -> Option<(Self, Self)> {
        Some((self.child(Role::Left)?, self.child(Role::Right)?))
    }

    /// The operands of `a || b || c` for that operator; of anything else, the node itself.
    pub fn chain(self, op: Op) -> Vec<Self> {
        let (mut operands, mut rest) = (Vec::new(), vec![self]);
        while let Some(node) = rest.pop() {
            match node.operands().filter(|_| node.is(Kind::Binary) && node.op() == op) {
                Some((left, right)) => rest.extend([right, left]),
                None => operands.push(node),
            }
        }
        operands
    }

    /// What an identifier, member, definition, parameter, declaration or key is called. For a call,
    /// the last word of its callee.
    pub fn name(self) -> Option<&'t str> {
        match self.kind() {
            Kind::Name | Kind::Word | Kind::Type => Some(self.text()),
            Kind::Member | Kind::Function | Kind::Class | Kind::Goto => {
                self.child(Role::Name)?.name()
            }
            Kind::Parameter | Kind::Declare => self.target()?.name(),
            Kind::Call => self.callee().filter(|callee| !callee.is(Kind::Function))?.name(),
            Kind::Pair => self.child(Role::Key).and_then(|key| key.name().or(key.plain_text())),
            _ => None,
        }
    }

    /// Whether [`Self::name`] is one of these words, which are separated by spaces.
    pub fn is_named(self, words: &str) -> bool {
        self.name().is_some_and(|name| is_listed(name, words))
    }

    /// `os.path.join` for a chain of members or a call of one, with `.` for every separator.
    pub fn path(self) -> Option<String> {
        match self.kind() {
            Kind::Name | Kind::Word | Kind::Type | Kind::This => Some(self.text().to_owned()),
            Kind::Member => {
                let object = self.object().filter(|object| !object.is(Kind::Call))?;
                Some(format!("{}.{}", object.path()?, self.name()?))
            }
            Kind::Call => self.callee().filter(|callee| !callee.is(Kind::Call))?.path(),
            _ => None,
        }
    }

    /// Whether [`Self::path`] is one of these, or ends in one after a dot.
    pub fn has_path(self, paths: &str) -> bool {
        let Some(name) = self.name().filter(|name| paths.contains(name)) else { return false };
        let path = self.path().unwrap_or_else(|| name.to_owned());
        paths.split_whitespace().any(|wanted| {
            path.strip_suffix(wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        })
    }

    /// The leftmost node of `a.b[c].d()`.
    pub fn base(self) -> Self {
        let inner = |node: &Self| match node.kind() {
            Kind::Member | Kind::Index => node.object(),
            Kind::Call => node.callee(),
            Kind::Unary if matches!(node.op(), Op::Dereference | Op::AssertNotNull) => node.value(),
            _ => None,
        };
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// The whole of `a.b` for its word `b`; of anything else, the node itself.
    pub fn place(self) -> Self {
        self.parent_as(Kind::Member, Role::Name).unwrap_or(self)
    }

    pub fn callee(self) -> Option<Self> {
        self.child(Role::Callee)
    }

    /// The `a` of the call `a.b()`.
    pub fn receiver(self) -> Option<Self> {
        self.callee()?.of(Kind::Member)?.object()
    }

    pub fn arguments(self) -> impl Iterator<Item = Self> + Clone {
        self.all(Role::Argument)
    }

    /// Counted from 0, among those without a name.
    pub fn argument(self, position: usize) -> Option<Self> {
        self.arguments().filter(|argument| !argument.is(Kind::Pair)).nth(position)
    }

    /// The value of a call's named argument, or of a map's entry.
    pub fn entry_named(self, name: &str) -> Option<Self> {
        self.children().find(|it| it.is(Kind::Pair) && it.name() == Some(name))?.value()
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> + Clone {
        self.all(Role::Parameter)
    }

    /// The call that has this node as an argument, named or not.
    pub fn passed_to(self) -> Option<Self> {
        self.parent_as(Kind::Pair, Role::Value)
            .unwrap_or(self)
            .parent_as(Kind::Call, Role::Argument)
    }

    /// The call `self.method(...)`.
    pub fn method_call(self) -> Option<Self> {
        self.parent_as(Kind::Member, Role::Object)?.parent_as(Kind::Call, Role::Callee)
    }

    /// The characters of a string without interpolation, with escapes as written.
    pub fn literal(self) -> Option<String> {
        match self.kind() {
            Kind::Text => Some(self.text().to_owned()),
            Kind::String | Kind::Regex => self.children().map(Self::literal).collect(),
            _ => None,
        }
    }

    /// Like [`Self::literal`], for a string that is written in one piece.
    pub fn plain_text(self) -> Option<&'t str> {
        match (self.kind(), self.indices().len()) {
            (Kind::Text, _) => Some(self.text()),
            (Kind::String, 1) => Some(""),
            (Kind::String, 2) => self.last_child()?.of(Kind::Text).map(Self::text),
            _ => None,
        }
    }

    pub fn integer(self) -> Option<i64> {
        if self.op() == Op::Negate {
            return self.value()?.integer()?.checked_neg();
        }
        let digits = self.of(Kind::Number)?.text().trim_end_matches(['u', 'U', 'l', 'L']);
        match digits.strip_prefix("0x") {
            Some(hex) => i64::from_str_radix(hex, 16).ok(),
            None => digits.replace('_', "").parse().ok(),
        }
    }

    pub fn boolean(self) -> Option<bool> {
        Some(self.of(Kind::Boolean)?.text().eq_ignore_ascii_case("true"))
    }

    /// A number, boolean, null, or string without interpolation.
    pub fn is_literal(self) -> bool {
        match self.kind() {
            Kind::Number | Kind::Boolean | Kind::Null | Kind::Text => true,
            Kind::String => self.children().all(Self::is_literal),
            Kind::Unary => self.op() == Op::Negate && self.value().is_some_and(Self::is_literal),
            _ => false,
        }
    }

    /// The expression inside casts, `&`, `await`, `!!`, `?` and a plain `$x`.
    pub fn bare(self) -> Self {
        let inner = |node: &Self| match (node.kind(), node.op()) {
            (Kind::Cast | Kind::Await, _)
            | (Kind::Unary, Op::AddressOf | Op::AssertNotNull | Op::Propagate) => node.value(),
            (Kind::Expansion, Op::None) => node.value(),
            _ => None,
        };
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    pub fn is_statement(self) -> bool {
        let holds_statements =
            |parent: Self| matches!(parent.kind(), Kind::File | Kind::Block | Kind::IfDefined);
        self.role() == Role::Part && self.parent().is_some_and(holds_statements)
    }

    /// The innermost statement that is or holds this node.
    pub fn statement(self) -> Self {
        std::iter::once(self).chain(self.ancestors()).find(|it| it.is_statement()).unwrap_or(self)
    }

    /// Whether this is a statement whose value nothing can receive.
    pub fn is_discarded(self) -> bool {
        let mut node = self;
        while node.is_statement() {
            let is_tail = node.next_sibling().is_none() && !node.has(Flag::Terminated);
            // In every language, the arm of a `switch` that is an expression gives its value.
            let is_arm =
                node.ancestors().nth(2).is_some_and(|it| it.is(Kind::Switch) && !it.is_statement());
            if is_arm && node.next_sibling().is_none() {
                return false;
            }
            if !is_tail || !node.tree.traits().blocks_have_values {
                return true;
            }
            let is_branch = |it: &Self| {
                let chained = it.is(Kind::If) && it.role() == Role::Else;
                chained
                    || !it.is_statement()
                        && matches!(it.kind(), Kind::Block | Kind::Case | Kind::Catch)
            };
            match node.ancestors().find(|it| !is_branch(it)) {
                Some(owner) if owner.is(Kind::Function) => return false,
                Some(owner) if !matches!(owner.kind(), Kind::Loop | Kind::ForEach) => node = owner,
                _ => return true,
            }
        }
        false
    }

    /// Whether the parser understood the function around this node, or outside one its statement.
    pub fn is_trusted(self) -> bool {
        if !self.tree.has_errors() {
            return true;
        }
        let function = self.of(Kind::Function).or_else(|| self.enclosing(Kind::Function));
        match function.and_then(Self::body) {
            Some(body) => !body.is_damaged() && (function == Some(self) || !self.is_damaged()),
            None => !self.statement().is_damaged() && self.enclosing(Kind::Error).is_none(),
        }
    }
}

/// Whether `word` is one of `words`, which are separated by spaces.
pub fn is_listed(word: &str, words: &str) -> bool {
    // `contains` is much the faster way to say no.
    words.contains(word) && words.split_ascii_whitespace().any(|listed| listed == word)
}
