//! What the command-line and the end-to-end tests share.
#![allow(dead_code, reason = "each test binary uses a part of it")]

pub mod checkout;
pub mod scripted_model;
