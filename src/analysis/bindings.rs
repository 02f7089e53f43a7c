//! Which declaration each name refers to.

use std::collections::{HashMap, HashSet};

use super::Analysis;
use super::scopes::Scopes;
use crate::syntax::{Assignment, Flag, Kind, Language, Node, Op, Role, Tree};

/// One variable, function, class or import.
#[derive(Debug)]
pub struct Binding<'t> {
    pub origin: Origin,
    pub scope: Node<'t>,
    /// The name where it is first declared or assigned.
    pub declaration: Node<'t>,
    /// The names at which it gets a value, in order. [`writer`] tells how.
    pub writes: Vec<Node<'t>>,
    /// In order. `x += 1` is both a read and a write.
    pub reads: Vec<Node<'t>>,
    /// Its address is taken, or another function writes it.
    pub escapes: bool,
    visible_from: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Parameter,
    Variable,
    Import,
    Function,
    Class,
}

impl Binding<'_> {
    /// Whether it lives in a function, not in a class or the file.
    pub fn is_local(&self) -> bool {
        !self.scope.is(Kind::Class)
            && (self.scope.is(Kind::Function) || self.scope.enclosing(Kind::Function).is_some())
    }
}

impl<'t> Analysis<'t> {
    /// None for anything but a name, and for a name that comes from outside the file.
    pub fn binding(&self, name: Node<'t>) -> Option<&Binding<'t>> {
        let bindings = self.resolved();
        bindings.of_name.get(&name).map(|&id| &bindings.all[id])
    }

    /// What `name` would mean if it stood at this node.
    pub fn binding_at(&self, name: &str, at: Node<'t>) -> Option<&Binding<'t>> {
        let bindings = self.resolved();
        bindings.look_up(name, at).map(|id| &bindings.all[id])
    }

    pub fn bindings(&self) -> &[Binding<'t>] {
        &self.resolved().all
    }

    /// Whether both are the same variable, or the same member or element of it.
    pub fn same_place(&self, one: Node<'t>, other: Node<'t>) -> bool {
        let declaration = |node: Node<'t>| self.binding(node.base()).map(|it| it.declaration);
        one.same_as(other) && declaration(one) == declaration(other)
    }

    fn resolved(&self) -> &Bindings<'t> {
        self.bindings.get_or_init(|| Bindings::new(self.tree))
    }
}

/// The declaration, assignment, parameter, loop, case or definition that gives this name or place
/// a value. None where it is only read.
pub fn writer(place: Node<'_>) -> Option<Node<'_>> {
    let mut node = place;
    loop {
        let parent = node.parent()?;
        match (parent.kind(), node.role()) {
            (_, Role::Target) => return Some(parent),
            (Kind::Function | Kind::Class, Role::Name) if node == place => return Some(parent),
            (Kind::Case, Role::Pattern) => {
                let binds = place.tree().traits().patterns_bind && place.is(Kind::Name);
                return (binds && !place.text().starts_with(char::is_uppercase)).then_some(parent);
            }
            (Kind::List | Kind::Map | Kind::Pattern, Role::Part)
            | (Kind::Pair | Kind::Spread | Kind::Pattern, Role::Value) => node = parent,
            _ => return None,
        }
    }
}

pub(super) struct Bindings<'t> {
    scopes: Scopes<'t>,
    all: Vec<Binding<'t>>,
    of_name: HashMap<Node<'t>, usize>,
    /// In the order of their declarations.
    in_scope: HashMap<(Node<'t>, &'t str), Vec<usize>>,
}

impl<'t> Bindings<'t> {
    fn new(tree: &'t Tree) -> Self {
        let scopes = Scopes::new(tree);
        let mut bindings =
            Self { scopes, all: Vec::new(), of_name: HashMap::new(), in_scope: HashMap::new() };
        let mut globals = HashSet::new();
        let (mut assigned, mut read) = (Vec::new(), Vec::new());
        for name in tree.nodes().filter(|node| takes_part(*node)) {
            let function = || bindings.scopes.function_of(name);
            if name.parent().is_some_and(|parent| parent.is(Kind::Global)) {
                globals.insert((function(), name.text()));
                continue;
            }
            let Some(writer) = writer(name) else {
                read.push(name);
                continue;
            };
            let is_global = !globals.is_empty() && globals.contains(&(function(), name.text()));
            match bindings.declaring_scope(name, writer).filter(|_| !is_global) {
                Some(scope) => bindings.declare(name, writer, scope),
                None => assigned.push((name, writer, is_global)),
            }
            if writer.is(Kind::Assign) && writer.op() != Op::None {
                read.push(name);
            }
        }
        for (name, writer, is_global) in assigned {
            bindings.assign(name, writer, is_global);
        }
        read.into_iter().for_each(|name| bindings.read(name));
        for binding in &mut bindings.all {
            binding.writes.sort_by_key(|name| name.index());
        }
        bindings
    }

    /// None when the writer only assigns to a variable that is declared elsewhere, if at all.
    fn declaring_scope(&self, name: Node<'t>, writer: Node<'t>) -> Option<Node<'t>> {
        let only_assigns = match writer.kind() {
            Kind::Assign => true,
            Kind::ForEach | Kind::Catch | Kind::Case => {
                writer.has(Flag::Shared) || name.tree().traits().assignment != Assignment::Writes
            }
            _ => false,
        };
        if !only_assigns {
            let is_hoisted = writer.has(Flag::Hoisted);
            return Some(if is_hoisted {
                self.scopes.function_of(name)
            } else {
                self.scopes.of(name)
            });
        }
        (name.tree().traits().assignment == Assignment::Declares).then(|| match writer.kind() {
            Kind::Assign => self.scopes.function_of(name),
            _ => self.scopes.of(name),
        })
    }

    fn declare(&mut self, name: Node<'t>, writer: Node<'t>, scope: Node<'t>) {
        let shadows = name.tree().traits().redeclaring_shadows && writer.is(Kind::Declare);
        let declared = self.in_scope.entry((scope, name.text())).or_default();
        let id = match declared.last() {
            Some(&id) if !shadows => id,
            _ => {
                declared.push(self.all.len());
                self.all.push(Binding {
                    origin: origin(writer),
                    scope,
                    declaration: name,
                    writes: Vec::new(),
                    reads: Vec::new(),
                    escapes: false,
                    visible_from: visible_from(name, writer, scope),
                });
                self.all.len() - 1
            }
        };
        self.of_name.insert(name, id);
        if !writer.is(Kind::Declare) || writer.value().is_some() {
            self.all[id].writes.push(name);
        }
    }

    fn assign(&mut self, name: Node<'t>, writer: Node<'t>, is_global: bool) {
        if let Some(id) = self.look_up(name.text(), name) {
            let home = self.all[id].declaration;
            self.all[id].escapes |= self.scopes.function_of(home) != self.scopes.function_of(name);
            self.all[id].writes.push(name);
            self.of_name.insert(name, id);
            return;
        }
        match name.tree().traits().assignment {
            Assignment::Writes => {}
            Assignment::DeclaresIfNew if !is_global => {
                self.declare(name, writer, self.scopes.of(name))
            }
            _ => self.declare(name, writer, name.tree().root()),
        }
    }

    fn read(&mut self, name: Node<'t>) {
        let Some(id) = self.look_up(name.text(), name) else { return };
        let lends = name.parent().is_some_and(|parent| {
            // Nothing can be written through Rust's plain `&x`.
            let is_shared = name.language() == Language::Rust && !parent.text().starts_with("&mut");
            parent.op() == Op::AddressOf && !is_shared
        });
        self.all[id].escapes |= lends || name.has(Flag::Pointer);
        self.all[id].reads.push(name);
        self.of_name.insert(name, id);
    }

    fn look_up(&self, name: &str, at: Node<'t>) -> Option<usize> {
        let traits = at.tree().traits();
        for (distance, scope) in self.scopes.chain(at).enumerate() {
            if scope.is(Kind::Class) && distance > 0 && traits.assignment == Assignment::Declares {
                continue;
            }
            if let Some(declared) = self.in_scope.get(&(scope, name)) {
                let visible =
                    declared.partition_point(|&id| self.all[id].visible_from <= at.span().start);
                if let Some(&id) = declared[..visible].last() {
                    return Some(id);
                }
            }
            let is_closed =
                traits.functions_are_closed && scope.is(Kind::Function) && scope.name().is_some();
            if is_closed && !name.starts_with(char::is_uppercase) {
                return None;
            }
        }
        None
    }
}

/// Names, and the types that share their scopes, as a TypeScript class does.
fn takes_part(node: Node) -> bool {
    match node.kind() {
        Kind::Name => {
            !node.has(Flag::Shared)
                || node.role() == Role::Target && !node.text().starts_with(['@', '$'])
        }
        Kind::Type => node.language().is_script(),
        _ => false,
    }
}

fn origin(writer: Node) -> Origin {
    match writer.kind() {
        Kind::Parameter => Origin::Parameter,
        Kind::Import => Origin::Import,
        Kind::Function => Origin::Function,
        Kind::Class => Origin::Class,
        _ => Origin::Variable,
    }
}

fn visible_from(name: Node, writer: Node, scope: Node) -> usize {
    let is_member = matches!(scope.kind(), Kind::File | Kind::Class);
    if name.tree().traits().declarations_hoist || is_member || origin(writer) != Origin::Variable {
        return 0;
    }
    match (writer.kind(), writer.value()) {
        // In `let x = x + 1` the second `x` is the older one.
        (Kind::Declare | Kind::ForEach | Kind::Switch, Some(value)) if !name.language().is_c() => {
            value.span().end
        }
        _ => name.span().start,
    }
}
