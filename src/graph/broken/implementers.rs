//! Types that fulfilled an interface before the change, and do not after it.

use std::collections::{BTreeSet, HashSet};

use super::fit::misfit;
use super::{Check, written};
use crate::finding::{Message, Side};
use crate::graph::BROKEN_CALLER;
use crate::graph::facts::{Arguments, Definition, LOCAL_MARK, Mark, Passing, Sort};
use crate::graph::resolve::{Resolver, Scope, members_of};
use crate::graph::review::{Seen, with_places};
use crate::graph::sides::Changed;
use crate::graph::view::{Naming, Symbol};
use crate::syntax::Language;

fn methods(class: &Symbol) -> Vec<Symbol> {
    let owner = class.full_name();
    class.unit.symbols(|it| it.owner == owner && it.sort == Sort::Function)
}

fn arity(method: &Definition) -> Option<usize> {
    Some(method.parameters.as_ref()?.iter().filter(|it| it.passing == Passing::Position).count())
}

/// Whether `method` can stand in for `demanded`.
fn serves(method: &Symbol, demanded: &Definition) -> bool {
    let (Some(own), Some(count), Some(language)) =
        (&method.parameters, arity(demanded), method.unit.language)
    else {
        return true;
    };
    let required = own.iter().filter(|it| !it.is_optional).count();
    match language {
        Language::JavaScript | Language::TypeScript => {
            required <= demanded.parameters.as_ref().map_or(0, Vec::len)
        }
        Language::Python | Language::Php => misfit(
            own,
            &Arguments {
                positional: count,
                is_open: required > count && own.iter().any(|it| it.passing == Passing::Keyword),
                ..Arguments::default()
            },
            language,
        )
        .is_none(),
        _ => demanded.parameters.as_ref().is_some_and(|it| it.len() == own.len()),
    }
}

/// Whether the type has a body for the method; nothing if a foreign base might.
fn implements(resolver: &Resolver<'_, '_>, class: &Symbol, demanded: &Definition) -> Option<bool> {
    let lineage = resolver.lineage(class);
    let candidates = lineage.parts.iter().flat_map(|part| members_of(part, &demanded.name));
    let is_met = candidates.into_iter().any(|it| !it.has(Mark::Abstract) && serves(&it, demanded));
    let is_open = lineage.is_open && !class.unit.is(Language::Rust)
        || resolver.view.is_spent()
        || class.has(Mark::Uncertain)
        || class.unit.is(Language::Rust) && class.unit.facts.is_open;
    (is_met || !is_open).then_some(is_met)
}

impl Check<'_, '_> {
    pub(super) fn implementers(&self, seen: &mut Seen) {
        for changed in &self.sides.changed {
            let (Some(old), Some(new)) = (&changed.old, &changed.new) else { continue };
            for is in new.symbols(|it| matches!(it.sort, Sort::Interface | Sort::Type)) {
                if let Some(was) =
                    old.named(&is.name, |it| it.owner == is.owner && it.sort == is.sort).first()
                {
                    self.compare_interface(changed, was, &is, seen);
                }
            }
        }
    }

    fn compare_interface(&self, changed: &Changed<'_>, was: &Symbol, is: &Symbol, seen: &mut Seen) {
        let is_edited =
            |side, class: &Symbol| class.lines().any(|line| changed.file.is_changed(side, line));
        if !is_edited(Side::Old, was) && !is_edited(Side::New, is) {
            return;
        }
        let (old, new) = (methods(was), methods(is));
        let is_same = |a: &Symbol, b: &Symbol| {
            a.name == b.name
                && a.parameters.as_ref().map(Vec::len) == b.parameters.as_ref().map(Vec::len)
        };
        let demanded = new.iter().filter(|it| {
            it.has(Mark::Abstract)
                && !old.iter().any(|old| is_same(old, it) && old.has(Mark::Abstract))
        });
        let withdrawn = old
            .iter()
            .filter(|it| !it.has(Mark::Override) && !new.iter().any(|new| is_same(new, it)));
        let (demanded, withdrawn): (Vec<_>, Vec<_>) = (demanded.collect(), withdrawn.collect());
        let marks_overrides = matches!(
            is.unit.language,
            Some(
                Language::Java
                    | Language::Kotlin
                    | Language::CSharp
                    | Language::Swift
                    | Language::Rust
            )
        );
        if demanded.is_empty() && (withdrawn.is_empty() || !marks_overrides) {
            return;
        }
        let implementers = self.implementers_of(was, is);
        let mut named = HashSet::new();
        for method in demanded {
            let lacking = implementers.iter().filter(|it| {
                it.sort != Sort::Interface
                    && !it.has(Mark::Abstract)
                    && implements(&self.after, it, method) == Some(false)
            });
            let places: BTreeSet<_> = lacking
                .map(|it| members_of(it, &method.name).pop().unwrap_or_else(|| it.clone()))
                .map(|it| (it.unit.path.clone(), it.line))
                .collect();
            let anchor = method
                .lines()
                .chain([method.line - 1])
                .find(|line| changed.file.is_changed(Side::New, *line));
            if let Some(line) = anchor.filter(|_| !places.is_empty()) {
                named.extend(places.iter().map(|(path, _)| path.clone()));
                let message = with_places(
                    Message::new("graph.unimplemented").code("name", method.title()),
                    written(places),
                );
                seen.add(&BROKEN_CALLER, changed.file, (Side::New, line), message);
            }
        }
        for method in withdrawn {
            let overrides =
                implementers.iter().filter(|it| !named.contains(&it.unit.path)).flat_map(|class| {
                    let own = members_of(class, &method.name)
                        .into_iter()
                        .filter(|it| class.lines().contains(&it.line));
                    own.filter(|it| {
                        it.has(Mark::Override)
                            && serves(it, method)
                            && self.overrides_nothing(class, it)
                    })
                });
            let places: BTreeSet<_> = overrides.map(|it| (it.unit.path.clone(), it.line)).collect();
            let anchor = method.lines().find(|line| changed.file.is_changed(Side::Old, *line));
            if let Some(line) = anchor.filter(|_| !places.is_empty()) {
                let message = with_places(
                    Message::new("graph.still-overridden").code("name", method.title()),
                    written(places),
                );
                seen.add(&BROKEN_CALLER, changed.file, (Side::Old, line), message);
            }
        }
    }

    fn overrides_nothing(&self, class: &Symbol, method: &Symbol) -> bool {
        let lineage = self.after.lineage(class);
        let mut inherited = lineage
            .parts
            .iter()
            .filter(|it| it.name != class.name)
            .flat_map(|it| members_of(it, &method.name));
        self.is_informed() && !lineage.is_open && !inherited.any(|it| serves(method, &it))
    }

    /// As they are after the change: the types below the interface that met all its demands before.
    fn implementers_of(&self, was: &Symbol, is: &Symbol) -> Vec<Symbol> {
        let demands: Vec<_> =
            methods(was).into_iter().filter(|it| it.has(Mark::Abstract)).collect();
        let is_go = is.unit.is(Language::Go);
        let mut found =
            if is_go { self.by_their_methods(is, &demands) } else { self.descendants(is) };
        found.retain(|class| {
            let old_unit = self
                .sides
                .changed(&class.unit.path)
                .map_or(Some(class.unit.clone()), |it| it.old.clone());
            let is_it = |it: &Definition| {
                it.owner == class.owner
                    && it.sort == class.sort
                    && it.bases == class.bases
                    && it.name.split(LOCAL_MARK).next() == class.name.split(LOCAL_MARK).next()
            };
            let old = old_unit.and_then(|unit| unit.symbols(is_it).pop());
            old.is_some_and(|old| {
                old.has(Mark::Abstract)
                    || demands.iter().all(|it| implements(&self.before, &old, it) == Some(true))
            })
        });
        // Python has no word for an abstract class, but such a class declares abstract methods.
        found.retain(|class| {
            !methods(class).iter().any(|it| it.has(Mark::Abstract)) || class.has(Mark::Abstract)
        });
        found
    }

    fn descendants(&self, interface: &Symbol) -> Vec<Symbol> {
        let view = &self.sides.after;
        let (mut found, mut next) = (vec![interface.clone()], 0);
        while let Some(base) = found.get(next).cloned() {
            next += 1;
            let paths = view.naming(&base.name, Naming::AtAll, |_, file| {
                base.sort != Sort::Extension && base.unit.is_akin(file.language)
            });
            let classes = paths
                .into_iter()
                .filter_map(|path| view.unit(path))
                .flat_map(|unit| unit.symbols(|it| !it.bases.is_empty()));
            for class in classes {
                let derives = class.bases.iter().any(|it| {
                    self.after.chain(&Scope::beside(&class), it, false).as_type() == Some(&base)
                });
                if derives && !found.contains(&class) {
                    found.push(class);
                }
            }
        }
        found.split_off(1)
    }

    /// A Go type does not say what it implements. One method in common may be chance, so then some
    /// file must name both the type and the interface.
    fn by_their_methods(&self, interface: &Symbol, demands: &[Symbol]) -> Vec<Symbol> {
        let (view, Some(first)) = (&self.sides.after, demands.first()) else { return Vec::new() };
        let is_go = |_: &str, file: &crate::graph::files::File| file.language == Some(Language::Go);
        let users = view.naming(&interface.name, Naming::AtAll, is_go);
        let methods = view.defining(&first.name, Naming::Defining, is_go);
        let classes = methods
            .iter()
            .filter(|it| it.has(Mark::Receiver))
            .filter_map(|it| self.after.lineage_of(it)?.parts.into_iter().next());
        let is_related = |class: &Symbol| {
            demands.len() > 1
                || view
                    .naming(&class.name, Naming::AtAll, is_go)
                    .iter()
                    .any(|path| users.contains(path))
        };
        classes.filter(is_related).collect()
    }
}
