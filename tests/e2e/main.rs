//! Tests on a real forge, Ollama and Chromium. `tests/run` provides them.
#![allow(clippy::unwrap_used)]

mod chat;
mod deps;
mod graph;
mod harness;
mod model;
mod service;
mod setup;
#[path = "../support/mod.rs"]
mod support;
