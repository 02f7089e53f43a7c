use super::settings::{at, document, elements, text_at};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "open-to-everyone",
    summary: "An administrative port, or the right to write, is granted to the whole internet",
    reason: "Scanners find an open SSH, desktop or database port within minutes, and a bucket or \
        cluster that anyone may write to is taken over. Reported for Terraform's firewall rules, \
        bucket ACLs and IAM members on AWS, Google Cloud and Azure, and for Kubernetes bindings \
        that make everyone an administrator. Web ports and public reading are not reported.",
    languages: &[Language::Hcl, Language::Yaml],
    is_security: true,
    bad: &[
        Example::new(
            "network.tf",
            "resource \"aws_security_group\" \"db\" {\n  ingress {\n    from_port   = 5432\n    to_port     = 5432\n    cidr_blocks = [\"0.0.0.0/0\"]\n  }\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"aws_security_group_rule\" \"a\" {\n  type = \"ingress\"\n  protocol = \"-1\"\n  ipv6_cidr_blocks = [\"::/0\"]\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"google_compute_firewall\" \"a\" {\n  allow {\n    ports = [\"80\", \"20-25\"]\n  }\n  source_ranges = [\"0.0.0.0/0\"]\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"azurerm_network_security_rule\" \"a\" {\n  direction = \"Inbound\"\n  access = \"Allow\"\n  destination_port_range = \"3389\"\n  source_address_prefix = \"*\"\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"aws_s3_bucket_acl\" \"a\" {\n  acl = \"public-read-write\"\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"google_storage_bucket_iam_member\" \"a\" {\n  role = \"roles/storage.admin\"\n  member = \"allUsers\"\n}\n",
        ),
        Example::new(
            "a.yaml",
            "kind: ClusterRoleBinding\nroleRef: { name: cluster-admin }\nsubjects:\n  - name: system:anonymous\n",
        ),
    ],
    good: &[
        Example::new(
            "network.tf",
            "resource \"aws_security_group\" \"db\" {\n  ingress {\n    from_port   = 5432\n    to_port     = 5432\n    cidr_blocks = [aws_vpc.main.cidr_block]\n  }\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"aws_security_group\" \"a\" {\n  ingress {\n    from_port = 443\n    to_port = 443\n    cidr_blocks = [\"0.0.0.0/0\"]\n  }\n  egress {\n    protocol = \"-1\"\n    cidr_blocks = [\"0.0.0.0/0\"]\n  }\n}\n",
        ),
        Example::new(
            "a.tf",
            "resource \"google_storage_bucket_iam_member\" \"a\" {\n  role = \"roles/storage.objectViewer\"\n  member = \"allUsers\"\n}\n",
        ),
    ],
    check: Check::Node(&[Kind::String], check),
    ..Rule::DEFAULT
};

const SOURCES: &str = "cidr_blocks ipv6_cidr_blocks cidr_ipv4 cidr_ipv6 source_ranges source_address_prefix source_address_prefixes";
/// SSH, Telnet, SMB, remote desktops, Docker, etcd, and the common databases and caches.
const PRIVATE_PORTS: &[i64] =
    &[22, 23, 445, 1433, 1521, 2375, 2379, 3306, 3389, 5432, 5900, 6379, 9200, 11211, 27017];

fn check<'t>(_: &Analysis<'t>, value: Node<'t>) -> Option<Report<'t>> {
    let setting = value.enclosing(Kind::Pair)?;
    let (block, report) = (setting.parent()?, Report::at(value).quote("everyone", value));
    let writes = |role: &str| {
        ["dmin", "owner", "edit", "riter", "reator"].iter().any(|word| role.contains(word))
    };
    let role = match (value.language(), value.plain_text()?) {
        (Language::Hcl, "0.0.0.0/0" | "::/0" | "*" | "Internet")
            if setting.is_named(SOURCES) && lets_in(block) =>
        {
            let ranges = port_ranges(block);
            let port = PRIVATE_PORTS
                .iter()
                .find(|port| ranges.iter().any(|range| range.contains(port)))?;
            return Some(report.or_at(block).variant("port").number("port", *port as usize));
        }
        (Language::Hcl, "public-read-write") if setting.is_named("acl") => {
            return Some(report.variant("bucket"));
        }
        (Language::Hcl, "allUsers" | "allAuthenticatedUsers")
            if setting.is_named("member members") =>
        {
            at(block, "role")?
        }
        (
            Language::Yaml,
            "system:anonymous" | "system:unauthenticated" | "system:authenticated",
        ) => at(document(value), "roleRef name")?,
        _ => return None,
    };
    writes(role.plain_text()?).then(|| report.or_at(role).variant("role").quote("role", role))
}

fn lets_in(rule: Node) -> bool {
    let Some(owner) = rule.parent() else { return false };
    let kinds = owner.children().filter(|it| matches!(it.role(), Role::Type | Role::Base));
    let is_inbound = kinds.into_iter().any(|it| {
        it.is_named("ingress aws_vpc_security_group_ingress_rule google_compute_firewall")
    }) || text_at(rule, "type") == Some("ingress")
        || text_at(rule, "direction") == Some("Inbound")
            && text_at(rule, "access") == Some("Allow");
    is_inbound && text_at(rule, "direction") != Some("EGRESS")
}

fn port_ranges(rule: Node) -> Vec<std::ops::RangeInclusive<i64>> {
    let number =
        |key| at(rule, key).and_then(|it| it.integer().or_else(|| it.plain_text()?.parse().ok()));
    let protocol = at(rule, "protocol")
        .or(at(rule, "ip_protocol"))
        .map_or("", |it| it.text().trim_matches('"'));
    if is_listed(protocol, "-1 all") {
        let every_port = 0..=i64::MAX;
        return vec![every_port];
    }
    let allowed =
        rule.children().filter(|it| it.child(Role::Type).is_some_and(|it| it.is_named("allow")));
    let lists = allowed.filter_map(|it| at(it.body()?, "ports"));
    let lists =
        lists.chain(at(rule, "destination_port_range")).chain(at(rule, "destination_port_ranges"));
    let range = |text: &str| {
        let (low, high) =
            text.split_once('-').unwrap_or(if text == "*" { ("0", "65535") } else { (text, text) });
        Some(low.parse().ok()?..=high.parse().ok()?)
    };
    let listed = lists.flat_map(elements).filter_map(|it| range(it.text().trim_matches('"')));
    let bounds =
        number("from_port").zip(number("to_port")).filter(|_| !protocol.starts_with("icmp"));
    listed.chain(bounds.map(|(low, high)| low..=high)).collect()
}
