//! What a change to manifests, lock files and build scripts brings in. One rule a file.

mod cargo_build_script;
mod install_script;
mod known;
mod lock_drift;
mod non_registry;
mod python_build_hook;
mod remark;
mod sides;
mod summary;
mod suspect_name;
mod vulnerable;

use std::collections::BTreeMap;

use sides::{Reader, Sides};

use super::Advisories;
use super::shelf::Shelf;
use crate::change::{Change, Text};
use crate::checks::Rule;
use crate::finding::{Finding, Message};

const ANY_FILE: Rule = Rule { languages: &[], is_security: true, in_tests: true, ..Rule::DEFAULT };

pub const RULES: &[&Rule] = &[
    &install_script::RULE,
    &python_build_hook::RULE,
    &cargo_build_script::RULE,
    &non_registry::RULE,
    &suspect_name::RULE,
    &lock_drift::RULE,
    &vulnerable::RULE,
];

#[derive(Debug, Default)]
pub struct Reviewed {
    pub findings: Vec<Finding>,
    /// What each lock file adds, removes and upgrades, by its path.
    pub summaries: BTreeMap<String, Message>,
    /// What should have been checked and was not.
    pub notes: Vec<Message>,
}

/// `base` reads a file at the commit that the change starts from.
pub fn review(
    change: &Change,
    base: &dyn Fn(&str) -> Option<Text>,
    advisories: &dyn Advisories,
) -> Reviewed {
    let reader = Reader::new(change, base);
    let (read_old, read_new) = (|path: &str| reader.old(path), |path: &str| reader.current(path));
    let sides = Sides::new(change, &reader, Shelf::new(&read_old), Shelf::new(&read_new));
    let known = known::Known::new(&sides);
    let (vulnerable, mut notes) = vulnerable::check(&sides, advisories);
    let remarks = [
        install_script::check(&sides, &known),
        python_build_hook::check(&sides, &known),
        cargo_build_script::check(&sides),
        non_registry::check(&sides, &known),
        suspect_name::check(&sides, &known),
        lock_drift::check(&sides),
        vulnerable,
    ];
    let problems = sides.edits.iter().filter_map(|edit| {
        let note = Message::new("deps.note.unread").code("path", &edit.new.path);
        Some(note.message("why", edit.new.problem.clone()?))
    });
    notes.extend(problems.take(remark::MOST_NAMES));
    Reviewed {
        findings: remarks.into_iter().flat_map(remark::findings).collect(),
        summaries: sides.edits.iter().filter_map(summary::of_lock).collect(),
        notes,
    }
}
