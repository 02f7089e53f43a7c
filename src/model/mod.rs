//! Asking a model about a change.
