use super::remark::Remark;
use super::sides::{Sides, old_path};
use crate::change::FileChange;
use crate::checks::{Example, Rule};
use crate::deps::listing::HookKind;
use crate::deps::shelf::{File, Shelf};
use crate::finding::{Message, Severity, Side};
use crate::paths;

pub const RULE: Rule = Rule {
    id: "cargo-build-script",
    severity: Severity::Warning,
    summary: "The change gives a crate a build script, or lets one reach the network",
    reason: "Cargo runs a build script on every machine that builds or checks the crate, and editors \
        do so on opening it. Reported are a new `build.rs` beside a package's `Cargo.toml`, a new \
        `build` setting, and a script that starts to use the network or a shell.\n\n\
        Other edits to a build script are not reported, nor is a module that is only named `build`. \
        `Cargo.lock` does not say which dependencies have a script.",
    bad: &[Example::new(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nbuild = \"tools/generate.rs\"\n",
    )],
    good: &[Example::new("Cargo.toml", "[package]\nname = \"shop\"\n")],
    ..super::ANY_FILE
};

const USUAL_NAME: &str = "build.rs";
const REACHING_OUT: &[&str] = &[
    "reqwest::",
    "ureq::",
    "curl::",
    "TcpStream::",
    "UdpSocket::",
    "new(\"curl\")",
    "new(\"wget\")",
    "new(\"sh\")",
    "new(\"bash\")",
    "new(\"powershell\")",
];

pub fn check<'a>(sides: &Sides<'a>) -> Vec<Remark<'a>> {
    let mut remarks: Vec<_> = sides.files().filter_map(|file| in_script(sides, file)).collect();
    for edit in sides.manifests().filter(|edit| paths::file_name(&edit.new.path) == "Cargo.toml") {
        let Some(script) = script_of(&edit.new) else { continue };
        let was = edit
            .old
            .as_deref()
            .map(|old| script_of(old).map(|own| paths::below(old.folder(), &own).to_owned()));
        let name = paths::below(edit.new.folder(), &script);
        let line = edit.new.listing.hooks.first().map(|hook| hook.line);
        let is_switched_on = match was {
            Some(was) => {
                was.as_deref() != Some(name)
                    && (line.is_some() || sides.reader.current(&script).is_some())
            }
            None => line.is_some(),
        };
        if is_switched_on && sides.change.file(&script).is_none_or(|file| file.hunks.is_empty()) {
            let message = Message::new("deps.cargo-build-script.new");
            remarks.push(Remark::new(&RULE, edit.change, line.as_slice(), name, message));
        }
    }
    remarks
}

/// The path at which Cargo looks for the package's script.
fn script_of(manifest: &File) -> Option<String> {
    manifest.listing.name.as_ref()?;
    let setting = manifest.listing.hooks.iter().find(|hook| hook.kind == HookKind::CargoBuild);
    let way = setting.map_or(USUAL_NAME, |hook| &hook.command);
    (!way.is_empty()).then(|| paths::join(manifest.folder(), way))
}

fn is_script(shelf: &Shelf<'_>, path: &str) -> bool {
    let manifest =
        paths::folders(path).find_map(|folder| shelf.get(&paths::join(folder, "Cargo.toml")));
    manifest.is_some_and(|manifest| script_of(&manifest).as_deref() == Some(path))
}

fn in_script<'a>(sides: &Sides<'a>, file: &'a FileChange) -> Option<Remark<'a>> {
    if !file.path.ends_with(".rs") || !is_script(&sides.new, &file.path) {
        return None;
    }
    let code = || {
        file.changed_lines(Side::New)
            .filter(|&line| !file.new.line(line).trim_start().starts_with("//"))
    };
    let name = paths::file_name(&file.path);
    if file.old.as_str().is_empty() || !is_script(&sides.old, old_path(file)) {
        let main = code().find(|&line| file.new.line(line).contains("fn main"));
        return Some(Remark::new(
            &RULE,
            file,
            main.as_slice(),
            name,
            Message::new("deps.cargo-build-script.new"),
        ));
    }
    let mut new_ways = REACHING_OUT.iter().filter(|way| !file.old.as_str().contains(**way));
    let line = new_ways.find_map(|way| code().find(|&line| file.new.line(line).contains(way)))?;
    Some(Remark::new(
        &RULE,
        file,
        &[line],
        name,
        Message::new("deps.cargo-build-script.reaches-out"),
    ))
}
