use std::collections::HashMap;

use super::{Format, Kind};
use crate::deps::document::{Node, unknown_layout};
use crate::deps::listing::{
    Hash, Hook, HookKind, Listing, Locked, Members, Package, Project, ProjectId, Requirement, Role,
    by_name,
};
use crate::deps::source::Source;
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;

pub const MANIFEST: Format = Format {
    names: &["Cargo.toml"],
    manager: "Cargo",
    ecosystem: Ecosystem::Cargo,
    kind: Kind::Manifest { locks: &["Cargo.lock"], family: &["Cargo.toml"] },
    parse: manifest,
    refresh: "cargo update --workspace",
};

pub const LOCK: Format =
    Format { names: &["Cargo.lock"], kind: Kind::Lock, parse: lock, ..MANIFEST };

const TABLES: &[(&str, Role)] = &[
    ("dependencies", Role::Runtime),
    ("build-dependencies", Role::Runtime),
    ("build_dependencies", Role::Runtime),
    ("dev-dependencies", Role::Development),
    ("dev_dependencies", Role::Development),
];

fn manifest(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::toml(source)?;
    let (package, workspace) = (&root["package"], &root["workspace"]);
    let platforms = std::iter::once(&root).chain(root["target"].values());
    let tables = platforms
        .flat_map(|platform| TABLES.iter().map(|(table, role)| (&platform[table], *role)))
        .chain([(&workspace["dependencies"], Role::Shared), (&root["replace"], Role::Override)])
        .chain(root["patch"].values().map(|table| (table, Role::Override)));
    let requirements = tables.flat_map(|(table, role)| {
        table.entries().map(move |(key, value)| requirement(source, key, value, role))
    });
    // With `build = false` the command is empty: there is no script, whatever files there are.
    let build = package.entry("build").filter(|(_, script)| !script.is_true());
    let hook = |(key, script): (&str, &Node<'_>)| {
        Hook::new(HookKind::CargoBuild, key, script.str(), source.line(key))
    };
    Ok(Listing {
        name: package["name"].text().map(str::to_owned),
        version: package["version"].text().map(str::to_owned),
        requirements: requirements.collect(),
        members: Members::new(workspace["members"].texts(), workspace["exclude"].texts()),
        hooks: build.map(hook).into_iter().collect(),
        ..Listing::default()
    })
}

fn requirement(source: Source<'_>, key: &str, value: &Node<'_>, role: Role) -> Requirement {
    let range = value.text().unwrap_or(value["version"].str());
    let revision = ["rev", "tag", "branch"].iter().find_map(|key| value[key].text());
    let origin = match (value["git"].text(), value["registry"].text()) {
        (Some(url), _) => Origin::git(url, revision.unwrap_or_default()),
        _ if value["path"].exists() => Origin::Local,
        (_, Some(registry)) => Origin::Registry(registry.to_owned()),
        _ => Origin::Public,
    };
    let own_name = key.split(':').next().unwrap_or(key);
    Requirement {
        name: value["package"].text().unwrap_or(own_name).to_owned(),
        origin,
        inherits: value["workspace"].is_true().then(|| key.to_owned()),
        ..Requirement::new(source, key, range, role)
    }
}

fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::toml(source)?;
    let entries: Vec<_> = root["root"].items().iter().chain(root["package"].items()).collect();
    if entries.iter().any(|entry| entry["name"].text().is_none())
        || entries.is_empty() && !root["version"].exists()
    {
        return Err(unknown_layout());
    }
    // The first version of the format keeps the checksums apart.
    let checksums: HashMap<_, _> = root["metadata"].entries().collect();
    let (own, foreign): (Vec<&Node<'_>>, Vec<_>) =
        entries.into_iter().partition(|entry| !entry["source"].exists());
    let package = |entry: &&Node<'_>| {
        let [name, version, from] = ["name", "version", "source"].map(|key| entry[key].str());
        let checksum = entry["checksum"].text().or_else(|| {
            checksums.get(format!("checksum {name} {version} ({from})").as_str())?.text()
        });
        Package {
            origin: origin(from),
            origin_line: source.line(from),
            hashes: checksum.and_then(Hash::from_hex).into_iter().collect(),
            ..Package::new(source, name, version)
        }
    };
    let mut packages: Vec<Package> = foreign.iter().map(package).collect();
    // A dependency is written as its name, with as much of `VERSION (SOURCE)` as tells it apart.
    let mut positions = by_name(&packages, str::to_owned);
    for (position, entry) in foreign.iter().enumerate() {
        let [name, version, from] = ["name", "version", "source"].map(|key| entry[key].str());
        let from = from.split('#').next().unwrap_or(from);
        for key in [format!("{name} {version}"), format!("{name} {version} ({from})")] {
            positions.insert(key, vec![position]);
        }
    }
    let find =
        |dependency: &str| positions.get(dependency).and_then(|found| found.first().copied());
    for (package, entry) in packages.iter_mut().zip(&foreign) {
        package.dependencies = entry["dependencies"].texts().filter_map(find).collect();
    }
    let project = |entry: &&Node<'_>| {
        let mut dependencies = HashMap::<_, Locked>::new();
        for dependency in entry["dependencies"].texts() {
            let name = dependency.split(' ').next().unwrap_or(dependency);
            dependencies.entry(name.to_owned()).or_default().packages.extend(find(dependency));
        }
        Project { id: ProjectId::Name(entry["name"].str().to_owned()), dependencies }
    };
    Ok(Listing {
        projects: own.iter().map(project).collect(),
        provided: own.iter().map(|entry| entry["name"].str().to_owned()).collect(),
        packages,
        ..Listing::default()
    })
}

fn origin(source: &str) -> Origin {
    match source.split_once('+') {
        Some(("git", url)) => Origin::git(url, ""),
        Some(("registry", "https://github.com/rust-lang/crates.io-index")) => Origin::Public,
        Some(("path", _)) => Origin::Local,
        _ => Origin::registry(source),
    }
}
