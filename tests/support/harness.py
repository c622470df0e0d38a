"""Runs the real program for the end-to-end tests: as a command, and as a server over real sockets."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ORRERY_BUILD", PROJECT / "build"))
ORRERY = BUILD / "orrery"
EXAMPLES = PROJECT / "examples"
SAMPLES = Path(os.environ.get("ORRERY_SAMPLES", PROJECT.parent / "shared" / "samples"))
MAIN = "/api/worlds/main"
# Against hangs. Under a sanitizer, a step takes ten times as long.
TIMEOUT = 600 if "ORRERY_SANITIZED" in os.environ else 120

needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files are absent")


def orrery(*arguments, status=0, program=ORRERY, **options):
    """Runs one command, and checks its exit status unless `status` is None."""
    options.setdefault("text", True)
    options.setdefault("timeout", TIMEOUT)
    result = subprocess.run([str(program), *map(str, arguments)], capture_output=True, **options)
    assert status is None or result.returncode == status, f"exit {result.returncode}: {result.stderr}"
    return result


def orrery_json(*arguments, **options):
    return json.loads(orrery(*arguments, "--json", **options).stdout)


def write_scene(folder, scene, name="scene.json"):
    path = Path(folder) / name
    path.write_text(json.dumps(scene, indent=1))
    return path


def read_scene(path):
    """A scene file as plain data, without its comments and trailing commas."""
    string = r'("(?:[^"\\]|\\.)*")'
    text = re.sub(string + r"|//[^\n]*|/\*.*?\*/", lambda match: match[1] or "", path.read_text(), flags=re.S)
    return json.loads(re.sub(string + r"|,(?=\s*[\]}])", lambda match: match[1] or "", text))


def by_name(items):
    return {item["name"]: item for item in items}


def wait_until(condition, seconds=60):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value


def free_port():
    """It is left in TIME_WAIT, so that a server can ask for it by number but none is given it by chance."""
    with socket.create_server(("127.0.0.1", 0)) as probe, socket.create_connection(probe.getsockname()):
        probe.accept()[0].close()
        return probe.getsockname()[1]


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.body = response.read()

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    """`orrery serve` on a free port. Tests get one from the `serve` fixture, which stops it afterwards."""

    def __init__(self, *arguments, program=ORRERY, seconds_to_start=60, **options):
        self.folder = tempfile.TemporaryDirectory(prefix="orrery-test-")
        ready_file = Path(self.folder.name) / "ready.json"
        self.log_file = Path(self.folder.name) / "log"
        any_port = [] if "--port" in arguments else ["--port", "0"]
        command = [program, "serve", *arguments, *any_port, "--ready-file", ready_file]
        with self.log_file.open("wb") as log:
            self.process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        wait_until(lambda: ready_file.exists() or self.process.poll() is not None, seconds_to_start)
        assert ready_file.exists(), self.log
        self.url = json.loads(ready_file.read_text())["url"]
        self.port = int(self.url.rsplit(":", 1)[1])

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)

    def request(self, method, path, body=None, headers=None, status=None):
        """Sends bytes as they are and anything else as JSON. Checks the status unless that is None."""
        headers = dict(headers or {})
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        if method == "POST":
            headers.setdefault("Content-Type", "application/json")
        connection = self.connect()
        try:
            connection.request(method, path, body, headers)
            reply = Reply(connection.getresponse())
        finally:
            connection.close()
        assert status is None or reply.status == status, f"{method} {path}: {reply.status} {reply.body[:999]}"
        return reply

    def get(self, path, status=200):
        return self.request("GET", path, status=status).json

    def post(self, path, body=None, status=None):
        """Expects any success, unless `status` is given."""
        reply = self.request("POST", path, {} if body is None else body, status=status)
        assert status or reply.status < 300, f"POST {path}: {reply.status} {reply.body[:999]}"
        return reply.json

    def stop(self, signal_number=signal.SIGTERM):
        """Returns the exit status."""
        if self.process.poll() is None:
            self.process.send_signal(signal_number)
        try:
            return self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
