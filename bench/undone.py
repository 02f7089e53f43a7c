#!/usr/bin/env python3
"""Score `undoes-a-fix`: each listed bug is put back on top of its fix, with the real history."""

import argparse
import tempfile
from pathlib import Path

import corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus.add_arguments(parser)
    args = parser.parse_args()
    listed = corpus.rows(args, "bugs.tsv")
    cited = 0
    with tempfile.TemporaryDirectory() as scratch:
        for number, bug in enumerate(listed):
            bare = corpus.reversed_fix(corpus.clone(args, bug["repo"]), bug, Path(scratch, str(number)))
            tree = bare.head + "^{tree}"
            head = corpus.git(bare.repo, "commit-tree", "-m", "Update", "-p", bug["fixed"], tree)
            change = corpus.Change(bare.name, bare.repo, bug["fixed"], head)
            findings = corpus.review(args.binary, change, Path(scratch), "--no-model")["findings"]
            messages = [it["message"] for it in findings if it["rule"] == "undoes-a-fix"]
            if any(bug["fixed"][:10] in message for message in messages):
                cited += 1
            else:
                subject = corpus.git(bare.repo, "log", "-1", "--format=%s", bug["fixed"])
                print(f"{change.name} not cited: {subject} {messages}")
    print(f"{cited} of {len(listed)} fixes are cited")


if __name__ == "__main__":
    main()
