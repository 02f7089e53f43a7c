//! Many cases as one change, so that one run of the binary reads them all.

use std::fs::File;
use std::time::{Duration, Instant};

use crate::support::checkout::Checkout;

const PATIENCE: Duration = Duration::from_secs(120);

/// Paths with their contents.
pub type Files = Vec<(String, String)>;

#[derive(Debug, Default)]
pub struct Case {
    pub before: Files,
    pub after: Files,
}

/// Gives what the last command printed. On a failure it shows as few cases as still fail.
pub fn assert_survives(mut cases: &[Case], commands: &[&[&str]]) -> String {
    let mut failure = match run(cases, commands) {
        Ok(output) => return output,
        Err(failure) => failure,
    };
    while cases.len() > 1 {
        let mut halves = cases.chunks(cases.len().div_ceil(2));
        match halves.find_map(|half| Some((half, run(half, commands).err()?))) {
            Some(smaller) => (cases, failure) = smaller,
            None => break,
        }
    }
    panic!("{failure}\nin {} cases, the first being {:#?}", cases.len(), cases[0]);
}

fn run(cases: &[Case], commands: &[&[&str]]) -> Result<String, String> {
    let checkout = Checkout::new();
    let commit = |side: fn(&Case) -> &Files| {
        let files = cases.iter().flat_map(side).map(|(path, text)| (&**path, &**text));
        checkout.commit("Fix the cases", &files.collect::<Vec<_>>());
    };
    commit(|case| &case.before);
    checkout.git(&["switch", "-q", "-c", "topic"]);
    commit(|case| &case.after);
    commands.iter().try_fold(String::new(), |_, args| finishes(&checkout, args))
}

fn finishes(checkout: &Checkout, args: &[&str]) -> Result<String, String> {
    let [output, log] = ["output", "log"].map(|name| checkout.home().join(name));
    let mut command = checkout.proofmark();
    command.args(args).stdout(File::create(&output).unwrap()).stderr(File::create(&log).unwrap());
    let (mut child, start) = (command.spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(10));
    }
    child.kill().unwrap();
    let (status, log) = (child.wait().unwrap(), std::fs::read_to_string(log).unwrap());
    match status.success() && !log.contains("panicked") {
        true => Ok(std::fs::read_to_string(output).unwrap()),
        false => Err(format!("{args:?} ended with {status} after {:.0?}: {log}", start.elapsed())),
    }
}
