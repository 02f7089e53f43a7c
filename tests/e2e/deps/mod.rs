//! Audits with the real OSV-Scanner.
