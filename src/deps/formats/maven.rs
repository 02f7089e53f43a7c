use roxmltree::Node;

use super::xml::{self, child_text, children};
use super::{Format, Kind};
use crate::deps::Ecosystem;
use crate::deps::document::unknown_layout;
use crate::deps::listing::{Listing, Requirement, Role};
use crate::deps::source::Source;
use crate::finding::Message;

pub const POM: Format = Format {
    names: &["pom.xml"],
    manager: "Maven",
    ecosystem: Ecosystem::Maven,
    kind: Kind::Manifest { locks: &[], family: &[] },
    parse: pom,
    refresh: "",
};

fn pom(source: Source<'_>) -> Result<Listing, Message> {
    let document = xml::parse(source)?;
    let project = document.root_element();
    (project.tag_name().name() == "project").then_some(()).ok_or_else(unknown_layout)?;
    let parent = children(project, "parent").next();
    let of_parent = |field| parent.and_then(|parent| child_text(parent, field));
    let own = |field| child_text(project, field).or(of_parent(field)).unwrap_or_default();
    let mut listing = Listing {
        name: Some(format!("{}:{}", own("groupId"), own("artifactId"))),
        version: Some(own("version").to_owned()),
        ..Listing::default()
    };
    if let Some((group, artifact)) = of_parent("groupId").zip(of_parent("artifactId")) {
        let way = of_parent("relativePath").unwrap_or("..");
        let way = if way.ends_with(".xml") { way.to_owned() } else { format!("./{way}/pom.xml") };
        listing.parent = Some((format!("{group}:{artifact}"), way));
    }
    for field in ["groupId", "artifactId", "version"] {
        let inherited = of_parent(field).unwrap_or_default();
        listing.variables.insert(format!("project.{field}"), source.literal(own(field)));
        listing.variables.insert(format!("project.parent.{field}"), source.literal(inherited));
    }
    let profiles = children(project, "profiles").flat_map(|all| children(all, "profile"));
    for part in std::iter::once(project).chain(profiles) {
        for property in
            children(part, "properties").flat_map(|all| all.children()).filter(Node::is_element)
        {
            let name = property.tag_name().name().to_owned();
            listing.variables.entry(name).or_insert_with(|| source.literal(xml::text(property)));
        }
        let managed = children(part, "dependencyManagement").map(|holder| (holder, true));
        for (holder, is_shared) in managed.chain([(part, false)]) {
            let all = children(holder, "dependencies").flat_map(|all| children(all, "dependency"));
            let wanted =
                all.filter_map(|node| requirement(source, node, is_shared, own("groupId")));
            listing.requirements.extend(wanted);
        }
    }
    Ok(listing)
}

fn requirement(
    source: Source<'_>,
    node: Node<'_, '_>,
    is_shared: bool,
    own_group: &str,
) -> Option<Requirement> {
    let (group, artifact) = (child_text(node, "groupId")?, child_text(node, "artifactId")?);
    let name = format!("{}:{artifact}", group.replace("${project.groupId}", own_group));
    let role = match child_text(node, "scope") {
        _ if is_shared => Role::Shared,
        Some("test") => Role::Development,
        _ => Role::Runtime,
    };
    let version = child_text(node, "version");
    Some(Requirement {
        line: source.line(version.unwrap_or(artifact)),
        inherits: version.is_none().then(|| name.clone()),
        ..Requirement::new(source, &name, version.unwrap_or_default(), role)
    })
}
