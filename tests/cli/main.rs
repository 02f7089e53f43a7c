//! Tests that need nothing but Git.
#![allow(clippy::unwrap_used)]

mod checks;
mod deps;
mod fuzz;
mod graph;
mod history;
mod model;
mod review;
#[path = "../support/mod.rs"]
mod support;
