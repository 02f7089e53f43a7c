//! Whether a value is fixed by the source, so that no input can steer it.

use super::Analysis;
use crate::syntax::{Flag, Kind, Language, Node, Role};

/// Nodes looked at for one question; past that the value counts as not constant.
const BUDGET: usize = 400;

/// Calls that only rearrange their receiver and arguments.
const PURE: &str = "join Join implode joinToString format Format Sprintf sprintf repeat Repeat \
    str_repeat trim strip Trim TrimSuffix TrimRight rtrim rstrip lower upper toLowerCase toUpperCase \
    to_string to_owned as_str toString ToString to_s str String from into keys values items sorted \
    list tuple concat freeze of asList listOf arrayOf squish trimIndent trimMargin dedent";

impl<'t> Analysis<'t> {
    /// True for literals, names in capitals, and what is made of or chosen among those.
    pub fn is_constant(&self, node: Node<'t>) -> bool {
        self.is_made_of(node, &|_| false)
    }

    /// Like [`Self::is_constant`], but expressions that `is_harmless` accepts count as constants.
    pub fn is_made_of(&self, node: Node<'t>, is_harmless: &dyn Fn(Node<'t>) -> bool) -> bool {
        let (mut seen, mut rest) = (Vec::new(), vec![node]);
        while let Some(node) = rest.pop() {
            if node.is_literal() || seen.contains(&node) || is_harmless(node) {
                continue;
            }
            seen.push(node);
            match self.ingredients(node) {
                Some(parts) if seen.len() + parts.len() < BUDGET => rest.extend(parts),
                _ => return false,
            }
        }
        true
    }

    /// The expressions that decide this one's value. None when something unknown does.
    fn ingredients(&self, node: Node<'t>) -> Option<Vec<Node<'t>>> {
        let parts = |skipped: &[Role]| {
            node.children().filter(|it| !skipped.contains(&it.role())).take(BUDGET).collect()
        };
        match node.kind() {
            Kind::Name => self.sources_of(node),
            Kind::Member if node.name().is_some_and(is_capitals) => Some(Vec::new()),
            Kind::Member | Kind::Index => Some(vec![node.object()?]),
            Kind::Word => (node.role() == Role::Key
                || node.text().starts_with(':')
                || is_capitals(node.text()))
            .then(Vec::new),
            Kind::Ternary | Kind::If => Some(parts(&[Role::Condition])),
            Kind::Switch => Some(node.all(Role::Case).filter_map(Node::body).collect()),
            Kind::Block => Some(node.last_child().into_iter().collect()),
            Kind::Return | Kind::Throw => Some(Vec::new()),
            Kind::String
            | Kind::Binary
            | Kind::Unary
            | Kind::Cast
            | Kind::List
            | Kind::Map
            | Kind::Pair
            | Kind::Range
            | Kind::Spread
            | Kind::Expansion => Some(parts(&[Role::Type, Role::Size])),
            Kind::Comprehension => Some(vec![node.value()?]),
            Kind::Call if node.is_named(PURE) => {
                let is_library = |it: &Node<'t>| {
                    it.is_named("strings fmt String string Arrays List Object textwrap")
                };
                Some(
                    node.receiver()
                        .filter(|it| !is_library(it))
                        .into_iter()
                        .chain(node.arguments())
                        .collect(),
                )
            }
            _ => None,
        }
    }

    fn sources_of(&self, name: Node<'t>) -> Option<Vec<Node<'t>>> {
        let binding = self.binding(name);
        let is_outer = binding.is_none_or(|it| !it.is_local());
        let is_shell = self.tree.language() == Language::Shell;
        if is_outer && !is_shell && is_capitals(name.text()) {
            return Some(Vec::new());
        }
        let binding = binding.filter(|it| !it.escapes || !it.is_local())?;
        let is_field =
            binding.scope.is(Kind::Class) && !binding.declaration.parent()?.has(Flag::Constant);
        let sources = self.reaching(name).filter(|it| !it.is_empty() && !is_field)?;
        let value = |source: Node<'t>| match source.kind() {
            Kind::Assign if source.value().is_none() => source.target(),
            Kind::Declare | Kind::Assign | Kind::ForEach => source.value(),
            _ => None,
        };
        let added = self.additions(name)?;
        sources.into_iter().map(value).chain(added.into_iter().map(Some)).collect()
    }

    /// What is put into the collection or string builder of this name. None when that is too much.
    pub fn additions(&self, name: Node<'t>) -> Option<Vec<Node<'t>>> {
        let reads = &self.binding(name)?.reads;
        let mut added = Vec::new();
        for &read in reads.iter().take(BUDGET) {
            let mut holder = read;
            while let Some(call) = holder.method_call().filter(|call| call.is_named(ADDERS)) {
                added.extend(call.arguments());
                holder = call;
            }
            let element = read.parent_as(Kind::Index, Role::Object);
            added.extend(element.and_then(|it| it.parent_as(Kind::Assign, Role::Target)?.value()));
            let shovel =
                read.parent_as(Kind::Binary, Role::Left).filter(|it| it.operator() == "<<");
            added.extend(shovel.and_then(|it| it.child(Role::Right)));
        }
        (reads.len() <= BUDGET).then_some(added)
    }
}

const ADDERS: &str = "append Append AppendLine push push_str push_back add Add addAll AddRange extend \
    insert unshift put update WriteString";

/// `MAX_SIZE`, as constants are named nearly everywhere. PHP's `$_GET` is none.
fn is_capitals(name: &str) -> bool {
    name.len() > 1
        && name.contains(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        && !matches!(name, "GET" | "POST" | "COOKIES" | "META" | "FILES" | "ARGV" | "ENV")
}
