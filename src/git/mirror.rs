use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use super::Repo;
use super::command::{attempt, complaint, configure, inherit, run};
use super::objects::Readers;

/// Proxy variables are not among these: a proxy would see the token and the code.
const TRUST_VARIABLES: &[&str] = &["SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"];

/// Git's words for a fault that lies with the other side or the disk, which no rebuild would cure.
const NOT_DAMAGE: &[&str] = &[
    "unable to access",
    "could not read Username",
    "Authentication failed",
    "couldn't find remote ref",
    "not our ref",
    "' not found",
    "RPC failed",
    "early EOF",
    "No space left",
    "remote end hung up",
];

#[derive(Debug, Clone)]
pub struct Remote {
    /// Without credentials.
    pub url: Url,
    pub token: SecretString,
    pub ca_file: Option<PathBuf>,
}

/// A bare copy of a forge's repository. It is a cache: whatever is wrong with it, it is fetched anew.
#[derive(Debug)]
pub struct Mirror {
    repo: Repo,
}

impl Mirror {
    pub fn open(dir: impl AsRef<Path>) -> Result<Self> {
        let dir = std::path::absolute(dir)?;
        let readers = Readers::default();
        let mirror =
            Self { repo: Repo { git_dir: dir.clone(), dir, has_work_tree: false, readers } };
        if !["HEAD", "objects", "refs"].iter().all(|name| mirror.repo.dir.join(name).exists()) {
            mirror.clear()?;
        }
        Ok(mirror)
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// Leaves an empty repository.
    pub fn clear(&self) -> Result<()> {
        self.start_anew("--object-format=sha1")
    }

    fn start_anew(&self, format: &str) -> Result<()> {
        // They would go on reading the packs that are deleted here.
        self.repo.readers.idle().clear();
        let dir = &self.repo.dir;
        let removed = std::fs::remove_dir_all(dir)
            .or_else(|error| (error.kind() == ErrorKind::NotFound).then_some(()).ok_or(error));
        removed
            .and_then(|()| std::fs::create_dir_all(dir))
            .with_context(|| format!("cannot make {}", dir.display()))?;
        run(self.repo.git().args(["init", "--quiet", "--bare", "--template=", format])).map(drop)
    }

    pub fn fetch(&self, remote: &Remote, refspecs: &[String]) -> Result<()> {
        let mut failure = self.try_fetch(remote, refspecs)?;
        if failure
            .as_ref()
            .is_some_and(|cause| !NOT_DAMAGE.iter().any(|words| cause.contains(words)))
        {
            self.clear()?;
            failure = self.try_fetch(remote, refspecs)?;
        }
        // A repository's hash is fixed when it is made, and only a fetch tells the forge's.
        if failure.as_ref().is_some_and(|cause| cause.contains("server sha256")) {
            self.start_anew("--object-format=sha256")?;
            failure = self.try_fetch(remote, refspecs)?;
        }
        match failure {
            None => Ok(()),
            Some(cause) if cause.contains("could not read Username") => {
                bail!(
                    "the forge refused the bot's token for {}; run `proofmark doctor`",
                    remote.url
                )
            }
            Some(cause) => bail!("cannot fetch {}: {cause}", remote.url),
        }
    }

    /// Gives Git's complaint, if it has one.
    fn try_fetch(&self, remote: &Remote, refspecs: &[String]) -> Result<Option<String>> {
        let mut git = self.repo.git();
        inherit(&mut git, TRUST_VARIABLES);
        let authorization = format!("Authorization: token {}", remote.token.expose_secret());
        configure(&mut git, &[("http.extraHeader".to_owned(), authorization)]);
        git.envs(remote.ca_file.iter().map(|file| ("GIT_SSL_CAINFO", file)));
        // A redirect would take the token along to wherever it points.
        let settings = [
            "http.followRedirects=false",
            "http.lowSpeedLimit=1",
            "http.lowSpeedTime=120",
            "gc.autoDetach=false",
            "maintenance.autoDetach=false",
        ];
        git.env("GIT_ALLOW_PROTOCOL", "http:https")
            .args(settings.iter().flat_map(|setting| ["-c", setting]));
        git.args([
            "fetch",
            "--quiet",
            "--force",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--",
        ]);
        let output = attempt(git.arg(remote.url.as_str()).args(refspecs))?;
        Ok((!output.status.success()).then(|| complaint(&output)))
    }
}
