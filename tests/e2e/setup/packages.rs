//! The Debian package and what is in it.

use std::process::Command;

use super::operator::{assert_has, succeed};
use crate::harness::scratch;

#[test]
fn the_debian_package_holds_a_working_program_unit_manual_and_completions() {
    let folder = scratch();
    let mut build = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/packaging/build-deb"));
    build.arg(env!("CARGO_BIN_EXE_proofmark")).arg(folder.path());
    let package = succeed(build.env("DPKG_DEB_COMPRESSOR_TYPE", "none"));
    let root = folder.path().join("root");
    succeed(Command::new("dpkg-deb").args(["--extract", package.trim()]).arg(&root));

    assert_has(
        &succeed(Command::new(root.join("usr/bin/proofmark")).arg("--version")),
        env!("CARGO_PKG_VERSION"),
    );
    let page =
        succeed(Command::new("zcat").arg(root.join("usr/share/man/man1/proofmark-setup.1.gz")));
    assert_has(&page, r"\-\-webhook\-url");
    let complete = "source \"$1\"; COMP_WORDS=(proofmark doct) COMP_CWORD=1; \
                    _proofmark proofmark doct proofmark; echo \"${COMPREPLY[@]}\"";
    let completions = root.join("usr/share/bash-completion/completions/proofmark");
    assert_eq!(
        succeed(Command::new("bash").args(["-c", complete, "-"]).arg(completions)),
        "doctor\n"
    );

    // On systemd's scale from 0 to 100, where a unit without hardening has 96.
    let unit = root.join("usr/lib/systemd/system/proofmark.service");
    succeed(
        Command::new("systemd-analyze")
            .args(["security", "--offline=true", "--threshold=15"])
            .arg(unit),
    );
}
