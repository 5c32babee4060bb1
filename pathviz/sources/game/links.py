"""The places that a live trace comes from: a game that connects over TCP, or a file that grows."""

import json
import os
import select
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from pathviz import limits
from pathviz.errors import InputError, error_at, file_errors, printable

HOST, PORT = "127.0.0.1", 7411
_WAIT_SECONDS = 0.03  # for a connection, or for data
_READ_BYTES = limits.MEGABYTE // 4
_MOST_UNSENT = 4 * limits.MEGABYTE
_TAIL = 256  # bytes, by which a file is known to be the one that was being read


class TraceLink(Protocol):
    @property
    def name(self) -> Path: ...

    @property
    def waiting_notice(self) -> str: ...

    def connect(self) -> bool:
        """True if there is now something to receive from. It waits only a moment."""

    def receive(self, is_silent: bool) -> bytes | None:
        """Returns the next bytes: empty if none came in a moment, and None at the end.

        `is_silent` says that no header has come yet, so a new connection may replace this one.
        """

    def disconnect(self) -> None: ...
    def close(self) -> None: ...


class GameLink:
    """A TCP server that talks to one game at a time. Any thread may call `send`, which never blocks."""

    def __init__(self, host: str = HOST, port: int = PORT) -> None:
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            self._server = socket.create_server(address[:2], family=family)
        except (OSError, UnicodeError) as error:
            cause = os.strerror(error.errno) if type(error) is OSError and error.errno else str(error)
            raise InputError(f"cannot listen on {printable(host)}, port {port}: {cause.lower()}") from None
        self._server.setblocking(False)
        self.host, self.port = self._server.getsockname()[:2]
        self._game: socket.socket | None = None
        self._unsent, self._lock, self._is_paused = bytearray(), threading.Lock(), False

    @property
    def name(self) -> Path:
        return Path(f"port {self.port}")

    @property
    def waiting_notice(self) -> str:
        return f"Waiting for a game to connect to {self.host}, port {self.port}."

    def connect(self) -> bool:
        with suppress(OSError):
            if select.select([self._server], [], [], _WAIT_SECONDS)[0]:
                self._game = self._server.accept()[0]
                self._game.setblocking(False)
                self._game.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._game.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        return self._game is not None

    def receive(self, is_silent: bool) -> bytes | None:
        assert self._game is not None
        with self._lock, suppress(OSError):  # what it sent before it went is still to be read
            del self._unsent[: self._game.send(self._unsent) if self._unsent else 0]
        try:
            watched = [self._game, self._server] if is_silent else [self._game]
            ready = select.select(watched, [], [], _WAIT_SECONDS)[0]
            if self._game in ready:
                return self._game.recv(_READ_BYTES) or None
            return None if ready else b""
        except BlockingIOError:
            return b""
        except OSError:
            return None

    def send(self, do: str, **details: object) -> None:
        line = json.dumps({"do": do, **details}, separators=(",", ":"), ensure_ascii=False).encode(errors="replace")
        with self._lock:
            if self._game is not None and len(self._unsent) < _MOST_UNSENT:
                self._unsent += line + b"\n"

    def set_paused(self, is_paused: bool) -> None:
        if is_paused != self._is_paused and self._game is not None:
            self._is_paused = is_paused
            self.send("pause" if is_paused else "resume")

    def disconnect(self) -> None:
        with self._lock:
            if self._game is not None:
                self._game.close()
            self._game, self._unsent, self._is_paused = None, bytearray(), False

    def close(self) -> None:
        self.disconnect()
        self._server.close()


class FileLink:
    """A file that is followed as it grows, and need not exist yet. Each read opens it, so its writer may replace it."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() == ".gz" or (path.exists() and not path.is_file()):
            raise error_at(path, None, "only a plain file of JSON Lines can be followed")
        if not path.absolute().parent.is_dir():
            raise error_at(path, None, "its folder does not exist")
        self.name, self._offset, self._tail = path, 0, b""
        self.waiting_notice = f"Waiting for {printable(str(path))} to be written."

    def connect(self) -> bool:
        time.sleep(_WAIT_SECONDS)
        return self.name.is_file()

    def receive(self, is_silent: bool) -> bytes | None:
        with file_errors(self.name), suppress(FileNotFoundError), self.name.open("rb") as file:
            file.seek(self._offset - len(self._tail))
            if file.read(len(self._tail)) == self._tail:
                data = file.read(_READ_BYTES)
                self._offset, self._tail = self._offset + len(data), (self._tail + data)[-_TAIL:]
                if not data:
                    time.sleep(_WAIT_SECONDS)
                return data
        return None

    def disconnect(self) -> None:
        self._offset, self._tail = 0, b""

    def close(self) -> None:
        pass
