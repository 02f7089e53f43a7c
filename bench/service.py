#!/usr/bin/env python3
"""Measures `proofmark serve` beside a real Gitea, with a stand-in model that answers at once."""

import argparse
import contextlib
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from meter import Meter
from prxref_peer import Prxref
from throwaway import Forge, Service, cpu_seconds, wait_until

HTTPX_COMMITS = ["420911bc", "59914c76", "8e36f2bc"]
RUNS = 5


class Bench:
    def __init__(self, binary: str, httpx: str, prxref: str | None, cleanup: contextlib.ExitStack) -> None:
        self.folder = folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o711)
        self.forge, self.model = Forge(folder / "forge", cleanup), Meter()
        self.service = Service(binary, folder, self.forge, self.model.url)
        self.peer = Prxref(prxref, self.forge.token) if prxref else None
        self.clone = folder / "httpx.git"
        subprocess.run(["git", "clone", "-q", "--bare", httpx, self.clone], check=True)

    def git(self, *args: str) -> str:
        identity = ["-c", "user.name=dev", "-c", "user.email=dev@example.invalid"]
        command = ["git", "-C", str(self.clone), *identity, *args]
        return subprocess.run(command, text=True, check=True, capture_output=True).stdout.strip()

    def branches(self, name: str, commit: str, count: int, private: bool = True) -> list[str]:
        """A repository at the commit's parent, with that many branches that each make its change."""
        url, names = self.forge.new_repository(name, private), [f"topic-{n}" for n in range(count)]
        self.git("push", "-q", url, f"{commit}^:refs/heads/main")
        heads = [self.git("commit-tree", "-p", f"{commit}^", "-m", it, f"{commit}^{{tree}}") for it in names]
        self.git("push", "-q", url, *(f"{head}:refs/heads/{it}" for head, it in zip(heads, names, strict=True)))
        return names

    def start(self) -> None:
        starts = []
        for _ in range(RUNS):
            with self.service.running() as seconds:
                starts.append(seconds)
                self.service.wait_until_idle()
                memory = self.service.memory()
        print(
            f"start to healthy: {median(starts) * 1000:.0f} ms; the first, which makes the database, {starts[0] * 1000:.0f} ms"
        )
        print(f"idle: {memory}")

    def timed_review(self, event: Any) -> tuple[float, ...]:
        """Seconds to the posted review; then the forge's and the service's CPU seconds for the whole job."""
        for answers in self.service.data.glob("repositories/*/cache/answers.sqlite*"):
            answers.unlink()
        processes = [self.forge.process, self.service.process]
        before, start = [cpu_seconds(it) for it in processes], time.time()
        self.service.deliver(event)
        self.service.wait_until_idle()
        used = [cpu_seconds(it) - earlier for it, earlier in zip(processes, before, strict=True)]
        return self.service.last_posted() - start, *used

    def bare_calls(self, name: str, event: Any) -> float:
        """Seconds for the least that a review asks of the forge, with nothing done in between."""
        pull, bot = event["pull_request"], f"bot:{self.forge.bot_token}"
        route, head = f"/repos/dev/{name}", f"refs/pull/{pull['number']}/head"
        url = f"{self.forge.url}/dev/{name}.git"
        authorization = f"http.extraHeader=Authorization: token {self.forge.bot_token}"
        mirror = self.folder / f"{name}.git"
        subprocess.run(["git", "init", "-q", "--bare", mirror], check=True)

        def confirm() -> None:
            for path in ("/collaborators/bot", f"/pulls/{pull['number']}"):
                self.forge.call("GET", route + path, login=bot)

        start = time.perf_counter()
        confirm()
        fetch = ["fetch", "-q", "--no-tags", url, f"{head}:{head}", "main:main"]
        subprocess.run(["git", "-C", str(mirror), "-c", authorization, *fetch], check=True)
        confirm()
        self.forge.call("POST", f"{route}/pulls/{pull['number']}/reviews", {"event": "COMMENT", "body": "Read"}, bot)
        return time.perf_counter() - start

    def latency(self) -> None:
        with self.service.running():
            self.service.wait_until_idle()
            for commit in HTTPX_COMMITS:
                name = f"httpx-{commit}"
                events = [self.forge.open_pull(name, it) for it in self.branches(name, commit, RUNS + 1)]
                time.sleep(3)  # The forge is still checking the new pull requests for conflicts.
                first, *rest = map(self.timed_review, events)
                wall, forge, service = map(median, zip(*rest, strict=True))
                print(f"webhook to review, {commit} ({self.git('diff', '--shortstat', f'{commit}^', commit)}):")
                print(
                    f"  {wall:.2f} s; CPU of the forge {forge:.2f} s, of the service {service:.2f} s; with the first fetch {first[0]:.2f} s"
                )
                bare = [self.bare_calls(name, it) for it in events][1:]
                print(f"  the forge's calls alone: {median(bare):.2f} s")
                if self.peer:
                    times = [self.peer.review(it["pull_request"]["html_url"]) for it in events[:RUNS]]
                    if not self.forge.call("GET", f"/repos/dev/{name}/issues/1/comments"):
                        raise RuntimeError("prxref posted nothing")
                    print(f"  prxref: {median(times):.2f} s")

    def burst(self) -> None:
        with self.service.running():
            self.service.wait_until_idle()
            events = [self.forge.open_pull("burst", it) for it in self.branches("burst", HTTPX_COMMITS[0], 5)]
            with self.model.slot, ThreadPoolExecutor(8) as senders:
                self.service.deliver(events[0])
                wait_until(lambda: self.service.metric("queued_jobs"))
                times = list(senders.map(self.service.deliver, events * 200))
            self.service.wait_until_idle()
            cuts, reviews = quantiles(times, n=100), self.service.metric("reviews_total")
            print(
                f"{len(times)} webhooks for {len(events)} pull requests from 8 senders during a review: {reviews:.0f} reviews"
            )
            print(
                f"  median {cuts[49] * 1000:.1f} ms, 99% within {cuts[98] * 1000:.1f} ms, slowest {max(times) * 1000:.1f} ms"
            )

    def endurance(self) -> None:
        with self.service.running():
            events = [self.forge.open_pull("many", it) for it in self.branches("many", HTTPX_COMMITS[0], 50)]
            bot = self.forge.call("GET", "/users/bot")
            for _ in range(20):
                for event in events:
                    route = f"/repos/dev/many/pulls/{event['pull_request']['number']}/requested_reviewers"
                    self.forge.call("POST", route, {"reviewers": ["bot"]})
                    self.service.deliver(event | {"action": "review_requested", "requested_reviewer": bot})
                self.service.wait_until_idle()
            print(f"after {self.service.metric('reviews_total'):.0f} reviews: {self.service.memory()}")
            time_command(self.service, "status")
            time_command(self.service, "backup", str(self.folder / "backup.sqlite"))

    def repositories(self) -> None:
        for number in range(1000):
            self.forge.new_repository(f"quiet-{number}")
        time.sleep(60)
        for _ in range(2):  # The first catches up with the other measurements.
            before, start = cpu_seconds(self.forge.process), time.perf_counter()
            with self.service.running():
                self.service.wait_until_idle()
                seconds, used = time.perf_counter() - start, cpu_seconds(self.forge.process) - before
        print(f"start and catch-up with 1,000 repositories switched on: {seconds:.2f} s, CPU of the forge {used:.2f} s")

    def admin(self) -> None:
        (folder := self.folder / "admin").mkdir()
        service = Service(self.service.binary, folder, self.forge, self.model.url)
        service.config.unlink()
        os.environ["PROOFMARK_ADMIN_PASSWORD"] = self.forge.password
        setup = ["setup", "--url", self.forge.url, "--admin", "dev"]
        places = ["--listen", f"127.0.0.1:{service.port}", "--data-dir", str(service.data)]
        time_command(service, *setup, *places, "--no-model", "--switch-dir", str(self.folder / "forge/custom"))
        with service.running():
            time_command(service, "doctor", check=False)
        time_command(self.service, "eval", "--cache-dir", str(folder))


def time_command(service: Service, *command: str, check: bool = True) -> None:
    start = time.perf_counter()
    done = subprocess.run([service.binary, "--config", service.config, *command], capture_output=True, check=check)
    print(f"  {command[0]}: {(time.perf_counter() - start) * 1000:.0f} ms, exit {done.returncode}")


def main() -> None:
    parts = ["start", "latency", "burst", "endurance", "repositories", "admin"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="a release build of proofmark")
    parser.add_argument("httpx", help="a clone of encode/httpx")
    parser.add_argument("--prxref", help="its program, to time it on the same pull requests")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    with contextlib.ExitStack() as cleanup:
        bench = Bench(args.binary, args.httpx, args.prxref, cleanup)
        for part in args.only:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
