//! Commands and questions in comments, on a real forge.

mod commands;
mod faults;
mod fixes;
mod memory;
mod policy;
mod questions;
mod talk;
