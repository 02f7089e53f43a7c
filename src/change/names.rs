//! What a file's name says about it.

use super::Skip;
use crate::paths::file_name;

const LOCK_FILES: &[&str] = &[
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "go.work.sum",
    "Package.resolved",
    "Cartfile.resolved",
    "pylock.toml",
    "conda-lock.yml",
    "cabal.project.freeze",
];
const LOCK_ENDINGS: &[&str] =
    &[".lock", ".lockb", ".lockfile", ".lock.json", ".lock.hcl", ".lock.yaml", ".lock.yml"];
const MINIFIED_ENDINGS: &[&str] = &[".min.js", ".min.mjs", ".min.css", "-min.js", ".bundle.js"];
const GENERATED_ENDINGS: &[&str] = &[
    ".js.map",
    ".mjs.map",
    ".css.map",
    ".ts.map",
    ".snap",
    ".pb.go",
    ".pb.gw.go",
    ".pb.cc",
    ".pb.h",
    ".pb.swift",
    "_pb2.py",
    "_pb2.pyi",
    "_pb2_grpc.py",
    "_pb.js",
    "_pb.ts",
    "_pb.d.ts",
    "_pb.rb",
    ".g.cs",
    ".Designer.cs",
    ".designer.cs",
    ".g.dart",
    ".freezed.dart",
    ".gen.go",
    ".gen.ts",
    "_generated.go",
    ".pbxproj",
    ".pnp.cjs",
];
const GENERATED_FOLDERS: &[&str] = &["dist", "__generated__", "__snapshots__", ".next", ".sqlx"];
const VENDORED_FOLDERS: &[&str] = &[
    "node_modules",
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "3rd-party",
    "3rd_party",
    "bower_components",
    "site-packages",
    "Godeps",
    "Pods",
    ".yarn",
    ".venv",
];
const VENDORED_FILES: &[&str] = &["gradlew", "gradlew.bat", "mvnw", "mvnw.cmd"];
const IMAGE_ENDINGS: &[&str] = &[".svg", ".eps"];
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "package.json",
    "pnpm-workspace.yaml",
    "pyproject.toml",
    "Pipfile",
    "go.mod",
    "go.work",
    "composer.json",
    "Gemfile",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "packages.config",
    "Directory.Packages.props",
    "pubspec.yaml",
    "gradle-wrapper.properties",
    ".pre-commit-config.yaml",
    ".nvmrc",
    ".tool-versions",
];
const MANIFEST_ENDINGS: &[&str] = &[".csproj", ".fsproj", ".vbproj", ".versions.toml"];
const DOCUMENTATION_ENDINGS: &[&str] =
    &[".md", ".mdx", ".rst", ".adoc", ".rdoc", ".example", ".sample"];

fn has_ending(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.ends_with(ending))
}

fn is_in_folder(path: &str, folders: &[&str]) -> bool {
    path.rsplit('/').skip(1).any(|folder| folders.contains(&folder))
}

/// Every reason that the name gives, the most telling first.
pub fn reasons_to_skip(path: &str) -> impl Iterator<Item = Skip> {
    let name = file_name(path);
    let is_generated = has_ending(name, GENERATED_ENDINGS)
        || name.contains(".generated.")
        || name.starts_with("zz_generated")
        || is_in_folder(path, GENERATED_FOLDERS);
    [
        (Skip::LockFile, LOCK_FILES.contains(&name) || has_ending(name, LOCK_ENDINGS)),
        (Skip::Vendored, is_vendored(path)),
        (Skip::Minified, has_ending(name, MINIFIED_ENDINGS)),
        (Skip::Generated, is_generated),
        (Skip::Image, has_ending(name, IMAGE_ENDINGS)),
    ]
    .into_iter()
    .filter_map(|(skip, applies)| applies.then_some(skip))
}

pub fn is_vendored(path: &str) -> bool {
    let name = file_name(path);
    VENDORED_FILES.contains(&name) || is_in_folder(path, VENDORED_FOLDERS) || is_release(name)
}

/// A library's script as it was downloaded, such as `jquery-3.5.1.js`.
fn is_release(name: &str) -> bool {
    let parts = name.strip_suffix(".js").and_then(|stem| stem.rsplit_once('-'));
    parts.is_some_and(|(_, version)| semver::Version::parse(version).is_ok())
}

/// A list of dependencies, about which a model has nothing to say.
pub fn is_manifest(path: &str) -> bool {
    let name = file_name(path);
    let is_requirements = (name.contains("requirements") || is_in_folder(path, &["requirements"]))
        && has_ending(name, &[".txt", ".in"]);
    MANIFESTS.contains(&name) || has_ending(name, MANIFEST_ENDINGS) || is_requirements
}

pub fn is_documentation(path: &str) -> bool {
    has_ending(path, DOCUMENTATION_ENDINGS)
        || is_in_folder(path, &["doc", "docs", "example", "examples"])
}

/// The kinds of file that build tools squeeze onto few lines.
pub(super) fn can_be_minified(path: &str) -> bool {
    has_ending(path, &[".js", ".mjs", ".cjs", ".css", ".json", ".html"])
}
