//! Free text from the model, as it is written.

use super::Reader;
use super::ask::THINKING_TOKENS;
use super::prompts::{self, Room};
use super::server::{Failure, OnText, Request};

const THINKING: [&str; 2] = ["<think>", "</think>"];

pub struct Answered {
    /// The answer stopped at `max_tokens`.
    pub hit_limit: bool,
}

impl Reader {
    /// The tokens, as [`prompts::estimate_tokens`] counts them, that `answer`'s prompt may take.
    pub fn prompt_room(&self) -> usize {
        let room = Room::in_context(self.server.config.context);
        room.piece + room.second_look
    }

    /// Without any thinking aloud. Nothing is stored, and no calibration is needed.
    pub async fn answer(
        &self,
        system: &str,
        user: &str,
        max_tokens: u32,
        on_text: OnText<'_>,
    ) -> Result<Answered, Failure> {
        let (system, user) = (prompts::harmless(system), prompts::harmless(user));
        let mut failure = Failure::Unreadable;
        // A model that thinks may use up the limit before it says anything.
        for max_tokens in [max_tokens, max_tokens + THINKING_TOKENS] {
            let mut speech = Speech::default();
            let mut pass_on = |text: &str| speech.hear(text).iter().for_each(|text| on_text(text));
            let request = Request::plain(&system, &user, max_tokens);
            let hit_limit = self.server.stream(request, &mut pass_on).await?;
            if speech.has_begun {
                return Ok(Answered { hit_limit });
            }
            if !hit_limit {
                break;
            }
            failure = Failure::Cut;
        }
        Err(failure)
    }
}

/// Holds text back until it is clear that it is not thinking.
#[derive(Default)]
struct Speech {
    held: String,
    has_begun: bool,
}

impl Speech {
    fn hear(&mut self, text: &str) -> Option<String> {
        if self.has_begun {
            return Some(text.to_owned());
        }
        self.held.push_str(text);
        let ([open, close], held) = (THINKING, self.held.trim_start());
        let said = match held.strip_prefix(open) {
            Some(thoughts) => thoughts.split_once(close)?.1.trim_start(),
            None if open.starts_with(held) => return None,
            None => held,
        };
        self.has_begun = !said.is_empty();
        self.has_begun.then(|| said.to_owned())
    }
}
