//! A whole change, read by the configured model.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use futures_util::{StreamExt, stream};

use super::ask::{Asker, Subject};
use super::calibration::{Calibration, Trust, Verdict};
use super::description::Writer;
use super::judge::{Suspect, judge};
use super::pieces::{Piece, Source, moved};
use super::plan::{self, Task};
use super::prompts::{OVERVIEW, SENTENCE};
use super::recall::Recall;
use super::server::{Failure, Server, Tokens, Unavailable};
use super::{FileReading, Guidance, Input, OnProgress, Progress, Reading, guidance};
use crate::cache::Store;
use crate::config::ModelConfig;
use crate::finding::Message;

const MOST_COMMENTS: usize = 5;
/// The overview is made from the sentences of the riskiest files.
const OVERVIEW_SENTENCES: usize = 5;
const DAYS_ANSWERS_ARE_KEPT: u32 = 90;

pub struct Reader {
    pub(super) server: Server,
    cache_dir: PathBuf,
    calibration_dir: PathBuf,
    guidance: Guidance,
}

/// What one task came to.
struct Outcome {
    suspect: Result<Option<Suspect>, Failure>,
    sentence: Option<Result<String, Failure>>,
}

impl Reader {
    pub async fn connect(config: &ModelConfig, cache_dir: &Path) -> Result<Self, Unavailable> {
        let server = Server::connect(config).await?;
        Ok(Self {
            server,
            cache_dir: cache_dir.into(),
            calibration_dir: cache_dir.into(),
            guidance: Guidance::default(),
        })
    }

    /// For a caller with several cache folders, so that the model is calibrated only once.
    pub fn with_calibration_dir(self, dir: &Path) -> Self {
        Self { calibration_dir: dir.into(), ..self }
    }

    pub fn with_guidance(self, guidance: Guidance) -> Self {
        Self { guidance, ..self }
    }

    pub fn name(&self) -> &str {
        &self.server.model.name
    }

    /// Of the questions that this reader really asked; stored answers cost none.
    pub fn tokens(&self) -> Tokens {
        self.server.tokens()
    }

    /// What calibration has found so far. It asks nothing.
    pub fn verdict(&self) -> Option<Verdict> {
        self.calibration().verdict()
    }

    fn calibration(&self) -> Calibration<'_> {
        Calibration::open(&self.server, &self.calibration_dir)
    }

    /// Runs the pairs that are left, unless the operator has set a threshold. Safe to interrupt.
    pub async fn calibrate(&self, progress: OnProgress<'_>) -> anyhow::Result<()> {
        if self.server.config.threshold.is_none() {
            self.calibration().finish(progress).await.map_err(|why| self.server.explain(&why))?;
        }
        Ok(())
    }

    pub async fn read(&self, inputs: &[Input<'_>], progress: OnProgress<'_>) -> Reading {
        let store = Store::open(&self.cache_dir, "answers.sqlite");
        store.forget_after(DAYS_ANSWERS_ARE_KEPT);
        let sources: Vec<_> = inputs.iter().copied().map(Source::new).collect();
        let asker = Asker::guided(&self.server, &store, self.guidance.clone());
        let mut recalls: Vec<_> = sources.iter().map(|source| Recall::of(&asker, source)).collect();
        let moves = moved::find(&sources);
        let cut = |file: usize| recalls[file].cut(&asker, &sources[file], &moves[file]);
        let mut files: Vec<_> = (0..sources.len()).map(cut).collect();
        let unread = |pieces: &Vec<_>| FileReading { pieces: pieces.len(), ..Default::default() };
        let mut reading =
            Reading { files: files.iter().map(unread).collect(), ..Default::default() };
        if files.iter().all(Vec::is_empty) {
            return reading;
        }

        let is_too_long = |source: &Source<'_>| {
            guidance::excerpt(&source.instructions, asker.room.instructions) != source.instructions
        };
        if sources.iter().any(is_too_long) {
            reading.notes.push(Message::new("model.note.long-instructions"));
        }
        let threshold = match self.trust(progress).await {
            Ok(Trust::Comments { threshold }) => Some(threshold),
            Ok(Trust::SummariesOnly(why)) => {
                reading.summaries_only = true;
                reading.notes.push(why);
                reading.files.iter_mut().for_each(|file| file.pieces = file.pieces.min(1));
                None
            }
            Err(failure) => {
                let files = reading.files.iter_mut().filter(|file| file.pieces > 0);
                files.for_each(|file| file.failure = Some(failure.message()));
                return reading;
            }
        };
        for (recall, pieces) in recalls.iter().zip(&mut files) {
            recall.spare(&asker, pieces, threshold);
        }
        let tasks = match threshold {
            Some(_) => plan::for_comments(&asker, &files),
            None => plan::for_sentences(&asker, &files),
        };
        let outcomes = run(&asker, &tasks, threshold, progress).await;
        for (task, outcome) in tasks.iter().zip(&outcomes) {
            let clean_at = threshold.filter(|_| matches!(outcome.suspect, Ok(None)));
            let sentence = outcome.sentence.as_ref().and_then(|answer| answer.as_deref().ok());
            recalls[task.file].note(task.piece, clean_at, sentence);
        }
        for of_file in tasks.chunk_by(|a, b| a.file == b.file) {
            recalls[of_file[0].file].save(&asker);
        }
        let writer = Writer {
            writes_english: self.guidance.foreign_language().is_none(),
            failed_calibration: reading.summaries_only,
        };
        reading.record(&files, &tasks, outcomes, writer);
        reading.add_overview(&asker, &tasks, writer).await;
        reading
    }

    async fn trust(&self, progress: OnProgress<'_>) -> Result<Trust, Failure> {
        match self.server.config.threshold {
            Some(threshold) => Ok(Trust::Comments { threshold }),
            None => Ok(self.calibration().at_least_provisional(progress).await?.trust()),
        }
    }
}

async fn run(
    asker: &Asker<'_>,
    tasks: &[Task<'_>],
    threshold: Option<f64>,
    report: OnProgress<'_>,
) -> Vec<Outcome> {
    let files = tasks.chunk_by(|a, b| a.file == b.file).count();
    let mut progress = Progress { files, pieces: tasks.len(), ..Progress::default() };
    report(progress);
    let work: Vec<_> = tasks.iter().map(|task| perform(asker, task, threshold)).collect();
    let mut results = stream::iter(work).buffered(asker.server.config.concurrency.get());
    let mut outcomes = Vec::new();
    while let Some(outcome) = results.next().await {
        let (this, next) = (&tasks[outcomes.len()], tasks.get(outcomes.len() + 1));
        progress.pieces_done += 1;
        progress.files_done += usize::from(next.is_none_or(|next| next.file != this.file));
        report(progress);
        outcomes.push(outcome);
    }
    outcomes
}

async fn perform(asker: &Asker<'_>, task: &Task<'_>, threshold: Option<f64>) -> Outcome {
    let mut suspect = match threshold {
        Some(threshold) => judge(asker, task.piece, threshold).await,
        None if task.piece.fits => Ok(None),
        None => Err(Failure::TooLong),
    };
    let mut sentence = None;
    if task.describes && matches!(suspect, Ok(_) | Err(Failure::Cut | Failure::Unreadable)) {
        let answer = match &task.piece.past_sentence {
            Some(sentence) => Ok(sentence.clone()),
            None => asker.sentence(&task.piece.whole, &asker.guidance.in_language(SENTENCE)).await,
        };
        match answer {
            // With no other question, the piece has not been read.
            Err(failure) if threshold.is_none() && failure != Failure::Cut => {
                suspect = Err(failure)
            }
            answer => sentence = Some(answer),
        }
    }
    Outcome { suspect, sentence }
}

impl Reading {
    fn record(
        &mut self,
        files: &[Vec<Piece<'_>>],
        tasks: &[Task<'_>],
        outcomes: Vec<Outcome>,
        writer: Writer,
    ) {
        let (mut suspects, mut undescribed) = (Vec::new(), Vec::new());
        for (task, outcome) in tasks.iter().zip(outcomes) {
            let file = &mut self.files[task.file];
            match outcome.suspect {
                Ok(suspect) => {
                    file.pieces_read += 1;
                    suspects.extend(suspect.map(|suspect| (task.file, suspect)));
                }
                Err(failure) => file.failure = file.failure.take().or(Some(failure.message())),
            }
            match outcome.sentence {
                Some(Ok(answer)) => {
                    let shown = files[task.file].iter().map(|piece| piece.whole.text.as_str());
                    file.summary =
                        writer.description(&answer, &shown.collect::<Vec<_>>().join("\n"));
                }
                Some(Err(failure)) => undescribed.push(failure),
                None => {}
            }
        }
        if let Some(failure) = undescribed.first() {
            let note = Message::new("model.note.undescribed").number("files", undescribed.len());
            self.notes.push(note.message("why", failure.message()));
        }

        suspects.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
        let mut seen = HashSet::new();
        suspects.retain(|(file, suspect)| seen.insert((*file, suspect.finding.fingerprint())));
        if suspects.len() > MOST_COMMENTS {
            let left_out = suspects.split_off(MOST_COMMENTS).len();
            self.notes.push(Message::new("model.note.left-out").number("comments", left_out));
        }
        for (file, Suspect { finding, .. }) in suspects {
            self.surest_first.push((finding.path.clone(), finding.line));
            self.files[file].findings.push(finding);
        }
    }

    async fn add_overview(&mut self, asker: &Asker<'_>, tasks: &[Task<'_>], writer: Writer) {
        let described = tasks.iter().filter(|task| task.describes);
        let sentences = described.filter_map(|task| self.files[task.file].summary.as_deref());
        let sentences: Vec<_> = sentences.take(OVERVIEW_SENTENCES).collect();
        if sentences.len() < 2 {
            // One file's sentence speaks for the change only if there is no other file.
            let is_alone = self.files.iter().filter(|file| file.pieces > 0).count() == 1;
            self.overview = sentences.first().filter(|_| is_alone).map(|&only| only.to_owned());
            return;
        }
        let subject = Subject::new(sentences.join("\n"));
        match asker.sentence(&subject, &asker.guidance.in_language(OVERVIEW)).await {
            Ok(answer) => self.overview = writer.description(&answer, &subject.text),
            Err(failure) => {
                self.notes
                    .push(Message::new("model.note.no-overview").message("why", failure.message()));
            }
        }
    }
}
