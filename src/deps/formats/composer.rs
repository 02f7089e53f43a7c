use super::{Format, Kind};
use crate::deps::document::{Node, unknown_layout};
use crate::deps::listing::{Hash, Hook, HookKind, Listing, Package, Requirement, Role, by_name};
use crate::deps::source::Source;
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;

pub const MANIFEST: Format = Format {
    names: &["composer.json"],
    manager: "Composer",
    ecosystem: Ecosystem::Packagist,
    kind: Kind::Manifest { locks: &["composer.lock"], family: &[] },
    parse: manifest,
    refresh: "composer update {name} --with-dependencies",
};

pub const LOCK: Format =
    Format { names: &["composer.lock"], kind: Kind::Lock, parse: lock, ..MANIFEST };

/// Packagist keeps no archives itself, and points to these.
const ARCHIVE_HOSTS: &[&str] =
    &["api.github.com", "github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

fn manifest(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::json(source)?;
    let mut listing =
        Listing { name: root["name"].text().map(str::to_owned), ..Listing::default() };
    for (table, role) in [("require", Role::Runtime), ("require-dev", Role::Development)] {
        // A name without a vendor is PHP itself or one of its extensions.
        let packages = root[table].entries().filter(|(name, _)| name.contains('/'));
        let wanted =
            packages.map(|(name, range)| Requirement::new(source, name, range.str(), role));
        listing.requirements.extend(wanted);
    }
    for name in root["replace"].keys().chain(root["provide"].keys()) {
        listing.requirements.push(Requirement::new(source, name, "", Role::Override));
    }
    for repository in root["repositories"].items().iter().chain(root["repositories"].values()) {
        let url = repository["url"].str();
        if ["vcs", "git", "github", "gitlab"].contains(&repository["type"].str()) {
            let origin = Origin::git(url, "");
            let name = origin.home().unwrap_or_default();
            let requirement = Requirement::new(source, &name, "", Role::Override);
            listing.requirements.push(Requirement {
                origin,
                line: source.line(url),
                ..requirement
            });
        }
    }
    for (event, commands) in root["scripts"].entries() {
        let kind = match event.strip_prefix("pre-").or(event.strip_prefix("post-")) {
            Some("install-cmd" | "update-cmd" | "package-install" | "package-update") => {
                HookKind::Install
            }
            Some("autoload-dump") => HookKind::Routine,
            _ => continue,
        };
        let hook = |command| Hook::new(kind, event, command, source.line(command));
        listing.hooks.extend(commands.texts().map(hook));
    }
    Ok(listing)
}

fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::json(source)?;
    if !matches!(root["packages"], Node::List(_)) {
        return Err(unknown_layout());
    }
    let mut listing = Listing { records_scripts: true, ..Listing::default() };
    let mut kept = Vec::new();
    for entry in root["packages"].items().iter().chain(root["packages-dev"].items()) {
        let name = entry["name"].text().ok_or_else(unknown_layout)?;
        let stand_ins = entry["replace"].keys().chain(entry["provide"].keys());
        listing.provided.extend(stand_ins.map(str::to_owned));
        let (origin, address) = origin(entry);
        if origin == Origin::Local {
            listing.provided.push(name.to_owned());
            continue;
        }
        let (kind, licenses) = (entry["type"].str(), entry["license"].texts().collect::<Vec<_>>());
        kept.push(entry);
        listing.packages.push(Package {
            origin,
            origin_line: source.line(address),
            hashes: Hash::from_hex(entry["dist"]["shasum"].str()).into_iter().collect(),
            license: (!licenses.is_empty()).then(|| licenses.join(" OR ")),
            script_line: (kind == "composer-plugin").then(|| source.line(kind)),
            ..Package::new(source, name, entry["version"].str())
        });
    }
    let positions = by_name(&listing.packages, str::to_lowercase);
    for (package, entry) in listing.packages.iter_mut().zip(kept) {
        let find = |name: &str| positions.get(&name.to_lowercase())?.first().copied();
        package.dependencies = entry["require"].keys().filter_map(find).collect();
    }
    Ok(listing)
}

/// Only a registry asks to be told of downloads.
fn origin<'a>(entry: &'a Node<'_>) -> (Origin, &'a str) {
    let (archive, git) = (entry["dist"]["url"].str(), entry["source"]["url"].str());
    if entry["notification-url"].exists() || entry["type"].str() == "metapackage" {
        return match Origin::registry(archive) {
            Origin::Registry(host) if !ARCHIVE_HOSTS.contains(&host.as_str()) => {
                (Origin::Registry(host), archive)
            }
            _ => (Origin::Public, archive),
        };
    }
    match (git, archive) {
        ("", "") => (Origin::Public, ""),
        ("", _) => (Origin::archive(archive), archive),
        _ => (Origin::git(git, entry["source"]["reference"].str()), git),
    }
}
