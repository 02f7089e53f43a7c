//! The symbol index and its queries.
