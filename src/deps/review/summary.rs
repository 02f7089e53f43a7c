//! A lock file's row in the table.

use std::collections::{BTreeMap, BTreeSet};

use super::sides::Edit;
use crate::deps::formats::Kind;
use crate::deps::shelf::File;
use crate::deps::{Origin, version};
use crate::finding::Message;

const NAMED: usize = 3;

pub fn of_lock(edit: &Edit<'_>) -> Option<(String, Message)> {
    if edit.new.format.is_manifest() || edit.new.problem.is_some() {
        return None;
    }
    let old = edit.old.as_deref().map(versions).unwrap_or_default();
    let new = versions(&edit.new);
    let order = |a: &&String, b: &&String| version::compare(edit.new.format.ecosystem, a, b);
    let mut lists = BTreeMap::<_, Vec<String>>::new();
    let (none, names) = (BTreeSet::new(), old.keys().chain(new.keys()).collect::<BTreeSet<_>>());
    for name in names {
        let (before, after) = (old.get(name).unwrap_or(&none), new.get(name).unwrap_or(&none));
        let gone = before.difference(after).max_by(order);
        let (list, entry) = match (gone, after.difference(before).max_by(order)) {
            (None, None) => continue,
            (None, Some(to)) => ("added", format!("{name} {to}")),
            (Some(from), None) => ("removed", format!("{name} {from}")),
            (Some(from), Some(to)) => {
                let release = |text: &str| text.split('#').next().unwrap_or_default().to_owned();
                let is_lower = order(&&release(to), &&release(from)).is_lt();
                (if is_lower { "downgraded" } else { "upgraded" }, format!("{name} {from} → {to}"))
            }
        };
        lists.entry(list).or_default().push(entry);
    }
    let mut message =
        Message::new(if lists.is_empty() { "deps.lock.same" } else { "deps.lock.changes" });
    for (list, entries) in lists {
        let more = entries.len().saturating_sub(NAMED);
        let named = Message::new("deps.lock.list").codes("names", entries.into_iter().take(NAMED));
        message = message.message(list, named.number("more", more));
    }
    Some((edit.new.path.clone(), message))
}

fn versions(lock: &File) -> BTreeMap<String, BTreeSet<String>> {
    let mut versions = BTreeMap::<_, BTreeSet<_>>::new();
    let packages = lock.listing.packages.iter();
    for package in
        packages.filter(|package| lock.format.kind == Kind::Lock || !package.hashes.is_empty())
    {
        let version = match &package.origin {
            Origin::Git { revision, .. } => format!("{}#{revision:.7}", package.version),
            _ => package.version.clone(),
        };
        versions.entry(lock.format.ecosystem.normalize(&package.name)).or_default().insert(version);
    }
    versions
}
