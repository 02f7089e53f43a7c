//! Calls and imports that the change adds, and that do not fit what they name.

use std::collections::HashSet;
use std::rc::Rc;

use super::fit::{Fit, Misfit, fit};
use super::{Check, Place, is_stand_in};
use crate::checks::is_test_path;
use crate::finding::{Message, Side};
use crate::graph::BROKEN_CALLER;
use crate::graph::facts::{Import, Mark, Use, chain};
use crate::graph::resolve::{Certainty, Target};
use crate::graph::review::Seen;
use crate::graph::view::Unit;
use crate::syntax::{Language, is_listed};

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
            let imports = imports.filter_map(|it| Some((it.line, self.unfit_import(unit, it)?)));
            let calls = unit.facts.uses.iter().filter(|it| {
                !it.is_guarded && shape(it).is_some_and(|it| !known_calls.contains(&it))
            });
            let calls = calls.filter_map(|it| {
                let line = (it.line..=it.line + it.call.as_ref()?.more_lines)
                    .find(|line| is_new(*line))?;
                Some((
                    line,
                    self.unfit_call(unit, it)
                        .filter(|_| !reported.contains(&(file.path.clone(), it.line)))?,
                ))
            });
            for (line, message) in imports.chain(calls) {
                seen.add(&BROKEN_CALLER, file, (Side::New, line), message);
            }
        }
    }

    fn unfit_import(&self, unit: &Rc<Unit>, import: &Import) -> Option<Message> {
        let is_missing =
            matches!(self.after.imported(unit, import), Target::Absent(Certainty::Proven));
        is_missing.then(|| {
            Message::new("graph.not-offered")
                .code("name", chain::last(&import.chain))
                .code("module", &import.module)
        })
    }

    fn unfit_call(&self, unit: &Rc<Unit>, place: &Use) -> Option<Message> {
        let (language, target) = (unit.language?, self.after.used(unit, place));
        if let (Target::Absent(Certainty::Proven), Some((module, name))) =
            (&target, place.chain.rsplit_once('.'))
        {
            return Some(
                Message::new("graph.not-offered").code("name", name).code("module", module),
            );
        }
        let callees = self.after.callees(&target, unit)?;
        let Target::Definitions { symbols, is_partial: false, .. } = &callees else { return None };
        let Fit::No(misfit) = fit(&callees, place.call.as_ref()?, language) else { return None };
        let definition = symbols.first().or(target.as_type())?;
        // PHP ignores extra arguments, and libraries pass them for subclasses or a later version.
        // Tests of JavaScript leave out arguments on purpose.
        let is_lenient =
            language == Language::JavaScript || definition.unit.is(Language::JavaScript);
        let is_deliberate = language == Language::Php && misfit == Misfit::TooMany
            || is_lenient && is_test_path(&unit.path);
        // A method of the object itself goes before a Kotlin extension, and the object may be implicit.
        let is_extension = language == Language::Kotlin
            && (definition.signature.contains(&format!(".{}(", definition.name))
                || place.name() == place.chain && place.chain.starts_with(char::is_lowercase));
        if is_deliberate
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
        Some(
            message
                .code("name", name)
                .code("place", format!("{}:{}", definition.unit.path, definition.line)),
        )
    }
}

/// Code that tests read as data is often wrong on purpose.
fn is_sample(path: &str) -> bool {
    let folders = "data testdata test_data fixtures __fixtures__";
    is_test_path(path) && path.split('/').any(|it| is_listed(it, folders))
}

fn shape(place: &Use) -> Option<(&str, usize, &[String])> {
    place.call.as_ref().map(|call| (&*place.chain, call.positional, &call.keywords[..]))
}
