use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::remark::Remark;
use super::sides::{Edit, Sides};
use crate::checks::Rule;
use crate::deps::listing::Role;
use crate::deps::manifest::Manifest;
use crate::deps::shelf::{File, Shelf};
use crate::deps::{Advisories, Advisory, Ecosystem, Rating, Release, version};
use crate::finding::{Message, Severity};

pub const RULE: Rule = Rule {
    id: "vulnerable-dependency",
    severity: Severity::Error,
    summary: "The change brings in a version with a known vulnerability",
    reason: "Reported is a newly locked or pinned version that OSV-Scanner finds in the advisories on \
        this machine, with the first version that has the fix. It is an error for a high or \
        critical rating, otherwise a warning, and a note when the version before had the same \
        advisories.\n\n\
        Without the scanner and its database the rule does not run: see `docs/dependencies.md`.",
    ..super::ANY_FILE
};

const MOST_IDS: usize = 3;

type Lines = [u32; 2];

pub fn check<'a>(
    sides: &Sides<'a>,
    advisories: &dyn Advisories,
) -> (Vec<Remark<'a>>, Vec<Message>) {
    let mut brought = Vec::<(&Edit<'a>, Release, Lines)>::new();
    let mut replaced = HashMap::<_, Vec<Release>>::new();
    for edit in sides.manifests().chain(sides.locks()) {
        let old =
            edit.old.iter().flat_map(|old| releases(&sides.old, old)).map(|(release, _)| release);
        let old: HashSet<_> = old.collect();
        let new = releases(&sides.new, &edit.new)
            .into_iter()
            .filter(|(release, _)| !old.contains(release));
        brought.extend(new.map(|(release, lines)| (edit, release, lines)));
        for release in old {
            replaced.entry((&edit.new.path, release.name.clone())).or_default().push(release);
        }
    }
    let before = |edit: &Edit<'_>, release: &Release| {
        replaced.get(&(&edit.new.path, release.name.clone())).cloned().unwrap_or_default()
    };
    let asked = brought
        .iter()
        .flat_map(|(edit, release, _)| before(edit, release).into_iter().chain([release.clone()]));
    let asked: HashSet<Release> = asked.collect();
    let scan = advisories.scan(&asked.iter().collect::<Vec<_>>());
    let mut seen = HashSet::new();
    let remarks = brought.iter().filter_map(|(edit, release, lines)| {
        let found = scan.matches.get(release).filter(|_| seen.insert(release))?;
        let earlier = before(edit, release);
        let earlier = earlier.iter().filter_map(|old| scan.matches.get(old)).flatten();
        let earlier: HashSet<_> = earlier.map(|advisory| &advisory.id).collect();
        let worst_new =
            found.iter().filter(|own| !earlier.contains(&own.id)).map(|own| own.severity).max();
        let subject = format!("{} {}", release.name, release.version);
        let mut remark = Remark::new(&RULE, edit.change, lines, &subject, message(release, found)?);
        remark.severity = match worst_new {
            Some(Rating::High | Rating::Critical) => Severity::Error,
            Some(_) => Severity::Warning,
            None => Severity::Note,
        };
        Some(remark)
    });
    let remarks = remarks.collect();
    let notes = scan.failures.into_iter().map(|(ecosystem, why)| {
        Message::new("deps.note.unscanned").code("ecosystem", ecosystem.name()).message("why", why)
    });
    (remarks, notes.collect())
}

/// The versions from a registry that this file decides on.
fn releases(shelf: &Shelf<'_>, file: &Rc<File>) -> Vec<(Release, Lines)> {
    let ecosystem = file.format.ecosystem;
    let release = |name: &str, version: &str| Release::new(ecosystem, name, version);
    let locked = file
        .listing
        .packages
        .iter()
        .filter(|own| own.origin.is_registry() && version::is_release(&own.version));
    let mut releases: Vec<_> = locked
        .map(|own| (release(&own.name, &own.version), [own.version_line, own.line]))
        .collect();
    let manifest = Manifest::new(shelf, file);
    for wanted in
        manifest.wanted().filter(|wanted| !manifest.is_locked() && wanted.origin.is_registry())
    {
        let decides = wanted.own.is_installed()
            || wanted.own.role == Role::Shared
                && matches!(ecosystem, Ecosystem::Maven | Ecosystem::NuGet);
        let here = wanted.range.offset.filter(|_| wanted.written_in.path == file.path);
        let lines = [here.map_or(0, |offset| file.text.line_at(offset)), wanted.own.line];
        releases.extend(
            wanted
                .pinned()
                .filter(|_| decides)
                .map(|version| (release(wanted.name, version), lines)),
        );
    }
    releases
}

fn message(release: &Release, found: &[Advisory]) -> Option<Message> {
    let worst = found.iter().rev().max_by_key(|advisory| advisory.severity)?;
    let message = Message::new("deps.vulnerable")
        .number("count", found.len())
        .codes("ids", found.iter().take(MOST_IDS).map(|advisory| &advisory.id))
        .message("rating", worst.severity.message())
        .text("summary", worst.summary.trim_end_matches('.'))
        .number("unfixed", found.iter().filter(|advisory| advisory.fixed.is_none()).count());
    Some(
        Advisory::all_fixed(release.ecosystem, found)
            .into_iter()
            .fold(message, |message, fixed| message.code("fixed", fixed)),
    )
}
