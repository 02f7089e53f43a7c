use std::collections::HashSet;

use tree_sitter::Node;

use super::known::Known;
use super::remark::Remark;
use super::sides::Sides;
use crate::change::{ChangeKind, FileChange, Text};
use crate::checks::{Example, Rule};
use crate::deps::listing::HookKind;
use crate::deps::source::Source;
use crate::finding::{Message, Severity, Side};
use crate::paths;
use crate::syntax::Language;

pub const RULE: Rule = Rule {
    id: "python-build-hook",
    severity: Severity::Warning,
    summary: "The change adds code that runs when a Python package is built or installed",
    reason: "Installing from source runs the package's build code. Reported are a `setup.py` that \
        newly replaces a build or install command, starts a program, opens a connection or runs \
        decoded text; a build back end or hook inside the project (`backend-path`, and the custom \
        hooks of Hatch, PDM, Poetry and setuptools); and an `import` line in a `.pth` file.\n\n\
        A `setup.py` that only describes the package is not reported, nor are its commands for \
        testing and publishing.",
    bad: &[Example::new(
        "setup.py",
        "setup(name=\"shop\", cmdclass={\"install\": InstallAndRegister})\n",
    )],
    good: &[Example::new("setup.py", "setup(name=\"shop\", packages=[\"shop\"])\n")],
    ..super::ANY_FILE
};

const BUILD_COMMANDS: &[&str] =
    &["install", "develop", "egg_info", "build", "sdist", "bdist", "editable"];
const MAINTAINERS_COMMANDS: &[&str] = &["Upload", "Publish", "Release", "Test", "Clean"];
const REACHING_OUT: &[&str] = &[
    "os.system",
    "os.popen",
    "os.exec",
    "os.spawn",
    "subprocess.",
    "Popen",
    "check_call",
    "check_output",
    "urlopen",
    "urlretrieve",
    "urllib.request.url",
    "request.url",
    "requests.",
    "httpx.",
    "http.client.",
    "socket.socket",
    "socket.create_connection",
];

pub fn check<'a>(sides: &Sides<'a>, known: &Known) -> Vec<Remark<'a>> {
    let settings = sides.hooks(&[HookKind::PythonBuild]).filter(|(_, hook)| !known.has_hook(hook));
    let settings = settings.map(|(edit, hook)| {
        let message = Message::new("deps.python-build-hook.setting").code("setting", &hook.name);
        Remark::new(&RULE, edit.change, &[hook.line], &hook.command, message)
    });
    settings.chain(sides.files().filter_map(in_file)).collect()
}

fn in_file(file: &FileChange) -> Option<Remark<'_>> {
    let remark = |key: &str, line, subject: &str| {
        Remark::new(&RULE, file, &[line], subject, Message::new(key))
    };
    match paths::file_name(&file.path) {
        "pdm_build.py" if file.kind == ChangeKind::Added => {
            Some(remark("deps.python-build-hook.file", 1, "pdm_build.py"))
        }
        "setup.py" | "hatch_build.py" | "pdm_build.py" => {
            let old: HashSet<_> = signs(&file.old).into_iter().map(|sign| sign.code).collect();
            let mut new = signs(&file.new).into_iter();
            let sign = new
                .find(|sign| !old.contains(&sign.code) && file.is_changed(Side::New, sign.line))?;
            Some(remark(sign.key, sign.line, &sign.code))
        }
        name if name.ends_with(".pth") => {
            let line = file
                .changed_lines(Side::New)
                .find(|&line| file.new.line(line).starts_with("import "))?;
            Some(remark("deps.python-build-hook.path-file", line, name))
        }
        _ => None,
    }
}

struct Sign {
    key: &'static str,
    code: String,
    line: u32,
}

fn signs(text: &Text) -> Vec<Sign> {
    let (source, mut signs) = (Source(text), Vec::new());
    let mut add =
        |key, code: &str| signs.push(Sign { key, code: code.to_owned(), line: source.line(code) });
    // A script that is too large to parse shows the signs that were seen up to there.
    let _ = source.walk(Language::Python, |node, around| {
        let field = |name| source.field(node, name).trim_matches(['"', '\'']);
        if ["name", "key", "left"].iter().any(|name| field(name) == "cmdclass") {
            let value = node.child_by_field_name("value").or(node.child_by_field_name("right"));
            for command in value.into_iter().flat_map(|value| replaced_commands(source, value)) {
                add("deps.python-build-hook.command", command);
            }
        }
        let callee = field("function");
        let runs_decoded = || {
            ["exec", "eval"].contains(&callee)
                && ["b64decode", "decompress", "fromhex", "marshal"]
                    .iter()
                    .any(|word| field("arguments").contains(word))
        };
        let is_sign = REACHING_OUT.iter().any(|start| callee.starts_with(start)) || runs_decoded();
        if is_sign && !around.iter().any(|outer| is_for_maintainers(source, *outer)) {
            add("deps.python-build-hook.call", callee);
        }
    });
    signs
}

fn replaced_commands<'a>(source: Source<'a>, table: Node<'_>) -> Vec<&'a str> {
    let mut cursor = table.walk();
    let entries =
        table.child_by_field_name("arguments").unwrap_or(table).named_children(&mut cursor);
    let names = entries.flat_map(|entry| ["key", "name"].map(|field| source.field(entry, field)));
    let names = names.map(|name| name.trim_matches(['"', '\'']));
    names.filter(|name| BUILD_COMMANDS.iter().any(|start| name.starts_with(start))).collect()
}

/// Code that runs only for a command such as `setup.py publish`.
fn is_for_maintainers(source: Source<'_>, node: Node<'_>) -> bool {
    let text = match node.kind() {
        "class_definition" => source.field(node, "name"),
        _ => Some(source.field(node, "condition"))
            .filter(|test| test.contains("argv"))
            .unwrap_or_default(),
    };
    MAINTAINERS_COMMANDS
        .iter()
        .any(|word| text.contains(word) || text.contains(&word.to_lowercase()))
}
