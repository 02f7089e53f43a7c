//! The service's end: starts the child and listens to it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use super::{Event, Fault, Request};
use crate::model::Progress;
use crate::service::Service;

/// For the first fetch of a very large repository over a slow line.
const LONGEST_FETCH: Duration = Duration::from_mins(60);

/// Runs a request that fetches, once no other fetches into the same mirror.
pub async fn fetching<T: DeserializeOwned>(
    service: &Service,
    repository: i64,
    request: &Request,
) -> Result<T, Fault> {
    let turn = service.mirrors.lock().await.entry(repository).or_default().clone();
    let _turn = turn.lock().await;
    let ended = tokio::time::timeout(LONGEST_FETCH, run(service, request, |_| {})).await;
    ended.map_err(|_| Fault::Fetch("it took more than an hour".to_owned()))?
}

/// Dropping the future stops the child, and any Git that it has started.
pub async fn run<T: DeserializeOwned>(
    service: &Service,
    request: &Request,
    on_progress: impl FnMut(Progress),
) -> Result<T, Fault> {
    let crashed = |error: io::Error| Fault::Crashed(error.to_string());
    let mut command = Command::new(&service.program);
    command.arg("job").envs(service.config.path.iter().map(|path| ("PROOFMARK_CONFIG", path)));
    // A panic's message may quote code, which must stay out of the log.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
    let mut child = Running(command.spawn().map_err(crashed)?);
    let end = converse(&mut child.0, request, on_progress).await;
    match end {
        Ok(Some(end)) => end,
        _ => Err(fault_of(child.0.wait().await.map_err(crashed)?)),
    }
}

async fn converse<T: DeserializeOwned>(
    child: &mut Child,
    request: &Request,
    mut on_progress: impl FnMut(Progress),
) -> io::Result<Option<Result<T, Fault>>> {
    // The child ends when its input closes, so that stays open until this function is done.
    let Some((mut input, output)) = child.stdin.take().zip(child.stdout.take()) else {
        return Ok(None);
    };
    input.write_all((serde_json::to_string(request)? + "\n").as_bytes()).await?;
    let mut lines = BufReader::new(output).lines();
    while let Some(line) = lines.next_line().await? {
        match serde_json::from_str(&line) {
            Ok(Event::Progress(progress)) => on_progress(progress),
            Ok(Event::End(end)) => return Ok(Some(end)),
            Err(error) if error.is_eof() => break,
            Err(_) => {
                let cause = "it is of another version; restart the service".to_owned();
                return Ok(Some(Err(Fault::Crashed(cause))));
            }
        }
    }
    // Closing the input now could hide why it ended.
    child.wait().await.map(|_| None)
}

fn fault_of(status: ExitStatus) -> Fault {
    let from_outside = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP].map(Signal::as_raw);
    match status.signal() {
        Some(signal) if from_outside.contains(&signal) => Fault::Killed,
        _ => Fault::Crashed(status.to_string()),
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // On this signal Git removes its lock files. The group may be gone already.
        if let Some(group) = self.0.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, Signal::TERM);
        }
    }
}
