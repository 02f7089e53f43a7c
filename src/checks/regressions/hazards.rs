//! Operations that fail for some values, and the tests that rule those values out.

use crate::analysis::{Guard, writer};
use crate::checks::prelude::*;
use crate::checks::words::has_word;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Danger {
    Null,
    /// A null goes into a call, which may or may not cope with it.
    NullArgument,
    /// An optional value or a result holds nothing.
    Vacant,
    WrongType,
    WrongCast,
    TooShort,
    MissingKey,
    Zero,
    Negative,
    TooLarge,
    /// A pointer into a C string steps over its terminator.
    PastEnd,
    /// The call that gave a Go value also gave an error.
    Failed,
}

/// `operation` goes wrong if `subject` is in this danger.
#[derive(Clone, Copy)]
pub(super) struct Hazard<'t> {
    pub danger: Danger,
    pub subject: Node<'t>,
    pub operation: Node<'t>,
}

const LENGTHS: &str = "len length Length size Count count strlen Len";
const EMPTINESS: &str = "isEmpty is_empty empty empty? IsNullOrEmpty isBlank";
const PRESENCE: &str = "isset present? nonNull";
const ABSENCE: &str = "IsNullOrEmpty IsNullOrWhiteSpace isNullOrEmpty blank?";
const OCCUPANCY: &str = "isPresent has_value HasValue is_some is_ok";
const VACANCY: &str = "isEmpty is_none is_err";
const NON_EMPTINESS: &str = "isNotEmpty Any any?";
const TAKES_ELEMENT: &str = "charAt get getFirst getLast removeFirst removeLast first last First Last front back top \
    pop_back pop_front pop popleft";
const TAKES_SIZE: &str =
    "malloc calloc realloc alloca memcpy memmove memset strncpy make with_capacity allocate";
const ANSWERED_BY_NIL: &str = "nil? blank? present? presence try is_a? kind_of? respond_to? to_s to_a to_i to_h inspect class";
const TAKES_NULL: &str =
    "free delete unref release equals assert isset empty is log debug info print printf set";
const CONVERSIONS: &str = "Duration float float32 float64 int int32 int64 uint32 uint64";
const TAKES_POSITION: &str = "substring Substring charAt";

impl Danger {
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::NullArgument => "argument",
            Self::Vacant => "vacant",
            Self::WrongType => "type",
            Self::WrongCast => "cast",
            Self::TooShort => "short",
            Self::MissingKey => "key",
            Self::Zero => "zero",
            Self::Negative => "negative",
            Self::TooLarge => "large",
            Self::PastEnd => "end",
            Self::Failed => "failed",
        }
    }
}

pub(super) fn hazards<'t>(code: &Analysis<'t>, operation: Node<'t>) -> Vec<Hazard<'t>> {
    let (mut found, language) = (Vec::new(), operation.language());
    let mut add = |dangers: &[Danger], subject: Option<Node<'t>>| {
        let subject = subject
            .map(Node::bare)
            .filter(|it| is_value(*it) || dangers == [Danger::Zero] && it.is(Kind::Binary));
        found.extend(subject.iter().flat_map(|&subject| {
            dangers.iter().map(move |&danger| Hazard { danger, subject, operation })
        }));
    };
    let is_measured = |it: Node| it.op() == Op::TypeOf && language.is_c();
    if operation.ancestors().take(3).any(is_measured) {
        return Vec::new();
    }
    // Elsewhere a missing element is a null, which hurts only when it is used.
    let is_lenient = language.is_script()
        || matches!(language, Language::Ruby | Language::Php | Language::Shell);
    let must_exist = !is_lenient || operation.role() == Role::Object;
    add(&[Danger::Vacant], unwrapped(operation));
    match operation.kind() {
        Kind::Member if language == Language::Ruby && operation.is_named(ANSWERED_BY_NIL) => {}
        // An empty smart pointer still has members of its own.
        Kind::Member
            if language == Language::Cpp
                && operation.is_named("get reset release")
                && operation.op() != Op::Dereference => {}
        Kind::Member => {
            add(&[Danger::Null, Danger::WrongType], operation.object());
            add(
                &[Danger::Failed],
                operation.object().and_then(|it| fallible_call(code, it)?.value()),
            );
        }
        Kind::Index => {
            add(
                &[Danger::Null],
                operation.object().filter(|_| !matches!(language, Language::Go | Language::Php)),
            );
            let key = operation
                .child(Role::Key)
                .filter(|it| language != Language::Python || !it.is(Kind::Range));
            if language == Language::Php && writer(operation).is_none() {
                add(&[Danger::MissingKey], operation.object());
            }
            let is_any_slice =
                |it: &Node| it.is(Kind::Range) && it.children().all(|it| it.integer() == Some(0));
            if let Some(key) = key.filter(|it| must_exist && !is_any_slice(it)) {
                add(&[Danger::TooShort], operation.object().filter(|_| !is_counted(code, key)));
                add(
                    &[Danger::MissingKey],
                    operation.object().filter(|_| operation.role() != Role::Target),
                );
                terms(key).for_each(|term| add(&[Danger::Negative, Danger::TooLarge], Some(term)));
            }
        }
        Kind::Unary if operation.op() == Op::Dereference => add(&[Danger::Null], operation.value()),
        Kind::Binary
            if matches!(operation.op(), Op::Divide | Op::Remainder)
                && code.format(operation).is_none() =>
        {
            let divisor = operation.child(Role::Right);
            let converted = divisor.filter(|it| it.is(Kind::Call) && it.is_named(CONVERSIONS));
            add(&[Danger::Zero], converted.and_then(|it| it.argument(0)).or(divisor));
        }
        Kind::Binary
            if language == Language::Python && matches!(operation.op(), Op::In | Op::NotIn) =>
        {
            add(&[Danger::Null, Danger::WrongType], operation.child(Role::Right));
        }
        Kind::ForEach if language != Language::Go && operation.op() != Op::In => {
            add(&[Danger::Null], operation.value())
        }
        Kind::Cast if is_checked_at_run_time(operation) => {
            add(&[Danger::WrongCast], operation.value())
        }
        Kind::Assign if language.is_c() && operation.op() == Op::Add => {
            add(&[Danger::PastEnd], operation.target())
        }
        Kind::Call => {
            add(&[Danger::Null], operation.callee());
            add(
                &[Danger::TooShort],
                operation.receiver().filter(|_| must_exist && takes_element(operation)),
            );
            let name = operation.name().unwrap_or_default();
            if language != Language::Shell
                && operation.argument(0).is_some()
                && !has_word(name, TAKES_NULL)
                && !(language == Language::Go && is_listed(name, "len cap append copy"))
            {
                operation.arguments().for_each(|it| add(&[Danger::NullArgument], Some(it)));
            }
            if is_listed(name.rsplit('_').next().unwrap_or(name), TAKES_SIZE)
                || is_listed(name, TAKES_SIZE)
                || must_exist && is_listed(name, TAKES_POSITION)
            {
                operation
                    .arguments()
                    .flat_map(terms)
                    .for_each(|term| add(&[Danger::Negative, Danger::TooLarge], Some(term)));
            }
        }
        _ => {}
    }
    found
}

/// The optional value whose content this takes.
fn unwrapped(operation: Node<'_>) -> Option<Node<'_>> {
    match (operation.language(), operation.kind(), operation.name()?) {
        (Language::Java, Kind::Call, "get") if operation.argument(0).is_none() => {
            operation.receiver()
        }
        (Language::Cpp, Kind::Call, "value") | (Language::Rust, Kind::Call, "unwrap") => {
            operation.receiver()
        }
        (Language::CSharp, Kind::Member, "Value") => operation.object(),
        _ => None,
    }
}

/// Whether a loop gives the position, and so has a bound of its own.
fn is_counted<'t>(code: &Analysis<'t>, key: Node<'t>) -> bool {
    terms(key)
        .filter_map(|it| code.binding(it))
        .any(|it| matches!(it.scope.kind(), Kind::Loop | Kind::ForEach))
}

fn is_checked_at_run_time(cast: Node) -> bool {
    cast.grammar() == "type_assertion_expression"
        || matches!(cast.language(), Language::Java | Language::CSharp) && !cast.has(Flag::Optional)
}

fn is_value(node: Node) -> bool {
    matches!(node.kind(), Kind::Name | Kind::Member | Kind::Index | Kind::Call)
}

fn takes_element(call: Node) -> bool {
    let is_map_lookup = call.is_named("get")
        && (call.language() != Language::Java
            || call.argument(0).is_none_or(|it| it.is(Kind::String)));
    call.is_named(TAKES_ELEMENT) && !is_map_lookup && call.language() != Language::Rust
}

/// The values in a sum, product or range.
fn terms(expression: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut rest = vec![expression];
    std::iter::from_fn(move || {
        loop {
            let node = rest.pop()?.bare();
            if !matches!(node.kind(), Kind::Binary | Kind::Range) {
                return Some(node);
            }
            rest.extend(node.children());
        }
    })
    .take(16)
}

/// The `value, err := f()` that this name comes from.
fn fallible_call<'t>(code: &Analysis<'t>, name: Node<'t>) -> Option<Node<'t>> {
    let [source] = code.reaching(Some(name).filter(|it| it.language() == Language::Go)?)?[..]
    else {
        return None;
    };
    let error = source.target()?.of(Kind::List)?.last_child()?;
    (error.is_named("err _") && error.text() != name.text()).then_some(source)
}

impl<'t> Hazard<'t> {
    /// The test that makes the operation safe; for `a?.b`, the operation itself.
    pub fn protection(self, code: &Analysis<'t>) -> Option<Node<'t>> {
        if self.danger == Danger::Null && self.operation.has(Flag::Optional) {
            return Some(self.operation);
        }
        // Go's `value, ok := x.(T)`.
        let store =
            self.operation.parent().filter(|it| it.target().is_some_and(|it| it.is(Kind::List)));
        if self.danger == Danger::WrongCast && store.is_some() {
            return store;
        }
        code.guards(self.operation)
            .into_iter()
            .find(|guard| self.is_ruled_out_by(code, *guard))
            .map(|guard| guard.test)
    }

    fn is_ruled_out_by(self, code: &Analysis<'t>, guard: Guard<'t>) -> bool {
        let is_subject = |node: Node<'t>| {
            node.bare().same_as(self.subject)
                || !self.subject.is(Kind::Name) && code.resolve(node).same_as(self.subject)
        };
        let is_truthy = guard.holds && is_subject(guard.test);
        let asks =
            |names: &str| guard.test.is_named(names) && about(guard.test).is_some_and(is_subject);
        let bound = |is_wanted: &dyn Fn(Node<'t>) -> bool| match guard.comparison()? {
            (left, op, right) if terms(left).any(is_wanted) => Some((op, right)),
            (left, op, right) => terms(right).any(is_wanted).then_some((op.mirrored(), left)),
        };
        match self.danger {
            Danger::Null | Danger::NullArgument if reaches_through(guard, is_subject) => true,
            Danger::Null | Danger::NullArgument => match guard.null_test() {
                Some((tested, is_null)) => is_subject(tested) && !is_null,
                None if asks(if guard.holds { PRESENCE } else { ABSENCE }) => true,
                None => {
                    guard
                        .presence_test()
                        .is_some_and(|(tested, is_null)| is_subject(tested) && !is_null)
                        && may_be_null(code, self.subject)
                        && (self.danger == Danger::Null || may_be_pointer(code, self.subject))
                }
            },
            Danger::Vacant => asks(if guard.holds { OCCUPANCY } else { VACANCY }),
            Danger::WrongType => self.has_tested_type(guard),
            Danger::WrongCast => {
                guard.holds
                    && guard.test.op() == Op::InstanceOf
                    && guard.test.child(Role::Left).is_some_and(is_subject)
            }
            Danger::TooShort => {
                let is_length =
                    |node: Node<'t>| node.is_named(LENGTHS) && about(node).is_some_and(is_subject);
                let is_blank =
                    |(op, other): (Op, Node)| op == Op::NotEqual && other.plain_text() == Some("");
                let has_least = |(op, other): (Op, Node)| {
                    matches!(op, Op::Greater | Op::GreaterOrEqual | Op::Equal)
                        || op == Op::NotEqual && other.integer() == Some(0)
                };
                let is_at_an_end = || {
                    self.operation
                        .child(Role::Key)
                        .is_none_or(|it| code.resolve(it).integer().is_some())
                };
                asks(if guard.holds { NON_EMPTINESS } else { EMPTINESS })
                    || guard.holds && is_length(guard.test)
                    || is_truthy && self.subject.language() == Language::Python && is_at_an_end()
                    || bound(&is_subject).is_some_and(is_blank)
                    || bound(&is_length).is_some_and(has_least)
            }
            Danger::MissingKey => {
                let is_key = |node: Node| {
                    self.operation.child(Role::Key).is_some_and(|key| key.same_as(node))
                };
                let is_member = matches!(guard.comparison(), Some((key, Op::In, map)) if is_key(key) && is_subject(map));
                let is_entry = |it: Node<'t>| it.same_as(self.operation);
                let is_set = guard.test.is_named(if guard.holds { "isset" } else { "empty" })
                    && guard.test.arguments().any(is_entry);
                let is_listed_key = guard.test.is_named("array_key_exists")
                    && guard.test.argument(0).is_some_and(is_key)
                    && guard.test.argument(1).is_some_and(is_subject);
                is_member
                    || is_set
                    || guard.holds && is_listed_key
                    || guard.holds
                        && asks("ContainsKey contains_key has_key get")
                        && guard.test.argument(0).is_some_and(is_key)
            }
            Danger::Zero => {
                is_truthy
                    || bound(&is_subject).is_some_and(|(op, other)| {
                        matches!(
                            (op, other.integer()),
                            (Op::NotEqual | Op::Greater, Some(0)) | (Op::GreaterOrEqual, Some(1))
                        )
                    })
            }
            Danger::Negative => bound(&is_subject).is_some_and(|(op, other)| {
                matches!(
                    (op, other.integer()),
                    (Op::NotEqual | Op::Greater, Some(-1)) | (Op::GreaterOrEqual, Some(0))
                )
            }),
            Danger::TooLarge => bound(&is_subject).is_some_and(|(op, limit)| {
                matches!(op, Op::Less | Op::LessOrEqual)
                    || op == Op::NotEqual && limit.text().contains("MAX")
            }),
            Danger::PastEnd => {
                let is_character = |node: Node<'t>| {
                    (node.op() == Op::Dereference || node.is(Kind::Index))
                        && node.children().next().is_some_and(is_subject)
                };
                let is_terminator = |(op, other): (Op, Node)| {
                    op == Op::NotEqual && is_listed(other.text(), r"0 '\0'")
                };
                let holds_still = || self.follows_directly(code, guard.test);
                (guard.holds && is_character(guard.test)
                    || bound(&is_character).is_some_and(is_terminator))
                    && holds_still()
            }
            Danger::Failed => guard.null_test().is_some_and(|(error, is_null)| {
                is_null
                    && code
                        .reaching(error)
                        .is_some_and(|sources| sources.iter().any(|it| it.contains(self.subject)))
            }),
        }
    }

    fn follows_directly(self, code: &Analysis<'t>, test: Node<'t>) -> bool {
        crate::analysis::within(code.writes_to(self.subject), test.index()..self.operation.index())
            .is_empty()
    }

    fn has_tested_type(self, guard: Guard<'t>) -> bool {
        let is_dynamic = matches!(
            self.subject.language(),
            Language::Python | Language::JavaScript | Language::Php | Language::Ruby
        );
        // Classes of the project may well share the member.
        let names_builtin = |position: usize| {
            guard
                .test
                .argument(position)
                .is_some_and(|it| it.is_named("str bytes dict list String Hash Array"))
        };
        let tested = match guard.comparison() {
            Some((left, Op::Equal, _)) if left.op() == Op::TypeOf => left.value(),
            None if guard.holds && guard.test.is_named("is_a? kind_of?") && names_builtin(0) => {
                guard.test.receiver()
            }
            None if guard.holds && guard.test.is_named("respond_to? hasattr method_exists") => {
                let mut asked =
                    guard.test.arguments().map(|it| it.text().trim_matches([':', '\'', '"']));
                let is_this_member = asked.any(|it| Some(it) == self.operation.name());
                guard.test.receiver().or(guard.test.argument(0)).filter(|_| is_this_member)
            }
            None if guard.holds && guard.test.is_named("isinstance") && names_builtin(1) => {
                guard.test.argument(0)
            }
            None if guard.holds && guard.test.is_named("isArray isString isFunction is_object") => {
                guard.test.argument(0)
            }
            _ => None,
        };
        is_dynamic && tested.is_some_and(|it| it.same_as(self.subject))
    }
}

/// The `x` of `x.size()`, `x.length` and `len(x)`.
fn about(question: Node<'_>) -> Option<Node<'_>> {
    let is_helper = |it: &Node| it.is_named("string String StringUtils");
    question.receiver().or(question.object()).filter(|it| !is_helper(it)).or(question.argument(0))
}

/// Whether the guard has found something behind `subject?.`.
fn reaches_through<'t>(guard: Guard<'t>, is_subject: impl Fn(Node<'t>) -> bool) -> bool {
    let found = guard.presence_test().filter(|(_, is_null)| !is_null).map(|it| it.0);
    std::iter::successors(found, |it| it.object())
        .any(|it| it.has(Flag::Optional) && it.object().is_some_and(&is_subject))
}

/// In C a bare `if (x)` is as often about a number.
fn may_be_pointer<'t>(code: &Analysis<'t>, subject: Node<'t>) -> bool {
    !subject.language().is_c()
        || code.binding(subject).is_some_and(|it| it.declaration.has(Flag::Pointer))
}

/// Whether a bare `if x` is about null. In Python it is as often about being empty.
fn may_be_null<'t>(code: &Analysis<'t>, subject: Node<'t>) -> bool {
    let gives_none = |source: Node<'t>| {
        let value = source.value().or(source.child(Role::Default));
        let is_lookup = |it: Node| {
            it.is_named("get getenv") && it.argument(1).is_none()
                || it.is_named("match search fullmatch first")
        };
        value.is_some_and(|it| it.is(Kind::Null) || it.is(Kind::Call) && is_lookup(it))
            || source.child(Role::Type).is_some_and(|it| {
                it.text().trim_start_matches("typing.").starts_with("Optional")
                    || it.text().ends_with("None")
            })
    };
    subject.language() != Language::Python
        || code.writes_to(subject).iter().take(16).filter_map(|it| writer(*it)).any(gives_none)
}
