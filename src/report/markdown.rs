//! A review as the forge shows it.

use std::collections::HashMap;

use super::{Wording, coverage, escape};
use crate::finding::{Finding, Message, Side, Source};
use crate::review::{FileRow, Review};

const LONGEST_OPEN_TABLE: usize = 15;
const LONGEST_SUGGESTION: usize = 500;

/// MySQL keeps 64 KiB of a review's body. These leave room for the rest, and for hidden marks.
const SUMMARY_BYTES: usize = 54_000;
const LIST_BYTES: usize = 24_000;

pub fn comment(wording: &Wording, finding: &Finding) -> String {
    let suggestion = finding
        .suggestion
        .iter()
        .filter(|line| line.len() + finding.quote.len() <= 2 * LONGEST_SUGGESTION);
    let fix = suggestion.map(|line| escape::diff(&finding.quote, line));
    let source = format!("<sub>{}</sub>", wording.markdown(&source(finding)));
    paragraphs([statement(wording, finding)].into_iter().chain(fix).chain([source]))
}

/// The body of a review. `listed` are the findings that get no comment of their own.
pub fn summary(wording: &Wording, review: &Review, listed: &[Finding]) -> String {
    let overview = wording.markdown(&review.overview);
    let list = list(wording, listed);
    let notes = paragraphs(review.notes.iter().map(|note| wording.markdown(note)));
    let footer = footer(wording, review);
    let room =
        SUMMARY_BYTES.saturating_sub(overview.len() + list.len() + notes.len() + footer.len());
    paragraphs([overview, table(wording, review, room), list, notes, footer])
}

/// The whole review as one page, with nothing left out.
pub fn document(wording: &Wording, review: &Review) -> String {
    let comments = review.findings.iter().map(|finding| {
        format!("#### {}\n\n{}", place(wording, finding), comment(wording, finding))
    });
    let notes = review.notes.iter().map(|note| wording.markdown(note));
    let top = [wording.markdown(&review.overview), table(wording, review, usize::MAX)];
    paragraphs(top.into_iter().chain(comments).chain(notes).chain([footer(wording, review)])) + "\n"
}

fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn statement(wording: &Wording, finding: &Finding) -> String {
    let [title, body] = finding.message.title_and_body().map(|part| wording.markdown(&part));
    format!("**{title}** {body}").trim_end().to_owned()
}

fn source(finding: &Finding) -> Message {
    match finding.source {
        Source::Check => Message::new("source.check").code("rule", &finding.rule),
        Source::Model => Message::new("source.model"),
    }
}

fn place(wording: &Wording, finding: &Finding) -> String {
    let key = if finding.side == Side::New { "place.new" } else { "place.old" };
    wording.markdown(&Message::new(key).code("place", format!("{}:{}", finding.path, finding.line)))
}

fn footer(wording: &Wording, review: &Review) -> String {
    let sentences: Vec<String> =
        coverage::sentences(review).iter().map(|sentence| wording.markdown(sentence)).collect();
    format!("<sub>{}</sub>", sentences.join(" "))
}

/// As many of the lines as fit.
fn within(bytes: usize, lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut used = 0;
    lines
        .take_while(|line| {
            used += line.len() + 1;
            used <= bytes
        })
        .collect()
}

fn list(wording: &Wording, findings: &[Finding]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let item = |finding| {
        format!(
            "- {} {} <sub>{}</sub>",
            place(wording, finding),
            statement(wording, finding),
            wording.markdown(&source(finding))
        )
    };
    let items = within(LIST_BYTES, findings.iter().map(item));
    let heading = wording.markdown(&Message::new("list.heading").number("count", findings.len()));
    paragraphs([
        heading,
        items.join("\n"),
        left_out(wording, "list.left-out", findings.len() - items.len()),
    ])
}

fn left_out(wording: &Wording, key: &str, count: usize) -> String {
    if count == 0 {
        String::new()
    } else {
        wording.markdown(&Message::new(key).number("count", count))
    }
}

fn table(wording: &Wording, review: &Review, bytes: usize) -> String {
    if review.files.is_empty() {
        return String::new();
    }
    let mut comments: HashMap<&str, usize> = HashMap::new();
    review.findings.iter().for_each(|finding| *comments.entry(&finding.path).or_default() += 1);
    let count = |file: &FileRow| comments.get(file.path.as_str()).copied();
    let mut files: Vec<&FileRow> = review.files.iter().collect();
    let is_long = files.len() > LONGEST_OPEN_TABLE;
    if is_long {
        // These must not be the rows that are cut.
        files.sort_by_key(|file| (count(file).is_none(), !file.has_gap));
    }
    let columns = if comments.is_empty() { 2 } else { 3 };
    let line = |cells: &[String; 3]| format!("| {} |", cells[..columns].join(" | "));
    let rows = files.iter().map(|file| line(&cells(wording, review, file, count(file))));
    let rows = within(bytes, rows);
    let titles = ["table.file", "table.change", "table.comments"]
        .map(|key| wording.markdown(&Message::new(key)));
    let alignments = ["|:--", "|:--", "|--:"][..columns].concat();
    let table = format!("{}\n{alignments}|\n{}", line(&titles), rows.join("\n"));
    let table = paragraphs([table, left_out(wording, "table.left-out", files.len() - rows.len())]);
    if !is_long {
        return table;
    }
    let label = wording.markdown(&Message::new("table.collapsed").number("count", files.len()));
    format!("<details><summary>{label}</summary>\n\n{table}\n\n</details>")
}

fn cells(
    wording: &Wording,
    review: &Review,
    file: &FileRow,
    comments: Option<usize>,
) -> [String; 3] {
    let summary = file.summary.iter().map(|summary| wording.markdown(summary));
    let remark = coverage::remark(file, &review.model)
        .map(|remark| format!("*{}*", wording.markdown(&remark)));
    let change = summary.chain(remark).collect::<Vec<_>>().join(" ");
    let cells = [
        wording.markdown(&coverage::name(file)),
        change,
        comments.map(|count| count.to_string()).unwrap_or_default(),
    ];
    cells.map(|cell| escape::cell(&cell))
}
