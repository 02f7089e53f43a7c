//! What one manifest or lock file says, in terms that all package managers share.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use globset::{GlobBuilder, GlobSet};

use super::Origin;
use super::source::{Literal, Source};
use crate::finding::Message;
use crate::paths;

#[derive(Debug, Default)]
pub struct Listing {
    /// Of the project that a manifest describes.
    pub name: Option<String>,
    pub version: Option<String>,
    pub requirements: Vec<Requirement>,
    /// A manifest that lists the dependencies of its dependencies too.
    pub is_exhaustive: bool,
    /// Values that versions refer to by name.
    pub variables: HashMap<String, Literal>,
    /// The name of the manifest that this one inherits from, and the way to it.
    pub parent: Option<(String, String)>,
    /// Ways to files that are read along with this one.
    pub includes: Vec<String>,
    pub members: Members,
    pub hooks: Vec<Hook>,
    pub packages: Vec<Package>,
    /// The repository's own projects that a lock file serves.
    pub projects: Vec<Project>,
    /// Names that a lock file has without a package from elsewhere: workspace members and stand-ins.
    pub provided: Vec<String>,
    /// Whether the lock file would say so if a package had an install script.
    pub records_scripts: bool,
    /// What the file says in a way that cannot be read without running it.
    pub gaps: Vec<Message>,
}

/// What a manifest asks for.
#[derive(Debug, Clone, Default)]
pub struct Requirement {
    pub name: String,
    /// What the manifest calls it; mostly the same as the name.
    pub key: String,
    pub range: Literal,
    pub origin: Origin,
    pub role: Role,
    /// It holds only on some platforms or under some condition.
    pub is_conditional: bool,
    /// The key of the shared requirement that has the range.
    pub inherits: Option<String>,
    pub hashes: Vec<Hash>,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Runtime,
    Development,
    /// Listed, though only another dependency needs it.
    Indirect,
    /// Installed by someone else, as peers and build back ends are.
    External,
    /// A range for other requirements to inherit.
    Shared,
    /// Takes the place of whatever others ask for.
    Override,
}

impl Requirement {
    pub fn new(source: Source<'_>, name: &str, range: &str, role: Role) -> Self {
        Self {
            name: name.to_owned(),
            key: name.to_owned(),
            range: source.literal(range),
            role,
            line: source.line(name),
            ..Self::default()
        }
    }

    pub fn is_installed(&self) -> bool {
        matches!(self.role, Role::Runtime | Role::Development | Role::Indirect)
    }
}

/// What a lock file holds. Lines are zero where they are not known.
#[derive(Debug, Clone, Default)]
pub struct Package {
    pub name: String,
    pub version: String,
    pub origin: Origin,
    pub hashes: Vec<Hash>,
    pub license: Option<String>,
    /// Positions among the same file's packages.
    pub dependencies: Vec<usize>,
    pub line: u32,
    pub version_line: u32,
    pub origin_line: u32,
    /// Where the file says that installing it runs its code.
    pub script_line: Option<u32>,
}

impl Package {
    pub fn new(source: Source<'_>, name: &str, version: &str) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            line: source.line(name),
            version_line: source.line(version),
            ..Self::default()
        }
    }
}

#[derive(Debug)]
pub struct Project {
    pub id: ProjectId,
    /// By the manifest's key, or by name where the lock file keeps no keys.
    pub dependencies: HashMap<String, Locked>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum ProjectId {
    /// Below the lock file's.
    Folder(String),
    Name(String),
}

impl ProjectId {
    pub fn folder(way: &str) -> Self {
        Self::Folder(paths::join("", way))
    }
}

#[derive(Debug, Default)]
pub struct Locked {
    pub packages: Vec<usize>,
    /// Only where the package manager insists that the manifest has the very same words.
    pub range: Option<String>,
}

/// Code that a manifest has run on installing or building.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hook {
    pub kind: HookKind,
    pub name: String,
    pub command: String,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum HookKind {
    Install,
    /// Runs on installing too, but is the usual place for harmless set-up.
    Routine,
    /// Lets a dependency run its install scripts.
    Permission,
    PythonBuild,
    CargoBuild,
}

impl Hook {
    pub fn new(kind: HookKind, name: &str, command: &str, line: u32) -> Self {
        Self { kind, name: name.to_owned(), command: command.to_owned(), line }
    }
}

/// The folders of a workspace.
#[derive(Debug, Default)]
pub struct Members {
    included: GlobSet,
    excluded: GlobSet,
}

impl Members {
    /// A pattern that starts with `!` excludes too.
    pub fn new<'a>(
        patterns: impl Iterator<Item = &'a str>,
        excluded: impl Iterator<Item = &'a str>,
    ) -> Self {
        let (negated, included): (Vec<_>, Vec<_>) = patterns.partition(|p| p.starts_with('!'));
        let set = |patterns: Vec<&str>| {
            let globs = patterns.into_iter().filter_map(|pattern| {
                let pattern = paths::join("", pattern.trim_start_matches('!'));
                GlobBuilder::new(&pattern).literal_separator(true).build().ok()
            });
            GlobSet::new(globs).unwrap_or_default()
        };
        Self { included: set(included), excluded: set(excluded.chain(negated).collect()) }
    }

    pub fn contains(&self, folder: &str) -> bool {
        // `packages/**` and `!**/test/**` also mean the folder at which they start.
        let is_in = |set: &GlobSet| set.is_match(folder);
        is_in(&self.included)
            && !is_in(&self.excluded)
            && !self.excluded.is_match(format!("{folder}/x"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hash {
    pub algorithm: Algorithm,
    pub hex: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    Md5,
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

impl Hash {
    /// The length tells the algorithm, so a label such as `sha256:` is passed over.
    pub fn from_hex(text: &str) -> Option<Self> {
        Self::from_bytes(&hex::decode(text.rsplit([':', '=']).next()?).ok()?)
    }

    /// Likewise with a label such as `sha512-`.
    pub fn from_base64(text: &str) -> Option<Self> {
        Self::from_bytes(&BASE64_STANDARD.decode(text.rsplit(['-', ':']).next()?).ok()?)
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let algorithm = match bytes.len() {
            16 => Algorithm::Md5,
            20 => Algorithm::Sha1,
            32 => Algorithm::Sha256,
            48 => Algorithm::Sha384,
            64 => Algorithm::Sha512,
            _ => return None,
        };
        Some(Self { algorithm, hex: hex::encode(bytes) })
    }
}

/// Positions of packages by their names.
pub fn by_name(packages: &[Package], key: impl Fn(&str) -> String) -> HashMap<String, Vec<usize>> {
    let mut positions = HashMap::<_, Vec<_>>::new();
    for (position, package) in packages.iter().enumerate() {
        positions.entry(key(&package.name)).or_default().push(position);
    }
    positions
}
