//! Requirements files, and the requirement strings that all Python tools share.

use regex::regex;

use super::{Format, Kind, not_understood};
use crate::deps::listing::{Hash, Listing, Requirement, Role};
use crate::deps::source::Source;
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;
use crate::paths;

pub const REQUIREMENTS: Format = Format {
    names: &[],
    manager: "pip",
    ecosystem: Ecosystem::PyPI,
    kind: Kind::Manifest { locks: &[], family: &[] },
    parse: requirements,
    refresh: "pip install --requirement {file}",
};

pub fn is_requirements(path: &str) -> bool {
    let is_listed = |name: &str| name.contains("requirements") || name.starts_with("constraints");
    (path.ends_with(".txt") || path.ends_with(".in"))
        && (is_listed(paths::file_name(path))
            || paths::file_name(paths::folder(path)) == "requirements")
}

fn requirements(source: Source<'_>) -> Result<Listing, Message> {
    let mut listing = Listing::default();
    for line in source.text().lines() {
        let comment =
            line.match_indices('#').find(|(at, _)| *at == 0 || line[..*at].ends_with([' ', '\t']));
        let line = comment.map_or(line, |(at, _)| &line[..at]).trim().trim_end_matches('\\');
        let (statement, options) = line.split_at(line.find("--hash").unwrap_or(line.len()));
        let statement = statement.split(" --").next().unwrap_or(statement).trim();
        let (flag, value) = statement.split_once([' ', '=']).unwrap_or((statement, ""));
        match flag {
            "-r" | "--requirement" => listing.includes.push(value.trim().to_owned()),
            _ if flag.starts_with("-r") => listing.includes.push(flag[2..].to_owned()),
            "-e" | "--editable" => {
                listing.requirements.extend(requirement(source, value, Role::Runtime));
            }
            _ if statement.is_empty() || statement.starts_with(['-', ';']) => {}
            _ => match requirement(source, statement, Role::Runtime) {
                Some(requirement) => listing.requirements.push(requirement),
                None => listing.gaps.push(not_understood(source.line(statement))),
            },
        }
        if let Some(last) = listing.requirements.last_mut() {
            last.hashes.extend(options.split_whitespace().filter_map(Hash::from_hex));
        }
    }
    // Compilers say what each package is there for, and with hashes pip installs nothing unlisted.
    listing.is_exhaustive = source.text().contains("# via")
        || listing.requirements.iter().any(|requirement| !requirement.hashes.is_empty());
    Ok(listing)
}

/// `name[extras] range ; marker`, `name @ url`, or a bare address or path.
pub fn requirement(source: Source<'_>, text: &str, role: Role) -> Option<Requirement> {
    let named = regex!(
        r"(?x) ^([A-Za-z0-9][A-Za-z0-9._-]*) (\ *\[[^\]]*\])?
        (?: [\ \t]*@\ *([^\ ]+) | [\ \t]*\(?\ *([<>=!~][^;)]*?)\ *\)? )? [\ \t]*(;.*)?$"
    );
    let text = text.trim();
    let is_file = [".whl", ".tar.gz", ".zip"].iter().any(|ending| text.ends_with(ending));
    let found = named.captures(text).filter(|found| !is_file || found.get(3).is_some());
    let Some(found) = found else { return unnamed(source, text, role) };
    let name = found.get(1)?;
    let end = found.get(2).unwrap_or(name).end();
    let range = found.get(4).map_or(&text[end..end], |range| range.as_str());
    Some(Requirement {
        origin: found.get(3).map_or(Origin::Public, |url| origin(url.as_str())),
        is_conditional: found.get(5).is_some(),
        ..Requirement::new(source, name.as_str(), range, role)
    })
}

fn unnamed(source: Source<'_>, text: &str, role: Role) -> Option<Requirement> {
    let address = text.split([' ', ';']).next()?;
    if !address.contains('/') && !address.starts_with('.') && !address.ends_with(".whl") {
        return None;
    }
    let name = match address.split_once("egg=") {
        Some((_, egg)) => egg.split(['&', '[', '=']).next()?,
        None => {
            let file = paths::file_name(address.split(['#', '?']).next()?.trim_end_matches('/'));
            let is_version = |at: &usize| file[at + 1..].starts_with(|c: char| c.is_ascii_digit());
            let end = file.match_indices('-').map(|(at, _)| at).find(is_version);
            file[..end.unwrap_or(file.len())].split(['@', '.']).next()?
        }
    };
    Some(Requirement { origin: origin(address), ..Requirement::new(source, name, "", role) })
}

fn origin(address: &str) -> Origin {
    if !["git+", "git:", "hg+", "svn+", "bzr+"].iter().any(|tool| address.starts_with(tool)) {
        return Origin::archive(address);
    }
    let address = address.split('#').next().unwrap_or(address);
    // An `@` before the path belongs to the user's name.
    let path_start = address.match_indices('/').nth(2).map_or(address.len(), |(at, _)| at);
    match address.rfind('@').filter(|&at| at > path_start) {
        Some(at) => Origin::git(&address[..at], &address[at + 1..]),
        None => Origin::git(address, ""),
    }
}
