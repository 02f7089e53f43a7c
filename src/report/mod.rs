//! A review as text. The only place that escapes.

mod columns;
mod coverage;
mod escape;
pub mod json;
pub mod markdown;
mod phrasebook;
pub mod sarif;
pub mod terminal;
mod wording;

pub use columns::aligned;
pub use escape::{
    cell as markdown_cell, clipped, code as markdown_code, plain as one_line,
    prose as markdown_prose,
};
pub use phrasebook::{code as language_code, languages};
pub use wording::Wording;
