//! `broken-caller`: code that fitted a definition before the change and does not after it, and new
//! code that does not fit.

mod fit;
mod guess;
mod implementers;
mod left_behind;
mod new_uses;
mod suspects;

use fit::{Fit, fit};

use super::facts::{Sort, Use};
use super::resolve::{Resolver, Target};
use super::review::Seen;
use super::sides::Sides;
use super::view::{Symbol, Unit};
use crate::checks::is_test_path;
use crate::syntax::Language;

struct Check<'s, 'a> {
    sides: &'s Sides<'a>,
    before: Resolver<'s, 'a>,
    after: Resolver<'s, 'a>,
}

pub fn check(sides: &Sides<'_>) -> Seen {
    let check =
        Check { sides, before: Resolver::new(&sides.before), after: Resolver::new(&sides.after) };
    let mut seen = Seen::default();
    let reported = check.left_behind(&mut seen);
    check.implementers(&mut seen);
    check.new_uses(&reported, &mut seen);
    seen
}

impl Check<'_, '_> {
    /// Once a search has been cut short, what it does not find may still be there.
    fn is_informed(&self) -> bool {
        !self.sides.after.is_spent()
    }

    /// The definitions of this name, other than `known`, that the call might run.
    fn other_overloads(&self, user: &Unit, place: &Use, known: &[Symbol]) -> Vec<Symbol> {
        let Some((language, call)) =
            user.language.filter(|_| sees_far(user)).zip(place.call.as_ref())
        else {
            return Vec::new();
        };
        let takes = |symbol: &Symbol, is_bound| {
            let callee =
                Target::Definitions { symbols: vec![symbol.clone()], is_bound, is_partial: false };
            !matches!(fit(&callee, call, language), Fit::No(_))
        };
        let mut namesakes = self.after.namesakes(place.name(), user);
        namesakes.retain(|it| {
            it.sort != Sort::Value && !known.contains(it) && (takes(it, true) || takes(it, false))
        });
        namesakes
    }
}

/// Whether its compiler looks for a name in more places than the resolver can: among extensions,
/// local functions, implicit receivers and imports that hold for a whole project.
fn sees_far(unit: &Unit) -> bool {
    unit.language.is_some_and(|it| it.traits().overloads && it != Language::Java)
}

/// A test's own definition may stand in for a foreign one, which is what other code gets.
fn is_stand_in(definition: &Symbol, user: &Unit) -> bool {
    is_test_path(&definition.unit.path) && !is_test_path(&user.path)
}

/// A path and a line.
type Place = (String, u32);

fn written(places: impl IntoIterator<Item = Place>) -> impl Iterator<Item = String> {
    places.into_iter().map(|(path, line)| format!("{path}:{line}"))
}
