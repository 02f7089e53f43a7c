//! Build scripts are programs. Only the dependencies that they spell out are read.

use regex::regex;

use super::{Format, Kind};
use crate::deps::Ecosystem;
use crate::deps::document::Node;
use crate::deps::listing::{Listing, Package, Requirement, Role};
use crate::deps::source::{Source, malformed};
use crate::finding::Message;

pub const SCRIPT: Format = Format {
    names: &["*.gradle", "*.gradle.kts"],
    manager: "Gradle",
    ecosystem: Ecosystem::Maven,
    kind: Kind::Manifest {
        locks: &["gradle.lockfile"],
        family: &["gradle.properties", "build.gradle", "build.gradle.kts"],
    },
    parse: script,
    refresh: "",
};

const ALONE: Kind = Kind::Manifest { locks: &[], family: &[] };

pub const CATALOG: Format =
    Format { names: &["*.versions.toml"], kind: ALONE, parse: catalog, ..SCRIPT };

pub const PROPERTIES: Format =
    Format { names: &["gradle.properties"], kind: ALONE, parse: properties, ..SCRIPT };

pub const LOCK: Format = Format {
    names: &["*gradle.lockfile"],
    kind: Kind::Lock,
    parse: lock,
    refresh: "gradle dependencies --update-locks {name}",
    ..SCRIPT
};

fn script(source: Source<'_>) -> Result<Listing, Message> {
    let mut listing = Listing::default();
    // For each open brace, the word before it.
    let (mut blocks, mut inside, mut is_in_comment) = (Vec::<&str>::new(), 0usize, false);
    for line in source.text().lines().map(str::trim) {
        if is_in_comment || line.starts_with("/*") {
            is_in_comment = !line.contains("*/");
            continue;
        }
        let line =
            if line.starts_with("//") { "" } else { line.split(" //").next().unwrap_or(line) };
        let assignment = regex!(
            r#"([A-Za-z0-9_]+)(?:["']\]| *: *String)? *(?:=|by extra\() *["']([0-9][^"']*)["']"#
        );
        for [name, value] in assignment.captures_iter(line).map(|found| found.extract().1) {
            listing.variables.insert(name.to_owned(), source.literal(value));
        }
        for piece in line.split_inclusive(['{', '}', ';']) {
            // The braces of `${name}` split a string, so a dependency is matched on the rest of the line.
            let rest = &line[piece.as_ptr().addr() - line.as_ptr().addr()..];
            if inside > 0 && piece.contains(['"', '\'']) {
                listing.requirements.extend(dependency(source, piece, rest, &blocks));
            }
            if let Some(before) = piece.strip_suffix('{') {
                let word = before.trim().rsplit(['.', ' ']).next().unwrap_or_default();
                inside += usize::from(word == "dependencies");
                blocks.push(word);
            } else if piece.ends_with('}') {
                inside -= usize::from(blocks.pop() == Some("dependencies"));
            }
        }
    }
    Ok(listing)
}

fn dependency(source: Source<'_>, piece: &str, rest: &str, blocks: &[&str]) -> Option<Requirement> {
    const LONGEST: usize = 500;
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let one_string = regex!(r#"["']([A-Za-z0-9_.-]+):([A-Za-z0-9_.-]+)(?::([^"':@]*))?[^"']*["']"#);
    let three_strings = regex!(
        r#"(?x) group\ *[:=]\ *["']([^"']+)["'] \ *,\ * name\ *[:=]\ *["']([^"']+)["']
        (?: \ *,\ * version\ *[:=]\ *["']?([^"',\ )]+) )?"#
    );
    let found = three_strings.captures(rest).or_else(|| one_string.captures(rest))?;
    found.get(0).filter(|whole| whole.start() < piece.len())?;
    let configuration = piece.trim().split(['(', ' ']).next()?.to_lowercase();
    let role = match configuration.as_str() {
        "exclude" | "because" | "substitute" | "module" | "requirecapability" => return None,
        "classpath" => Role::Development,
        _ if blocks.last() == Some(&"constraints") => Role::Shared,
        _ if configuration.contains("test") => Role::Development,
        _ => Role::Runtime,
    };
    let (group, artifact) = (found.get(1)?.as_str(), found.get(2)?.as_str());
    let version = found.get(3).map(|version| version.as_str());
    let name = format!("{group}:{artifact}");
    Some(Requirement {
        line: source.line(group),
        inherits: version.is_none().then(|| name.clone()),
        // Not every configuration is locked.
        is_conditional: !["implementation", "api"].contains(&configuration.as_str()),
        ..Requirement::new(source, &name, version.unwrap_or_default(), role)
    })
}

fn catalog(source: Source<'_>) -> Result<Listing, Message> {
    fn version<'a>(node: &'a Node<'_>) -> &'a str {
        let rich = ["strictly", "require", "prefer"].iter().find_map(|key| node[key].text());
        node.text().or(rich).unwrap_or_default()
    }
    let root = Node::toml(source)?;
    let mut listing = Listing::default();
    for (name, value) in root["versions"].entries() {
        listing.variables.insert(name.to_owned(), source.literal(version(value)));
    }
    for (key, library) in root["libraries"].entries() {
        let mut parts = library.text().unwrap_or(library["module"].str()).splitn(3, ':');
        let group = library["group"].text().or(parts.next()).unwrap_or_default();
        let Some(artifact) = library["name"].text().or(parts.next()) else { continue };
        let reference = library["version"]["ref"].text().map(|name| format!("${{{name}}}"));
        let range = reference.as_deref().or(parts.next()).unwrap_or(version(&library["version"]));
        listing.requirements.push(Requirement {
            line: source.line(key),
            ..Requirement::new(source, &format!("{group}:{artifact}"), range, Role::Runtime)
        });
    }
    Ok(listing)
}

fn properties(source: Source<'_>) -> Result<Listing, Message> {
    let pairs = source.text().lines().filter_map(|line| line.split_once('='));
    let variables =
        pairs.map(|(name, value)| (name.trim().to_owned(), source.literal(value.trim())));
    Ok(Listing { variables: variables.collect(), ..Listing::default() })
}

fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let is_entry =
        |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.starts_with("empty=");
    let package = |line: &str| {
        let coordinates = line.split('=').next().unwrap_or(line);
        let parts = coordinates.rsplit_once(':').filter(|(name, _)| name.contains(':'));
        let (name, version) =
            parts.ok_or_else(|| malformed("gradle.lockfile", source.line(line) as usize))?;
        Ok(Package::new(source, name, version))
    };
    let packages = source.text().lines().map(str::trim).filter(is_entry).map(package);
    Ok(Listing { packages: packages.collect::<Result<_, Message>>()?, ..Listing::default() })
}
