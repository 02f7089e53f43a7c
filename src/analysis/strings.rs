//! A built string as the literal text and the values that it is put together from.

use std::collections::HashSet;

use super::Analysis;
use crate::syntax::{Kind, Node, Op};

/// How often a variable may be replaced by its value while one string is taken apart.
const MOST_SUBSTITUTIONS: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece<'t> {
    /// With escapes as written.
    Text(String),
    Value(Node<'t>),
    /// A value that a format writes as a number, as `%d` does.
    Number(Node<'t>),
}

impl<'t> Analysis<'t> {
    /// Takes apart interpolation, `+` and formatting. Anything else is one `Value`.
    pub fn pieces(&self, node: Node<'t>) -> Vec<Piece<'t>> {
        self.take_apart(node, 0)
    }

    /// Like [`Self::pieces`], and goes on through variables that hold one known string.
    pub fn pieces_through_variables(&self, node: Node<'t>) -> Vec<Piece<'t>> {
        self.take_apart(node, MOST_SUBSTITUTIONS)
    }

    /// Whether this node is where a string is put together, and no part of a larger one.
    pub fn builds_string(&self, node: Node<'t>) -> bool {
        let builds = |node: Node<'t>| match node.kind() {
            Kind::String => true,
            Kind::Binary if node.op() == Op::Add => true,
            _ => self.format(node).is_some(),
        };
        let parent = node
            .parent()
            .map(|it| if it.is(Kind::Member) { it.parent().unwrap_or(it) } else { it });
        builds(node) && !parent.is_some_and(builds)
    }

    fn take_apart(&self, node: Node<'t>, mut substitutions: usize) -> Vec<Piece<'t>> {
        let (mut pieces, mut rest) = (Vec::new(), vec![Piece::Value(node)]);
        while let Some(piece) = rest.pop() {
            let parts = match piece {
                Piece::Value(node) => self.parts_of(node, &mut substitutions),
                _ => None,
            };
            match (parts, piece, pieces.last_mut()) {
                (Some(parts), ..) => rest.extend(parts.into_iter().rev()),
                (None, Piece::Text(more), Some(Piece::Text(text))) => text.push_str(&more),
                (None, piece, _) => pieces.push(piece),
            }
        }
        pieces
    }

    fn parts_of(&self, node: Node<'t>, substitutions: &mut usize) -> Option<Vec<Piece<'t>>> {
        let node = node.bare();
        match node.kind() {
            Kind::Text => Some(vec![Piece::Text(node.text().to_owned())]),
            Kind::String => Some(node.children().map(Piece::Value).collect()),
            Kind::Binary if node.op() == Op::Add => {
                Some(node.children().map(Piece::Value).collect())
            }
            Kind::Call
                if node.is_named("to_string to_owned") && node.receiver()?.is(Kind::String) =>
            {
                Some(vec![Piece::Value(node.receiver()?)])
            }
            Kind::Name if *substitutions > 0 => {
                let value = self.value(node)?.bare();
                *substitutions -= 1;
                (value.is(Kind::Name) || self.builds_string(value))
                    .then(|| vec![Piece::Value(value)])
            }
            _ => self.filled_format(node),
        }
    }

    fn filled_format(&self, node: Node<'t>) -> Option<Vec<Piece<'t>>> {
        let format = self.format(node)?;
        // Only a literal may stand in for the template: anything else could lead back here.
        let is_literal = |it: &Node| it.chain(Op::Add).iter().all(|part| part.is_literal());
        let template =
            Some(self.resolve(format.template)).filter(is_literal).unwrap_or(format.template);
        let parts = template.chain(Op::Add).into_iter().flat_map(|part| match part.literal() {
            Some(text) => vec![Piece::Text(text)],
            None if part.is(Kind::String) => part
                .children()
                .map(|it| it.literal().map_or(Piece::Value(it), Piece::Text))
                .collect(),
            None => vec![Piece::Value(part)],
        });
        let (mut pieces, mut next, mut used) = (Vec::new(), 0, HashSet::new());
        for part in parts {
            let Piece::Text(text) = part else {
                pieces.push(part);
                continue;
            };
            let mut done = 0;
            for hole in format.style.holes(&text, &mut next) {
                pieces.push(Piece::Text(
                    text.get(done..hole.span.start).unwrap_or_default().to_owned(),
                ));
                done = hole.span.end;
                // `"%s %s" % pair` and `.format(**row)` have one argument for all their holes.
                let value = format.argument(&hole.slot).or(format.arguments.last().copied());
                // A format inside a format could be repeated at each level, so only its first use counts.
                let value = value.filter(|it| it.is_leaf() || used.insert(*it));
                let kind = if "diufFeEgGxXot".contains(hole.conversion) {
                    Piece::Number
                } else {
                    Piece::Value
                };
                pieces.extend(value.map(kind));
            }
            pieces.push(Piece::Text(text[done..].to_owned()));
        }
        Some(pieces)
    }
}
