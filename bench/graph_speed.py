#!/usr/bin/env python3
"""Speed of the index on one tree that holds several real projects side by side."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import corpus


def combined(args: argparse.Namespace, folder: Path, first_at: str) -> None:
    """Points HEAD at a tree of all the projects, with the first of them at this revision."""
    entries = ""
    for name in args.repos:
        revision = first_at if name == args.repos[0] else "HEAD"
        tree = corpus.git(corpus.clone(args, name), "rev-parse", revision + "^{tree}")
        entries += f"040000 tree {tree}\t{name.replace('/', '+')}\n"
    tree = subprocess.check_output(["git", "-C", folder, "mktree"], input=entries, text=True)
    corpus.git(folder, "update-ref", "HEAD", corpus.git(folder, "commit-tree", "-m", "All", tree.strip()))


def index(args: argparse.Namespace, folder: Path, what: str) -> None:
    start = time.perf_counter()
    command = [args.binary, "index", "--repo", str(folder), "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
        assert child.stdout
        report = json.load(child.stdout)
        usage = os.wait4(child.pid, 0)[2]
    print(
        f"{what}: {report['newly_read']} files read, {report['definitions']} definitions in all; "
        f"{time.perf_counter() - start:.2f} s, {usage.ru_utime + usage.ru_stime:.2f} s of CPU, "
        f"{usage.ru_maxrss >> 10} MiB",
        flush=True,
    )


def look_ups(args: argparse.Namespace, folder: Path) -> None:
    command = [args.binary, "mcp", "--repo", str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:

        def request(method: str, **params: Any) -> Any:
            assert server.stdin and server.stdout
            message = {"jsonrpc": "2.0", "id": time.monotonic_ns() % 10**9, "method": method, "params": params}
            print(json.dumps(message), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())["result"]

        def call(tool: str, **arguments: Any) -> Any:
            return json.loads(request("tools/call", name=tool, arguments=arguments)["content"][0]["text"])

        client = {"name": "bench", "version": "1"}
        request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        surfaces = (call("api_surface", path=name.replace("/", "+")) for name in args.repos)
        names = [it["name"] for surface in surfaces for it in surface["symbols"]["results"][::20]]
        for tool in ("definition", "search_symbols", "callers"):
            seconds = []
            for name in names:
                start = time.perf_counter()
                call(tool, name=name)
                seconds.append(time.perf_counter() - start)
            print(f"{tool}: median {1000 * statistics.median(seconds):.1f} ms over {len(names)} names", flush=True)


def new_repository(args: argparse.Namespace, folder: Path) -> None:
    """Bare and empty, with the objects of all the projects at hand."""
    corpus.git(folder.parent, "init", "-q", "--bare", folder.name)
    objects = ["rev-parse", "--path-format=absolute", "--git-path", "objects"]
    sources = (corpus.git(corpus.clone(args, name), *objects) + "\n" for name in args.repos)
    (folder / "objects/info/alternates").write_text("".join(sources))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", help="OWNER/NAME; the last three commits of the first are the push")
    corpus.add_arguments(parser)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        folder = Path(scratch, "all")
        new_repository(args, folder)
        for revision, what in (("HEAD~3", "from nothing"), ("HEAD", "after a push")):
            combined(args, folder, revision)
            index(args, folder, what)
        print(f"{sum(it.stat().st_size for it in Path(scratch).glob('proofmark/index/*')) >> 20} MiB on disk")
        look_ups(args, folder)


if __name__ == "__main__":
    main()
