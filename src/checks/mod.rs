//! The deterministic rules.
