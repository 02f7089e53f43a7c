use std::collections::HashMap;

use super::{Format, Kind, npm};
use crate::deps::Origin;
use crate::deps::document::{Node, unknown_layout};
use crate::deps::listing::{Listing, Locked, Package, Project, ProjectId};
use crate::deps::source::Source;
use crate::finding::Message;
use crate::paths;

pub const LOCK: Format = Format {
    names: &["package-lock.json", "npm-shrinkwrap.json"],
    kind: Kind::Lock,
    parse: lock,
    ..npm::MANIFEST
};

const MODULES: &str = "node_modules/";
/// Finding a dependency looks into every folder above.
const DEEPEST_FOLDER: usize = 64;

struct Entry<'a> {
    /// Where it is installed, such as `node_modules/a/node_modules/b`.
    folder: String,
    /// Nothing for a project of the repository's own.
    key: Option<&'a str>,
    fields: &'a Node<'a>,
}

fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::json(source)?;
    let is_flat = root["packages"].is_table();
    let mut entries = Vec::new();
    if is_flat {
        entries.extend(root["packages"].entries().map(|(folder, fields)| Entry {
            folder: folder.to_owned(),
            key: folder.rsplit_once(MODULES).map(|(_, key)| key),
            fields,
        }));
    } else if root["dependencies"].is_table() || root["lockfileVersion"].str() == "1" {
        flatten("", &root, &mut entries);
    } else {
        return Err(unknown_layout());
    }
    let mut listing = Listing { records_scripts: is_flat, ..Listing::default() };
    let mut installed = HashMap::new();
    let mut kept = Vec::new();
    for entry in &entries {
        let Some(key) = entry.key else { continue };
        let package = package(source, key, entry.fields);
        if entry.fields["link"].is_true() || package.origin == Origin::Local {
            listing.provided.push(key.to_owned());
            installed.insert(entry.folder.as_str(), None);
        } else {
            installed.insert(entry.folder.as_str(), Some(kept.len()));
            listing.packages.push(package);
            kept.push(entry);
        }
    }
    let find = |from: &Entry<'_>, key: &str| {
        let inside = format!("{}/", from.folder);
        let mut folders = paths::folders(&inside).take(DEEPEST_FOLDER);
        let found = folders.find_map(|folder| installed.get(module_folder(folder, key).as_str()));
        found.copied()
    };
    let tables: &[&str] = if is_flat {
        &["dependencies", "optionalDependencies", "peerDependencies"]
    } else {
        &["requires"]
    };
    for (package, entry) in listing.packages.iter_mut().zip(kept) {
        let keys = tables.iter().flat_map(|table| entry.fields[table].keys());
        package.dependencies = keys.filter_map(|key| find(entry, key).flatten()).collect();
    }
    for entry in entries.iter().filter(|entry| entry.key.is_none()) {
        let keys = npm::INSTALLED.iter().flat_map(|table| entry.fields[table].keys());
        let locked = |key: &str| {
            let packages = find(entry, key)?.into_iter().collect();
            Some((key.to_owned(), Locked { packages, range: None }))
        };
        let dependencies = keys.filter_map(locked).collect();
        listing.projects.push(Project { id: ProjectId::folder(&entry.folder), dependencies });
    }
    Ok(listing)
}

fn module_folder(parent: &str, key: &str) -> String {
    format!("{parent}{}{MODULES}{key}", if parent.is_empty() { "" } else { "/" })
}

/// The first version of the format nests its entries as the folders are nested.
fn flatten<'a>(parent: &str, node: &'a Node<'a>, entries: &mut Vec<Entry<'a>>) {
    for (key, fields) in node["dependencies"].entries() {
        let folder = module_folder(parent, key);
        flatten(&folder, fields, entries);
        entries.push(Entry { folder, key: Some(key), fields });
    }
}

fn package(source: Source<'_>, key: &str, fields: &Node<'_>) -> Package {
    let (written, resolved) = (fields["version"].str(), fields["resolved"].str());
    // The first version of the format has an alias or an address where the version belongs.
    let (name, version, origin) = match written.strip_prefix("npm:").map(npm::split_at_version) {
        Some((name, version)) => (name, version, None),
        None => (fields["name"].text().unwrap_or(key), written, npm::elsewhere(written)),
    };
    let script = fields.entry("hasInstallScript").filter(|(_, flag)| flag.is_true());
    Package {
        line: source.line(key),
        origin_line: source.line(if origin.is_some() { written } else { resolved }),
        version: if origin.is_some() { "" } else { version }.to_owned(),
        origin: origin.unwrap_or_else(|| npm::resolved_origin(name, resolved)),
        hashes: npm::integrity(fields["integrity"].str()),
        license: fields["license"].text().map(str::to_owned),
        script_line: script.map(|(key, _)| source.line(key)),
        ..Package::new(source, name, version)
    }
}
