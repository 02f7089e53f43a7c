//! Manifests, lock files, and what a change does to them.
