use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

/// Nothing that a repository or its user configured may run, reach the network or change a result.
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.attributesFile=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "credential.helper=",
    "log.showSignature=false",
    "protocol.allow=never",
    "safe.directory=*",
];

const INHERITED: &[&str] = &["PATH", "HOME", "XDG_CONFIG_HOME", "TMPDIR"];

pub(super) const NOT_INSTALLED: &str = "cannot run `git`; install Git and put it on the PATH";

pub(super) fn git(dir: &Path) -> Command {
    let mut command = Command::new("git");
    command.stdin(Stdio::null());
    // After `env_clear` the standard library would fork, which stalls every thread of this process.
    for (name, _) in std::env::vars_os() {
        if !INHERITED.iter().any(|kept| name == *kept) {
            command.env_remove(name);
        }
    }
    command.envs([
        ("GIT_CONFIG_GLOBAL", "/dev/null"),
        ("GIT_CONFIG_NOSYSTEM", "1"),
        ("GIT_ATTR_NOSYSTEM", "1"),
        ("GIT_LITERAL_PATHSPECS", "1"),
        ("GIT_NO_LAZY_FETCH", "1"),
        ("GIT_NO_REPLACE_OBJECTS", "1"),
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("GIT_TERMINAL_PROMPT", "0"),
        ("LC_ALL", "C"),
    ]);
    command.arg("-C").arg(dir).args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
    command
}

pub(super) fn inherit(command: &mut Command, names: &[&str]) {
    command.envs(names.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
}

/// Settings whose names or values may hold anything, and which no process list shows.
pub(super) fn configure(command: &mut Command, settings: &[(String, String)]) {
    command.env("GIT_CONFIG_COUNT", settings.len().to_string());
    for (index, (key, value)) in settings.iter().enumerate() {
        command
            .env(format!("GIT_CONFIG_KEY_{index}"), key)
            .env(format!("GIT_CONFIG_VALUE_{index}"), value);
    }
}

pub(super) fn attempt(command: &mut Command) -> Result<Output> {
    command.output().context(NOT_INSTALLED)
}

pub(super) fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = attempt(command)?;
    if !output.status.success() {
        bail!("{}", complaint(&output));
    }
    Ok(output.stdout)
}

/// For questions that Git answers with exit status 1 when there is no such thing.
pub(super) fn look_up(command: &mut Command) -> Result<Option<String>> {
    let output = attempt(command)?;
    match output.status.code() {
        Some(0) => Ok(Some(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())),
        Some(1) => Ok(None),
        _ => bail!("{}", complaint(&output)),
    }
}

/// The first line in which Git says what went wrong.
pub(super) fn complaint(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    let cause = stderr
        .lines()
        .find_map(|line| line.strip_prefix("fatal: ").or(line.strip_prefix("error: ")));
    cause.map_or_else(
        || format!("git ended with {}", output.status),
        |cause| format!("git: {cause}"),
    )
}
