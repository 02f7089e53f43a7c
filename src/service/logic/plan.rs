//! From what was said before and what a pass found to what is posted now.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::matching::{excerpt, locate};
use super::memory::{Identity, Said, State};
use super::pass::Sighting;
use super::{Memory, Occasion, Pass, Scope};
use crate::finding::{Finding, Message, Source};
use crate::review::{ChecksUse, FileRow, FileStatus, ModelUse, Review};

/// Fixed findings that a review names; the others are counted.
const MOST_NAMED: usize = 10;

/// What holds once the plan is carried out.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    pub memory: Memory,
    pub text: Message,
    /// How many findings are new.
    pub new: usize,
    /// The ids of findings whose comments are to be marked as fixed.
    pub fixed: Vec<usize>,
    pub language: String,
}

#[derive(Debug)]
pub enum Post {
    Nothing,
    /// It holds the new findings only, and they are the last that the outcome's memory has.
    Review(Review),
    /// The last review's summary gets these sentences.
    Update(Vec<Message>),
}

pub fn plan(before: &Memory, pass: &Pass, occasion: Occasion, head: &str) -> (Post, Outcome) {
    let Pass { review, manners, .. } = pass;
    let is_paused = pass.steering.is_paused && occasion != Occasion::Request;
    let mut memory = Memory { fail_on: manners.fail_on, is_paused, ..before.clone() };
    let outcome = |memory, text, new, fixed| Outcome {
        memory,
        text,
        new,
        fixed,
        language: manners.language.clone(),
    };
    if let Some(why) = manners.held_back.clone().filter(|_| occasion != Occasion::Request) {
        return (Post::Nothing, outcome(memory, why, 0, Vec::new()));
    }

    let mut scope = Scope::new(before, &review.files, occasion);
    let has_moved = scope.has_lost_edits || scope.paths.as_ref().is_none_or(|all| !all.is_empty());
    if occasion == Occasion::Request {
        memory.said.retain(|said| said.state != State::Withheld);
    }
    let (repeats, fixed) = follow(&mut memory.said, pass, has_moved);
    let still_open = memory.open().count();
    let (findings, declined) = add_news(&mut memory.said, pass, &scope, &repeats);
    if let Some(paths) = &mut scope.paths {
        paths.extend(findings.iter().map(|finding| finding.path.clone()));
    }
    (memory.edits, memory.placed) = (scope.edits.clone(), scope.placed.clone());
    memory.checked = Some(pass.checked.clone());

    let files: Vec<_> =
        review.files.iter().filter(|it| scope.contains(&it.path)).cloned().collect();
    let new = findings.len();
    let text = match &review.model {
        ModelUse::Unavailable { .. } if scope.has_pieces(&files) => {
            Message::new("status.done-without-model").message("done", memory.tally(new))
        }
        _ => memory.tally(new),
    };
    let overview = match scope.paths {
        None => review.overview.clone(),
        Some(_) => Message::new("push.overview")
            .code("commit", short(head))
            .number("files", files.len())
            .number("new", new),
    };
    let mut notes = recap(&fixed, still_open);
    notes.extend((declined > 0).then(|| Message::new("chat.held-back").number("count", declined)));
    let is_worth_a_review = declined > 0 && before.review.is_none()
        || scope.has_pieces(&files)
        || files.iter().any(|file| file.has_gap)
        || !fixed.is_empty();
    let post = match occasion {
        Occasion::Merged if new == 0 => Post::Nothing,
        Occasion::NewCode if new == 0 && !is_worth_a_review => Post::Nothing,
        Occasion::NewCode if new == 0 && manners.quiet_pushes && scope.paths.is_some() => {
            Post::Update([vec![overview], notes].concat())
        }
        _ => {
            notes.extend(review.notes.iter().cloned());
            Post::Review(Review { overview, files, findings, notes, model: review.model.clone() })
        }
    };
    (post, outcome(memory, text, new, fixed.iter().map(|said| said.identity.id).collect()))
}

/// Brings each of `said` up to date. Gives the sightings that they account for, and what is fixed.
fn follow(said: &mut [Said], pass: &Pass, has_moved: bool) -> (HashSet<usize>, Vec<Said>) {
    let places = locate(said, pass);
    let is_unread = |file: &&FileRow| {
        file.checks == ChecksUse::Failed || file.status == FileStatus::Skipped && file.has_gap
    };
    let paths = |files: Vec<&'_ FileRow>| -> HashSet<String> {
        files.into_iter().map(|file| file.path.clone()).collect()
    };
    let files = pass.review.files.iter();
    let unread = paths(files.clone().filter(is_unread).collect());
    let skipped = paths(files.filter(|file| file.status == FileStatus::Skipped).collect());
    let mut fixed = Vec::new();
    for (said, place) in said.iter_mut().zip(&places) {
        let seen = place.map(|at| &pass.sightings[at]);
        if let Some(seen) = seen {
            move_to(said, seen, pass);
        }
        // The model is not asked again about all that it said, so there the line must be gone.
        let is_gone = seen.is_none_or(|seen| {
            said.identity.source == Source::Check
                && seen.finding.is_none()
                && !skipped.contains(&seen.path)
        });
        if said.state == State::Open && has_moved && is_gone && !unread.contains(&said.path) {
            said.state = State::Fixed;
            fixed.push(said.clone());
        }
    }
    (places.into_iter().flatten().collect(), fixed)
}

fn move_to(said: &mut Said, seen: &Sighting, pass: &Pass) {
    let Sighting { print, path, line, context, finding } = seen.clone();
    said.identity = Identity { print, line, context, ..said.identity.clone() };
    said.path = path;
    if let Some(finding) = finding.and_then(|at| pass.review.findings.get(at)) {
        said.quote = Some(excerpt(&finding.quote));
    }
}

/// Gives the new findings, and how many more a maintainer has declined.
fn add_news(
    said: &mut Vec<Said>,
    pass: &Pass,
    scope: &Scope,
    repeats: &HashSet<usize>,
) -> (Vec<Finding>, usize) {
    let fresh = pass.sightings.iter().enumerate().filter(|(at, _)| !repeats.contains(at));
    let fresh =
        fresh.filter_map(|(_, seen)| Some((seen, pass.review.findings.get(seen.finding?)?)));
    let (withheld, mut news): (Vec<_>, Vec<_>) = fresh.partition(|(seen, _)| {
        scope.paths.is_some() && seen.finding.is_some_and(|at| pass.afterthoughts.contains(&at))
    });
    news.retain(|(seen, _)| scope.contains(&seen.path) || scope.renamed.contains(&seen.path));
    let is_declined =
        |seen: &Sighting| seen.finding.is_some_and(|at| pass.steering.declined.contains(&at));
    let declined = news.extract_if(.., |(seen, _)| is_declined(seen)).count();

    let mut ids = said.iter().map(|said| said.identity.id + 1).max().unwrap_or(1)..;
    for (state, list) in [(State::Withheld, &withheld), (State::Open, &news)] {
        said.extend(list.iter().zip(&mut ids).enumerate().map(|(rank, ((seen, finding), id))| {
            Said {
                identity: Identity {
                    id,
                    rule: finding.rule.clone(),
                    source: finding.source,
                    severity: finding.severity,
                    print: seen.print.clone(),
                    context: seen.context.clone(),
                    line: seen.line,
                },
                path: seen.path.clone(),
                quote: Some(excerpt(&finding.quote)),
                is_inline: state == State::Open && rank < pass.manners.max_comments,
                state,
            }
        }));
    }
    (news.into_iter().map(|(_, finding)| finding.clone()).collect(), declined)
}

/// What became of the earlier comments.
fn recap(fixed: &[Said], still_open: usize) -> Vec<Message> {
    let named = fixed.iter().take(MOST_NAMED).filter(|said| !said.path.is_empty());
    let mut notes: Vec<_> = named
        .map(|Said { identity, path, .. }| {
            let by_check = identity.source == Source::Check;
            Message::new(if by_check { "push.fixed" } else { "push.line-changed" })
                .code("rule", &identity.rule)
                .code("place", format!("{path}:{}", identity.line))
        })
        .collect();
    for (key, count) in [("push.more-fixed", fixed.len() - notes.len()), ("push.open", still_open)]
    {
        notes.extend((count > 0).then(|| Message::new(key).number("count", count)));
    }
    notes
}

pub(super) fn short(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
