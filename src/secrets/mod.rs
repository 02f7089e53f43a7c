//! Finding and masking credentials in text.
