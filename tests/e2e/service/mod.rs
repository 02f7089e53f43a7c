//! The service on a real forge.
