//! Answers calls from the indexes of the repositories that it was given, and knows of no others.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use serde::Serialize;
use serde_json::{Value, json};

use super::call::{Area, Call, Lookup, Question, Revisions};
use crate::audit::{Audit, Scanner, Snapshot};
use crate::change::{Change, Head};
use crate::config::Config;
use crate::config::policy::{Globs, Policy};
use crate::graph::{Coverage, Index, Source, State};
use crate::model::Reader;
use crate::report::{self, Wording};
use crate::review::{Checked, Context, ModelUse};
use crate::{ask, deps};

/// A burst of look-ups asks Git only once what has changed.
const FRESH_FOR: Duration = Duration::from_secs(1);
const PLACES: usize = 8;

pub struct Workspace {
    config: Arc<Config>,
    sources: Vec<Source>,
    opened: Vec<Option<Opened>>,
}

struct Opened {
    name: String,
    index: Index,
    coverage: Coverage,
    at: Instant,
}

/// Each with the repository that it is in.
fn labelled(
    name: &str,
    items: impl IntoIterator<Item = impl Serialize>,
) -> impl Iterator<Item = Value> {
    items.into_iter().map(move |item| {
        let mut item = json!(item);
        item["repository"] = name.into();
        item
    })
}

fn page(mut results: Vec<Value>, limit: usize) -> Value {
    let is_cut = results.len() > limit;
    results.truncate(limit);
    json!({ "results": results, "has_more": is_cut })
}

impl Workspace {
    pub fn new(config: Arc<Config>, sources: Vec<Source>) -> Self {
        Self { config, opened: sources.iter().map(|_| None).collect(), sources }
    }

    pub async fn run(&mut self, call: Call) -> Result<Value> {
        let wanted = self.refresh(call.repository())?;
        let opened: Vec<_> = wanted.iter().filter_map(|at| self.opened[*at].as_ref()).collect();
        let the_one = || match opened[..] {
            [one] => Ok(one),
            _ => bail!("name one `repository`; the tool `repositories` lists them"),
        };
        match call {
            Call::Repositories => {
                let entry = |it: &&Opened| {
                    let Coverage { files, definitions, languages, shortfalls, .. } = &it.coverage;
                    json!({ "name": it.name, "files": files, "definitions": definitions, "languages": languages, "files_not_fully_parsed": shortfalls.len() })
                };
                Ok(json!({ "repositories": opened.iter().map(entry).collect::<Value>() }))
            }
            Call::Search(it) => {
                gather(&opened, it.limit(), |index| index.symbols(&it.name, it.limit() + 1))
            }
            Call::Definition(it) => {
                gather(&opened, it.limit(), |index| index.definitions(&it.name, it.limit() + 1))
            }
            Call::Callers(it) => gather(&opened, it.limit(), |index| {
                let is_symbol = !it.name.contains(['/', ' ']);
                Ok([
                    if is_symbol { index.callers(&it.name)? } else { Vec::new() },
                    index.constant(&it.name)?,
                ]
                .concat())
            }),
            Call::Callees(it) => callees(&opened, &it),
            Call::Surface(it) => surface(&the_one()?.index, &it),
            Call::Architecture(it) => {
                let mut overview =
                    json!(the_one()?.index.overview(it.path.as_deref().unwrap_or_default())?);
                for list in overview.as_object_mut().into_iter().flat_map(|it| it.values_mut()) {
                    if let Value::Array(entries) = list {
                        *list = page(std::mem::take(entries), it.limit());
                    }
                }
                Ok(overview)
            }
            Call::Ask(it) => self.ask(&opened, &it).await,
            Call::Review(it) => self.review(the_one()?, &it).await,
            Call::Audit(_) => self.audit(the_one()?),
        }
    }

    /// Brings that repository up to date, or all, and gives their positions.
    fn refresh(&mut self, name: Option<&str>) -> Result<Vec<usize>> {
        let is_wanted =
            |at: &usize| name.is_none_or(|name| self.sources[*at].name.eq_ignore_ascii_case(name));
        let wanted: Vec<_> = (0..self.sources.len()).filter(is_wanted).collect();
        if name.is_some() && wanted.is_empty() {
            return Err(super::no_such_repository());
        }
        for &at in &wanted {
            let (source, slot) = (&self.sources[at], &mut self.opened[at]);
            if slot.as_ref().is_none_or(|it| it.at.elapsed() > FRESH_FOR) {
                let mut index = slot.take().map_or_else(|| source.open(), |it| Ok(it.index))?;
                let coverage = index.update(&source.state, &self.config.policy)?;
                *slot =
                    Some(Opened { name: source.name.clone(), index, coverage, at: Instant::now() });
            }
        }
        Ok(wanted)
    }

    /// What any of the repositories denies.
    pub fn deny(&mut self) -> Result<Globs> {
        self.refresh(None)?;
        Ok(self.opened.iter().flatten().fold(Globs::default(), |all, it| all.and(it.index.deny())))
    }

    fn source(&self, opened: &Opened) -> Result<&Source> {
        self.sources.iter().find(|it| it.name == opened.name).ok_or_else(super::no_such_repository)
    }

    async fn reader(&self, opened: &Opened) -> Result<Reader> {
        anyhow::ensure!(self.config.model.enabled, "no model is configured; leave out `use_model`");
        Ok(Reader::connect(&self.config.model, &self.source(opened)?.cache_dir).await?)
    }

    async fn ask(&self, opened: &[&Opened], asked: &Question) -> Result<Value> {
        let places =
            ask::places(opened.iter().map(|it| (&*it.name, &it.index)), &asked.question, PLACES)?;
        let reader = match opened.first().filter(|_| asked.use_model && !places.is_empty()) {
            Some(first) => Some(self.reader(first).await?),
            None => None,
        };
        Ok(ask::report(reader.as_ref(), &asked.question, places).await)
    }

    async fn review(&self, opened: &Opened, asked: &Revisions) -> Result<Value> {
        let (source, repo, config) = (self.source(opened)?, opened.index.repo(), &*self.config);
        let tip = asked.head.as_deref().unwrap_or("HEAD");
        let (default, head) = match &source.state {
            State::Revision(default) => (default.clone(), Head::Commit(tip.to_owned())),
            State::WorkTree if asked.head.is_none() && repo.has_work_tree() => {
                (repo.default_base(tip)?, Head::WorkTree)
            }
            State::WorkTree => (repo.default_base(tip)?, Head::Commit(tip.to_owned())),
        };
        let base = repo.resolve(asked.base.as_ref().unwrap_or(&default))?;
        let mut change = Change::load(repo, &base, head)?;
        let mut policy = Policy::load(repo, &base, &default, &config.policy)?;
        policy.access.deny = policy.access.deny.and(opened.index.deny());
        let files = change.entries.len();
        change.entries.retain(|it| {
            !it.file
                .renamed_from
                .iter()
                .chain([&it.file.path])
                .any(|path| policy.access.deny.matches(path))
        });
        let sources: Vec<_> =
            self.sources.iter().filter(|it| it.name != source.name).cloned().collect();
        let context = Context { repo, policy: &policy, config, cache_dir: &source.cache_dir };
        let checked = Checked::with_siblings(&change, context, &|| Ok(sources.clone()));
        let wording = Wording::english();
        let review = match asked.use_model {
            true => {
                let reader = self.reader(opened).await?.with_guidance(context.guidance(&wording));
                checked.with_model(&reader, None, &|_| ()).await
            }
            false => checked.without_model(ModelUse::Off),
        };
        Ok(withholding(report::json::report(&wording, &review), files - change.entries.len()))
    }

    fn audit(&self, opened: &Opened) -> Result<Value> {
        let revision = match &self.source(opened)?.state {
            State::Revision(revision) => Some(revision.as_str()),
            State::WorkTree => None,
        };
        let index = &opened.index;
        let denied = index.denied_paths().filter(|path| deps::is_dependency_file(path));
        let snapshot = Snapshot::without(index.repo(), &opened.name, revision, index.deny())?;
        let audit = Audit::new(snapshot, &Scanner::new(&self.config.audit), &Wording::english());
        Ok(withholding(audit.findings_json(), denied.count()))
    }
}

fn withholding(mut report: Value, denied_files: usize) -> Value {
    if denied_files > 0 {
        report["complete"] = false.into();
        report["denied_files"] = denied_files.into();
    }
    report
}

/// The repositories take turns, so that the limit leaves each its best.
fn gather<T: Serialize>(
    opened: &[&Opened],
    limit: usize,
    look_up: impl Fn(&Index) -> Result<Vec<T>>,
) -> Result<Value> {
    let mut results = Vec::new();
    for repository in opened {
        results.extend(
            labelled(&repository.name, look_up(&repository.index)?.into_iter().take(limit + 1))
                .enumerate(),
        );
    }
    results.sort_by_key(|(rank, _)| *rank);
    Ok(page(results.into_iter().map(|(_, result)| result).collect(), limit))
}

fn callees(opened: &[&Opened], asked: &Lookup) -> Result<Value> {
    let is_asked = |it: &&&Opened| {
        asked.repository.as_ref().is_none_or(|name| it.name.eq_ignore_ascii_case(name))
    };
    if asked.repository.is_some() && !opened.iter().any(|it| is_asked(&it)) {
        return Err(super::no_such_repository());
    }
    let mut results = Vec::new();
    for own in opened.iter().filter(is_asked) {
        for callee in own.index.callees(&asked.name)?.into_iter().take(asked.limit() + 1) {
            let mut elsewhere = Vec::new();
            for other in opened.iter().filter(|it| it.name != own.name) {
                if callee.is_text {
                    elsewhere.extend(labelled(
                        &other.name,
                        other.index.constant(&callee.name)?.into_iter().take(3),
                    ));
                } else if callee.is_foreign {
                    let found = other
                        .index
                        .symbols(&callee.name, 3)?
                        .into_iter()
                        .filter(|it| it.name == callee.name);
                    elsewhere.extend(labelled(&other.name, found));
                }
            }
            let mut result = json!(callee);
            result["elsewhere"] = elsewhere.into();
            results.extend(labelled(&own.name, [result]));
        }
    }
    Ok(page(results, asked.limit()))
}

fn surface(index: &Index, area: &Area) -> Result<Value> {
    let overview = index.overview(area.path.as_deref().unwrap_or_default())?;
    let symbols = overview.modules.values().flat_map(|part| &part.public).take(area.limit() + 1);
    Ok(json!({
        "routes": page(overview.routes.iter().map(|it| json!(it)).collect(), area.limit()),
        "symbols": page(symbols.map(|it| json!(it)).collect(), area.limit()),
    }))
}
