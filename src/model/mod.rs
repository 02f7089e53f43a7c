//! Asking a model about a change. `docs/models.md` explains the chain of questions.

mod answer;
mod ask;
mod calibration;
mod description;
mod guidance;
mod judge;
mod measure;
mod pieces;
mod plan;
mod prompts;
mod prose;
mod reader;
mod reading;
mod recall;
mod reply;
mod server;
mod trial;

pub use answer::Answered;
pub use calibration::{LOWEST_THRESHOLD, Verdict};
pub use guidance::Guidance;
pub use measure::{check, probe};
pub use pieces::piece_count;
pub use prompts::estimate_tokens;
pub use reader::Reader;
pub use reading::{Callees, FileReading, Input, OnProgress, Progress, Reading};
pub use server::{Failure, Refusal, Tokens, Unavailable, pull};
pub use trial::{Pair, PairSet, Tally};
