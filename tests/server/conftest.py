import json
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import parse_qs, urlsplit

import pytest


class Server:
    """A real `textcomb serve`."""

    def __init__(self, folder, process):
        self.folder, self.process, self.address = folder, process, process.stdout.readline().strip()
        assert self.address, process.stderr.read()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parse_qs(parts.query)["token"][0]

    def request(self, path, body=None, **headers):
        """The status and the text. The token is sent unless `Authorization` is given."""
        headers = {"Authorization": f"Bearer {self.token}"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=120)) as connection:
            connection.request("GET" if body is None else "POST", path, content, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def stop(self):
        self.process.terminate()
        return self.process.communicate(timeout=120)[1]


@contextmanager
def serving(result, folder):
    result.changed().save(folder)
    command = [
        sys.executable,
        "-m",
        "textcomb",
        "serve",
        folder,
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield (server := Server(folder, process))
            assert "Traceback" not in ("" if process.returncode is not None else server.stop())
        finally:
            process.kill()


@pytest.fixture
def server(tickets, tmp_path):
    with serving(tickets, tmp_path / "out") as running:
        yield running
