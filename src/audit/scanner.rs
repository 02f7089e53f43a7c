//! The only code that runs OSV-Scanner. It reaches the network for [`Scanner::download`] alone.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{osv, sbom};
use crate::config::{AuditConfig, DATABASE_VARIABLE};
use crate::deps::{Advisories, Ecosystem, Matches, Release, Scan};
use crate::finding::Message;
use crate::report::Wording;

const LONGEST_SCAN: Duration = Duration::from_secs(10 * 60);
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(60 * 60);
const POLL: Duration = Duration::from_millis(5);

pub struct Scanner {
    config: AuditConfig,
}

impl Advisories for Scanner {
    /// One run for each ecosystem that has a database, so that a damaged one costs only its own.
    fn scan(&self, releases: &[&Release]) -> Scan {
        let mut by_ecosystem = BTreeMap::<_, Vec<_>>::new();
        for release in releases {
            by_ecosystem.entry(release.ecosystem).or_default().push(*release);
        }
        by_ecosystem.retain(|ecosystem, _| self.database_time(*ecosystem).is_some());
        let mut scan = Scan::default();
        for (ecosystem, releases) in by_ecosystem {
            let mut command = self.command();
            command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            match self.run(command, ecosystem, &releases, LONGEST_SCAN) {
                Ok(matches) => scan.matches.extend(matches),
                Err(why) => drop(scan.failures.insert(ecosystem, why)),
            }
        }
        scan
    }
}

impl Scanner {
    pub fn new(config: &AuditConfig) -> Self {
        Self { config: config.clone() }
    }

    /// When the ecosystem's advisories were last written, if there are any.
    pub fn database_time(&self, ecosystem: Ecosystem) -> Option<Timestamp> {
        let archive =
            self.config.database_dir.join("osv-scanner").join(ecosystem.name()).join("all.zip");
        Timestamp::try_from(fs::metadata(archive).ok()?.modified().ok()?).ok()
    }

    pub fn name_and_version(&self) -> String {
        let output =
            Command::new(&self.config.scanner).arg("--version").stdin(Stdio::null()).output();
        let output = output
            .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
            .unwrap_or_default();
        let version = output.lines().find_map(|line| line.strip_prefix("osv-scanner version:"));
        format!("OSV-Scanner{}", version.unwrap_or_default())
    }

    /// The scanner fetches what a scan needs. It gets a made-up package, so no real name is involved.
    pub fn download(&self, ecosystem: Ecosystem, wording: &Wording) -> Result<()> {
        let name = match ecosystem {
            Ecosystem::Go | Ecosystem::Packagist => "example.invalid/none",
            Ecosystem::Maven => "invalid.example:none",
            _ => "none",
        };
        let mut command = self.command();
        command.arg("--download-offline-databases");
        self.run(command, ecosystem, &[&Release::new(ecosystem, name, "1.0.0")], LONGEST_DOWNLOAD)
            .map(drop)
            .map_err(|why| anyhow::anyhow!(wording.plain(&why)))
            .with_context(|| format!("cannot download the advisories for {}", ecosystem.name()))
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.config.scanner);
        command.args(["scan", "source", "--offline", "--all-packages", "--format", "json"]);
        command
    }

    fn run(
        &self,
        mut command: Command,
        ecosystem: Ecosystem,
        releases: &[&Release],
        limit: Duration,
    ) -> Result<Matches, Message> {
        command.env(DATABASE_VARIABLE, &self.config.database_dir);
        let failed = |cause: &str| Message::new("audit.scanner.failed").code("cause", cause);
        // In a folder of its own the scanner finds no `osv-scanner.toml` that could hide a finding.
        let folder = tempfile::tempdir().map_err(|error| failed(&error.to_string()))?;
        prepare(&mut command, folder.path(), releases)
            .map_err(|error| failed(&error.to_string()))?;
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Message::new("audit.scanner.missing"),
            _ => failed(&error.to_string()),
        })?;
        let start = Instant::now();
        while matches!(child.try_wait(), Ok(None)) && start.elapsed() < limit {
            std::thread::sleep(POLL);
        }
        // It has ended already, unless it ran out of time.
        let _ = child.kill();
        let status = child.wait().map_err(|error| failed(&error.to_string()))?;
        let [output, log] =
            ["output", "log"].map(|name| fs::read(folder.path().join(name)).unwrap_or_default());
        let log = String::from_utf8_lossy(&log);
        // With a database that it cannot load, the scanner goes on and lists every package as clean.
        let has_loaded = log.contains(&format!("Loaded {} local db", ecosystem.name()));
        let matches = osv::matches(&output, ecosystem)
            .filter(|_| has_loaded && matches!(status.code(), Some(0 | 1)));
        matches.ok_or_else(|| {
            let complaint =
                log.lines().find(|line| line.contains("could not")).or(log.lines().last());
            let complaint = complaint
                .filter(|_| status.code().is_some())
                .map_or(status.to_string(), str::to_owned);
            // A review shows this to people who need not know the server's folders.
            let folders =
                [folder.path(), &self.config.database_dir].map(|path| path.display().to_string());
            failed(&folders.iter().fold(complaint, |text, folder| text.replace(folder, "…")))
        })
    }
}

fn prepare(command: &mut Command, folder: &Path, releases: &[&Release]) -> Result<()> {
    // Package URLs lose the capitals of these names, and advisories would then not match them.
    let (capitalized, plain): (Vec<&Release>, Vec<_>) = releases.iter().partition(|release| {
        matches!(release.ecosystem, Ecosystem::Go | Ecosystem::Npm)
            && release.name.contains(char::is_uppercase)
    });
    if !plain.is_empty() {
        let path = folder.join(sbom::FILE_NAME);
        fs::write(&path, sbom::of_releases(&plain)?)?;
        command.arg("-L").arg(path);
    }
    if !capitalized.is_empty() {
        let path = folder.join("osv-scanner.json");
        fs::write(&path, osv::package_list(&capitalized).to_string())?;
        command.arg("-L").arg(format!("osv-scanner:{}", path.display()));
    }
    command.stdin(Stdio::null());
    command.stdout(File::create(folder.join("output"))?).stderr(File::create(folder.join("log"))?);
    Ok(())
}
