//! The checks that other parts of the pipeline run, listed here so that one catalog has them all.

use super::Family;
use super::prelude::*;

pub(super) const FAMILY: Family =
    Family { title: "Secrets and policy", rules: &[&SECRET_IN_CODE, &BROKEN_POLICY] };

pub(super) const DEPENDENCIES: Family = Family { title: "Dependencies", rules: crate::deps::RULES };

const SECRET_IN_CODE: Rule = Rule {
    id: "secret-in-code",
    severity: Severity::Error,
    summary: "A token, private key or password is written into a file",
    reason: "Whoever can read the repository or any clone of it can use the secret, also after a \
        later commit removes it. Every added line of every text file is read, for the common \
        vendors' token forms, private keys and passwords in URLs. Placeholders and documented \
        examples are left alone, and the value is masked wherever it would be shown.",
    languages: &[],
    is_security: true,
    in_tests: true,
    bad: &[Example::new(
        "settings.py",
        concat!("DATABASE = \"postgres://shop:", "k8Vq2mZr7TfX", "@db.internal/shop\"\n"),
    )],
    good: &[Example::new("settings.py", "import os\n\nDATABASE = os.environ[\"DATABASE_URL\"]\n")],
    ..Rule::DEFAULT
};

const BROKEN_POLICY: Rule = Rule {
    id: "broken-policy",
    severity: Severity::Error,
    summary: "A change to `.proofmark.toml` cannot be read, or has a setting with no effect",
    reason: "The policy is read from the base branch, so a slip in it would show only after the \
        merge, in the reviews of other changes.",
    languages: &[],
    bad: &[Example::new(".proofmark.toml", "ignored = [\"docs/**\"]\n")],
    good: &[Example::new(".proofmark.toml", "ignore = [\"docs/**\"]\n")],
    ..Rule::DEFAULT
};
