//! Follows a value back from where it is used to where it came from, within one file.
//!
//! It goes only through what is known to keep the text: any other call may be a sanitiser. A value
//! that was tested on the way counts as validated.

use std::collections::HashSet;

use super::sources::is_remote;
use crate::analysis::{Guard, Piece, within};
use crate::checks::prelude::*;

const MOST_STEPS: usize = 200;
const MOST_MENTIONS: usize = 64;

/// Calls whose result holds the text of their receiver and arguments.
const KEEPING: &str = "str String string bytes toString ToString to_s to_string to_owned as_str as_ref clone \
    into_inner unwrap unwrap_or_default expect valueOf strip lstrip rstrip trim Trim TrimSpace TrimPrefix \
    lower upper toLowerCase toUpperCase ToLower ToUpper downcase split Split slice substring substr Substring \
    concat append join Join implode resolve normalize normpath abspath realpath Clean Combine expand_path \
    of from Path PathBuf File file read ReadAll getBytes encode decode decode64 b64decode urlsafe_b64decode \
    base64_decode atob FromBase64String unquote unquote_plus urldecode decodeURI decodeURIComponent parse loads \
    json_decode json URL URLSearchParams BytesIO StringIO MemoryStream ByteArrayInputStream ObjectInputStream \
    BufferedInputStream XMLDecoder new";

/// Calls that give a part of their receiver.
const SELECTING: &str = "get Get getlist fetch first pop dig";

/// Members that the server fills, or that are numbers.
const HARMLESS: &str =
    "length size Length Size count tmp_name tempfile tempFilePath status status_code";

/// Tests that say nothing of what a value holds.
const SHALLOW_TESTS: &str = "isset empty exists Exists exist? existsSync file_exists isfile is_file isFile \
    Stat len isEmpty is_empty empty? blank? present? nil? IsNullOrEmpty IsNullOrWhiteSpace isBlank";

const VALIDATING: &[&str] =
    &["valid", "check", "assert", "ensure", "verify", "saniti", "safe", "allow", "match"];

#[derive(Clone, Copy)]
pub(super) struct Origin<'t> {
    /// A remote value as the code spells it, or a function's parameter.
    pub node: Node<'t>,
    pub is_remote: bool,
}

impl<'t> Origin<'t> {
    pub fn shown(self) -> Node<'t> {
        self.node.of(Kind::Parameter).and_then(Node::target).unwrap_or(self.node)
    }

    pub fn report(self, sink: Node<'t>) -> Report<'t> {
        Report::at(sink).or_at(self.node).quote("value", self.shown())
    }
}

/// A report at `sink` if something from the network is part of one of the values.
pub(super) fn report_remote<'t>(
    code: &Analysis<'t>,
    sink: Node<'t>,
    values: impl IntoIterator<Item = Node<'t>>,
) -> Option<Report<'t>> {
    values
        .into_iter()
        .flat_map(|it| origins(code, it))
        .find(|it| it.is_remote)
        .map(|it| it.report(sink))
}

pub(super) fn origins<'t>(code: &Analysis<'t>, value: Node<'t>) -> Vec<Origin<'t>> {
    // Each part comes with the whole `a.b[c]` that it begins.
    let (mut rest, mut seen, mut origins) = (vec![(value, value)], HashSet::new(), Vec::new());
    while let Some((node, whole)) = rest.pop().filter(|_| seen.len() < MOST_STEPS) {
        if !seen.insert(node) || node == whole && is_validated(code, node, value) {
            continue;
        }
        let is_remote = is_remote(node);
        if is_remote || node.is(Kind::Parameter) {
            origins.push(Origin { node: whole, is_remote });
            continue;
        }
        for part in parts(code, node).into_iter().take(MOST_STEPS).rev() {
            let begins = node.contains(part) && matches!(part.role(), Role::Object | Role::Callee);
            rest.push((part, if begins { whole } else { part }));
        }
    }
    origins
}

fn parts<'t>(code: &Analysis<'t>, node: Node<'t>) -> Vec<Node<'t>> {
    if code.format(node).is_some() {
        let value = |piece| if let Piece::Value(value) = piece { Some(value) } else { None };
        return code.pieces(node).into_iter().filter_map(value).collect();
    }
    let key = || node.child(Role::Key).and_then(Node::plain_text).unwrap_or_default();
    match (node.kind(), node.op()) {
        (Kind::Name, _) => values_of(code, node),
        (Kind::Member, _) if node.is_named(HARMLESS) => Vec::new(),
        (Kind::Index, _) if is_listed(key(), HARMLESS) => Vec::new(),
        (Kind::Member | Kind::Index, _) => Vec::from_iter(node.object()),
        (Kind::Cast, _)
            if node.child(Role::Type).is_some_and(|it| it.is_named("int float bool number")) =>
        {
            Vec::new()
        }
        (Kind::Cast | Kind::Await | Kind::Spread, _) => Vec::from_iter(node.value()),
        (Kind::Unary, Op::AddressOf | Op::Dereference | Op::AssertNotNull | Op::Propagate) => {
            Vec::from_iter(node.value())
        }
        (Kind::String | Kind::List, _) | (Kind::Binary, Op::Add | Op::Or | Op::Coalesce) => {
            node.children().collect()
        }
        (Kind::Binary, Op::Divide) if node.operator() == "/" && joins_paths(code, node) => {
            node.children().collect()
        }
        (Kind::Ternary, _) => node.children().filter(|it| it.role() != Role::Condition).collect(),
        (Kind::Call, _) if node.callee().is_some_and(is_remote) => Vec::from_iter(node.callee()),
        (Kind::Call, _)
            if node.has_path("Paths.get") || node.is_named(KEEPING) && !converts(node) =>
        {
            node.callee()
                .and_then(|it| it.of(Kind::Member))
                .into_iter()
                .chain(node.arguments())
                .collect()
        }
        // Ruby reads a member by calling it.
        (Kind::Call, _) if node.is_named(SELECTING) || node.is_named("original_filename") => {
            Vec::from_iter(node.callee())
        }
        _ => Vec::new(),
    }
}

/// Python's `folder / name`; with a number on either side it divides.
fn joins_paths<'t>(code: &Analysis<'t>, division: Node<'t>) -> bool {
    !division.children().any(|side| code.resolve(side).is(Kind::Number))
}

/// `parse`, `new` and their like keep text only for some receivers.
fn converts(call: Node) -> bool {
    let keepers = "JSON url querystring qs Buffer Path PathBuf Pathname String StringIO";
    call.is_named("parse new of from valueOf")
        && !call.receiver().is_some_and(|it| it.is_named(keepers))
}

fn values_of<'t>(code: &Analysis<'t>, name: Node<'t>) -> Vec<Node<'t>> {
    let writers = code.reaching(name).unwrap_or_default();
    let value = |writer: Node<'t>| match writer.kind() {
        Kind::Parameter => Some(writer),
        Kind::Declare | Kind::Assign | Kind::ForEach => {
            let value = writer.value()?;
            let targets = writer.target().filter(|it| it.is(Kind::List) && value.is(Kind::List));
            let position =
                targets.and_then(|list| list.children().position(|it| it.text() == name.text()));
            position.map_or(Some(value), |position| value.children().nth(position))
        }
        _ => None,
    };
    writers.into_iter().filter_map(value).collect()
}

/// Whether the function looks into this value, or into one made from it, before `sink`.
fn is_validated<'t>(code: &Analysis<'t>, value: Node<'t>, sink: Node<'t>) -> bool {
    let derived = |mention: Node<'t>| {
        let statement = mention.statement();
        let target = statement
            .target()
            .filter(|_| matches!(statement.kind(), Kind::Declare | Kind::Assign))?;
        if target.is(Kind::List) { target.children().next() } else { Some(target) }
    };
    let is_tested = |mention: Node<'t>| {
        is_inspected(mention) || {
            derived(mention).is_some_and(|it| earlier_mentions(code, it, sink).any(is_inspected))
        }
    };
    matches!(value.kind(), Kind::Name | Kind::Member | Kind::Index | Kind::Call)
        && earlier_mentions(code, value, sink).any(is_tested)
}

fn earlier_mentions<'a, 't>(
    code: &'a Analysis<'t>,
    value: Node<'t>,
    sink: Node<'t>,
) -> impl Iterator<Item = Node<'t>> + 'a {
    let function = value.enclosing(Kind::Function).unwrap_or(value.tree().root());
    let names = within(code.mentions(value.base().text()), function.index()..sink.index());
    let depth = value.base().ancestors().take_while(move |it| value.contains(*it)).count();
    let whole = move |name: &Node<'t>| std::iter::once(*name).chain(name.ancestors()).nth(depth);
    names.iter().rev().take(MOST_MENTIONS).filter_map(whole).filter(move |it| it.same_as(value))
}

fn is_inspected(mention: Node) -> bool {
    let is_validator = |call: Node| {
        let name = call.name().unwrap_or_default().to_ascii_lowercase();
        VALIDATING.iter().any(|word| name.contains(word))
    };
    let mut around = mention.outwards().take_while(|it| !it.is(Kind::Block));
    let is_test = |it: &Node| {
        it.role() == Role::Condition || it.parent_as(Kind::Switch, Role::Value).is_some()
    };
    let decides = |it: Node| {
        is_test(&it) || it.role() == Role::Init || it.is_statement() && it.op().is_logical()
    };
    mention.passed_to().or(mention.method_call()).is_some_and(is_validator)
        || around.any(decides) && !is_shallow(mention)
}

fn is_shallow(mention: Node) -> bool {
    let Some(parent) = mention.parent() else { return true };
    let compared = Guard { test: parent, holds: true }.comparison();
    let is_blank = |it: Node| it.is(Kind::Null) || it.plain_text() == Some("");
    mention.role() == Role::Target
        || mention.role() == Role::Condition
        || matches!(parent.op(), Op::Not | Op::And | Op::Or | Op::TypeOf)
        || compared.is_some_and(|(_, _, other)| is_blank(other))
        || mention
            .passed_to()
            .or(mention.method_call())
            .is_some_and(|call| call.is_named(SHALLOW_TESTS))
}
