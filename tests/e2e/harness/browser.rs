//! Headless Chromium.

use std::path::PathBuf;
use std::process::Command;

use fantoccini::elements::Element;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Process, User, free_port, runtime, scratch, wait_for, wait_until};

pub struct Browser {
    client: Client,
    _driver: Process,
    _home: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let (home, port) = (scratch(), free_port());
        let url = format!("http://127.0.0.1:{port}");
        let mut driver = Command::new("chromedriver");
        driver.arg(format!("--port={port}")).env("HOME", home.path()).env("TMPDIR", home.path());
        let driver = Process::serve(&mut driver, &format!("{url}/status"));

        let mut flags = vec![
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--disable-component-update",
            "--disable-dev-shm-usage",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--lang=en-US",
            "--window-size=1280,1000",
        ];
        if rustix::process::geteuid().is_root() {
            flags.push("--no-sandbox");
        }
        let options = [("goog:chromeOptions".to_owned(), json!({ "args": flags }))];
        let mut builder = ClientBuilder::new(HttpConnector::new());
        builder.capabilities(options.into_iter().collect());
        let client = runtime().block_on(builder.connect(&url)).unwrap();
        Self { client, _driver: driver, _home: home }
    }

    /// Signs in at `site`, the address that people use, and ends any earlier session.
    pub fn sign_in(&self, site: &str, user: &User) {
        runtime().block_on(self.client.delete_all_cookies()).unwrap();
        self.open(&format!("{site}/user/login"));
        self.press("#user_name", &user.name);
        self.press("#password", &format!("{}\n", user.password));
        wait_until("the sign-in", || {
            !runtime().block_on(self.client.current_url()).unwrap().path().ends_with("/user/login")
        });
    }

    pub fn open(&self, url: &str) {
        runtime().block_on(self.client.goto(url)).unwrap();
    }

    pub fn has(&self, css: &str) -> bool {
        self.find(css).is_some()
    }

    pub fn click(&self, css: &str) {
        runtime().block_on(self.element(css).click()).unwrap();
    }

    /// Focuses the element and types.
    pub fn press(&self, css: &str, keys: &str) {
        runtime().block_on(self.element(css).send_keys(keys)).unwrap();
    }

    /// What a reader sees of the element.
    pub fn text(&self, css: &str) -> String {
        runtime().block_on(self.element(css).text()).unwrap()
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        runtime().block_on(self.client.execute(&format!("return {expression}"), vec![])).unwrap()
    }

    /// Leaves `NAME.png` in `target/tmp/screenshots` for a person to look at.
    pub fn screenshot(&self, name: &str) {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("screenshots");
        std::fs::create_dir_all(&folder).unwrap();
        let png = runtime().block_on(self.client.screenshot()).unwrap();
        std::fs::write(folder.join(format!("{name}.png")), png).unwrap();
    }

    fn element(&self, css: &str) -> Element {
        wait_for(css, || self.find(css))
    }

    fn find(&self, css: &str) -> Option<Element> {
        runtime().block_on(self.client.find_all(Locator::Css(css))).unwrap().into_iter().next()
    }
}
