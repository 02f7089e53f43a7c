//! Processes, folders and ports that do not outlive the test program, however it ends.

use std::fs::{File, Permissions};
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{LazyLock, Mutex};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::{NamedTempFile, TempDir};

use super::{wait_for, wait_until};

/// A static is never dropped, and a killed test drops nothing. So a second process keeps a list of
/// the live process groups, and clears up when its standard input closes.
struct Janitor {
    root: PathBuf,
    process: Mutex<Child>,
}

const JANITOR_SCRIPT: &str = r#"
    declare -A live
    while read -r event group; do
        if [ "$event" = started ]; then live[$group]=1; else unset "live[$group]"; fi
    done
    for group in "${!live[@]}"; do kill -KILL -- "-$group"; done
    rm -rf "$1" || { sleep 2; rm -rf "$1"; }
"#;

static JANITOR: LazyLock<Janitor> = LazyLock::new(|| {
    let root = open_folder().prefix("proofmark-").tempdir().unwrap().keep();
    let mut bash = Command::new("bash");
    bash.args(["-c", JANITOR_SCRIPT, "janitor"]).arg(&root).process_group(0);
    bash.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    Janitor { root, process: Mutex::new(bash.spawn().unwrap()) }
});

impl Janitor {
    fn note(&self, event: &str, group: u32) {
        let mut process = self.process.lock().unwrap();
        writeln!(process.stdin.as_mut().unwrap(), "{event} {group}").unwrap();
    }
}

/// The forge runs as another user when the tests run as root, and has to get through.
fn open_folder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(0o711));
    builder
}

pub fn scratch() -> TempDir {
    open_folder().prefix("").tempdir_in(&JANITOR.root).unwrap()
}

/// Below the range that outgoing connections use, so that it is still free after a restart.
pub fn free_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> =
        LazyLock::new(|| AtomicU16::new(fastrand::u16(12_000..30_000)));
    std::iter::repeat_with(|| NEXT.fetch_add(1, Ordering::Relaxed))
        .find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok())
        .unwrap()
}

/// A background process. Dropping it kills it with all its children; a failing test shows its log.
pub struct Process {
    name: String,
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let name = command.get_program().display().to_string();
        let log = NamedTempFile::new_in(&JANITOR.root).unwrap();
        let output = || File::options().append(true).open(log.path()).unwrap();
        command.process_group(0).stdin(Stdio::null()).stdout(output()).stderr(output());
        let child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {name} (tests/run installs it): {error}"));
        JANITOR.note("started", child.id());
        Self { name, child, log }
    }

    /// Starts a server and waits until `health_url` answers with success.
    pub fn serve(command: &mut Command, health_url: &str) -> Self {
        let mut process = Self::spawn(command);
        wait_until(health_url, || {
            assert!(process.is_running(), "{} ended before it answered", process.name);
            super::http::answers(health_url)
        });
        process
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// Standard output and standard error so far.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(self.log.path()).unwrap()).into_owned()
    }

    /// Signals this process alone, not its children, and waits for it to end.
    pub fn end(&mut self, signal: Signal) -> ExitStatus {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        wait_for("the process to end", || self.child.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The group is already gone if the process has ended by itself.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
        JANITOR.note("ended", self.child.id());
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!("--- {}\n{}", self.name, lines[lines.len().saturating_sub(60)..].join("\n"));
        }
    }
}
