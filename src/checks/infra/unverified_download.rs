use super::scripts::{Command, commands};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "unverified-download",
    summary: "Code is fetched over plain HTTP and run or built into an image",
    reason: "Anyone on the network path can replace it. Reported for `curl` or `wget` piped into an \
        interpreter, and for a Dockerfile's `ADD` without `--checksum`. An address on the same \
        machine or a private network is not reported.",
    languages: &[Language::Shell, Language::Dockerfile, Language::Yaml],
    is_security: true,
    bad: &[
        Example::new(
            "Dockerfile",
            "FROM debian:13\nRUN curl -fsSL http://get.example.com/install.sh | sh\n",
        ),
        Example::new("Dockerfile", "FROM debian\nADD http://example.com/tool /usr/bin/tool\n"),
        Example::new("a.sh", "wget -qO- 'http://example.com/i' | sudo -E bash -\n"),
        Example::new(
            "a.yml",
            "build:\n  script:\n    - curl http://example.com/get.py | python3\n",
        ),
    ],
    good: &[
        Example::new(
            "Dockerfile",
            "FROM debian:13\nRUN curl -fsSL https://get.example.com/install.sh | sh\n",
        ),
        Example::new(
            "Dockerfile",
            "FROM debian\nADD --checksum=sha256:0a http://example.com/tool /tool\n",
        ),
        Example::new(
            "a.sh",
            "curl http://example.com/a | python3 -m json.tool\ncurl http://localhost:80/i | sh\ncurl http://example.com || sh\n",
        ),
    ],
    check: Check::Nodes(&[Kind::Call, Kind::Other, Kind::Text], check),
    ..Rule::DEFAULT
};

const INTERPRETERS: &str = "sh bash zsh dash python python3 perl ruby php node";

fn check<'t>(_: &Analysis<'t>, node: Node<'t>) -> Vec<Report<'t>> {
    if !node.text().contains("http://") {
        return Vec::new();
    }
    if node.language() == Language::Dockerfile && node.is(Kind::Call) {
        let is_unchecked = node.is_named("ADD add") && !node.text().contains("--checksum");
        let address = node.arguments().find(|it| is_unchecked && is_public_http(it.text()));
        return Vec::from_iter(address.map(|it| Report::at(it).quote("address", it)));
    }
    let run_download = |pair: &[Command<'t>]| {
        let [fetch, run] = pair else { return None };
        let reads_script = run.words.get(1).is_none_or(|it| is_listed(it, "- -- -s -e -x"));
        let runs = is_listed(fetch.program(), "curl wget")
            && run.is_piped
            && is_listed(run.program(), INTERPRETERS);
        let address =
            fetch.words.iter().find(|word| runs && reads_script && is_public_http(word))?;
        Some(fetch.report(address).code("address", *address))
    };
    commands(node).windows(2).filter_map(run_download).collect()
}

fn is_public_http(address: &str) -> bool {
    let host = address
        .strip_prefix("http://")
        .and_then(|rest| rest.split(['/', ':']).next())
        .unwrap_or_default();
    let last_label = host.rsplit_once('.').map_or("", |(_, last)| last);
    last_label.starts_with(char::is_alphabetic)
        && !is_listed(last_label, "local localhost internal lan svc test")
}
