#!/usr/bin/env python3
"""A forge page's latency and the memory of forge, model and Proofmark during a first review, with its calibration."""

import argparse
import contextlib
import json
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from meter import Meter
from throwaway import OPENER, Service, mebibytes

from service import HTTPX_COMMITS, Bench

PAIRS = Path(__file__).parent.parent / "src/model/trial/calibration.txt"


class Infallible(Meter):
    """Finds the calibration pairs' bugs and no other, so that the pairs take the whole chain."""

    def answer(self, request: Any) -> str:
        piece = request["messages"][-1]["content"].split("\n\n")[0]
        for pair in PAIRS.read_text(encoding="utf-8").split("\n## ")[1:]:
            head, *rows = pair.splitlines()
            path, _, problem = head.split(" | ")
            line, fixed = (next((row[1:].strip() for row in rows if row.startswith(mark)), "") for mark in "!=")
            shown = [row.lstrip("+").strip() for row in piece.splitlines()]
            if piece.startswith(path) and line in shown and fixed not in shown:
                fields = {"line": line, "problem": problem, "fixed": fixed}
                wanted = request.get("format", {}).get("properties")
                return json.dumps({name: fields[name] for name in wanted}) if wanted else "Yes"
        return super().answer(request)


def family_size(pid: int) -> float:
    """Of a process and its descendants, with shared pages counted once."""
    total = 0.0
    with contextlib.suppress(OSError):  # it may end at any moment
        total += mebibytes(pid, "Pss")
        for children in Path("/proc", str(pid)).glob("task/*/children"):
            total += sum(family_size(int(child)) for child in children.read_text().split())
    return total


def watch(what: str, page: str, pids: list[int], goes_on: Callable[[float], object]) -> None:
    times, sizes, began = [], [], time.monotonic()
    while goes_on(time.monotonic() - began):
        start = time.monotonic()
        with OPENER.open(page) as reply:
            reply.read()
        times.append(1000 * (time.monotonic() - start))
        sizes.append([round(family_size(pid)) for pid in pids])
        time.sleep(1)
    peak = max(sizes, key=sum)
    print(
        f"{what}, {time.monotonic() - began:.0f} s: {len(times)} pages, median {statistics.median(times):.0f} ms, "
        f"slowest {max(times):.0f} ms; peak {sum(peak)} MiB (forge, model, Proofmark: {peak})",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of proofmark")
    parser.add_argument("httpx", help="a clone of encode/httpx")
    parser.add_argument("ollama", help="the address of an Ollama with the model `timing`")
    parser.add_argument("pid", type=int, help="of that Ollama")
    args = parser.parse_args()

    with contextlib.ExitStack() as cleanup:
        bench, model = Bench(args.binary, args.httpx, None, cleanup), Infallible(args.ollama)
        service = Service(args.binary, bench.folder, bench.forge, model.url, calibrates=True)
        event = bench.forge.open_pull("shop", bench.branches("shop", HTTPX_COMMITS[0], 1, private=False)[0])
        page, pids = event["pull_request"]["html_url"], [bench.forge.process.pid, args.pid]

        def is_reading() -> bool:
            return any("httpx/" in prompt for prompt in model.prompts)

        watch("before the service starts", page, pids, lambda seconds: seconds < 12)
        cleanup.enter_context(service.running())
        pids.append(service.process.pid)
        service.deliver(event)
        watch("calibrating", page, pids, lambda _: not is_reading())
        watch("reviewing", page, pids, lambda _: service.health()["unfinished"])
        print(bench.forge.call("GET", "/repos/dev/shop/pulls/1/reviews")[0]["body"].partition("<sub>")[2][:120])


if __name__ == "__main__":
    main()
