use super::settings::{at, document, text_at};
use crate::checks::prelude::*;
use crate::checks::words::has_word;

pub(super) const RULE: Rule = Rule {
    id: "container-owns-host",
    summary: "A container is privileged, or mounts the host's root or its Docker socket",
    reason: "Each of these makes a break-in to the container a break-in to the host, as root; \
        mounting the socket read-only changes nothing. Reported in Compose and Kubernetes files, \
        but not for what exists to manage the host: daemon sets, the `kube-system` namespace, and \
        images such as Docker-in-Docker, runners, Traefik or Portainer.",
    languages: &[Language::Yaml],
    is_security: true,
    bad: &[
        Example::new(
            "compose.yml",
            "services:\n  shop:\n    image: shop:2\n    privileged: true\n",
        ),
        Example::new(
            "compose.yml",
            "services:\n  shop:\n    volumes:\n      - /var/run/docker.sock:/var/run/docker.sock:ro\n",
        ),
        Example::new(
            "compose.yml",
            "services:\n  shop:\n    volumes:\n      - { type: bind, source: /, target: /host }\n",
        ),
        Example::new(
            "pod.yaml",
            "kind: Pod\nspec:\n  containers:\n    - image: shop\n      securityContext:\n        privileged: true\n",
        ),
        Example::new(
            "pod.yaml",
            "kind: Pod\nspec:\n  volumes:\n    - hostPath:\n        path: /run/containerd/containerd.sock\n",
        ),
    ],
    good: &[
        Example::new(
            "compose.yml",
            "services:\n  shop:\n    image: shop:2\n    cap_add: [NET_BIND_SERVICE]\n",
        ),
        Example::new(
            "compose.yml",
            "services:\n  proxy:\n    image: traefik:3\n    volumes: ['/var/run/docker.sock:/var/run/docker.sock']\n  b:\n    volumes: ['/:/host:ro']\n",
        ),
        Example::new(
            "a.yaml",
            "kind: DaemonSet\nspec:\n  securityContext:\n    privileged: true\n---\nkind: PodSecurityPolicy\nspec:\n  privileged: true\n",
        ),
    ],
    check: Check::Node(&[Kind::Boolean, Kind::String], check),
    ..Rule::DEFAULT
};

const SOCKETS: &str = "docker.sock containerd.sock crio.sock podman.sock";
const HOST_TOOLS: &str = "dind docker dockerd podman buildkit buildkitd buildah runner agent traefik portainer watchtower \
    cadvisor dozzle autoheal proxy localstack jenkins exporter promtail alloy csi cni sysctl nfs vpn wireguard k3s systemd";

fn check<'t>(_: &Analysis<'t>, value: Node<'t>) -> Option<Report<'t>> {
    let setting = value.enclosing(Kind::Pair).filter(|_| value.role() != Role::Key)?;
    let variant = match setting.name()? {
        "privileged" if value.boolean()? => "privileged",
        "volumes" | "source" | "path" => mounted(setting, value.plain_text()?)?,
        _ => return None,
    };
    let top = document(value);
    let workload = match text_at(top, "kind") {
        Some(
            "Pod"
            | "Deployment"
            | "StatefulSet"
            | "ReplicaSet"
            | "ReplicationController"
            | "Job"
            | "CronJob",
        ) => top,
        Some(_) => return None,
        None => at(top, "services").filter(|it| it.is(Kind::Map))?.child_holding(value)?,
    };
    let names = workload
        .descendants()
        .take(2_000)
        .filter(|it| it.is(Kind::Pair) && it.is_named("image command"));
    let mut names = names.filter_map(Node::value).chain(workload.child(Role::Key));
    let manages_host = text_at(top, "metadata namespace") == Some("kube-system")
        || names.any(|it| has_word(it.text(), HOST_TOOLS));
    (!manages_host).then(|| Report::at(value).variant(variant))
}

fn mounted(setting: Node, text: &str) -> Option<&'static str> {
    let (source, options) = text.split_once(':').unwrap_or((text, ""));
    let holder = setting.enclosing(Kind::Pair)?;
    let is_read_only = options.contains(":ro") || at(setting.parent()?, "read_only").is_some();
    match source {
        _ if !setting.is_named("volumes") && !holder.is_named("hostPath volumes") => None,
        // Kubernetes says elsewhere whether a volume is mounted read-only.
        "/" if !is_read_only && !document(setting).text().contains("readOnly: true") => {
            Some("root")
        }
        _ => is_listed(source.rsplit('/').next()?, SOCKETS).then_some("socket"),
    }
}
