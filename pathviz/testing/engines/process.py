"""One process of an engine: what it prints, when it is done, and ending it with all that it started."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

from pathviz import limits
from pathviz.errors import InputError, quoted

OUTPUT_BYTES = limits.MEGABYTE  # kept of a run: half from its start and half from its end
DONE = "pathviz: done"
_DONE_LINE = re.compile(DONE.encode() + rb"\r?\n")
_GRACE = 5  # seconds


class ProcessOutput:
    """One thread adds while another takes."""

    def __init__(self) -> None:
        self._lock, self._kept, self._dropped = threading.Lock(), bytearray(), 0

    def add(self, data: bytes) -> None:
        with self._lock:
            self._kept += data
            if (extra := len(self._kept) - OUTPUT_BYTES) > 0:
                del self._kept[OUTPUT_BYTES // 2 : OUTPUT_BYTES // 2 + extra]
                self._dropped += extra

    def take(self) -> bytes:
        with self._lock:
            kept, dropped, self._kept, self._dropped = self._kept, self._dropped, bytearray(), 0
        if dropped:
            kept[OUTPUT_BYTES // 2 : OUTPUT_BYTES // 2] = f"\n[{dropped:,} bytes are left out here]\n".encode()
        return bytes(kept)


class Process:
    def __init__(self, words: Sequence[str], job: IO[bytes] | None) -> None:
        """With no job to read, it is sent one after another."""
        self.output, self.is_done = ProcessOutput(), threading.Event()
        self._ending, self._has_ended = threading.Lock(), False
        streams = job or subprocess.PIPE, subprocess.PIPE, subprocess.STDOUT
        try:
            self._child = subprocess.Popen(words, 0, None, *streams, start_new_session=True)
        except OSError as error:
            raise InputError(f"--engine: {quoted(words[0])} cannot be run: {str(error.strerror).lower()}") from None
        self._listener = threading.Thread(target=self._listen, name="engine's output", daemon=True)
        self._listener.start()

    @property
    def status(self) -> int | None:
        return self._child.poll()

    def send(self, job: bytes) -> None:
        """On a thread, since one that does not read would hold up the clock too."""
        self.is_done.clear()
        threading.Thread(target=self._write, args=(job,), name="engine's input", daemon=True).start()

    def dismiss(self) -> None:
        """It has a moment to end by itself, on finding that there are no more jobs."""
        if self._child.stdin is not None:
            self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE)
        self.end()

    def end(self) -> None:
        """From any thread."""
        with self._ending:
            if not self._has_ended:
                _kill_tree(self._child)
                self._child.wait()
                self._listener.join(_GRACE)
                if self._child.stdin is not None:
                    self._child.stdin.close()
                self._has_ended = True

    def _write(self, job: bytes) -> None:
        left = memoryview(job)
        with suppress(OSError, ValueError):  # it has ended, which its status will show
            while left and self._child.stdin is not None:
                left = left[self._child.stdin.write(left) :]

    def _listen(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as stream:
            unfinished = b""
            while data := stream.read(2**16):
                self.output.add(data)
                if _DONE_LINE.search(unfinished + data):
                    self.is_done.set()
                unfinished = (unfinished + data).rpartition(b"\n")[2][-len(DONE) - 1 :]


def _kill_tree(child: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)
        return
    strays = _descendants(child.pid) if child.poll() is None else []  # any may have a group of its own
    for target in (-child.pid, *strays, *(-stray for stray in strays)):
        with suppress(OSError):
            os.kill(target, signal.SIGKILL)


def _descendants(root: int) -> list[int]:
    try:
        listing = subprocess.run(["ps", "-A", "-o", "pid=", "-o", "ppid="], capture_output=True, check=False).stdout
    except OSError:
        return []
    family, pairs = [root], [[*map(int, line.split())] for line in listing.splitlines()]
    for member in family:
        family += [pid for pid, parent in pairs if parent == member]
    return family[1:]
