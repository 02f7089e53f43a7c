//! The service's SQLite database.
