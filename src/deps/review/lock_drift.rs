use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::remark::Remark;
use super::sides::{Edit, Sides, old_path};
use crate::change::FileChange;
use crate::checks::Rule;
use crate::deps::listing::Role;
use crate::deps::manifest::{Manifest, Wanted};
use crate::deps::shelf::File;
use crate::deps::{Ecosystem, Origin};
use crate::finding::{Message, Severity, Side};

pub const RULE: Rule = Rule {
    id: "lock-drift",
    severity: Severity::Warning,
    summary: "After the change, a manifest and its lock file disagree",
    reason: "An install that insists on the lock file then fails, and any other installs versions \
        that nobody reviewed. Reported are a dependency that the lock file lacks, a locked version \
        outside the manifest's range, a range that pnpm or Yarn recorded in other words, and a \
        removed dependency that the lock file still has for that project.\n\n\
        Not reported are projects without a lock file, disagreements from before the change, peer \
        and overridden dependencies, and ranges that name a branch or a tag.",
    ..super::ANY_FILE
};

struct Drift<'a> {
    wanted: Wanted<'a>,
    lock: &'a File,
    message: Message,
}

pub fn check<'a>(sides: &Sides<'a>) -> Vec<Remark<'a>> {
    let edits: BTreeMap<&str, &Edit<'a>> =
        sides.edits.iter().map(|edit| (edit.new.path.as_str(), edit)).collect();
    let mut manifests = BTreeMap::<String, Rc<File>>::new();
    for edit in &sides.edits {
        let own = edit.new.format.is_manifest().then(|| edit.new.clone());
        // A workspace's shared ranges hold for members that the change does not touch.
        let mut locks = Manifest::new(&sides.new, &edit.new).locks;
        locks.retain(|lock| lock.folder() == edit.new.folder());
        let members = locks.iter().chain([&edit.new]).flat_map(|lock| sides.new.manifests(lock));
        manifests.extend(members.chain(own).map(|file| (file.path.clone(), file)));
    }
    let mut remarks = Vec::new();
    for (path, file) in manifests {
        let new = Manifest::new(&sides.new, &file);
        let old = sides.old.get(sides.change.file(&path).map_or(&path, old_path));
        let old = old.map(|old| Manifest::new(&sides.old, &old));
        let before: HashSet<_> =
            old.iter().flat_map(drifts).map(|drift| drift.wanted.own.key.as_str()).collect();
        let drifts = drifts(&new)
            .into_iter()
            .filter(|drift| !before.contains(drift.wanted.own.key.as_str()));
        remarks.extend(drifts.filter_map(|drift| remark(&edits, &new, &drift)));
        if let Some((old, edit)) =
            old.zip(edits.get(path.as_str())).filter(|_| file.problem.is_none())
        {
            remarks.extend(left_behind(edit, &old, &new));
        }
    }
    remarks
}

/// On the requirement if the change touched it, and else in the lock file.
fn remark<'a>(
    edits: &BTreeMap<&str, &Edit<'a>>,
    manifest: &Manifest,
    drift: &Drift<'_>,
) -> Option<Remark<'a>> {
    let Drift { wanted, lock, message } = drift;
    let range_line = wanted.range.offset.map_or(0, |offset| wanted.written_in.text.line_at(offset));
    let locked = lock.named(wanted.name).map(|package| package.version_line).next();
    let places = [
        (wanted.written_in, range_line),
        (&manifest.file, wanted.own.line),
        (lock, locked.unwrap_or(0)),
    ];
    let places = places
        .into_iter()
        .filter_map(|(file, line)| Some((edits.get(file.path.as_str())?.change, line)));
    let is_added = |(change, line): &(&FileChange, u32)| change.is_changed(Side::New, *line);
    let (change, line) = places.clone().find(is_added).or_else(|| places.clone().next_back())?;
    Some(Remark::new(&RULE, change, &[line], wanted.name, message.clone().code("lock", &lock.path)))
}

/// A key may be asked for twice, and a folder may have two lock files. One agreement is enough.
fn drifts(manifest: &Manifest) -> Vec<Drift<'_>> {
    let (mut drifts, mut agreed) = (Vec::new(), HashSet::new());
    let is_locked = |wanted: &Wanted<'_>| {
        (wanted.own.is_installed() || wanted.own.role == Role::Shared)
            && *wanted.origin != Origin::Local
            && !manifest.is_overridden(wanted.name)
    };
    for wanted in manifest.wanted().filter(is_locked) {
        let all: Option<Vec<_>> = manifest
            .locks
            .iter()
            .map(|lock| Some((lock, disagreement(manifest, lock, &wanted)?)))
            .collect();
        match all.and_then(|all| all.into_iter().next()) {
            Some((lock, message)) => drifts.push(Drift { wanted, lock, message }),
            None => drop(agreed.insert(&wanted.own.key)),
        }
    }
    drifts.retain(|drift| !agreed.contains(&drift.wanted.own.key));
    drifts
}

fn disagreement(manifest: &Manifest, lock: &File, wanted: &Wanted<'_>) -> Option<Message> {
    let (record, locked) = (manifest.record(lock, wanted), manifest.locked(lock, wanted));
    // A marker may rule out every Python that the project runs on.
    if lock.has_stand_in(wanted.name)
        || wanted.own.is_conditional && manifest.ecosystem() == Ecosystem::PyPI
    {
        return None;
    }
    if wanted.own.role == Role::Shared {
        let is_used =
            || lock.listing.projects.iter().any(|own| own.dependencies.contains_key(wanted.name));
        return outside(manifest, lock, wanted).filter(|_| is_used());
    }
    if record.map_or(locked.is_empty(), |record| record.is_none()) {
        return (!wanted.own.is_conditional).then(|| Message::new("deps.lock-drift.missing"));
    }
    outside(manifest, lock, wanted).or_else(|| {
        let recorded =
            record.flatten()?.range.as_ref().filter(|_| wanted.own.inherits.is_none())?;
        let range = &wanted.range.text;
        let reworded = Message::new("deps.lock-drift.reworded").code("range", range);
        (!recorded.is_empty() && !range.is_empty() && recorded != range)
            .then(|| reworded.code("recorded", recorded))
    })
}

fn outside(manifest: &Manifest, lock: &File, wanted: &Wanted<'_>) -> Option<Message> {
    let package = &lock.listing.packages[*manifest.locked(lock, wanted).last()?];
    let is_comparable = wanted.origin.is_registry() && package.origin.is_registry();
    (is_comparable && manifest.fitting(lock, wanted).is_empty()).then(|| {
        let range = wanted.range.text.replace(['"', '\''], "");
        Message::new("deps.lock-drift.outside")
            .code("range", range)
            .code("version", &package.version)
    })
}

fn left_behind<'a>(edit: &Edit<'a>, old: &Manifest, new: &Manifest) -> Vec<Remark<'a>> {
    let key = |wanted: &Wanted<'_>| new.ecosystem().normalize(wanted.name);
    let kept: HashSet<_> =
        new.wanted().flat_map(|wanted| [key(&wanted), wanted.own.key.clone()]).collect();
    let removed = old.wanted().filter(|wanted| {
        wanted.own.is_installed() && !kept.contains(&key(wanted)) && !kept.contains(&wanted.own.key)
    });
    let remarks = removed.filter_map(|wanted| {
        let is_left = new.locks.iter().all(|lock| new.record(lock, &wanted).flatten().is_some());
        let message = Message::new("deps.lock-drift.left")
            .code("lock", &new.locks.first().filter(|_| is_left)?.path);
        Some(
            Remark::new(&RULE, edit.change, &[], wanted.name, message)
                .on_removed_line(wanted.own.line),
        )
    });
    remarks.collect()
}
