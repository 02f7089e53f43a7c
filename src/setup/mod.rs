//! Connecting to a forge, and finding out what is wrong with the connection.

mod advice;
mod app_ini;
mod authority;
mod beacon;
mod bot;
pub mod bulk;
mod connect;
pub mod doctor;
mod forge_program;
mod options;
mod settings_file;
mod switch;
mod undo;
mod webhook;

pub use beacon::{BEACON_INTERVAL, Beacon, ModelState};
pub use connect::connect;
pub use options::Options;
pub use undo::undo;

/// What setup did, and what it leaves to the admin.
pub struct Outcome {
    pub done: Vec<(&'static str, String)>,
    pub note: Option<String>,
    pub to_do: Vec<String>,
}

/// For secrets, and for names that nothing else has.
fn random_hex(bytes: usize) -> anyhow::Result<String> {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random)
        .map_err(|error| anyhow::anyhow!("the system gives no random numbers: {error}"))?;
    Ok(hex::encode(random))
}

/// Ctrl-C drops `work` instead of ending the process, so that what it borrowed from the forge is
/// given back.
pub async fn unless_interrupted<T>(work: impl Future<Output = T>) -> anyhow::Result<T> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        result = work => return Ok(result),
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    anyhow::bail!("interrupted; run it again to finish")
}
