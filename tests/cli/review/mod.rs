//! `proofmark review`: changes, skips, formats and errors.
