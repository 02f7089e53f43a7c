use std::ops::Range;

use crate::analysis::{within, writer};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "range-past-end",
    severity: Severity::Error,
    summary: "A loop or slice runs one element past the end",
    reason: "The last valid index is the length minus one. Reported only where the counter really \
        indexes the same collection, no test on the way mentions the counter, and the collection \
        does not grow. Serves Rust's ranges and the counting loops of the other languages.",
    in_tests: true,
    bad: &[
        Example::new("sum.rs", "fn sum(items: &[u32]) -> u32 {\n    let mut total = 0;\n    for i in 0..=items.len() {\n        total += items[i];\n    }\n    total\n}\n").fixed("for i in 0..items.len() {"),
        Example::new("a.rs", "fn f(v: &[u8]) { let n = v.len();\nfor i in (0..n + 1).rev() {\nprintln!(\"{}\", v[i]); } }").fixed("for i in (0..n).rev() {"),
        Example::new("a.rs", "fn f(&self) { for i in 0..self.v.len() { g(self.v[i + 1]); } }"),
        Example::new("a.rs", "fn f(v: &[u8]) -> u8 { (0..=v.len()).map(|i| v[i]).sum() }").fixed("fn f(v: &[u8]) -> u8 { (0..v.len()).map(|i| v[i]).sum() }"),
        Example::new("a.rs", "fn f(v: &[u8]) -> &[u8] { &v[1..=v.len()] }").fixed("fn f(v: &[u8]) -> &[u8] { &v[1..v.len()] }"),
        Example::new("a.rs", "fn f(v: &[u8]) -> u8 { v[v.len()] }"),
        Example::new("a.rs", "fn f(v: &[u8]) { let mut i = 0;\nwhile i <= v.len() {\ng(v[i]); i += 1; } }").fixed("while i < v.len() {"),
        Example::new("a.js", "for (let i = 0; i <= a.length; i++) f(a[i].id);").fixed("for (let i = 0; i < a.length; i++) f(a[i].id);"),
        Example::new("a.py", "for i in range(len(a) + 1):\n    f(a[i])\n").fixed("for i in range(len(a)):"),
        Example::new("a.go", "package p\nfunc f(a []int) {\nfor i := 0; i <= len(a); i++ {\ng(a[i]) } }").fixed("for i := 0; i < len(a); i++ {"),
        Example::new("A.java", "class A { void f(List<B> a) {\nfor (int i = 0; i <= a.size(); i++)\ng(a.get(i)); } }").fixed("for (int i = 0; i < a.size(); i++)"),
        Example::new("a.c", "void f(void) { int a[8];\nfor (int i = 0; i <= 8; i++)\na[i] = 0; }").fixed("for (int i = 0; i < 8; i++)"),
    ],
    good: &[
        Example::new("sum.rs", "fn sum(items: &[u32]) -> u32 {\n    let mut total = 0;\n    for i in 0..items.len() {\n        total += items[i];\n    }\n    total\n}\n"),
        Example::new("a.rs", "fn f(v: &[u8]) { for i in 0..=v.len() - 1 { g(v[i]); } }"),
        Example::new("a.rs", "fn f(v: &[u8], w: &[u8]) { for i in 1..=v.len() { g(v[i - 1], &v[..i], v.get(i), w[i]); } }"),
        Example::new("a.rs", "fn f(v: &[u8]) { for i in 0..=v.len() { if i == v.len() { break; } g(v[i]); } }"),
        Example::new("a.rs", "fn f(v: &mut Vec<u8>) { let n = v.len(); v.push(0); for i in 0..=n { g(v[i]); } }"),
        Example::new("a.rs", "fn f(v: &[u8]) { for i in (0..v.len()).step_by(2) { g(v[i + 1]); } }"),
        Example::new("a.js", "a[a.length] = 1; for (let i = 0; i < a.length; i++) f(a[i + 1]);"),
    ],
    check: Check::Node(&[Kind::Index, Kind::Call], check),
    ..Rule::DEFAULT
};

/// The greatest value of a counter is `limit + shift`.
struct Bound<'t> {
    /// The range or condition.
    source: Node<'t>,
    limit: Node<'t>,
    shift: i64,
}

fn check<'t>(code: &Analysis<'t>, access: Node<'t>) -> Option<Report<'t>> {
    let (collection, key) = element_access(access)?;
    let (counter, offset) = if key.is(Kind::Range) { (key, 0) } else { split_offset(key) };
    let bound = match counter.kind() {
        Kind::Range if access.language() == Language::Rust && key.has(Flag::Inclusive) => {
            range_bound(key)?
        }
        Kind::Name => counter_bound(code, counter)?,
        _ => Bound { source: key, limit: counter, shift: 0 },
    };
    let (limit, excess) = split_offset(code.resolve(bound.limit));
    let length = code.resolve(limit);
    if excess.saturating_add(bound.shift).saturating_add(offset) < 0
        || !is_length_of(code, length, collection)
    {
        return None;
    }
    // In these languages reading past the end gives a value that code often counts on.
    let is_lenient = matches!(
        access.language(),
        Language::JavaScript | Language::TypeScript | Language::Php | Language::Ruby
    );
    if is_lenient && (offset != 0 || writer(access).is_some() || !counter.is(Kind::Name)) {
        return None;
    }
    let mentions =
        |test: Node<'t>| test.descendants().any(|it| it.same_as(counter) || it.same_as(length));
    let is_guarded =
        code.guards(access).iter().any(|it| !bound.source.same_as(it.test) && mentions(it.test));
    let is_lent =
        access.parent().is_some_and(|it| it.op() == Op::AddressOf && it.language().is_c());
    if is_guarded || is_lent || may_grow(code, collection, length, access) {
        return None;
    }
    let report =
        Report::at(bound.source).or_at(access).quote("access", access).quote("length", length);
    if bound.source == key {
        return Some(report.variant("direct").fix_if(one_less(&bound)));
    }
    let is_whole_fix = offset == 0 && excess + bound.shift == 0;
    Some(report.quote("index", key).fix_if(one_less(&bound).filter(|_| is_whole_fix)))
}

fn element_access(access: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    match access.kind() {
        Kind::Index => Some((access.object()?, access.child(Role::Key)?)),
        _ if access.language() == Language::Java && access.is_named("get charAt") => {
            Some((access.receiver()?, access.argument(0)?))
        }
        _ => None,
    }
}

/// `n + 1` as `n` and 1.
fn split_offset(node: Node<'_>) -> (Node<'_>, i64) {
    let split =
        node.of(Kind::Binary).and_then(Node::operands).and_then(|(left, right)| match node.op() {
            Op::Add => Some((left, right.integer()?)),
            Op::Subtract => Some((left, right.integer()?.checked_neg()?)),
            _ => None,
        });
    split.unwrap_or((node, 0))
}

fn counter_bound<'t>(code: &Analysis<'t>, counter: Node<'t>) -> Option<Bound<'t>> {
    let source = writer(code.binding(counter)?.declaration)?;
    let range = match source.kind() {
        Kind::ForEach if source.target()?.is(Kind::Name) => source.value(),
        Kind::Parameter => source
            .parent()?
            .passed_to()
            .filter(|it| it.is_named("map for_each forEach each filter any all"))
            .and_then(Node::receiver),
        _ => None,
    };
    if let Some(range) = range {
        let is_only_writer = code.binding(counter)?.writes.len() == 1;
        return range_bound(range).filter(|_| is_only_writer);
    }
    counter.outwards().filter(|it| it.role() == Role::Body).find_map(|body| {
        let repeat = body.parent_as(Kind::Loop, Role::Body)?;
        let test = repeat.condition().filter(|it| matches!(it.op(), Op::Less | Op::LessOrEqual))?;
        let (left, limit) = test.operands()?;
        let by_one = |write: &Node| {
            writer(*write).is_some_and(|it| {
                it.op() == Op::Add && it.value().is_none_or(|step| step.integer() == Some(1))
            })
        };
        let [step] = within(code.writes_to(counter), test.index()..repeat.indices().end) else {
            return None;
        };
        let steps_last = !body.contains(*step) || step.index() > counter.index();
        let shift = if test.op() == Op::Less { -1 } else { 0 };
        (left.same_as(counter) && by_one(step) && steps_last).then_some(Bound {
            source: test,
            limit,
            shift,
        })
    })
}

fn range_bound(range: Node<'_>) -> Option<Bound<'_>> {
    let (limit, shift) = match range.kind() {
        Kind::Range => (range.child(Role::Right)?, if range.has(Flag::Inclusive) { 0 } else { -1 }),
        Kind::Call if range.is_named("rev") => return range_bound(range.receiver()?),
        Kind::Call if range.is_named("range") && range.argument(2).is_none() => {
            (range.arguments().last()?, -1)
        }
        _ => return None,
    };
    Some(Bound { source: range, limit, shift })
}

fn is_length_of<'t>(code: &Analysis<'t>, length: Node<'t>, collection: Node<'t>) -> bool {
    let measured = match length.kind() {
        Kind::Call | Kind::Member if length.is_named("len length size count Length Count") => {
            length.object().or(length.argument(0)).or(length.receiver())
        }
        _ => {
            let declared = code
                .binding(collection)
                .and_then(|it| it.declaration.parent_as(Kind::Declare, Role::Target));
            let size = declared.and_then(|it| it.child(Role::Size));
            return size.is_some_and(|size| code.resolve(size).same_as(length));
        }
    };
    // The key of a map may well be its size, and a C++ string ends in a readable zero.
    let is_direct = !collection
        .parent()
        .and_then(|it| it.child(Role::Key))
        .is_some_and(|key| key.contains(length));
    let is_sequence = collection.language() != Language::Cpp
        && (is_direct || collection.parent().and_then(writer).is_none());
    is_sequence && measured.is_some_and(|measured| code.same_place(measured.bare(), collection))
}

fn may_grow<'t>(
    code: &Analysis<'t>,
    collection: Node<'t>,
    length: Node<'t>,
    access: Node<'t>,
) -> bool {
    let between = length.index().min(access.index())..access.index();
    let mentions = within(code.mentions(collection.name().unwrap_or_default()), between);
    let grows = |mention: &Node| {
        let place = mention.place();
        place
            .method_call()
            .is_some_and(|call| call.is_named("push append add Add insert extend resize"))
    };
    length.is(Kind::Call) && !code.is_unchanged(collection, length, access)
        || mentions.iter().take(64).any(grows)
}

fn one_less(bound: &Bound) -> Option<(Range<usize>, &'static str)> {
    let (base, excess) = split_offset(bound.limit);
    match bound.source.operator() {
        _ if excess == 1 => Some((base.span().end..bound.limit.span().end, "")),
        "..=" => Some((bound.source.operator_span(), "..")),
        "<=" => Some((bound.source.operator_span(), "<")),
        _ => None,
    }
}
