//! The words of the common form. Each kind lists the roles that its children may have.

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Statements.
    File,
    /// Statements.
    Block,
    /// `Decorator*`, `Name` (none for a lambda), `Object` (Go's receiver), `Parameter*`, `Type`,
    /// `Body` (a block, none for a prototype).
    Function,
    /// Any named group of members: `Decorator*`, `Name`, `Base*`, `Body`.
    Class,
    /// `Target`, `Type`, `Default`.
    Parameter,
    /// One declarator: `Target`, `Type`, `Size`, `Value`, `Else`.
    Declare,
    /// `Target`, `Value`. Compound when it has an operator; `i++` has no value.
    Assign,
    /// `Target*` (the names it binds), `Value` (the module).
    Import,
    /// Python's `global` and its like: the names that it takes out of the function's scope.
    Global,
    /// `Init`, `Condition`, `Then` (a block), `Else` (a block or another `If`).
    If,
    /// `Condition`, `Then`, `Else`, all expressions.
    Ternary,
    /// Code under `#if`: statements, and `Else`.
    IfDefined,
    /// `Init`, `Value`, `Case*`.
    Switch,
    /// `Pattern*` (none for the default), `Condition`, `Body`.
    Case,
    /// `Init*`, `Condition`, `Update*`, `Body`, `Else`.
    Loop,
    /// `Target`, `Value`, `Body` (none inside a comprehension), `Else`. JavaScript's `for...in`
    /// has the operator `In`.
    ForEach,
    /// `ForEach` clauses, `Condition*`, `Value`.
    Comprehension,
    /// `Init*` (resources), `Body`, `Catch*`, `Else`, `Finally`.
    Try,
    /// `Type*`, `Target`, `Condition`, `Body`.
    Catch,
    /// Holds a resource or lock for its body: `Init*`, `Body`.
    With,
    /// `Value`.
    Return,
    /// `Value`. Also what ends the program, such as the shell's `exit`.
    Throw,
    Break,
    Continue,
    /// `Name`.
    Goto,
    /// A statement of its own, before the one that it labels.
    Label,
    /// `Value`.
    Defer,
    /// `Value`.
    Await,
    /// `Value`.
    Yield,
    /// `Condition`, `Value`.
    Assert,
    /// `Callee`, `Argument*`. A named argument is a `Pair`.
    Call,
    /// `Object`, `Name`. C's `->` has the operator `Dereference`.
    Member,
    /// `Object`, `Key`.
    Index,
    /// `Left`, `Right`.
    Binary,
    /// `Value`.
    Unary,
    /// `Left`, `Right`, either of which may be missing. Also a slice's bounds.
    Range,
    /// `Value`, `Type`.
    Cast,
    /// `Value`.
    Spread,
    /// The shell's `$x` and `${x:-y}`: `Value` (the name), then its operands.
    Expansion,
    /// An identifier that scopes give a meaning.
    Name,
    /// Any other identifier: a member, label, keyword argument or command.
    Word,
    /// The name of a type.
    Type,
    This,
    /// `Text` and interpolated expressions, in order.
    String,
    /// Literal characters as written, escapes included.
    Text,
    Number,
    Boolean,
    Null,
    /// `Text` and interpolated expressions.
    Regex,
    /// Also a tuple or set.
    List,
    /// `Pair`s. Also a struct literal, then with a `Type`.
    Map,
    /// `Key`, `Value`.
    Pair,
    /// Destructures like a `List`, in some other shape.
    Pattern,
    /// An annotation or attribute.
    Decorator,
    /// What the parser could not place.
    Error,
    /// Everything else. [`super::Node::grammar`] tells what.
    Other,
}

/// What a node is to its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    /// A statement, an element, or nothing in particular.
    Part,
    Name,
    /// What is declared or assigned: a name, a place, or a pattern of them.
    Target,
    Value,
    Default,
    Type,
    /// A type argument.
    Generic,
    Size,
    Base,
    Decorator,
    Parameter,
    Body,
    Init,
    Condition,
    Update,
    Then,
    Else,
    Case,
    Pattern,
    Catch,
    Finally,
    Callee,
    Argument,
    Object,
    Key,
    Left,
    Right,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Op {
    None,
    /// `==`, `===` and `is` alike; [`super::Node::operator`] has the spelling.
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    InstanceOf,
    And,
    Or,
    Coalesce,
    Not,
    /// Also PHP's `.`.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    Shift,
    Negate,
    Dereference,
    /// `&x`, and an argument passed as `ref` or `out`.
    AddressOf,
    /// Also `sizeof`: the operand's value is not read.
    TypeOf,
    /// `x!` and `x!!`.
    AssertNotNull,
    /// Rust's `x?`.
    Propagate,
    Other,
}

impl Op {
    pub fn is_comparison(self) -> bool {
        self.negated().is_some() && !matches!(self, Self::In | Self::NotIn)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    /// The test that holds when this one fails.
    pub fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
            Self::In => Self::NotIn,
            Self::NotIn => Self::In,
            _ => return None,
        })
    }

    /// The same comparison with its operands exchanged.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            other => other,
        }
    }

    pub(super) fn infix(token: &str) -> Self {
        match token {
            "==" | "===" | "is" | "=" | "-eq" => Self::Equal,
            "!=" | "!==" | "is not" | "<>" | "-ne" => Self::NotEqual,
            "<" | "-lt" => Self::Less,
            "<=" | "-le" => Self::LessOrEqual,
            ">" | "-gt" => Self::Greater,
            ">=" | "-ge" => Self::GreaterOrEqual,
            "in" => Self::In,
            "not in" | "!in" => Self::NotIn,
            "instanceof" => Self::InstanceOf,
            "&&" | "and" | "-a" => Self::And,
            "||" | "or" | "-o" => Self::Or,
            "??" | "?:" => Self::Coalesce,
            "+" | "." => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" | "//" => Self::Divide,
            "%" => Self::Remainder,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            "<<" | ">>" | ">>>" => Self::Shift,
            _ => Self::Other,
        }
    }

    pub(super) fn prefix(token: &str) -> Self {
        match token {
            "!" | "not" => Self::Not,
            "-" => Self::Negate,
            "*" => Self::Dereference,
            "&" | "ref" | "out" => Self::AddressOf,
            "typeof" => Self::TypeOf,
            "!!" => Self::AssertNotNull,
            "?" => Self::Propagate,
            "++" => Self::Add,
            "--" => Self::Subtract,
            _ => Self::Other,
        }
    }

    pub(super) fn assigning(token: &str) -> Self {
        match token.strip_suffix('=') {
            Some("" | ":") => Self::None,
            Some(operator) => Self::infix(operator),
            None => Self::prefix(token),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flag {
    Async,
    Constant,
    Static,
    Override,
    /// `a?.b`, or a parameter that may be left out.
    Optional,
    /// A call that constructs.
    New,
    /// A call of a Rust macro, a name among a macro's unparsed tokens, or a `#define`.
    Macro,
    /// A tagged template's call.
    Tagged,
    /// A parameter that takes the rest of the arguments.
    Variadic,
    /// A parameter or spread that goes by keyword only.
    Keyword,
    /// A C declarator's name: `*p` and `&p`.
    Pointer,
    /// A C declarator's name: `a[n]`.
    Array,
    /// A declaration whose value is released at the end of the block: C#'s `using var`.
    Managed,
    /// A C declarator's name: `f(...)`.
    Callable,
    /// A declaration that belongs to the whole function: JavaScript's `var`.
    Hoisted,
    /// Declares nothing of its own: Ruby's `@x`, a loop over a variable from outside, a namespace.
    Shared,
    /// A range that includes its end.
    Inclusive,
    /// A loop whose body runs before the first test.
    BodyFirst,
    /// A string in which a backslash is itself.
    Raw,
    Bytes,
    /// A shell word put together outside quotes.
    Unquoted,
    /// A string whose text stands further down.
    Heredoc,
    /// Compiled only under some configuration.
    Conditional,
    Parenthesized,
    /// A statement closed by `;`.
    Terminated,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Flags(u32);

impl Flags {
    pub fn has(self, flag: Flag) -> bool {
        self.0 & 1 << flag as u32 != 0
    }

    pub fn set(&mut self, flag: Flag) {
        self.0 |= 1 << flag as u32;
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    /// Without those that say only how the code is laid out.
    pub fn meaningful(self) -> Self {
        Self(self.0 & !(1 << Flag::Parenthesized as u32 | 1 << Flag::Terminated as u32))
    }

    pub fn note_keyword(&mut self, keyword: &str) {
        self.set(match keyword {
            "async" | "suspend" => Flag::Async,
            "const" | "final" | "val" | "readonly" | "constexpr" => Flag::Constant,
            "static" => Flag::Static,
            "override" => Flag::Override,
            "?." | "?->" | "&." => Flag::Optional,
            "new" => Flag::New,
            "vararg" | "params" => Flag::Variadic,
            ";" => Flag::Terminated,
            _ => return,
        });
    }
}
