//! Answers to questions about code, with checked citations.
