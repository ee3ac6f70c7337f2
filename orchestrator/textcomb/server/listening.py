"""Runs the server on this machine's loopback address."""

import logging
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from waitress import create_server

from textcomb.server.app import REQUEST_BYTES, create_app
from textcomb.server.served import ServedFolder
from textcomb_workers.errors import InputError

THREADS = 6  # as many requests as a browser makes at once


def serve(folder: Path, port: int, announce: Callable[[str], object]) -> None:
    """Until Ctrl-C. Port 0 is any free one. `announce` gets the address, once it can be opened."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    with _listening(port) as listener, closing(ServedFolder(folder)) as served:
        token = secrets.token_urlsafe(24)
        app = create_app(served, token)
        server = create_server(
            app, sockets=[listener], threads=THREADS, max_request_body_size=REQUEST_BYTES + 1
        )
        with closing(server):
            announce(f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}")
            server.run()


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError(f"Port {port} cannot be used: {reason}. Give another --port, or none.") from error
