use std::collections::{BTreeMap, HashSet};

use super::known::Known;
use super::remark::Remark;
use super::sides::Sides;
use crate::checks::{Example, Rule};
use crate::deps::listing::Role;
use crate::deps::popular::Popular;
use crate::deps::{Ecosystem, Origin};
use crate::finding::{Message, Severity};

pub const RULE: Rule = Rule {
    id: "suspect-name",
    severity: Severity::Warning,
    summary: "A new dependency's name is one slip away from that of a popular package",
    reason: "Malicious packages are published under names that people mistype. Reported is a name \
        that is new to the project, is not popular itself, and differs from a popular one by a \
        single character that is added, missing, wrong or swapped with its neighbour.\n\n\
        Not reported are a wrong or added letter that no slip of finger or eye explains \
        (`tslint`), names from the same scope or vendor as the popular package, names that \
        differ in a number (`sha1`, `sha2`), very short names, and packages from a private \
        registry, from Git or from the workspace. The lists of popular names are built in.",
    bad: &[Example::new("requirements.txt", "reqeusts==2.32.3\n")],
    good: &[Example::new("requirements.txt", "requests==2.32.3\n")],
    ..super::ANY_FILE
};

pub fn check<'a>(sides: &Sides<'a>, known: &Known) -> Vec<Remark<'a>> {
    let mut lists = BTreeMap::<Ecosystem, Popular>::new();
    let (mut remarks, mut seen) = (Vec::new(), HashSet::new());
    for edit in sides.manifests().chain(sides.locks()) {
        let (ecosystem, listing) = (edit.new.format.ecosystem, &edit.new.listing);
        let wanted = listing
            .requirements
            .iter()
            .filter(|own| !matches!(own.role, Role::Indirect | Role::Override));
        let wanted = wanted.map(|own| (&own.name, &own.origin, own.line));
        // The shorter lists know too few of the packages that only other packages ask for.
        let locked = listing
            .packages
            .iter()
            .filter(|_| matches!(ecosystem, Ecosystem::Npm | Ecosystem::PyPI));
        for (name, origin, line) in
            wanted.chain(locked.map(|own| (&own.name, &own.origin, own.line)))
        {
            let is_new = !known.has_name(ecosystem, name)
                && seen.insert((ecosystem, ecosystem.normalize(name)));
            if !is_new || *origin != Origin::Public {
                continue;
            }
            let popular = lists.entry(ecosystem).or_insert_with(|| Popular::new(ecosystem));
            remarks.extend(popular.meant_by(name).map(|meant| {
                Remark::new(
                    &RULE,
                    edit.change,
                    &[line],
                    name,
                    Message::new("deps.suspect-name").code("meant", meant),
                )
            }));
        }
    }
    remarks
}
