//! JavaScript's modules: relative paths, the aliases of `tsconfig.json`, and workspace packages.

use std::rc::Rc;

use regex::regex;

use super::{Certainty, Resolver, Target, Wanted};
use crate::graph::facts::{EXPORTS, Sort};
use crate::graph::view::Unit;
use crate::paths::{file_name, folder, folders, join};
use crate::syntax::Language;

const ENDINGS: &[&str] =
    &[".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".d.ts", ".vue", ".svelte"];
/// What bundlers map to the sources by default.
const USUAL_ALIASES: &[(&str, &str)] =
    &[("@/", "src"), ("~/", "src"), ("@/", ""), ("~/", ""), ("$lib/", "src/lib")];

impl Resolver<'_, '_> {
    pub(super) fn script_module(&self, from: &str, written: &str) -> Target {
        if written.starts_with('.') {
            let path = join(folder(from), written);
            // It may be written by the build.
            return self.script_file(&path).unwrap_or(Target::Absent(Certainty::Likely));
        }
        let usual = || {
            let roots =
                folders(from).flat_map(|root| USUAL_ALIASES.iter().map(move |alias| (root, alias)));
            let mut paths = roots.filter_map(|(root, (alias, inner))| {
                Some(join(&join(root, inner), written.strip_prefix(alias)?))
            });
            paths.find_map(|path| self.script_file(&path))
        };
        let is_alias = USUAL_ALIASES.iter().any(|(alias, _)| written.starts_with(alias));
        let found = self
            .configured(from, written)
            .or_else(usual)
            .or_else(|| self.workspace_package(written));
        found.unwrap_or(if is_alias { Target::Absent(Certainty::Likely) } else { Target::Foreign })
    }

    fn script_file(&self, path: &str) -> Option<Target> {
        let bare = path.strip_suffix(".js").unwrap_or(path);
        let stems = [bare.to_owned(), join(path, "index")];
        let completed = stems
            .iter()
            .flat_map(|stem| ENDINGS.iter().map(move |ending| format!("{stem}{ending}")));
        std::iter::once(path.to_owned()).chain(completed).find_map(|path| self.file_module(&path))
    }

    fn configured(&self, from: &str, written: &str) -> Option<Target> {
        let names = ["tsconfig.json", "tsconfig.app.json", "tsconfig.base.json", "jsconfig.json"];
        folders(from).flat_map(|root| names.map(|name| join(root, name))).find_map(|path| {
            let text = self.view.text(&path)?;
            let base = text
                .as_str()
                .split_once("\"baseUrl\"")
                .and_then(|(_, rest)| rest.split('"').nth(1));
            let root = join(folder(&path), base.unwrap_or_default());
            // An entry with its first target. The file may have comments, so it is not JSON.
            let alias = regex!(r#""([^"]+)" *: *\[[ \n\t]*"([^"]+)""#);
            let entries = text
                .as_str()
                .split_once("\"paths\"")
                .into_iter()
                .flat_map(|(_, rest)| alias.captures_iter(rest));
            let mapped = entries.filter_map(|entry| match entry[1].strip_suffix('*') {
                Some(prefix) => Some(entry[2].replace('*', written.strip_prefix(prefix)?)),
                None => (entry[1] == *written).then(|| entry[2].to_owned()),
            });
            mapped
                .chain(base.map(|_| written.to_owned()))
                .find_map(|path| self.script_file(&join(&root, &path)))
        })
    }

    fn workspace_package(&self, written: &str) -> Option<Target> {
        let length = written
            .split('/')
            .take(1 + usize::from(written.starts_with('@')))
            .map(|it| it.len() + 1)
            .sum::<usize>()
            - 1;
        let (package, inner) = written.split_at(length);
        let is_its_manifest = |path: &&str| {
            let manifest = self
                .view
                .text(path)
                .and_then(|text| serde_json::from_str::<serde_json::Value>(text.as_str()).ok());
            manifest.is_some_and(|manifest| manifest["name"] == package)
        };
        let manifests = self.view.files.called("package.json").filter(|path| path.contains('/'));
        let root = folder(
            manifests
                .filter(|path| file_name(folder(path)) == file_name(package))
                .find(is_its_manifest)?,
        );
        ["src", ""].iter().find_map(|sources| self.script_file(&join(&join(root, sources), inner)))
    }

    pub(super) fn exported(&self, unit: &Rc<Unit>, wanted: Wanted<'_>) -> Target {
        let found = self.in_scope(unit, EXPORTS, wanted, true);
        if !found.is_absent() {
            return found;
        }
        // A declaration file offers even what it does not mark for export.
        let declared = unit.path.ends_with(".d.ts").then(|| self.in_scope(unit, "", wanted, false));
        if let Some(declared) = declared.filter(|it| !it.is_absent()) {
            return declared;
        }
        let declarations = unit.path.strip_suffix(".js").map(|stem| format!("{stem}.d.ts"));
        let declarations = declarations.filter(|_| wanted.from.is(Language::TypeScript));
        if let Some(declarations) = declarations.and_then(|path| self.view.unit(&path)) {
            return self.exported(&declarations, wanted);
        }
        let facts = &unit.facts;
        let is_module = facts.definitions.iter().any(|it| it.owner == EXPORTS)
            || facts.imports.iter().any(|it| it.owner == EXPORTS);
        let has_text =
            |part| self.view.text(&unit.path).is_some_and(|text| text.as_str().contains(part));
        let is_common_js = has_text("exports");
        let is_component = unit.path.ends_with(".vue") || unit.path.ends_with(".svelte");
        match self.in_scope(unit, EXPORTS, Wanted { name: "default", ..wanted }, false) {
            _ if is_component => Target::Unknown,
            _ if wanted.name == "default" && has_text("export default") => Target::Unknown,
            _ if is_common_js && wanted.name == "default" => {
                Target::Module(super::Module::File(unit.clone()))
            }
            whole if is_common_js && !whole.is_absent() => {
                self.member(whole, wanted).at_most(Certainty::Possible)
            }
            _ if is_common_js || !is_module => self
                .unless_mentioned(found, &unit.path, wanted.name)
                .at_most(if is_module { Certainty::Proven } else { Certainty::Likely }),
            _ if facts.definitions.iter().any(|it| {
                it.name == wanted.name && it.owner.is_empty() && it.sort != Sort::Alias
            }) =>
            {
                found
            }
            _ => self.unless_mentioned(found, &unit.path, wanted.name),
        }
    }

    /// What calling a CommonJS module runs.
    pub(super) fn whole_export(&self, unit: &Rc<Unit>, from: &Unit) -> Target {
        self.in_scope(unit, EXPORTS, Wanted { name: "default", is_called: true, from }, false)
    }
}
