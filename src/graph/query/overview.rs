//! A repository by its modules, what they offer and what they depend on.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::symbols::Described;
use crate::change::is_documentation;
use crate::checks::is_test_path;
use crate::graph::facts::{ConstantKind, Definition, EXPORTS, Mark, Sort};
use crate::graph::resolve::{Module, Resolver, Scope, Target};
use crate::graph::view::Unit;
use crate::graph::{Index, extract};
use crate::paths;
use crate::syntax::Language;

/// Deeper folders are merged into their parents until a diagram can show them all.
const MOST_PARTS: usize = 30;

#[derive(Debug, Default, Serialize)]
pub struct Overview {
    /// By folder; `.` is the top.
    pub modules: BTreeMap<String, Part>,
    pub routes: Vec<Named>,
    pub topics: Vec<Named>,
    pub variables: Vec<Named>,
    pub services: Vec<Named>,
    pub images: Vec<Named>,
}

#[derive(Debug, Default, Serialize)]
pub struct Part {
    pub files: usize,
    pub languages: BTreeSet<&'static str>,
    /// Other modules, each with the number of this one's files that use it.
    pub depends_on: BTreeMap<String, usize>,
    /// Packages from outside the repository.
    pub imports: BTreeSet<String>,
    #[serde(skip)]
    pub public: Vec<Described>,
}

#[derive(Debug, Serialize)]
pub struct Named {
    pub name: String,
    pub path: String,
    pub line: u32,
}

fn cut(folder: &str, depth: usize) -> String {
    let folder = folder.split('/').take(depth).collect::<Vec<_>>().join("/");
    if folder.is_empty() { ".".to_owned() } else { folder }
}

impl Index {
    /// Of what lies below a folder, without tests and documentation.
    pub fn overview(&self, below: &str) -> Result<Overview> {
        let below = paths::join("", below);
        let is_shown = |path: &str| {
            !is_test_path(path)
                && (!is_documentation(path) || is_documentation(&format!("{below}/")))
        };
        let files =
            self.files.below(&below).chain(self.files.get(&below).map(|file| (&*below, file)));
        let files: Vec<_> = files
            .filter(|(path, file)| {
                file.is_read()
                    && is_shown(path)
                    && (file.language.is_some() || extract::is_deployment(path))
            })
            .collect();
        let is_code = |path: &str, language: Option<Language>| {
            language.is_some() && !extract::is_deployment(path) && !path.starts_with('.')
        };
        let folders: HashSet<_> = files
            .iter()
            .filter(|(path, file)| is_code(path, file.language))
            .map(|(path, _)| paths::folder(path))
            .collect();
        let count =
            |depth| folders.iter().map(|folder| cut(folder, depth)).collect::<HashSet<_>>().len();
        let depth = (1..16).rfind(|depth| count(*depth) <= MOST_PARTS).unwrap_or(1);
        let mut overview = self.look(|view| {
            let (resolver, mut overview) = (Resolver::new(view), Overview::default());
            for unit in files.iter().filter_map(|(path, _)| view.unit(path)) {
                overview.add_constants(&unit);
                if let Some(language) = unit.language.filter(|_| is_code(&unit.path, unit.language))
                {
                    let part =
                        overview.modules.entry(cut(paths::folder(&unit.path), depth)).or_default();
                    part.languages.insert(language.name());
                    part.add(&unit, &resolver, depth);
                }
            }
            Ok(overview)
        })?;
        for (name, part) in &mut overview.modules {
            part.depends_on.remove(name);
        }
        for list in [
            &mut overview.routes,
            &mut overview.topics,
            &mut overview.variables,
            &mut overview.services,
            &mut overview.images,
        ] {
            list.sort_by_cached_key(|it| {
                (it.name.rsplit(' ').next().map(str::to_owned), it.name.clone())
            });
            // Two routers may each serve `GET /`, below prefixes that are given elsewhere.
            list.dedup_by(|a, b| a.name == b.name && (a.path == b.path || !a.name.contains(" /")));
        }
        Ok(overview)
    }
}

impl Overview {
    fn add_constants(&mut self, unit: &Unit) {
        let is_plumbing = unit.is(Language::Shell) || unit.path.contains("/workflows/");
        for constant in &unit.facts.constants {
            let list = match constant.kind {
                ConstantKind::Route if constant.defines => &mut self.routes,
                ConstantKind::Service if constant.defines => &mut self.services,
                ConstantKind::Variable if !is_plumbing => &mut self.variables,
                ConstantKind::Topic => &mut self.topics,
                ConstantKind::Image => &mut self.images,
                _ => continue,
            };
            let name = format!("{} {}", constant.method, constant.value).trim().to_owned();
            list.push(Named { name, path: unit.path.clone(), line: constant.line });
        }
    }
}

impl Part {
    fn add(&mut self, unit: &Rc<Unit>, resolver: &Resolver<'_, '_>, depth: usize) {
        let facts = &unit.facts;
        self.files += 1;
        let exported: HashSet<_> = facts
            .definitions
            .iter()
            .filter(|it| it.sort == Sort::Alias)
            .map(|it| it.gives.as_str())
            .collect();
        let is_open = |it: &Definition| {
            it.has(Mark::Public)
                || it.owner == EXPORTS
                || it.owner.is_empty() && exported.contains(&*it.name)
        };
        let hidden: HashSet<_> = facts
            .definitions
            .iter()
            .filter(|it| it.sort != Sort::Extension && !it.sort.is_callable() && !is_open(it))
            .map(Definition::full_name)
            .collect();
        let is_field =
            |it: &Definition| it.sort == Sort::Value && !it.owner.is_empty() && it.owner != EXPORTS;
        let is_declaration = |it: &Definition| it.sort == Sort::Module && it.has(Mark::Prototype);
        let public = unit.symbols(|it| {
            it.is_listed()
                && is_open(it)
                && !is_field(it)
                && !is_declaration(it)
                && !hidden.contains(&it.owner)
        });
        self.public.extend(public.iter().map(Described::new).map(without_value));

        let mut targets = Vec::new();
        for import in &facts.imports {
            let target = if import.module.is_empty() {
                resolver.imported(unit, import)
            } else {
                resolver.module(unit, &import.module)
            };
            if matches!(target, Target::Foreign | Target::Absent(_))
                && !import.module.starts_with('.')
            {
                self.imports.extend(package(unit, &import.module, &import.chain));
            }
            targets.push(target);
        }
        // These languages reach other folders without an import.
        if matches!(unit.language, Some(Language::CSharp | Language::Ruby | Language::Swift)) {
            let types: BTreeSet<_> = facts
                .uses
                .iter()
                .map(|it| it.chain.as_str())
                .filter(|it| it.starts_with(char::is_uppercase) && !it.contains('.'))
                .collect();
            targets.extend(
                types
                    .into_iter()
                    .map(|name| resolver.chain(&Scope::top(unit), name, false))
                    .filter(|it| it.as_type().is_some_and(|it| it.sort != Sort::Module)),
            );
        }
        let used: BTreeSet<_> = targets
            .iter()
            .filter_map(|it| folder_of(it, resolver))
            .map(|folder| cut(&folder, depth))
            .collect();
        used.into_iter().for_each(|module| *self.depends_on.entry(module).or_default() += 1);
    }
}

/// What a variable holds is not part of what its module offers, and may be very long.
fn without_value(mut symbol: Described) -> Described {
    if let Some(end) = symbol.signature.find(" =").filter(|_| symbol.kind == Sort::Value) {
        symbol.signature.truncate(end);
    }
    symbol
}

fn folder_of(target: &Target, resolver: &Resolver<'_, '_>) -> Option<String> {
    let of_file = |path: &str| Some(paths::folder(path).to_owned());
    match target {
        Target::Module(Module::File(unit)) => of_file(&unit.path),
        Target::Module(Module::Folder(folder)) => Some(folder.clone()),
        Target::Module(Module::Python(stem)) if resolver.view.files.has(&format!("{stem}.py")) => {
            of_file(stem)
        }
        Target::Module(Module::Python(stem)) => Some(stem.clone()),
        _ => {
            let symbol = target.symbols().first()?;
            let file =
                (symbol.sort == Sort::Module).then(|| resolver.rust_module_file(symbol)).flatten();
            file.map_or_else(|| of_file(&symbol.unit.path), |file| folder_of(&file, resolver))
        }
    }
}

/// The package that a foreign import comes from.
fn package(unit: &Unit, module: &str, chain: &str) -> Option<String> {
    let first = |text: &str, separator, count| {
        text.split(separator).take(count).collect::<Vec<_>>().join("/")
    };
    let name = match unit.language? {
        Language::Python => first(module, '.', 1),
        Language::Rust => first(chain, '.', 1),
        Language::Go => first(module, '/', if module.contains('.') { 3 } else { usize::MAX }),
        language if language.is_script() => {
            first(module, '/', 1 + usize::from(module.starts_with('@')))
        }
        Language::Ruby | Language::Swift => first(module, '/', 1),
        _ => return None,
    };
    (!crate::syntax::is_listed(&name, "crate self super")).then_some(name)
}
