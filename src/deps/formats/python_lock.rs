//! The lock files of uv and Poetry. Of a package's many files, the source archive gives the hash.

use std::collections::HashMap;

use super::{Format, Kind, pyproject};
use crate::deps::document::{Node, unknown_layout};
use crate::deps::listing::{Hash, Listing, Locked, Package, Project, ProjectId, by_name};
use crate::deps::source::Source;
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;

pub const UV: Format = Format {
    names: &["uv.lock", "*.py.lock"],
    manager: "uv",
    kind: Kind::Lock,
    parse: uv,
    refresh: "uv lock",
    ..pyproject::MANIFEST
};

pub const POETRY: Format = Format {
    names: &["poetry.lock"],
    manager: "Poetry",
    parse: poetry,
    refresh: "poetry lock",
    ..UV
};

/// A package is locked in several versions when the Pythons that it must serve need that.
const MOST_FORKS: usize = 8;

fn normalize(name: &str) -> String {
    Ecosystem::PyPI.normalize(name)
}

fn uv(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::toml(source)?;
    if !root["version"].exists() {
        return Err(unknown_layout());
    }
    let (mut listing, mut kept, mut own) = (Listing::default(), Vec::new(), Vec::new());
    for entry in root["package"].items().iter().chain(root["distribution"].items()) {
        let name = entry["name"].text().ok_or_else(unknown_layout)?;
        let (kind, address) = entry["source"]
            .entries()
            .find(|(key, _)| *key != "subdirectory")
            .map_or(("registry", ""), |(kind, address)| (kind, address.str()));
        let files = || entry["sdist"].items().iter().chain(entry["wheels"].items());
        let (origin, address) = match kind {
            "git" => (Origin::git(address, ""), address),
            "url" => (Origin::archive(address), address),
            // The files are what is downloaded, whatever the entry says of their index.
            "registry" => std::iter::once(address)
                .chain(files().map(|file| file["url"].str()))
                .map(|url| (Origin::registry(url), url))
                .find(|(origin, _)| *origin != Origin::Public)
                .unwrap_or((Origin::Public, address)),
            _ => {
                listing.provided.push(name.to_owned());
                own.push((address, entry));
                continue;
            }
        };
        kept.push(entry);
        listing.packages.push(Package {
            origin,
            origin_line: source.line(address),
            hashes: files()
                .find_map(|file| Hash::from_hex(file["hash"].str()))
                .into_iter()
                .collect(),
            ..Package::new(source, name, entry["version"].str())
        });
    }
    let mut positions = HashMap::new();
    for (position, entry) in kept.iter().enumerate() {
        let name = entry["name"].str();
        positions.extend([((name, ""), position), ((name, entry["version"].str()), position)]);
    }
    let needs = |entry: &Node<'_>| -> Vec<(String, Option<usize>)> {
        let groups =
            entry["optional-dependencies"].values().chain(entry["dev-dependencies"].values());
        let needed = groups.chain([&entry["dependencies"]]).flat_map(Node::items);
        let find = |needed: &Node<'_>| {
            let name = needed["name"].str();
            (name.to_owned(), positions.get(&(name, needed["version"].str())).copied())
        };
        needed.map(find).collect()
    };
    for (package, entry) in listing.packages.iter_mut().zip(&kept) {
        package.dependencies = needs(entry).into_iter().filter_map(|(_, found)| found).collect();
    }
    for (folder, entry) in own {
        let mut dependencies = HashMap::<_, Locked>::new();
        for (name, found) in needs(entry) {
            dependencies.entry(name).or_default().packages.extend(found);
        }
        listing.projects.push(Project { id: ProjectId::folder(folder), dependencies });
    }
    Ok(listing)
}

fn poetry(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::toml(source)?;
    if !root["package"].exists() && !root["metadata"].exists() {
        return Err(unknown_layout());
    }
    // Before Poetry 1.3 the files were listed apart.
    let files: HashMap<_, _> =
        root["metadata"]["files"].entries().map(|(name, files)| (normalize(name), files)).collect();
    let (mut listing, mut kept) = (Listing::default(), Vec::new());
    for entry in root["package"].items() {
        let (name, from) = (entry["name"].text().ok_or_else(unknown_layout)?, &entry["source"]);
        let url = from["url"].str();
        let origin = match from["type"].str() {
            "git" => Origin::git(url, from["resolved_reference"].str()),
            "url" => Origin::archive(url),
            "directory" | "file" => {
                listing.provided.push(name.to_owned());
                continue;
            }
            _ => Origin::registry(url),
        };
        let files = files.get(&normalize(name)).copied().unwrap_or(&entry["files"]).items();
        let file = files.iter().min_by_key(|file| file["file"].str().ends_with(".whl"));
        kept.push(entry);
        listing.packages.push(Package {
            origin,
            origin_line: source.line(url),
            hashes: file.and_then(|file| Hash::from_hex(file["hash"].str())).into_iter().collect(),
            ..Package::new(source, name, entry["version"].str())
        });
    }
    let positions = by_name(&listing.packages, normalize);
    for (package, entry) in listing.packages.iter_mut().zip(kept) {
        let found = entry["dependencies"].keys().filter_map(|name| positions.get(&normalize(name)));
        package.dependencies =
            found.flat_map(|found| found.iter().take(MOST_FORKS)).copied().collect();
    }
    Ok(listing)
}
