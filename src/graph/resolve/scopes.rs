//! What a bare name means where it stands.

use std::rc::Rc;

use super::{Certainty, Module, Resolver, Scope, Target, Wanted};
use crate::change::is_documentation;
use crate::checks::is_test_path;
use crate::graph::facts::{EXPORTS, LOCAL_MARK, Mark, Sort, chain};
use crate::graph::view::{Naming, Symbol, Unit};
use crate::paths;
use crate::syntax::{Language, is_listed};

impl Resolver<'_, '_> {
    pub(super) fn root(&self, scope: &Scope, wanted: Wanted<'_>) -> Target {
        let key = (
            scope.unit.path.clone(),
            scope.owner.clone(),
            wanted.name.to_owned(),
            [wanted.is_called, scope.is_static],
        );
        if let Some(known) = self.roots.borrow().get(&key) {
            return known.clone();
        }
        let target = self.search_outwards(scope, wanted);
        // An answer found in the middle of a cycle holds only there.
        if self.depth.get() <= 1 || !target.symbols().is_empty() {
            self.roots.borrow_mut().insert(key, target.clone());
        }
        target
    }

    fn search_outwards(&self, scope: &Scope, wanted: Wanted<'_>) -> Target {
        let (unit, name) = (&scope.unit, wanted.name);
        let Some(language) = unit.language else { return Target::Unknown };
        if name.contains(LOCAL_MARK) {
            return Target::of(unit.named(name, |_| true)).unwrap_or(Target::Unknown);
        }
        if language == Language::Rust {
            return self.rust_root(scope, wanted);
        }
        // TypeScript's namespaces are scopes, unlike its classes.
        for owner in chain::prefixes(&scope.owner).filter(|_| language.is_script()) {
            let is_namespace =
                !unit.named(chain::last(owner), |it| it.sort == Sort::Module).is_empty();
            if is_namespace
                && let Some(found) = Target::of(unit.named(name, |it| it.owner == owner))
            {
                return found;
            }
        }
        let mut certainty = Certainty::Likely;
        let is_constant = name.starts_with(char::is_uppercase);
        let sees_members = language.traits().members_are_in_scope || language == Language::Ruby;
        for owner in chain::prefixes(&scope.owner).filter(|it| !it.is_empty() && sees_members) {
            let own = unit.named(name, |it| it.owner == owner && it.sort.has_members());
            let found = match Target::of(own) {
                Some(nested) => nested,
                // Its bases are names too, and must not be looked for among its members.
                None if is_constant && language != Language::CSharp => {
                    self.nested(scope, owner, wanted)
                }
                None if chain::last(owner) == name => continue,
                None => {
                    self.own_member(&Scope { owner: owner.to_owned(), ..scope.clone() }, wanted)
                }
            };
            match found {
                Target::Absent(own) if !is_constant || wanted.is_called => {
                    certainty = certainty.min(own)
                }
                Target::Absent(_) => {}
                found => return found,
            }
            if language == Language::Ruby && !is_constant {
                break;
            }
        }
        let (in_file, is_builtin) =
            (self.in_scope(unit, "", wanted, false), is_listed(name, language.traits().builtins));
        let is_shared =
            language.traits().overloads && wanted.is_called && in_file.as_type().is_none()
                || language.is_c() && in_file.symbols().iter().all(|it| it.has(Mark::Public));
        let is_import = unit.facts.imports.iter().any(|it| it.name == name);
        if is_import || !in_file.is_absent() && !is_shared {
            return in_file;
        }
        let found = match self.around(unit, language, wanted) {
            Target::Absent(_) if !in_file.is_absent() => in_file,
            Target::Absent(own) => self.in_wildcards(unit, "", wanted).at_most(own),
            found => found,
        };
        if is_builtin && found.is_absent() { Target::Foreign } else { found.at_most(certainty) }
    }

    fn nested(&self, scope: &Scope, owner: &str, wanted: Wanted<'_>) -> Target {
        let is_it = |it: &crate::graph::facts::Definition| {
            it.name == wanted.name && it.owner == owner && it.sort != Sort::Constructor
        };
        let mut symbols = scope.unit.named(wanted.name, is_it);
        if symbols.is_empty() && matches!(scope.unit.language, Some(Language::Ruby | Language::Cpp))
        {
            symbols = self.anywhere(wanted, Naming::Defining);
            symbols.retain(|it| is_it(it));
        }
        Target::of(symbols).unwrap_or(Target::Absent(Certainty::Likely))
    }

    fn own_member(&self, scope: &Scope, wanted: Wanted<'_>) -> Target {
        match self.enclosing_type(scope) {
            Some(class) if scope.is_static && scope.unit.is(Language::Ruby) => {
                self.type_member(&class, wanted, false)
            }
            Some(class) => self.type_member(&class, wanted, true),
            None => Target::Absent(Certainty::Possible),
        }
    }

    /// What other files make visible without an import.
    fn around(&self, unit: &Rc<Unit>, language: Language, wanted: Wanted<'_>) -> Target {
        let package = &unit.facts.package;
        let top_level = |naming| {
            let mut symbols = self.anywhere(wanted, naming);
            symbols.retain(|it| {
                it.owner.is_empty()
                    && it.sort != Sort::Extension
                    && (it.has(Mark::Public)
                        || it.unit.path == unit.path
                        || it.unit.path.ends_with(".h"))
            });
            symbols
        };
        match language {
            Language::Go => self
                .in_folder(paths::folder(&unit.path), Some(package), wanted)
                .at_most(Certainty::Likely),
            // A PHP function is looked for outside any namespace as well, where the built-in ones are.
            Language::Php if !wanted.name.starts_with(char::is_uppercase) => {
                match self.in_namespace(package, wanted) {
                    Target::Absent(_) if !package.is_empty() => {
                        self.in_namespace("", wanted).at_most(Certainty::Possible)
                    }
                    found => found,
                }
            }
            Language::Java | Language::Kotlin | Language::Php => self.in_namespace(package, wanted),
            Language::CSharp => {
                let mut found =
                    chain::prefixes(package).map(|outer| self.in_namespace(outer, wanted));
                found.find(|it| !it.is_absent()).unwrap_or(Target::Absent(Certainty::Likely))
            }
            Language::C | Language::Cpp | Language::Ruby | Language::Swift | Language::Shell => {
                let mut symbols = top_level(Naming::Defining);
                if language == Language::Shell {
                    symbols.retain(|it| is_sourced(unit, &it.unit) || is_sourced(&it.unit, unit));
                }
                // Two programs in one repository may each have their own.
                let bodies =
                    symbols.iter().filter(|it| it.sort.is_callable() && !it.has(Mark::Prototype));
                let is_ambiguous = !language.traits().overloads
                    && bodies.clone().zip(bodies.skip(1)).any(|(a, b)| a.unit.path != b.unit.path);
                // A class in a test, example or benchmark is seldom loaded beside its namesake in a module.
                let is_aside = |it: &Symbol| {
                    let path = &it.unit.path;
                    is_test_path(path) || is_documentation(path) || path.starts_with("bench")
                };
                let is_shadowed = language == Language::Ruby
                    && symbols.first().is_some_and(|it| it.sort.has_members())
                    && symbols.iter().all(is_aside)
                    && self.anywhere(wanted, Naming::Defining).iter().any(|it| !is_aside(it));
                let is_compound = crate::words::words(wanted.name).nth(1).is_some();
                match Target::of(symbols) {
                    _ if is_ambiguous || is_shadowed => Target::Unknown,
                    Some(found) => found,
                    // Ruby's own library has most single words.
                    None if language == Language::Ruby && wanted.is_called && !is_compound => {
                        Target::Foreign
                    }
                    None => Target::Absent(if is_compound {
                        Certainty::Likely
                    } else {
                        Certainty::Possible
                    }),
                }
            }
            _ => Target::Absent(Certainty::Likely),
        }
    }

    /// Every definition of the name that code in this file's language could reach.
    pub fn namesakes(&self, name: &str, from: &Unit) -> Vec<Symbol> {
        self.anywhere(Wanted { name, is_called: false, from }, Naming::Defining)
    }

    pub(super) fn anywhere(&self, wanted: Wanted<'_>, naming: Naming) -> Vec<Symbol> {
        let Wanted { name, from, .. } = wanted;
        let key =
            (name.to_owned(), naming == Naming::DefiningType, from.language.map(Language::name));
        let search = || self.view.defining(name, naming, |_, file| from.is_akin(file.language));
        self.namesakes.borrow_mut().entry(key).or_insert_with(search).clone()
    }

    /// What a file, or an inline module in it, defines or imports under that name.
    pub(super) fn in_scope(
        &self,
        unit: &Rc<Unit>,
        owner: &str,
        wanted: Wanted<'_>,
        with_wildcards: bool,
    ) -> Target {
        let mut symbols =
            unit.named(wanted.name, |it| it.owner == owner && it.sort != Sort::Extension);
        let imports: Vec<_> = unit
            .facts
            .imports
            .iter()
            .filter(|it| it.name == wanted.name && it.owner == owner)
            .collect();
        // In Rust a module and a function may share a name, as in `pub use parse::parse`.
        if unit.is(Language::Rust) && wanted.is_called {
            symbols.retain(|it| it.sort != Sort::Module);
        }
        let is_module = symbols.iter().all(|it| it.sort == Sort::Module);
        match (&symbols[..], &imports[..]) {
            ([], []) if with_wildcards => self.in_wildcards(unit, owner, wanted),
            ([], []) => Target::Absent(Certainty::Likely),
            ([], [first, rest @ ..])
                if rest.iter().all(|it| it.module == first.module && it.chain == first.chain) =>
            {
                self.guarding_cycles(unit, owner, wanted.name, || {
                    match self.imported(unit, first) {
                        // The import is what is broken.
                        Target::Absent(_) if unit.path == wanted.from.path => Target::Foreign,
                        found => found.at_most(Certainty::Likely),
                    }
                })
            }
            ([alias], []) if alias.sort == Sort::Alias => {
                match self.chain(&Scope::top(unit), &alias.gives, false) {
                    Target::Unknown | Target::Absent(_) | Target::Foreign => {
                        Target::of(symbols).unwrap_or(Target::Unknown)
                    }
                    found => found,
                }
            }
            ([alias, ..], []) if alias.sort == Sort::Alias => {
                self.chain(&Scope::top(unit), &alias.gives, false).at_most(Certainty::Possible)
            }
            ([_, ..], imports) if imports.is_empty() || is_module => {
                Target::of(symbols).unwrap_or(Target::Unknown)
            }
            _ => Target::Unknown,
        }
    }

    pub(super) fn in_wildcards(&self, unit: &Rc<Unit>, owner: &str, wanted: Wanted<'_>) -> Target {
        self.guarding_cycles(unit, owner, wanted.name, || {
            let mut certainty =
                if unit.facts.is_open { Certainty::Possible } else { Certainty::Proven };
            for import in unit.facts.imports.iter().filter(|it| it.name == "*" && it.owner == owner)
            {
                match self.member(self.imported(unit, import), wanted) {
                    Target::Absent(own) => certainty = certainty.min(own),
                    Target::Module(Module::Namespace(_)) => {}
                    Target::Foreign | Target::Unknown => certainty = Certainty::Possible,
                    found => return found,
                }
            }
            Target::Absent(certainty)
        })
    }

    fn guarding_cycles(
        &self,
        unit: &Unit,
        owner: &str,
        name: &str,
        search: impl FnOnce() -> Target,
    ) -> Target {
        let key = (unit.path.clone(), owner.to_owned(), name.to_owned());
        if self.searching.borrow().contains(&key) {
            return Target::Absent(Certainty::Proven);
        }
        self.searching.borrow_mut().push(key);
        let found = self.step(search);
        self.searching.borrow_mut().pop();
        found
    }

    pub(super) fn enclosing_type(&self, scope: &Scope) -> Option<Symbol> {
        let (outer, name) = scope.owner.rsplit_once('.').unwrap_or(("", &scope.owner));
        let mut own = scope.unit.named(name, |it| {
            it.owner == outer && it.sort != Sort::Extension && !it.sort.is_callable()
        });
        own.sort_by_key(|it| !it.sort.has_members());
        if !own.is_empty() || name.is_empty() || name == EXPORTS {
            return own.into_iter().next();
        }
        let outer = Scope { owner: outer.to_owned(), ..scope.clone() };
        let found = self.chain(&outer, name.split(LOCAL_MARK).next()?, false);
        // JavaScript's older classes are functions with a prototype.
        found
            .as_type()
            .or(found
                .symbols()
                .first()
                .filter(|_| scope.unit.language.is_some_and(Language::is_script)))
            .cloned()
    }
}

fn is_sourced(script: &Unit, library: &Unit) -> bool {
    script
        .facts
        .imports
        .iter()
        .any(|it| paths::file_name(&it.module) == paths::file_name(&library.path))
}
