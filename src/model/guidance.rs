//! What a team tells the model, within a fixed share of the context.

use super::prompts::{self, Room, SYSTEM, estimate_tokens};

#[derive(Debug, Clone, Default)]
pub struct Guidance {
    /// Its English name, such as "German". Empty means English.
    pub language: String,
    /// A whole `REVIEW.md` or `AGENTS.md`.
    pub guide: Option<String>,
}

impl Guidance {
    /// The same for every piece of a repository, so the server reads it once.
    pub(super) fn system(&self, room: Room) -> String {
        let guide = prompts::harmless(self.guide.as_deref().unwrap_or_default());
        match excerpt(&prose_of(&guide), room.guide) {
            "" => SYSTEM.to_owned(),
            guide => format!("{SYSTEM}\nFrom the team's guide:\n{guide}"),
        }
    }

    pub(super) fn foreign_language(&self) -> Option<&str> {
        Some(self.language.as_str()).filter(|name| !["", "English"].contains(name))
    }

    /// For a question whose answer people will read.
    pub(super) fn in_language(&self, question: &str) -> String {
        match self.foreign_language() {
            Some(language) => format!("{question} Answer in {language}."),
            None => question.to_owned(),
        }
    }
}

/// Without code blocks and blank lines, and from the heading about reviews if there is one.
fn prose_of(guide: &str) -> String {
    let outside_fences = guide.split("```").step_by(2).flat_map(str::lines);
    let lines: Vec<_> = outside_fences.map(str::trim).filter(|line| !line.is_empty()).collect();
    let is_on_reviews =
        |line: &&str| line.starts_with('#') && line.to_lowercase().contains("review");
    lines[lines.iter().position(is_on_reviews).unwrap_or(0)..].join("\n")
}

/// As many whole sentences or lines from the start as fit.
pub fn excerpt(text: &str, most_tokens: usize) -> &str {
    let (mut end, mut tokens) = (0, 0);
    for part in text.split_inclusive('\n').flat_map(|line| line.split_inclusive(". ")) {
        tokens += estimate_tokens(part);
        if tokens > most_tokens {
            break;
        }
        end += part.len();
    }
    text[..end].trim()
}
