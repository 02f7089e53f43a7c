//! The dependency files of one version of a repository, each parsed once, and how they belong together.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::formats::{Format, Kind};
use super::listing::{Listing, Package, ProjectId, Requirement, Role, by_name};
use super::source::Source;
use crate::change::{Skip, Text};
use crate::finding::Message;
use crate::paths;

pub struct File {
    pub path: String,
    pub format: &'static Format,
    pub text: Text,
    /// Empty when there is a problem.
    pub listing: Listing,
    pub problem: Option<Message>,
    packages: HashMap<String, Vec<usize>>,
    shared: HashMap<String, usize>,
    projects: HashMap<ProjectId, usize>,
    /// Names for which this file brings a stand-in or an override.
    stand_ins: HashSet<String>,
}

impl File {
    fn new(path: &str, format: &'static Format, text: Text) -> Self {
        let parsed = match text.lacks_line_feeds() {
            true => Err(Skip::CarriageReturns.message()),
            false => (format.parse)(Source(&text)),
        };
        let (listing, problem) = match parsed {
            Ok(listing) => (listing, None),
            Err(problem) => (Listing::default(), Some(problem)),
        };
        let normalize = |name: &str| format.ecosystem.normalize(name);
        let with_role =
            |role| listing.requirements.iter().zip(0..).filter(move |(own, _)| own.role == role);
        let overridden = with_role(Role::Override).map(|(own, _)| &own.name);
        Self {
            path: path.to_owned(),
            packages: by_name(&listing.packages, normalize),
            shared: with_role(Role::Shared).map(|(own, at)| (own.key.clone(), at)).collect(),
            projects: listing.projects.iter().map(|project| project.id.clone()).zip(0..).collect(),
            stand_ins: overridden.chain(&listing.provided).map(|name| normalize(name)).collect(),
            format,
            text,
            listing,
            problem,
        }
    }

    pub fn folder(&self) -> &str {
        paths::folder(&self.path)
    }

    pub fn positions(&self, name: &str) -> &[usize] {
        self.packages.get(&self.format.ecosystem.normalize(name)).map_or(&[], Vec::as_slice)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Package> + use<'_> {
        self.positions(name).iter().map(|&position| &self.listing.packages[position])
    }

    pub fn shared(&self, key: &str) -> Option<&Requirement> {
        self.shared.get(key).map(|&position| &self.listing.requirements[position])
    }

    pub fn has_stand_in(&self, name: &str) -> bool {
        self.stand_ins.contains(&self.format.ecosystem.normalize(name))
    }

    /// The position of the lock file's record of this manifest.
    pub fn project_of(&self, manifest: &Self) -> Option<usize> {
        let by_folder = ProjectId::folder(paths::below(self.folder(), manifest.folder()));
        let by_name = manifest.listing.name.clone().map(ProjectId::Name);
        by_name.into_iter().chain([by_folder]).find_map(|id| self.projects.get(&id).copied())
    }
}

pub struct Shelf<'a> {
    read: &'a dyn Fn(&str) -> Option<Text>,
    files: RefCell<HashMap<String, Option<Rc<File>>>>,
}

impl<'a> Shelf<'a> {
    pub fn new(read: &'a dyn Fn(&str) -> Option<Text>) -> Self {
        Self { read, files: RefCell::default() }
    }

    pub fn get(&self, path: &str) -> Option<Rc<File>> {
        self.get_as(path, Format::of(path)?)
    }

    pub fn get_as(&self, path: &str, format: &'static Format) -> Option<Rc<File>> {
        let parse = || Some(Rc::new(File::new(path, format, (self.read)(path)?)));
        self.files.borrow_mut().entry(path.to_owned()).or_insert_with(parse).clone()
    }

    /// The manifest itself and those that it may inherit from, the nearest first.
    pub fn family(&self, manifest: &Rc<File>) -> Vec<Rc<File>> {
        const MOST_PARENTS: usize = 16;
        let parent = |child: &Rc<File>| {
            let (name, way) = child.listing.parent.as_ref()?;
            let parent = self.get(&paths::join(child.folder(), way))?;
            (parent.listing.name.as_ref() == Some(name)).then_some(parent)
        };
        let names =
            if let Kind::Manifest { family, .. } = manifest.format.kind { family } else { &[] };
        let above = paths::folders(&manifest.path).flat_map(|folder| self.all_in(folder, names));
        let parents = std::iter::successors(Some(manifest.clone()), parent).take(MOST_PARENTS);
        parents.chain(above.filter(|file| file.path != manifest.path)).collect()
    }

    /// Those in the manifest's own folder, or else those of its workspace.
    pub fn locks(&self, manifest: &File, family: &[Rc<File>]) -> Vec<Rc<File>> {
        let Kind::Manifest { locks: names, .. } = manifest.format.kind else { return Vec::new() };
        let serving = |folder: &str| {
            let way = paths::below(folder, manifest.folder());
            let is_member = way.is_empty()
                || family
                    .iter()
                    .any(|root| root.folder() == folder && root.listing.members.contains(way));
            let mut locks = self.all_in(folder, names);
            locks.retain(|lock| is_member || lock.project_of(manifest).is_some());
            locks
        };
        let nearest = paths::folders(&manifest.path).map(serving).find(|locks| !locks.is_empty());
        nearest.into_iter().flatten().filter(|lock| lock.problem.is_none()).collect()
    }

    /// The manifests that a lock file knows to be its own.
    pub fn manifests(&self, lock: &File) -> Vec<Rc<File>> {
        let members = lock.listing.projects.iter().filter_map(|project| match &project.id {
            ProjectId::Folder(way) if !way.is_empty() => Some(paths::join(lock.folder(), way)),
            _ => None,
        });
        let names: Vec<_> = lock.format.manifest_names().collect();
        members
            .chain([lock.folder().to_owned()])
            .flat_map(|folder| self.all_in(&folder, &names))
            .collect()
    }

    fn all_in(&self, folder: &str, names: &[&str]) -> Vec<Rc<File>> {
        names.iter().filter_map(|name| self.get(&paths::join(folder, name))).collect()
    }
}
