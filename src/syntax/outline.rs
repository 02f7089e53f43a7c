//! A file by its definitions and statements, and a change by the definitions that it touches.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Flag, Kind, Language, Node, Parsed, Role, Tree};
use crate::change::{ChangeKind, FileChange};
use crate::finding::{Message, Side};

/// Names listed for each verb before the rest are only counted.
const NAMES_SHOWN: usize = 3;
/// A longer name speaks for itself, and with its class it would burst a table.
const LONGEST_WITH_OWNER: usize = 24;

/// A named function or class.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    pub is_function: bool,
    pub lines: Range<u32>,
}

/// A line on which a statement or definition begins, and how many others enclose it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Boundary {
    pub line: u32,
    pub depth: u32,
}

impl<'t> Node<'t> {
    /// The name of a function or class: its own, or that of the place it is assigned to.
    pub fn defined_name(self) -> Option<&'t str> {
        if !matches!(self.kind(), Kind::Function | Kind::Class) {
            return None;
        }
        self.name().or_else(|| {
            let holder = self.parent().filter(|_| self.role() == Role::Value)?;
            holder.target().unwrap_or(holder).name()
        })
    }
}

impl Tree {
    /// In source order, so an inner definition follows the one around it.
    pub fn definitions(&self) -> Vec<Definition> {
        let definition = |node: Node| {
            let name = node.defined_name().filter(|_| node.body().is_some())?.to_owned();
            Some(Definition { name, is_function: node.is(Kind::Function), lines: node.lines() })
        };
        self.nodes().filter_map(definition).collect()
    }

    /// In source order, one a line.
    pub fn boundaries(&self) -> Vec<Boundary> {
        let mut depths = vec![0; self.nodes().len()];
        let mut boundaries = Vec::new();
        for node in self.nodes() {
            let depth = node.parent().map_or(0, |parent| depths[parent.index()]);
            let begins = node.is_statement() || node.is(Kind::Case);
            depths[node.index()] = depth + u32::from(begins);
            if begins {
                boundaries.push(Boundary { line: node.line(), depth });
            }
        }
        boundaries.sort_by_key(|boundary| (boundary.line, boundary.depth));
        boundaries.dedup_by_key(|boundary| boundary.line);
        boundaries
    }
}

/// What the change adds, changes and removes, by name.
pub fn describe(file: &FileChange, parsed: &Parsed) -> Option<Message> {
    let [old, new] = [Side::Old, Side::New].map(|side| Outline::new(parsed.tree(side)));
    let (mut added, mut changed, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for (side, own, other) in [(Side::New, &new, &old), (Side::Old, &old, &new)] {
        let lone = if side == Side::New { &mut added } else { &mut removed };
        for line in
            file.changed_lines(side).filter(|&it| !file.text(side).line(it).trim().is_empty())
        {
            let around = own.around(line);
            match around.iter().rfind(|item| !other.keys.contains(&item.key)) {
                Some(item) => lone.push(*item),
                None => changed.extend(around.first().copied()),
            }
        }
    }
    let mut message = Message::new("describe.change");
    // The variables of a new script say less about it than its size does.
    let is_plain_script =
        file.kind == ChangeKind::Added && added.iter().all(|item| item.is_variable);
    let is_empty = is_plain_script || added.is_empty() && changed.is_empty() && removed.is_empty();
    for (verb, mut items) in [("added", added), ("changed", changed), ("removed", removed)] {
        items.sort_by_key(|item| item.is_variable);
        let names = labels(&items);
        // "And 1 more" takes the room of the name itself.
        let shown = if names.len() > NAMES_SHOWN + 1 { NAMES_SHOWN } else { names.len() };
        message = message.number(&format!("more_{verb}"), names.len() - shown);
        message = message.codes(verb, names.into_iter().take(shown));
    }
    (!is_empty).then_some(message)
}

/// Each once, and a class only if none of its members is named. The first of a run of members is
/// written as `Class.member`.
fn labels(items: &[&Item]) -> Vec<String> {
    let mut seen: HashSet<_> = items.iter().map(|item| ("", item.key.0)).collect();
    let fresh = items.iter().map(|item| item.key).filter(|key| seen.insert(*key));
    let mut previous = "";
    fresh
        .map(|(owner, name)| {
            let is_bare = owner.is_empty() || owner == previous || name.len() > LONGEST_WITH_OWNER;
            previous = owner;
            if is_bare { name.to_owned() } else { format!("{owner}.{name}") }
        })
        .collect()
}

struct Item<'t> {
    is_variable: bool,
    /// The names of the enclosing item and of this one.
    key: (&'t str, &'t str),
    parent: Option<usize>,
}

/// The definitions and variables that are not local to a function.
struct Outline<'t> {
    items: Vec<Item<'t>>,
    keys: HashSet<(&'t str, &'t str)>,
    innermost: HashMap<u32, usize>,
}

impl<'t> Outline<'t> {
    fn new(tree: &'t Tree) -> Self {
        let mut outline = Self { items: vec![], keys: HashSet::new(), innermost: HashMap::new() };
        let mut open: Vec<(Node, usize)> = Vec::new();
        for node in tree.nodes() {
            while open.pop_if(|(outer, _)| !outer.contains(node)).is_some() {}
            let outer = open.last().copied();
            if outer.is_some_and(|(outer, _)| !outer.is(Kind::Class)) {
                continue;
            }
            let Some(name) = item_name(node) else { continue };
            let parent = outer.map(|(_, index)| index);
            let owner = parent.map(|index| outline.items[index].key.1);
            let key = (owner.or_else(|| receiver_type(node)).unwrap_or_default(), name);
            let index = outline.items.len();
            outline.items.push(Item {
                is_variable: node.target().is_some()
                    && node
                        .value()
                        .is_none_or(|it| !matches!(it.kind(), Kind::Function | Kind::Call)),
                key,
                parent,
            });
            outline.keys.insert(key);
            outline.innermost.extend(node.lines().map(|line| (line, index)));
            open.push((node, index));
        }
        outline
    }

    /// Innermost first.
    fn around(&self, line: u32) -> Vec<&Item<'t>> {
        let indices = std::iter::successors(self.innermost.get(&line).copied(), |&index| {
            self.items[index].parent
        });
        indices.map(|index| &self.items[index]).collect()
    }
}

/// Of a Go method.
fn receiver_type(node: Node<'_>) -> Option<&str> {
    let written = node.object()?.child(Role::Type)?.text();
    written.trim_start_matches('*').split('[').next()
}

fn item_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        // A shell script's variables are its working, not its parts.
        Kind::Declare | Kind::Assign if node.language() == Language::Shell => None,
        Kind::Declare | Kind::Assign => {
            let is_import = node.value().is_some_and(|value| value.base().is_named("require"));
            let is_class = node.value().is_some_and(|value| value.is(Kind::Class));
            let is_outer = node.is_statement() && node.enclosing(Kind::Function).is_none();
            node.target().filter(|_| is_outer && !is_import && !is_class)?.name()
        }
        Kind::Class if node.has(Flag::Shared) => None,
        _ => node.defined_name(),
    }
}
