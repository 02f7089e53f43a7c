use std::collections::HashMap;

use super::{Format, Kind};
use crate::deps::document::unknown_layout;
use crate::deps::listing::{Hash, Listing, Package, Requirement, Role};
use crate::deps::source::{Source, malformed};
use crate::deps::{Ecosystem, Origin, version};
use crate::finding::Message;

pub const MANIFEST: Format = Format {
    names: &["go.mod"],
    manager: "Go",
    ecosystem: Ecosystem::Go,
    kind: Kind::Manifest { locks: &["go.sum"], family: &[] },
    parse: manifest,
    refresh: "go mod tidy",
};

pub const CHECKSUMS: Format = Format {
    names: &["go.sum", "go.work.sum"],
    kind: Kind::Checksums,
    parse: checksums,
    ..MANIFEST
};

fn manifest(source: Source<'_>) -> Result<Listing, Message> {
    let (mut listing, mut block) = (Listing::default(), None);
    let mut replacements = HashMap::new();
    let mut lists_indirect = false;
    for line in source.text().lines() {
        let (statement, comment) = line.split_once("//").unwrap_or((line, ""));
        let own = statement.split_whitespace().map(|word| word.trim_matches('"'));
        let words: Vec<&str> = block.into_iter().chain(own).collect();
        match words[..] {
            [_, ")"] => block = None,
            [verb, "("] => block = Some(verb),
            [opening] if opening.ends_with('(') => block = opening.strip_suffix('('),
            [] | [_] | [_, "()"] | [_, "(", ")"] => {}
            ["module", name] => listing.name = Some(name.to_owned()),
            ["go", go] => lists_indirect = version::compare(Ecosystem::Go, go, "1.17").is_ge(),
            ["require", name, version] => {
                let is_indirect = comment.trim().starts_with("indirect");
                let role = if is_indirect { Role::Indirect } else { Role::Runtime };
                listing.requirements.push(Requirement::new(source, name, version, role));
            }
            ["replace", name, "=>", ref new @ ..] => {
                drop(replacements.insert((name, ""), new.to_vec()))
            }
            ["replace", name, version, "=>", ref new @ ..] => {
                replacements.insert((name, version), new.to_vec());
            }
            ["require" | "replace", ..] => {
                return Err(malformed("go.mod", source.line(line) as usize));
            }
            _ => {}
        }
    }
    listing.name.as_ref().ok_or_else(unknown_layout)?;
    let mut forks = Vec::new();
    for wanted in &mut listing.requirements {
        let replacement = |version| replacements.get(&(wanted.key.as_str(), version));
        match replacement(&wanted.range.text).or(replacement("")).map(Vec::as_slice) {
            Some([name, version]) => {
                if *name != wanted.name {
                    forks.push(Requirement {
                        name: wanted.name.clone(),
                        origin: Origin::git(&format!("https://{name}"), version),
                        ..Requirement::new(source, name, "", Role::Override)
                    });
                }
                let new = Requirement::new(source, name, version, wanted.role);
                *wanted = new;
            }
            Some(_) => wanted.origin = Origin::Local,
            None => {}
        }
    }
    if !lists_indirect && !listing.requirements.is_empty() {
        listing.gaps.push(Message::new("deps.file.old-go"));
    }
    listing.requirements.extend(forks);
    listing.is_exhaustive = true;
    Ok(listing)
}

/// A module whose `go.mod` alone was needed has no hash here.
fn checksums(source: Source<'_>) -> Result<Listing, Message> {
    let mut packages: Vec<Package> = Vec::new();
    for line in source.text().lines().filter(|line| !line.trim().is_empty()) {
        let [name, written, hash] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(malformed("go.sum", source.line(line) as usize));
        };
        let version = written.trim_end_matches("/go.mod");
        if packages.last().is_none_or(|last| last.name != name || last.version != version) {
            packages.push(Package::new(source, name, version));
        }
        if let Some(last) = packages.last_mut().filter(|_| version == written) {
            last.hashes.extend(Hash::from_base64(hash));
        }
    }
    Ok(Listing { packages, ..Listing::default() })
}
