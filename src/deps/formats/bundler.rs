//! A Gemfile and a gemspec are programs. Only their calls with literal arguments are read.

use std::collections::HashMap;

use tree_sitter::Node;

use super::{Format, Kind, not_understood};
use crate::deps::document::unknown_layout;
use crate::deps::listing::{Hash, Listing, Locked, Package, Project, ProjectId, Requirement, Role};
use crate::deps::source::{Source, malformed};
use crate::deps::{Ecosystem, Origin};
use crate::finding::Message;
use crate::syntax::Language;

pub const GEMFILE: Format = Format {
    names: &["Gemfile", "gems.rb"],
    manager: "Bundler",
    ecosystem: Ecosystem::RubyGems,
    kind: Kind::Manifest { locks: &["Gemfile.lock", "gems.locked"], family: &[] },
    parse: manifest,
    refresh: "bundle update {name} --conservative",
};

pub const GEMSPEC: Format = Format { names: &["*.gemspec"], ..GEMFILE };

pub const LOCK: Format = Format {
    names: &["Gemfile.lock", "gems.locked", "*.gemfile.lock"],
    kind: Kind::Lock,
    parse: lock,
    ..GEMFILE
};

const CONDITIONS: &[&str] =
    &["if", "unless", "case", "if_modifier", "unless_modifier", "conditional", "binary", "method"];

fn manifest(source: Source<'_>) -> Result<Listing, Message> {
    let mut listing = Listing::default();
    source.walk(Language::Ruby, |node, around| {
        if node.kind() == "assignment" && source.field(node, "left").ends_with(".name") {
            let name = node.child_by_field_name("right").and_then(|name| string(source, name));
            listing.name = name.map(str::to_owned);
        }
        if node.is_error() && !around.iter().any(Node::is_error) {
            listing.gaps.push(not_understood(source.line(source.of(node))));
        }
        let role = match source.field(node, "method") {
            "gem" | "add_dependency" | "add_runtime_dependency" => Role::Runtime,
            "add_development_dependency" => Role::Development,
            _ => return,
        };
        match requirement(source, node, around, role) {
            Some(requirement) => listing.requirements.push(requirement),
            None => listing.gaps.push(not_understood(source.line(source.of(node)))),
        }
    })?;
    Ok(listing)
}

/// What stands between the quotes, if nothing is put into it.
fn string<'a>(source: Source<'a>, node: Node<'_>) -> Option<&'a str> {
    let node = if source.field(node, "method") == "freeze" { node.named_child(0)? } else { node };
    let content = node.named_child(0).filter(|content| content.kind() == "string_content")?;
    (node.kind() == "string" && node.named_child_count() == 1).then(|| source.of(content))
}

fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    call.child_by_field_name("arguments").map_or_else(Vec::new, children)
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn requirement(
    source: Source<'_>,
    call: Node<'_>,
    around: &[Node<'_>],
    role: Role,
) -> Option<Requirement> {
    let given = arguments(call);
    let (first, rest) = given.split_first()?;
    let name = string(source, *first)?;
    let (options, ranges): (Vec<Node<'_>>, Vec<_>) =
        rest.iter().partition(|node| node.kind() == "pair");
    let ranges = ranges
        .into_iter()
        .flat_map(|node| if node.kind() == "array" { children(node) } else { vec![node] });
    let ranges: Option<Vec<_>> =
        ranges.map(|range| Some((range, string(source, range)?))).collect();
    // Several ranges are taken as one, with the quotes and commas between them.
    let range = match ranges.as_deref() {
        Some([]) => source.text().get(first.end_byte()..first.end_byte())?,
        Some([(_, only)]) => only,
        Some([(first, _), .., (last, _)]) => {
            source.text().get(first.start_byte() + 1..last.end_byte() - 1)?
        }
        None => "",
    };
    let mut wanted = Requirement::new(source, name, range, role);
    wanted.is_conditional =
        role == Role::Development || around.iter().any(|node| CONDITIONS.contains(&node.kind()));
    // `git "…" do` around it says the same as `git: "…"` after it.
    let blocks = around.iter().filter_map(|node| {
        let value = node.child_by_field_name("arguments")?;
        Some((source.field(*node, "method"), value.named_child(0)?, source.of(value)))
    });
    let options = options.into_iter().filter_map(|pair| {
        let value = pair.child_by_field_name("value")?;
        Some((source.field(pair, "key").trim_matches([':', '"', '\'']), value, source.of(value)))
    });
    for (option, value, written) in blocks.chain(options) {
        let text = string(source, value).unwrap_or_default();
        match option {
            "git" => wanted.origin = Origin::git(text, ""),
            "github" => wanted.origin = Origin::git(&format!("https://github.com/{text}"), ""),
            "path" => wanted.origin = Origin::Local,
            "source" => wanted.origin = Origin::registry(text),
            "group" | "groups" => {
                let mut groups =
                    written.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 1);
                if groups.all(|group| ["development", "test", "optional", "true"].contains(&group))
                {
                    wanted.role = Role::Development;
                }
            }
            "platform" | "platforms" | "install_if" => wanted.is_conditional = true,
            _ => {}
        }
    }
    Some(wanted)
}

fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let mut listing = Listing::default();
    let (mut section, mut remote, mut revision) = ("", "", "");
    let (mut needs, mut own) = (Vec::<Vec<&str>>::new(), Vec::<(&str, Vec<&str>)>::new());
    let (mut checksums, mut has_dependencies) = (HashMap::new(), false);
    for line in source.text().lines().filter(|line| !line.trim().is_empty()) {
        let entry = line.trim();
        let (name, rest) = entry.split_once(' ').unwrap_or((entry, ""));
        let (version, after) = rest.trim_start_matches('(').split_once(')').unwrap_or_default();
        match (line.len() - line.trim_start().len(), section) {
            (0, _) if entry.chars().all(|c| c.is_ascii_uppercase() || c == ' ') => {
                has_dependencies |= ["DEPENDENCIES", "GEM"].contains(&entry);
                section = entry;
            }
            (0, _) => return Err(malformed("Gemfile.lock", source.line(line) as usize)),
            (2, _) if name == "remote:" => remote = rest,
            (2, _) if name == "revision:" => revision = rest,
            (2, "CHECKSUMS") => drop(checksums.insert((name, version), after.trim())),
            (4, "PATH") => {
                listing.provided.push(name.to_owned());
                own.push((name, Vec::new()));
            }
            (4, "GEM" | "GIT") => {
                let is_git = section == "GIT";
                needs.push(Vec::new());
                listing.packages.push(Package {
                    origin: if is_git {
                        Origin::git(remote, revision)
                    } else {
                        Origin::registry(remote)
                    },
                    origin_line: source.line(remote),
                    ..Package::new(source, name, version)
                });
            }
            (6, "PATH") => own.last_mut().into_iter().for_each(|(_, needed)| needed.push(name)),
            (6, "GEM" | "GIT") => needs.last_mut().into_iter().for_each(|needed| needed.push(name)),
            _ => {}
        }
    }
    has_dependencies.then_some(()).ok_or_else(unknown_layout)?;
    let positions: HashMap<String, usize> =
        listing.packages.iter().map(|package| package.name.clone()).zip(0..).collect();
    let find = |name: &&str| positions.get(*name).copied();
    for (package, needed) in listing.packages.iter_mut().zip(needs) {
        let checksum = checksums.get(&(package.name.as_str(), package.version.as_str()));
        package.hashes.extend(checksum.and_then(|checksum| Hash::from_hex(checksum)));
        // What follows a hyphen is a platform.
        package.version = package.version.split('-').next().unwrap_or_default().to_owned();
        package.dependencies = needed.iter().filter_map(find).collect();
    }
    for (name, needed) in own {
        let locked = |name: &&str| {
            ((*name).to_owned(), Locked { packages: find(name).into_iter().collect(), range: None })
        };
        let dependencies = needed.iter().map(locked).collect();
        listing.projects.push(Project { id: ProjectId::Name(name.to_owned()), dependencies });
    }
    // Bundler itself is never among the locked gems.
    listing.provided.push("bundler".to_owned());
    Ok(listing)
}
