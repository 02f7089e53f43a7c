//! Questions about code: the places that the index finds, and a model's answer whose citations are
//! checked against them.

mod citations;
mod diagram;
mod docs;

use anyhow::Result;
use citations::Checker;
pub use citations::{Citation, Part};
pub use docs::{describe_modules, markdown};
use serde::Serialize;

use crate::graph::{Index, Passage};
use crate::model::{Reader, estimate_tokens};

const SYSTEM: &str = include_str!("../../templates/prompts/ask.txt");
const LONGEST_ANSWER: u32 = 400;
pub const LONGEST_QUESTION: usize = 2000;

/// Lines that the model is shown and may cite. Their secrets are masked.
#[derive(Debug, Clone, Serialize)]
pub struct Excerpt {
    /// None where there is only one.
    pub repository: Option<String>,
    pub path: String,
    pub first_line: u32,
    pub lines: Vec<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Answer {
    pub citations: Vec<Citation>,
    /// How many citations did not hold.
    pub dropped: usize,
    /// The model was stopped at the limit on length.
    pub is_cut: bool,
}

/// A passage, and the repository that it is in if there are several.
#[derive(Debug, Serialize)]
pub struct Place {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<String>,
    #[serde(flatten)]
    pub passage: Passage,
}

impl Place {
    pub fn excerpt(&self) -> Excerpt {
        let Passage { path, first_line, lines, .. } = self.passage.clone();
        Excerpt { repository: self.repository.clone(), path, first_line, lines }
    }

    pub fn citation(&self) -> Citation {
        Citation {
            repository: self.repository.clone(),
            path: self.passage.path.clone(),
            line: self.passage.best_line,
        }
    }
}

impl Excerpt {
    /// The repository's name stands before the path like a folder.
    fn location(&self) -> String {
        self.repository
            .as_ref()
            .map_or_else(|| self.path.clone(), |name| format!("{name}/{}", self.path))
    }

    fn numbered(&self) -> impl Iterator<Item = (u32, &str)> {
        (self.first_line..)
            .zip(self.lines.iter().map(String::as_str))
            .filter(|(_, text)| !text.trim().is_empty())
    }

    fn prompt(&self) -> String {
        let lines = self.numbered().map(|(line, text)| format!("{line}: {text}\n"));
        format!("File {}\n{}\n", self.location(), lines.collect::<String>())
    }
}

/// The best places for a question, over repositories by their names.
pub fn places<'i>(
    indexes: impl ExactSizeIterator<Item = (&'i str, &'i Index)>,
    question: &str,
    limit: usize,
) -> Result<Vec<Place>> {
    anyhow::ensure!(
        question.contains(char::is_alphanumeric),
        "the question is empty; ask in words, as in \"where are tokens checked?\""
    );
    anyhow::ensure!(
        question.len() <= LONGEST_QUESTION,
        "the question is longer than {LONGEST_QUESTION} bytes; shorten it"
    );
    let (has_several, mut places) = (indexes.len() > 1, Vec::new());
    for (name, index) in indexes {
        let place = |passage| Place { repository: has_several.then(|| name.to_owned()), passage };
        places.extend(index.passages(question, limit)?.into_iter().map(place));
    }
    places.sort_by(|a, b| b.passage.score.total_cmp(&a.passage.score));
    places.truncate(limit);
    Ok(places)
}

/// Shows the model as many of the excerpts as fit, in their order, and passes its answer on as it
/// comes. Nobody vouches for the text; each citation has been checked.
pub async fn answer(
    reader: &Reader,
    question: &str,
    excerpts: &[Excerpt],
    on_part: &mut (dyn FnMut(Part<'_>) + Send),
) -> Result<Answer> {
    let closing = format!("Question: {question}");
    let mut room =
        reader.prompt_room().saturating_sub(estimate_tokens(SYSTEM) + estimate_tokens(&closing));
    let mut shown = Vec::new();
    for excerpt in excerpts {
        let cost = estimate_tokens(&excerpt.prompt());
        if cost <= room {
            room -= cost;
            shown.push(excerpt);
        }
    }
    anyhow::ensure!(
        !shown.is_empty(),
        "no code fits beside the question; shorten it, or raise `context` under [model]"
    );
    let prompt = shown.iter().map(|it| it.prompt()).collect::<String>() + &closing;
    let mut checker = Checker::new(&shown);
    let answered = reader
        .answer(SYSTEM.trim_end(), &prompt, LONGEST_ANSWER, &mut |text| checker.hear(text, on_part))
        .await?;
    Ok(Answer { is_cut: answered.hit_limit, ..checker.finish(on_part) })
}

/// The whole answer at once, as JSON. If the model fails, the places still stand.
pub async fn report(
    reader: Option<&Reader>,
    question: &str,
    places: Vec<Place>,
) -> serde_json::Value {
    let mut report = serde_json::json!({ "answer": null, "places": places });
    let Some(reader) = reader else { return report };
    let (excerpts, mut text): (Vec<_>, _) =
        (places.iter().map(Place::excerpt).collect(), String::new());
    match answer(reader, question, &excerpts, &mut |part| text += &part.to_string()).await {
        Ok(answer) => {
            report["answer"] = serde_json::json!(answer);
            report["answer"]["text"] = text.into();
        }
        Err(error) => report["model_failure"] = format!("{error:#}").into(),
    }
    report
}
