"""A static file server that listens on the loopback address only."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ..core.errors import InputError

DEFAULT_PORT = 8000


class Handler(SimpleHTTPRequestHandler):
    # The system's own table may map JavaScript to text/plain.
    extensions_map = {  # noqa: RUF012
        ".css": "text/css",
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript",
        ".json": "application/json",
        ".pack": "application/octet-stream",
        ".png": "image/png",
        ".py": "text/plain; charset=utf-8",
        ".svg": "image/svg+xml",
        ".txt": "text/plain; charset=utf-8",
        ".woff2": "font/woff2",
    }

    def send_response(self, code: int, message: str | None = None) -> None:
        super().send_response(code, message)
        is_immutable = code < 400 and self.path.startswith("/assets/")  # its path holds its hash
        self.send_header(
            "Cache-Control", "max-age=31536000, immutable" if is_immutable else "no-cache"
        )

    def log_message(self, format: str, *args: Any) -> None:
        pass


class Server(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a closed tab is not an error
            super().handle_error(request, client_address)


def create_server(directory: Path, port: int | None) -> Server:
    """If `port` is None, listens on DEFAULT_PORT or, if that is in use, on a free port."""
    handler = partial(Handler, directory=str(directory))
    try:
        return Server(("127.0.0.1", DEFAULT_PORT if port is None else port), handler)
    except (OSError, OverflowError) as error:
        if port is None:
            return create_server(directory, 0)
        raise InputError(f"Port {port} cannot be used: {error}. Choose another.") from None
