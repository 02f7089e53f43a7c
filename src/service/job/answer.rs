//! The answer to a question on a pull request.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Commits;
use super::errand::Attempt;
use super::excerpts;
use super::loaded::Loaded;
use crate::ask::{self, Answer, Citation, Excerpt, Place};
use crate::change::{Change, ChangeKind};
use crate::config::Config;
use crate::finding::{Message, Side};
use crate::git::Mirror;
use crate::graph::{Index, State};
use crate::model::Reader;
use crate::report::{Wording, clipped, markdown_code, markdown_prose, one_line};
use crate::secrets;
use crate::service::{Folders, wording_or_english};

/// In characters. The code needs most of a small model's context.
const LONGEST_QUESTION: usize = 1000;
const LONGEST_EARLIER_COMMENT: usize = 400;
const OTHER_FILES: usize = 4;
/// Those of the change that go before the other files'.
const FIRST_EXCERPTS: usize = 2;

#[derive(Debug, Serialize, Deserialize)]
pub struct Question {
    pub repository: i64,
    /// The repository's public one.
    pub address: String,
    pub is_private: bool,
    pub commits: Commits,
    pub text: String,
    pub focus: Option<Focus>,
}

/// The line that a thread is on.
#[derive(Debug, Serialize, Deserialize)]
pub struct Focus {
    pub path: String,
    /// The file's name when the thread began.
    pub first_path: String,
    pub side: Side,
    pub line: u32,
    /// Its findings, and then its last comments.
    pub thread: Vec<String>,
}

impl Question {
    pub(super) async fn answer(&self, config: &Config, mirror: &Mirror) -> Result<Attempt<String>> {
        let Loaded { change, policy } = Loaded::new(config, mirror, &self.commits)?;
        let (deny, cache_dir) = (&policy.access.deny, Folders::of(config).cache(self.repository));
        let say = |key: &str| Message::new(format!("chat.question.{key}"));
        if let Some(focus) = &self.focus {
            let former = change.file(&focus.path).and_then(|file| file.renamed_from.as_ref());
            if [&focus.path, &focus.first_path]
                .into_iter()
                .chain(former)
                .any(|path| deny.matches(path))
            {
                return Ok(Err(
                    [&[say("denied").code("path", &focus.path)][..], &policy.faults].concat()
                ));
            }
        }
        let text = clipped(&secrets::mask(self.text.trim()), LONGEST_QUESTION);
        // Whoever may read a private repository's pull requests need not be able to read its files.
        let may_read_all = !self.is_private || policy.access.answer_from_all_files;
        let mut shown =
            excerpts::of_change(&change, deny, &text, self.focus.as_ref(), may_read_all);
        if may_read_all {
            let mut index = Index::open_or_in_memory(mirror.repo().clone(), &cache_dir)?;
            index.update(&State::Revision(self.commits.default.clone()), &config.policy)?;
            let is_touched =
                |path: &str| change.entries.iter().any(|it| it.file.paths().any(|own| own == path));
            let passages = index.passages(&text, 2 * OTHER_FILES)?.into_iter();
            let others = passages.filter(|it| !deny.matches(&it.path) && !is_touched(&it.path));
            let others = others
                .take(OTHER_FILES)
                .map(|passage| Place { repository: None, passage }.excerpt());
            let at = shown.len().min(FIRST_EXCERPTS);
            shown.splice(at..at, others.collect::<Vec<Excerpt>>());
        }
        if shown.is_empty() {
            return Ok(Err([&[say("nothing-to-read")][..], &policy.faults].concat()));
        }

        let reader = match Reader::connect(&config.model, &cache_dir).await {
            Ok(reader) => reader,
            Err(why) => return Ok(Err(vec![say("unavailable").message("why", why.message())])),
        };
        let (wording, mut said) =
            (wording_or_english(config, Some(&policy.language)), String::new());
        let prompt = self.prompt(&text, &wording);
        let Ok(answer) = ask::answer(&reader, &prompt, &shown, &mut |part| match part {
            ask::Part::Text(text) => said += text,
            ask::Part::Citation(citation) => said += &format!("`{citation}`"),
        })
        .await
        else {
            return Ok(Err(vec![say("failed")]));
        };
        let basis = say(if may_read_all { "from-all-files" } else { "from-the-change" });
        let footer = self.footer(&answer, basis.code("model", reader.name()), &change, &wording);
        Ok(Ok(format!("{}\n\n{footer}", inert(&secrets::mask(&said)))))
    }

    fn prompt(&self, question: &str, wording: &Wording) -> String {
        let mut prompt = format!(
            "{question}\n\nThe question is about a pull request. Lines that it adds begin with +, and lines that it removes with -."
        );
        if let Some(Focus { path, side, line, thread, .. }) = &self.focus {
            let which = if *side == Side::New { "line" } else { "the removed line" };
            prompt += &format!(" It is asked about {which} {line} of {path}.");
            for comment in thread {
                prompt += &format!(
                    "\nSaid earlier about that line: {}",
                    clipped(&secrets::mask(comment), LONGEST_EARLIER_COMMENT)
                );
            }
        }
        format!("{prompt}\nAnswer the question in {}.", wording.language_name())
    }

    fn footer(
        &self,
        answer: &Answer,
        basis: Message,
        change: &Change,
        wording: &Wording,
    ) -> String {
        let say = |key: &str| {
            wording.markdown(
                &Message::new(format!("chat.question.{key}")).number("count", answer.dropped),
            )
        };
        let links: Vec<_> =
            answer.citations.iter().map(|citation| self.link(citation, change)).collect();
        let sources = if links.is_empty() {
            say("no-source")
        } else {
            format!("{} {}", say("sources"), links.join(", "))
        };
        let notes = [
            (answer.dropped > 0).then(|| say("dropped")),
            answer.is_cut.then(|| say("cut")),
            Some(wording.markdown(&basis)),
        ];
        format!("{sources}\n\n<sub>{}</sub>", Vec::from_iter(notes.into_iter().flatten()).join(" "))
    }

    fn link(&self, citation: &Citation, change: &Change) -> String {
        let commit = match change.file(&citation.path).map(|file| file.kind) {
            None => &self.commits.default,
            Some(ChangeKind::Deleted) => change.merge_base.as_ref().unwrap_or(&self.commits.base),
            Some(_) => &self.commits.head,
        };
        let label = markdown_code(&citation.to_string());
        let Ok(mut url) = Url::parse(&self.address) else { return label };
        if let Ok(mut path) = url.path_segments_mut() {
            path.extend(["src", "commit", commit]).extend(citation.path.split('/'));
        }
        format!("[{label}](<{url}#L{}>)", citation.line)
    }
}

/// Keeps the model's paragraphs, lists and code, and lets nothing in them take effect.
fn inert(text: &str) -> String {
    let (mut blocks, mut is_code) = (vec![Vec::new()], false);
    for line in text.lines() {
        let is_fence = line.trim_start().starts_with("```");
        if is_fence || !is_code && line.trim().is_empty() {
            is_code ^= is_fence;
            blocks.push(Vec::new());
        } else if let Some(block) = blocks.last_mut() {
            let item =
                ["- ", "* "].iter().find_map(|bullet| line.trim_start().strip_prefix(bullet));
            block.push(match item {
                _ if is_code => format!("    {}", one_line(line)),
                Some(item) => format!("• {}", markdown_prose(&item.replace("**", ""))),
                None => markdown_prose(&line.replace("**", "")),
            });
        }
    }
    let blocks = blocks.iter().filter(|block| !block.is_empty());
    blocks.map(|block| block.join("\n")).collect::<Vec<_>>().join("\n\n")
}
