//! What setup reads from the `app.ini` of a forge on this machine. It never writes to it.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;

use anyhow::{Context, Result};
use ini::Ini;
use url::Url;

use crate::change::Text;

pub struct AppIni(Ini);

impl AppIni {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| {
            format!(
                "cannot read {}; name the forge's app.ini, and run as root or as the forge's user",
                path.display()
            )
        })?;
        Self::parse(&bytes).with_context(|| {
            format!("{} is not an INI file; name the forge's app.ini", path.display())
        })
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        Ok(Self(Ini::load_from_str_noescape(Text::decode(bytes).as_str())?))
    }

    /// As for the forge, the last value counts and may be followed by a comment.
    pub fn get(&self, section: Option<&str>, key: &str) -> Option<&str> {
        let value = self.0.section_all(section).flat_map(|keys| keys.get_all(key)).next_back()?;
        value.split([';', '#']).next().map(str::trim).filter(|value| !value.is_empty())
    }

    /// The forge's own port if it speaks plain HTTP there, which saves the way through a proxy.
    pub fn local_url(&self) -> Option<Url> {
        let server = |key| self.get(Some("server"), key);
        if server("PROTOCOL").is_some_and(|protocol| protocol != "http") {
            return server("ROOT_URL")?.parse().ok();
        }
        let ip = server("HTTP_ADDR").and_then(|address| address.parse().ok());
        let port = server("HTTP_PORT").unwrap_or("3000").parse().ok()?;
        let listen = SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), port);
        let mut url: Url = format!("http://{}", reachable(listen)).parse().ok()?;
        // Usually the proxy takes the sub-path off.
        if server("USE_SUB_URL_PATH") == Some("true") {
            url.set_path(server("ROOT_URL")?.parse::<Url>().ok()?.path());
        }
        Some(url)
    }

    /// The section that holds `ALLOWED_HOST_LIST`, which newer Giteas have moved, and its entries.
    pub fn allowed_hosts(&self) -> (&'static str, &str) {
        let in_section = |section| Some((section, self.get(Some(section), "ALLOWED_HOST_LIST")?));
        in_section("webhook").or_else(|| in_section("security")).unwrap_or(("webhook", "external"))
    }
}

/// Where this machine reaches a server that listens on `listen`.
pub fn reachable(listen: SocketAddr) -> SocketAddr {
    let ip = match listen.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        ip => ip,
    };
    SocketAddr::new(ip, listen.port())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::AppIni;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_file_gives_an_address_or_none(
            keys in r#"((HTTP_PORT|HTTP_ADDR|ROOT_URL|PROTOCOL|USE_SUB_URL_PATH) ?=|http://|::|true|[0-9]{1,12}|é|\n|[\n\r \[\];#"'`\\/]){0,16}"#,
        ) {
            if let Ok(ini) = AppIni::parse(format!("[server]\n{keys}").as_bytes()) {
                let is_plain = ini.get(Some("server"), "PROTOCOL").is_none();
                prop_assert!(ini.local_url().is_none_or(|url| !is_plain || url.scheme() == "http"));
            }
        }
    }
}
