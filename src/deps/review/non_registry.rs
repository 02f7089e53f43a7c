use std::collections::HashSet;

use super::known::{Known, home};
use super::remark::Remark;
use super::sides::{Edit, Sides};
use crate::checks::{Example, Rule};
use crate::deps::Origin;
use crate::deps::shelf::File;
use crate::finding::{Message, Severity};

pub const RULE: Rule = Rule {
    id: "non-registry-dependency",
    severity: Severity::Warning,
    summary: "A dependency newly comes from Git, from an archive or from another host",
    reason: "A registry keeps a published version as it is, and advisories refer to it. A Git \
        repository or an archive has neither property, and one changed address is easy to miss in a \
        lock file. Reported are the first use of a repository or an archive's server, a Go module \
        replaced by another one, and a lock entry that moves to another host or points to another \
        package's archive.\n\n\
        A new revision of a repository that was in use is not reported, nor are paths, workspace \
        members, and new packages from a registry that the lock file already used.",
    bad: &[Example::new("requirements.txt", "flask @ git+https://git.example/someone/flask\n")],
    good: &[Example::new("requirements.txt", "flask==3.1.0\n")],
    ..super::ANY_FILE
};

pub fn check<'a>(sides: &Sides<'a>, known: &Known) -> Vec<Remark<'a>> {
    let (mut remarks, mut homes) = (Vec::new(), known.homes.clone());
    // Manifests come first: that is where someone chose the address.
    for edit in sides.manifests().chain(sides.locks()) {
        let listing = &edit.new.listing;
        let wanted = listing.requirements.iter().map(|own| (&own.name, &own.origin, [own.line; 2]));
        let locked = listing
            .packages
            .iter()
            .map(|own| (&own.name, &own.origin, [own.origin_line, own.line]));
        for (name, origin, lines) in wanted.chain(locked) {
            if home(name, origin).is_some_and(|home| homes.insert(home)) {
                let message = match origin {
                    Origin::Archive(url) => {
                        Message::new("deps.non-registry.archive").code("from", url)
                    }
                    _ => Message::new("deps.non-registry.git")
                        .code("from", origin.home().unwrap_or_default()),
                };
                remarks.push(Remark::new(&RULE, edit.change, &lines, name, message));
            }
        }
    }
    remarks.extend(sides.locks().flat_map(on_other_hosts));
    remarks
}

fn on_other_hosts<'a>(edit: &Edit<'a>) -> Vec<Remark<'a>> {
    fn registries(lock: &File) -> HashSet<&Origin> {
        lock.listing
            .packages
            .iter()
            .map(|package| &package.origin)
            .filter(|own| own.is_registry())
            .collect()
    }
    let (before, after) =
        (edit.old.as_deref().map(registries).unwrap_or_default(), registries(&edit.new));
    let remarks = edit.new.listing.packages.iter().filter_map(|package| {
        let earlier =
            || edit.earlier(&package.name).map(|old| &old.origin).filter(|old| old.is_registry());
        if !package.origin.is_registry() || earlier().any(|old| *old == package.origin) {
            return None;
        }
        let message = match (earlier().next(), package.origin.home()) {
            (Some(_), Some(host)) => Message::new("deps.non-registry.moved").code("host", host),
            // Leaving a mirror for good is no danger. One private package going public is.
            (Some(old), None) if after.contains(old) => {
                Message::new("deps.non-registry.went-public").code("host", old.home()?)
            }
            (None, Some(host)) if !before.is_empty() && !before.contains(&package.origin) => {
                Message::new("deps.non-registry.new-host").code("host", host)
            }
            _ => return None,
        };
        Some(Remark::new(
            &RULE,
            edit.change,
            &[package.origin_line, package.line],
            &package.name,
            message,
        ))
    });
    remarks.collect()
}
