"""A world on a server."""

import contextlib
import http.client
import json
import os
import re
import select
import urllib.parse
from pathlib import Path
from typing import Optional

from ._arguments import FilePath
from ._readers import DocumentReader, Reader
from .errors import Error, ErrorCode, reported_error

CODES = {
    400: ErrorCode.INVALID,
    401: ErrorCode.FORBIDDEN,
    403: ErrorCode.FORBIDDEN,
    404: ErrorCode.NOT_FOUND,
    405: ErrorCode.INVALID,
    409: ErrorCode.CONFLICT,
    413: ErrorCode.LIMIT,
    503: ErrorCode.UNAVAILABLE,
}


def _failure(response: http.client.HTTPResponse, body: bytes) -> Error:
    is_orrerys = response.headers.get_content_type() == "application/problem+json"
    message = (
        json.loads(body)["detail"] if is_orrerys else f"the reply is {response.status} {response.reason}"
    )
    is_busy = "Retry-After" in response.headers
    code = ErrorCode.BUSY if is_busy else CODES.get(response.status, ErrorCode.SYSTEM)
    return reported_error(message, code)


def _split_url(url: str) -> urllib.parse.SplitResult:
    with contextlib.suppress(ValueError):
        parts = urllib.parse.urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts
    raise Error(f'expected a URL such as "http://127.0.0.1:2100", not "{url}"')


class RemoteLink:
    def __init__(
        self, url: str, name: str, token: Optional[str], timeout: Optional[float], owns_world: bool = False
    ) -> None:
        if token and not (token.isascii() and token.isprintable()):
            raise Error("token: it has a line's end, or another character that no token has")
        self.url, self.name = url, name
        self._token, self._timeout, self._owns_world = token, timeout, owns_world
        self._address = urllib.parse.urlsplit(url)
        self._idle: list[http.client.HTTPConnection] = []
        self._maker = self._user = os.getpid()
        self._is_closed = False

    @staticmethod
    def open(url: str, name: Optional[str], token: Optional[str], timeout: Optional[float]) -> "RemoteLink":
        """`url` is the server's, a world's in its API or its inspector, or its link to log in."""
        parts = _split_url(url)
        ending = re.search(r"((/api)?/worlds/(?P<world>[^/]+)|/login|)/?$", parts.path)
        assert ending
        link = RemoteLink(
            f"{parts.scheme}://{parts.netloc}{parts.path[:ending.start()]}",
            name or urllib.parse.unquote(ending["world"] or "main"),
            token or dict(urllib.parse.parse_qsl(parts.query)).get("token"),
            timeout,
        )
        link.version()
        return link

    def _connection(self) -> http.client.HTTPConnection:
        if self._user != os.getpid():
            self._idle, self._user = [], os.getpid()
        try:
            connection = self._idle.pop()
        except IndexError:
            if self._address.scheme == "https":
                return http.client.HTTPSConnection(self._address.netloc, timeout=self._timeout)
            return http.client.HTTPConnection(self._address.netloc, timeout=self._timeout)
        # A step must not be sent twice, so look first whether the server has dropped an idle connection.
        if connection.sock:
            hangup = select.poll()
            hangup.register(connection.sock, select.POLLIN)
            if hangup.poll(0):
                connection.close()
        return connection

    def request(self, method: str, target: str, body: Optional[bytes]) -> bytes:
        if self._is_closed:
            raise Error("the world is closed", ErrorCode.CONFLICT)
        if not target.startswith("/"):
            names_route = target != "" and not target.startswith("?")
            separator = "/" if names_route else ""
            target = f"/api/worlds/{urllib.parse.quote(self.name, safe='')}{separator}{target}"
        headers = {"Content-Type": "application/json"} if method == "POST" else {}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        connection = None
        try:
            connection = self._connection()
            path = urllib.parse.quote(self._address.path + target, safe="%/?&=+,:")
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            reply = response.read()
            self._idle.append(connection)
            connection = None
        except (OSError, http.client.HTTPException) as error:
            raise Error(f"no reply from {self.url}: {error}", ErrorCode.UNAVAILABLE) from None
        finally:
            if connection:
                connection.close()  # which also ends a long step
        if response.status >= 400:
            raise _failure(response, reply)
        return reply

    def step(self, ticks: int, commands: Optional[bytes]) -> None:
        self.request("POST", "step", b'{"ticks": %d, "commands": %b}' % (ticks, commands or b"[]"))

    def apply(self, commands: bytes) -> None:
        self.request("POST", "commands", b'{"commands": %b}' % commands)

    def read(self, tick: Optional[int]) -> Reader:
        target = "state" if tick is None else f"state?tick={tick}"
        return DocumentReader(json.loads(self.request("GET", target, None)))

    def version(self) -> object:
        # Another world may have taken the name, as after a restart, and counted as far.
        status = json.loads(self.request("GET", "", None))
        return status["version"], status["run"], status["hash"]

    def adopt(self, name: str) -> "RemoteLink":
        return RemoteLink(self.url, name, self._token, self._timeout, owns_world=True)

    def save(self, path: FilePath) -> None:
        recording = self.request("GET", "recording", None)
        try:
            Path(path).write_bytes(recording)
        except OSError as error:
            raise Error(f"cannot write {path}: {error.strerror}", ErrorCode.SYSTEM) from None

    def close(self) -> None:
        try:
            if self._owns_world and self._maker == os.getpid() and not self._is_closed:
                self.request("DELETE", "", None)
        except Error as error:
            if error.code not in (ErrorCode.NOT_FOUND, ErrorCode.UNAVAILABLE):
                raise
        finally:
            self._is_closed = True
            while self._idle:
                self._idle.pop().close()
