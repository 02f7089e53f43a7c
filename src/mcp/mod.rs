//! The index as tools for editors and agents.
