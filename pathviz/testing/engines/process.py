"""Runs one process of an external engine: feeds its input, keeps its output, and kills it with its descendants."""

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import IO

import psutil

from pathviz import limits
from pathviz.errors import InputError, quoted

OUTPUT_BYTES = limits.MEGABYTE  # kept per run: half from the start of the output and half from the end
DONE = "pathviz: done"
_DONE_LINE = re.compile(DONE.encode() + rb"\r?\n")
_GRACE_SECONDS = 5


class ProcessOutput:
    """A thread-safe buffer for what a process prints. When it is full, the middle is dropped."""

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


class EngineProcess:
    def __init__(self, words: Sequence[str], job: IO[bytes] | None) -> None:
        """Starts the process with `job` as its standard input. With None, jobs are given later through `send`."""
        self.output, self.is_done = ProcessOutput(), threading.Event()
        self._end_lock, self._has_ended = threading.Lock(), False
        streams = job or subprocess.PIPE, subprocess.PIPE, subprocess.STDOUT
        try:
            self._child = subprocess.Popen(words, 0, None, *streams, start_new_session=True)
        except OSError as error:
            raise InputError(f"--engine: {quoted(words[0])} cannot be run: {str(error.strerror).lower()}") from None
        self._reader = threading.Thread(target=self._read_output, name="engine's output", daemon=True)
        self._reader.start()

    @property
    def status(self) -> int | None:
        return self._child.poll()

    def send(self, job: bytes) -> None:
        """Writes a job to the process. A thread does it, so that an engine that does not read can still time out."""
        self.is_done.clear()
        threading.Thread(target=self._write, args=(job,), name="engine's input", daemon=True).start()

    def shut_down(self) -> None:
        """Closes the process's input and gives it time to exit by itself, then kills what is left."""
        if self._child.stdin is not None:
            self._child.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_GRACE_SECONDS)
        self.end()

    def end(self) -> None:
        """Kills the process and its descendants. Any thread may call this."""
        with self._end_lock:
            if not self._has_ended:
                _kill_tree(self._child)
                self._child.wait()
                self._reader.join(_GRACE_SECONDS)
                if self._child.stdin is not None:
                    self._child.stdin.close()
                self._has_ended = True

    def _write(self, job: bytes) -> None:
        left = memoryview(job)
        with suppress(OSError, ValueError):  # the process has ended, which its status will show
            while left and self._child.stdin is not None:
                left = left[self._child.stdin.write(left) :]

    def _read_output(self) -> None:
        assert self._child.stdout is not None
        with self._child.stdout as stream:
            unfinished = b""
            while data := stream.read(2**16):
                self.output.add(data)
                if _DONE_LINE.search(unfinished + data):
                    self.is_done.set()
                unfinished = (unfinished + data).rpartition(b"\n")[2][-len(DONE) - 1 :]


def _kill_tree(child: subprocess.Popen[bytes]) -> None:
    descendants = []
    if child.poll() is None:
        with suppress(psutil.Error):
            descendants = psutil.Process(child.pid).children(recursive=True)
    if sys.platform != "win32":  # process groups also hold the orphans, which are no longer anyone's descendants
        for group in (child.pid, *(process.pid for process in descendants)):
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)
    child.kill()
    for process in descendants:
        with suppress(psutil.Error):
            process.kill()
