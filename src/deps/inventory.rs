//! All that a repository depends on, from all of its dependency files.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde::Serialize;

use super::formats::{self, Kind};
use super::listing::{Package, Role};
use super::manifest::{Manifest, Wanted};
use super::shelf::{File, Shelf};
use super::{Declaration, Ecosystem, Hash, Origin, Release};
use crate::change::Text;
use crate::finding::Message;
use crate::paths;

#[derive(Debug, Default)]
pub struct Inventory {
    pub components: Vec<Component>,
    /// In the order of their paths.
    pub files: Vec<InventoryFile>,
}

#[derive(Debug)]
pub struct Component {
    pub release: Release,
    pub origin: Origin,
    pub hashes: Vec<Hash>,
    pub license: Option<String>,
    /// Positions among the components.
    pub dependencies: BTreeSet<usize>,
    pub is_direct: bool,
    /// Only requirements for development lead to it.
    pub is_development: bool,
    /// The first line in each file that lists it.
    pub places: Vec<Place>,
    pub declarations: Vec<Declaration>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Place {
    pub path: String,
    pub line: Option<u32>,
}

#[derive(Debug)]
pub struct InventoryFile {
    pub path: String,
    /// The package manager and its ecosystem; nothing for a kind of file that is not read.
    pub kind: Option<(&'static str, Ecosystem)>,
    pub entries: usize,
    /// The components that it brings in by itself.
    pub roots: BTreeSet<usize>,
    /// Why it was not read.
    pub problem: Option<Message>,
    /// What it does not tell.
    pub gaps: Vec<Message>,
}

impl InventoryFile {
    pub fn unread(path: &str, problem: Message) -> Self {
        let kind = formats::Format::of(path).map(|format| (format.manager, format.ecosystem));
        let (roots, gaps) = Default::default();
        Self { path: path.to_owned(), kind, entries: 0, roots, problem: Some(problem), gaps }
    }
}

impl Inventory {
    /// `paths` are those of the dependency files. `read` may be asked for any file of the repository.
    pub fn new<'a>(
        paths: impl Iterator<Item = &'a str>,
        read: &dyn Fn(&str) -> Option<Text>,
    ) -> Self {
        let shelf = Shelf::new(read);
        let mut builder = Builder::default();
        let mut files = Vec::new();
        for path in paths {
            match shelf.get(path) {
                Some(file) => files.push(file),
                None => builder.unread(path, Message::new("deps.file.unknown-kind")),
            }
        }
        let files = with_included(&shelf, files);
        let own_projects =
            files.iter().filter_map(|file| Some((file.listing.name.as_deref()?, file)));
        builder.own = own_projects
            .map(|(name, file)| ((file.format.ecosystem, name), file.as_ref()))
            .collect();
        let (manifests, locks): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| file.format.is_manifest());
        locks.iter().for_each(|lock| builder.add_lock(lock));
        let manifests: Vec<_> =
            manifests.into_iter().map(|file| Manifest::new(&shelf, file)).collect();
        manifests.iter().for_each(|manifest| builder.survey(manifest));
        manifests.iter().for_each(|manifest| builder.add_manifest(manifest));
        builder.finish()
    }
}

fn with_included(shelf: &Shelf<'_>, mut files: Vec<Rc<File>>) -> Vec<Rc<File>> {
    let mut seen: HashSet<String> = files.iter().map(|file| file.path.clone()).collect();
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        let included = file.listing.includes.iter().map(|way| paths::join(file.folder(), way));
        let new = included.filter(|path| seen.insert(path.clone()));
        files.extend(new.filter_map(|path| shelf.get_as(&path, formats::REQUIREMENTS)));
        next += 1;
    }
    files
}

#[derive(Default)]
struct Builder<'a> {
    inventory: Inventory,
    positions: HashMap<(Release, Option<Origin>), usize>,
    own: HashMap<(Ecosystem, &'a str), &'a File>,
    /// For each lock file, the component of each of its packages.
    locked: HashMap<String, Vec<usize>>,
    /// By folder, the names that some manifest there pins.
    pinned: HashSet<(String, Ecosystem, String)>,
    /// By file and offset, the packages whose version is written there.
    users: HashMap<(String, usize), HashSet<String>>,
    runtime: Vec<usize>,
    development: Vec<usize>,
}

impl Builder<'_> {
    fn unread(&mut self, path: &str, problem: Message) {
        self.inventory.files.push(InventoryFile::unread(path, problem));
    }

    fn record(
        &mut self,
        file: &File,
        entries: usize,
        roots: BTreeSet<usize>,
        gap: Option<Message>,
    ) {
        self.inventory.files.push(InventoryFile {
            path: file.path.clone(),
            kind: Some((file.format.manager, file.format.ecosystem)),
            entries,
            roots,
            problem: file.problem.clone(),
            gaps: file.listing.gaps.iter().cloned().chain(gap).collect(),
        });
    }

    fn add(&mut self, file: &File, package: &Package) -> usize {
        let ecosystem = file.format.ecosystem;
        let release = |name: &str| Release::new(ecosystem, name, &package.version);
        let key = release(&ecosystem.normalize(&package.name));
        let elsewhere = (!package.origin.is_registry()).then(|| package.origin.clone());
        let components = &mut self.inventory.components;
        let position = *self.positions.entry((key, elsewhere)).or_insert_with(|| {
            components.push(Component {
                release: release(&package.name),
                origin: package.origin.clone(),
                hashes: Vec::new(),
                license: package.license.clone(),
                dependencies: BTreeSet::new(),
                is_direct: false,
                is_development: false,
                places: Vec::new(),
                declarations: Vec::new(),
            });
            components.len() - 1
        });
        let component = &mut components[position];
        if component.hashes.is_empty() {
            component.hashes.clone_from(&package.hashes);
        }
        component.add_place(file, package.line);
        position
    }

    fn add_lock(&mut self, lock: &File) {
        let packages = &lock.listing.packages;
        if lock.format.kind == Kind::Lock {
            let positions: Vec<_> =
                packages.iter().map(|package| self.add(lock, package)).collect();
            for (package, &own) in packages.iter().zip(&positions) {
                let needed = package.dependencies.iter().map(|&at| positions[at]);
                self.inventory.components[own].dependencies.extend(needed.filter(|&at| at != own));
            }
            // Gradle's has no graph, so what only tests need cannot be told from the rest.
            if lock.format.ecosystem == Ecosystem::Maven {
                self.runtime.extend(&positions);
            }
            self.locked.insert(lock.path.clone(), positions);
        }
        self.record(lock, packages.len(), BTreeSet::new(), None);
    }

    fn survey(&mut self, manifest: &Manifest) {
        for wanted in manifest.wanted() {
            let name = manifest.ecosystem().normalize(wanted.name);
            if let Some(offset) = wanted.range.offset {
                let users = self.users.entry((wanted.written_in.path.clone(), offset));
                users.or_default().insert(name.clone());
            }
            if wanted.own.is_installed() && wanted.pinned().is_some() {
                self.pinned.insert((manifest.file.folder().to_owned(), manifest.ecosystem(), name));
            }
        }
    }

    fn add_manifest(&mut self, manifest: &Manifest) {
        let (mut roots, mut entries) = (BTreeSet::new(), 0);
        let is_foreign =
            |wanted: &Wanted<'_>| wanted.own.is_installed() && *wanted.origin != Origin::Local;
        for wanted in manifest.wanted().filter(is_foreign) {
            let mut found = self.find_locked(manifest, &wanted);
            if found.is_empty() {
                found.extend(self.add_unlocked(manifest, &wanted));
            }
            let place = wanted.range.offset.map(|offset| (wanted.written_in.path.clone(), offset));
            let is_shared =
                place.and_then(|place| self.users.get(&place)).is_some_and(|users| users.len() > 1);
            for &position in &found {
                let component = &mut self.inventory.components[position];
                component.is_direct |= wanted.own.role != Role::Indirect;
                component.add_place(&manifest.file, wanted.own.line);
                component.declarations.push(Declaration::new(manifest, &wanted, is_shared));
            }
            entries += 1;
            roots.extend(&found);
            match wanted.own.role {
                Role::Development => self.development.extend(found),
                _ => self.runtime.extend(found),
            }
        }
        let tells_all =
            manifest.is_locked() || manifest.file.listing.is_exhaustive || roots.is_empty();
        let gap = (!tells_all).then(|| Message::new("deps.file.no-lock"));
        self.record(&manifest.file, entries, roots, gap);
    }

    fn find_locked(&self, manifest: &Manifest, wanted: &Wanted<'_>) -> Vec<usize> {
        let mut found = Vec::new();
        for lock in &manifest.locks {
            let Some(positions) = self.locked.get(&lock.path) else { continue };
            let fitting = manifest.fitting(lock, wanted);
            let chosen = if fitting.is_empty() { manifest.locked(lock, wanted) } else { &fitting };
            found.extend(chosen.iter().map(|&at| positions[at]));
        }
        found
    }

    /// Nothing for what another file accounts for.
    fn add_unlocked(&mut self, manifest: &Manifest, wanted: &Wanted<'_>) -> Option<usize> {
        let (ecosystem, version) = (manifest.ecosystem(), wanted.pinned());
        let is_own = self.own.get(&(ecosystem, wanted.name)).is_some_and(|project| {
            let own_version = project.listing.version.as_deref();
            project.path != manifest.file.path
                && (version.is_none()
                    || version == own_version
                    || own_version.is_some_and(|own| own.contains('$')))
        });
        let beside =
            (manifest.file.folder().to_owned(), ecosystem, ecosystem.normalize(wanted.name));
        if is_own
            || version.is_none() && self.pinned.contains(&beside)
            || manifest.is_locked() && wanted.own.is_conditional && version.is_none()
            || manifest.locks.iter().any(|lock| lock.has_stand_in(wanted.name))
        {
            return None;
        }
        let vouched = manifest.locks.iter().flat_map(|sums| sums.named(wanted.name));
        let vouched = vouched.filter(|package| Some(package.version.as_str()) == version);
        let package = Package {
            name: wanted.name.to_owned(),
            version: version.unwrap_or_default().to_owned(),
            origin: wanted.origin.clone(),
            hashes: vouched
                .flat_map(|package| &package.hashes)
                .chain(&wanted.own.hashes)
                .cloned()
                .collect(),
            line: wanted.own.line,
            ..Package::default()
        };
        Some(self.add(&manifest.file, &package))
    }

    fn finish(mut self) -> Inventory {
        let components = &mut self.inventory.components;
        let mut is_reached = vec![false; components.len()];
        reach(components, &mut is_reached, [self.runtime.as_slice(), &self.development].concat());
        // What no manifest leads to hangs from its lock file: first what nothing needs, then cycles.
        let needed: HashSet<usize> =
            components.iter().flat_map(|own| &own.dependencies).copied().collect();
        for file in &mut self.inventory.files {
            let positions = self.locked.get(&file.path).map_or(&[][..], Vec::as_slice);
            for &position in positions.iter().filter(|at| !needed.contains(at)).chain(positions) {
                if !is_reached[position] {
                    file.roots.insert(position);
                    self.runtime.push(position);
                    reach(components, &mut is_reached, vec![position]);
                }
            }
        }
        is_reached.fill(false);
        reach(components, &mut is_reached, self.runtime);
        for (component, is_runtime) in components.iter_mut().zip(is_reached) {
            component.is_development = !is_runtime;
        }
        self.inventory.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.inventory
    }
}

impl Component {
    fn add_place(&mut self, file: &File, line: u32) {
        if self.places.last().is_none_or(|last| last.path != file.path) {
            self.places.push(Place { path: file.path.clone(), line: (line > 0).then_some(line) });
        }
    }
}

fn reach(components: &[Component], is_reached: &mut [bool], mut waiting: Vec<usize>) {
    while let Some(position) = waiting.pop() {
        if !std::mem::replace(&mut is_reached[position], true) {
            waiting.extend(&components[position].dependencies);
        }
    }
}
