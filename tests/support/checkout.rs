//! A throwaway Git repository, and the binary run on it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Checkout {
    home: TempDir,
}

impl Checkout {
    /// On `main`, with no commit yet.
    pub fn new() -> Self {
        Self::with_hash("sha1")
    }

    pub fn with_hash(hash: &str) -> Self {
        let checkout = Self { home: TempDir::new().unwrap() };
        std::fs::create_dir(checkout.dir()).unwrap();
        checkout.git(&["init", "-q", "-b", "main", "--object-format", hash]);
        checkout
    }

    /// `before` is committed on `main`, and `after` on top of it on the branch `topic`.
    pub fn with_change(before: &[(&str, &str)], after: &[(&str, &str)]) -> Self {
        let checkout = Self::new();
        checkout.commit("Start", before);
        checkout.git(&["switch", "-q", "-c", "topic"]);
        checkout.commit("Change", after);
        checkout
    }

    pub fn dir(&self) -> PathBuf {
        self.home.path().join("repo")
    }

    /// A folder outside the repository.
    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Writes the files, commits everything and gives the commit's id.
    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"];
        stdout_of(self.command("git").args(identity).args(args).output().unwrap())
            .trim_end()
            .to_owned()
    }

    /// The binary, started in the repository, with no settings or cache but this checkout's.
    pub fn proofmark(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_proofmark"))
    }

    pub fn config(&self, toml: &str) -> String {
        let path = self.home().join("config.toml");
        std::fs::write(&path, toml).unwrap();
        path.to_str().unwrap().to_owned()
    }

    /// The JSON report of `proofmark review`.
    pub fn review(&self, flags: &[&str]) -> Value {
        let output =
            self.proofmark().args(["review", "--format", "json"]).args(flags).output().unwrap();
        serde_json::from_str(&stdout_of(output)).unwrap()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir()).env_clear().env("HOME", self.home());
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }
}

pub fn stdout_of(output: Output) -> String {
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}
