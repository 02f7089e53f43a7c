//! Posts a reply once, as near to the comment as the forge allows.

use super::{Reply, Turn, Work};
use crate::finding::Message;
use crate::forge::{Anchor, Comment, NewComment, NewReview};
use crate::service::Failure;
use crate::service::logic::{marked_reply, read_reply};
use crate::service::publish::QUIET;

impl Turn<'_> {
    pub(super) async fn reply(&self, reply: Reply) -> Result<(), Failure> {
        let (service, repo, number) =
            (self.look.service, &self.look.repo.name, self.look.key.number);
        if reply.is_sent {
            tokio::time::sleep(QUIET).await;
            if self.is_answered(&service.forge.comments(repo, number).await?) {
                return Ok(());
            }
        }
        let sent = Work::Reply(Reply { is_sent: true, ..reply.clone() });
        service.store.move_command(self.comment.id, Some(&sent))?;

        if let Some(anchor) = &self.comment.anchor {
            let body = marked_reply(&reply.markdown, self.comment.id);
            if service.forge.reply_in_thread(repo, number, (self.comment.id, anchor), &body).await?
            {
                return Ok(());
            }
        }
        let label = Message::new("chat.in-reply").code("person", &self.person.login);
        let link = format!("[{}](<{}>)", self.wording()?.markdown(&label), self.comment.html_url);
        let body =
            marked_reply(&format!("{}\n\n<sub>{link}</sub>", reply.markdown), self.comment.id);
        match &self.comment.anchor {
            Some(anchor) if self.is_in_place(anchor)? => {
                let (side, line) = anchor.line();
                let comments = vec![NewComment { path: anchor.path.clone(), side, line, body }];
                let review = NewReview {
                    commit: self.look.pull.head.sha.clone(),
                    body: String::new(),
                    comments,
                };
                service.forge.post_review(repo, number, &review).await?;
            }
            _ => service.forge.post_comment(repo, number, &body).await?,
        }
        Ok(())
    }

    pub(super) fn is_answered(&self, all: &[Comment]) -> bool {
        let mut replies =
            all.iter().filter(|it| self.is_bots(it)).filter_map(|it| read_reply(&it.body));
        replies.any(|(_, answers)| answers == self.comment.id)
    }

    /// A new comment with the same line number would be on the same code, and so join the thread.
    fn is_in_place(&self, anchor: &Anchor) -> Result<bool, Failure> {
        let (side, line) = anchor.line();
        Ok(anchor.commit == self.look.pull.head.sha
            || self.place_now()? == Some((anchor.path.clone(), side, line)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use crate::service::logic::{marked_reply, read_reply, run_of, stated};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_reply_cannot_pass_for_another_mark(
            text in r#"(<!-- proofmark | -->|\{"answers":[0-9]{1,21}\}|\n|é|[ {}"<>-]){0,12}"#,
            comment: i64,
        ) {
            prop_assert!(stated(&text).is_none() && run_of(&text).is_none());
            let marked = marked_reply(&text, comment);
            prop_assert_eq!(read_reply(&marked), Some((text.trim_end(), comment)));
        }
    }
}
