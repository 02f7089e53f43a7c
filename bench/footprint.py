#!/usr/bin/env python3
"""A forge page's latency and the memory of some programs, for a while. Run it idle, then during a review."""

import argparse
import contextlib
import statistics
import time
import urllib.request
from pathlib import Path


def mebibytes(pid: int) -> float:
    """Of a process and its descendants, with shared pages counted once."""
    total = 0.0
    with contextlib.suppress(OSError):  # it may end at any moment
        folder = Path("/proc", str(pid))
        sizes = (folder / "smaps_rollup").read_text().splitlines()
        total += sum(int(row.split()[1]) for row in sizes if row.startswith("Pss:")) / 1024
        for children in folder.glob("task/*/children"):
            total += sum(mebibytes(int(child)) for child in children.read_text().split())
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", help="the address of a public page")
    parser.add_argument("pids", type=int, nargs="+", help="of the forge, the model server and Proofmark")
    parser.add_argument("--seconds", type=float, default=30)
    args = parser.parse_args()

    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    times, sizes = [], []
    end = time.monotonic() + args.seconds
    while time.monotonic() < end:
        start = time.monotonic()
        with opener.open(args.page) as page:
            page.read()
        times.append(1000 * (time.monotonic() - start))
        sizes.append([round(mebibytes(pid)) for pid in args.pids])
        time.sleep(0.25)
    print(f"{len(times)} pages: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
    peak = max(sizes, key=sum)
    print(f"peak memory: {sum(peak)} MiB ({' + '.join(map(str, peak))})")


if __name__ == "__main__":
    main()
