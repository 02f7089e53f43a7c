//! `/mcp`: the forge decides whose code a token may read.

use serde_json::{Value, json};

use super::mcp_client::McpClient;
use super::transport::connect;
use super::{publish, take_on};
use crate::harness::{Forge, Repo, User, wait_until};
use crate::service::rig::{Rig, Settings, faulty, text};

fn as_user(rig: &Rig, user: &User) -> McpClient {
    connect(&rig.url, Some(&user.with_scopes(&["read:repository"]).token)).unwrap()
}

fn listed(client: &McpClient) -> Vec<String> {
    let list = client.call("repositories", json!({}));
    list["repositories"].as_array().unwrap().iter().map(|it| text(&it["name"]).to_owned()).collect()
}

fn arguments(repository: Option<&str>) -> Value {
    json!({ "repository": repository, "name": "margin", "question": "margin", "number": 1, "head": "refs/pull/1/head" })
}

#[test]
fn an_outsider_learns_nothing() {
    let (rig, forge) = (Rig::start(Settings::checks_only()), Forge::shared());
    let organisation = rig.dev.organisation("acme");
    let private = Repo::in_organisation(
        &rig.dev,
        &organisation,
        &[("price.py", "def margin(hidden_rate):\n    pass\n")],
    );
    let public = Repo::new(&rig.dev, &[("open.py", "def margin():\n    pass\n")]);
    publish(&public);
    [&private, &public].iter().for_each(|repo| take_on(&rig, repo));
    private.propose("Add", &[("seen.py", &faulty("hidden_seen"))]).wait_for_review(1);

    let owner = as_user(&rig, &rig.dev);
    let own = |tool| owner.call(tool, arguments(Some(&private.full_name))).to_string();
    assert!(own("definition").contains("hidden_rate"));
    assert!(
        own("pull_request_review").contains("seen.py")
            && own("review_change").contains("hidden_seen")
    );

    // This team sees the repository and its pull requests, but not its code.
    let (outsider, triager) = (forge.user("outsider"), forge.user("triager"));
    let units = json!({ "repo.issues": "read", "repo.pulls": "read" });
    let team = json!({ "name": "triage", "permission": "read", "units_map": units, "includes_all_repositories": true });
    let team = rig.dev.post(&format!("/orgs/{organisation}/teams"), team);
    rig.dev.put(&format!("/teams/{}/members/{}", team["id"], triager.name), json!({}));
    assert_eq!(triager.get(&private.route(""))["id"], private.id);

    let public_only =
        connect(&rig.url, Some(&rig.dev.with_scopes(&["read:repository", "public-only"]).token))
            .unwrap();
    for client in [as_user(&rig, &outsider), as_user(&rig, &triager), public_only] {
        assert_eq!(listed(&client), [public.full_name.as_str()]);
        for tool in client.tools() {
            let attempt = |repository| client.attempt(&tool.name, arguments(repository));
            assert_eq!(
                attempt(Some(&private.full_name)),
                attempt(Some("acme/never-made")),
                "{}",
                tool.name
            );
            let everywhere = format!("{:?}", attempt(None));
            assert!(
                !everywhere.contains(&organisation) && !everywhere.contains("hidden"),
                "{everywhere}"
            );
        }
    }
    for token in [None, Some("0".repeat(40).as_str())] {
        assert!(connect(&rig.url, token).err().unwrap().contains("401"));
    }
    assert!(!rig.log().contains(&rig.dev.token));
}

#[test]
fn it_follows_pushes_access_and_the_switch() {
    let rig = Rig::start(Settings::checks_only());
    let (repo, guest) = (
        Repo::new(&rig.dev, &[("a.py", "def first():\n    pass\n")]),
        Forge::shared().user("guest"),
    );
    take_on(&rig, &repo);
    repo.add_collaborator(&guest.name, "read");
    let (owner, client) = (as_user(&rig, &rig.dev), as_user(&rig, &guest));
    let knows = |client: &McpClient, name| {
        client.call("definition", json!({ "name": name }))["results"] != json!([])
    };
    assert!(knows(&client, "first"));

    repo.commit(
        "main",
        "Add",
        &[("b.py", "def second():\n    pass\n"), (".proofmark.toml", "deny = [\"a.py\"]\n")],
    );
    wait_until("the push to be indexed", || knows(&client, "second"));
    assert!(!knows(&client, "first"));

    repo.remove_collaborator(&guest.name);
    assert!(!knows(&client, "second") && knows(&owner, "second"));
    repo.remove_collaborator(&rig.bot.name);
    assert!(!knows(&owner, "second"));
}
