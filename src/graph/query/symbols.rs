//! Finding definitions by name.

use anyhow::Result;
use serde::Serialize;

use crate::checks::is_test_path;
use crate::graph::Index;
use crate::graph::blob::may_be_quoted;
use crate::graph::facts::{Mark, Sort, chain};
use crate::graph::store::Depth;
use crate::graph::view::{Naming, Symbol, View};
use crate::words::words;

/// Of the files whose names have the words, best first.
const FILES_SEARCHED: usize = 20;
const MOST_LINES: usize = 150;

#[derive(Debug, Clone, Serialize)]
pub struct Described {
    pub name: String,
    pub kind: Sort,
    pub path: String,
    pub line: u32,
    pub last_line: u32,
    pub signature: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl Described {
    pub(super) fn new(symbol: &Symbol) -> Self {
        Self {
            name: symbol.title(),
            kind: symbol.sort,
            path: symbol.unit.path.clone(),
            line: symbol.line,
            last_line: symbol.last_line,
            signature: symbol.signature.clone(),
            source: None,
        }
    }
}

/// `find`, `Store.find`, `Store::find` and `Store#find` all name the method.
pub(super) fn dotted(name: &str) -> String {
    name.trim()
        .trim_end_matches("()")
        .replace("::", ".")
        .replace("->", ".")
        .replace(['#', '\\'], ".")
}

pub(super) fn named(view: &View<'_>, name: &str) -> Vec<Symbol> {
    let name = dotted(name);
    let mut symbols = view.defining(chain::last(&name), Naming::Defining, |_, _| true);
    symbols.retain(|symbol| {
        let place = format!(".{}.{}", symbol.unit.path.replace('/', "."), symbol.title());
        let mut known =
            place.split('.').chain(symbol.unit.facts.package.split('.')).collect::<Vec<_>>();
        known.sort_unstable();
        symbol.is_listed() && name.split('.').all(|part| known.binary_search(&part).is_ok())
    });
    symbols.sort_by_key(|it| {
        (is_test_path(&it.unit.path), it.has(Mark::Prototype), it.sort == Sort::Constructor)
    });
    symbols
}

impl Index {
    /// With their source.
    pub fn definitions(&self, name: &str, limit: usize) -> Result<Vec<Described>> {
        self.look_at(Depth::WithoutUses, |view| {
            let with_source = |symbol: &Symbol| {
                let text =
                    view.text(&symbol.unit.path).filter(|_| may_be_quoted(&symbol.unit.path));
                let source = text.map(|text| {
                    symbol
                        .lines()
                        .take(MOST_LINES)
                        .map(|line| text.line(line))
                        .collect::<Vec<_>>()
                        .join("\n")
                });
                Described { source, ..Described::new(symbol) }
            };
            Ok(named(view, name).iter().take(limit).map(with_source).collect())
        })
    }

    /// Definitions whose names have words that begin like those of the query, the nearest first.
    pub fn symbols(&self, query: &str, limit: usize) -> Result<Vec<Described>> {
        let lower = |text: &str| words(text).map(str::to_lowercase).collect::<Vec<_>>();
        let wanted = lower(query);
        self.look_at(Depth::WithoutUses, |view| {
            let mut symbols = named(view, query);
            if symbols.len() < limit && !wanted.is_empty() {
                let stored = self.files.stored(&self.store)?;
                let ids = self
                    .store
                    .with_name_words(&wanted.iter().map(String::as_str).collect::<Vec<_>>())?;
                let paths =
                    ids.iter().filter_map(|id| stored.paths.get(id)).flatten().take(FILES_SEARCHED);
                let has_words = |title: &str| {
                    let own = lower(title);
                    wanted.iter().all(|word| own.iter().any(|it| it.starts_with(word)))
                };
                let near = paths
                    .filter_map(|path| view.unit(path))
                    .flat_map(|unit| unit.symbols(|it| it.is_listed() && has_words(&it.title())));
                let mut near: Vec<_> = near.filter(|it| !symbols.contains(it)).collect();
                near.sort_by_cached_key(|it| {
                    (!has_words(&it.name), is_test_path(&it.unit.path), it.name.len())
                });
                symbols.extend(near);
            }
            Ok(symbols.iter().take(limit).map(Described::new).collect())
        })
    }
}
