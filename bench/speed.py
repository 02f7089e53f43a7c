#!/usr/bin/env python3
"""Time the whole process, and take its peak memory, on a change that adds so many lines of real code."""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import corpus

SOURCES = (("pallets/werkzeug", ".py"), ("jhy/jsoup", ".java"), ("miniflux/v2", ".go"), ("redis/hiredis", ".c"))


def add_files(args: argparse.Namespace, folder: Path, lines: int) -> None:
    """Write whole source files, taken from the projects in turn, until they have that many lines."""
    queues = []
    for name, extension in SOURCES:
        repo = corpus.clone(args, name)
        paths = corpus.git(repo, "ls-tree", "-r", "--name-only", "HEAD").splitlines()
        queues.append([(repo, path) for path in paths if path.endswith(extension) and "test" not in path.lower()])
    for number in range(lines):
        queue = queues[number % len(queues)]
        repo, path = queue[number // len(queues) % len(queue)]
        text = corpus.git(repo, "show", f"HEAD:{path}") + "\n"
        (folder / f"{number}-{Path(path).name}").write_text(text, encoding="utf-8")
        lines -= text.count("\n")
        if lines <= 0:
            return


def measure(args: argparse.Namespace, lines: int, scratch: Path) -> str:
    repo = scratch / "repo"
    repo.mkdir()
    corpus.git(repo, "init", "-q")
    corpus.git(repo, "commit", "-q", "--allow-empty", "-m", "Start")
    add_files(args, repo, lines)
    corpus.git(repo, "add", ".")
    corpus.git(repo, "commit", "-q", "-m", "Add")
    command = [args.binary, "review", "--repo", str(repo), "--base", "HEAD^", "--head", "HEAD", "--no-model"]
    runs = []
    for _ in range(2):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | {"XDG_CACHE_HOME": str(scratch)})
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            raise SystemExit(f"the review ended with status {status}")
        cpu = usage.ru_utime + usage.ru_stime
        runs.append(f"{time.perf_counter() - start:.2f} s ({cpu:.2f} s of CPU) and {usage.ru_maxrss / 1024:.0f} MiB")
    return f"{corpus.git(repo, 'diff', '--shortstat', 'HEAD^').strip()}: {', '.join(runs)} (the first is cold)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus.add_arguments(parser)
    parser.add_argument("lines", type=int, nargs="+")
    args = parser.parse_args()
    for lines in args.lines:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(args, lines, Path(scratch)))


if __name__ == "__main__":
    main()
