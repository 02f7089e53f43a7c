//! The child's end: does what it is asked and says so.

use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc;

use anyhow::{Context as _, Result, bail};
use rustix::process::{Signal, getpid, kill_process_group};
use serde::Serialize;

use super::loaded::Loaded;
use super::{Checks, Commits, Event, Fault, Reading, Request, Source, Subject};
use crate::config::Config;
use crate::finding::Message;
use crate::git::Mirror;
use crate::model::{self, Progress, Reader};
use crate::review::{Checked, Context, ModelUse};
use crate::service::logic::Pass;
use crate::service::{Folders, index, wording_or_english};

pub async fn work(config: &Config) -> Result<()> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let request = serde_json::from_str(&line).context("only the service runs this command")?;
    let (sender, later) = mpsc::channel();
    std::thread::spawn(move || listen(&sender));
    match request {
        Request::Check { subject, source, without_model } => {
            match fetch_and_load(config, &subject, &source) {
                Ok(fetched) => check(config, &subject, fetched, without_model, &later).await,
                Err(fault) => say(&Event::<()>::End(Err(fault))),
            }
        }
        Request::Read(reading) => say(&Event::End(load_and_read(config, &reading).await)),
        Request::FetchDefault { repository, url, branch } => {
            say(&Event::End(index::fetch(config, repository, url, &branch).map_err(fetch_fault)))
        }
        Request::Index { repository } => {
            let updated = index::update(config, repository);
            say(&Event::End(updated.map_err(|error| Fault::Crashed(format!("{error:#}")))))
        }
        Request::Calibrate => say(&Event::End(calibrate(config).await)),
        Request::Errand(errand) => say(&Event::End(errand.work(config).await)),
    }
}

/// However the service ends, this process's input closes.
fn listen(requests: &mpsc::Sender<Request>) {
    for line in io::stdin().lines().map_while(Result::ok) {
        if let Ok(request) = serde_json::from_str(&line) {
            // Only a check waits for a second request.
            let _ = requests.send(request);
        }
    }
    let _ = kill_process_group(getpid(), Signal::TERM);
}

fn say<T: Serialize>(event: &Event<T>) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(event)?)?)
}

fn report(progress: Progress) {
    // Nobody listens only when this process is about to be stopped.
    let _ = say(&Event::<()>::Progress(progress));
}

fn fetch_and_load(
    config: &Config,
    subject: &Subject,
    source: &Source,
) -> Result<(Mirror, Commits, Loaded), Fault> {
    let dir = Folders::of(config).mirror(subject.repository);
    let mirror = Mirror::open(&dir).map_err(fetch_fault)?;
    let mut commits = fetch(config, &mirror, subject, source)?;
    let loaded = match Loaded::new(config, &mirror, &commits) {
        Ok(loaded) if loaded.is_whole() => loaded,
        _ => {
            mirror.clear().map_err(fetch_fault)?;
            commits = fetch(config, &mirror, subject, source)?;
            Loaded::new(config, &mirror, &commits).map_err(|error| unreadable(&error, &dir))?
        }
    };
    Ok((mirror, commits, loaded.titled(subject)))
}

async fn check(
    config: &Config,
    subject: &Subject,
    (mirror, commits, loaded): (Mirror, Commits, Loaded),
    without_model: Option<Message>,
    later: &mpsc::Receiver<Request>,
) -> Result<()> {
    let wants_model = config.model.enabled && !loaded.policy.is_checks_only_author(&subject.author);
    let why = without_model.filter(|_| wants_model);
    let model = why.map_or(ModelUse::Off, |why| ModelUse::Unavailable { why });
    let cache_dir = Folders::of(config).cache(subject.repository);
    let context = loaded.context(config, &mirror, &cache_dir);
    let checked = loaded.check(context, subject);
    let pass = loaded.pass(checked.without_model(model), subject, &mirror);
    say(&Event::End(Ok(Checks { pass, commits })))?;
    match later.recv()? {
        Request::Read(reading) => {
            say(&Event::End(read(&loaded, &checked, context, &mirror, &reading).await))
        }
        _ => bail!("only a reading can follow a check"),
    }
}

pub(super) fn fetch(
    config: &Config,
    mirror: &Mirror,
    subject: &Subject,
    source: &Source,
) -> Result<Commits, Fault> {
    // Under names of our own: branches come and go, and `a` cannot stand beside `a/b`.
    let [head, base] = ["head", "base"].map(|end| format!("refs/pull/{}/{end}", source.number));
    let default = index::DEFAULT_BRANCH;
    let mut refspecs =
        vec![format!("{head}:{head}"), format!("refs/heads/{}:{default}", source.default_branch)];
    if source.merged_from.is_none() {
        refspecs.push(format!("refs/heads/{}:{base}", subject.base_branch));
    }
    let fetch = || {
        mirror.fetch(&config.required_forge()?.remote(source.url.clone())?, &refspecs)?;
        Ok(Commits {
            head: mirror.repo().resolve(&head)?,
            base: mirror.repo().resolve(source.merged_from.as_ref().unwrap_or(&base))?,
            default: mirror.repo().resolve(default)?,
        })
    };
    let commits = fetch().map_err(fetch_fault)?;
    if commits.head == source.head { Ok(commits) } else { Err(Fault::Behind) }
}

pub(super) fn fetch_fault(error: anyhow::Error) -> Fault {
    Fault::Fetch(format!("{error:#}"))
}

/// The cause is shown on the forge, where this machine's folders are nobody's business.
fn unreadable(error: &anyhow::Error, mirror: &Path) -> Fault {
    let mirror = std::path::absolute(mirror).unwrap_or_default();
    Fault::Unreadable(format!("{error:#}").replace(&mirror.display().to_string(), "the repository"))
}

async fn load_and_read(config: &Config, reading: &Reading) -> Result<Pass, Fault> {
    let (folders, repository) = (Folders::of(config), reading.subject.repository);
    let mirror = Mirror::open(folders.mirror(repository)).map_err(fetch_fault)?;
    let loaded = Loaded::new(config, &mirror, &reading.commits).map_err(fetch_fault)?;
    let loaded = loaded.titled(&reading.subject);
    if !loaded.is_whole() {
        return Err(Fault::Fetch("the mirror is damaged".to_owned()));
    }
    let cache_dir = folders.cache(repository);
    let context = loaded.context(config, &mirror, &cache_dir);
    read(&loaded, &loaded.check(context, &reading.subject), context, &mirror, reading).await
}

async fn read(
    loaded: &Loaded,
    checked: &Checked<'_>,
    context: Context<'_>,
    mirror: &Mirror,
    reading: &Reading,
) -> Result<Pass, Fault> {
    let config = context.config;
    let wording = wording_or_english(config, Some(&loaded.policy.language));
    let reader =
        connect(config, context.cache_dir).await?.with_guidance(context.guidance(&wording));
    let review = checked.with_model(&reader, reading.only.as_ref(), &report).await;
    // If the server went away half way, waiting for it is better than posting half a review.
    if !review.is_complete() {
        model::check(&config.model).await.map_err(model_fault)?;
    }
    Ok(Pass { tokens: reader.tokens(), ..loaded.pass(review, &reading.subject, mirror) })
}

async fn calibrate(config: &Config) -> Result<(), Fault> {
    let reader = connect(config, &Folders::of(config).calibration()).await?;
    reader.calibrate(&report).await.map_err(model_fault)
}

async fn connect(config: &Config, cache_dir: &Path) -> Result<Reader, Fault> {
    let reader = Reader::connect(&config.model, cache_dir).await.map_err(model_fault)?;
    Ok(reader.with_calibration_dir(&Folders::of(config).calibration()))
}

fn model_fault(error: impl std::fmt::Display) -> Fault {
    Fault::Model(format!("{error:#}"))
}
