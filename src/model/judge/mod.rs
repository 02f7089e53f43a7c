//! From a piece to at most one comment: gate, locate, refute, second look, fix.

mod refute;
mod surroundings;

use super::ask::Asker;
use super::pieces::{Piece, Sign, indentation};
use super::prompts::{FIX, GATE, LOCATE, SECOND_LOOK, TRANSLATE};
use super::prose;
use super::server::Failure;
use crate::finding::{Finding, Message, Severity, Side, Source};
use crate::{checks, secrets};

pub const RULE: &str = "model";
/// Each costs a second look. A quote that fits more lines than this names none.
const MOST_EQUAL_LINES: usize = 3;
/// Characters that a quote must have to stand for a longer line.
const SHORTEST_PART: usize = 8;
/// Below this likeness, a fix is some other line or no code at all.
const LEAST_LIKENESS: f64 = 0.3;

pub struct Suspect {
    pub finding: Finding,
    /// The lower of the two probabilities that the model gave the bug.
    pub score: f64,
}

pub async fn judge(
    asker: &Asker<'_>,
    piece: &Piece<'_>,
    threshold: f64,
) -> Result<Option<Suspect>, Failure> {
    if !piece.fits {
        return Err(Failure::TooLong);
    }
    if !piece.has_added_lines() {
        return Ok(None);
    }
    // A plain "No" is never a comment, even at a threshold of 0.
    let passes = |probability: f64| probability >= threshold && probability > 0.0;
    let gate = asker.verdict(&piece.subject, GATE).await?;
    if !passes(gate) {
        return Ok(None);
    }
    let [quote, problem] = asker.fields(&piece.subject, LOCATE, ["line", "problem"]).await?;
    let Some(problem) = prose::statement(&problem, 2) else { return Ok(None) };

    let lines = quoted_lines(piece, &quote);
    let mut best: Option<(f64, u32, String)> = None;
    for &line in &lines {
        if refute::is_refuted(&problem, piece, line) {
            continue;
        }
        let claim = surroundings::claim(piece, line, &problem, lines.len() > 1, asker.room);
        // Only here, where the answer is one word: a comment must not quote other files.
        let callees = surroundings::callees(piece, line, asker.room);
        let question = format!("{callees}{claim}\n{SECOND_LOOK}");
        let second = asker.verdict(&piece.subject, &question).await?;
        if passes(second) && best.as_ref().is_none_or(|(so_far, ..)| second > *so_far) {
            best = Some((second, line, claim));
        }
    }
    let file = piece.source.input.file;
    let Some((second, line, claim)) = best.filter(|best| file.is_changed(Side::New, best.1)) else {
        return Ok(None);
    };
    let finding = Finding {
        path: file.path.clone(),
        line,
        side: Side::New,
        source: Source::Model,
        rule: RULE.to_owned(),
        severity: Severity::Warning,
        message: Message::new("model.finding")
            .text("problem", translated(asker, piece, problem).await),
        quote: file.new.line(line).to_owned(),
        suggestion: fix(asker, piece, line, &claim).await,
    };
    Ok(Some(Suspect { finding, score: gate.min(second) }))
}

/// The lines that a quote stands for, if one of them is added. An unchanged twin is among them, so
/// that it can win the second look and keep the comment off the wrong line.
fn quoted_lines(piece: &Piece<'_>, quote: &str) -> Vec<u32> {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    let quote = squeeze(quote.trim().lines().next().unwrap_or_default());
    let bare = quote.trim_matches('`').trim_start_matches('+');
    let rows = piece.rows.iter().filter(|row| matches!(row.sign, Sign::Added | Sign::Kept));
    let mut found: Vec<_> =
        rows.clone().filter(|row| [&quote, bare].contains(&&*squeeze(&row.text))).collect();
    let is_removed = piece.rows.iter().any(|row| squeeze(&row.text) == bare);
    if found.is_empty() && !is_removed && bare.len() >= SHORTEST_PART {
        found = rows.filter(|row| squeeze(&row.text).contains(bare)).collect();
    }
    if found.len() > MOST_EQUAL_LINES || found.iter().all(|row| row.sign != Sign::Added) {
        return Vec::new();
    }
    found.sort_by_key(|row| row.sign == Sign::Added);
    found.iter().map(|row| row.line).collect()
}

/// Claims are refuted by their English words, so they are translated last. English is better than
/// a translation that went wrong.
async fn translated(asker: &Asker<'_>, piece: &Piece<'_>, problem: String) -> String {
    if asker.guidance.foreign_language().is_none() {
        return problem;
    }
    let question = format!("Claim: {problem}\n{}", asker.guidance.in_language(TRANSLATE));
    let answer = asker.fields(&piece.subject, &question, ["claim"]).await.ok();
    let translation = answer.and_then(|[text]| prose::statement(&text, 2));
    translation.filter(|text| prose::is_grounded(text, &problem)).unwrap_or(problem)
}

/// The comment stands without a fix, so any trouble here only withholds the fix.
async fn fix(asker: &Asker<'_>, piece: &Piece<'_>, line: u32, claim: &str) -> Option<String> {
    let input = piece.source.input;
    let (parsed, original) = (input.parsed?, input.file.new.line(line));
    if piece.source.new.line(line) != original {
        return None;
    }
    let [answer] =
        asker.fields(&piece.subject, &format!("{claim}\n{FIX}"), ["fixed"]).await.ok()?;
    let mut code = answer.trim();
    if !original.trim_start().starts_with('+') {
        code = code.trim_start_matches('+').trim_start();
    }
    let fixed = format!("{}{code}", indentation(original));
    let is_sound = !code.contains(|c: char| c.is_control() && c != '\t')
        && !code.contains(secrets::MASK)
        && !code
            .split_whitespace()
            .flat_map(str::chars)
            .eq(original.split_whitespace().flat_map(str::chars))
        && strsim::normalized_levenshtein(code, original.trim()) >= LEAST_LIKENESS
        && checks::accepts_fix(input.file, parsed, line, &fixed);
    is_sound.then_some(fixed)
}
