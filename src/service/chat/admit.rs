//! Takes in the comments that speak to the bot: each once, and only so many.

use jiff::Timestamp;

use super::order::Order;
use super::{Turn, Work, is_maintainer};
use crate::finding::Message;
use crate::forge::Comment;
use crate::service::Failure;
use crate::service::failure::unless_refused;
use crate::service::step::Look;
use crate::store::{Admission, Command, OLDEST_COMMAND};

impl Look<'_> {
    pub(super) async fn admit(
        &self,
        all: &[Comment],
        deaf_until: Timestamp,
    ) -> Result<(), Failure> {
        let known = self.service.store.commands::<Work>(self.key)?;
        let is_new = |comment: &&Comment| {
            !known.contains_key(&comment.id)
                && comment.original_author.is_empty()
                && comment.created_at > deaf_until
                && Timestamp::now().duration_since(comment.created_at) < OLDEST_COMMAND
        };
        for turn in all.iter().filter(is_new).filter_map(|comment| Turn::new(self, comment, all)) {
            if turn.person.id != self.bot.id
                && Order::read(&turn.comment.body, &self.bot.login).is_some()
            {
                turn.admit().await?;
            }
        }
        Ok(())
    }
}

impl Turn<'_> {
    async fn admit(&self) -> Result<(), Failure> {
        let Look { service, bot, ref repo, key, .. } = *self.look;
        let reactions = service.forge.reactions(&repo.name, self.comment.id).await?;
        // The forge remembers what a lost or restored database does not.
        let is_done =
            reactions.iter().filter_map(|it| it.user.as_ref()).any(|user| user.id == bot.id)
                || self.is_answered(self.all);
        let (admission, work) = if is_done { (Admission::Dropped, None) } else { self.weigh()? };
        let command = Command { key, comment: self.comment.id };
        service.store.add_command(command, self.person.id, admission, work.as_ref())?;
        if !is_done && admission != Admission::Granted {
            self.react("confused").await?;
        }
        Ok(())
    }

    /// Past a limit there is one reply and then silence, which ends an exchange with another bot.
    fn weigh(&self) -> Result<(Admission, Option<Work>), Failure> {
        let (service, key) = (self.look.service, self.look.key);
        let (limits, rates) = (&service.config.server, service.store.rates(key, self.person.id)?);
        let maintainers = service.store.maintainers(key.repository)?;
        // Others must not be able to lock the maintainers out.
        let is_exempt = is_maintainer(self.person, &self.look.repo.name, &maintainers);
        let (why, limit) = if rates.by_person >= limits.commands_per_person {
            ("chat.too-many-by-person", limits.commands_per_person)
        } else if rates.on_pull >= limits.commands_per_pull && !is_exempt {
            ("chat.too-many-on-pull", limits.commands_per_pull)
        } else {
            return Ok((Admission::Granted, Some(Work::Obey)));
        };
        if rates.was_warned {
            return Ok((Admission::Dropped, None));
        }
        Ok((
            Admission::Warned,
            Some(self.say(&[Message::new(why).number("limit", limit as usize)])?),
        ))
    }

    pub(super) async fn react(&self, content: &str) -> Result<(), Failure> {
        let reacted = self.look.service.forge.react(&self.look.repo.name, self.comment.id, content);
        Ok(unless_refused("react to a comment", reacted.await)?)
    }
}
