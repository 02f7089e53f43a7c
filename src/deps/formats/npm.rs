//! `package.json`, and the ways of naming a package that npm, pnpm and Yarn share.

use super::{Format, Kind};
use crate::deps::document::Node;
use crate::deps::listing::{Hash, Hook, HookKind, Listing, Members, Requirement, Role};
use crate::deps::source::Source;
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;

pub const MANIFEST: Format = Format {
    names: &["package.json"],
    manager: "npm",
    ecosystem: Ecosystem::Npm,
    kind: Kind::Manifest {
        locks: &["pnpm-lock.yaml", "yarn.lock", "npm-shrinkwrap.json", "package-lock.json"],
        family: &["package.json", "pnpm-workspace.yaml"],
    },
    parse: manifest,
    refresh: "npm install",
};

pub const INSTALLED: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

const SHORTHANDS: &[(&str, &str)] = &[
    ("github", "github.com"),
    ("gitlab", "gitlab.com"),
    ("bitbucket", "bitbucket.org"),
    ("gist", "gist.github.com"),
];

fn manifest(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::json(source)?;
    let tables = [
        ("dependencies", Role::Runtime),
        ("optionalDependencies", Role::Runtime),
        ("devDependencies", Role::Development),
        ("peerDependencies", Role::External),
    ];
    let mut requirements = Vec::new();
    for (table, role) in tables {
        requirements.extend(root[table].entries().map(|(key, spec)| Requirement {
            is_conditional: table == "optionalDependencies",
            ..requirement(source, key, spec.str(), role)
        }));
    }
    for table in [&root["overrides"], &root["resolutions"], &root["pnpm"]["overrides"]] {
        overrides(source, table, &mut requirements);
    }
    let scripts = root["scripts"].entries().filter_map(|(name, command)| {
        let kind = match name {
            "preinstall" | "install" | "postinstall" | "pnpm:devPreinstall" => HookKind::Install,
            "prepare" | "preprepare" | "postprepare" | "prepublish" => HookKind::Routine,
            _ => return None,
        };
        Some(Hook::new(kind, name, command.str(), source.line(name)))
    });
    let workspaces = &root["workspaces"];
    Ok(Listing {
        name: root["name"].text().map(str::to_owned),
        version: root["version"].text().map(str::to_owned),
        requirements,
        members: Members::new(
            workspaces.texts().chain(workspaces["packages"].texts()),
            [].into_iter(),
        ),
        hooks: scripts.chain(permissions(source, &root["pnpm"])).collect(),
        ..Listing::default()
    })
}

/// The packages whose install scripts pnpm's settings allow.
pub fn permissions(source: Source<'_>, settings: &Node<'_>) -> Vec<Hook> {
    let allowed = settings["allowBuilds"].entries().filter(|(_, allowed)| allowed.is_true());
    let names = settings["onlyBuiltDependencies"].texts().chain(allowed.map(|(name, _)| name));
    let hook =
        |name| Hook::new(HookKind::Permission, split_at_version(name).0, "", source.line(name));
    names.map(hook).collect()
}

/// Keys are such as `a`, `a@1`, `b>a`, `**/a` and `b/@scope/a`.
pub fn overrides(source: Source<'_>, table: &Node<'_>, found: &mut Vec<Requirement>) {
    for (key, value) in table.entries().filter(|(key, _)| *key != ".") {
        let is_step = |at: &usize| {
            !key[..*at].ends_with(['@', ' '])
                && key[at + 1..].starts_with(|c: char| c == '@' || c.is_alphabetic())
        };
        let last = key.rmatch_indices('>').map(|(at, _)| at).find(is_step);
        let last = last.map_or(key, |at| &key[at + 1..]);
        let mut slashes = last.rmatch_indices('/').map(|(at, _)| at + 1);
        let (plain, scoped) = (slashes.next().unwrap_or(0), slashes.next().unwrap_or(0));
        let name = &last[if last[scoped..].starts_with('@') { scoped } else { plain }..];
        if let Some(spec) = value.text().or(value["."].text()) {
            found.push(requirement(source, split_at_version(name).0, spec, Role::Override));
        }
        overrides(source, value, found);
    }
}

pub fn requirement(source: Source<'_>, key: &str, spec: &str, role: Role) -> Requirement {
    let plain = |range| Requirement::new(source, key, range, role);
    match spec.split_once(':') {
        Some(("npm", rest)) => match split_at_version(rest) {
            (name, range) if !range.is_empty() || is_name(name) => {
                Requirement { name: name.to_owned(), ..plain(range) }
            }
            _ => plain(rest),
        },
        Some(("catalog", catalog)) => {
            Requirement { inherits: Some(catalog_key(catalog, key)), ..plain("") }
        }
        Some(("jsr", _)) => {
            Requirement { origin: Origin::Registry("npm.jsr.io".into()), ..plain("") }
        }
        Some(("patch", _)) => plain(""),
        _ => match elsewhere(spec) {
            Some(origin) => Requirement { origin, ..plain("") },
            None => plain(spec),
        },
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c == '@' || c.is_alphabetic())
        && !["latest", "next", "x"].contains(&text)
}

pub fn catalog_key(catalog: &str, name: &str) -> String {
    format!("{}:{name}", if catalog.is_empty() { "default" } else { catalog })
}

/// `name@version`, where the name may start with `@` too.
pub fn split_at_version(text: &str) -> (&str, &str) {
    let at = text.match_indices('@').map(|(at, _)| at).find(|&at| at > 0);
    at.map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

/// Where a specifier points, unless it is a version, a range or a tag.
pub fn elsewhere(spec: &str) -> Option<Origin> {
    let Some((scheme, rest)) = spec.split_once(':').filter(|(scheme, _)| !scheme.contains('/'))
    else {
        let is_path =
            spec.starts_with(['.', '/']) || spec.starts_with("~/") || spec.ends_with(".tgz");
        return match () {
            () if is_path => Some(Origin::Local),
            () => {
                spec.contains('/').then(|| Origin::git(&format!("https://github.com/{spec}"), ""))
            }
        };
    };
    let address = spec.split('#').next().unwrap_or(spec);
    let is_page =
        |host| rest.strip_prefix(host).is_some_and(|path: &str| path.matches('/').count() == 1);
    Some(match SHORTHANDS.iter().find(|(short, _)| *short == scheme) {
        Some((_, host)) => Origin::git(&format!("https://{host}/{rest}"), ""),
        None if scheme.starts_with("git") || scheme == "ssh" => Origin::git(spec, ""),
        None if address.ends_with(".git") || is_page("//github.com/") => Origin::git(spec, ""),
        None if scheme.starts_with("http") => Origin::archive(spec),
        None => Origin::Local,
    })
}

/// Of an address in a lock file. Another package's archive is not this one's, even on the registry.
pub fn resolved_origin(name: &str, url: &str) -> Origin {
    let path = url.replace("%2f", "/").replace("%2F", "/").replace("%40", "@");
    let is_in_registry = url.starts_with("http")
        && !path.contains("/../")
        && [format!("/{name}/-/"), format!("/{name}/download/"), format!("/download/{name}/")]
            .iter()
            .any(|layout| path.contains(layout));
    // `/@scope/a/-/` ends as `/a/-/` does.
    let is_in_other_scope = !name.starts_with('@') && path.contains("/@");
    if is_in_registry && !is_in_other_scope {
        Origin::registry(url)
    } else {
        elsewhere(url).unwrap_or_default()
    }
}

pub fn integrity(text: &str) -> Vec<Hash> {
    text.split_whitespace().filter_map(Hash::from_base64).collect()
}
