//! A review for the terminal, with code frames. The writer removes the colours where they do not belong.

use std::collections::HashMap;

use annotate_snippets::renderer::Style;
use annotate_snippets::{AnnotationKind, Level, Patch, Renderer, Snippet};

use super::{Wording, coverage, escape};
use crate::change::Change;
use crate::finding::{Finding, Message, Severity, Side};
use crate::review::{FileRow, Review};
use crate::secrets::MaskedFile;

const LINES_BEFORE: u32 = 2;
const LINES_AFTER: u32 = 1;
const WIDEST_NAME_COLUMN: usize = 48;
const LONGEST_LINE: usize = 400;
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub fn report(wording: &Wording, review: &Review, change: &Change) -> String {
    let overview = format!("{BOLD}{}{BOLD:#}", wording.plain(&review.overview));
    if review.files.is_empty() {
        return overview + "\n";
    }
    let mut masked = HashMap::new();
    let frames = review.findings.iter().filter_map(|finding| {
        let file = change.file(&finding.path)?;
        let masked = masked.entry(&finding.path).or_insert_with(|| MaskedFile::new(file));
        Some(frame(wording, finding, masked, file.text(finding.side).line_count()))
    });
    let count =
        wording.plain(&Message::new("terminal.findings").number("count", review.findings.len()));
    let coverage: Vec<String> =
        coverage::sentences(review).iter().map(|sentence| wording.plain(sentence)).collect();
    let notes = review.notes.iter().map(|note| wording.plain(note));
    let end = format!("{BOLD}{count}{BOLD:#} {}", coverage.join(" "));
    let parts: Vec<String> = [overview, table(wording, review)]
        .into_iter()
        .chain(frames)
        .chain(notes)
        .chain([end])
        .collect();
    parts.join("\n\n") + "\n"
}

fn table(wording: &Wording, review: &Review) -> String {
    let name = |file: &FileRow| {
        escape::plain(
            &file
                .renamed_from
                .as_ref()
                .map_or_else(|| file.path.clone(), |old| format!("{old} → {}", file.path)),
        )
    };
    let widths = review.files.iter().map(|file| name(file).chars().count());
    let width = widths.filter(|&width| width <= WIDEST_NAME_COLUMN).max().unwrap_or(0);
    let row = |file: &FileRow| {
        let summary = file.summary.iter().map(|summary| wording.plain(summary));
        let remark = coverage::remark(file, &review.model)
            .map(|remark| format!("{DIM}{}{DIM:#}", wording.plain(&remark)));
        format!("  {:width$}  {}", name(file), summary.chain(remark).collect::<Vec<_>>().join(" "))
    };
    review.files.iter().map(row).collect::<Vec<_>>().join("\n")
}

fn frame(wording: &Wording, finding: &Finding, masked: &MaskedFile<'_>, last_line: u32) -> String {
    let shown = |line: &str| escape::plain(&escape::clipped(line, LONGEST_LINE));
    let first = finding.line.saturating_sub(LINES_BEFORE).max(1);
    let lines = |numbers: std::ops::RangeInclusive<u32>| {
        numbers.map(|number| shown(&masked.line(finding.side, number)) + "\n").collect::<String>()
    };
    let (before, quote) = (lines(first..=finding.line - 1), shown(&finding.quote));
    let after = lines(finding.line + 1..=last_line.min(finding.line + LINES_AFTER));
    let code = before.len() + quote.len() - quote.trim_start().len()
        ..before.len() + quote.trim_end().len().max(quote.len() - quote.trim_start().len());
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let [title, body] = finding.message.title_and_body().map(|part| wording.plain(&part));
    let removed =
        (finding.side == Side::Old).then(|| wording.plain(&Message::new("terminal.removed")));
    let snippet = Snippet::source(
        format!("{before}{quote}\n{after}").trim_end_matches('\n').to_owned() + "\n",
    )
    .path(escape::plain(&finding.path))
    .line_start(first as usize)
    .fold(false)
    .annotation(AnnotationKind::Primary.span(code).label(removed));
    let explanation = (!body.is_empty()).then(|| Level::NOTE.no_name().message(body));
    let mut groups =
        vec![level.primary_title(title).id(&finding.rule).element(snippet).elements(explanation)];
    if let Some(fixed) = finding
        .suggestion
        .as_ref()
        .filter(|fixed| fixed.len().max(finding.quote.len()) <= LONGEST_LINE)
    {
        let patch = Snippet::source(&quote)
            .line_start(finding.line as usize)
            .patch(Patch::new(0..quote.len(), shown(fixed)));
        groups.push(
            Level::HELP
                .secondary_title(wording.plain(&Message::new("terminal.fix")))
                .element(patch),
        );
    }
    Renderer::styled().render(&groups)
}
