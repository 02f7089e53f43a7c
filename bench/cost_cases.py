#!/usr/bin/env python3
"""Model time of what cost.py leaves out: a push, a second request and a flagged piece."""

import argparse
import json
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import baseline
import corpus
from meter import MODEL, Meter

LARGE = range(16, 25)  # pieces: about twenty
PROBLEM = "The result is wrong when the input is empty, so the caller gets a stale value."


class Alarmist(Meter):
    """Blames the longest added line of every piece, and holds to it."""

    def answer(self, request: Any) -> str:
        head, *rows = request["messages"][-1]["content"].split("\n\n")[0].split("\n")
        added = rows if head.endswith("added lines:") else [row[1:] for row in rows if row.startswith("+")]
        if "format" in request:
            line = max(added, key=len)
            fields = {"line": line, "problem": PROBLEM, "fixed": line}
            return json.dumps({name: fields[name] for name in request["format"]["properties"]})
        answer = super().answer(request)
        return "Yes" if answer == "No" else answer


def price(binary: str, change: corpus.Change, cache: Path, meter: Meter) -> tuple[float, int]:
    """Seconds and pieces of one review, with the server's prompt cache empty."""
    cache.mkdir(exist_ok=True)
    config = cache / "config.toml"
    config.write_text(f'[model]\nurl = "{meter.url}"\nname = "{MODEL}"\nthreshold = 0.5\n')
    corpus.review(binary, change, cache, "--config", str(config))
    meter.shutdown()
    meter.server_close()
    return meter.seconds, sum("\nIs there a bug?" in prompt for prompt in meter.prompts)


def pushed(change: corpus.Change, folder: Path) -> corpus.Change:
    """One more line in the middle of what the change adds to its largest file."""
    files = baseline.files_of(change)
    path = max(files, key=lambda name: len(files[name]))
    added = [int(row[:5]) for piece in files[path] for row in piece.split("\n") if row[6:7] == "+" and row[8:].strip()]
    number = added[len(added) // 2]
    corpus.git(change.repo, "clone", "-q", "--shared", "--no-checkout", ".", str(folder))
    corpus.git(folder, "reset", "-q", change.head)
    corpus.git(folder, "checkout", change.head, "--", path)
    lines = (folder / path).read_bytes().split(b"\n")
    lines.insert(number, lines[number - 1])
    (folder / path).write_bytes(b"\n".join(lines))
    corpus.git(folder, "commit", "-q", "-m", "Push", "--", path)
    return replace(change, repo=folder, head=corpus.git(folder, "rev-parse", "HEAD"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    corpus.add_arguments(parser)
    args = parser.parse_args()

    ratios, repeats, clean, flagged, pieces = [], 0.0, 0.0, 0.0, 0
    for change in corpus.merged_changes(args):
        if sum(map(len, baseline.files_of(change).values())) not in LARGE:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            cache = Path(scratch, "cache")
            full, count = price(args.binary, change, cache, Meter())
            if count not in LARGE:
                continue
            repeats += price(args.binary, change, cache, Meter())[0]
            push = price(args.binary, pushed(change, Path(scratch, "push")), cache, Meter())[0]
            flagged += price(args.binary, change, Path(scratch, "cold"), Alarmist())[0]
        clean, pieces = clean + full, pieces + count
        print(f"{change.name}: {count} pieces, {full:.0f} s in full, {push:.1f} s for the push")
        if push:
            ratios.append(full / push)
    if not ratios:
        raise SystemExit("no change has about twenty pieces")
    print(
        f"a push: median {statistics.median(ratios):.1f} times cheaper, least {min(ratios):.1f} ({len(ratios)} changes)"
    )
    print(f"second requests: {repeats:.0f} s in all")
    print(f"a piece: {clean / pieces:.1f} s clean, {flagged / pieces:.1f} s flagged")


if __name__ == "__main__":
    main()
