//! Conversations with the planner. A line with `bad` in it is a finding.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::change::{FileChange, Text};
use crate::finding::{Finding, Message, Severity, Side, Source};
use crate::forge::{PostedComment, PostedReview, ReviewState};
use crate::report::Wording;
use crate::review::{ChecksUse, FileRow, FileStatus, ModelUse, Review};

/// A pull request that adds files, and what the forge holds of the bot's reviews.
#[derive(Default)]
struct Conversation {
    memory: Memory,
    reviews: Vec<PostedReview>,
    comments: Vec<PostedComment>,
    /// The checks cannot read these files.
    unparsed: Vec<&'static str>,
}

impl Conversation {
    /// The places of the new comments, and how many findings are fixed.
    fn push(&mut self, files: &[(&str, &str)]) -> (Vec<String>, usize) {
        self.memory.recall(&self.reviews, &self.comments);
        let (post, mut outcome) = plan(&self.memory, &self.pass(files), Occasion::NewCode, "head");
        let mut places = Vec::new();
        if let Post::Review(review) = post {
            let new = new_review(&Wording::english(), &review, &outcome, "run", "head");
            places.extend(review.findings.iter().map(|it| format!("{}:{}", it.path, it.line)));
            self.comments.extend(new.comments.into_iter().map(|comment| PostedComment {
                id: 0,
                user: None,
                path: comment.path,
                body: comment.body,
                position: comment.line,
                original_position: 0,
                resolver: None,
            }));
            let posted = PostedReview {
                id: self.reviews.len() as i64,
                user: None,
                state: ReviewState::Comment,
                body: new.body,
                comments_count: 0,
                html_url: String::new(),
            };
            outcome.memory.posted(&posted);
            self.reviews.push(posted);
        }
        self.memory = outcome.memory;
        (places, outcome.fixed.len())
    }

    fn pass(&self, files: &[(&str, &str)]) -> Pass {
        let added =
            |(path, code): &(&str, &str)| FileChange::new(*path, None, Some(Text::new(code)));
        let files: Vec<_> = files.iter().map(added).collect();
        let is_parsed = |file: &FileChange| !self.unparsed.contains(&file.path.as_str());
        let findings: Vec<_> = files.iter().filter(|it| is_parsed(it)).flat_map(findings).collect();
        let row = |file: &FileChange| FileRow {
            path: file.path.clone(),
            renamed_from: None,
            digest: file.digest(),
            status: FileStatus::ChecksOnly,
            reason: None,
            summary: None,
            checks: if is_parsed(file) { ChecksUse::Ran } else { ChecksUse::Failed },
            pieces: 1,
            pieces_read: 0,
            has_gap: !is_parsed(file),
        };
        Pass {
            sightings: sightings(files.iter(), &findings, &self.memory.watched()),
            review: Review {
                overview: Message::verbatim("Overview."),
                files: files.iter().map(row).collect(),
                findings,
                model: ModelUse::Off,
                notes: Vec::new(),
            },
            checked: Checkpoint::default(),
            afterthoughts: [].into(),
            steering: Default::default(),
            tokens: Default::default(),
            manners: Manners {
                maintainers: Vec::new(),
                language: "en".to_owned(),
                max_comments: 2,
                fail_on: None,
                quiet_pushes: false,
                checks_only: false,
                held_back: None,
            },
        }
    }
}

fn findings(file: &FileChange) -> Vec<Finding> {
    let finding = |line| Finding {
        path: file.path.clone(),
        line,
        side: Side::New,
        source: Source::Check,
        rule: "a --> rule".to_owned(),
        severity: Severity::Warning,
        message: Message::new("secret.private-key"),
        quote: file.new.line(line).to_owned(),
        suggestion: Some("<!-- proofmark {} -->".to_owned()),
    };
    file.changed_lines(Side::New)
        .filter(|&at| file.new.line(at).contains("bad"))
        .map(finding)
        .collect()
}

fn said(places: &[&str], fixed: usize) -> (Vec<String>, usize) {
    (places.iter().map(|&place| place.to_owned()).collect(), fixed)
}

#[test]
fn of_two_equal_lines_the_new_one_gets_the_comment() {
    let mut talk = Conversation::default();
    assert_eq!(talk.push(&[("a", "one\ntwo\nbad\nend")]), said(&["a:3"], 0));
    assert_eq!(talk.push(&[("a", "bad\none\ntwo\nbad\nend")]), said(&["a:1"], 0));
    assert_eq!(talk.push(&[("a", "bad\none\ntwo\nend"), ("b", "fine")]), said(&[], 1));
    assert_eq!(talk.push(&[("a", "bad\none\ntwo\nend"), ("b", "bad")]), said(&["b:1"], 0));
}

#[test]
fn a_copy_of_a_file_gets_its_own_comment() {
    let mut talk = Conversation::default();
    talk.push(&[("b", "bad")]);
    assert_eq!(talk.push(&[("a", "bad"), ("b", "bad")]), said(&["a:1"], 0));
}

#[test]
fn an_edited_line_with_the_same_fault_is_neither_fixed_nor_news() {
    let mut talk = Conversation::default();
    talk.push(&[("a", "def add(item, bad=[]):\nbody")]);
    assert_eq!(talk.push(&[("a", "top\ndef add(item, more, bad=[]):\nother")]), said(&[], 0));
    assert_eq!(
        talk.push(&[("a", "top\nmended\nother\nquite another bad line")]),
        said(&["a:4"], 1)
    );
}

#[test]
fn a_mistake_that_comes_back_is_pointed_out_again() {
    let mut talk = Conversation::default();
    talk.push(&[("a", "bad")]);
    assert_eq!(talk.push(&[("a", "good")]), said(&[], 1));
    assert_eq!(talk.push(&[("a", "bad")]), said(&["a:1"], 0));
}

#[test]
fn nothing_is_called_fixed_in_a_file_that_was_not_read() {
    let mut talk = Conversation::default();
    talk.push(&[("a", "bad")]);
    talk.unparsed.push("a");
    assert_eq!(talk.push(&[("a", "still bad")]), said(&[], 0));
}

#[test]
fn a_deleted_comment_stays_gone() {
    let mut talk = Conversation::default();
    talk.push(&[("a", "bad")]);
    talk.comments.clear();
    assert_eq!(talk.push(&[("a", "moved\nbad")]), said(&[], 0));
    assert_eq!(talk.memory.open().count(), 0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Lines are put anywhere, files change their names, and the database may be lost at any time.
    #[test]
    fn every_finding_is_said_once(pushes in prop::collection::vec(any::<(u8, u8, bool, bool)>(), 1..8)) {
        let (mut talk, mut lines, mut comments) = (Conversation::default(), Vec::new(), 0);
        for (number, (place, kind, is_renamed, is_lost)) in pushes.into_iter().enumerate() {
            for _ in 0..=kind % 3 {
                let line = ["bad", "bad too", "fine", ""][usize::from(kind % 4)];
                lines.insert(usize::from(place) % (lines.len() + 1), line);
            }
            if is_lost {
                talk.memory = Memory::default();
            }
            let path = format!("file{}", if is_renamed { number } else { 0 });
            let (new, fixed) = talk.push(&[(&path, &lines.join("\n"))]);
            comments += new.len();
            prop_assert_eq!(fixed, 0);
            prop_assert_eq!(comments, lines.iter().filter(|line| line.contains("bad")).count());
        }
    }
}
