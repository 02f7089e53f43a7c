//! Where a package's code comes from. No address kept here has a user, a password or a query.

use url::Url;

const PUBLIC_REGISTRIES: &[&str] = &[
    "registry.npmjs.org",
    "registry.npmjs.com",
    "registry.yarnpkg.com",
    "pypi.org",
    "pypi.python.org",
    "files.pythonhosted.org",
    "index.crates.io",
    "rubygems.org",
    "packagist.org",
];

/// Hosts on which the first two steps of a path say whose code it is.
const SHARED_HOSTS: &[&str] = &["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];

#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The ecosystem's own registry, as far as the file says.
    #[default]
    Public,
    /// The host of another registry, or of a mirror.
    Registry(String),
    Git {
        url: String,
        revision: String,
    },
    Archive(String),
    /// A folder or file on the same disk.
    Local,
}

impl Origin {
    pub fn registry(url: &str) -> Self {
        match parse(url).as_ref().and_then(Url::host_str) {
            Some(host) if !PUBLIC_REGISTRIES.contains(&host) => Self::Registry(host.to_owned()),
            _ => Self::Public,
        }
    }

    /// `revision` counts when the address has none after a `#`.
    pub fn git(url: &str, revision: &str) -> Self {
        let (url, fragment) = url.split_once('#').unwrap_or((url, revision));
        let revision = fragment.trim_start_matches("commit=").split('&').next().unwrap_or_default();
        parse(url)
            .map_or(Self::Local, |url| Self::Git { url: url.into(), revision: revision.into() })
    }

    pub fn archive(url: &str) -> Self {
        parse(url).map_or(Self::Local, |url| Self::Archive(url.into()))
    }

    pub fn is_registry(&self) -> bool {
        matches!(self, Self::Public | Self::Registry(_))
    }

    /// Whose server or repository it is: equal for two revisions, and for two ways to reach them.
    pub fn home(&self) -> Option<String> {
        let (url, is_git) = match self {
            Self::Public | Self::Local => return None,
            Self::Registry(host) => return Some(host.clone()),
            Self::Git { url, .. } => (Url::parse(url).ok()?, true),
            Self::Archive(url) => (Url::parse(url).ok()?, false),
        };
        let host = url.host_str()?;
        let host = ["codeload.", "api.", "www."]
            .iter()
            .find_map(|prefix| host.strip_prefix(prefix).filter(|rest| SHARED_HOSTS.contains(rest)))
            .unwrap_or(host);
        let steps = match () {
            () if is_git => usize::MAX,
            () if SHARED_HOSTS.contains(&host) => 2,
            () => 0,
        };
        let path = url.path().split('/').filter(|step| !step.is_empty());
        let path = path.skip_while(|step| ["repos", "repositories"].contains(step)).take(steps);
        let home = std::iter::once(host).chain(path).collect::<Vec<_>>().join("/");
        Some(home.trim_end_matches(".git").to_lowercase())
    }
}

/// Nothing for a place on the same disk.
fn parse(address: &str) -> Option<Url> {
    let address = address.trim();
    let without_tool = address.split_once('+').filter(|(tool, rest)| {
        tool.bytes().all(|byte| byte.is_ascii_lowercase()) && rest.contains(':')
    });
    let address = without_tool.map_or(address, |(_, rest)| rest);
    // Git also takes `user@host:path`, with or without a scheme before it.
    let as_ssh = || {
        let (_, place) = address.split_once('@')?;
        Url::parse(&format!("ssh://{}", place.replacen(':', "/", 1))).ok()
    };
    let mut url = Url::parse(address).ok().or_else(as_ssh).filter(Url::has_host)?;
    url.set_password(None).and(url.set_username("")).ok()?;
    url.set_query(None);
    url.set_fragment(None);
    Some(url)
}
