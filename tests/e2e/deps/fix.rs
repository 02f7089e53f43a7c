use super::{advisory, audit, project};
use crate::support::checkout::stdout_of;

/// An ecosystem, a package that is fixed in 1.2.3, and the files of a project that has 1.0.0.
type Case<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

const NPM_LOCK: (&str, &str) = (
    "package-lock.json",
    r#"{"packages": {"node_modules/alpha": {"version": "1.0.0"}, "node_modules/beta": {"version": "1.0.0", "dependencies": {"alpha": "1"}}}}"#,
);
const UV_LOCK: (&str, &str) =
    ("uv.lock", "version = 1\n[[package]]\nname = \"alpha\"\nversion = \"1.0.0\"\n");
const GEM_LOCK: (&str, &str) = ("Gemfile.lock", "GEM\n  specs:\n    alpha (1.0.0)\n");

/// What the command says, and every line that it changed.
fn fix((ecosystem, name, files): Case<'_>) -> String {
    let advisories = [
        advisory("T-1", ecosystem, name, "0", "1.1.0"),
        advisory("T-2", ecosystem, name, "0", "1.2.3"),
    ];
    let checkout = project(files, &advisories);
    let output = audit(&checkout, &["--fix", name]);
    let diff = checkout.git(&["diff", "--unified=0"]);
    assert_eq!(output.status.code(), Some(if output.stderr.is_empty() { 0 } else { 2 }));
    let changed = diff.lines().filter(|line| {
        line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---")
    });
    let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    changed.map(|line| format!("{line}\n")).chain([said]).collect()
}

#[test]
fn one_dependency_is_raised_in_its_manifest() {
    let cases: [Case<'_>; 15] = [
        ("PyPI", "alpha", &[("requirements.txt", "alpha==1.0.0\n    # via app\n")]),
        (
            "npm",
            "alpha",
            &[
                ("package.json", r#"{"dependencies": {"beta": "^1.0.0", "alpha": "^1.0.0"}}"#),
                NPM_LOCK,
            ],
        ),
        (
            "npm",
            "alpha",
            &[("package.json", r#"{"dependencies": {"a": "npm:alpha@0.9.x || 1.x"}}"#), NPM_LOCK],
        ),
        (
            "npm",
            "alpha",
            &[
                ("package.json", r#"{"dependencies": {"alpha": "catalog:"}}"#),
                ("pnpm-workspace.yaml", "catalog:\n  alpha: ~1.0.0 # kept\n"),
                ("pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages:\n  alpha@1.0.0: {}\n"),
            ],
        ),
        (
            "crates.io",
            "alpha",
            &[
                ("Cargo.toml", "[workspace.dependencies]\nalpha = { version = \"=1.0.0\" }\n"),
                ("a/Cargo.toml", "[dependencies]\nalpha.workspace = true\n"),
            ],
        ),
        (
            "PyPI",
            "alpha",
            &[("api/requirements.txt", "alpha-two==1.0.0\nAlpha[x] == 1.0.0  # 1.0.0\n")],
        ),
        (
            "PyPI",
            "alpha",
            &[
                (
                    "pyproject.toml",
                    "[project]\ndependencies = [\"alpha[x]; os_name == 'posix'\", \"alpha<2,>0.9\"]\n",
                ),
                UV_LOCK,
            ],
        ),
        (
            "PyPI",
            "alpha",
            &[
                ("pyproject.toml", "[tool.poetry.dependencies]\nalpha = \"^1.0\"\n"),
                ("poetry.lock", UV_LOCK.1),
            ],
        ),
        (
            "Go",
            "example.com/alpha",
            &[("go.mod", "module a\nrequire example.com/alpha v1.0.0 // indirect\n")],
        ),
        (
            "Packagist",
            "team/alpha",
            &[
                ("composer.json", r#"{"require": {"team/alpha": "^1.0 || ^2.0"}}"#),
                ("composer.lock", r#"{"packages": [{"name": "team/alpha", "version": "v1.0.0"}]}"#),
            ],
        ),
        ("RubyGems", "alpha", &[("Gemfile", "gem 'alpha', require: false\n"), GEM_LOCK]),
        ("RubyGems", "alpha", &[("Gemfile", "gem 'alpha', '~> 1.0', '>= 1.0.0'\n"), GEM_LOCK]),
        (
            "Maven",
            "org.team:alpha",
            &[(
                "pom.xml",
                "<project>\n<properties><a>1.0.0</a></properties>\n<dependencies><dependency><groupId>org.team</groupId><artifactId>alpha</artifactId><version>${a}</version></dependency></dependencies></project>",
            )],
        ),
        (
            "Maven",
            "org.team:alpha",
            &[("build.gradle.kts", "dependencies {\n  api(\"org.team:alpha:1.0.0\")\n}\n")],
        ),
        (
            "NuGet",
            "Team.Alpha",
            &[(
                "a.csproj",
                "<Project><PackageReference Include=\"Team.Alpha\" Version=\"[1.0.0]\" /></Project>",
            )],
        ),
    ];
    insta::assert_snapshot!(cases.map(fix).join("\n"));
}

#[test]
fn what_cannot_be_raised_alone_is_left_as_it_is() {
    let cases: [Case<'_>; 5] = [
        ("npm", "alpha", &[("package.json", r#"{"dependencies": {"beta": "1"}}"#), NPM_LOCK]),
        ("npm", "alpha", &[("package.json", r#"{"dependencies": {"alpha": "^1.5.0"}}"#), NPM_LOCK]),
        (
            "PyPI",
            "alpha",
            &[("pyproject.toml", "[project]\ndependencies = [\"alpha>=1,<1.2\"]\n"), UV_LOCK],
        ),
        ("PyPI", "alpha", &[("requirements.txt", "alpha==2.0\n")]),
        (
            "Maven",
            "org.team:alpha",
            &[(
                "build.gradle",
                "def v = '1.0.0'\ndependencies {\n  api \"org.team:alpha:$v\"\n  api \"org.team:beta:$v\"\n}\n",
            )],
        ),
    ];
    insta::assert_snapshot!(cases.map(fix).join("\n"));
}

#[test]
fn every_other_byte_stays() {
    let checkout = project(&[], &[advisory("T-1", "PyPI", "alpha", "0", "1.10")]);
    let content = |version: &str| {
        [b"\xef\xbb\xbf# caf\xe9\r\nbeta==1.0\r\nalpha==", version.as_bytes()].concat()
    };
    checkout.write("requirements.txt", content("1.0"));
    stdout_of(audit(&checkout, &["--fix", "Alpha"]));
    assert_eq!(std::fs::read(checkout.dir().join("requirements.txt")).unwrap(), content("1.10"));
}
