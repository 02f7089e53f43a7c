//! A review as text. The only place that escapes.

mod coverage;
mod escape;
pub mod json;
pub mod markdown;
mod phrasebook;
pub mod sarif;
pub mod terminal;
mod wording;

pub use escape::plain as one_line;
pub use phrasebook::{code as language_code, languages};
pub use wording::Wording;
