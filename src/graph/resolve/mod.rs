//! What a chain names, through scopes, imports, aliases and declared types. No compiler runs, so
//! the answer may be "unknown", and "absent" comes with a degree of certainty.

mod members;
mod modules;
mod rust_modules;
mod scopes;
mod script_modules;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use members::Lineage;
pub use members::members_of;

use super::facts::chain::{CALL, SUPER, THIS, THIS_TYPE, TOP, UNKNOWN, UNWRAP, WRAP};
use super::facts::{Definition, Import, Mark, Sort, Use};
use super::view::{Symbol, Unit, View};
use crate::syntax::Language;

/// Steps for one question. They end cycles of imports, aliases and bases.
const FUEL: u32 = 2000;
const DEEPEST: u32 = 40;

#[derive(Clone)]
pub enum Target {
    /// Overloads, or a prototype and its definition. Never empty.
    Definitions {
        symbols: Vec<Symbol>,
        /// Reached through an object, which is then not among the arguments.
        is_bound: bool,
        /// A base from outside the repository may add further overloads.
        is_partial: bool,
    },
    Instance(Symbol),
    /// The bases of a type, as `super` reaches them.
    Super(Symbol),
    Module(Module),
    Wrapped(Box<Target>),
    Absent(Certainty),
    /// It comes from outside the repository.
    Foreign,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// Code that the index cannot see may supply it.
    Possible,
    /// Sure enough for something that was there before.
    Likely,
    /// All that could define it has been read.
    Proven,
}

#[derive(Clone)]
pub enum Module {
    File(Rc<Unit>),
    /// A Python module or package, as a path without an extension.
    Python(String),
    /// A Go package.
    Folder(String),
    Namespace(String),
}

/// Where a chain stands.
#[derive(Clone)]
pub struct Scope {
    pub unit: Rc<Unit>,
    pub owner: String,
    pub is_static: bool,
}

impl Scope {
    pub fn top(unit: &Rc<Unit>) -> Self {
        Self { unit: unit.clone(), owner: String::new(), is_static: false }
    }

    /// Of the signature and value of a definition.
    pub fn beside(symbol: &Symbol) -> Self {
        Self {
            unit: symbol.unit.clone(),
            owner: symbol.owner.clone(),
            is_static: symbol.has(Mark::Static),
        }
    }

    pub fn of_use(unit: &Rc<Unit>, place: &Use) -> Self {
        let inside = |it: &Definition| match it.sort.has_members() {
            true => (it.full_name(), true),
            false if it.sort == Sort::Value && unit.is(Language::Ruby) => (it.owner.clone(), true),
            false => (it.owner.clone(), it.has(Mark::Static)),
        };
        let (owner, is_static) = unit.facts.enclosing(place).map(inside).unwrap_or_default();
        Self { unit: unit.clone(), owner, is_static }
    }
}

impl Target {
    fn of(symbols: Vec<Symbol>) -> Option<Self> {
        (!symbols.is_empty()).then_some(Self::Definitions {
            symbols,
            is_bound: false,
            is_partial: false,
        })
    }

    pub fn symbols(&self) -> &[Symbol] {
        match self {
            Self::Definitions { symbols, .. } => symbols,
            _ => &[],
        }
    }

    /// One of its overloads.
    pub fn only(&self, symbol: &Symbol) -> Self {
        let is_bound = matches!(self, Self::Definitions { is_bound: true, .. });
        Self::Definitions { symbols: vec![symbol.clone()], is_bound, is_partial: false }
    }

    /// The type or module that it names.
    pub fn as_type(&self) -> Option<&Symbol> {
        self.symbols().iter().find(|it| it.sort.has_members())
    }

    fn is_absent(&self) -> bool {
        matches!(self, Self::Absent(_))
    }

    pub fn at_most(self, certainty: Certainty) -> Self {
        match self {
            Self::Absent(own) => Self::Absent(own.min(certainty)),
            found => found,
        }
    }
}

/// A name that is asked for.
#[derive(Clone, Copy)]
struct Wanted<'n> {
    name: &'n str,
    is_called: bool,
    /// The file that asks.
    from: &'n Unit,
}

/// A file, an owner, a name, and whether it is called and from a static place.
type Root = (String, String, String, [bool; 2]);

/// A name, whether only types are wanted, and the name of the language that asks.
type Search = (String, bool, Option<&'static str>);

pub struct Resolver<'v, 'a> {
    pub view: &'v View<'a>,
    fuel: Cell<u32>,
    depth: Cell<u32>,
    roots: RefCell<HashMap<Root, Target>>,
    modules: RefCell<HashMap<(String, String), Target>>,
    /// By the path and the index of a type.
    lineages: RefCell<HashMap<(String, usize), Lineage>>,
    namesakes: RefCell<HashMap<Search, Vec<Symbol>>>,
    /// By folder and name.
    in_folders: RefCell<HashMap<(String, String), Vec<Symbol>>>,
    /// The modules whose wildcard imports are being searched, and for which name.
    searching: RefCell<Vec<(String, String, String)>>,
}

impl<'v, 'a> Resolver<'v, 'a> {
    pub fn new(view: &'v View<'a>) -> Self {
        Self {
            view,
            fuel: Cell::new(FUEL),
            depth: Cell::new(0),
            roots: RefCell::default(),
            modules: RefCell::default(),
            lineages: RefCell::default(),
            namesakes: RefCell::default(),
            in_folders: RefCell::default(),
            searching: RefCell::default(),
        }
    }

    pub fn used(&self, unit: &Rc<Unit>, place: &Use) -> Target {
        self.chain(&Scope::of_use(unit, place), &place.chain, place.call.is_some())
    }

    pub fn chain(&self, scope: &Scope, chain: &str, is_called: bool) -> Target {
        self.step(|| {
            let (root, rest) = chain.split_once('.').unwrap_or((chain, ""));
            let is_root_called = if rest.is_empty() { is_called } else { rest.starts_with(CALL) };
            let own_type = || self.enclosing_type(scope);
            let start = match root {
                UNKNOWN | "" => Target::Unknown,
                THIS => own_type().map_or(Target::Unknown, Target::Instance),
                THIS_TYPE => {
                    own_type().and_then(|it| Target::of(vec![it])).unwrap_or(Target::Unknown)
                }
                SUPER => own_type().map_or(Target::Unknown, Target::Super),
                TOP => Target::Module(Module::Namespace(String::new())),
                name => {
                    self.root(scope, Wanted { name, is_called: is_root_called, from: &scope.unit })
                }
            };
            self.follow(start, root, rest, is_called, &scope.unit)
        })
    }

    /// What an import binds. Unlike in a chain, all that lies behind a missing module is missing.
    pub fn imported(&self, unit: &Rc<Unit>, import: &Import) -> Target {
        self.step(|| {
            let mut steps = import.chain.split('.').filter(|it| !it.is_empty());
            let scope = Scope { owner: import.owner.clone(), ..Scope::top(unit) };
            let mut target = match import.module.as_str() {
                "" => match self.chain(&scope, steps.next().unwrap_or_default(), false) {
                    Target::Absent(_) => Target::Foreign,
                    found => found,
                },
                module => self.module(unit, module),
            };
            for name in steps {
                if !target.is_absent() {
                    target = self.member(target, Wanted { name, is_called: false, from: unit });
                }
            }
            target
        })
    }

    fn follow(
        &self,
        mut target: Target,
        root: &str,
        steps: &str,
        is_called: bool,
        from: &Unit,
    ) -> Target {
        let (mut steps, mut previous) =
            (steps.split('.').filter(|it| !it.is_empty()).peekable(), root);
        while let Some(step) = steps.next() {
            let is_called = steps.peek().map_or(is_called, |next| *next == CALL);
            target = match (step, target) {
                // A foreign function may well return something of ours; a foreign type does not.
                (CALL, Target::Foreign | Target::Absent(_))
                    if previous.starts_with(char::is_uppercase) =>
                {
                    Target::Foreign
                }
                (CALL, Target::Module(Module::File(unit))) => {
                    self.result(&self.whole_export(&unit, from))
                }
                (CALL, target) => self.result(&target),
                (WRAP, target) => Target::Wrapped(Box::new(target)),
                (UNWRAP, target) => match self.value(target) {
                    Target::Wrapped(inner) => *inner,
                    _ => Target::Unknown,
                },
                // A field that a foreign base supplies may hold something of ours too.
                (_, Target::Absent(Certainty::Possible))
                    if !previous.starts_with(char::is_uppercase) =>
                {
                    Target::Unknown
                }
                (name, target) => self.member(target, Wanted { name, is_called, from }),
            };
            previous = step;
        }
        target
    }

    fn result(&self, callee: &Target) -> Target {
        if let Some(class) = callee.as_type() {
            return Target::Instance(class.clone());
        }
        match callee.symbols() {
            [first, rest @ ..]
                if first.sort.is_callable()
                    && !first.has(Mark::Getter)
                    && rest.iter().all(|it| it.gives == first.gives) =>
            {
                self.chain(&Scope::beside(first), &first.gives, false)
            }
            _ => Target::Unknown,
        }
    }

    /// What a variable or field holds; anything else stays as it is.
    fn value(&self, target: Target) -> Target {
        match target.symbols() {
            [first, ..] if first.sort == Sort::Value || first.has(Mark::Getter) => {
                self.step(|| match self.chain(&Scope::beside(first), &first.gives, false) {
                    Target::Absent(_) => Target::Foreign,
                    held => self.value(held),
                })
            }
            _ => target,
        }
    }

    /// The definitions that a call of the target runs: for a type, its constructors. An empty list
    /// is a type that is made without arguments.
    pub fn callees(&self, target: &Target, from: &Unit) -> Option<Target> {
        let class = match target {
            Target::Super(class) => {
                self.chain(&Scope::beside(class), class.bases.first()?, false).as_type()?.clone()
            }
            Target::Instance(class) if from.is(Language::Java) => class.clone(),
            Target::Module(Module::File(unit)) => {
                let whole = self.whole_export(unit, from);
                return whole.symbols().first().and_then(|_| self.callees(&whole, from));
            }
            _ => match target.as_type() {
                Some(class) => class.clone(),
                None => {
                    return target
                        .symbols()
                        .iter()
                        .all(|it| it.sort.is_callable())
                        .then(|| target.clone())
                        .filter(|it| !it.symbols().is_empty());
                }
            },
        };
        self.constructors(&class)
    }

    fn step(&self, step: impl FnOnce() -> Target) -> Target {
        let depth = self.depth.get();
        self.fuel.update(|left| if depth == 0 { FUEL } else { left.saturating_sub(1) });
        if self.fuel.get() == 0 || depth > DEEPEST {
            return Target::Unknown;
        }
        self.depth.set(depth + 1);
        let target = step();
        self.depth.set(depth);
        target
    }
}
