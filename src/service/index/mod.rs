//! Keeps the symbol index of each repository up to date.
