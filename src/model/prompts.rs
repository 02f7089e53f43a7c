//! What the model is told. A prompt is the fixed instructions, then a piece, then a question, so a
//! server's prompt cache pays for the instructions once and for each piece once.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::finding::Digest;
use crate::secrets;

macro_rules! prompt {
    ($name:literal) => {
        include_str!(concat!("../../templates/prompts/", $name, ".txt")).trim_ascii_end()
    };
}

pub const SYSTEM: &str = prompt!("system");
pub const GATE: &str = prompt!("gate");
pub const LOCATE: &str = prompt!("locate");
pub const SECOND_LOOK: &str = prompt!("second-look");
pub const FIX: &str = prompt!("fix");
pub const TRANSLATE: &str = prompt!("translate");
pub const SENTENCE: &str = prompt!("sentence");
pub const OVERVIEW: &str = prompt!("overview");

/// Raise this when code changes what the same answers lead to: models are then calibrated anew.
const CHAIN_VERSION: &str = "1";

pub fn version() -> Digest {
    Digest::of([CHAIN_VERSION, SYSTEM, GATE, LOCATE, SECOND_LOOK, FIX])
}

/// Servers turn these into real control tokens, wherever in the prompt they stand.
static CONTROL_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let tags = "s|bos|eos|think|tool_call|tool_response|start_of_turn|end_of_turn|<SYS>|</SYS>";
    let pattern = format!(
        r"<[|｜][^ \n<>]{{1,40}}>|<[a-z_]{{1,20}}\|>|</?(?:{tags})>|\[/?(?:INST|SYSTEM_PROMPT|TOOL_CALLS|img-[0-9]+)\]"
    );
    Regex::new(&pattern).expect("a constant pattern")
});

pub fn without_control_tokens(text: &str) -> Cow<'_, str> {
    let break_up = |token: &Captures| format!("{} {}", &token[0][..1], &token[0][1..]);
    CONTROL_TOKEN.replace_all(text, break_up)
}

/// A name or an answer, fit to be put in a prompt and to be stored.
pub fn harmless(text: &str) -> String {
    without_control_tokens(&secrets::mask(text)).into_owned()
}

/// Errs on the high side, since servers offer no common way to count.
pub fn estimate_tokens(text: &str) -> usize {
    const LETTERS_PER_TOKEN: usize = 5;
    let (mut tokens, mut letters, mut previous) = (1, 0, ' ');
    for c in text.chars() {
        if c.is_ascii_alphabetic() {
            if !previous.is_ascii_alphabetic() || (c.is_uppercase() && previous.is_lowercase()) {
                letters = 0;
            }
            tokens += usize::from(letters % LETTERS_PER_TOKEN == 0);
            letters += 1;
        } else if c != ' ' {
            tokens += c.len_utf8().div_ceil(2);
        }
        previous = c;
    }
    tokens
}

/// How much of the model's context each part of a prompt may take, in tokens.
#[derive(Clone, Copy)]
pub struct Room {
    pub piece: usize,
    pub second_look: usize,
    pub callees: usize,
    pub guide: usize,
    pub instructions: usize,
}

impl Room {
    /// Ollama's default on a CPU. More context is not used: longer prompts are slower per token.
    const USUAL_CONTEXT: u32 = 4096;
    const QUESTION_AND_ANSWER: usize = 400;

    pub fn in_context(context: Option<u32>) -> Self {
        let context = context.unwrap_or(Self::USUAL_CONTEXT).min(Self::USUAL_CONTEXT) as usize;
        let free = context.saturating_sub(Self::QUESTION_AND_ANSWER);
        Self {
            piece: free / 2,
            second_look: free / 4,
            callees: free / 8,
            guide: free / 12,
            instructions: free / 24,
        }
    }
}
