//! The long-running service: routes, triggers and the worker.
