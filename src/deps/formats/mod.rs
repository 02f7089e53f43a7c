//! One file a package manager, each turning text into a [`Listing`].

mod bundler;
mod cargo;
mod composer;
mod go;
mod gradle;
mod maven;
mod npm;
mod npm_lock;
mod nuget;
mod pip;
mod pnpm;
mod pyproject;
mod python_lock;
mod xml;
mod yarn;

use super::Ecosystem;
use super::listing::Listing;
use super::source::Source;
use crate::finding::Message;
use crate::paths;

pub const LARGEST_FILE: u64 = 64 << 20;

/// Dependency files that are not read, so that coverage can name them. `*` stands for any start.
const UNREAD: &[&str] = &[
    "bun.lock",
    "bun.lockb",
    "deno.lock",
    "bower.json",
    "Pipfile",
    "Pipfile.lock",
    "pdm.lock",
    "pylock.toml",
    "pixi.lock",
    "setup.py",
    "environment.yml",
    "conda-lock.yml",
    "Gopkg.lock",
    "glide.lock",
    "build.sbt",
    "ivy.xml",
    "project.clj",
    "deps.edn",
    "paket.lock",
    "pubspec.yaml",
    "pubspec.lock",
    "mix.exs",
    "mix.lock",
    "rebar.lock",
    "Package.swift",
    "Package.resolved",
    "Podfile",
    "Podfile.lock",
    "Cartfile.resolved",
    "conanfile.txt",
    "conanfile.py",
    "conan.lock",
    "vcpkg.json",
    "cpanfile",
    "renv.lock",
    "stack.yaml.lock",
    "cabal.project.freeze",
    "*.cabal",
    "*.opam",
    "*.rockspec",
    "build.zig.zon",
    "flake.lock",
    ".terraform.lock.hcl",
    "Chart.lock",
    "MODULE.bazel",
    ".gitmodules",
    "*.lock",
];

pub struct Format {
    /// File names. `*` stands for any start.
    names: &'static [&'static str],
    pub manager: &'static str,
    pub ecosystem: Ecosystem,
    pub kind: Kind,
    pub parse: fn(Source<'_>) -> Result<Listing, Message>,
    /// Brings the lock file in line with the manifest, for `{name}` in `{file}`.
    pub refresh: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Manifest {
        locks: &'static [&'static str],
        /// Files, in this folder or above, that may hold its versions and its workspace.
        family: &'static [&'static str],
    },
    Lock,
    /// Vouches for versions, but does not choose them.
    Checksums,
}

const FORMATS: &[&Format] = &[
    &bundler::GEMFILE,
    &bundler::GEMSPEC,
    &bundler::LOCK,
    &cargo::MANIFEST,
    &cargo::LOCK,
    &composer::MANIFEST,
    &composer::LOCK,
    &go::MANIFEST,
    &go::CHECKSUMS,
    &gradle::SCRIPT,
    &gradle::CATALOG,
    &gradle::PROPERTIES,
    &gradle::LOCK,
    &maven::POM,
    &npm::MANIFEST,
    &npm_lock::LOCK,
    &nuget::PROJECT,
    &nuget::PACKAGES_CONFIG,
    &nuget::LOCK,
    &pnpm::WORKSPACE,
    &pnpm::LOCK,
    &pyproject::MANIFEST,
    &pyproject::SETUP_CFG,
    &python_lock::POETRY,
    &python_lock::UV,
    &yarn::LOCK,
];

pub const REQUIREMENTS: &Format = &pip::REQUIREMENTS;

impl Format {
    pub fn of(path: &str) -> Option<&'static Self> {
        let by_name = FORMATS.iter().copied().find(|format| is_named(path, format.names));
        by_name.or_else(|| pip::is_requirements(path).then_some(REQUIREMENTS))
    }

    pub fn is_manifest(&self) -> bool {
        matches!(self.kind, Kind::Manifest { .. })
    }

    /// What the manifests of this kind of lock file are called, where the name is fixed.
    pub fn manifest_names(&self) -> impl Iterator<Item = &'static str> {
        let is_served = |format: &&&Self| matches!(format.kind, Kind::Manifest { locks, .. } if locks.iter().any(|lock| self.names.contains(lock)));
        let names = FORMATS.iter().filter(is_served).flat_map(|format| format.names);
        names.copied().filter(|name| !name.starts_with('*'))
    }
}

/// Whether it can be read or not.
pub fn is_dependency_file(path: &str) -> bool {
    Format::of(path).is_some() || is_named(path, UNREAD)
}

fn is_named(path: &str, names: &[&str]) -> bool {
    let own = paths::file_name(path);
    names.iter().any(|name| name.strip_prefix('*').map_or(own == *name, |end| own.ends_with(end)))
}

fn not_understood(line: u32) -> Message {
    Message::new("deps.file.line-not-understood").number("line", line as usize)
}
