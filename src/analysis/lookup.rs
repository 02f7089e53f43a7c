//! Questions by name and line, for readers that hold no node.

use std::ops::Range;

use super::{Analysis, writer};
use crate::syntax::{Kind, Node, Role, is_listed};

/// A longer declaration is shown by its first lines.
const LONGEST_DECLARATION: u32 = 6;

impl<'t> Analysis<'t> {
    /// Whether the file or the language gives this name a meaning on that line.
    pub fn is_bound(&self, name: &str, line: u32) -> bool {
        let at = self.identifiers_on(line).last().unwrap_or(self.tree.root());
        spellings(name).iter().any(|name| {
            let is_member = |mention: &Node| !mention.is(Kind::Name) && writer(*mention).is_some();
            is_listed(name, self.tree.traits().builtins)
                || self.binding_at(name, at).is_some()
                || self
                    .mentions(name)
                    .iter()
                    .any(|it| is_member(it) || it.line() == line && self.binding(*it).is_some())
        })
    }

    /// Whether anything reads the name that this line mentions.
    pub fn is_used(&self, name: &str, line: u32) -> bool {
        spellings(name).iter().any(|name| {
            let mentions = self.mentions(name);
            let here = mentions.iter().find(|mention| mention.line() == line);
            match here.and_then(|it| self.binding(*it)).filter(|it| it.is_local()) {
                Some(binding) => !binding.reads.is_empty(),
                None => mentions.iter().any(|mention| writer(*mention).is_none()),
            }
        })
    }

    /// The lines that declare the names on this line, in order; of a function or class, its head.
    pub fn declarations_used(&self, line: u32) -> Vec<Range<u32>> {
        let declaration = |name: Node<'t>| match self.binding(name) {
            Some(binding) => writer(binding.declaration),
            None => self
                .mentions(name.text())
                .iter()
                .find_map(|it| writer(*it).filter(|_| !it.is(Kind::Name))),
        };
        let mut heads: Vec<_> =
            self.identifiers_on(line).filter_map(declaration).map(head).collect();
        heads.retain(|head| !head.contains(&line));
        heads.sort_by_key(|head| (head.start, head.end));
        heads.dedup();
        heads
    }

    fn identifiers_on(&self, line: u32) -> impl Iterator<Item = Node<'t>> {
        let bytes = self.tree.text().line_range(line);
        let is_identifier =
            |node: &Node| matches!(node.kind(), Kind::Name | Kind::Word | Kind::Type);
        self.tree
            .nodes()
            .filter(is_identifier)
            .filter(move |node| bytes.contains(&node.span().start))
    }
}

/// PHP's names have a `$` and the shell's do not, however a reader writes them.
fn spellings(name: &str) -> [String; 2] {
    let plain = name.trim_start_matches('$');
    [plain.to_owned(), format!("${plain}")]
}

fn head(declaration: Node) -> Range<u32> {
    let start = declaration.child(Role::Name).unwrap_or(declaration).line();
    let before_body = declaration.body().and_then(Node::previous_sibling);
    start
        ..before_body
            .unwrap_or(declaration)
            .lines()
            .end
            .clamp(start + 1, start + LONGEST_DECLARATION)
}
