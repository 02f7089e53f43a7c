//! One small project for each package manager. `SHA…` stands for a hash of that length.

pub type Files = &'static [(&'static str, &'static str)];

pub const ALL: &[Files] = &[
    CARGO, NPM, NPM_6, PNPM, PNPM_7, YARN, BERRY, PIP, UV, POETRY, GO, COMPOSER, BUNDLER, MAVEN,
    GRADLE, NUGET,
];

pub fn with_hashes(text: &str) -> String {
    text.replace("SHA256HEX", &"ab".repeat(32))
        .replace("SHA1HEX", &"cd".repeat(20))
        .replace("SHA256B64", &format!("{}=", "A".repeat(43)))
        .replace("SHA512B64", &format!("{}==", "A".repeat(86)))
}

pub const CARGO: Files = &[
    (
        "Cargo.toml",
        "[workspace]\nmembers = [\"crates/*\"]\n\n[workspace.dependencies]\nalpha = \"1.1\"\n",
    ),
    (
        "crates/app/Cargo.toml",
        r#"[package]
name = "app"
version = "0.1.0"

[dependencies]
alpha.workspace = true
renamed = { package = "gamma", git = "https://git.example/team/gamma" }

[dev-dependencies]
beta = "2"
"#,
    ),
    (
        "Cargo.lock",
        r#"version = 4

[[package]]
name = "alpha"
version = "1.1.0"
source = "registry+https://github.com/rust-lang/crates.io-index"
checksum = "SHA256HEX"
dependencies = ["beta 1.0.0"]

[[package]]
name = "app"
version = "0.1.0"
dependencies = ["alpha", "beta 2.0.0", "gamma"]

[[package]]
name = "beta"
version = "1.0.0"
source = "registry+https://github.com/rust-lang/crates.io-index"

[[package]]
name = "beta"
version = "2.0.0"
source = "registry+https://github.com/rust-lang/crates.io-index"

[[package]]
name = "gamma"
version = "0.3.0"
source = "git+https://git.example/team/gamma#0123abc"
"#,
    ),
];

const PACKAGE_JSON: (&str, &str) = (
    "package.json",
    r#"{
  "name": "app",
  "workspaces": ["packages/*"],
  "dependencies": {
    "@scope/alpha": "^1.1.0"
  }
}
"#,
);

const MEMBER_JSON: (&str, &str) = (
    "packages/web/package.json",
    r#"{
  "name": "web",
  "devDependencies": {
    "other": "npm:beta@^2.0.0"
  }
}
"#,
);

pub const NPM: Files = &[
    PACKAGE_JSON,
    MEMBER_JSON,
    (
        "package-lock.json",
        r#"{
  "lockfileVersion": 3,
  "packages": {
    "": { "name": "app", "dependencies": { "@scope/alpha": "^1.1.0" } },
    "node_modules/@scope/alpha": {
      "version": "1.1.0",
      "resolved": "https://registry.npmjs.org/@scope/alpha/-/alpha-1.1.0.tgz",
      "integrity": "sha512-SHA512B64",
      "dependencies": { "beta": "1" }
    },
    "node_modules/@scope/alpha/node_modules/beta": {
      "version": "1.0.0",
      "resolved": "https://registry.npmjs.org/beta/-/beta-1.0.0.tgz"
    },
    "node_modules/other": { "name": "beta", "version": "2.0.0" },
    "node_modules/web": { "resolved": "packages/web", "link": true },
    "packages/web": { "devDependencies": { "other": "npm:beta@^2.0.0" } }
  }
}
"#,
    ),
];

pub const NPM_6: Files = &[
    PACKAGE_JSON,
    MEMBER_JSON,
    (
        "package-lock.json",
        r#"{
  "lockfileVersion": 1,
  "dependencies": {
    "@scope/alpha": {
      "version": "1.1.0",
      "integrity": "sha512-SHA512B64",
      "requires": { "beta": "1" },
      "dependencies": { "beta": { "version": "1.0.0" } }
    },
    "other": { "version": "npm:beta@2.0.0" }
  }
}
"#,
    ),
];

pub const PNPM: Files = &[
    ("package.json", "{\n  \"dependencies\": {\n    \"@scope/alpha\": \"catalog:\"\n  }\n}\n"),
    ("pnpm-workspace.yaml", "packages:\n  - packages/*\ncatalog:\n  '@scope/alpha': ^1.1.0\n"),
    MEMBER_JSON,
    (
        "pnpm-lock.yaml",
        "lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      '@scope/alpha':
        specifier: 'catalog:'
        version: 1.1.0(beta@1.0.0)
  packages/web:
    devDependencies:
      other:
        specifier: npm:beta@^2.0.0
        version: beta@2.0.0
packages:
  '@scope/alpha@1.1.0':
    resolution: {integrity: sha512-SHA512B64}
  beta@1.0.0:
    resolution: {}
  beta@2.0.0:
    resolution: {}
snapshots:
  '@scope/alpha@1.1.0(beta@1.0.0)':
    dependencies:
      beta: 1.0.0
  beta@1.0.0: {}
  beta@2.0.0: {}
",
    ),
];

pub const PNPM_7: Files = &[
    PACKAGE_JSON,
    MEMBER_JSON,
    (
        "pnpm-lock.yaml",
        "lockfileVersion: 5.4
importers:
  .:
    specifiers:
      '@scope/alpha': ^1.1.0
    dependencies:
      '@scope/alpha': 1.1.0_beta@1.0.0
  packages/web:
    specifiers:
      other: npm:beta@^2.0.0
    devDependencies:
      other: /beta/2.0.0
packages:
  /@scope/alpha/1.1.0_beta@1.0.0:
    resolution: {integrity: sha512-SHA512B64}
    dependencies:
      beta: 1.0.0
  /beta/1.0.0:
    resolution: {}
  /beta/2.0.0:
    resolution: {}
",
    ),
];

pub const YARN: Files = &[
    PACKAGE_JSON,
    MEMBER_JSON,
    (
        "yarn.lock",
        r#"# yarn lockfile v1

"@scope/alpha@^1.1.0":
  version "1.1.0"
  resolved "https://registry.yarnpkg.com/@scope/alpha/-/alpha-1.1.0.tgz#SHA1HEX"
  integrity sha512-SHA512B64
  dependencies:
    beta "1"

beta@1:
  version "1.0.0"
  resolved "https://registry.yarnpkg.com/beta/-/beta-1.0.0.tgz"

"other@npm:beta@^2.0.0":
  version "2.0.0"
  resolved "https://registry.yarnpkg.com/beta/-/beta-2.0.0.tgz"
"#,
    ),
];

pub const BERRY: Files = &[
    PACKAGE_JSON,
    MEMBER_JSON,
    (
        "yarn.lock",
        r#"__metadata:
  version: 8

"@scope/alpha@npm:^1.1.0":
  version: 1.1.0
  resolution: "@scope/alpha@npm:1.1.0"
  dependencies:
    beta: "npm:1"

"app@workspace:.":
  version: 0.0.0-use.local
  resolution: "app@workspace:."
  dependencies:
    "@scope/alpha": "npm:^1.1.0"

"beta@npm:1":
  version: 1.0.0
  resolution: "beta@npm:1.0.0"

"other@npm:beta@^2.0.0":
  version: 2.0.0
  resolution: "beta@npm:2.0.0"

"web@workspace:packages/web":
  version: 0.0.0-use.local
  resolution: "web@workspace:packages/web"
  dependencies:
    other: "npm:beta@^2.0.0"
"#,
    ),
];

pub const PIP: Files = &[
    (
        "requirements.txt",
        "-r base.txt
--index-url https://pypi.org/simple
Alpha_One[extra]==1.1.0 ; python_version >= '3.9' \\
    --hash=sha256:SHA256HEX
beta>=2  # any new one
-e git+https://deploy:hunter2@git.example/team/gamma.git@v3#egg=gamma
-e .
",
    ),
    ("base.txt", "delta == 4.0\n"),
];

pub const UV: Files = &[
    (
        "pyproject.toml",
        "[dependency-groups]\ndev = [\"gamma\"]\n\n[tool.uv.workspace]\nmembers = [\"app\"]\n",
    ),
    ("app/pyproject.toml", "[project]\nname = \"app\"\ndependencies = [\n  \"Alpha>=1.1\",\n]\n"),
    (
        "uv.lock",
        r#"version = 1

[[package]]
name = "alpha"
version = "1.1.0"
source = { registry = "https://pypi.org/simple" }
dependencies = [{ name = "beta" }]
sdist = { url = "https://files.pythonhosted.org/alpha-1.1.0.tar.gz", hash = "sha256:SHA256HEX" }

[[package]]
name = "app"
version = "0.1.0"
source = { editable = "app" }
dependencies = [{ name = "alpha" }]

[[package]]
name = "beta"
version = "1.0.0"
source = { registry = "https://pypi.org/simple" }

[[package]]
name = "gamma"
version = "3.0"
source = { registry = "https://pypi.org/simple" }
"#,
    ),
];

pub const POETRY: Files = &[
    (
        "pyproject.toml",
        "[tool.poetry.dependencies]\npython = \"^3.11\"\nAlpha = \"^1.1\"\n\n[tool.poetry.group.test.dependencies]\ngamma = \"*\"\n",
    ),
    (
        "poetry.lock",
        r#"[[package]]
name = "alpha"
version = "1.1.0"
files = [{ file = "alpha-1.1.0.tar.gz", hash = "sha256:SHA256HEX" }]

[package.dependencies]
Beta = ">=1"

[[package]]
name = "beta"
version = "1.0.0"

[[package]]
name = "gamma"
version = "3.0"
"#,
    ),
];

pub const GO: Files = &[
    (
        "go.mod",
        "module example.com/app

go 1.22

require (
\texample.com/alpha v1.1.0
\texample.com/beta/v2 v2.0.0 // indirect
\texample.com/local v0.0.0
)

replace example.com/beta/v2 => example.com/beta/v2 v2.0.1

replace example.com/local => ../local
",
    ),
    (
        "go.sum",
        "example.com/alpha v1.0.0/go.mod h1:SHA256B64
example.com/alpha v1.1.0 h1:SHA256B64
example.com/alpha v1.1.0/go.mod h1:SHA256B64
example.com/beta/v2 v2.0.1/go.mod h1:SHA256B64
",
    ),
];

pub const COMPOSER: Files = &[
    (
        "composer.json",
        r#"{
  "require": {
    "php": ">=8.2",
    "team/alpha": "^1.1"
  },
  "require-dev": { "team/gamma": "~3.0" }
}
"#,
    ),
    (
        "composer.lock",
        r#"{
  "packages": [
    {
      "name": "team/alpha",
      "version": "v1.1.0",
      "dist": { "url": "https://api.github.com/repos/team/alpha/zipball/1", "shasum": "SHA1HEX" },
      "require": { "php": ">=8", "team/beta": "^1" },
      "notification-url": "https://packagist.org/downloads/"
    },
    { "name": "team/beta", "version": "1.0.0" }
  ],
  "packages-dev": [{ "name": "team/gamma", "version": "3.0.0" }]
}
"#,
    ),
];

pub const BUNDLER: Files = &[
    (
        "Gemfile",
        "source 'https://rubygems.org'\ngem 'alpha', '~> 1.1'\ngroup :development, :test do\n  gem 'gamma'\nend\n",
    ),
    (
        "Gemfile.lock",
        "GEM
  remote: https://rubygems.org/
  specs:
    alpha (1.1.0)
      beta (>= 1)
    beta (1.0.0-arm64-darwin)
    beta (1.0.0-x86_64-linux)
    gamma (3.0.0)

DEPENDENCIES
  alpha (~> 1.1)
  gamma

CHECKSUMS
  alpha (1.1.0) sha256=SHA256HEX
",
    ),
];

pub const MAVEN: Files = &[
    (
        "pom.xml",
        r#"<project xmlns="http://maven.apache.org/POM/4.0.0">
  <groupId>org.example</groupId><artifactId>parent</artifactId><version>1</version>
  <properties><alpha.version>1.1.0</alpha.version></properties>
  <dependencyManagement><dependencies>
    <dependency><groupId>org.team</groupId><artifactId>alpha</artifactId><version>${alpha.version}</version></dependency>
    <dependency><groupId>org.team</groupId><artifactId>unused</artifactId><version>9</version></dependency>
  </dependencies></dependencyManagement>
</project>
"#,
    ),
    (
        "app/pom.xml",
        r#"<project>
  <parent><groupId>org.example</groupId><artifactId>parent</artifactId><version>1</version></parent>
  <artifactId>app</artifactId>
  <dependencies>
    <dependency><groupId>org.team</groupId><artifactId>alpha</artifactId></dependency>
    <dependency><groupId>${project.groupId}</groupId><artifactId>parent</artifactId><version>${project.version}</version></dependency>
    <dependency><groupId>org.team</groupId><artifactId>gamma</artifactId><version>3.0</version><scope>test</scope></dependency>
  </dependencies>
</project>
"#,
    ),
];

pub const GRADLE: Files = &[
    ("gradle.properties", "alphaVersion=1.1.0\n"),
    (
        "gradle/libs.versions.toml",
        "[versions]\nbeta = \"2.0\"\n\n[libraries]\nbeta = { module = \"org.team:beta\", version.ref = \"beta\" }\n",
    ),
    (
        "app/build.gradle",
        "dependencies {
    implementation(\"org.team:alpha:${alphaVersion}\") { exclude 'org.team:unused' }
    // implementation 'org.team:old:1.0'
    testImplementation group: 'org.team', name: 'gamma', version: '3.0'
}
tasks.register('x') { dependsOn 'app:build' }
",
    ),
    (
        "tool/gradle.lockfile",
        "# Generated\norg.team:delta:4.0=runtimeClasspath\nempty=annotationProcessor\n",
    ),
];

pub const NUGET: Files = &[
    (
        "Directory.Packages.props",
        r#"<Project>
  <PropertyGroup><AlphaVersion>1.1.0</AlphaVersion></PropertyGroup>
  <ItemGroup><PackageVersion Include="Team.Alpha" Version="$(AlphaVersion)" /></ItemGroup>
</Project>
"#,
    ),
    (
        "app/app.csproj",
        "<Project>\n  <ItemGroup><PackageReference Include=\"Team.Alpha\" /></ItemGroup>\n</Project>\n",
    ),
    (
        "app/packages.lock.json",
        r#"{ "version": 2, "dependencies": { "net8.0": {
  "Team.Alpha": { "type": "Direct", "resolved": "1.1.0", "contentHash": "SHA512B64", "dependencies": { "team.beta": "1.0.0" } },
  "Team.Beta": { "type": "Transitive", "resolved": "1.0.0" },
  "library": { "type": "Project" }
} } }
"#,
    ),
    (
        "old/packages.config",
        "<packages><package id=\"Team.Gamma\" version=\"3.0.0\" developmentDependency=\"true\" /></packages>\n",
    ),
];
