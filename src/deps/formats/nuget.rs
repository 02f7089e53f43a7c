use std::collections::HashMap;

use super::{Format, Kind, xml};
use crate::deps::Ecosystem;
use crate::deps::document::{Node, unknown_layout};
use crate::deps::listing::{Hash, Listing, Package, Requirement, Role};
use crate::deps::source::Source;
use crate::finding::Message;

pub const PROJECT: Format = Format {
    names: &[
        "*.csproj",
        "*.fsproj",
        "*.vbproj",
        "Directory.Packages.props",
        "Directory.Build.props",
        "Directory.Build.targets",
    ],
    manager: "NuGet",
    ecosystem: Ecosystem::NuGet,
    kind: Kind::Manifest {
        locks: &["packages.lock.json"],
        family: &["Directory.Packages.props", "Directory.Build.props", "Directory.Build.targets"],
    },
    parse: project,
    refresh: "dotnet restore --force-evaluate",
};

pub const PACKAGES_CONFIG: Format = Format {
    names: &["packages.config"],
    parse: packages_config,
    refresh: "nuget restore",
    ..PROJECT
};

pub const LOCK: Format =
    Format { names: &["packages.lock.json"], kind: Kind::Lock, parse: lock, ..PROJECT };

fn project(source: Source<'_>) -> Result<Listing, Message> {
    let document = xml::parse(source)?;
    let mut listing = Listing::default();
    for node in document.descendants().filter(roxmltree::Node::is_element) {
        let (tag, parent) = (node.tag_name().name(), node.parent_element());
        if parent.is_some_and(|parent| parent.tag_name().name() == "PropertyGroup") {
            listing
                .variables
                .entry(tag.to_owned())
                .or_insert_with(|| source.literal(xml::text(node)));
        }
        let field = |name: &str| {
            let attribute = node.attributes().find(|own| own.name().eq_ignore_ascii_case(name));
            attribute.map(|attribute| attribute.value()).or_else(|| xml::child_text(node, name))
        };
        let (name, role) = match tag {
            "PackageReference" if field("Update").is_some() => (field("Update"), Role::Shared),
            "PackageReference" => (field("Include"), Role::Runtime),
            "GlobalPackageReference" => (field("Include"), Role::Development),
            "PackageVersion" => (field("Include"), Role::Shared),
            _ => continue,
        };
        let Some(name) = name else { continue };
        let version = field("VersionOverride").or(field("Version"));
        listing.requirements.push(Requirement {
            key: name.to_lowercase(),
            inherits: version.is_none().then(|| name.to_lowercase()),
            is_conditional: parent
                .into_iter()
                .chain([node])
                .any(|node| node.has_attribute("Condition")),
            ..Requirement::new(source, name, version.unwrap_or_default(), role)
        });
    }
    Ok(listing)
}

fn packages_config(source: Source<'_>) -> Result<Listing, Message> {
    let document = xml::parse(source)?;
    let requirement = |node: roxmltree::Node<'_, '_>| {
        let is_development = node.attribute("developmentDependency") == Some("true");
        let role = if is_development { Role::Development } else { Role::Runtime };
        Some(Requirement::new(source, node.attribute("id")?, node.attribute("version")?, role))
    };
    let requirements = xml::children(document.root_element(), "package").filter_map(requirement);
    Ok(Listing { requirements: requirements.collect(), is_exhaustive: true, ..Listing::default() })
}

fn lock(source: Source<'_>) -> Result<Listing, Message> {
    let root = Node::json(source)?;
    root["dependencies"].is_table().then_some(()).ok_or_else(unknown_layout)?;
    let mut listing = Listing::default();
    for framework in root["dependencies"].values() {
        let (own, foreign): (Vec<_>, Vec<_>) =
            framework.entries().partition(|(_, fields)| !fields["resolved"].exists());
        listing.provided.extend(own.into_iter().map(|(name, _)| name.to_owned()));
        let positions: HashMap<_, _> = foreign
            .iter()
            .map(|(name, _)| name.to_lowercase())
            .zip(listing.packages.len()..)
            .collect();
        let find = |name: &str| positions.get(&name.to_lowercase()).copied();
        listing.packages.extend(foreign.into_iter().map(|(name, fields)| Package {
            hashes: Hash::from_base64(fields["contentHash"].str()).into_iter().collect(),
            dependencies: fields["dependencies"].keys().filter_map(find).collect(),
            ..Package::new(source, name, fields["resolved"].str())
        }));
    }
    Ok(listing)
}
