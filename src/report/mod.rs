//! A review as text. The only place that escapes.

mod coverage;
mod escape;
pub mod markdown;
mod wording;

pub use wording::Wording;
