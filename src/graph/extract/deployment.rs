//! The names that Dockerfiles, Compose, Kubernetes, Helm, Terraform and workflow files define and
//! use. They are read line by line, because a Helm template is not YAML until it is rendered.

use regex::regex;

use super::constants::{is_about_messaging, is_distinctive, is_variable_name, route};
use super::identifiers;
use crate::graph::facts::ConstantKind::{Image, Route, Service, Text, Topic, Variable};
use crate::graph::facts::{Constant, ConstantKind, Definition, Facts, Mark, Sort, Use};
use crate::secrets::MASK;
use crate::syntax::is_listed;

const LONGEST_LINE: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Yaml,
    Terraform,
    Dockerfile,
    /// `NAME=value`
    Settings,
}

fn format(path: &str) -> Option<Format> {
    let name = crate::paths::file_name(path).to_ascii_lowercase();
    let (first, last) = (name.split('.').find(|it| !it.is_empty())?, name.rsplit('.').next()?);
    match (first, last) {
        (_, "yml" | "yaml" | "tpl") => Some(Format::Yaml),
        (_, "tf" | "tfvars" | "hcl") => Some(Format::Terraform),
        ("dockerfile" | "containerfile", _) | (_, "dockerfile") => Some(Format::Dockerfile),
        (_, "env" | "properties") => Some(Format::Settings),
        _ => name.starts_with(".env.").then_some(Format::Settings),
    }
}

pub fn is_deployment(path: &str) -> bool {
    format(path).is_some()
}

pub fn deployment(path: &str, text: &str) -> Option<Facts> {
    let format = format(path)?;
    let mut reader = Reader { facts: Facts::default(), line: 0, keys: Vec::new(), kind: "" };
    for line in text.lines() {
        reader.line += 1;
        if line.len() > LONGEST_LINE || line.trim_start().starts_with('#') {
            continue;
        }
        match format {
            Format::Yaml => reader.yaml(line),
            Format::Terraform => reader.terraform(line),
            Format::Dockerfile => reader.dockerfile(line),
            Format::Settings => reader.assignment(line.trim_start_matches("export ")),
        }
        reader.references(line, format);
    }
    Some(reader.facts)
}

struct Reader<'a> {
    facts: Facts,
    line: u32,
    /// The keys around the line, each with its indentation.
    keys: Vec<(usize, &'a str)>,
    /// Of the Kubernetes object or Terraform block.
    kind: &'a str,
}

fn unquoted(text: &str) -> &str {
    text.split(" #").next().unwrap_or(text).trim().trim_matches(['"', '\'', ','])
}

impl<'a> Reader<'a> {
    fn add(&mut self, kind: ConstantKind, value: &str, defines: bool) {
        if !value.is_empty()
            && !value.contains(['$', ' '])
            && !value.contains("{{")
            && !value.contains(MASK)
        {
            self.facts.constants.push(Constant::new(kind, value, self.line, defines));
        }
    }

    fn define(&mut self, owner: &str, name: &str, line: &str) {
        let mut definition = Definition {
            name: name.to_owned(),
            owner: owner.to_owned(),
            sort: Sort::Value,
            line: self.line,
            last_line: self.line,
            signature: line.trim().trim_end_matches([' ', '{']).to_owned(),
            ..Definition::default()
        };
        definition.mark(Mark::Public, true);
        self.facts.definitions.push(definition);
    }

    fn references(&mut self, line: &str, format: Format) {
        if line.contains('$') {
            regex!(r"(?:\$\{?|(?-u:\b)(?:env|secrets|vars)\.)([A-Z][A-Z0-9_]{2,})")
                .captures_iter(line)
                .for_each(|found| self.add(Variable, &found[1], false));
        }
        if format == Format::Terraform && line.contains('.') || line.contains(".Values") {
            let chains =
                regex!(r"(?-u:\b)(?:var|module|local|[a-z0-9]+_[a-z0-9_]+)\.[A-Za-z_][A-Za-z0-9_-]*|\.Values(?:\.[A-Za-z0-9_]+)+").find_iter(line).map(|it| it.as_str().trim_start_matches('.').to_owned());
            self.facts.uses.extend(chains.map(|chain| Use {
                chain,
                line: self.line,
                ..Use::default()
            }));
        }
    }

    fn assignment(&mut self, text: &str) {
        if let Some((key, value)) = text.split_once('=') {
            self.setting(unquoted(key), unquoted(value));
        }
    }

    fn setting(&mut self, key: &str, value: &str) {
        const PRIVATE: &[&str] = &["pass", "secret", "token", "key", "credential"];
        if is_variable_name(key) {
            self.add(Variable, key, true);
        }
        let lower = key.to_ascii_lowercase();
        if let Some((_, address)) = value.split_once("://") {
            let host =
                address.split('/').next().and_then(|it| it.rsplit('@').next()?.split(':').next());
            if let Some(host) = host.filter(|it| !it.contains('.') && *it != "localhost") {
                self.add(Service, host, false);
            }
        }
        let is_address = value.starts_with("http")
            || identifiers(&lower).any(|it| is_listed(it, "path url endpoint"));
        match route(value).filter(|it| is_address && it.len() > 1) {
            _ if lower == "image" || lower == "repository" && !value.contains("://") => {
                self.image(value)
            }
            Some(path) => self.add(Route, &path, false),
            None if !is_distinctive(value) => {}
            None if is_about_messaging(key) => self.add(Topic, value, false),
            None if PRIVATE.iter().any(|word| lower.contains(word)) => {}
            None => self.add(Text, value, false),
        }
    }

    /// Without its tag or digest.
    fn image(&mut self, reference: &str) {
        let name = reference.split('@').next().unwrap_or(reference);
        let name =
            name.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(name, |it| it.0);
        self.add(Image, name, false);
    }

    fn yaml(&mut self, line: &'a str) {
        let entry = line.trim_start_matches([' ', '-']);
        if entry.is_empty() || entry.starts_with("{{") {
            return;
        }
        let indentation = line.len() - entry.len();
        while self.keys.pop_if(|(outer, _)| *outer >= indentation).is_some() {}
        let parent = self.keys.last().map_or("", |(_, key)| key);
        let pair =
            entry.split_once(": ").or(entry.trim_end().strip_suffix(':').map(|key| (key, "")));
        let Some((key, value)) = pair.map(|(key, value)| (unquoted(key), unquoted(value))) else {
            return match (parent, unquoted(entry)) {
                ("depends_on" | "links", service) => self.add(Service, service, false),
                ("environment", name) if is_variable_name(name) => self.add(Variable, name, false),
                (_, entry) if entry.contains('=') => self.assignment(entry),
                (_, entry) => {
                    self.setting(if is_variable_name(parent) { "" } else { parent }, entry)
                }
            };
        };
        let is_workload = is_listed(self.kind, "Service Deployment StatefulSet DaemonSet CronJob");
        match (self.keys.len(), parent, key) {
            (0, _, "kind") => self.kind = value,
            (1, "services", _) if value.is_empty() => self.add(Service, key, true),
            (1, "jobs", _) if value.is_empty() => self.define("jobs", key, entry),
            (1, "metadata", "name") if is_workload => self.add(Service, value, true),
            (_, "depends_on", _) => self.add(Service, key, false),
            (_, "service", "name") | (_, _, "serviceName") => self.add(Service, value, false),
            (_, "env", "name") | (_, "secretKeyRef" | "configMapKeyRef", "key")
                if is_variable_name(value) =>
            {
                self.add(Variable, value, parent == "env");
            }
            (_, "env", "value") => {
                let name = self.facts.constants.last().filter(|it| it.kind == Variable);
                self.setting(&name.map(|it| it.value.to_lowercase()).unwrap_or_default(), value);
            }
            _ => self.setting(key, value),
        }
        self.keys.push((indentation, key));
    }

    fn terraform(&mut self, line: &'a str) {
        let words: Vec<_> = line.split_whitespace().map(|it| it.trim_matches('"')).collect();
        match words[..] {
            ["resource" | "data", kind, name, ..] if kind != "=" => {
                self.kind = kind;
                self.define(kind, name, line);
            }
            [block @ ("variable" | "module" | "output"), name, ..] if name != "=" => {
                self.kind = name;
                self.define(if block == "variable" { "var" } else { block }, name, line);
            }
            ["name", "=", name] if is_variable_name(name) => self.add(Variable, name, true),
            ["name" | "default", "=", name]
                if is_about_messaging(self.kind) && is_distinctive(name) =>
            {
                self.add(Topic, name, true);
            }
            ["name", "=", name] if self.kind.ends_with("_service") && line.contains('"') => {
                self.add(Service, name, true)
            }
            [key, "=", ..] if !line.contains('"') => self.setting(key, ""),
            _ => self.assignment(line),
        }
    }

    fn dockerfile(&mut self, line: &'a str) {
        let mut words = line.split_whitespace().filter(|it| !it.starts_with("--"));
        let is_continued = line.starts_with([' ', '\t']);
        if !is_continued {
            self.kind = words.next().unwrap_or_default();
        }
        match self.kind.to_ascii_uppercase().as_str() {
            "FROM" => self.image(words.next().unwrap_or_default()),
            "ENV" | "ARG" if line.contains('=') => words.for_each(|it| self.assignment(it)),
            "ENV" | "ARG" => {
                self.setting(words.next().unwrap_or_default(), words.next().unwrap_or_default())
            }
            _ => {}
        }
    }
}
