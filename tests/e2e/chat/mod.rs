//! Commands and questions in comments, on a real forge.
