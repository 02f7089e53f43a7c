//! One step of a look: see how the pull request stands, and take its job one stage on.

use serde::{Deserialize, Serialize};
use tracing::info;

use super::access::{self, Access};
use super::failure::unless_refused;
use super::job::{self, Checks, Reading, Request, Source, Subject};
use super::logic::{Decision, Memory, Occasion, Scope, Situation, decide, plan, run_of};
use super::looks::has_failed;
use super::{Failure, Service};
use crate::finding::Message;
use crate::forge::{PostedComment, PostedReview, PullRequest, Repository, ReviewState};
use crate::forge::{StatusState, User};
use crate::store::{Ending, Job, NewJob, PullKey, Stage, Status, Target, Tracked};

pub enum Next {
    /// With a fresh view of the forge.
    Again,
    Done,
}

/// What the stage `Checks` starts from.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct CheckWork {
    /// Why the job no longer waits for the model.
    pub without_model: Option<Message>,
    pub failed_readings: u32,
    /// With those that were excused.
    #[serde(default)]
    pub cut_readings: u32,
}

/// What the stage `Model` starts from.
#[derive(Debug, Serialize, Deserialize)]
pub struct ModelWork {
    pub reading: Reading,
    pub failed_readings: u32,
    #[serde(default)]
    pub cut_readings: u32,
}

/// A pull request of a repository that is switched on, as the forge has just shown it.
pub struct Look<'a> {
    pub service: &'a Service,
    pub bot: &'a User,
    pub key: PullKey,
    /// Read before the forge was asked.
    pub ticket: i64,
    pub repo: Repository,
    pub pull: PullRequest,
    /// The bot's own, and requests to it.
    pub reviews: Vec<PostedReview>,
}

pub fn target_of(pull: &PullRequest) -> Target {
    Target { head: pull.head.sha.clone(), base: pull.base.name.clone() }
}

fn passed_over(why: &str) -> Status {
    Status::new(StatusState::Success, Message::new(why))
}

pub async fn step(
    service: &Service,
    bot: &User,
    key: PullKey,
    ticket: i64,
) -> Result<Next, Failure> {
    let Service { forge, store, .. } = service;
    let repo = match access::confirm(service, bot, key.repository).await? {
        Access::On(repo) => repo,
        Access::Off(why, repo) => {
            // A request to a writer can block the merge, and nobody is going to answer this one.
            if let Some(repo) = repo.filter(|repo| repo.permissions.push && !repo.archived)
                && request_among(&forge.reviews_by(bot, &repo.name, key.number).await?).is_some()
            {
                let cleared = forge.clear_request(bot, &repo.name, key.number).await;
                unless_refused("clear the review request", cleared)?;
            }
            store.turn_deaf(key)?;
            store.make_backlog(key, &why)?;
            return Ok(Next::Done);
        }
    };
    let (pull, reviews) = tokio::try_join!(
        forge.pull(&repo.name, key.number),
        forge.reviews_by(bot, &repo.name, key.number)
    )?;
    let Some(pull) = pull else {
        store.pass_over(key, &passed_over("status.deleted"))?;
        return Ok(Next::Done);
    };
    Look { service, bot, key, ticket, repo, pull, reviews }.go_on().await
}

fn request_among(reviews: &[PostedReview]) -> Option<i64> {
    reviews.iter().rfind(|review| review.state == ReviewState::RequestReview).map(|it| it.id)
}

pub fn review_of<'a>(job: &Job, reviews: &'a [PostedReview]) -> Option<&'a PostedReview> {
    let mut submitted = reviews.iter().filter(|review| review.state == ReviewState::Comment);
    submitted.find(|review| run_of(&review.body).is_some_and(|run| run == job.run))
}

impl Look<'_> {
    async fn go_on(self) -> Result<Next, Failure> {
        let (Service { forge, store, .. }, key) = (self.service, self.key);
        if let Some(job) = store.job(key)?.filter(|job| job.stage == Stage::Posting) {
            return self.settle(&job).await;
        }
        for review in self.reviews.iter().filter(|review| review.state == ReviewState::Pending) {
            forge.delete_review(&self.repo.name, key.number, review.id).await?;
        }
        let Some(tracked) = store.tracked(key)? else { return Ok(Next::Done) };
        let (target, request) = (target_of(&self.pull), request_among(&self.reviews));
        let decision =
            decide(&Situation { pull: &self.pull, target: &target, request, tracked: &tracked });
        match decision {
            Decision::Continue => {}
            Decision::Rest => self.rest(&tracked).await?,
            Decision::Shelve => store.shelve(key)?,
            Decision::PassOver(why) => store.pass_over(key, &passed_over(why))?,
            Decision::Start { requested } => self.start(requested, request)?,
        }
        if request.is_some() {
            let cleared = forge.clear_request(self.bot, &self.repo.name, key.number).await;
            unless_refused("clear the review request", cleared)?;
        }
        if self.converse().await? {
            return Ok(Next::Again);
        }
        match store.job(key)? {
            Some(job) if job.stage == Stage::Checks => self.check(job).await,
            Some(job) if job.stage == Stage::Ready => self.publish(&job).await,
            _ => Ok(Next::Done),
        }
    }

    pub fn start(&self, requested: bool, request: Option<i64>) -> Result<(), Failure> {
        let (key, target) = (self.key, target_of(&self.pull));
        let name = format!("{}#{}", self.repo.name, key.number);
        info!(pull = name, head = target.head, requested, "job started");
        let author = self.pull.user.as_ref().map_or(0, |user| user.id);
        let job = NewJob { key, name, author, target, requested, request };
        let status = Status::new(StatusState::Pending, Message::new("status.checking"));
        Ok(self.service.store.start_job(&job, &status, &passed_over("status.replaced"))?)
    }

    /// No event says that a comment was resolved, so a pull request that the gate holds is polled.
    async fn rest(&self, tracked: &Tracked) -> Result<(), Failure> {
        let store = &self.service.store;
        if self.pull.merged {
            return Ok(store.retire_statuses(self.key)?);
        }
        // The comments are about an earlier commit, so resolving them says nothing of this one.
        if has_failed(tracked) {
            return Ok(());
        }
        match store.memory(self.key)?.filter(|it: &Memory| it.is_failing() && !it.is_paused) {
            Some(stored) => self.recount(&stored).await,
            None => Ok(()),
        }
    }

    /// Brings the status of a pull request without a job in line with its comments.
    pub async fn recount(&self, stored: &Memory) -> Result<(), Failure> {
        let memory = self.memory().await?;
        if memory != *stored {
            let (target, status) = (&target_of(&self.pull), &memory.status(memory.tally(0)));
            self.service
                .store
                .end_job(self.key, &Ending { target, status, memory: Some(&memory) })?;
        }
        Ok(())
    }

    async fn check(&self, mut job: Job) -> Result<Next, Failure> {
        let Service { store, config, .. } = self.service;
        let work: CheckWork = store.work(&job)?.unwrap_or_default();
        let waiting = store.queue()?.iter().filter(|other| other.author == job.author).count();
        let without_model = match work.without_model {
            _ if self.pull.merged => Some(Message::new("status.why.merged")),
            None if waiting >= config.server.jobs_per_author => {
                Some(Message::new("status.why.queue-limit").number("jobs", waiting))
            }
            why => why,
        };
        let may_wait = config.model.enabled && without_model.is_none();
        let memory = self.memory().await?;
        let subject = self.subject(&memory);
        let request =
            Request::Check { subject: subject.clone(), source: self.source(), without_model };
        let (Checks { mut pass, commits }, worker) =
            job::fetching(self.service, self.key.repository, &request).await?;
        store.set_language(self.key.repository, &pass.manners.language)?;
        self.steer(&mut pass)?;

        let occasion = self.occasion(&job);
        let scope = Scope::new(&memory, &pass.review.files, occasion);
        let is_held_back = pass.manners.held_back.is_some() && occasion != Occasion::Request;
        let is_for_model = !is_held_back && !pass.manners.checks_only;
        if !(may_wait && is_for_model && scope.has_pieces(&pass.review.files)) {
            store.advance(&job, Stage::Ready, &pass)?;
            return Ok(Next::Again);
        }
        job.found = plan(&memory, &pass, occasion, &job.target.head).1.new;
        let reading = Reading { subject, commits, only: scope.paths };
        let (failed_readings, cut_readings) = (work.failed_readings, work.cut_readings);
        let work = ModelWork { reading, failed_readings, cut_readings };
        if store.advance(&job, Stage::Model, &work)? && store.queue()?.len() == 1 {
            self.service.next_reader.keep(job.id, worker);
        }
        Ok(Next::Done)
    }

    pub fn subject(&self, memory: &Memory) -> Subject {
        Subject {
            repository: self.key.repository,
            title: self.pull.title.clone(),
            author: self.pull.user.as_ref().map(|user| user.login.clone()).unwrap_or_default(),
            head_branch: self.pull.head.name.clone(),
            base_branch: self.pull.base.name.clone(),
            watched: memory.watched(),
        }
    }

    pub fn source(&self) -> Source {
        Source {
            url: self.service.forge.clone_url(&self.repo.name),
            number: self.key.number,
            head: self.pull.head.sha.clone(),
            default_branch: self.repo.default_branch.clone(),
            merged_from: self.pull.merged.then(|| self.pull.merge_base.clone()),
        }
    }

    pub fn occasion(&self, job: &Job) -> Occasion {
        // A job from a restored backup may have given its answer long ago.
        match () {
            () if job.requested && review_of(job, &self.reviews).is_none() => Occasion::Request,
            () if self.pull.merged => Occasion::Merged,
            () => Occasion::NewCode,
        }
    }

    /// What the store remembers, together with what the forge shows.
    pub async fn memory(&self) -> Result<Memory, Failure> {
        let mut memory: Memory = self.service.store.memory(self.key)?.unwrap_or_default();
        memory.recall(&self.submitted(), &self.comments().await?);
        Ok(memory)
    }

    pub fn submitted(&self) -> Vec<PostedReview> {
        self.reviews.iter().filter(|review| review.state == ReviewState::Comment).cloned().collect()
    }

    pub async fn comments(&self) -> Result<Vec<PostedComment>, Failure> {
        let (forge, repo) = (&self.service.forge, &self.repo.name);
        let mut comments = Vec::new();
        for review in self.submitted().iter().filter(|review| review.comments_count > 0) {
            comments.extend(forge.comments_by(self.bot, repo, self.key.number, review.id).await?);
        }
        Ok(comments)
    }
}
