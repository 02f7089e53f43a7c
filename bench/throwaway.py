"""A throwaway Gitea and a running `proofmark serve`, on loopback."""

import base64
import contextlib
import hashlib
import hmac
import http.client
import json
import os
import secrets
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

NEW_FORGE = Path(__file__).parent.parent / "packaging/lib/new-forge"
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
SECRET = secrets.token_hex(16)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


def wait_until(holds: Callable[[], object], pause: float = 0.05) -> None:
    deadline = time.monotonic() + 900
    while True:
        with contextlib.suppress(OSError):
            if holds():
                return
        if time.monotonic() > deadline:
            raise TimeoutError("gave up waiting")
        time.sleep(pause)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    """With that of its ended children."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def mebibytes(pid: int, kind: str) -> float:
    """One of the kinds of memory that the kernel counts for a process."""
    rows = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return sum(int(row.split()[1]) for row in rows if row.startswith(f"{kind}:")) / 1024


class Forge:
    def __init__(self, folder: Path, cleanup: contextlib.ExitStack) -> None:
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        self.password = secrets.token_hex(16) + "Aa!"
        made = [str(NEW_FORGE), str(folder), str(port), "dev"]
        subprocess.run(made, input=f"{self.password}\n", text=True, check=True, capture_output=True)
        self.process = subprocess.Popen([folder / "forge", "web"], stdout=subprocess.DEVNULL)
        cleanup.callback(self.process.wait)
        cleanup.callback(self.process.kill)
        wait_until(lambda: OPENER.open(f"{self.url}/api/healthz"))
        self.token = self.new_token("dev", ["all"])
        bot = {"username": "bot", "email": "bot@example.invalid", "password": self.password}
        self.call("POST", "/admin/users", bot | {"must_change_password": False})
        self.bot_token = self.new_token("bot", ["write:repository", "write:issue", "write:user", "read:organization"])

    def new_token(self, user: str, scopes: list[str]) -> str:
        wanted = {"name": "bench", "scopes": scopes}
        return str(self.call("POST", f"/users/{user}/tokens", wanted, f"{user}:{self.password}")["sha1"])

    def call(self, method: str, path: str, body: object = None, login: str = "") -> Any:
        credentials = base64.b64encode((login or f"dev:{self.token}").encode()).decode()
        headers = {"Authorization": f"Basic {credentials}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with OPENER.open(urllib.request.Request(f"{self.url}/api/v1{path}", data, headers, method=method)) as reply:
            return json.loads(reply.read() or "null")

    def new_repository(self, name: str, private: bool = True) -> str:
        """It is switched on and has no webhook. Gives the address to push to."""
        self.call("POST", "/user/repos", {"name": name, "private": private, "default_branch": "main"})
        self.call("PUT", f"/repos/dev/{name}/collaborators/bot", {"permission": "write"})
        return f"{self.url}/dev/{name}.git".replace("://", f"://dev:{self.token}@")

    def open_pull(self, repository: str, branch: str) -> Any:
        wait_until(lambda: self.call("GET", f"/repos/dev/{repository}/branches/{branch}"))
        pull = self.call("POST", f"/repos/dev/{repository}/pulls", {"base": "main", "head": branch, "title": branch})
        return {"action": "opened", "pull_request": pull, "repository": pull["base"]["repo"]}


class Service:
    def __init__(self, binary: str, folder: Path, forge: Forge, model_url: str, calibrates: bool = False) -> None:
        self.binary, self.port, self.data = binary, free_port(), folder / "data"
        self.config, self.log = folder / "config.toml", folder / "service.log"
        self.config.write_text(
            f'[server]\nlisten = "127.0.0.1:{self.port}"\ndata_dir = "{self.data}"\ncatch_up_seconds = 86400\n'
            f'[forge]\nurl = "{forge.url}"\ntoken = "{forge.bot_token}"\nwebhook_secret = "{SECRET}"\n'
            f'[model]\nurl = "{model_url}"\n{"" if calibrates else "threshold = 0.5"}\n'
        )

    @contextlib.contextmanager
    def running(self) -> Iterator[float]:
        """Gives the seconds from its start to its first healthy answer."""
        with self.log.open("wb") as log:
            start = time.perf_counter()
            self.process = subprocess.Popen([self.binary, "serve", "--log-json", "--config", self.config], stderr=log)
        try:
            wait_until(self.health, pause=0.001)
            yield time.perf_counter() - start
        finally:
            self.process.terminate()
            self.process.wait()

    def get(self, path: str) -> str:
        with OPENER.open(f"http://127.0.0.1:{self.port}{path}") as reply:
            return str(reply.read().decode())

    def health(self) -> Any:
        return json.loads(self.get("/healthz"))

    def metric(self, name: str) -> float:
        return float(self.get("/metrics").partition(f"\nproofmark_{name} ")[2].split()[0])

    def wait_until_idle(self) -> None:
        wait_until(lambda: self.metric("last_catch_up_timestamp_seconds") and not self.health()["unfinished"])

    def deliver(self, event: object) -> float:
        """Gives the seconds until the webhook was accepted."""
        body = json.dumps(event).encode()
        signature = hmac.new(SECRET.encode(), body, hashlib.sha256).hexdigest()
        start = time.perf_counter()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(
                "POST", "/webhook", body, {"X-Gitea-Event": "pull_request", "X-Gitea-Signature": signature}
            )
            if (status := connection.getresponse().status) != 202:
                raise RuntimeError(f"a webhook got {status}")
        return time.perf_counter() - start

    def last_posted(self) -> float:
        lines = [json.loads(line) for line in self.log.read_text().splitlines()]
        posted = [line["timestamp"] for line in lines if line["message"] == "review posted"]
        return datetime.fromisoformat(posted[-1]).timestamp()

    def memory(self) -> str:
        resident, anonymous = (mebibytes(self.process.pid, kind) for kind in ("Rss", "Anonymous"))
        return f"{resident:.1f} MiB resident, {anonymous:.1f} MiB of it anonymous"
