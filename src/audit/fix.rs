//! From a package's findings to the edit that raises it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Audit, Vulnerability};
use crate::deps::{self, Advisory, version};
use crate::finding::Message;

#[derive(Debug)]
pub struct Fix {
    /// The whole new content, by path. Empty when the manifests ask for a fixed version already.
    pub files: BTreeMap<String, Vec<u8>>,
    /// The highest version that something is raised to.
    pub version: String,
    /// What is raised, which command refreshes the lock file, and what is left: a sentence each.
    pub messages: Vec<Message>,
}

impl Audit {
    /// Raises the package to the first version with all its known fixes, wherever a manifest asks for it.
    pub fn fix(&self, package: &str) -> Result<Fix, Message> {
        let mut by_component = BTreeMap::<_, Vec<&Vulnerability>>::new();
        for finding in self.findings.iter().filter(|finding| is_named(&finding.package, package)) {
            by_component.entry(finding.component).or_default().push(finding);
        }
        let (mut by_file, mut highest) = (BTreeMap::<_, Vec<_>>::new(), "");
        let (mut raised, mut commands, mut left) = (Vec::new(), Vec::new(), Vec::new());
        for (position, findings) in by_component {
            let component = &self.snapshot.inventory.components[position];
            let release = &component.release;
            let about = |key: &str| {
                Message::new(key).code("name", &release.name).code("version", &release.version)
            };
            let advisories = || findings.iter().map(|finding| &finding.advisory);
            let unfixed = advisories()
                .filter(|advisory| advisory.fixed.is_none())
                .map(|advisory| &advisory.id);
            let unfixed: Vec<_> = unfixed.collect();
            left.extend(
                (!unfixed.is_empty()).then(|| about("audit.fix.unfixed").codes("ids", unfixed)),
            );
            let Some(fixed) = Advisory::all_fixed(release.ecosystem, advisories()) else {
                continue;
            };
            if component.declarations.is_empty() {
                left.push(
                    about("audit.fix.indirect")
                        .code("fixed", fixed)
                        .codes("parents", &findings[0].needed_by),
                );
                continue;
            }
            highest =
                std::cmp::max_by(highest, fixed, |a, b| version::compare(release.ecosystem, a, b));
            let paths: BTreeSet<_> =
                component.declarations.iter().map(|declaration| &declaration.path).collect();
            raised.push(about("audit.fix.raised").code("fixed", fixed).codes("paths", paths));
            for declaration in &component.declarations {
                by_file.entry(&declaration.path).or_default().push((declaration, fixed));
                if !commands.contains(&declaration.refresh) {
                    commands.push(declaration.refresh.clone());
                }
            }
        }
        if raised.is_empty() {
            return Err(left.pop().unwrap_or_else(|| self.why_nothing_to_fix(package)));
        }
        let mut files = BTreeMap::new();
        for (path, declarations) in by_file {
            let old = self.snapshot.contents.get(path).map_or(&[][..], Vec::as_slice);
            let refusal =
                |why| Message::new("audit.fix.refused").code("name", package).message("why", why);
            let new = deps::raise(old, &declarations).map_err(refusal)?;
            files.extend((new != old).then(|| (path.clone(), new)));
        }
        if files.is_empty() {
            raised = vec![Message::new("audit.fix.already").code("name", package)];
        }
        let left = left.into_iter().map(|why| Message::new("audit.fix.left").message("why", why));
        Ok(Fix {
            files,
            version: highest.to_owned(),
            messages: raised.into_iter().chain(commands).chain(left).collect(),
        })
    }

    fn why_nothing_to_fix(&self, package: &str) -> Message {
        let components = self.snapshot.inventory.components.iter();
        let named: Vec<_> =
            components.filter(|component| is_named(&component.release, package)).collect();
        let about = |key: &str| Message::new(key).code("name", package);
        let Some(first) = named.first() else { return about("audit.fix.unknown") };
        let is_scanned = self
            .coverage
            .ecosystems
            .iter()
            .any(|row| row.ecosystem == first.release.ecosystem && row.checked > 0);
        match named.iter().find_map(|component| super::coverage::obstacle(component)) {
            Some(why) => about("audit.fix.unchecked").message("why", why),
            None if is_scanned => about("audit.fix.clean"),
            None => about("audit.fix.unscanned"),
        }
    }
}

fn is_named(release: &deps::Release, name: &str) -> bool {
    release.ecosystem.normalize(&release.name) == release.ecosystem.normalize(name)
}
