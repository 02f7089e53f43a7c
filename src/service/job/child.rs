//! The service's end: starts the child and listens to it.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::{Event, Fault, Request};
use crate::model::Progress;
use crate::service::Service;

/// For the first fetch of a very large repository over a slow line.
const LONGEST_FETCH: Duration = Duration::from_mins(60);

/// Dropping it stops the child, and any Git that it has started. The child also ends when its input
/// closes, as when the service is killed.
pub struct Worker {
    child: Child,
    input: ChildStdin,
    output: Lines<BufReader<ChildStdout>>,
}

/// Runs one request in a child of its own.
pub async fn run<T: DeserializeOwned>(service: &Service, request: &Request) -> Result<T, Fault> {
    Worker::start(service)?.ask(request, |_| {}).await
}

/// Runs a request that fetches, once no other fetches into the same mirror.
pub async fn fetching<T: DeserializeOwned>(
    service: &Service,
    repository: i64,
    request: &Request,
) -> Result<(T, Worker), Fault> {
    let turn = service.mirrors.lock().await.entry(repository).or_default().clone();
    let _turn = turn.lock().await;
    let mut worker = Worker::start(service)?;
    let ended = tokio::time::timeout(LONGEST_FETCH, worker.ask(request, |_| {})).await;
    Ok((ended.map_err(|_| Fault::Fetch("it took more than an hour".to_owned()))??, worker))
}

fn crashed(error: impl ToString) -> Fault {
    Fault::Crashed(error.to_string())
}

impl Worker {
    pub fn start(service: &Service) -> Result<Self, Fault> {
        let mut command = Command::new(&service.program);
        command.arg("job").envs(service.config.path.iter().map(|path| ("PROOFMARK_CONFIG", path)));
        // A panic's message may quote code, which must stay out of the log.
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        let mut child = command.spawn().map_err(crashed)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| crashed("it has no pipes"))?;
        Ok(Self { child, input, output: BufReader::new(output).lines() })
    }

    pub async fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        on_progress: impl FnMut(Progress),
    ) -> Result<T, Fault> {
        match self.converse(request, on_progress).await {
            Ok(Some(end)) => end,
            _ => Err(fault_of(self.child.wait().await.map_err(crashed)?)),
        }
    }

    async fn converse<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        mut on_progress: impl FnMut(Progress),
    ) -> io::Result<Option<Result<T, Fault>>> {
        self.input.write_all((serde_json::to_string(request)? + "\n").as_bytes()).await?;
        while let Some(line) = self.output.next_line().await? {
            match serde_json::from_str(&line) {
                Ok(Event::Progress(progress)) => on_progress(progress),
                Ok(Event::End(end)) => return Ok(Some(end)),
                Err(error) if error.is_eof() => break,
                Err(_) => {
                    return Ok(Some(Err(crashed("it is of another version; restart the service"))));
                }
            }
        }
        Ok(None)
    }
}

fn fault_of(status: ExitStatus) -> Fault {
    let from_outside = [Signal::KILL, Signal::TERM, Signal::INT, Signal::HUP].map(Signal::as_raw);
    match status.signal() {
        Some(signal) if from_outside.contains(&signal) => Fault::Killed,
        _ => Fault::Crashed(status.to_string()),
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // On this signal Git removes its lock files. The group may be gone already.
        if let Some(group) = self.child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process_group(group, Signal::TERM);
        }
    }
}
