//! Throwaway forges, model servers and browsers, on free loopback ports.
//!
//! Everything here blocks, so tests are plain `#[test]` functions. A missing program fails the test.

mod browser;
mod forge;
mod http;
mod model_server;
mod process;
mod repo;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

pub use browser::Browser;
pub use forge::{Forge, User};
pub use http::Api;
pub use model_server::{LlamaServer, Ollama};
pub use process::{Process, free_port, scratch};
pub use repo::{Pull, Repo};
use tokio::runtime::Runtime;

/// Long enough for a machine that is busy with other work; a passing test never waits it out.
const PATIENCE: Duration = Duration::from_secs(180);

/// For the async parts of a test, such as a server of its own.
pub fn runtime() -> &'static Runtime {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    &RUNTIME
}

/// Asks again and again until there is an answer.
#[track_caller]
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(answer) = probe() {
            return answer;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(150));
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// A name that no other test on a shared forge has.
pub fn unique(stem: &str) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(1);
    format!("{stem}{}", NEXT.fetch_add(1, Ordering::Relaxed))
}
