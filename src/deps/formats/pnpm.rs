use std::collections::HashMap;

use super::{Format, Kind, npm};
use crate::deps::Origin;
use crate::deps::document::{Node, unknown_layout};
use crate::deps::listing::{
    Listing, Locked, Members, Package, Project, ProjectId, Requirement, Role,
};
use crate::deps::source::Source;
use crate::finding::Message;

pub const WORKSPACE: Format = Format {
    names: &["pnpm-workspace.yaml"],
    manager: "pnpm",
    parse: workspace,
    refresh: "pnpm install",
    ..npm::MANIFEST
};

pub const LOCK: Format =
    Format { names: &["pnpm-lock.yaml"], kind: Kind::Lock, parse: lock, ..WORKSPACE };

fn workspace(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::yaml(source)?;
    let mut requirements = Vec::new();
    for (catalog, table) in root["catalogs"].entries().chain([("", &root["catalog"])]) {
        requirements.extend(table.entries().map(|(key, spec)| Requirement {
            key: npm::catalog_key(catalog, key),
            ..npm::requirement(source, key, spec.str(), Role::Shared)
        }));
    }
    npm::overrides(source, &root["overrides"], &mut requirements);
    Ok(Listing {
        requirements,
        members: Members::new(root["packages"].texts(), [].into_iter()),
        hooks: npm::permissions(source, &root),
        ..Listing::default()
    })
}

/// Packages are `/name/1.0.0_peers` up to version 5, `/name@1.0.0(peers)` in 6, and without the
/// slash from 9 on, where their dependencies move to `snapshots`.
fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::yaml(source)?;
    let format: f32 = root["lockfileVersion"].str().parse().map_err(|_| unknown_layout())?;
    let separator = if format < 6.0 { '/' } else { '@' };
    let mut listing = Listing { records_scripts: format < 9.0, ..Listing::default() };
    let mut positions = HashMap::new();
    for (id, fields) in root["packages"].entries() {
        let package = package(source, id, fields, separator);
        if package.origin == Origin::Local {
            listing.provided.push(package.name);
        } else {
            positions.insert(id.trim_start_matches('/'), listing.packages.len());
            listing.packages.push(package);
        }
    }
    let position = |id: &str| {
        let id = id.trim_start_matches('/');
        positions.get(id).or_else(|| positions.get(id.split('(').next()?)).copied()
    };
    // An alias or an address is a whole id already.
    let find = |key: &str, version: &str| {
        position(&format!("{key}{separator}{version}")).or_else(|| position(version))
    };
    for (id, fields) in root["packages"].entries().chain(root["snapshots"].entries()) {
        let Some(package) = position(id).and_then(|at| listing.packages.get_mut(at)) else {
            continue;
        };
        let needed = npm::INSTALLED.iter().flat_map(|table| fields[table].entries());
        package.dependencies.extend(needed.filter_map(|(key, version)| find(key, version.str())));
    }
    let single = (!root["importers"].exists()).then_some((".", &root));
    for (folder, fields) in root["importers"].entries().chain(single) {
        let specifiers: HashMap<_, _> = fields["specifiers"].entries().collect();
        let locked = |(key, entry): (&str, &Node<'_>)| {
            let spec = specifiers.get(key).copied().unwrap_or(&entry["specifier"]).str();
            let version = entry.text().unwrap_or(entry["version"].str());
            let range = npm::requirement(source, key, spec, Role::Runtime).range.text;
            let packages = find(key, version).into_iter().collect();
            (key.to_owned(), Locked { packages, range: Some(range) })
        };
        let needed = npm::INSTALLED.iter().flat_map(|table| fields[table].entries());
        let dependencies = needed.map(locked).collect();
        listing.projects.push(Project { id: ProjectId::folder(folder), dependencies });
    }
    Ok(listing)
}

fn package(source: Source<'_>, id: &str, fields: &Node<'_>, separator: char) -> Package {
    let plain = id.trim_start_matches('/').split('(').next().unwrap_or(id);
    let (name, version) = match plain.rsplit_once('/').filter(|_| separator == '/') {
        Some((name, version)) => (name, version.split('_').next().unwrap_or(version)),
        None => npm::split_at_version(plain),
    };
    let name = fields["name"].text().unwrap_or(name);
    let resolution = &fields["resolution"];
    let (origin, address) = match (resolution["repo"].text(), resolution["tarball"].text()) {
        (Some(url), _) => (Origin::git(url, resolution["commit"].str()), url),
        (_, Some(url)) => (npm::resolved_origin(name, url), url),
        _ if resolution["directory"].exists() => (Origin::Local, id),
        // A runtime such as Node itself, which pnpm can lock too.
        _ if version.starts_with("runtime:") => (Origin::Local, id),
        _ => (Origin::Public, id),
    };
    // pnpm marks every optional package so, whether it has a script or not.
    let is_marked = |(_, flag): &(&str, &Node<'_>)| flag.is_true() && !fields["optional"].is_true();
    let script = fields.entry("requiresBuild").filter(is_marked);
    Package {
        line: source.line(id),
        origin,
        origin_line: source.line(address),
        hashes: npm::integrity(resolution["integrity"].str()),
        script_line: script.map(|(key, _)| source.line(key)),
        ..Package::new(source, name, fields["version"].text().unwrap_or(version))
    }
}
