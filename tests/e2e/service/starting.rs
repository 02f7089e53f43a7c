//! Settings that cannot work, webhooks that are refused, and idle time.

use std::process::Command;

use serde_json::json;

use super::proxy::Proxy;
use super::rig::*;
use crate::harness::{Forge, Process, free_port, wait_until};
use crate::support::checkout::stdout_of;

#[track_caller]
fn assert_refused(rig: &Rig, config: &str, cause: &str) {
    let output = rig.command(config).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), stderr.lines().count()), (Some(2), 1), "{stderr}");
    assert_contains(&stderr, cause);
}

#[test]
fn settings_that_cannot_work_get_one_line() {
    let rig = Rig::start(Settings::checks_only());
    assert_refused(&rig, &rig.config(), "another Proofmark is using");
    assert_refused(&rig, "", "the settings name no forge");
    let config = rig.config().replace("/data\"", "/other\"");
    assert_refused(&rig, &config, "cannot listen on");

    let port = rig.url.rsplit(':').next().unwrap();
    let config = config.replacen(port, &free_port().to_string(), 1);
    assert_refused(&rig, &config.replace(&rig.bot.token, &"0".repeat(40)), "rejected the token");
    assert_refused(&rig, &config.replace("/git/", "/wrong/"), "check the address");
    assert_refused(&rig, &config.replace("webhook_secret", "# none"), "no `webhook_secret`");
    std::fs::write(rig.dir.path().join("other/proofmark.sqlite"), "junk".repeat(1000)).unwrap();
    assert_refused(&rig, &config, "move it away");
}

#[test]
fn a_webhook_is_believed_only_as_far_as_its_numbers() {
    let rig = Rig::start(Settings::checks_only());
    rig.unhook();
    wait_until("the first catch-up", || rig.proxy.count("GET", "/issues/search") >= 2);
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    let elsewhere = Proxy::start(&rig.dev.forge_url);
    let mut event = rig.event(&pull, "opened");
    for field in ["url", "html_url", "clone_url", "diff_url"] {
        event["repository"][field] = json!(elsewhere.url);
        event["pull_request"][field] = json!(elsewhere.url);
    }
    let event = event.to_string().into_bytes();

    assert_eq!(rig.deliver("another secret", event.clone()), 401);
    assert_eq!(rig.deliver(SECRET, b"payload=%7B%7D".to_vec()), 400);
    assert_eq!(rig.deliver(SECRET, vec![b' '; (4 << 20) + 1]), 413);
    assert_eq!((rig.health("bad_signatures"), rig.health("unfinished")), (1, 0));

    assert_eq!(rig.deliver(SECRET, event), 202);
    assert_eq!(rig.finish(&pull), "1 comment");
    assert_eq!(elsewhere.calls(), [""; 0]);
}

#[test]
fn the_model_is_calibrated_in_idle_time() {
    let mut rig = Rig::stopped(Forge::shared(), Settings::default());
    rig.serve_as(&mut rig.command(&rig.config().replace("threshold = 0.5", "")));
    wait_until("the calibration to begin", || !rig.model.calls().is_empty());
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    assert_contains(visible(&pull.wait_for_review(1)), "did not pass calibration");
}

#[test]
fn a_private_certificate_authority_works_once_it_is_named() {
    let forge = Forge::new();
    let mut rig = Rig::stopped(&forge, Settings::checks_only());
    let pull = rig.repo.propose("Cart", &[("cart.py", &faulty("add"))]);
    forge.stop();

    let mut make = Command::new(forge.dir().join("forge"));
    make.current_dir(forge.dir()).args(["cert", "--host", "127.0.0.1", "--ecdsa-curve", "P256"]);
    stdout_of(make.output().unwrap());
    let (plain, pem) =
        (std::fs::read_to_string(forge.app_ini()).unwrap(), forge.dir().join("cert.pem"));
    let key = forge.dir().join("key.pem");
    let tls = format!(
        "[server]\nPROTOCOL = https\nCERT_FILE = {}\nKEY_FILE = {}\n",
        pem.display(),
        key.display()
    );
    std::fs::write(forge.app_ini(), format!("{plain}\n{tls}")).unwrap();
    let secure = Process::spawn(Command::new(forge.dir().join("forge")).arg("web"));

    let config = rig.config().replace(&rig.proxy.url, &forge.url.replace("http:", "https:"));
    let refusal = rig.command(&config).output().unwrap();
    assert_contains(&String::from_utf8_lossy(&refusal.stderr), "set `ca_file` under [forge]");
    rig.serve_as(
        &mut rig.command(&config.replace("[forge]", &format!("[forge]\nca_file = {pem:?}"))),
    );
    wait_until("the review", || rig.log().contains("job done"));

    drop(secure);
    std::fs::write(forge.app_ini(), plain).unwrap();
    forge.start();
    assert_eq!(places(&pull, &pull.wait_for_review(1)), ["cart.py:1"]);
}
