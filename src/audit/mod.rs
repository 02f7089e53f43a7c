//! The SBOM, advisories and the evidence pack.
