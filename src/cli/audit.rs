use std::collections::BTreeSet;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail, ensure};
use globset::Glob;

use super::Format;
use crate::audit::{self, Audit, Scanner, Snapshot, Timeline, pack};
use crate::config::{self, Config, ForgeConfig};
use crate::deps::{Ecosystem, Rating};
use crate::finding::Digest;
use crate::forge::{Client, Repository};
use crate::git::Repo;
use crate::report::{Wording, one_line};

#[derive(clap::Args)]
pub struct Args {
    /// A checkout or a bare repository; only --fix writes to it
    #[arg(long, value_name = "DIR", default_value = ".")]
    repo: PathBuf,
    /// The commit to audit [default: a checkout as it is on disk, or HEAD]
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Audit the default branch of every switched-on repository on the forge
    #[arg(long, conflicts_with_all = ["repo", "rev", "fix", "format"])]
    all: bool,
    /// The folder for the evidence pack [default with --all: audits/ in the data folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Leave out these files or folders; the coverage says so
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<Glob>,
    /// First have OSV-Scanner download the advisories for the ecosystems in use
    #[arg(long)]
    download_advisories: bool,
    /// Raise this package in its manifest to the first fixed version
    #[arg(long, value_name = "PACKAGE", conflicts_with_all = ["rev", "fail_on", "format"])]
    fix: Option<String>,
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with status 1 if a finding is at least this severe, or is not rated
    #[arg(long, value_enum, value_name = "SEVERITY")]
    fail_on: Option<Rating>,
}

struct Auditor {
    args: Args,
    scanner: Scanner,
    wording: Wording,
    downloaded: BTreeSet<Ecosystem>,
    /// Something went wrong that did not keep a pack from being written.
    trouble: Option<anyhow::Error>,
    reached_fail_on: bool,
}

pub async fn run(args: Args, config: Config) -> Result<ExitCode> {
    let mut auditor = Auditor {
        args,
        scanner: Scanner::new(&config.audit),
        wording: Wording::english(),
        downloaded: BTreeSet::new(),
        trouble: None,
        reached_fail_on: false,
    };
    if auditor.args.all {
        auditor.on_forge(&config).await?
    } else {
        auditor.on_disk()?
    }
    match auditor.trouble {
        Some(error) => Err(error),
        None => Ok(ExitCode::from(u8::from(auditor.reached_fail_on))),
    }
}

impl Auditor {
    fn on_disk(&mut self) -> Result<()> {
        let Args { out, fix, download_advisories, .. } = &self.args;
        ensure!(
            out.is_some() || fix.is_some() || *download_advisories,
            "no folder is named for the evidence pack; pass --out DIR"
        );
        out.as_deref().map(pack::check_destination).transpose()?;
        let repo = Repo::open(&self.args.repo)?;
        ensure!(
            fix.is_none() || repo.has_work_tree(),
            "a bare repository has no files to change; run --fix in a checkout"
        );
        let dir = repo.dir().canonicalize()?;
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let snapshot = Snapshot::new(
            &repo,
            name.trim_end_matches(".git"),
            self.args.rev.as_deref(),
            &self.args.exclude,
        )?;
        let audit = self.audit(snapshot);
        let mut digest = None;
        if let Some(out) = &self.args.out {
            // The cache carries the timeline from folder to folder, and the pack from machine to machine.
            let kept = config::cache_dir()
                .join(format!("audits/{}.json", Digest::of([dir.as_os_str().as_bytes()])));
            let mut timeline = Timeline::read(&kept);
            timeline.merge(earlier_timeline(out), &audit.snapshot.subject.name);
            digest = Some(pack::write(out, &audit, &mut timeline, &self.wording)?);
            timeline.save(&kept).unwrap_or_else(warn);
        }
        let pack = self.args.out.as_deref().zip(digest.as_deref());
        match (&self.args.fix, self.args.format) {
            (Some(package), _) => {
                pack.map(|(dir, digest)| super::print(&receipt(dir, digest))).transpose()?;
                self.fix(&audit, package, &dir)
            }
            (None, Format::Text) => {
                let receipt = pack.map(|(dir, digest)| receipt(dir, digest)).unwrap_or_default();
                super::print(&(audit.text(&self.wording) + &receipt))
            }
            (None, Format::Json) => {
                let mut json = audit.findings_json();
                json["manifest_sha256"] = digest.into();
                super::print(&format!("{json:#}\n"))
            }
        }
    }

    fn fix(&self, audit: &Audit, package: &str, dir: &Path) -> Result<()> {
        let fix = audit.fix(package).map_err(|why| anyhow!(self.wording.plain(&why)))?;
        for (path, content) in &fix.files {
            super::fix::replace(&dir.join(path), content)
                .with_context(|| format!("cannot write {path}; check its permissions"))?;
        }
        super::print(
            &fix.messages
                .iter()
                .map(|message| self.wording.plain(message) + "\n")
                .collect::<String>(),
        )
    }

    async fn on_forge(&mut self, config: &Config) -> Result<()> {
        let forge = config.required_forge()?;
        let client = Client::from_config(forge)?;
        let root = self.args.out.clone().unwrap_or_else(|| config.server.data_dir.join("audits"));
        // The packs tell of private repositories.
        std::fs::DirBuilder::new().mode(0o700).recursive(true).create(&root).with_context(
            || format!("cannot make {}; name another folder with --out", root.display()),
        )?;
        let repositories = audit::switched_on(&client, forge).await?;
        if repositories.is_empty() {
            return super::print("No repository is switched on.\n");
        }
        let mut failed = 0;
        for repository in &repositories {
            if let Err(error) = self.one_on_forge(&client, forge, repository, &root) {
                warn(error.context(repository.name.to_string()));
                failed += 1;
            }
        }
        if failed > 0 {
            bail!(
                "{failed} of {} repositories were not audited; the lines above say why",
                repositories.len()
            );
        }
        Ok(())
    }

    fn one_on_forge(
        &mut self,
        client: &Client,
        forge: &ForgeConfig,
        repository: &Repository,
        root: &Path,
    ) -> Result<()> {
        let name = repository.name.to_string();
        ensure!(name.split('/').all(|step| step != ".."), "that name is not fit for a folder");
        let scratch = tempfile::Builder::new().prefix(".mirror").tempdir_in(root)?;
        let (mirror, commit) =
            audit::fetch_default_branch(client, forge, repository, scratch.path())?;
        let audit =
            self.audit(Snapshot::new(mirror.repo(), &name, Some(&commit), &self.args.exclude)?);
        let folder = root.join(&name);
        let mut earlier: Vec<_> = std::fs::read_dir(&folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect();
        earlier.sort();
        let intact = earlier
            .iter()
            .rev()
            .map(|pack| earlier_timeline(pack))
            .find(|timeline| !timeline.is_empty());
        let out = folder.join(jiff::Timestamp::now().strftime("%Y-%m-%dT%H%M%S%.3fZ").to_string());
        let digest = pack::write(&out, &audit, &mut intact.unwrap_or_default(), &self.wording)?;
        super::print(&format!(
            "{}: {}\n{}\n",
            one_line(&name),
            audit.verdict(&self.wording),
            receipt(&out, &digest)
        ))
    }

    fn audit(&mut self, snapshot: Snapshot) -> Audit {
        let wanted = snapshot.ecosystems().into_iter().filter(|_| self.args.download_advisories);
        for ecosystem in wanted.filter(|&ecosystem| self.downloaded.insert(ecosystem)) {
            eprintln!("Downloading the advisories for {}", ecosystem.name());
            let failure = self.scanner.download(ecosystem, &self.wording).err();
            self.trouble = self.trouble.take().or(failure);
        }
        let audit = Audit::new(snapshot, &self.scanner, &self.wording);
        if let Some(least) = self.args.fail_on {
            let mut ratings = audit.findings.iter().map(|finding| finding.advisory.severity);
            let is_reached = ratings.any(|rating| rating >= least || rating == Rating::Unknown);
            self.reached_fail_on |= is_reached;
            if let Some(ecosystem) = audit.coverage.unchecked_ecosystem().filter(|_| !is_reached) {
                let name = ecosystem.name();
                self.trouble.get_or_insert(anyhow!(
                    "--fail-on cannot pass, because {name} was not checked; the coverage says why"
                ));
            }
        }
        audit
    }
}

fn earlier_timeline(dir: &Path) -> Timeline {
    pack::timeline(dir).map_err(warn).unwrap_or_default()
}

fn warn(error: anyhow::Error) {
    eprintln!("proofmark: {}", one_line(&format!("{error:#}")));
}

fn receipt(dir: &Path, digest: &str) -> String {
    let dir = one_line(&dir.display().to_string());
    format!(
        "Evidence pack: {dir} (start with report.html)\nDigest of {}, to be kept elsewhere: {digest}\n",
        pack::MANIFEST
    )
}
