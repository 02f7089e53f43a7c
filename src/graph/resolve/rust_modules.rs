//! Rust's tree of modules, by the usual layout of its files.

use std::rc::Rc;

use super::{Certainty, Module, Resolver, Scope, Target, Wanted};
use crate::graph::facts::{Mark, Sort, chain};
use crate::graph::view::{Symbol, Unit};
use crate::paths::{file_name, folder, folders, join};

impl Resolver<'_, '_> {
    pub(super) fn rust_root(&self, scope: &Scope, wanted: Wanted<'_>) -> Target {
        let unit = &scope.unit;
        let is_module = |owner: &&str| {
            owner.is_empty()
                || !unit
                    .named(chain::last(owner), |it| {
                        it.sort == Sort::Module && it.full_name() == *owner
                    })
                    .is_empty()
        };
        let module = chain::prefixes(&scope.owner).find(is_module).unwrap_or_default();
        let crate_root =
            || folders(&unit.path).find_map(|root| self.rust_file(root, &["lib.rs", "main.rs"]));
        let found = match wanted.name {
            "self" => self.inline_module(unit, module),
            "super" => self.rust_parent(unit, module),
            "crate" => crate_root(),
            _ => {
                // An import inside a method has the method's type as its owner.
                let mut owners = chain::prefixes(&scope.owner).take_while(|owner| *owner != module);
                let local = owners.find(|owner| {
                    unit.facts.imports.iter().any(|it| it.name == wanted.name && it.owner == *owner)
                });
                match self.in_scope(unit, local.unwrap_or(module), wanted, true) {
                    Target::Absent(certainty) => self
                        .rust_crate(wanted.name)
                        .or(Some(Target::Absent(certainty.min(Certainty::Likely)))),
                    found => Some(found),
                }
            }
        };
        found.unwrap_or(Target::Unknown)
    }

    fn rust_file(&self, folder: &str, names: &[&str]) -> Option<Target> {
        names.iter().find_map(|name| self.file_module(&join(folder, name)))
    }

    fn inline_module(&self, unit: &Rc<Unit>, module: &str) -> Option<Target> {
        match module {
            "" => Some(Target::Module(Module::File(unit.clone()))),
            _ => Target::of(unit.named(chain::last(module), |it| {
                it.sort == Sort::Module && it.full_name() == module
            })),
        }
    }

    fn rust_parent(&self, unit: &Rc<Unit>, module: &str) -> Option<Target> {
        if let Some(outer) = chain::prefixes(module).nth(1) {
            return self.inline_module(unit, outer);
        }
        let parent = folders(&unit.path).nth(usize::from(file_name(&unit.path) == "mod.rs"))?;
        self.file_module(&format!("{parent}.rs"))
            .or_else(|| self.rust_file(parent, &["mod.rs", "lib.rs", "main.rs"]))
    }

    /// A library of the same repository.
    fn rust_crate(&self, name: &str) -> Option<Target> {
        let key = (String::new(), name.to_owned());
        let is_named = |path: &&str| {
            let is_name = |line: &str| {
                line.strip_prefix("name")
                    .is_some_and(|it| it.trim_matches([' ', '=', '"']).replace('-', "_") == name)
            };
            self.view.text(path).is_some_and(|text| {
                text.as_str().lines().find(|it| it.starts_with("name")).is_some_and(is_name)
            })
        };
        let known = self.modules.borrow().get(&key).cloned();
        let found = known.unwrap_or_else(|| {
            let mut manifests = self.view.files.called("Cargo.toml");
            manifests
                .find(is_named)
                .and_then(|path| self.rust_file(folder(path), &["src/lib.rs"]))
                .unwrap_or(Target::Foreign)
        });
        self.modules.borrow_mut().insert(key, found.clone());
        matches!(found, Target::Module(_)).then_some(found)
    }

    pub(super) fn rust_module_member(&self, module: &Symbol, wanted: Wanted<'_>) -> Target {
        match self.rust_module_file(module) {
            Some(file) => self.member(file, wanted),
            None if module.has(Mark::Prototype) => Target::Unknown,
            None => self.in_rust_module(&module.unit, &module.full_name(), wanted),
        }
    }

    /// The file of `mod name;`.
    pub fn rust_module_file(&self, module: &Symbol) -> Option<Target> {
        let (path, name) = (
            &module.unit.path,
            module.has(Mark::Prototype).then(|| module.full_name().replace('.', "/"))?,
        );
        let names = [&*format!("{name}.rs"), &format!("{name}/mod.rs")].map(str::to_owned);
        let names = names.each_ref().map(String::as_str);
        self.rust_file(path.trim_end_matches(".rs"), &names)
            .or_else(|| self.rust_file(folder(path), &names))
    }

    pub(super) fn in_rust_module(
        &self,
        unit: &Rc<Unit>,
        module: &str,
        wanted: Wanted<'_>,
    ) -> Target {
        match wanted.name {
            "super" => self.rust_parent(unit, module).unwrap_or(Target::Unknown),
            // Exported macros and what attributes generate appear out of nowhere.
            _ => self.in_scope(unit, module, wanted, true).at_most(Certainty::Likely),
        }
    }
}
