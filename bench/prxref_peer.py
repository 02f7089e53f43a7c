"""Times prxref, another reviewer, on the same forge, with a model that finds nothing at once."""

import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class FindsNothing(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        message = {"role": "assistant", "content": '{"findings": []}'}
        body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Prxref:
    def __init__(self, program: str, token: str) -> None:
        model = ThreadingHTTPServer(("127.0.0.1", 0), FindsNothing)
        threading.Thread(target=model.serve_forever, daemon=True).start()
        self.program = program
        self.environment = {
            "PATH": os.environ["PATH"],
            "PRXREF_GITEA_TOKEN": token,
            "PRXREF_LLM_BASE_URL": f"http://127.0.0.1:{model.server_port}/v1",
            "PRXREF_LLM_API_KEY": "none",
            "PRXREF_LLM_MODELS": "stand-in",
        }

    def run(self, *args: str) -> float:
        start = time.perf_counter()
        subprocess.run([self.program, *args], env=self.environment, check=True, capture_output=True)
        return time.perf_counter() - start

    def review(self, pull_url: str) -> float:
        """Without the time that it takes to start, which its daemon would not spend."""
        return self.run("review", "--no-config", "--pr-url", pull_url) - self.run("review", "--help")
