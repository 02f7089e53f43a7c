//! What a change takes away or reshapes, and so may break.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use crate::change::is_documentation;
use crate::checks::is_test_path;
use crate::finding::Side;
use crate::graph::extract::identifiers;
use crate::graph::facts::{Definition, EXPORTS, Facts, Mark, Sort, chain};
use crate::graph::sides::{Changed, Sides};
use crate::paths;
use crate::syntax::{Language, is_listed};
use crate::words::{mentions, words};

pub struct Suspect<'s> {
    pub changed: &'s Changed<'s>,
    /// The word by which other code names it.
    pub name: String,
    /// As it was; none for an import that others may rely on, and for the module itself.
    pub old: Option<&'s Definition>,
    pub line: u32,
    pub is_module: bool,
    /// As it is now, if only its parameters changed.
    pub reshaped: Option<&'s Definition>,
    /// What seems to have taken its place under another name.
    pub successor: Option<&'s Definition>,
    is_written_anew: OnceCell<bool>,
}

type ByName<'f> = HashMap<(&'f str, &'f str), Vec<&'f Definition>>;

fn by_name(facts: Option<&Facts>) -> ByName<'_> {
    let mut by_name = ByName::new();
    for definition in
        facts.iter().flat_map(|it| &it.definitions).filter(|it| it.sort != Sort::Extension)
    {
        by_name.entry((&definition.owner, &definition.name)).or_default().push(definition);
    }
    by_name
}

fn same_shape(a: &Definition, b: &Definition) -> bool {
    // In JavaScript the body decides which parameters count as required.
    let [names, others] = [a, b].map(|it| it.parameters.iter().flatten().map(|it| &it.name));
    a.sort == b.sort
        && (a.parameters == b.parameters || a.signature == b.signature && names.eq(others))
        && a.has(Mark::Receiver) == b.has(Mark::Receiver)
}

pub fn suspects<'s>(sides: &'s Sides<'_>) -> Vec<Suspect<'s>> {
    sides.changed.iter().flat_map(in_file).collect()
}

fn in_file<'s>(changed: &'s Changed<'s>) -> Vec<Suspect<'s>> {
    let Some(unit) = changed.old.as_deref().filter(|it| it.language.is_some()) else {
        return Vec::new();
    };
    let facts = changed.new.as_ref().map(|it| &*it.facts);
    // What a grammar cannot read takes the definitions around it along. Nothing sees into a build script.
    let is_damaged =
        unit.language.is_some_and(|it| it.traits().overloads) && facts.is_some_and(|it| it.is_open);
    if is_damaged || unit.path.ends_with(".kts") {
        return Vec::new();
    }
    let (old, new) = (by_name(Some(&unit.facts)), by_name(facts));
    let has_moved = changed
        .new
        .as_ref()
        .is_none_or(|it| it.path != unit.path || it.facts.package != unit.facts.package);
    let suspect = |name: &str, line| Suspect {
        changed,
        name: name.to_owned(),
        old: None,
        line,
        is_module: false,
        reshaped: None,
        successor: None,
        is_written_anew: OnceCell::new(),
    };
    let added: Vec<_> = facts
        .iter()
        .flat_map(|it| &it.definitions)
        .filter(|it| !old.contains_key(&(&*it.owner, &*it.name)))
        .collect();
    let mut suspects = Vec::new();
    for definition in unit.facts.definitions.iter().filter(|it| it.sort != Sort::Extension) {
        let key = (&*definition.owner, &*definition.name);
        let (was, is) = (&old[&key], new.get(&key).map_or(&[][..], Vec::as_slice));
        let is_constructed =
            |it: &&&Definition| it.sort == Sort::Constructor && it.owner == definition.full_name();
        let first_constructor = definition
            .sort
            .has_members()
            .then(|| added.iter().find(is_constructed).copied())
            .flatten();
        let is_kept = is.iter().any(|it| same_shape(it, definition))
            && !(has_moved && definition.owner.is_empty());
        if is_kept && first_constructor.is_none() {
            continue;
        }
        let name = match definition.sort {
            Sort::Constructor => chain::last(&definition.owner),
            _ if definition.owner == EXPORTS && definition.name == "default" => {
                module_name(&unit.path)
            }
            _ => &definition.name,
        };
        let reshaped = is.iter().copied().find(|it| !was.iter().any(|was| same_shape(it, was)));
        let hunk = changed.file.hunk_at(Side::Old, definition.line);
        let takes_place = |it: &&Definition| {
            it.owner == definition.owner
                && it.sort == definition.sort
                && hunk.is_some_and(|hunk| hunk.new.contains(&it.line))
                && (it.parameters == definition.parameters
                    && it.parameters.as_ref().is_some_and(|it| !it.is_empty())
                    || hunk.is_some_and(|hunk| hunk.old.len() == 1 && hunk.new.len() == 1))
        };
        let successor =
            is.is_empty().then(|| added.iter().take(1000).copied().find(takes_place)).flatten();
        suspects.push(Suspect {
            old: Some(definition),
            reshaped: reshaped.or(first_constructor),
            successor,
            ..suspect(name, definition.line)
        });
    }
    let passes_on = |owner: &str| {
        owner == EXPORTS || matches!(unit.language, Some(Language::Python | Language::Rust))
    };
    let imports: HashSet<_> = facts.iter().flat_map(|it| &it.imports).map(|it| &it.name).collect();
    let dropped =
        unit.facts.imports.iter().filter(|it| passes_on(&it.owner) && !imports.contains(&it.name));
    let is_public = |line| {
        !unit.is(Language::Rust)
            || (1..=line)
                .rev()
                .map(|it| changed.file.old.line(it))
                .find(|it| it.contains("use "))
                .is_some_and(|it| it.contains("pub"))
    };
    suspects.extend(
        dropped
            .filter(|it| it.name.len() > 1 && is_public(it.line))
            .map(|it| suspect(&it.name, it.line)),
    );
    if has_moved {
        suspects.push(Suspect { is_module: true, ..suspect(module_name(&unit.path), 1) });
    }
    suspects
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with(['#', '/', '*']) && !line.starts_with("#define")
}

/// The word in every import of this file.
pub fn module_name(path: &str) -> &str {
    match paths::stem(path) {
        "index" | "__init__" | "mod" => paths::file_name(paths::folder(path)),
        stem => stem,
    }
}

impl Suspect<'_> {
    pub fn path(&self) -> &str {
        self.changed.old.as_ref().map_or("", |unit| &unit.path)
    }

    pub fn title(&self) -> String {
        match self.old {
            _ if self.is_module => self.path().to_owned(),
            Some(old) if old.sort != Sort::Constructor && old.name != "default" => old.title(),
            _ => self.name.clone(),
        }
    }

    /// The changed line that is nearest to it. A file that is only moved has none.
    pub fn anchor(&self) -> Option<(Side, u32)> {
        let file = self.changed.file;
        let within = |side, first: u32, last: u32| {
            (first..=last).find(|line| file.is_changed(side, *line)).map(|line| (side, line))
        };
        let now = self.reshaped.or(self.successor).and_then(|it| {
            within(Side::New, it.line, it.last_line.min(it.line + self.signature_lines(it)))
        });
        let then = || within(Side::Old, self.line, self.old.map_or(self.line, |it| it.last_line));
        let anywhere = |side| file.changed_lines(side).next().map(|line| (side, line));
        now.or_else(then).or_else(|| anywhere(Side::New)).or_else(|| anywhere(Side::Old))
    }

    fn signature_lines(&self, definition: &Definition) -> u32 {
        let count = definition.parameters.as_ref().map_or(0, Vec::len) as u32;
        if definition.sort.has_members() { u32::MAX / 2 } else { count + 1 }
    }

    /// Whether an added line has the name in a form that was not understood, such as a macro that
    /// now defines it, or a string by which it is looked up at run time.
    pub fn may_live_on(&self, sides: &Sides<'_>) -> bool {
        let quoted = ['"', '\''].map(|quote| format!("{quote}{}{quote}", self.name));
        sides.changed.iter().any(|changed| {
            let (file, Some(new)) =
                (changed.file, changed.new.as_ref().filter(|it| it.facts.is_open))
            else {
                return false;
            };
            let is_understood = |line: u32| {
                new.facts.definitions.iter().any(|it| it.line == line && it.name == self.name)
                    || new.facts.uses.iter().any(|it| it.line == line && it.name() == self.name)
            };
            let is_own = file.path == self.changed.file.path && self.successor.is_none();
            let is_code = |text: &str| !is_comment(text) && identifiers(text).count() < 8;
            file.changed_lines(Side::New).any(|line| {
                let text = file.new.line(line);
                let is_unexplained = || is_own && is_code(text) && !is_understood(line);
                mentions(text, &self.name)
                    && (quoted.iter().any(|it| text.contains(it)) || is_unexplained())
            })
        })
    }

    /// Whether an added line has the name, and not as a mere use: it may only have moved.
    pub fn is_written_anew(&self, sides: &Sides<'_>) -> bool {
        let writes = |Changed { file, new, .. }: &Changed<'_>| {
            let language = self.changed.old.as_ref().and_then(|it| it.language);
            let Some(new) = new.as_ref().filter(|it| it.is_akin(language)) else { return false };
            let is_own = file.path == self.changed.file.path;
            let replaced = file.hunk_at(Side::Old, self.line).filter(|_| is_own);
            // Near an error, and in C, a parser may take a definition for a use.
            let is_use = |line: u32| {
                let is_doubtful = new.facts.is_open || language.is_some_and(Language::is_c);
                let defines = |at: &usize| new.facts.definitions[*at].line == line;
                let may_define = new.facts.named(&self.name).iter().any(defines)
                    || is_doubtful && replaced.is_some_and(|it| it.new.contains(&line));
                !may_define
                    && (new.facts.uses.iter().any(|it| it.line == line && it.name() == self.name)
                        || new.facts.imports.iter().any(|it| it.line == line))
            };
            file.changed_lines(Side::New).any(|line| {
                let text = file.new.line(line);
                mentions(text, &self.name) && !is_comment(text) && !is_use(line)
            })
        };
        *self.is_written_anew.get_or_init(|| sides.changed.iter().any(writes))
    }

    /// Whether the name may mean something still: its line stands where the parser gave up, it hid a
    /// base of the same name, its type now stands for another, or any included page can set it.
    pub fn may_be_supplied(&self) -> bool {
        let Some(old) = self.old else { return false };
        let is_unread =
            self.changed.new.as_ref().is_some_and(|it| it.facts.is_open && it.path == self.path())
                && !self.changed.file.is_changed(Side::Old, old.line);
        let hid_base = old.bases.iter().any(|base| base.split('.').any(|it| it == old.name));
        let is_second_name =
            |it: &Definition| it.full_name() == old.owner && !it.sort.has_members();
        let is_aliased =
            self.changed.new.iter().flat_map(|it| &it.facts.definitions).any(is_second_name);
        // In C++, an error also costs the namespace in which a name stands.
        let is_misread = self
            .changed
            .old
            .as_ref()
            .is_some_and(|it| it.is(Language::Cpp) && it.facts.is_open && old.owner.is_empty());
        // A PHP test puts its own `mkdir` in front of the built-in one.
        let hid_builtin = self.changed.old.as_ref().is_some_and(|it| {
            it.is(Language::Php) && !it.facts.package.is_empty() && is_test_path(&it.path)
        }) && old.owner.is_empty()
            && old.sort == Sort::Function;
        is_unread
            || hid_builtin
            || is_misread
            || hid_base
            || is_aliased
            || old.owner.is_empty() && old.name.starts_with('$')
    }

    /// Whether it is of a sort that projects define only to patch or stand in for a foreign one.
    pub fn may_be_patch(&self) -> bool {
        let (Some(old), Some(unit)) = (self.old, &self.changed.old) else { return false };
        let is_for_a_platform = paths::folders(&unit.path).any(|it| {
            is_listed(paths::file_name(it), "compat port portable polyfill polyfills shim shims")
        });
        is_for_a_platform
            || unit.language.is_some_and(Language::is_c)
                && !old.sort.is_callable()
                && !old.name.contains(char::is_uppercase)
            || unit.is(Language::Ruby) && old.sort == Sort::Module
    }

    /// Whether nothing foreign is likely to have a function of its name: the name is long, its
    /// body handed nothing on under that name, and no added line has it.
    pub fn is_distinctive(&self, sides: &Sides<'_>) -> bool {
        let Some(old) = self.old.filter(|it| it.sort == Sort::Function) else { return false };
        let mut uses = self.changed.old.iter().flat_map(|it| &it.facts.uses);
        let hands_on = uses.any(|it| it.name() == self.name && old.lines().contains(&it.line))
            || old.lines().any(|line| mentions(self.changed.file.old.line(line), "super"));
        let is_added = |Changed { file, .. }: &Changed<'_>| {
            !is_documentation(&file.path)
                && file
                    .changed_lines(Side::New)
                    .any(|line| mentions(file.new.line(line), &self.name))
        };
        words(&self.name).count() + usize::from(old.owner.is_empty()) > 2
            && !hands_on
            && !sides.changed.iter().any(is_added)
    }

    /// Whether the author treats the name as gone: it has a successor, or some of its uses were
    /// removed and none of the same form added.
    pub fn is_abandoned(&self, sides: &Sides<'_>) -> bool {
        let chains = |side| {
            let mut chains = HashSet::new();
            for changed in &sides.changed {
                let is_own = side == Side::Old && changed.file.path == self.changed.file.path;
                let is_inside =
                    |line| is_own && self.old.is_some_and(|it| it.lines().contains(&line));
                let unit = if side == Side::Old { &changed.old } else { &changed.new };
                let uses =
                    unit.iter().flat_map(|it| &it.facts.uses).filter(|it| it.name() == self.name);
                let edited =
                    uses.filter(|it| changed.file.is_changed(side, it.line) && !is_inside(it.line));
                chains.extend(edited.map(|it| (it.chain.clone(), it.call.is_some())));
            }
            chains
        };
        let removed = chains(Side::Old);
        (self.successor.is_some() || !removed.is_empty()) && removed.is_disjoint(&chains(Side::New))
    }
}
