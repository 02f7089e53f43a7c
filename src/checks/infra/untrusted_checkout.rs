use super::scripts::commands;
use super::settings::{at, document, text_at};
use crate::checks::prelude::*;

pub(super) const RULE: Rule = Rule {
    id: "untrusted-checkout",
    severity: Severity::Error,
    summary: "A workflow that has the repository's secrets builds a pull request's code",
    reason: "`pull_request_target` runs with secrets and a token that can write, also for a fork. \
        If it checks out the pull request and then installs, builds or tests it, the fork's author \
        runs code with both. Use `pull_request`. Not reported when the job has a condition or an \
        environment, which may stand for an approval, or checks out into a folder of its own.",
    languages: &[Language::Yaml],
    is_security: true,
    // A workflow called `test.yml` is no test.
    in_tests: true,
    aliases: "dangerous-triggers",
    bad: &[
        Example::new(
            ".github/workflows/test.yml",
            "on: pull_request_target\njobs:\n  test:\n    steps:\n      - uses: actions/checkout@v4\n        with:\n          ref: ${{ github.event.pull_request.head.sha }}\n      - run: npm ci && npm test\n",
        ),
        Example::new(
            "a.yml",
            "on:\n  pull_request_target:\njobs:\n  a:\n    steps:\n      - uses: actions/checkout@v4\n        with: { ref: 'refs/pull/${{ gitea.event.number }}/merge' }\n      - uses: ./.gitea/build\n",
        ),
    ],
    good: &[
        Example::new(
            ".github/workflows/test.yml",
            "on: pull_request\njobs:\n  test:\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm ci && npm test\n",
        ),
        Example::new(
            "a.yml",
            "on: [pull_request_target]\njobs:\n  a:\n    steps:\n      - uses: actions/checkout@v4\n        with:\n          ref: ${{ github.head_ref }}\n      - run: git diff --stat\n",
        ),
        Example::new(
            "a.yml",
            "on: pull_request_target\njobs:\n  a:\n    environment: reviewed\n    steps:\n      - uses: actions/checkout@v4\n        with:\n          ref: ${{ github.head_ref }}\n      - run: make\n",
        ),
    ],
    check: Check::Node(&[Kind::Pair], check),
    ..Rule::DEFAULT
};

const THEIR_CODE: &[&str] = &[
    "pull_request.head.sha",
    "pull_request.head.ref",
    "head_ref",
    "merge_commit_sha",
    "refs/pull/",
];
const BUILDERS: &str = "npm npx yarn pnpm bun make cargo mvn gradle pytest tox nox poetry uv bundle rake composer dotnet pre-commit";

fn check<'t>(_: &Analysis<'t>, steps: Node<'t>) -> Option<Report<'t>> {
    let job = steps.parent().filter(|_| steps.is_named("steps"))?;
    let trigger = at(document(job), "on")?
        .descendants()
        .find(|it| it.plain_text() == Some("pull_request_target"))?;
    if ["if", "environment", "needs"].iter().any(|gate| at(job, gate).is_some()) {
        return None;
    }
    let (checkout, revision) =
        steps.value()?.children().find_map(|step| Some((step, their_revision(step)?)))?;
    let build = checkout.later_siblings().find_map(runs_checked_out_code)?;
    Some(Report::at(revision).or_at(trigger).or_at(build).line("line", build))
}

fn their_revision(step: Node<'_>) -> Option<Node<'_>> {
    let is_plain_checkout = text_at(step, "uses")?.contains("/checkout@")
        && at(step, "with path").or(at(step, "if")).is_none();
    at(step, "with ref")
        .filter(|it| is_plain_checkout && THEIR_CODE.iter().any(|name| it.text().contains(name)))
}

fn runs_checked_out_code(step: Node<'_>) -> Option<Node<'_>> {
    let builds = |script: &Node| {
        let runs_it = |words: &[&str]| match words {
            [program, ..] if program.starts_with("./") || is_listed(program, BUILDERS) => {
                !words.contains(&"--ignore-scripts")
            }
            ["go", "test" | "run" | "generate", ..] => true,
            ["pip" | "pip3", "install", rest @ ..] => {
                rest.iter().any(|it| is_listed(it, ". -e -r"))
            }
            ["bash" | "sh" | "python" | "python3" | "node", file, ..] => {
                !file.starts_with(['-', '/', '$', '<'])
            }
            _ => false,
        };
        script.descendants().flat_map(commands).any(|command| runs_it(&command.words))
    };
    let local_action =
        at(step, "uses").filter(|it| it.plain_text().is_some_and(|it| it.starts_with("./")));
    local_action.or(at(step, "run").filter(builds))
}
