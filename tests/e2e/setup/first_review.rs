//! From nothing to the first review, the way a new admin goes.

use std::path::Path;
use std::process::{Command, Stdio};

use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Method, Response, Uri};
use rustix::process::Signal;

use super::operator::{Operator, assert_has, succeed};
use super::switch::{flip, is_locked, is_on, open_settings};
use crate::harness::{Browser, Forge, Repo, free_port, runtime, scratch};

const EIGHT_MISTAKES: [&str; 8] = [
    "sql-from-values",
    "unquoted-shell-variable",
    "secret-in-code",
    "mutable-default",
    "range-past-end",
    "loose-equality",
    "effect-without-dependencies",
    "unsanitized-file-name",
];

/// A reverse proxy that offers the forge under `/git`; gives that address.
fn under_sub_path(forge: &Forge) -> String {
    let target = forge.url.clone();
    let client = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    let client = client.pool_max_idle_per_host(0).build().unwrap();
    let forward = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let request = client.request(method, format!("{target}{uri}")).headers(headers).body(body);
        let answer = request.send().await.unwrap();
        let mut response = Response::builder().status(answer.status());
        *response.headers_mut().unwrap() = answer.headers().clone();
        response.body(Body::from_stream(answer.bytes_stream())).unwrap()
    };
    let router = axum::Router::new().nest_service("/git", axum::routing::any(forward));
    let listener = runtime().block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let site = format!("http://{}/git", listener.local_addr().unwrap());
    runtime().spawn(async { axum::serve(listener, router).await });
    site
}

#[test]
fn on_a_forge_under_a_sub_path_that_requires_sign_in() {
    let forge = Forge::new();
    let site = under_sub_path(&forge);
    forge.restart_with_settings(&format!(
        "[server]\nROOT_URL = {site}/\n[service]\nREQUIRE_SIGNIN_VIEW = true"
    ));
    let operator = Operator::new();
    let mut setup = operator.setup();
    setup.args(["--url", &site, "--admin", &forge.admin.name]);
    setup.arg("--switch-dir").arg(forge.dir().join("custom"));
    succeed(setup.env("PROOFMARK_ADMIN_PASSWORD", forge.admin.password));
    forge.cli(&["manager", "reload-templates"]);
    let mut service = operator.serve();
    operator.assert_healthy();

    let maintainer = forge.user("maintainer");
    let repo = Repo::new(&maintainer, &[("cart.py", "TAX = 19\n")]);
    let repo_url = format!("{site}/{}", repo.full_name);
    let browser = Browser::start();
    browser.sign_in(&site, &maintainer);
    open_settings(&browser, &repo_url);
    assert_has(&browser.text("#proofmark"), "No model is in use");
    flip(&browser);
    assert!(is_on(&browser));

    let code = "TAX = 19\n\ndef add(item, cart=[]):\n    cart.append(item)\n    return cart\n";
    let pull = repo.propose("Add a cart", &[("cart.py", code)]);
    let status = pull.wait_for_final_status(&pull.head());
    let details = status["target_url"].as_str().unwrap();
    assert!(details.starts_with(&repo_url), "{status}");
    browser.open(details);
    assert_has(&browser.text(".comment-list"), "mutable-default");
    browser.screenshot("first-review");

    service.end(Signal::TERM);
    open_settings(&browser, &repo_url);
    assert_has(&browser.text("#proofmark"), "service is not running");
    flip(&browser);
    assert!(!is_on(&browser) && is_locked(&browser));
}

#[test]
fn the_demo_prints_the_review_of_eight_mistakes_and_leaves_nothing_behind() {
    let temporary = scratch();
    let mut demo = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("packaging/demo"));
    demo.env("PROOFMARK_BINARY", env!("CARGO_BIN_EXE_proofmark")).env("TMPDIR", temporary.path());
    // From a registry at a closed port.
    demo.env("PROOFMARK_DEMO_MODEL", format!("127.0.0.1:{}/no/model", free_port()));
    let output = demo.stdin(Stdio::null()).output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "goes on with the checks alone");
    let printed = crate::support::checkout::stdout_of(output);

    for rule in EIGHT_MISTAKES {
        assert_eq!(printed.matches(&format!("`{rule}`")).count(), 1, "{rule} in:\n{printed}");
    }
    assert_has(&printed, "Password:");
    let review = printed.lines().find_map(|line| line.strip_prefix("The review:")).unwrap();
    let address = review.trim().trim_start_matches("http://").split('/').next().unwrap();
    assert!(std::net::TcpStream::connect(address).is_err(), "the forge still runs");
    assert_eq!(std::fs::read_dir(temporary.path()).unwrap().count(), 0);
}
