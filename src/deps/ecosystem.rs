use serde::{Deserialize, Serialize};

/// One space of package names. Several package managers may share it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Ecosystem {
    #[serde(rename = "crates.io")]
    Cargo,
    Go,
    Maven,
    #[serde(rename = "npm")]
    Npm,
    NuGet,
    Packagist,
    PyPI,
    RubyGems,
}

impl Ecosystem {
    /// As OSV spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Cargo => "crates.io",
            Self::Go => "Go",
            Self::Maven => "Maven",
            Self::Npm => "npm",
            Self::NuGet => "NuGet",
            Self::Packagist => "Packagist",
            Self::PyPI => "PyPI",
            Self::RubyGems => "RubyGems",
        }
    }

    /// Equal for two spellings of one package's name.
    pub fn normalize(self, name: &str) -> String {
        match self {
            Self::PyPI => {
                let words = name.split(['-', '_', '.']).filter(|word| !word.is_empty());
                words.collect::<Vec<_>>().join("-").to_lowercase()
            }
            Self::NuGet | Self::Packagist => name.to_lowercase(),
            _ => name.to_owned(),
        }
    }

    /// The publisher's part of a name, if names have one here, and the rest.
    pub fn split(self, name: &str) -> (Option<&str>, &str) {
        let parts = match self {
            Self::Maven => name.split_once(':'),
            Self::Go | Self::Npm | Self::Packagist => name.rsplit_once('/'),
            _ => None,
        };
        parts.map_or((None, name), |(namespace, name)| (Some(namespace), name))
    }
}

/// One version of one package.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Release {
    pub ecosystem: Ecosystem,
    pub name: String,
    /// Empty when no file says which version is used.
    pub version: String,
}

impl Release {
    /// With the name as advisories have it: normalized, but for NuGet's capitals.
    pub fn new(ecosystem: Ecosystem, name: &str, version: &str) -> Self {
        let name =
            if ecosystem == Ecosystem::NuGet { name.to_owned() } else { ecosystem.normalize(name) };
        Self { ecosystem, name, version: version.to_owned() }
    }
}
