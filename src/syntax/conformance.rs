//! One test that every language must pass.
