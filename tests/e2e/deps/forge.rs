use std::path::Path;

use super::{advisory, audit, project, read_json};
use crate::harness::{Forge, Repo};
use crate::support::checkout::stdout_of;

fn names_in(dir: &Path) -> Vec<String> {
    let mut names: Vec<_> = dir
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn every_switched_on_repository_is_audited_and_no_other() {
    let forge = Forge::shared();
    let (owner, bot) = (forge.user("owner"), forge.bot());
    let [on, _off] = [(); 2].map(|()| Repo::new(&owner, &[("requirements.txt", "alpha==1.0\n")]));
    on.add_collaborator(&bot.name, "write");
    let operator = project(&[], &[advisory("T-1", "PyPI", "alpha", "0", "2.0")]);
    let data = operator.home().join("data");
    let config = operator.config(&format!(
        "[server]\ndata_dir = {data:?}\n[forge]\nurl = {:?}\ntoken = {:?}\n",
        forge.url, bot.token
    ));
    let run = || stdout_of(audit(&operator, &["--all", "--config", &config]));

    let first = run();
    assert!(
        first.starts_with(&format!("{}: 1 known vulnerability (1 critical)", on.full_name)),
        "{first}"
    );
    on.commit("main", "Upgrade", &[("requirements.txt", "alpha==2.0\n")]);
    assert!(run().contains("No known vulnerability in the 1 package checked."));

    let audits = data.join("audits");
    assert_eq!(names_in(&audits), [owner.name.as_str()]);
    assert_eq!(names_in(&audits.join(&owner.name)).len(), 1);
    let folder = audits.join(&on.full_name);
    let [_, second] = &names_in(&folder)[..] else { panic!("there are not two packs") };
    let timeline = read_json(folder.join(second).join("timeline.json"));
    assert_eq!(timeline["audits"][0]["digest"], first.split_whitespace().last().unwrap());
}
