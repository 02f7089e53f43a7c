//! A pull-request reviewer for self-hosted Gitea and Forgejo. `docs/architecture.md` is the map.

pub mod analysis;
pub mod ask;
pub mod audit;
pub mod cache;
pub mod change;
pub mod checks;
pub mod cli;
pub mod config;
mod cores;
pub mod deps;
pub mod finding;
pub mod forge;
pub mod git;
pub mod graph;
pub mod mcp;
pub mod model;
mod paths;
pub mod report;
pub mod review;
pub mod secrets;
pub mod service;
pub mod setup;
pub mod store;
pub mod syntax;
pub mod team;
mod words;
