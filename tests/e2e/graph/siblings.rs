//! Which siblings a review may name.

use serde_json::json;

use super::{publish, take_on};
use crate::harness::{Forge, Pull, Repo};
use crate::service::rig::{Rig, Settings, text};

const LISTENER: (&str, &str) = ("listen.py", "bus.subscribe(\"orders.created\", charge_card)\n");
const SENDER: (&str, &str) = ("send.py", "bus.publish(\"orders.created\", order)\n");

fn rename_topic(repo: &Repo) -> Pull {
    repo.propose("Rename the topic", &[(SENDER.0, &SENDER.1.replace("created", "placed"))])
}

fn all_it_says(pull: &Pull) -> String {
    let review = pull.wait_for_review(1);
    pull.comments(&review).iter().chain([&review]).map(|it| text(&it["body"])).collect()
}

#[test]
fn only_public_shared_and_grouped_siblings_are_named() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::checks_only());
    let own = Repo::new(&rig.dev, &[SENDER]);
    let with_policy = |policy: &str| Repo::new(&rig.dev, &[LISTENER, (".proofmark.toml", policy)]);
    let [public, grouped, private, switched_off] = [(); 4].map(|()| with_policy(""));
    let shared = with_policy(&format!("share_with = [{:?}]\n", own.full_name));
    let shared_elsewhere = with_policy("share_with = [\"another\"]\n");
    let foreign = Repo::in_organisation(&rig.dev, &rig.dev.organisation("other"), &[LISTENER]);
    [&public, &switched_off, &foreign].into_iter().for_each(publish);
    rig.settings.tables =
        format!("[index]\ngroups = [[{:?}, {:?}]]", own.full_name, grouped.full_name);
    rig.serve();
    [&own, &public, &grouped, &private, &shared, &shared_elsewhere, &foreign]
        .iter()
        .for_each(|repo| take_on(&rig, repo));

    let said = all_it_says(&rename_topic(&own));
    for repo in [public, grouped, shared] {
        assert!(said.contains(&format!("`{}: listen.py:1`", repo.full_name)), "{said}");
    }
    assert_eq!(said.matches("listen.py").count(), 3, "{said}");
    for repo in [private, shared_elsewhere, switched_off, foreign] {
        assert!(
            !said.contains(&format!("{}`", repo.full_name))
                && !said.contains(&format!("{}:", repo.full_name)),
            "{said}"
        );
    }
    assert!(!said.contains("charge_card") && !said.contains("more"), "{said}");
}

#[test]
fn a_public_repository_of_a_private_owner_is_not_public() {
    let rig = Rig::start(Settings::checks_only());
    let organisation = rig.dev.organisation("closed");
    let [own, other] =
        [SENDER, LISTENER].map(|file| Repo::in_organisation(&rig.dev, &organisation, &[file]));
    publish(&other);
    rig.dev.patch(&format!("/orgs/{organisation}"), json!({ "visibility": "private" }));
    [&own, &other].iter().for_each(|repo| take_on(&rig, repo));

    let said = all_it_says(&rename_topic(&own));
    assert!(
        said.contains("No other repository was checked") && !said.contains("listen.py"),
        "{said}"
    );
}
