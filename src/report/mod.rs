//! A review as text. The only place that escapes.
