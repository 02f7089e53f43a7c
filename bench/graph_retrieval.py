#!/usr/bin/env python3
"""Retrieval of `proofmark ask`: a commit's subject is the question, and its source files the answer.

Each question is asked of the commit's parent. Beside it stands plain full-text search: SQLite's
FTS5 with stemming and BM25 over the same files and their paths, any of the question's words.
"""

import argparse
import json
import os
import re
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import corpus

SOURCE = re.compile(r"\.(py|jsx?|tsx?|go|rs|java|kt|cs|c|h|php|rb|sh)$")
DEPTH = 10


def questions(repo: Path, count: int) -> Iterator[tuple[str, str, set[str]]]:
    """The newest commits with a subject of four words or more that edit one to four source files."""
    options = ["--no-merges", "--diff-filter=M", "--name-only", "--format=%x00%H %s"]
    for entry in corpus.git(repo, "log", "-1000", *options).split("\0")[1:]:
        header, *paths = entry.strip().split("\n")
        commit, subject = header.split(" ", 1)
        answers = set(filter(SOURCE.search, paths))
        if count and 1 <= len(answers) <= 4 and len(subject.split()) >= 4:
            count -= 1
            yield commit + "^", subject, answers


def ours(args: argparse.Namespace, repo: Path, commit: str, subject: str, cache: str) -> list[str]:
    flags = ["--repo", str(repo), "--head", commit, "--places", str(DEPTH), "--no-model"]
    command = [args.binary, "ask", *flags, "--format", "json", "--", subject]
    output = subprocess.check_output(command, env=os.environ | {"XDG_CACHE_HOME": cache})
    return [place["path"] for place in json.loads(output)["places"]]


class FullText:
    def __init__(self, repo: Path) -> None:
        self.repo = repo
        self.rows: dict[tuple[str, str], int | None] = {}
        self.db = sqlite3.connect(":memory:")
        self.db.execute("CREATE VIRTUAL TABLE files USING fts5(path, body, tokenize = porter)")

    def search(self, commit: str, subject: str) -> list[str]:
        listing = corpus.git(self.repo, "ls-tree", "-r", "--format=%(objectname) %(path)", commit)
        files = {(line[:40], line[41:]) for line in listing.split("\n")}
        for gone in self.rows.keys() - files:
            self.db.execute("DELETE FROM files WHERE rowid = ?", [self.rows.pop(gone)])
        reader = ["git", "-C", str(self.repo), "cat-file", "--batch=%(objectsize)"]
        new = sorted(files - self.rows.keys())
        output = subprocess.check_output(reader, input="".join(f"{it[0]}\n" for it in new).encode())
        at = 0
        for file in new:
            start = output.index(b"\n", at) + 1
            size = output[at : start - 1]
            at = start + int(size) + 1 if size.isdigit() else start
            body = "" if b"\0" in output[start:at] else output[start:at].decode(errors="replace")
            added = self.db.execute("INSERT INTO files VALUES (?, ?)", [file[1], body])
            self.rows[file] = added.lastrowid
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", subject))
        select = "SELECT path FROM files WHERE files MATCH ? ORDER BY rank LIMIT ?"
        return [path for (path,) in self.db.execute(select, [query, DEPTH])]


def summary(ranks: list[int]) -> str:
    """A rank of 0 is a miss."""
    within = [sum(0 < rank <= top for rank in ranks) / len(ranks) for top in (1, 5, DEPTH)]
    mean = sum(1 / rank for rank in ranks if rank) / len(ranks)
    return "top 1 {:.0%}, top 5 {:.0%}, top 10 {:.0%}, MRR {:.2f}".format(*within, mean)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", help="OWNER/NAME")
    parser.add_argument("--each", type=int, default=30, help="questions from one project")
    corpus.add_arguments(parser)
    args = parser.parse_args()
    ranks: dict[str, list[int]] = {"proofmark": [], "full text": []}
    with tempfile.TemporaryDirectory() as cache:
        for name in args.repos:
            repo = corpus.clone(args, name)
            plain, first = FullText(repo), len(ranks["proofmark"])
            for commit, subject, answers in questions(repo, args.each):
                results = [ours(args, repo, commit, subject, cache), plain.search(commit, subject)]
                for own, paths in zip(ranks.values(), results, strict=True):
                    own.append(next((at for at, it in enumerate(paths, 1) if it in answers), 0))
            for way, own in ranks.items():
                print(f"{name:45}{way:11}{summary(own[first:])}", flush=True)
    for way, own in ranks.items():
        print(f"{len(own)} questions, {way}: {summary(own)}")


if __name__ == "__main__":
    main()
