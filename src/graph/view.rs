//! Reading one state of a repository: from the store, and from Git for blobs that it lacks.
//!
//! So a cold index gives the same answers as a warm one. It only has to search the text of the
//! files that it lacks, and parse those that mention a name; that work has a budget.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;
use std::rc::Rc;

use anyhow::Result;

use super::blob::{Outcome, Reading, Record};
use super::facts::{Definition, Facts};
use super::files::{File, Files, Origin};
use super::store::{Depth, Store};
use crate::change::Text;
use crate::git::Repo;
use crate::syntax::Language;
use crate::words::before_mentions;

/// About a second of each, in bytes.
const READING_BUDGET: usize = 48 << 20;
pub const PARSING_BUDGET: usize = 4 << 20;
const SEARCHING_BUDGET: usize = 2 << 30;
/// Asking Git for a file costs as much as reading this many bytes.
const COST_OF_A_FILE: usize = 4 << 10;

/// One file and its facts.
pub struct Unit {
    pub path: String,
    pub language: Option<Language>,
    pub facts: Rc<Facts>,
}

#[derive(Clone)]
pub struct Symbol {
    pub unit: Rc<Unit>,
    pub index: usize,
}

impl Deref for Symbol {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.unit.facts.definitions[self.index]
    }
}

impl PartialEq for Symbol {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.unit.path == other.unit.path
    }
}

impl Unit {
    pub fn symbols(self: &Rc<Self>, wanted: impl Fn(&Definition) -> bool) -> Vec<Symbol> {
        let definitions = self.facts.definitions.iter().enumerate();
        definitions
            .filter(|(_, it)| wanted(it))
            .map(|(index, _)| Symbol { unit: self.clone(), index })
            .collect()
    }

    pub fn named(self: &Rc<Self>, name: &str, wanted: impl Fn(&Definition) -> bool) -> Vec<Symbol> {
        let indices = self.facts.named(name).iter().copied();
        let indices = indices.filter(|index| wanted(&self.facts.definitions[*index]));
        indices.map(|index| Symbol { unit: self.clone(), index }).collect()
    }

    pub fn is(&self, language: Language) -> bool {
        self.language == Some(language)
    }

    /// Whether code in that language can name what this file defines.
    pub fn is_akin(&self, other: Option<Language>) -> bool {
        family(self.language) == family(other)
    }
}

fn family(language: Option<Language>) -> Option<Language> {
    language.map(|language| match language {
        Language::TypeScript => Language::JavaScript,
        Language::Kotlin => Language::Java,
        Language::Cpp => Language::C,
        other => other,
    })
}

/// The blobs of one repository, for all the states that are looked at.
pub struct Blobs<'a> {
    store: &'a Store,
    depth: Depth,
    repo: &'a Repo,
    facts: RefCell<HashMap<String, Rc<Facts>>>,
    texts: RefCell<HashMap<String, Result<Rc<Text>, Outcome>>>,
    parsed: RefCell<Vec<Record>>,
    /// By key, with their paths.
    searched: RefCell<HashMap<String, (String, Text)>>,
    budgets: [Cell<usize>; 3],
    /// What could not be read: files past a limit, and whether the budget ran out.
    unread: RefCell<BTreeSet<String>>,
    is_spent: Cell<bool>,
    failure: RefCell<Option<anyhow::Error>>,
}

/// What reading has led to, besides its answers.
pub struct Aftermath {
    pub parsed: Vec<Record>,
    /// The files that were searched because the store lacks them, and still not parsed. By key.
    pub searched: HashMap<String, (String, Text)>,
    pub unread: BTreeSet<String>,
    pub is_spent: bool,
    pub failure: Option<anyhow::Error>,
}

#[derive(Clone, Copy)]
enum Work {
    Reading,
    Parsing,
    Searching,
}

impl<'a> Blobs<'a> {
    pub fn new(repo: &'a Repo, store: &'a Store, depth: Depth) -> Rc<Self> {
        Rc::new(Self {
            store,
            depth,
            repo,
            facts: RefCell::default(),
            texts: RefCell::default(),
            parsed: RefCell::default(),
            searched: RefCell::default(),
            budgets: [READING_BUDGET, PARSING_BUDGET, SEARCHING_BUDGET].map(Cell::new),
            unread: RefCell::default(),
            is_spent: Cell::new(false),
            failure: RefCell::default(),
        })
    }

    /// Facts that the caller has at hand.
    pub fn know(&self, file: &File, facts: Rc<Facts>) {
        self.facts.borrow_mut().insert(file.key.clone(), facts);
    }

    pub fn aftermath(&self) -> Aftermath {
        let (parsed, mut searched) = (self.parsed.take(), self.searched.take());
        parsed.iter().for_each(|record| drop(searched.remove(&record.key)));
        Aftermath {
            parsed,
            searched,
            unread: self.unread.take(),
            is_spent: self.is_spent.get(),
            failure: self.failure.take(),
        }
    }

    /// Resolving goes on with less, and whoever asked learns of the failure afterwards.
    fn checked<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.failure.borrow_mut().get_or_insert(error).to_string()).ok()
    }

    fn can(&self, work: Work) -> bool {
        let has_budget = self.budgets[work as usize].get() > 0;
        self.is_spent.set(self.is_spent.get() || !has_budget);
        has_budget
    }

    fn spend(&self, work: Work, bytes: usize) {
        self.budgets[work as usize].update(|left| left.saturating_sub(bytes));
    }

    fn text(&self, path: &str, file: &File) -> Option<Result<Rc<Text>, Outcome>> {
        if let Some(known) = self.texts.borrow().get(&file.key) {
            return Some(known.clone());
        }
        if !self.can(Work::Reading) {
            return None;
        }
        let text = self.checked(file.text(self.repo))?.map(Rc::new);
        self.spend(
            Work::Reading,
            COST_OF_A_FILE + text.as_ref().map_or(0, |text| text.as_str().len()),
        );
        text.as_ref().err().into_iter().for_each(|why| self.note(path, file, *why));
        self.texts.borrow_mut().insert(file.key.clone(), text.clone());
        Some(text)
    }

    fn note(&self, path: &str, file: &File, outcome: Outcome) {
        if outcome.is_gap() && file.language.is_some() {
            self.unread.borrow_mut().insert(path.to_owned());
        }
    }

    fn facts(&self, path: &str, file: &File) -> Option<Rc<Facts>> {
        if let Some(known) = self.facts.borrow().get(&file.key) {
            return Some(known.clone());
        }
        let (outcome, facts) = self
            .checked(self.store.facts(&file.key, self.depth))
            .flatten()
            .or_else(|| self.parse(path, file))?;
        self.note(path, file, outcome);
        let facts = Rc::new(facts);
        self.know(file, facts.clone());
        Some(facts)
    }

    fn parse(&self, path: &str, file: &File) -> Option<(Outcome, Facts)> {
        let reading = match self.text(path, file)? {
            Ok(text) => {
                self.can(Work::Parsing).then(|| self.spend(Work::Parsing, text.as_str().len()))?;
                Reading::of(path, &text)
            }
            Err(why) => Reading::unread(why),
        };
        self.parsed.borrow_mut().push(Record::new(&file.key, &reading));
        Some((reading.outcome, reading.facts))
    }
}

pub struct View<'a> {
    pub files: &'a Files,
    blobs: Rc<Blobs<'a>>,
}

/// Which files a look-up is after.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    AtAll,
    Defining,
    DefiningType,
}

impl<'a> View<'a> {
    pub fn new(files: &'a Files, blobs: Rc<Blobs<'a>>) -> Self {
        Self { files, blobs }
    }

    /// A file that is not read has no facts but that it may define anything.
    pub fn unit(&self, path: &str) -> Option<Rc<Unit>> {
        let file = self.files.get(path)?;
        let facts = file.is_read().then(|| self.blobs.facts(path, file)).flatten();
        let facts = facts.unwrap_or_else(|| Rc::new(Facts { is_open: true, ..Facts::default() }));
        let is_script = file.language.is_none() && !crate::paths::file_name(path).contains('.');
        let language = facts
            .is_cpp
            .then_some(Language::Cpp)
            .or(file.language)
            .or_else(|| Language::of_file(path, is_script.then(|| self.text(path))??.as_str()));
        Some(Rc::new(Unit { path: path.to_owned(), language, facts }))
    }

    /// Whether all that was asked for so far could be read.
    pub fn is_whole(&self) -> bool {
        !self.is_spent() && self.blobs.unread.borrow().is_empty()
    }

    /// From here on a search may miss what is there.
    pub fn is_spent(&self) -> bool {
        self.blobs.is_spent.get()
    }

    pub fn text(&self, path: &str) -> Option<Rc<Text>> {
        self.blobs.text(path, self.files.get(path).filter(|file| file.is_read())?)?.ok()
    }

    /// The files that may name this, in the order of their paths, among those that `is_wanted`.
    pub fn naming(
        &self,
        name: &str,
        naming: Naming,
        is_wanted: impl Fn(&str, &File) -> bool,
    ) -> Vec<&'a str> {
        let blobs = &self.blobs;
        let Some(stored) = blobs.checked(self.files.stored(blobs.store)) else { return Vec::new() };
        let is_wanted =
            |path: &&String| self.files.get(path).is_some_and(|file| is_wanted(path, file));
        let ids =
            blobs.checked(blobs.store.naming(name, naming != Naming::AtAll)).unwrap_or_default();
        let known = ids.iter().filter_map(|id| stored.paths.get(id)).flatten().filter(is_wanted);
        let lacking = stored
            .lacking
            .iter()
            .filter(is_wanted)
            .filter(|path| self.may_name(path, name, naming));
        let mut paths: Vec<_> = known.chain(lacking).map(String::as_str).collect();
        paths.sort_unstable();
        paths
    }

    fn may_name(&self, path: &str, name: &str, naming: Naming) -> bool {
        const DECLARING: &[&str] = &[
            "class",
            "struct",
            "enum",
            "interface",
            "trait",
            "impl",
            "record",
            "object",
            "protocol",
            "extension",
            "module",
            "namespace",
            "func (",
            "type",
        ];
        let Some(text) = self.text(path).filter(|_| self.blobs.can(Work::Searching)) else {
            return false;
        };
        if let Some(file) = self.files.get(path).filter(|it| matches!(it.origin, Origin::Blob(_))) {
            let mut searched = self.blobs.searched.borrow_mut();
            searched
                .entry(file.key.clone())
                .or_insert_with(|| (path.to_owned(), Text::clone(&text)));
        }
        let text = text.as_str();
        self.blobs.spend(Work::Searching, text.len());
        let declares = |before: &str| {
            let near = &before[before.ceil_char_boundary(before.len().saturating_sub(200))..];
            near.rsplit('\n')
                .next()
                .is_some_and(|it| DECLARING.iter().any(|word| it.contains(word)))
        };
        before_mentions(text, name).any(|before| naming != Naming::DefiningType || declares(before))
    }

    /// The definitions with this name in the files that `is_wanted`.
    pub fn defining(
        &self,
        name: &str,
        naming: Naming,
        is_wanted: impl Fn(&str, &File) -> bool,
    ) -> Vec<Symbol> {
        let units =
            self.naming(name, naming, is_wanted).into_iter().filter_map(|path| self.unit(path));
        units.flat_map(|unit| unit.named(name, |_| true)).collect()
    }
}
