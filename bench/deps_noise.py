#!/usr/bin/env python3
"""Lists what the dependency rules say about real changes to manifests and lock files.

For each clone it reviews the latest COUNT commits on the main line that touch such a file,
each against its first parent. Every line of output is one comment, to be read and judged.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

RULES = (
    "install-script python-build-hook cargo-build-script non-registry-dependency suspect-name "
    "lock-drift vulnerable-dependency"
)
FILES = (
    "Cargo.toml Cargo.lock build.rs package.json package-lock.json pnpm-lock.yaml yarn.lock "
    "pnpm-workspace.yaml requirements*.txt pyproject.toml setup.py uv.lock poetry.lock go.mod "
    "go.sum composer.json composer.lock Gemfile Gemfile.lock *.gemspec pom.xml *.gradle "
    "*.gradle.kts *.versions.toml gradle.lockfile *.csproj *.props packages.lock.json"
)


def output(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/proofmark")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0, help="pass over this many commits first")
    parser.add_argument("clones", nargs="+", type=Path)
    args = parser.parse_args()
    paths = [f":(glob)**/{name}" for name in FILES.split()]
    changes = comments = 0
    for clone in args.clones:
        window = [f"--max-count={args.count}", f"--skip={args.skip}", "--min-parents=1"]
        log = ["git", "-C", str(clone), "rev-list", "--first-parent", *window, "HEAD", "--"]
        for commit in output(*log, *paths).split():
            review = ["review", "--no-model", "--format=json", f"--repo={clone}"]
            report = output(args.binary, *review, f"--base={commit}^", f"--head={commit}")
            changes += 1
            for finding in json.loads(report)["findings"]:
                if finding["rule"] in RULES.split():
                    comments += 1
                    place = f"{finding['path']}:{finding['line']}"
                    row = clone.parent.name, commit[:10], place, finding["rule"], finding["message"]
                    print(*row, sep="\t", flush=True)
    print(f"{comments} comments on {changes} changes", file=sys.stderr)


if __name__ == "__main__":
    main()
