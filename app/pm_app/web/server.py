"""Serving the browser edition from memory, to this machine alone."""

import contextlib
import errno
import webbrowser
from collections.abc import Mapping
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePosixPath
from socketserver import ThreadingTCPServer
from sys import platform
from typing import Any

from pm_app.web import bundle, exportable
from pm_env import InputError
from pm_env.io import bounded

HOST = "127.0.0.1"

# Not from `mimetypes`, which on Windows may call a script plain text.
_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
}


def serve(bots: list[str], port: int, open_browser: bool) -> None:
    """Serve the page until Ctrl-C, with these bots and then the champions. Port 0 is any port."""
    chosen = [exportable.find(bot) for bot in bots]
    shipped = exportable.Exportable(exportable.CHAMPION, files=exportable.shipped_files())
    files = bundle.site([*chosen, shipped if shipped.files else exportable.find("greedy")])
    with Server(files, port) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Play at {server.url} (Ctrl-C stops the server)", flush=True)
        if open_browser:
            webbrowser.open(server.url)
        server.serve_forever()


class Server(ThreadingTCPServer):
    """Answers with the given files and nothing else."""

    daemon_threads = True
    # On Windows this would take over a port that is in use.
    allow_reuse_address = platform != "win32"
    request_queue_size = 64

    def __init__(self, files: Mapping[str, bytes], port: int) -> None:
        self.files = files
        try:
            super().__init__((HOST, bounded("port", port, 0, 65535)), _Handler)
        except OSError as error:
            cause = "is in use" if error.errno == errno.EADDRINUSE else f"failed: {error.strerror}"
            raise InputError(f"port {port} {cause}; give another --port") from None
        self.url = f"http://{HOST}:{self.server_address[1]}/"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A browser drops its connections whenever it reloads.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        path = self.path.partition("?")[0].removeprefix("/") or "index.html"
        # Another site's page can reach localhost under that site's own name.
        if self.headers.get("Host", HOST).partition(":")[0].lower() not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif path not in self.server.files:
            self.send_error(HTTPStatus.NOT_FOUND)
        else:
            data, kind = self.server.files[path], _TYPES.get(PurePosixPath(path).suffix)
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", f"{kind or 'text/plain'}; charset=utf-8")
            self.send_header("Content-Length", str(len(data)))
            self.send_header("Cache-Control", "no-cache")
            self.send_header("X-Content-Type-Options", "nosniff")
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        pass
