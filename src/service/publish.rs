//! Posts a job's review, exactly once.
//!
//! The store says `Posting` before the review is sent. Whoever finds a job in that stage cannot know
//! whether it arrived, and looks for its mark on the forge.

use std::time::Duration;

use tracing::info;

use super::failure::unless_refused;
use super::logic::{self, Outcome, Pass, Post, plan};
use super::step::{CheckWork, Look, Next, review_of};
use super::{Failure, wording_or_english};
use crate::store::{Ending, Job, Stage};

/// A forge that adds nothing to a review for this long is no longer working on it.
pub const QUIET: Duration = Duration::from_secs(2);

impl Look<'_> {
    pub async fn publish(&self, job: &Job) -> Result<Next, Failure> {
        let (service, head) = (self.service, &job.target.head);
        let Some(mut pass): Option<Pass> = service.store.work(job)? else {
            return self.start_over(job);
        };
        self.read_thumbs(&pass).await?;
        self.steer(&mut pass)?;
        let (post, mut outcome) = plan(&self.memory().await?, &pass, self.occasion(job), head);
        // A push or a request may have come in while the forge was being asked.
        if service.store.tracked(self.key)?.is_none_or(|now| now.ticket != self.ticket) {
            return Ok(Next::Again);
        }
        let wording = || wording_or_english(&service.config, Some(&pass.manners.language));
        match post {
            Post::Nothing => {}
            Post::Update(news) => {
                let update = self.submitted().iter().rev().find_map(|review| {
                    let body = logic::updated_summary(&wording(), &review.body, &news)?;
                    Some((review.summary_comment()?, body))
                });
                if let Some((comment, body)) = update {
                    let edited = service.forge.edit_comment(&self.repo.name, comment, &body).await;
                    unless_refused("update the summary", edited)?;
                }
            }
            Post::Review(review) => {
                let review = logic::new_review(&wording(), &review, &outcome, &job.run, head);
                if !service.store.advance(job, Stage::Posting, &(&outcome, &pass))? {
                    return Ok(Next::Again);
                }
                let posted = service.forge.post_review(&self.repo.name, self.key.number, &review);
                outcome.memory.posted(&posted.await?);
                service.metrics.reviews.inc();
                info!(pull = job.name, comments = review.comments.len(), "review posted");
            }
        }
        self.conclude(job, outcome).await?;
        Ok(if self.pull.merged { Next::Again } else { Next::Done })
    }

    /// Finds out what became of a review whose reply never came.
    pub async fn settle(&self, job: &Job) -> Result<Next, Failure> {
        let (service, mut reviews) = (self.service, self.reviews.clone());
        let Some((mut outcome, pass)): Option<(Outcome, Pass)> = service.store.work(job)? else {
            return self.start_over(job);
        };
        loop {
            if let Some(review) = review_of(job, &reviews) {
                service.metrics.reviews.inc();
                info!(pull = job.name, "the review had arrived");
                outcome.memory.posted(review);
                self.conclude(job, outcome).await?;
                return Ok(Next::Again);
            }
            tokio::time::sleep(QUIET).await;
            let later =
                service.forge.reviews_by(self.bot, &self.repo.name, self.key.number).await?;
            if later == reviews {
                service.store.advance(job, Stage::Ready, &pass)?;
                return Ok(Next::Again);
            }
            reviews = later;
        }
    }

    /// Another version of this program stored the job's work.
    fn start_over(&self, job: &Job) -> Result<Next, Failure> {
        self.service.store.advance(job, Stage::Checks, &CheckWork::default())?;
        Ok(Next::Again)
    }

    async fn conclude(&self, job: &Job, outcome: Outcome) -> Result<(), Failure> {
        let Outcome { memory, text, fixed, language, new } = outcome;
        let (service, target) = (self.service, &job.target);
        if !fixed.is_empty() {
            let comments = self.comments().await?;
            let wording = wording_or_english(&service.config, Some(&language));
            for comment in comments {
                if let Some(body) =
                    logic::marked_fixed(&wording, &comment.body, &fixed, &target.head)
                {
                    let edited =
                        service.forge.edit_comment(&self.repo.name, comment.id, &body).await;
                    unless_refused("mark a comment as fixed", edited)?;
                }
            }
        }
        self.record_remarks(&memory)?;
        let status = memory.status(text);
        service
            .store
            .end_job(self.key, &Ending { target, status: &status, memory: Some(&memory) })?;
        service.metrics.jobs_done.inc();
        service.metrics.findings.inc_by(new as u64);
        info!(pull = job.name, new, fixed = fixed.len(), "job done");
        Ok(())
    }
}
