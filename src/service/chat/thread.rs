//! The thread that a comment stands in. The forge's API names none, so it goes by the line.

use super::Turn;
use crate::finding::Side;
use crate::forge::{Anchor, Comment};
use crate::service::Failure;
use crate::service::logic::{Stated, stated};

impl<'a> Turn<'a> {
    /// The comments before it on the same line.
    pub(super) fn earlier(&self) -> impl Iterator<Item = (&'a Comment, &'a Anchor)> {
        let (own, id) = (self.comment.anchor.as_ref(), self.comment.id);
        let anchored =
            self.all.iter().filter_map(|comment| Some((comment, comment.anchor.as_ref()?)));
        anchored.filter(move |(comment, anchor)| {
            own.is_some_and(|own| {
                comment.id < id
                    && (&own.path, own.line()) == (&anchor.path, anchor.line())
                    && (own.review == anchor.review || own.code() == anchor.code())
            })
        })
    }

    /// A reply belongs to the review that it answers, unless it is part of a review of its own.
    pub(super) fn findings(&self) -> Vec<(&'a Comment, Stated<'a>)> {
        let review = self.comment.anchor.as_ref().map(|anchor| anchor.review);
        let (answered, others): (Vec<_>, Vec<_>) = self
            .earlier()
            .filter(|(comment, _)| self.is_bots(comment))
            .filter_map(|(comment, _)| Some((comment, stated(&comment.body)?)))
            .partition(|(comment, _)| comment.anchor.as_ref().map(|it| it.review) == review);
        if answered.is_empty() {
            others.into_iter().filter(|(_, it)| !it.is_fixed).collect()
        } else {
            answered
        }
    }

    pub(super) fn is_bots(&self, comment: &Comment) -> bool {
        comment.user.as_ref().is_some_and(|user| user.id == self.look.bot.id)
    }

    /// Where the thread's finding is in the change as it stands, if that is known.
    pub(super) fn place_now(&self) -> Result<Option<(String, Side, u32)>, Failure> {
        let Some((anchor, (_, stated))) = self.comment.anchor.as_ref().zip(self.findings().pop())
        else {
            return Ok(None);
        };
        let mut remarks = self.current_memory()?.unwrap_or_default().remarks().into_iter();
        Ok(remarks
            .find(|it| it.finding == stated.finding && !it.is_fixed)
            .map(|it| (it.path, anchor.line().0, it.line)))
    }
}
