//! Which writes reach a read, within one function.

use super::{Analysis, within, writer};
use crate::syntax::{Kind, Node, Op, Role};

/// With more candidates than this, the answer is "unknown".
const MOST_WRITES: usize = 48;
const LONGEST_ALIAS_CHAIN: usize = 8;

impl<'t> Analysis<'t> {
    /// The writers (see [`writer`]) whose value this name may have here, in order. None when the
    /// file does not tell.
    pub fn reaching(&self, name: Node<'t>) -> Option<Vec<Node<'t>>> {
        let binding = self.binding(name)?;
        let function = name.enclosing(Kind::Function);
        let is_nested = function.is_some_and(|function| !function.contains(binding.scope));
        if is_nested || binding.escapes {
            let all = binding.writes.iter().filter_map(|write| writer(*write));
            return (binding.writes.len() <= MOST_WRITES).then(|| all.collect());
        }
        let (mut found, mut since) = (Vec::new(), binding.scope);
        let earlier = within(&binding.writes, 0..name.index());
        for (count, &write) in earlier.iter().rev().enumerate() {
            let source = writer(write)?;
            if count == MOST_WRITES {
                return None;
            }
            let is_pending =
                matches!(source.kind(), Kind::Assign | Kind::Declare) && source.contains(name);
            if is_pending || self.cannot_reach(source, name) {
                continue;
            }
            found.push(source);
            if source.op() == Op::None && dominates(source, name) {
                since = source;
                break;
            }
        }
        found.reverse();
        if let Some(outer) = repeating(name, since) {
            let later = within(&binding.writes, outer.indices());
            if later.len() > MOST_WRITES {
                return None;
            }
            let later: Vec<_> = later
                .iter()
                .filter_map(|it| writer(*it))
                .filter(|it| !found.contains(it))
                .collect();
            found.extend(later);
        }
        Some(found)
    }

    /// The one expression that this name stands for here.
    pub fn value(&self, name: Node<'t>) -> Option<Node<'t>> {
        let [source] = self.reaching(name)?[..] else { return None };
        let is_plain = matches!(source.kind(), Kind::Declare | Kind::Assign)
            && source.op() == Op::None
            && source.target()?.is(Kind::Name);
        source.value().filter(|_| is_plain && self.binding(name).is_some_and(|it| !it.escapes))
    }

    /// The expression behind casts and variables, as far as it is certain.
    pub fn resolve(&self, node: Node<'t>) -> Node<'t> {
        let aliases =
            std::iter::successors(Some(node.bare()), |node| Some(self.value(*node)?.bare()));
        aliases.take(LONGEST_ALIAS_CHAIN).last().unwrap_or(node)
    }

    /// Where this place, spelled the same, is assigned, declared or lent out with `&`, in order.
    pub fn writes_to(&self, place: Node<'t>) -> &[Node<'t>] {
        let writes = self.writes.get_or_init(|| {
            self.index(|node| {
                let is_place =
                    matches!(node.kind(), Kind::Name | Kind::Member | Kind::Index | Kind::Unary);
                let is_lent = || node.parent().is_some_and(|parent| parent.op() == Op::AddressOf);
                (is_place && (writer(node).is_some() || is_lent())).then(|| node.shape())
            })
        });
        writes.get(&place.shape()).map_or(&[], Vec::as_slice)
    }

    /// Whether nothing that `expression` mentions is written after `from` and before `to`. What
    /// calls do on the way is not known.
    pub fn is_unchanged(&self, expression: Node<'t>, from: Node<'t>, to: Node<'t>) -> bool {
        let end = repeating(to, from).map_or(to.index(), |outer| outer.indices().end);
        expression.descendants().all(|part| {
            let writes = within(self.writes_to(part), from.indices().end..end);
            // In `x = f(x)` the write is spelled first and happens last.
            let is_pending = |write: &Node<'t>| {
                end == to.index()
                    && writer(*write).is_some_and(|it| it.is(Kind::Assign) && it.contains(to))
            };
            writes.iter().all(is_pending)
        })
    }

    /// Whether `from` lies in a branch that excludes `to`, or that returns before it.
    fn cannot_reach(&self, from: Node<'t>, to: Node<'t>) -> bool {
        from.outwards().take_while(|node| !node.contains(to)).any(|node| {
            let is_other_branch = node.role() == Role::Then
                && node.next_sibling().is_some_and(|it| it.role() == Role::Else && it.contains(to));
            let returns = node.role() != Role::Body
                && node.is(Kind::Block)
                && node.last_child().is_some_and(|it| it.is(Kind::Return));
            is_other_branch || returns
        })
    }
}

/// Whether every way to `to` leads through `from`, which comes first. Jumps are not considered.
pub(super) fn dominates(from: Node, to: Node) -> bool {
    from.outwards().take_while(|node| !node.contains(to)).all(|node| {
        let Some(parent) = node.parent() else { return true };
        match (parent.kind(), node.role()) {
            (Kind::With, _) => true,
            (Kind::IfDefined, _) => parent.contains(to),
            (Kind::Binary, Role::Right) => !parent.op().is_logical() && parent.op() != Op::Coalesce,
            (_, Role::Then | Role::Else | Role::Body | Role::Case | Role::Catch | Role::Update) => {
                false
            }
            _ => true,
        }
    }) && (!matches!(from.kind(), Kind::ForEach | Kind::Catch | Kind::Case) || from.contains(to))
}

/// The outermost loop that runs `node` again without passing `since`.
fn repeating<'t>(node: Node<'t>, since: Node<'t>) -> Option<Node<'t>> {
    let outer = node.outwards().take_while(|outer| !outer.contains(since));
    outer.filter(|outer| matches!(outer.kind(), Kind::Loop | Kind::ForEach)).last()
}
