//! Calls and imports that the change adds, and that do not fit what they name.

use std::collections::HashSet;
use std::rc::Rc;

use super::fit::{Fit, Misfit, fit};
use super::{Check, Place, is_stand_in};
use crate::checks::{is_published, is_test_path};
use crate::finding::{Message, Side};
use crate::graph::BROKEN_CALLER;
use crate::graph::facts::{Import, Mark, Use, chain};
use crate::graph::resolve::{Certainty, Resolver, Target};
use crate::graph::review::Seen;
use crate::graph::view::{Naming, Symbol, Unit};
use crate::syntax::{Language, is_listed};

/// Of files, and of the calls in each.
const MOST_COMPARED: usize = 24;

impl Check<'_, '_> {
    pub(super) fn new_uses(&self, reported: &HashSet<Place>, seen: &mut Seen) {
        for changed in self.sides.changed.iter().filter(|it| !is_sample(&it.file.path)) {
            let (file, Some(unit)) = (changed.file, &changed.new) else { continue };
            let old = changed.old.iter().map(|it| &it.facts);
            // What was only moved or indented anew is not this change's doing.
            let known_imports: HashSet<_> =
                old.clone().flat_map(|it| &it.imports).map(|it| (&it.module, &it.chain)).collect();
            let known_calls: HashSet<_> = old.flat_map(|it| &it.uses).filter_map(shape).collect();
            let is_new = |line| {
                file.is_changed(Side::New, line) && !reported.contains(&(file.path.clone(), line))
            };
            let imports = unit.facts.imports.iter().filter(|it| {
                !it.is_guarded
                    && is_new(it.line)
                    && !known_imports.contains(&(&it.module, &it.chain))
            });
            let imports =
                imports.filter_map(|it| Some((it.line, unfit_import(&self.after, unit, it)?)));
            let calls = unit.facts.uses.iter().filter(|it| {
                !it.is_guarded && shape(it).is_some_and(|it| !known_calls.contains(&it))
            });
            let calls = calls.filter_map(|it| {
                let line = (it.line..=it.line + it.call.as_ref()?.more_lines)
                    .find(|line| is_new(*line))?;
                let (message, known) = unfit_call(&self.after, unit, it)?;
                let is_sure = !reported.contains(&(file.path.clone(), it.line))
                    && self.other_overloads(unit, it, &known).is_empty()
                    && !self.has_precedent(unit, it, &message);
                is_sure.then_some((line, message))
            });
            let mut said = Vec::new();
            for (line, message) in imports.chain(calls).take_while(|_| self.is_informed()) {
                if !said.contains(&message) {
                    seen.add(&BROKEN_CALLER, file, (Side::New, line), message.clone());
                    said.push(message);
                }
            }
        }
    }

    /// Whether merged code has calls with the same fault. It works, so the resolver has misread it.
    fn has_precedent(&self, user: &Unit, place: &Use, fault: &Message) -> bool {
        let view = &self.sides.before;
        let paths = view.naming(place.name(), Naming::AtAll, |_, it| user.is_akin(it.language));
        let count = |unit: Rc<Unit>| {
            let calls = unit
                .facts
                .uses
                .iter()
                .filter(|it| it.name() == place.name() && it.call.is_some() && !it.is_guarded);
            let faults =
                calls.take(MOST_COMPARED).filter_map(|it| unfit_call(&self.before, &unit, it));
            faults.filter(|(it, _)| it.args.get("name") == fault.args.get("name")).count()
        };
        let units = paths.into_iter().take(MOST_COMPARED).filter_map(|path| view.unit(path));
        units.map(count).sum::<usize>() > 1
    }
}

fn unfit_import(resolver: &Resolver<'_, '_>, unit: &Rc<Unit>, import: &Import) -> Option<Message> {
    let is_missing = matches!(resolver.imported(unit, import), Target::Absent(Certainty::Proven));
    is_missing.then(|| {
        Message::new("graph.not-offered")
            .code("name", chain::last(&import.chain))
            .code("module", &import.module)
    })
}

/// What is wrong, and the definitions that were compared.
fn unfit_call(
    resolver: &Resolver<'_, '_>,
    unit: &Rc<Unit>,
    place: &Use,
) -> Option<(Message, Vec<Symbol>)> {
    let (language, target) = (unit.language?, resolver.used(unit, place));
    if let (Target::Absent(Certainty::Proven), Some((module, name))) =
        (&target, place.chain.rsplit_once('.'))
    {
        let message = Message::new("graph.not-offered").code("name", name);
        return Some((message.code("module", module), Vec::new()));
    }
    let callees = resolver.callees(&target, unit)?;
    let Target::Definitions { symbols, is_partial: false, .. } = &callees else { return None };
    let Fit::No(misfit) = fit(&callees, place.call.as_ref()?, language) else { return None };
    let definition = symbols.first().or(target.as_type())?;
    // PHP ignores extra arguments, and libraries pass them for subclasses or a later version.
    // Tests of JavaScript leave out arguments on purpose.
    let is_lenient = language == Language::JavaScript || definition.unit.is(Language::JavaScript);
    let is_deliberate = language == Language::Php && misfit == Misfit::TooMany
        || is_lenient && is_test_path(&unit.path);
    // A method of the object itself goes before a Kotlin extension, and the object may be implicit.
    let is_extension = language == Language::Kotlin
        && (definition.signature.contains(&format!(".{}(", definition.name))
            || place.name() == place.chain && place.chain.starts_with(char::is_lowercase));
    let is_misread = language == Language::Cpp && definition.unit.facts.is_open;
    // A Ruby class without a constructor often only adds to a foreign one.
    let is_reopened = language == Language::Ruby && symbols.is_empty();
    // A block in a Ruby class's body is often run on another object.
    let is_lent = language == Language::Ruby
        && place.name() == place.chain
        && (place.within.and_then(|it| unit.facts.definitions.get(it as usize)))
            .is_some_and(|it| !it.sort.is_callable());
    // A member's defaults stand in its class, and not where it is defined.
    let lacks_defaults = language == Language::Cpp
        && misfit == Misfit::TooFew
        && symbols.iter().all(|it| it.signature.contains(&format!("::{}(", it.name)));
    if is_deliberate
        || lacks_defaults
        || is_lent
        || is_reopened
        || is_misread
        || is_extension
        || is_stand_in(definition, unit)
        || symbols.iter().any(|it| {
            it.has(Mark::Uncertain) || it.has(Mark::Override) && language != Language::Java
        })
    {
        return None;
    }
    let message = match misfit {
        Misfit::TooFew => Message::new("graph.too-few"),
        Misfit::TooMany => Message::new("graph.too-many"),
        Misfit::UnknownKeyword(keyword) => {
            Message::new("graph.unknown-keyword").code("keyword", keyword)
        }
    };
    let name = target.symbols().first().unwrap_or(definition).title();
    let place = format!("{}:{}", definition.unit.path, definition.line);
    Some((message.code("name", name).code("place", place), [target.symbols(), symbols].concat()))
}

/// Code that tests read as data is often wrong on purpose, and a manual's is seldom run.
fn is_sample(path: &str) -> bool {
    let folders = "data testdata test_data fixtures __fixtures__";
    is_test_path(path) && path.split('/').any(|it| is_listed(it, folders)) || is_published(path)
}

fn shape(place: &Use) -> Option<(&str, usize, &[String])> {
    place.call.as_ref().map(|call| (&*place.chain, call.positional, &call.keywords[..]))
}
