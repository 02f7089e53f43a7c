//! The uses of a value that fail when it is null.

use crate::analysis::within;
use crate::checks::prelude::*;

/// Mentions of one name that are looked at on either side of a node.
const NEAR: usize = 24;

/// Methods that Ruby's `nil` has, or commonly gets.
const ON_NIL: &str = "nil? to_s to_a to_i to_h to_f inspect class is_a? kind_of? respond_to? blank? present? presence try dup frozen? to_json hash tap then";

/// Members that JavaScript's `""` and `0` have, although they are false like null.
const ON_FALSY: &str = "length trim toString toLowerCase toUpperCase split replace slice substring \
    startsWith endsWith includes indexOf match charAt charCodeAt toFixed";

/// Whether a value that is accessed so must be an object, so that being false means being null.
pub(super) fn needs_object(access: Node) -> bool {
    !access.language().is_script() || access.is(Kind::Member) && !access.is_named(ON_FALSY)
}

/// The expression that follows this value, if it would fail on null.
pub(super) fn dereference(value: Node<'_>) -> Option<Node<'_>> {
    let access = value.parent().filter(|it| !it.has(Flag::Optional))?;
    let is_called = access.role() == Role::Callee;
    let fails = match (access.kind(), value.role(), value.language()) {
        (Kind::Unary, ..) => access.op() == Op::Dereference,
        (Kind::Member, Role::Object, Language::C | Language::Cpp) => access.op() == Op::Dereference,
        // A Go method may expect a nil receiver, and a C# extension method too.
        (Kind::Member, Role::Object, Language::Go) => !is_called || access.is_named("Error"),
        (Kind::Member, Role::Object, Language::CSharp) => {
            !is_called && !access.is_named("HasValue") || access.is_named("Dispose Add Trim Close")
        }
        (Kind::Member, Role::Object, Language::Ruby) => !access.is_named(ON_NIL),
        (Kind::Member, Role::Object, _) => {
            !access.is_named("__class__") && access.grammar() != "scoped_property_access_expression"
        }
        (Kind::Index, Role::Object, language) => !matches!(language, Language::Go | Language::Php),
        _ => false,
    };
    let is_unevaluated = |it: Node| {
        it.op() == Op::TypeOf && it.language().is_c()
            || it.op() == Op::AddressOf && it.language().is_c()
            || it.is(Kind::Call) && it.is_named("isset empty nameof")
            || it.op() == Op::Coalesce && it.language() == Language::Php
    };
    (fails && !access.outwards().take(6).any(is_unevaluated)).then_some(access)
}

/// The same place where it is next mentioned, nearest first.
pub(super) fn later<'t>(
    code: &Analysis<'t>,
    place: Node<'t>,
    from: Node<'t>,
    until: Node<'t>,
) -> Vec<Node<'t>> {
    let mentions = within(
        code.mentions(place.name().unwrap_or_default()),
        from.indices().end..until.indices().end,
    );
    same_places(code, place, mentions.iter().take(NEAR))
}

/// The same place where it was last mentioned, nearest first.
pub(super) fn earlier<'t>(code: &Analysis<'t>, place: Node<'t>) -> Vec<Node<'t>> {
    let start = place.outwards().last().map_or(0, Node::index);
    let mentions = within(code.mentions(place.name().unwrap_or_default()), start..place.index());
    same_places(code, place, mentions.iter().rev().take(NEAR))
}

fn same_places<'a, 't: 'a>(
    code: &Analysis<'t>,
    place: Node<'t>,
    mentions: impl Iterator<Item = &'a Node<'t>>,
) -> Vec<Node<'t>> {
    let function = place.enclosing(Kind::Function);
    let places = mentions.map(|it| it.place());
    places
        .filter(|it| code.same_place(*it, place) && it.enclosing(Kind::Function) == function)
        .collect()
}

/// Whether a call between the two could give the place another value: any call, unless it is a
/// local variable that nothing else can reach.
pub(super) fn may_change<'t>(
    code: &Analysis<'t>,
    place: Node<'t>,
    from: Node<'t>,
    to: Node<'t>,
) -> bool {
    let is_private = code.binding(place).is_some_and(|it| it.is_local() && !it.escapes);
    let takes_references = matches!(place.language(), Language::C | Language::Cpp | Language::Php);
    let between = code.tree.nodes_in(from.indices().end..to.index()).take(2000);
    let mut calls = between.filter(|it| {
        matches!(it.kind(), Kind::Call | Kind::Await | Kind::Yield | Kind::Label)
            && !it.contains(to)
    });
    !code.is_unchanged(place, from, to)
        || calls.any(|call| {
            !is_private
                || call.is(Kind::Label)
                || takes_references && call.arguments().any(|it| it.same_as(place))
        })
}
