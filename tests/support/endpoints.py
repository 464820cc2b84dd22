"""OpenAI-compatible servers on 127.0.0.1: a scripted one, and a real one with a small model."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SILENCE = object()


@dataclass
class Raw:
    status: int
    body: str = "{}"
    headers: dict = field(default_factory=dict)


class Scripted(ThreadingHTTPServer):
    """`script` takes the user's message, and gives the reply's text, a `Raw` or `SILENCE`."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.calls, self.keys = script, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def messages(self):
        return [call["messages"][-1]["content"] for call in self.calls]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append(call)
        self.server.keys.add(self.headers["Authorization"])
        reply = self.server.script(call["messages"][-1]["content"])
        if reply is SILENCE:
            self.server.closing.wait()
            return
        if not isinstance(reply, Raw):
            reply = Raw(200, json.dumps({"choices": [{"message": {"content": reply}}]}))
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *args):
        pass


@contextmanager
def real_server(model_folder, log):
    """`transformers serve`, which listens once its model is loaded. It gives its address."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    start = "import gc; gc.disable(); from transformers.cli.transformers import app; app()"
    command = [sys.executable, "-c", start, "serve", model_folder]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with log.open("w") as out:
        offline = os.environ | {"HF_HUB_OFFLINE": "1"}
        process = subprocess.Popen(command, stdout=out, stderr=out, env=offline)
    try:
        deadline = time.monotonic() + 300
        while "Uvicorn running" not in log.read_text():
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        process.kill()
        process.wait()
