use std::collections::HashMap;

use super::{Format, Kind, not_understood, pip};
use crate::deps::document::Node;
use crate::deps::listing::{Hook, HookKind, Listing, Members, Requirement, Role};
use crate::deps::source::Source;
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;

pub const MANIFEST: Format = Format {
    names: &["pyproject.toml"],
    manager: "pip",
    ecosystem: Ecosystem::PyPI,
    kind: Kind::Manifest { locks: &["uv.lock", "poetry.lock"], family: &["pyproject.toml"] },
    parse: manifest,
    refresh: "pip install .",
};

pub const SETUP_CFG: Format = Format {
    names: &["setup.cfg"],
    kind: Kind::Manifest { locks: &[], family: &[] },
    parse: setup_cfg,
    ..MANIFEST
};

fn manifest(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::toml(source)?;
    let (project, tool) = (&root["project"], &root["tool"]);
    let (poetry, uv) = (&tool["poetry"], &tool["uv"]);
    let mut listing = Listing {
        name: project["name"].text().or(poetry["name"].text()).map(str::to_owned),
        members: Members::new(
            uv["workspace"]["members"].texts(),
            uv["workspace"]["exclude"].texts(),
        ),
        hooks: hooks(source, &root),
        ..Listing::default()
    };
    let lists = [
        (&project["dependencies"], Role::Runtime),
        (&uv["dev-dependencies"], Role::Development),
        (&uv["override-dependencies"], Role::Override),
        (&root["build-system"]["requires"], Role::External),
    ];
    let extras = project["optional-dependencies"].values().map(|list| (list, Role::Runtime));
    let groups = root["dependency-groups"].values().map(|list| (list, Role::Development));
    for (list, role) in lists.into_iter().chain(extras).chain(groups) {
        list.texts().for_each(|text| add(&mut listing, source, text, role));
    }
    let groups = poetry["group"].values().map(|group| &group["dependencies"]);
    let tables =
        groups.chain([&poetry["dev-dependencies"]]).map(|table| (table, Role::Development));
    for (table, role) in [(&poetry["dependencies"], Role::Runtime)].into_iter().chain(tables) {
        for (name, choices) in table.entries().filter(|(name, _)| *name != "python") {
            listing.requirements.extend(choices.items().iter().map(|choice| Requirement {
                origin: origin(choice),
                is_conditional:
                    ["python", "markers", "platform"].iter().any(|key| choice[key].exists()),
                ..Requirement::new(
                    source,
                    name,
                    choice.text().unwrap_or(choice["version"].str()),
                    role,
                )
            }));
        }
    }
    let mut sources = HashMap::new();
    for (name, choices) in uv["sources"].entries() {
        for origin in choices.items().iter().map(origin).filter(|origin| !origin.is_registry()) {
            sources.insert(Ecosystem::PyPI.normalize(name), (origin.clone(), source.line(name)));
            let requirement = Requirement::new(source, name, "", Role::Override);
            listing.requirements.push(Requirement { origin, ..requirement });
        }
    }
    for requirement in &mut listing.requirements {
        if let Some(found) = sources.get(&Ecosystem::PyPI.normalize(&requirement.name)) {
            (requirement.origin, requirement.line) = found.clone();
        }
    }
    // An extra may ask for the project's own other extras.
    let own = listing.name.as_deref().map(|name| Ecosystem::PyPI.normalize(name));
    listing.requirements.retain(|wanted| Some(Ecosystem::PyPI.normalize(&wanted.name)) != own);
    Ok(listing)
}

fn add(listing: &mut Listing, source: Source<'_>, text: &str, role: Role) {
    match pip::requirement(source, text, role) {
        Some(requirement) => listing.requirements.push(requirement),
        None => listing.gaps.push(not_understood(source.line(text))),
    }
}

/// Of a table in which uv or Poetry says where a package comes from.
fn origin(table: &Node<'_>) -> Origin {
    let revision = ["rev", "tag", "branch"].iter().find_map(|key| table[key].text());
    match (table["git"].text(), table["url"].text()) {
        (Some(url), _) => Origin::git(url, revision.unwrap_or_default()),
        (_, Some(url)) => Origin::archive(url),
        _ if table["path"].exists() || table["workspace"].is_true() => Origin::Local,
        _ => Origin::Public,
    }
}

/// The settings with which a build back end runs a file of the project's own.
fn hooks(source: Source<'_>, root: &Node<'_>) -> Vec<Hook> {
    let tool = &root["tool"];
    let hatch = &tool["hatch"];
    let targets = hatch["build"]["targets"].values().chain([&hatch["build"], &hatch["metadata"]]);
    let custom = targets.filter_map(|target| target["hooks"].entry("custom")).map(|(key, hook)| {
        ("hooks.custom", hook["path"].text().unwrap_or("hatch_build.py"), source.line(key))
    });
    let settings = [
        ("backend-path", &root["build-system"]["backend-path"]),
        ("tool.poetry.build", &tool["poetry"]["build"]),
        ("tool.poetry.build", &tool["poetry"]["build"]["script"]),
        ("custom-hook", &tool["pdm"]["build"]["custom-hook"]),
    ];
    let commands = tool["setuptools"]["cmdclass"].values().map(|class| ("cmdclass", class));
    let named = settings.into_iter().chain(commands).flat_map(|(setting, value)| {
        value.texts().map(move |code| (setting, code, source.line(code)))
    });
    let hook = |(setting, code, line)| Hook::new(HookKind::PythonBuild, setting, code, line);
    named.chain(custom).map(hook).collect()
}

/// Values go on over indented lines, which no INI library hands out as slices.
fn setup_cfg(source: Source<'_>) -> Result<Listing, Message> {
    let (mut listing, mut section, mut key) = (Listing::default(), "", "");
    for line in source.text().lines() {
        let mut value = line.split(" #").next().unwrap_or(line).trim();
        if value.starts_with('[') && line.starts_with('[') {
            (section, key, value) = (value, "", "");
        } else if !line.starts_with([' ', '\t', '#', ';']) && !value.is_empty() {
            (key, value) = value.split_once(['=', ':']).unwrap_or_default();
        }
        match (section, key.trim(), value.trim()) {
            (_, _, value) if value.is_empty() || value.starts_with(['#', ';']) => {}
            ("[options]", "install_requires", value) | ("[options.extras_require]", _, value) => {
                add(&mut listing, source, value, Role::Runtime);
            }
            ("[options]", "cmdclass", class) => {
                let hook = Hook::new(HookKind::PythonBuild, "cmdclass", class, source.line(class));
                listing.hooks.push(hook);
            }
            _ => {}
        }
    }
    Ok(listing)
}
