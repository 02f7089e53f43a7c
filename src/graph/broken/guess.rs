//! Which method `something.name(...)` means, where the type of the object is not known.

use super::Check;
use super::suspects::Suspect;
use crate::graph::extract::identifiers;
use crate::graph::facts::chain::{self, THIS};
use crate::graph::facts::{Definition, Mark, Sort, Use};
use crate::graph::resolve::{Certainty, Scope, Target};
use crate::graph::view::{Naming, Symbol, Unit, View};
use crate::syntax::{Language, is_listed};
use crate::words::{mentions, words};

/// What a use meant before the change, and what it means after it.
type Meanings = (Target, Target);

/// A use, and a method of its name that the change takes away or reshapes.
struct Pairing<'p> {
    user: &'p Unit,
    place: &'p Use,
    suspect: &'p Suspect<'p>,
    method: &'p Definition,
}

impl Check<'_, '_> {
    pub(super) fn guess<'p>(
        &self,
        user: &'p Unit,
        place: &'p Use,
        suspects: &'p [Suspect<'p>],
    ) -> Option<Meanings> {
        // Kotlin's extensions and lambdas call the methods of an object without naming it.
        if place.name() == place.chain && !user.is(Language::Kotlin) {
            return None;
        }
        suspects.iter().filter(|it| it.name == place.name()).find_map(|suspect| {
            let method = suspect.old.filter(|it| {
                it.sort == Sort::Function && !it.owner.is_empty() && !it.has(Mark::Override)
            })?;
            // Kotlin's own library has many, and one of ours must be imported.
            let is_extension = method.signature.contains(&format!(".{}(", method.name));
            let is_imported = || user.facts.imports.iter().any(|it| it.name == method.name);
            if user.is(Language::Kotlin) && is_extension && !is_imported() {
                return None;
            }
            let pairing = Pairing { user, place, suspect, method };
            self.by_object_name(&pairing).or_else(|| self.by_method_name(&pairing))
        })
    }

    /// `gift_card.redeem` is `GiftCard`'s, unless both names are everyday words.
    fn by_object_name(&self, pairing: &Pairing<'_>) -> Option<Meanings> {
        let Pairing { user, place, suspect, method } = pairing;
        let (name, owner) = (place.name(), chain::last(&method.owner));
        let text = self.sides.after.text(&user.path)?;
        let (object, _) = text.line(place.line).split_once(&format!(".{name}"))?;
        let object = identifiers(object).last().filter(|it| object.ends_with(it))?;
        let lowered = |name| words(name).map(str::to_lowercase).collect::<Vec<_>>();
        let is_telling = object != owner
            && lowered(object) == lowered(owner)
            && words(owner).count() + words(name).count() > 2;
        let is_rival =
            |it: &Symbol| chain::last(&it.owner) == owner && it.unit.path != suspect.path();
        if !is_telling || namesakes(&self.sides.before, pairing).iter().any(is_rival) {
            return None;
        }
        let sides = [(&self.before, &suspect.changed.old), (&self.after, &suspect.changed.new)];
        let [was, now] = sides.map(|(resolver, unit)| {
            let scope = Scope { owner: method.owner.clone(), ..Scope::top(unit.as_ref()?) };
            Some(resolver.chain(&scope, &chain::join(THIS, name), true))
        });
        Some((was?, now?.at_most(Certainty::Possible)))
    }

    /// The method is the only one of its name, and more than an everyday word ties it to the use.
    fn by_method_name(&self, pairing: &Pairing<'_>) -> Option<Meanings> {
        let Pairing { user, place, suspect, method } = pairing;
        let text = self.sides.after.text(&user.path)?;
        let names_owner = || mentions(text.as_str(), chain::last(&method.owner));
        let telling = words(place.name()).filter(|it| !is_listed(it, "into as to from"));
        let is_related = match telling.count() {
            0 | 1 => place.call.as_ref().is_some_and(|it| !it.keywords.is_empty()) && names_owner(),
            _ if place.name() == place.chain => names_owner(),
            2 => suspect.reshaped.or(suspect.successor).is_some() || names_owner(),
            _ => true,
        };
        if !is_related {
            return None;
        }
        let [old, new] = [&self.sides.before, &self.sides.after].map(|it| namesakes(it, pairing));
        let is_own = |it: &Symbol| it.owner == method.owner && it.unit.path == suspect.path();
        // A method may only mirror that of a foreign type, whose objects still have it. A Rails class
        // has a foreign base as a rule, so there that says little.
        let is_mirror = || {
            let owner = chain::last(&method.owner);
            let has_foreign_base = || {
                old.first().and_then(|it| self.before.lineage_of(it)).is_some_and(|it| it.is_open)
            };
            let is_own_work = user.is(Language::Rust)
                || user.is(Language::Ruby) && suspect.is_distinctive(self.sides);
            suspect.changed.new.as_ref().is_none_or(|it| it.facts.named(owner).is_empty())
                || !is_own_work && has_foreign_base()
        };
        if !old.iter().chain(&new).all(is_own)
            || new.is_empty() && suspect.successor.is_none() && is_mirror()
        {
            return None;
        }
        let target = |symbols: Vec<_>| match symbols.is_empty() {
            true => Target::Absent(Certainty::Possible),
            false => Target::Definitions { symbols, is_bound: true, is_partial: false },
        };
        Some((target(old), target(new)))
    }
}

fn namesakes(view: &View<'_>, Pairing { user, method, .. }: &Pairing<'_>) -> Vec<Symbol> {
    view.defining(&method.name, Naming::Defining, |_, file| user.is_akin(file.language))
}
