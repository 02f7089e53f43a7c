#!/usr/bin/env python3
"""Time and peak memory of each command that reads code, on one project or on several side by side, under a memory cap."""

import argparse
import json
import os
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import corpus
import graph_speed

CAP = 512 << 20
QUESTION = "Where is a request's timeout handled?"
MCP_TOOLS = {"ask": {"question": QUESTION}, "architecture": {}, "api_surface": {}, "callees": {"name": "main"}}


def session(tool: str) -> str:
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
    calls = [("initialize", hello), ("tools/call", {"name": tool, "arguments": MCP_TOOLS[tool]})]
    messages = ({"jsonrpc": "2.0", "id": n, "method": name, "params": it} for n, (name, it) in enumerate(calls))
    return "".join(json.dumps(message) + "\n" for message in messages)


def measure(what: str, command: list[str], requests: str = "") -> None:
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdin and child.stdout
        resource.prlimit(child.pid, resource.RLIMIT_DATA, (CAP, CAP))
        print(requests, end="", file=child.stdin, flush=True)
        replies = [json.loads(child.stdout.readline()) for _ in requests.splitlines()]
        child.stdin.close()
        child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0 or any("error" in reply or reply["result"].get("isError") for reply in replies):
        raise SystemExit(f"{what} failed")
    print(f"{what}: {time.perf_counter() - start:.2f} s, {usage.ru_maxrss >> 10} MiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repos", nargs="+", help="OWNER/NAME; the last 20 commits of the first are the change")
    corpus.add_arguments(parser)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        folder, pack, config = Path(scratch, "all"), str(Path(scratch, "pack")), Path(scratch, "config.toml")
        config.write_text("[model]\nenabled = false\n")
        graph_speed.new_repository(args, folder)
        graph_speed.combined(args, folder, "HEAD~20")
        base = corpus.git(folder, "rev-parse", "HEAD")
        graph_speed.combined(args, folder, "HEAD")
        corpus.git(
            folder, "update-ref", "HEAD", corpus.git(folder, "commit-tree", "-m", "Change", "-p", base, "HEAD^{tree}")
        )
        files = corpus.git(folder, "ls-tree", "-r", "HEAD").count("\n") + 1
        print(f"{files} files; the change:{corpus.git(folder, 'diff', '--shortstat', base, 'HEAD')}")
        program, repo = [args.binary, "--config", str(config)], ["--repo", str(folder)]
        for what, command in {
            "review with no cache": ["review", "--base", base, *repo],
            "index": ["index", *repo],
            "review": ["review", "--base", base, *repo],
            "ask": ["ask", QUESTION, *repo],
            "docs": ["docs", *repo],
            "audit": ["audit", "--out", pack, *repo],
            "verify": ["verify", pack],
        }.items():
            measure(what, program + command)
        for tool in MCP_TOOLS:
            measure(f"MCP {tool}", [*program, "mcp", *repo], session(tool))


if __name__ == "__main__":
    main()
