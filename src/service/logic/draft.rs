//! A plan as the text that goes to the forge, with its marks.

use super::Outcome;
use super::marks::{self, CommentMark, ReviewMark};
use super::plan::short;
use crate::finding::{Message, Source};
use crate::forge::{NewComment, NewReview};
use crate::report::{Wording, markdown};
use crate::review::Review;

/// MySQL keeps 64 KiB.
const LARGEST_BODY: usize = 59_000;
const UPDATE: &str = "\n\n<!-- update -->\n\n";

pub fn new_review(
    wording: &Wording,
    review: &Review,
    outcome: &Outcome,
    run: &str,
    head: &str,
) -> NewReview {
    let said = &outcome.memory.said[outcome.memory.said.len() - review.findings.len()..];
    let inline = said.iter().take_while(|said| said.is_inline).count();
    let comments = review.findings.iter().zip(&said[..inline]).map(|(finding, said)| {
        let mark = CommentMark { identity: said.identity.clone(), fixed: false, ignored: false };
        let body = marks::append(&markdown::comment(wording, finding), &mark);
        NewComment { path: finding.path.clone(), side: finding.side, line: finding.line, body }
    });
    let summary = markdown::summary(wording, review, &review.findings[inline..]);
    let mut mark = ReviewMark {
        run: run.to_owned(),
        edits: outcome.memory.edits.clone(),
        listed: said[inline..].iter().map(|said| said.identity.clone()).collect(),
        fixed: outcome.fixed.clone(),
    };
    let mut body = marks::append(&summary, &mark);
    while body.len() > LARGEST_BODY && mark.shrink() {
        body = marks::append(&summary, &mark);
    }
    NewReview { commit: head.to_owned(), body, comments: comments.collect() }
}

/// The comment's new body, if it is among the fixed and does not say so yet.
pub fn marked_fixed(wording: &Wording, body: &str, fixed: &[usize], head: &str) -> Option<String> {
    let (text, mark): (_, CommentMark) = marks::read(body)?;
    let by_check = mark.identity.source == Source::Check;
    let key = if by_check { "push.comment-fixed" } else { "push.comment-line-changed" };
    (!mark.fixed && fixed.contains(&mark.identity.id)).then(|| {
        let label = wording.markdown(&Message::new("push.folded"));
        let heading = wording.markdown(&Message::new(key).code("commit", short(head)));
        let text =
            format!("{heading}\n\n<details><summary>{label}</summary>\n\n{text}\n\n</details>");
        marks::append(&text, &CommentMark { fixed: true, ..mark })
    })
}

/// A review's body with the news of the latest push below it, in the place of any earlier news.
pub fn updated_summary(wording: &Wording, body: &str, news: &[Message]) -> Option<String> {
    let (text, mark): (_, ReviewMark) = marks::read(body)?;
    let text = text.rsplit_once(UPDATE).map_or(text, |(original, _)| original);
    let news: Vec<_> = news.iter().map(|sentence| wording.markdown(sentence)).collect();
    Some(marks::append(&format!("{text}{UPDATE}---\n\n{}", news.join("\n\n")), &mark))
}
