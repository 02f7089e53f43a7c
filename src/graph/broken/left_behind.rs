//! Uses of what the change removes, renames or gives other parameters.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::fit::{Fit, fit, shifts};
use super::suspects::{Suspect, module_name, suspects};
use super::{Check, Place, is_stand_in, sees_far, written};
use crate::finding::{Message, Side};
use crate::graph::BROKEN_CALLER;
use crate::graph::facts::chain::{self, SUPER, THIS, THIS_TYPE};
use crate::graph::facts::{Arguments, EXPORTS, Import, Mark, Sort, Use};
use crate::graph::resolve::{Certainty, Module, Scope, Target};
use crate::graph::review::{Seen, with_places};
use crate::graph::view::{Naming, Symbol, Unit};
use crate::paths;
use crate::syntax::Language;

/// How constructors are called, besides by the name of their type.
const CONSTRUCTING: &[&str] = &[SUPER, THIS, THIS_TYPE, "new", "__init__", "__construct"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breach {
    Gone,
    Misfit,
    Shifted,
}

/// One file that may use a suspect, on both sides.
struct User {
    old: Rc<Unit>,
    new: Rc<Unit>,
}

struct Search<'c, 's, 'a> {
    check: &'c Check<'s, 'a>,
    suspects: &'c [Suspect<'s>],
    /// By the path that they had.
    by_path: HashMap<&'c str, Vec<usize>>,
}

impl Check<'_, '_> {
    /// Gives the places that it has named.
    pub(super) fn left_behind(&self, seen: &mut Seen) -> HashSet<Place> {
        let suspects = suspects(self.sides);
        let mut search = Search { check: self, suspects: &suspects, by_path: HashMap::new() };
        suspects
            .iter()
            .enumerate()
            .for_each(|(index, it)| search.by_path.entry(it.path()).or_default().push(index));
        let mut found: BTreeMap<(usize, Breach), BTreeSet<Place>> = BTreeMap::new();
        for (path, names) in search.users() {
            let Some(new) = self.sides.after.unit(path) else { continue };
            let old = self
                .sides
                .changed(path)
                .and_then(|it| it.old.clone())
                .unwrap_or_else(|| new.clone());
            for (key, line) in search.breaches(&User { old, new }, &names) {
                found.entry(key).or_default().insert((path.to_owned(), line));
            }
        }
        let reported = found.values().flatten().cloned().collect();
        for ((index, breach), places) in found {
            report(&suspects[index], breach, places, seen);
        }
        reported
    }
}

fn report(suspect: &Suspect<'_>, breach: Breach, places: BTreeSet<Place>, seen: &mut Seen) {
    let key = match (breach, suspect.successor) {
        (Breach::Gone, None) => "graph.removed",
        (Breach::Gone, Some(_)) => "graph.renamed",
        (Breach::Misfit, _) => "graph.reshaped",
        (Breach::Shifted, _) => "graph.shifted",
    };
    let successor = suspect.successor.map(|it| it.name.clone()).unwrap_or_default();
    let message = Message::new(key).code("name", suspect.title()).code("successor", successor);
    let message = with_places(message, written(places));
    match suspect.anchor() {
        Some(anchor) => seen.add(&BROKEN_CALLER, suspect.changed.file, anchor, message),
        None => seen.notes.push(Message { key: "graph.moved".into(), ..message }),
    }
}

impl<'c, 's, 'a> Search<'c, 's, 'a> {
    /// The files that name a suspect, each with the names that it has for one.
    fn users(&self) -> BTreeMap<&'a str, HashSet<String>> {
        let after = &self.check.sides.after;
        let mut users: BTreeMap<&str, HashSet<String>> = BTreeMap::new();
        let mut names = Vec::new();
        for suspect in self.suspects {
            let Some(unit) = &suspect.changed.old else { continue };
            names.push((suspect.name.clone(), unit));
            // A default export goes by any name, but its file is always named.
            let is_default = unit
                .facts
                .definitions
                .iter()
                .any(|it| it.name == "default" && it.gives == suspect.name);
            names.extend(is_default.then(|| (module_name(&unit.path).to_owned(), unit)));
        }
        let mut done = HashSet::new();
        while let Some((name, origin)) = names.pop() {
            if !done.insert((name.clone(), origin.language)) {
                continue;
            }
            let is_near = |path: &str| {
                !origin.is(Language::Go)
                    || name.starts_with(char::is_uppercase)
                    || paths::folder(path) == paths::folder(&origin.path)
            };
            let is_script =
                |path: &str| origin.is(Language::Shell) && !paths::file_name(path).contains('.');
            for path in after.naming(&name, Naming::AtAll, |path, file| {
                origin.is_akin(file.language) && is_near(path) || is_script(path)
            }) {
                let Some(unit) = after.unit(path) else { continue };
                let own = users.entry(path).or_default();
                own.insert(name.clone());
                let is_whole = |it: &Import| {
                    matches!(&*it.chain, "" | "default") && module_name(&it.module) == name
                };
                for import in unit
                    .facts
                    .imports
                    .iter()
                    .filter(|it| chain::last(&it.chain) == name || is_whole(it))
                {
                    own.insert(import.name.clone());
                    let passes_on = import.owner == EXPORTS
                        || unit.is(Language::Rust)
                        || unit.is(Language::Python);
                    names.extend(
                        (passes_on && import.name.len() > 1).then(|| (import.name.clone(), origin)),
                    );
                }
                let aliases = unit.facts.definitions.iter().filter(|it| {
                    it.sort == Sort::Alias && it.gives == name && it.name != "default"
                });
                names.extend(aliases.map(|it| (it.name.clone(), origin)));
            }
        }
        users
    }

    fn breaches(&self, user: &User, names: &HashSet<String>) -> Vec<((usize, Breach), u32)> {
        let facts = &user.new.facts;
        let is_about = |it: &&Import| {
            let parts = it.chain.split('.').chain(it.module.split(['.', '/']));
            !it.is_guarded && parts.chain([&*it.name]).any(|part| names.contains(part))
        };
        let imports = facts.imports.iter().filter(is_about);
        let imports =
            imports.filter_map(|it| Some(((self.broken_import(user, it)?, Breach::Gone), it.line)));
        let is_about = |it: &&Use| {
            !it.is_guarded
                && (names.contains(it.name())
                    || it.call.is_some() && CONSTRUCTING.contains(&it.name()))
        };
        let uses = facts
            .uses
            .iter()
            .filter(is_about)
            .filter_map(|it| Some((self.broken_use(user, it)?, it.line)));
        // There an editor shows a break within one file at once, and the resolver misses much.
        let is_out_of_reach = |((index, _), _): &((usize, Breach), u32)| {
            let changed = self.suspects[*index].changed;
            changed.file.path == user.new.path && sees_far(&user.new)
        };
        imports
            .chain(uses.filter(|it| !is_out_of_reach(it)))
            .take_while(|_| self.check.is_informed())
            .collect()
    }

    fn broken_import(&self, user: &User, import: &Import) -> Option<usize> {
        let Check { before, after, .. } = self.check;
        let now = after.imported(&user.new, import);
        let certainty = match now {
            Target::Absent(certainty) => certainty,
            Target::Module(Module::Namespace(_)) => Certainty::Likely,
            _ => return None,
        };
        let index = match before.imported(&user.old, import) {
            Target::Module(module) => self.module_suspect(&module)?,
            was => self.blamed(was.symbols().first()?, chain::last(&import.chain))?,
        };
        let is_module_gone = self.suspects[index]
            .changed
            .new
            .as_ref()
            .is_none_or(|it| it.path != self.suspects[index].path());
        (is_module_gone || self.is_surely_gone(index, certainty)).then_some(index)
    }

    fn module_suspect(&self, module: &Module) -> Option<usize> {
        let is_it = |path: &str| match module {
            Module::File(unit) => unit.path == path,
            Module::Python(stem) => {
                path.trim_end_matches(".py").trim_end_matches("/__init__") == stem
            }
            Module::Folder(folder) => paths::folder(path) == folder,
            Module::Namespace(_) => false,
        };
        self.suspects.iter().position(|it| it.is_module && is_it(it.path()))
    }

    /// The suspect that is this definition, or else the export or import through which it was reached.
    fn blamed(&self, was: &Symbol, name: &str) -> Option<usize> {
        let is_it = |index: &&usize| {
            self.suspects[**index].old.is_some_and(|old| {
                old.line == was.line && old.name == was.name && old.sort == was.sort
            })
        };
        let own = self
            .by_path
            .get(was.unit.path.as_str())
            .and_then(|indices| indices.iter().find(is_it))
            .copied();
        let is_link = |it: &Suspect<'_>| {
            !it.is_module
                && it.old.map_or(it.name == name, |old| {
                    old.sort == Sort::Alias && (old.name == name || old.gives == was.name)
                })
        };
        own.or_else(|| self.suspects.iter().position(is_link))
    }

    fn is_surely_gone(&self, index: usize, certainty: Certainty) -> bool {
        let suspect = &self.suspects[index];
        let is_doubtful = certainty == Certainty::Possible
            && !suspect.is_distinctive(self.check.sides)
            || suspect.may_be_patch()
            || suspect.old.is_some_and(|it| it.has(Mark::Assigned) || it.has(Mark::Uncertain));
        let is_inherited =
            suspect.old.is_some_and(|it| it.has(Mark::Override)) && suspect.successor.is_none();
        // Setting a field says nothing about who declares it.
        let is_field_of_base = certainty == Certainty::Possible
            && suspect.old.is_some_and(|it| it.has(Mark::Assigned) && !it.owner.is_empty())
            && suspect.successor.is_none();
        !suspect.may_live_on(self.check.sides)
            && !is_field_of_base
            && !suspect.may_be_supplied()
            && !is_inherited
            && (!is_doubtful || suspect.is_abandoned(self.check.sides))
    }

    fn broken_use(&self, user: &User, place: &Use) -> Option<(usize, Breach)> {
        let Check { before, after, .. } = self.check;
        let scope = Scope::of_use(&user.new, place);
        let now = after.chain(&scope, &place.chain, place.call.is_some());
        if place.call.is_none() && !matches!(now, Target::Absent(_)) {
            return None;
        }
        let was = before.chain(
            &Scope { unit: user.old.clone(), ..scope },
            &place.chain,
            place.call.is_some(),
        );
        let guess = || self.check.guess(&user.new, place, self.suspects);
        let (was, now) = match (was, now) {
            (Target::Unknown, Target::Unknown) => guess()?,
            (Target::Absent(_), Target::Absent(_)) if place.name() == place.chain => guess()?,
            (was, Target::Foreign) => (was, self.behind_broken_import(user, place)?),
            both => both,
        };
        if was.symbols().first().is_some_and(|it| is_stand_in(it, &user.new)) {
            return None;
        }
        if let Target::Absent(certainty) = now {
            let index = self.blamed(was.symbols().first()?, place.name())?;
            let lost_import = user.old.facts.imports.iter().any(|it| it.name == place.chain)
                && self.suspects[index].old.is_none();
            let is_new = self
                .check
                .sides
                .changed(&user.new.path)
                .is_some_and(|it| it.file.is_changed(Side::New, place.line));
            let is_sure = self.is_surely_gone(index, certainty)
                && !(is_new && certainty == Certainty::Possible)
                && !self.may_mean_another(user, place, index);
            return (is_sure && !lost_import).then_some((index, Breach::Gone));
        }
        self.broken_call(user, place, place.call.as_ref()?, &was, &now)
    }

    /// Whether the use may reach something of that name by a way that the resolver cannot follow.
    /// An import names its source, and Python and JavaScript see nothing else.
    fn may_mean_another(&self, user: &User, place: &Use, index: usize) -> bool {
        use Language::*;
        let (unit, name) = (&user.new, place.name());
        let way = place.chain.strip_suffix(name).unwrap_or_default().trim_end_matches('.');
        let imported = if way.is_empty() { name } else { way };
        if unit.facts.imports.iter().any(|it| it.name == imported)
            || matches!(unit.language, Some(Python | JavaScript))
        {
            return false;
        }
        let brings_variants =
            |it: &Import| it.name == "*" && chain::last(&it.chain).starts_with(char::is_uppercase);
        if unit.is(Rust) && way.is_empty() && unit.facts.imports.iter().any(brings_variants) {
            return true;
        }
        let is_extension = self.suspects[index].old.is_some_and(|it| it.has(Mark::Receiver));
        let sees_far = (way.is_empty() || is_extension) && sees_far(unit);
        let has_namesake = || {
            let namesakes = self.check.after.namesakes(name, unit);
            let mut namespaces = unit.facts.imports.iter().flat_map(|it| it.chain.split('.'));
            namesakes.iter().any(|it| it.sort != Sort::Constructor)
                || namespaces.any(|it| it == name)
        };
        self.suspects[index].is_written_anew(self.check.sides) || sees_far && has_namesake()
    }

    /// A name whose import is broken is broken too.
    fn behind_broken_import(&self, user: &User, place: &Use) -> Option<Target> {
        let import = user.new.facts.imports.iter().find(|it| it.name == place.chain)?;
        self.broken_import(user, import).map(|_| Target::Absent(Certainty::Likely))
    }

    fn broken_call(
        &self,
        user: &User,
        place: &Use,
        arguments: &Arguments,
        was: &Target,
        now: &Target,
    ) -> Option<(usize, Breach)> {
        let (Check { before, after, sides }, language) = (self.check, user.new.language?);
        let (old, new) = (before.callees(was, &user.old)?, after.callees(now, &user.new)?);
        let fitted = |it: &&Symbol| matches!(fit(&old.only(it), arguments, language), Fit::Yes);
        let callee = old
            .symbols()
            .iter()
            .find(fitted)
            .or(was.as_type().filter(|_| matches!(fit(&old, arguments, language), Fit::Yes)))?;
        let index = self
            .blamed(callee, "")
            .filter(|index| self.suspects[*index].old.is_some_and(|it| it.sort != Sort::Alias))?;
        let is_inherited = callee.has(Mark::Override)
            && matches!(new, Target::Definitions { is_partial: true, .. });
        let is_edited = sides.changed(&user.new.path).is_some_and(|changed| {
            (place.line..=place.line + arguments.more_lines)
                .any(|line| changed.file.is_changed(Side::New, line))
        });
        // Go's `f(g())` passes all that `g` returns, which was one value if `f` took one.
        let took_one = matches!(callee.parameters.as_deref(), Some([it]) if !it.is_optional);
        let may_be_one_value = language == Language::Go && took_one && !is_edited;
        let is_open = arguments.is_open && (!may_be_one_value || self.has_new_results(user, place));
        let has_new_overload = || {
            let known = [now.symbols(), new.symbols()].concat();
            self.check.other_overloads(&user.new, place, &known).iter().any(|it| {
                let changed = sides.changed(&it.unit.path);
                changed.is_some_and(|changed| changed.file.is_changed(Side::New, it.line))
            })
        };
        match fit(&new, &Arguments { is_open, ..arguments.clone() }, language) {
            Fit::No(_) if !is_inherited && !has_new_overload() => Some((index, Breach::Misfit)),
            Fit::Yes if !is_edited && shifts(&old, &new, arguments) => {
                Some((index, Breach::Shifted))
            }
            _ => None,
        }
    }

    /// Whether the change edits the head of another function that is called on the same line.
    fn has_new_results(&self, user: &User, place: &Use) -> bool {
        let is_edited = |name: &str| {
            self.check.sides.changed.iter().any(|changed| {
                let mut namesakes = changed.new.iter().flat_map(|it| it.named(name, |_| true));
                namesakes.any(|it| changed.file.is_changed(Side::New, it.line))
            })
        };
        let mut beside = user.new.facts.uses.iter().filter(|it| it.line == place.line);
        beside.any(|it| it.call.is_some() && it.name() != place.name() && is_edited(it.name()))
    }
}
