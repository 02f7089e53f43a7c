//! Which file or folder a module is, and what it offers.

use std::rc::Rc;

use super::{Certainty, Module, Resolver, Target, Wanted};
use crate::graph::facts::{Import, Mark, Sort, chain};
use crate::graph::view::{Naming, Symbol, Unit};
use crate::paths::{self, file_name, folder, folders, join};
use crate::syntax::{Language, is_listed};
use crate::words::mentions;

/// Modules of Python's own library after which projects like to name theirs.
const PYTHON_LIBRARY: &str = "abc ast asyncio calendar collections copy csv datetime email enum html \
    http io json locale logging math os platform queue random re secrets select signal socket ssl \
    string sys time token types typing uuid warnings xml";

impl Resolver<'_, '_> {
    /// `written` is the module as an import in `unit` spells it.
    pub fn module(&self, unit: &Rc<Unit>, written: &str) -> Target {
        let key = (unit.path.clone(), written.to_owned());
        if let Some(known) = self.modules.borrow().get(&key) {
            return known.clone();
        }
        let target = match unit.language {
            Some(Language::Python) => self.python_module(unit, written),
            Some(Language::JavaScript | Language::TypeScript) => {
                self.script_module(&unit.path, written)
            }
            Some(Language::Go) => self.go_package(&unit.path, written),
            _ => self.included_file(unit, written),
        };
        self.modules.borrow_mut().insert(key, target.clone());
        target
    }

    pub(super) fn module_member(&self, module: &Module, wanted: Wanted<'_>) -> Target {
        match module {
            Module::File(unit) if unit.is(Language::Rust) => self.in_rust_module(unit, "", wanted),
            Module::File(unit) => self.exported(unit, wanted),
            Module::Python(stem) => self.in_python_module(stem, wanted),
            Module::Folder(folder) => self.in_folder(folder, None, wanted),
            Module::Namespace(namespace) => match self.in_namespace(namespace, wanted) {
                // Java's packages are in lower case; C#'s and PHP's namespaces cannot be told from types.
                Target::Absent(_) if !wanted.is_called => {
                    Target::Module(Module::Namespace(chain::join(namespace, wanted.name)))
                }
                found => found,
            },
        }
    }

    pub(super) fn file_module(&self, path: &str) -> Option<Target> {
        Some(Target::Module(Module::File(self.view.unit(path)?)))
    }

    /// Nothing is proven absent from a file that has the word in a place that was not understood.
    pub(super) fn unless_mentioned(&self, target: Target, path: &str, name: &str) -> Target {
        let is_mentioned = || self.view.text(path).is_none_or(|text| mentions(text.as_str(), name));
        if matches!(target, Target::Absent(Certainty::Proven)) && is_mentioned() {
            Target::Absent(Certainty::Likely)
        } else {
            target
        }
    }

    fn included_file(&self, unit: &Unit, written: &str) -> Target {
        let written = if unit.is(Language::Ruby) {
            format!("{}.rb", written.trim_end_matches(".rb"))
        } else {
            written.to_owned()
        };
        let roots = folders(&unit.path)
            .flat_map(|root| [root.to_owned(), join(root, "include"), join(root, "lib")]);
        roots
            .into_iter()
            .find_map(|root| self.file_module(&join(&root, &written)))
            .unwrap_or(Target::Foreign)
    }

    fn python_file(&self, stem: &str) -> Option<String> {
        [join(stem, "__init__.py"), format!("{stem}.py")]
            .into_iter()
            .find(|path| self.view.files.has(path))
    }

    fn is_python_module(&self, stem: &str) -> bool {
        self.python_file(stem).is_some()
            || self.view.files.below(stem).any(|(path, _)| path.ends_with(".py"))
    }

    fn python_module(&self, from: &Unit, written: &str) -> Target {
        let name = written.trim_start_matches('.');
        let relative = name.replace('.', "/");
        let root = match written.len() - name.len() {
            0 if is_listed(name.split('.').next().unwrap_or_default(), PYTHON_LIBRARY) => None,
            0 => self.python_root(from, &relative),
            dots => folders(&from.path).nth(dots - 1).map(str::to_owned),
        };
        match root.map(|root| join(&root, &relative)) {
            Some(stem) if self.is_python_module(&stem) => Target::Module(Module::Python(stem)),
            // It may be compiled, or written by the build.
            Some(_) => Target::Absent(Certainty::Likely),
            None => Target::Absent(Certainty::Possible),
        }
    }

    /// The folder from which a module is imported: one that has it, or else its top-level package.
    fn python_root(&self, unit: &Unit, module: &str) -> Option<String> {
        let (files, top) = (self.view.files, module.split('/').next().unwrap_or_default());
        let from = unit.path.as_str();
        // A package needs no `__init__.py`. Then it lies in `src`, or is imported by its name.
        let is_package = |root: &str| {
            let name = file_name(root);
            let is_imported = |it: &Import| it.module.split('.').next() == Some(name);
            let is_named = file_name(folder(root)) == "src" && folder(from) != root
                || unit.facts.imports.iter().any(is_imported);
            files.has(&join(root, "__init__.py"))
                || is_named && files.below(&join(root, name)).next().is_none()
        };
        let is_root = |root: &String| root.is_empty() || !is_package(root);
        // A folder without `__init__.py` gives way to an installed package of its name.
        let has_top = |root: &String| {
            let (stem, is_home) =
                (join(root, top), from.starts_with(root) || file_name(root) == "src");
            self.python_file(&stem).is_some() || is_home && self.is_python_module(&stem)
        };
        let near =
            folders(from).flat_map(|root| [root.to_owned(), join(root, "src"), join(root, "lib")]);
        let mut near: Vec<_> = near.filter(has_top).filter(is_root).collect();
        near.sort_by_cached_key(|root| !self.is_python_module(&join(root, module)));
        near.into_iter().next().or_else(|| {
            let marker = format!("/{top}/__init__.py");
            let roots = files.called("__init__.py").filter_map(|path| path.strip_suffix(&marker));
            let mut roots = roots.map(str::to_owned).filter(is_root);
            roots.next().filter(|_| roots.next().is_none())
        })
    }

    fn in_python_module(&self, stem: &str, wanted: Wanted<'_>) -> Target {
        let path = self.python_file(stem);
        let found = path.as_ref().and_then(|path| self.view.unit(path)).map(|unit| {
            self.unless_mentioned(self.in_scope(&unit, "", wanted, true), &unit.path, wanted.name)
        });
        let inner = join(stem, wanted.name);
        let is_package = path.as_ref().is_none_or(|path| path.ends_with("__init__.py"));
        match found.unwrap_or(Target::Absent(Certainty::Possible)) {
            Target::Absent(_) if is_package && self.is_python_module(&inner) => {
                Target::Module(Module::Python(inner))
            }
            // Such names are given by the interpreter, or are those of compiled modules.
            absent
                if wanted.name.starts_with("__") || is_package && wanted.name.starts_with('_') =>
            {
                absent.at_most(Certainty::Possible)
            }
            found => found,
        }
    }

    fn go_package(&self, from: &str, written: &str) -> Target {
        let declared = |root: &str| {
            let text = self.view.text(&join(root, "go.mod"))?;
            Some(
                text.as_str()
                    .lines()
                    .find_map(|line| line.strip_prefix("module "))?
                    .trim()
                    .trim_matches('"')
                    .to_owned(),
            )
        };
        let roots = self.view.files.called("go.mod").map(folder);
        let inside = roots.filter_map(|root| {
            let rest = written
                .strip_prefix(&declared(root)?)
                .filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
            Some((rest.len(), !from.starts_with(root), join(root, rest)))
        });
        let has_code = |package: &String| {
            self.view
                .files
                .below(package)
                .any(|(path, _)| folder(path) == package && path.ends_with(".go"))
        };
        match inside.min() {
            Some((.., package)) if has_code(&package) => Target::Module(Module::Folder(package)),
            Some(_) => Target::Absent(Certainty::Likely),
            None if folders(from).any(|root| self.view.files.has(&join(root, "go.mod"))) => {
                Target::Foreign
            }
            None => {
                let endings =
                    written.match_indices('/').map(|(at, _)| written[at + 1..].to_owned());
                endings
                    .into_iter()
                    .find(has_code)
                    .map_or(Target::Foreign, |it| Target::Module(Module::Folder(it)))
            }
        }
    }

    /// `package` is that of a file in the folder itself; others do not see its tests.
    pub(super) fn in_folder(
        &self,
        folder: &str,
        package: Option<&str>,
        wanted: Wanted<'_>,
    ) -> Target {
        let is_inside = |path: &str| paths::folder(path) == folder && path.ends_with(".go");
        let search = || self.view.defining(wanted.name, Naming::Defining, |it, _| is_inside(it));
        let key = (folder.to_owned(), wanted.name.to_owned());
        let mut symbols = self.in_folders.borrow_mut().entry(key).or_insert_with(search).clone();
        let is_visible = |it: &Symbol| {
            package.map_or(!it.unit.facts.package.ends_with("_test"), |own| {
                own == it.unit.facts.package
            })
        };
        symbols.retain(|it| it.owner.is_empty() && it.sort != Sort::Extension && is_visible(it));
        Target::of(symbols).unwrap_or_else(|| {
            let mut files = self.view.files.below(folder).filter(|(path, _)| is_inside(path));
            let is_open = package.is_none()
                && files
                    .any(|(path, _)| self.view.unit(path).is_none_or(|unit| unit.facts.is_open));
            Target::Absent(if is_open { Certainty::Possible } else { Certainty::Proven })
        })
    }

    pub(super) fn in_namespace(&self, namespace: &str, wanted: Wanted<'_>) -> Target {
        let is_type = wanted.name.starts_with(char::is_uppercase);
        let may_hold = |path: &str| match path.ends_with(".java") {
            true => paths::stem(path) == wanted.name || path == wanted.from.path,
            false => is_type || !wanted.from.is(Language::Java),
        };
        let naming = if is_type && !wanted.from.is(Language::Kotlin) {
            Naming::DefiningType
        } else {
            Naming::Defining
        };
        let mut symbols = if wanted.from.is_akin(Some(Language::Java)) {
            self.view.defining(wanted.name, naming, |path, file| {
                wanted.from.is_akin(file.language) && may_hold(path)
            })
        } else {
            self.anywhere(wanted, naming)
        };
        symbols.retain(|it| it.owner.is_empty() && it.unit.facts.package == namespace);
        // C# tells `Result` from `Result<T>`, and two projects may each have a class of one name.
        let types =
            symbols.iter().filter(|it| it.sort.has_members() && !it.has(Mark::Partial)).count();
        match Target::of(symbols) {
            Some(_) if types > 1 => Target::Unknown,
            Some(found) => found,
            None => Target::Absent(Certainty::Likely),
        }
    }
}
