//! Reading a reply, whatever a model wraps it in.

use serde_json::Value;

use super::server::{Failure, Reply, Token};

/// Below this, "Yes" and "No" were not what the model was about to say.
const LEAST_VERDICT_MASS: f64 = 0.05;

impl Reply {
    pub fn shows_thinking(&self) -> bool {
        self.has_reasoning || self.text.contains("<think") || self.text.contains("</think>")
    }

    /// What follows any thinking aloud.
    fn answer(&self) -> &str {
        match self.text.rsplit_once("</think>") {
            Some((_, answer)) => answer.trim(),
            None if self.text.contains("<think") => "",
            None => self.text.trim(),
        }
    }

    fn failure(&self) -> Failure {
        if self.hit_limit { Failure::Cut } else { Failure::Unreadable }
    }

    /// The probability of "Yes": 1 or 0 from a server that gives no probabilities.
    pub fn verdict(&self) -> Result<f64, Failure> {
        let said = self.answer().split_whitespace().find(|word| word.contains(char::is_alphabetic));
        let said = said.and_then(yes_or_no);
        let is_said = |token: &&Token| said.is_some() && yes_or_no(&token.token) == said;
        let deciding = if self.shows_thinking() {
            self.tokens.iter().rfind(is_said)
        } else {
            self.tokens.iter().find(is_said).or(self.tokens.first())
        };
        deciding
            .and_then(probability_of_yes)
            .or(said.map(f64::from))
            .ok_or(if self.shows_thinking() { self.failure() } else { Failure::Unreadable })
    }

    pub fn prose(&self) -> Result<String, Failure> {
        let answer = self.answer();
        let has_whole_sentence = answer.contains(". ") || answer.contains(".\n");
        if (self.hit_limit && !has_whole_sentence) || (answer.is_empty() && self.shows_thinking()) {
            return Err(self.failure());
        }
        Ok(answer.to_owned())
    }

    /// The named strings of a JSON object. A server may ignore the schema, so fences are allowed.
    pub fn fields<const N: usize>(&self, names: [&str; N]) -> Result<Vec<String>, Failure> {
        let read = || -> Option<_> {
            let object = &self.answer()[self.answer().find('{')?..];
            let object: Value =
                serde_json::Deserializer::from_str(object).into_iter().next()?.ok()?;
            names.iter().map(|name| object[name].as_str().map(str::to_owned)).collect()
        };
        read().ok_or_else(|| self.failure())
    }
}

fn yes_or_no(word: &str) -> Option<bool> {
    match word.trim_matches(|c: char| !c.is_ascii_alphabetic()).to_ascii_lowercase().as_str() {
        "yes" => Some(true),
        "no" => Some(false),
        _ => None,
    }
}

fn probability_of_yes(token: &Token) -> Option<f64> {
    let mass = |answer| -> f64 {
        let spellings = token.top_logprobs.iter().flatten();
        let spellings = spellings.filter(|other| yes_or_no(&other.token) == Some(answer));
        spellings.filter_map(|other| other.logprob).map(f64::exp).sum()
    };
    let (yes, no) = (mass(true), mass(false));
    (LEAST_VERDICT_MASS..f64::INFINITY).contains(&(yes + no)).then(|| yes / (yes + no))
}
