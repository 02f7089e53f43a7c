//! Manifests and lock files, with the versions and ranges in them.

use fastrand::Rng;
use proofmark::change::Text;
use proofmark::deps::{self, Inventory, version};

use super::change::{Case, Files, assert_survives};
use super::damage::{any_of, damaged};
use super::{Input, rounds};
use crate::deps::samples::{ALL, with_hashes};

const VERSIONS: &[&str] = &["1.2.3", "v2.0.0-rc.1+build", "1!2.0.post1", "5.2.9.RELEASE"];

/// One of the sample projects, before and after one of its files is damaged.
fn project(rng: &mut Rng, folder: &str) -> Case {
    let files = rng.choice(ALL).unwrap().iter();
    let before: Files =
        files.map(|(path, text)| (format!("{folder}{path}"), with_hashes(text))).collect();
    let (mut after, other) = (before.clone(), &rng.choice(&before).unwrap().1);
    let (_, text) = rng.choice(&mut after).unwrap();
    *text = damaged(rng, text, other);
    Case { before, after }
}

#[test]
fn damaged_dependency_files_are_reviewed_and_audited() {
    for mut rng in rounds() {
        let cases: Vec<_> = (0..100).map(|n| project(&mut rng, &format!("case{n}/"))).collect();
        let review = ["review", "--no-model", "--format", "markdown"];
        assert_survives(&cases, &[&review, &["audit", "--out", "../pack"]]);
    }
}

#[test]
fn any_declaration_is_raised_or_refused_and_any_versions_have_an_order() {
    for mut rng in rounds() {
        for _ in 0..200 {
            let (files, minimum) = (project(&mut rng, "").after, any_of(&mut rng, VERSIONS));
            let _input = Input(&format!("{minimum} {files:?}"));
            let content = |path: &str| files.iter().find(|file| file.0 == path).map(|it| &it.1);
            let read = |path: &str| Some(Text::decode(content(path)?.as_bytes()));
            for component in Inventory::new(files.iter().map(|file| &*file.0), &read).components {
                let order = |a, b| version::compare(component.release.ecosystem, a, b);
                let own = &*component.release.version;
                assert_eq!(order(own, &minimum), order(&minimum, own).reverse());
                for declaration in &component.declarations {
                    let old = content(&declaration.path).unwrap();
                    for minimum in [&*minimum, "99.0.0"] {
                        if let Ok(new) = deps::raise(old.as_bytes(), &[(declaration, minimum)]) {
                            String::from_utf8(new).unwrap();
                        }
                    }
                }
            }
        }
    }
}
