//! `cross-repo-drift`: a shared string changes here and stays behind in a sibling.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::facts::{Constant, ConstantKind};
use super::review::{Seen, with_places};
use super::sides::{Changed, Siblings, Sides};
use super::source::Source;
use super::store::Depth;
use super::view::{Naming, View};
use crate::change::{Change, is_documentation};
use crate::checks::is_test_path;
use crate::config::policy::PolicyFile;
use crate::finding::{Message, Side};
use crate::syntax::is_listed;
use crate::words::words;

/// Every program has these for itself.
const COMMON: &str = "HOME PATH PORT HOST USER DEBUG LANG TMPDIR NODE_ENV LOG_LEVEL RUST_LOG \
    DATABASE_URL REDIS_URL SECRET_KEY API_KEY GITHUB_TOKEN / /api /health /healthz /metrics /ping \
    /status /ready /login /logout app web api db redis postgres";

/// A constant that this repository gives up.
pub struct Shift {
    path: String,
    anchor: (Side, u32),
    old: Constant,
    new: Option<Constant>,
}

fn counts(path: &str) -> bool {
    !is_test_path(path) && (!is_documentation(path) || path.contains(".env"))
}

pub fn shifts(sides: &Sides<'_>) -> Vec<Shift> {
    let mut given_up = HashSet::new();
    let all = sides.changed.iter().filter(|it| counts(&it.file.path)).flat_map(in_file);
    let shifts = all.filter(|it| {
        !is_listed(&it.old.value, COMMON)
            && given_up.insert((it.old.value.clone(), it.old.method.clone()))
    });
    // While some other place here serves, sets or sends it, a sibling that relies on it is fine.
    let remains = |old: &Constant| {
        !places(&sides.after, old, |it| is_equal(it, old) && it.defines == old.defines).is_empty()
    };
    shifts.filter(|it| !remains(&it.old)).collect()
}

fn is_equal(a: &Constant, b: &Constant) -> bool {
    a.value == b.value && (a.method == b.method || a.method.is_empty())
}

fn in_file(changed: &Changed<'_>) -> Vec<Shift> {
    let file = changed.file;
    let [old, new] = [&changed.old, &changed.new]
        .map(|unit| unit.as_ref().map_or(&[][..], |it| &it.facts.constants));
    let [old_values, new_values] =
        [old, new].map(|all| all.iter().map(|it| (&it.value, &it.method)).collect::<HashSet<_>>());
    let gone = old.iter().filter(|it| !new_values.contains(&(&it.value, &it.method)));
    let fresh: Vec<_> =
        new.iter().filter(|it| !old_values.contains(&(&it.value, &it.method))).take(1000).collect();
    let frame = |side, it: &Constant| {
        let own: Vec<_> = words(&it.value).collect();
        words(file.text(side).line(it.line)).filter(|word| !own.contains(word)).collect::<String>()
    };
    let shift = |old: &Constant| {
        // A controller's prefix changes its routes from a line of its own.
        let line = (1..=old.line)
            .rev()
            .take(if old.method.is_empty() { 1 } else { usize::MAX })
            .find(|line| file.is_changed(Side::Old, *line))?;
        let hunk = file.hunk_at(Side::Old, line)?;
        let likeness = |new: &Constant| {
            strsim::normalized_levenshtein(&frame(Side::Old, old), &frame(Side::New, new))
                + strsim::normalized_levenshtein(&old.value, &new.value) / 10.0
        };
        let candidates = fresh.iter().copied().filter(|it| {
            it.kind == old.kind
                && it.defines == old.defines
                && (hunk.new.contains(&it.line) || line != old.line)
        });
        let new = candidates
            .map(|it| (likeness(it), it))
            .filter(|(likeness, _)| *likeness > 0.7)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, it)| it);
        let matters = match old.kind {
            ConstantKind::Route | ConstantKind::Service if old.defines => true,
            ConstantKind::Topic | ConstantKind::Variable => {
                new.is_some() || old.defines && old.kind == ConstantKind::Topic
            }
            ConstantKind::Route | ConstantKind::Text => {
                new.is_some() && (old.defines || old.kind == ConstantKind::Route)
            }
            ConstantKind::Service | ConstantKind::Image => false,
        };
        let added = new
            .map(|it| it.line)
            .into_iter()
            .chain(hunk.new.clone().take(usize::from(new.is_some())))
            .find(|line| file.is_changed(Side::New, *line));
        let anchor = added.map_or((Side::Old, line), |line| (Side::New, line));
        matters.then(|| Shift {
            path: file.path.clone(),
            anchor,
            old: old.clone(),
            new: new.cloned(),
        })
    };
    gone.take(1000).filter_map(shift).collect()
}

/// Whether `other`, in a sibling, relies on what `ours` was.
fn relies_on(other: &Constant, ours: &Constant) -> bool {
    match (ours.kind, other.kind) {
        (ConstantKind::Route, ConstantKind::Route) if other.defines == ours.defines => false,
        (ConstantKind::Route, ConstantKind::Route) if ours.defines => {
            reaches(&other.value, &ours.value)
        }
        (ConstantKind::Route, ConstantKind::Route) => reaches(&ours.value, &other.value),
        (ConstantKind::Service, kind) => {
            kind == ConstantKind::Service && !other.defines && other.value == ours.value
        }
        _ => other.value == ours.value,
    }
}

/// A router may be mounted below a prefix, so a long enough route is matched from its end.
pub(super) fn reaches(address: &str, route: &str) -> bool {
    let [address, route] = [address, route]
        .map(|path| path.split('/').filter(|it| !it.is_empty()).collect::<Vec<_>>());
    let is_like = |(given, served): (&&str, &&str)| {
        given == served || *served == "{}" && given.chars().all(|c| c.is_ascii_digit())
    };
    let is_prefix_allowed = route.len() > 1 || address.first() == Some(&"api");
    route.iter().any(|it| *it != "{}")
        && (address.len() == route.len() || address.len() > route.len() && is_prefix_allowed)
        && address.iter().rev().zip(route.iter().rev()).all(is_like)
}

fn places(
    view: &View<'_>,
    like: &Constant,
    is_wanted: impl Fn(&Constant) -> bool,
) -> BTreeSet<(String, u32)> {
    // Of an address, only the end is sure to be part of the route.
    let word = like.value.rsplit('/').find(|it| *it != "{}").unwrap_or_default();
    let may_hold = |path: &str, file: &super::files::File| {
        counts(path) && (file.language.is_some() || super::extract::is_deployment(path))
    };
    let units =
        view.naming(word, Naming::AtAll, may_hold).into_iter().filter_map(|path| view.unit(path));
    units
        .flat_map(|unit| {
            unit.facts
                .constants
                .iter()
                .filter(|it| is_wanted(it))
                .map(|it| (unit.path.clone(), it.line))
                .collect::<Vec<_>>()
        })
        .collect()
}

/// For each shift, the places in the sibling that stay behind; and whether all of it was read.
fn left_behind(
    sibling: &Source,
    shifts: &[Shift],
    defaults: &PolicyFile,
) -> Result<(Vec<Vec<String>>, bool)> {
    let mut index = sibling.open()?;
    index.turn_to(&sibling.state, defaults)?;
    let is_hidden =
        index.files.iter().next().is_some() && index.files.iter().all(|(_, file)| file.is_denied());
    index.look_at(Depth::WithoutUses, |view| {
        let behind = |shift: &Shift| {
            let has_followed = shift
                .new
                .as_ref()
                .filter(|new| new.value != shift.old.value)
                .is_some_and(|new| !places(view, new, |it| relies_on(it, new)).is_empty());
            let mut found = places(view, &shift.old, |it| relies_on(it, &shift.old));
            // A server, or a listener, that knows both forms is ready for the change.
            found.retain(|_| {
                !has_followed || shift.old.defines && shift.old.kind == ConstantKind::Route
            });
            found
                .into_iter()
                .map(|(path, line)| format!("{}: {path}:{line}", sibling.name))
                .collect()
        };
        Ok((shifts.iter().map(behind).collect(), view.is_whole() && !is_hidden))
    })
}

pub fn check(
    shifts: &[Shift],
    change: &Change,
    siblings: Siblings<'_>,
    defaults: &PolicyFile,
    seen: &mut Seen,
) {
    if shifts.is_empty() {
        return;
    }
    let about = |key: &str| {
        with_places(
            Message::new(key),
            shifts.iter().map(|it| it.old.value.clone()).collect::<BTreeSet<_>>(),
        )
    };
    let siblings = match siblings() {
        Ok(siblings) if siblings.is_empty() => return seen.notes.push(about("graph.no-siblings")),
        Ok(siblings) => siblings,
        // The cause may name a repository that the review's readers must not learn of.
        Err(error) => {
            tracing::warn!("cannot list the siblings: {error:#}");
            return seen.gap(about("graph.siblings-unknown"));
        }
    };
    let (mut places, mut checked, mut unchecked) =
        (vec![Vec::new(); shifts.len()], Vec::new(), Vec::new());
    for sibling in &siblings {
        let found = left_behind(sibling, shifts, defaults)
            .inspect_err(|error| tracing::warn!("cannot read {}: {error:#}", sibling.name));
        let (found, is_whole) = found.unwrap_or_default();
        places.iter_mut().zip(found).for_each(|(all, found)| all.extend(found));
        if is_whole { &mut checked } else { &mut unchecked }.push(&sibling.name);
    }
    if !checked.is_empty() {
        seen.notes.push(about("graph.siblings-checked").codes("siblings", checked));
    }
    if !unchecked.is_empty() {
        seen.gap(about("graph.sibling-unread").codes("siblings", unchecked));
    }
    for (shift, places) in shifts.iter().zip(places).filter(|(_, places)| !places.is_empty()) {
        let Some(file) = change.file(&shift.path) else { continue };
        let shown = |it: &Constant| format!("{} {}", it.method, it.value).trim().to_owned();
        let message = Message::new(if shift.new.is_some() {
            "graph.drift-changed"
        } else {
            "graph.drift-removed"
        })
        .message("kind", Message::new(format!("graph.kind.{}", shift.old.kind.name())))
        .code("old", shown(&shift.old))
        .code("new", shift.new.as_ref().map(shown).unwrap_or_default());
        seen.add(&super::CROSS_REPO_DRIFT, file, shift.anchor, with_places(message, places));
    }
}
