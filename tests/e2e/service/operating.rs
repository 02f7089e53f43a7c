//! Metrics, logs, backups, disk use and upgrades.

use serde_json::Value;

use super::rig::*;
use crate::harness::{Api, Forge, wait_until};

#[test]
fn metrics_and_logs_tell_the_work_and_the_cache_keeps_its_bound() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::default());
    rig.serve_as(rig.command(&rig.config()).arg("--log-json"));
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    assert_eq!(rig.finish(&pull), "1 comment");

    let metrics = Api::new(&rig.url).get("/metrics");
    for line in ["reviews_total 1", "findings_total 1", "model_up 1", "reading_seconds_count 1"] {
        assert_contains(text(&metrics), &format!("\nproofmark_{line}\n"));
    }
    assert!(!text(&metrics).contains(&rig.dev.name));
    let log: Vec<Value> =
        rig.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let posted = log.iter().find(|line| line["message"] == "review posted").unwrap();
    assert_eq!(posted["pull"], format!("{}#1", rig.repo.full_name));

    rig.kill();
    rig.settings.server = "max_cache_mb = 0".into();
    // The folder itself may be back at once, for the index.
    let cached = rig.content_dir(&rig.repo).join("cached");
    std::fs::write(&cached, "").unwrap();
    rig.serve();
    wait_until("the cache to go", || !cached.exists());
    rig.repo.commit(&pull.branch, "More", &[("more.py", &faulty("more"))]);
    assert_eq!(rig.finish(&pull), "1 new comment, 2 open in all");
}

#[test]
fn a_backup_from_the_middle_of_a_review_is_restored_without_a_repeat() {
    let mut rig = Rig::start(Settings::default());
    let backup = rig.dir.path().join("backup.sqlite");
    let run = |rig: &Rig, command, file: &std::path::Path| {
        let output = rig.proofmark(command, &rig.config()).arg(file).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    rig.model.hold();
    let pull = rig.repo.propose("WIP: Cart", &[("cart.py", &faulty("add"))]);
    pull.request_review(&rig.bot.name);
    wait_until("a question", || !rig.model.calls().is_empty());
    assert!(run(&rig, "backup", &backup).0);
    assert!(!run(&rig, "backup", &rig.data_dir().join("proofmark.sqlite")).0);
    rig.model.release();
    assert_eq!(rig.finish(&pull), "1 comment");
    assert_contains(&run(&rig, "restore", &backup).1, "another Proofmark is using");

    rig.kill();
    assert_contains(&run(&rig, "restore", &rig.data_dir().join("lock")).1, "missing or damaged");
    assert!(run(&rig, "restore", &backup).0);
    rig.serve();
    wait_for_status(&pull, &pull.head(), "success", "1 comment still open");
    assert_eq!(pull.reviews().len(), 1);
}

#[test]
fn a_rule_that_an_upgrade_brings_is_quiet_on_lines_already_reviewed() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::checks_only());
    rig.settings.tables = "[policy]\ndisable = [\"mutable-default\"]".into();
    rig.serve();
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("old"))]);
    assert_eq!(rig.finish(&pull), "No comments");

    // Now it is as if a version without that rule had done the review.
    rig.kill();
    let db = rusqlite::Connection::open(rig.data_dir().join("proofmark.sqlite")).unwrap();
    db.execute("UPDATE pulls SET memory = replace(memory, 'mutable-default', 'gone')", []).unwrap();
    rig.settings.tables.clear();
    rig.serve();

    let two = faulty("old") + &faulty("new");
    rig.repo.commit(&pull.branch, "More", &[("cart.py", &two)]);
    assert_eq!(places(&pull, &pull.wait_for_review(2)), ["cart.py:4"]);
    rig.repo.commit(&pull.branch, "Move", &[("cart.py", &format!("A = 1\n{two}"))]);
    assert_eq!(rig.finish(&pull), "1 comment still open");
    assert_eq!(places(&pull, &rig.request(&pull)), ["cart.py:2"]);
}
