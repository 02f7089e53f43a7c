//! The switch on the Settings page, in Chromium.

use jiff::{SignedDuration, Timestamp};
use proofmark::setup::{Beacon, ModelState};
use serde_json::json;

use super::operator::{Operator, assert_has, succeed};
use crate::harness::{Browser, Forge, Repo, wait_until};

pub const TOGGLE: &str = "#proofmark-toggle";
const NOTICE: &str = "#proofmark-notice";
const BOT: &str = "proofmark";

pub fn open_settings(browser: &Browser, repo_url: &str) {
    browser.open(&format!("{repo_url}/settings"));
    settle(browser);
}

pub fn flip(browser: &Browser) {
    browser.click("#proofmark label");
    settle(browser);
}

fn settle(browser: &Browser) {
    wait_until("the switch", || browser.has("#proofmark[aria-busy=false]"));
}

pub fn is_on(browser: &Browser) -> bool {
    browser.has(&format!("{TOGGLE}:checked"))
}

pub fn is_locked(browser: &Browser) -> bool {
    browser.has(&format!("{TOGGLE}:disabled"))
}

/// In place of the service, for states that would take minutes to reach.
fn publish(operator: &Operator, beacon: Beacon) {
    operator.bot().patch("/user/settings", json!({ "description": beacon.to_string() }));
}

#[test]
fn admins_turn_it_on_and_off_by_mouse_and_keyboard() {
    let forge = Forge::new();
    let operator = Operator::installed_on(&forge);
    let (admin, writer) = (forge.user("maintainer"), forge.user("proofmark-fan"));
    let repo = Repo::in_organisation(&admin, &admin.organisation("team"), &[("README", "Hello\n")]);
    repo.add_collaborator(&writer.name, "write");
    let browser = Browser::start();
    browser.sign_in(&forge.url, &admin);
    publish(&operator, Beacon::running(Timestamp::now(), ModelState::Ready, &[]));

    open_settings(&browser, &repo.url());
    assert!(!is_on(&browser) && !is_locked(&browser));
    assert!(browser.has(".flex-container-main > #proofmark:first-child"));
    assert_has(&browser.text("#proofmark"), "adds proofmark as a collaborator with write access");
    assert_eq!(browser.text(NOTICE), "");
    browser.screenshot("switch-off");

    flip(&browser);
    assert!(is_on(&browser));
    let access = admin.get(&repo.route(&format!("/collaborators/{BOT}/permission")));
    assert_eq!(access["permission"], "write");
    open_settings(&browser, &repo.url());
    assert!(is_on(&browser));
    browser.screenshot("switch-on");

    browser.press(TOGGLE, " ");
    settle(&browser);
    assert!(!is_on(&browser) && !repo.has_collaborator(BOT) && repo.has_collaborator(&writer.name));
    assert!(browser.has(&format!("{TOGGLE}:focus-visible")));
    browser.screenshot("switch-focus");

    // A page that is out of date, and a refusal by the forge.
    repo.add_collaborator(BOT, "read");
    flip(&browser);
    assert!(is_on(&browser) && browser.text(NOTICE).is_empty());
    flip(&browser);
    let deactivated = json!({ "login_name": BOT, "source_id": 0, "active": false });
    forge.admin.patch(&format!("/admin/users/{BOT}"), deactivated);
    flip(&browser);
    assert!(!is_on(&browser));
    assert_has(&browser.text(NOTICE), "The change was not saved.");
    browser.screenshot("switch-refused");

    forge.stop();
    flip(&browser);
    assert!(!is_on(&browser));
    assert_has(&browser.text(NOTICE), "did not answer");
    forge.start();

    browser.sign_in(&forge.url, &writer);
    for page in ["/settings", ""] {
        browser.open(&format!("{}{page}", repo.url()));
        assert!(!browser.has("#proofmark, script[src*=proofmark]"));
    }
}

#[test]
fn it_says_when_reviews_are_unavailable_and_can_then_only_be_turned_off() {
    let forge = Forge::new();
    let operator = Operator::installed_on(&forge);
    let admin = forge.user("Maintainer");
    let repo = Repo::new(&admin, &[("README", "Hello\n")]);
    let browser = Browser::start();
    browser.sign_in(&forge.url, &admin);
    let shows = |beacon, words: &str, locked| {
        publish(&operator, beacon);
        open_settings(&browser, &repo.url());
        assert_has(&browser.text(NOTICE), words);
        assert_eq!(is_locked(&browser), locked, "{words}");
    };
    let running = |model, owners| Beacon::running(Timestamp::now(), model, owners);

    open_settings(&browser, &repo.url());
    assert!(is_locked(&browser), "the service has never run");
    shows(Beacon::stopped(), "service is not running", true);
    browser.screenshot("switch-down");
    let killed = Timestamp::now() - SignedDuration::from_mins(3);
    shows(Beacon::running(killed, ModelState::Ready, &[]), "service is not running", true);

    let owners = ["others".to_owned(), admin.name.to_uppercase()];
    shows(running(ModelState::Ready, &owners[..1]), "unavailable for this owner", true);
    shows(running(ModelState::Off, &owners), "No model is in use", false);
    browser.screenshot("switch-no-model");
    shows(running(ModelState::Downloading, &[]), "being downloaded", false);
    shows(running(ModelState::Unavailable, &[]), "No model is available", false);

    // The service stops while the page is open.
    publish(&operator, Beacon::stopped());
    flip(&browser);
    assert!(!is_on(&browser) && is_locked(&browser) && !repo.has_collaborator(BOT));

    repo.add_collaborator(BOT, "write");
    shows(Beacon::stopped(), "service is not running", false);
    assert_has(&browser.text("#proofmark"), "On, but nothing is being reviewed.");
    flip(&browser);
    assert!(!is_on(&browser) && is_locked(&browser) && !repo.has_collaborator(BOT));

    let hidden = json!({ "login_name": BOT, "source_id": 0, "visibility": "private" });
    forge.admin.patch(&format!("/admin/users/{BOT}"), hidden);
    shows(Beacon::stopped(), "cannot tell whether", false);
}

#[test]
fn it_speaks_the_readers_language_and_shows_the_operators_wording_as_text() {
    let (forge, operator) = (Forge::new(), Operator::new());
    let wording = operator.home.path().join("wording");
    std::fs::create_dir_all(wording.join("fr")).unwrap();
    std::fs::write(wording.join("fr/switch.toml"), "switch.title = 'Relecture <b>IA</b>'").unwrap();
    std::fs::create_dir_all(operator.settings_path().parent().unwrap()).unwrap();
    std::fs::write(operator.settings_path(), format!("[wording]\ndir = {wording:?}\n")).unwrap();
    succeed(&mut operator.setup_locally(&forge));
    let repo = Repo::new(&forge.admin, &[("README", "Hello\n")]);
    forge.admin.patch("/user/settings", json!({ "language": "fr-FR" }));

    let browser = Browser::start();
    browser.sign_in(&forge.url, &forge.admin);
    open_settings(&browser, &repo.url());
    assert_eq!(browser.text("#proofmark h4"), "Relecture <b>IA</b>");
}
