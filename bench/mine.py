#!/usr/bin/env python3
"""Write lists of merged changes and of small bug fixes from any projects, for `findings.py --lists`.

Fixes are chosen by message and size alone, so nothing about the checks decides which are listed.
"""

import argparse
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import corpus

FIX = re.compile(r"\bfix(e[sd])?\b", re.IGNORECASE)
NO_BUG = re.compile(
    r"typo|spell|doc|test|lint|style|format|comment|warning|\bci\b|build|compil|\btyp(e|es|ing)\b|stan|revert|merge",
    re.IGNORECASE,
)
SOURCE = re.compile(r"\.(py|jsx?|tsx?|go|rs|java|cs|c|cc|cpp|php|rb|kt|sh)$")
ASIDE = re.compile(r"test|spec|example|docs?/|dist/|\.d\.ts$", re.IGNORECASE)
MOST_LINES = 12


def commits(repo: Path, *options: str) -> Iterator[list[str]]:
    """Each commit that has a parent, newest first, as its id, its first parent and its subject."""
    for line in corpus.git(repo, "log", "--format=%H%x00%P%x00%s", *options).split("\n"):
        commit, parents, subject = line.split("\0")
        if parents:
            yield [commit, parents.split()[0], " ".join(subject.split())]


def buggy_lines(repo: Path, fixed: str, buggy: str, path: str) -> str:
    diff = corpus.git(repo, "diff", "-U0", fixed, buggy, "--", path)
    hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))? @@", diff, re.MULTILINE)
    return ",".join(f"{start}-{int(start) + abs(int(count or 1) - 1)}" for start, count in hunks)


def fixes(repo: Path) -> Iterator[list[str]]:
    for fixed, buggy, subject in commits(repo, "--no-merges"):
        if not FIX.search(subject) or NO_BUG.search(subject):
            continue
        files = corpus.git(repo, "diff", "--name-status", "--no-renames", buggy, fixed).splitlines()
        sources = [row.split("\t") for row in files if SOURCE.search(row) and not ASIDE.search(row)]
        if len(sources) == 1 and sources[0][0] == "M":
            path = sources[0][1]
            counts = corpus.git(repo, "diff", "--numstat", buggy, fixed, "--", path).split()[:2]
            if all(map(str.isdigit, counts)) and 0 < sum(map(int, counts)) <= MOST_LINES:
                yield [fixed, buggy, path, buggy_lines(repo, fixed, buggy, path), subject]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", metavar="OWNER/NAME")
    parser.add_argument("--clones", type=Path, required=True, help="holds OWNER+NAME/repo")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--changes", type=int, default=50, help="for each project")
    parser.add_argument("--bugs", type=int, default=15, help="for each project")
    args = parser.parse_args()
    changes, bugs = [["repo", "base", "head"]], [["repo", "fixed", "buggy", "path", "lines", "description"]]
    for name in args.repos:
        repo = corpus.clone(args, name)
        changes += ([name, base, head] for head, base, _ in islice(commits(repo, "--first-parent"), args.changes))
        bugs += ([name, *fix] for fix in islice(fixes(repo), args.bugs))
    args.out.mkdir(parents=True, exist_ok=True)
    for file, table in (("changes.tsv", changes), ("bugs.tsv", bugs)):
        (args.out / file).write_text("".join("\t".join(row) + "\n" for row in table), encoding="utf-8")


if __name__ == "__main__":
    main()
