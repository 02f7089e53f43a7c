//! The model's lane: gets the model ready, has it read one job at a time, and calibrates it when idle.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use tracing::{info, warn};

use super::access::{self, Access};
use super::job::{self, Fault, Request, Worker};
use super::logic::Pass;
use super::queue::ModelCondition;
use super::step::{CheckWork, ModelWork};
use super::{Failure, PAUSE, Service};
use crate::finding::Message;
use crate::forge::User;
use crate::model::{self, Unavailable};
use crate::store::{self, Job, Stage};

/// After this many, a job goes out with its check findings.
const MOST_FAILED_READINGS: u32 = 3;
const IDLE_PROBE: Duration = Duration::from_secs(30);
/// Reviews come in bursts, and each would interrupt the calibration.
const IDLE_BEFORE_CALIBRATING: Duration = Duration::from_secs(5);
/// Before a download or a calibration is tried again with nobody waiting for it.
const REST: Duration = Duration::from_mins(10);
/// Each is a row on the forge for every waiting job.
const PERCENT_STEP: u8 = 5;

/// The child that checked the only job in the queue. It has the trees and findings that the reading needs.
#[derive(Default)]
pub struct NextReader(Mutex<Option<(i64, Worker)>>);

impl NextReader {
    pub fn keep(&self, job: i64, worker: Worker) {
        self.replace(Some((job, worker)));
    }

    fn replace(&self, next: Option<(i64, Worker)>) -> Option<(i64, Worker)> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), next)
    }
}

struct Lane<'a> {
    service: &'a Service,
    bot: &'a User,
    unavailable_since: Option<Instant>,
    next_pull: Instant,
    next_calibration: Instant,
}

pub async fn run(service: &Service, bot: &User) -> store::Result<()> {
    let now = Instant::now();
    let mut lane =
        Lane { service, bot, unavailable_since: None, next_pull: now, next_calibration: now };
    loop {
        if !service.config.model.enabled {
            // Jobs from before the settings changed.
            return lane.release_all(None);
        }
        let prepared = lane.prepare().await?;
        let (first, kept) =
            (service.store.queue()?.into_iter().next(), service.next_reader.replace(None));
        let is_wanted =
            |job: i64| prepared.is_ok() && first.as_ref().is_some_and(|it| it.id == job);
        let worker = kept.filter(|(job, _)| is_wanted(*job)).map(|(_, worker)| worker);
        match prepared {
            Err(why) => lane.go_without(&why).await?,
            Ok(()) => {
                if lane.unavailable_since.take().is_some() {
                    info!("the model is available");
                }
                lane.set(ModelCondition::Idle);
                match first {
                    Some(job) => lane.read(&job, worker).await?,
                    None => lane.idle().await?,
                }
            }
        }
    }
}

impl Lane<'_> {
    fn set(&self, condition: ModelCondition) {
        self.service.model.send_if_modified(|old| std::mem::replace(old, condition) != condition);
    }

    async fn prepare(&mut self) -> store::Result<Result<(), Unavailable>> {
        let config = &self.service.config.model;
        let found = model::check(config).await;
        let is_wanted = Instant::now() >= self.next_pull || !self.service.store.queue()?.is_empty();
        if !matches!(found, Err(Unavailable::Missing { .. })) || !is_wanted {
            return Ok(found);
        }
        info!(model = config.name, "downloading the model");
        let mut shown = None;
        let pulled = model::pull(config, |percent| {
            if shown.is_none_or(|shown: u8| shown.abs_diff(percent) >= PERCENT_STEP) {
                shown = Some(percent);
                self.set(ModelCondition::Downloading { percent });
            }
        });
        if let Err(error) = pulled.await {
            warn!("{error:#}");
        }
        self.next_pull = Instant::now() + REST;
        Ok(model::check(config).await)
    }

    async fn go_without(&mut self, why: &Unavailable) -> store::Result<()> {
        let since = *self.unavailable_since.get_or_insert_with(|| {
            warn!("{why}");
            Instant::now()
        });
        let deadline =
            Duration::from_secs(self.service.config.server.model_deadline_seconds.into());
        let may_return =
            matches!(why, Unavailable::Unreachable { .. }) && since.elapsed() < deadline;
        if !may_return {
            self.release_all(Some(why.message()))?;
        }
        self.set(ModelCondition::Unavailable);
        if self.service.store.queue()?.is_empty() {
            timeout(IDLE_PROBE, self.until_a_job_waits()).await.unwrap_or(Ok(()))
        } else {
            sleep(PAUSE).await;
            Ok(())
        }
    }

    /// Every waiting job goes on without the model.
    fn release_all(&self, without_model: Option<Message>) -> store::Result<()> {
        let (store, work) =
            (&self.service.store, CheckWork { without_model, ..CheckWork::default() });
        store.queue()?.iter().try_for_each(|job| store.advance(job, Stage::Checks, &work).map(drop))
    }

    async fn read(&self, job: &Job, worker: Option<Worker>) -> store::Result<()> {
        let (service, store) = (self.service, &self.service.store);
        // If the forge cannot be asked, reading does no harm: it is asked again before posting.
        if let Ok(Access::Off(..)) = access::confirm(service, self.bot, job.key.repository).await {
            return Ok(());
        }
        let Some(ModelWork { reading, failed_readings, cut_readings }) = store.work(job)? else {
            return store.advance(job, Stage::Checks, &CheckWork::default()).map(drop);
        };
        let show = |progress| self.set(ModelCondition::Reading { job: job.id, progress });
        show(None);
        let (request, start) = (Request::Read(reading), Instant::now());
        let reading = async {
            let mut worker = worker.map_or_else(|| Worker::start(service), Ok)?;
            worker.ask(&request, |progress| show(Some(progress))).await
        };
        let read: Result<Pass, Fault> = tokio::select! {
            read = reading => read,
            gone = self.until(|| Ok(store.job(job.key)?.as_ref() != Some(job))) => return gone,
        };
        service.metrics.reading_seconds.observe(start.elapsed().as_secs_f64());
        let fault = match read {
            Ok(pass) => {
                store.spent(job, start.elapsed(), pass.tokens.prompt, pass.tokens.answer)?;
                return store.advance(job, Stage::Ready, &pass).map(drop);
            }
            Err(fault) => fault,
        };
        warn!(pull = job.name, "the reading was cut short: {fault}");
        if matches!(fault, Fault::Model(_)) && model::check(&service.config.model).await.is_err() {
            return Ok(());
        }
        let failed_readings = failed_readings + u32::from(!fault.is_excused(cut_readings));
        let without_model =
            (failed_readings >= MOST_FAILED_READINGS).then(|| Failure::from(fault).message());
        let work = CheckWork { without_model, failed_readings, cut_readings: cut_readings + 1 };
        store.advance(job, Stage::Checks, &work)?;
        sleep(PAUSE / 4).await;
        Ok(())
    }

    /// Returns when a job waits, or it is time to see whether the model is still there.
    async fn idle(&mut self) -> store::Result<()> {
        let service = self.service;
        let is_due =
            service.config.model.threshold.is_none() && Instant::now() >= self.next_calibration;
        let pass_time = async {
            sleep(if is_due { IDLE_BEFORE_CALIBRATING } else { IDLE_PROBE }).await;
            // It ends at once if this model is calibrated, and else resumes where it was stopped.
            if is_due && let Err(fault) = job::run::<()>(service, &Request::Calibrate).await {
                warn!("the calibration was cut short: {fault}");
            }
        };
        tokio::select! {
            () = pass_time => {}
            waits = self.until_a_job_waits() => return waits,
        }
        if is_due {
            self.next_calibration = Instant::now() + REST;
        }
        Ok(())
    }

    async fn until_a_job_waits(&self) -> store::Result<()> {
        self.until(|| Ok(!self.service.store.queue()?.is_empty())).await
    }

    async fn until(&self, holds: impl Fn() -> store::Result<bool>) -> store::Result<()> {
        let mut changes = self.service.store.changes();
        while !holds()? && changes.changed().await.is_ok() {}
        Ok(())
    }
}
