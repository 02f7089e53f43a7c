//! What the project had before the change, in any of the files concerned. Moving it is no news.

use std::collections::HashSet;

use super::sides::{Sides, old_path};
use crate::deps::listing::{Hook, HookKind};
use crate::deps::manifest::Manifest;
use crate::deps::shelf::File;
use crate::deps::{Ecosystem, Origin};

#[derive(Default)]
pub struct Known {
    names: HashSet<(Ecosystem, String)>,
    pub homes: HashSet<Home>,
    hooks: HashSet<(HookKind, String, String)>,
}

/// A repository; or a server, together with the package that it is trusted for.
pub type Home = (String, Option<String>);

pub fn home(name: &str, origin: &Origin) -> Option<Home> {
    let home = origin.home().filter(|_| !origin.is_registry())?;
    let package = (!home.contains('/')).then(|| name.to_lowercase());
    Some((home, package))
}

impl Known {
    pub fn new(sides: &Sides<'_>) -> Self {
        let mut known = Self::default();
        let changed = sides
            .change
            .entries
            .iter()
            .filter(|entry| !crate::change::is_vendored(&entry.file.path));
        let mut files: Vec<_> =
            changed.filter_map(|entry| sides.old.get(old_path(&entry.file))).collect();
        for hook in files.iter().flat_map(|file| &file.listing.hooks) {
            known.hooks.insert((hook.kind, hook.name.clone(), hook.command.clone()));
        }
        for edit in &sides.edits {
            let manifest = Manifest::new(&sides.new, &edit.new);
            files.extend(manifest.locks.iter().filter_map(|lock| sides.old.get(&lock.path)));
            files.extend(sides.old.manifests(&edit.new).into_iter().chain(edit.old.clone()));
        }
        let mut seen = HashSet::new();
        files.iter().filter(|file| seen.insert(&file.path)).for_each(|file| known.learn(file));
        // A package of the repository's own may be named anything.
        for edit in &sides.edits {
            let (ecosystem, listing) = (edit.new.format.ecosystem, &edit.new.listing);
            let own = listing.name.iter().chain(&listing.provided);
            known.names.extend(own.map(|name| (ecosystem, ecosystem.normalize(name))));
        }
        known
    }

    fn learn(&mut self, file: &File) {
        let (ecosystem, listing) = (file.format.ecosystem, &file.listing);
        let wanted = listing.requirements.iter().map(|own| (&own.name, &own.origin));
        let locked = listing.packages.iter().map(|own| (&own.name, &own.origin));
        let provided = listing.provided.iter().map(|name| (name, &Origin::Local));
        for (name, origin) in wanted.chain(locked).chain(provided) {
            self.names.insert((ecosystem, ecosystem.normalize(name)));
            self.homes.extend(home(name, origin));
        }
    }

    pub fn has_name(&self, ecosystem: Ecosystem, name: &str) -> bool {
        self.names.contains(&(ecosystem, ecosystem.normalize(name)))
    }

    pub fn has_hook(&self, hook: &Hook) -> bool {
        self.hooks.contains(&(hook.kind, hook.name.clone(), hook.command.clone()))
    }
}
