//! `broken-caller`: code that fitted a definition before the change and does not after it, and new
//! code that does not fit.

mod fit;
mod guess;
mod implementers;
mod left_behind;
mod new_uses;
mod suspects;

use super::resolve::Resolver;
use super::review::Seen;
use super::sides::Sides;
use super::view::{Symbol, Unit};
use crate::checks::is_test_path;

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

/// A test's own definition may stand in for a foreign one, which is what other code gets.
fn is_stand_in(definition: &Symbol, user: &Unit) -> bool {
    is_test_path(&definition.unit.path) && !is_test_path(&user.path)
}

/// A path and a line.
type Place = (String, u32);

fn written(places: impl IntoIterator<Item = Place>) -> impl Iterator<Item = String> {
    places.into_iter().map(|(path, line)| format!("{path}:{line}"))
}
