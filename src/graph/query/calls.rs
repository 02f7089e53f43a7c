//! Who uses a definition, and what it uses.

use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::symbols::{Described, dotted, named};
use crate::graph::Index;
use crate::graph::drift::reaches;
use crate::graph::extract::route;
use crate::graph::facts::{Constant, ConstantKind, Sort, Use, chain};
use crate::graph::resolve::{Resolver, Target};
use crate::graph::store::Depth;
use crate::graph::view::{Naming, Unit, View};

#[derive(Debug, Clone, Serialize)]
pub struct Reference {
    pub path: String,
    pub line: u32,
    /// The definition around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    pub relation: Relation,
    /// Otherwise only the name or the text is the same.
    pub is_resolved: bool,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Calls,
    Imports,
    Uses,
    /// Serves the route, sets the variable or names the constant.
    Defines,
}

#[derive(Debug, Clone, Serialize)]
pub struct Callee {
    /// A function as it is called, or a route or topic.
    pub name: String,
    pub is_text: bool,
    /// The place of the call.
    pub path: String,
    pub line: u32,
    /// Empty if it is not in this repository, or not known.
    pub definitions: Vec<Described>,
    /// It is imported from outside the repository.
    pub is_foreign: bool,
}

fn reference(unit: &Unit, line: u32, relation: Relation, is_resolved: bool) -> Reference {
    let within =
        unit.facts.definitions.iter().rfind(|it| it.is_listed() && it.lines().contains(&line));
    Reference {
        path: unit.path.clone(),
        line,
        within: within.map(|it| it.title()),
        relation,
        is_resolved,
    }
}

fn units<'v>(view: &'v View<'_>, word: &str) -> impl Iterator<Item = Rc<Unit>> + 'v {
    view.naming(word, Naming::AtAll, |_, _| true).into_iter().filter_map(|path| view.unit(path))
}

impl Index {
    /// Uses of the definitions with this name, resolved ones first. In a repository that has none,
    /// these are the uses of something foreign with this name.
    pub fn callers(&self, name: &str) -> Result<Vec<Reference>> {
        self.look(|view| {
            let (resolver, symbols, name) = (Resolver::new(view), named(view, name), dotted(name));
            let word = chain::last(&name);
            let judge = |target: Target| match target {
                _ if target.symbols().iter().any(|it| symbols.contains(it)) => Some(true),
                Target::Unknown => Some(false),
                Target::Foreign | Target::Absent(_) if symbols.is_empty() => Some(false),
                _ => None,
            };
            let mut references = Vec::new();
            for unit in units(view, word) {
                let imports = unit
                    .facts
                    .imports
                    .iter()
                    .filter(|it| chain::last(&it.chain) == word || it.name == word);
                let aliases: Vec<_> =
                    imports.clone().map(|it| it.name.as_str()).chain([word]).collect();
                references.extend(imports.filter_map(|it| {
                    Some(reference(
                        &unit,
                        it.line,
                        Relation::Imports,
                        judge(resolver.imported(&unit, it))?,
                    ))
                }));
                let used = |it: &Use| {
                    let relation = if it.call.is_some() { Relation::Calls } else { Relation::Uses };
                    Some(reference(&unit, it.line, relation, judge(resolver.used(&unit, it))?))
                };
                references.extend(
                    unit.facts
                        .uses
                        .iter()
                        .filter(|it| aliases.contains(&it.name()))
                        .filter_map(used),
                );
            }
            references.dedup_by(|a, b| (&a.path, a.line) == (&b.path, b.line));
            references.sort_by_key(|it| !it.is_resolved);
            Ok(references)
        })
    }

    /// The places that define or use a route, topic, variable, service or other constant.
    pub fn constant(&self, text: &str) -> Result<Vec<Reference>> {
        let text = text.trim().rsplit(' ').next().unwrap_or_default();
        let path = route(text);
        let is_it =
            |it: &&Constant| match path.as_deref().filter(|_| it.kind == ConstantKind::Route) {
                Some(path) if it.defines => reaches(path, &it.value),
                Some(path) => reaches(&it.value, path),
                None => it.value == text,
            };
        let word = path
            .as_deref()
            .unwrap_or(text)
            .rsplit('/')
            .find(|it| it.contains(char::is_alphabetic))
            .unwrap_or_default();
        self.look_at(Depth::WithoutUses, |view| {
            let in_unit = |unit: Rc<Unit>| {
                let relation =
                    |it: &Constant| if it.defines { Relation::Defines } else { Relation::Uses };
                unit.facts
                    .constants
                    .iter()
                    .filter(is_it)
                    .map(|it| reference(&unit, it.line, relation(it), false))
                    .collect::<Vec<_>>()
            };
            Ok(units(view, word).flat_map(in_unit).collect())
        })
    }

    /// Each once, in the order of the calls; with the routes and topics that the code names.
    pub fn callees(&self, name: &str) -> Result<Vec<Callee>> {
        self.look(|view| {
            let (resolver, mut callees) = (Resolver::new(view), Vec::<Callee>::new());
            for symbol in named(view, name).iter().filter(|it| it.sort != Sort::Module).take(10) {
                let (unit, lines) = (&symbol.unit, symbol.lines());
                let callee = |name: String, line| Callee {
                    name,
                    is_text: false,
                    path: unit.path.clone(),
                    line,
                    definitions: Vec::new(),
                    is_foreign: false,
                };
                for call in unit
                    .facts
                    .uses
                    .iter()
                    .filter(|it| it.call.is_some() && lines.contains(&it.line))
                {
                    let target = resolver.used(unit, call);
                    let imported = unit
                        .facts
                        .imports
                        .iter()
                        .find(|it| it.name == call.chain && !it.chain.is_empty());
                    callees.push(Callee {
                        definitions: target.symbols().iter().map(Described::new).collect(),
                        is_foreign: matches!(target, Target::Foreign),
                        ..callee(
                            imported.map_or(call.name(), |it| chain::last(&it.chain)).to_owned(),
                            call.line,
                        )
                    });
                }
                let is_shared = |it: &&Constant| {
                    lines.contains(&it.line)
                        && matches!(it.kind, ConstantKind::Route | ConstantKind::Topic)
                };
                callees.extend(
                    unit.facts
                        .constants
                        .iter()
                        .filter(is_shared)
                        .map(|it| Callee { is_text: true, ..callee(it.value.clone(), it.line) }),
                );
            }
            let mut seen = std::collections::HashSet::new();
            callees.retain(|it| {
                seen.insert((
                    it.name.clone(),
                    it.definitions.first().map(|it| (it.path.clone(), it.line)),
                ))
            });
            Ok(callees)
        })
    }
}
