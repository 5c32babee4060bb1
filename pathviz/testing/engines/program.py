"""An engine's program: giving it jobs, and keeping what comes of them."""

import json
import os
import re
import shlex
import shutil
import signal
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from pathviz import limits
from pathviz.errors import InputError, file_errors, printable, quoted
from pathviz.formats.text import ANY_ENCODING
from pathviz.scenario.scenario import Scenario
from pathviz.testing.engines.job import Job, document_of
from pathviz.testing.engines.process import DONE, Process
from pathviz.testing.parameter_values import Values, as_flags

USUAL_TIMEOUT = 120  # seconds of the clock
TRACE_BYTES = 1024 * limits.MEGABYTE
JOB, TRACE, OUTPUT = "job.json", "trace.jsonl", "output.txt"
_JOB_WORD = "{job}"
_POLL_SECONDS = 0.02


class ClosedError(Exception):
    """The engine was closed under a run."""


@dataclass(frozen=True)
class EngineRun:
    """How a run ended. Its folder has the job, the output and any trace."""

    folder: Path
    seconds: float
    mishap: str = ""  # "crash" or "hang"
    text: str = ""


class Invocation(NamedTuple):
    """What another machine needs to start the same engine."""

    command: str
    timeout: float
    stays_up: bool
    own: Values


class Engine:
    """Several threads may play jobs at once, each on a process of its own. Closing it ends them all."""

    def __init__(
        self,
        command: str,
        timeout: float = USUAL_TIMEOUT,
        stays_up: bool = False,
        keep: Path | None = None,
        own: Values | None = None,
    ) -> None:
        """With a folder to `keep` them in, the files of every run stay. Otherwise only those of failures do.

        Its `own` parameters, which our engine lacks, are added to every job.
        """
        self.command, self.words = command, words_of(command)
        self._timeout, self._stays_up, self.keep = timeout, stays_up, keep
        self.own = own or {}
        if stays_up and _JOB_WORD in command:
            raise InputError(f"--engine: with --stay-up, jobs come on standard input, so there is no {_JOB_WORD}")
        with file_errors(keep or Path(tempfile.gettempdir())):
            self.root = (keep or Path(tempfile.mkdtemp(prefix="pathviz-engine-"))).absolute()
            self.root.mkdir(parents=True, exist_ok=True)
        self._lock, self._is_closed = threading.Lock(), False
        self._busy: set[Process] = set()
        self._idle: list[Process] = []

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed, busy, idle = True, [*self._busy], [*self._idle]
        try:
            for process in () if busy else idle:
                process.dismiss()
        finally:
            for process in (*busy, *idle):
                process.end()
        if self.keep is None:
            with suppress(OSError):
                self.root.rmdir()

    @property
    def options(self) -> list[str]:
        """The words that name it on our command line."""
        timeout = ["--timeout", f"{self._timeout:g}"] * (self._timeout != USUAL_TIMEOUT)
        return ["--engine", self.command, *timeout, *["--stay-up"] * self._stays_up, *as_flags(self.own)]

    @property
    def invocation(self) -> Invocation:
        return Invocation(self.command, self._timeout, self._stays_up, self.own)

    def new_folder(self, scenario: Scenario) -> Path:
        name = re.sub(r"[^\w-]", "_", scenario.name, flags=re.ASCII)[:60]
        with file_errors(self.root):
            return Path(tempfile.mkdtemp(prefix=f"{name}-{scenario.preset}-{scenario.seed}-", dir=self.root))

    def play(self, job: Job) -> EngineRun:
        job, folder = replace(job, own={**self.own, **job.own}), self.new_folder(job.scenario)
        with file_errors(self.root):
            (folder / JOB).write_bytes(json.dumps(document_of(job, folder / TRACE)).encode() + b"\n")
            delivery, output = self._attempt(folder)
            (folder / OUTPUT).write_bytes(output)
        return delivery

    def discard(self, folder: Path) -> None:
        if self.keep is None:
            shutil.rmtree(folder, ignore_errors=True)

    def _attempt(self, folder: Path) -> tuple[EngineRun, bytes]:
        started, (process, is_fresh) = monotonic(), self._begin(folder / JOB)
        try:
            mishap, text = self._wait(process, folder / TRACE, started + self._timeout)
        except BaseException:
            self._release(process, is_fit=False)
            raise
        seconds, has_left = monotonic() - started, process.status == 0
        output = self._release(process, is_fit=self._stays_up and not mishap and process.status is None)
        if has_left and not is_fresh and not (folder / TRACE).exists():  # it was on its way out after the last job
            return self._attempt(folder)
        last = output.decode(ANY_ENCODING).strip().rpartition("\n")[2].strip()
        return EngineRun(folder, seconds, mishap, text + f", after {quoted(last, 200)}" * bool(mishap and last)), output

    def _begin(self, job: Path) -> tuple[Process, bool]:
        """With whether it is new."""
        with self._lock, job.open("rb") as file:
            if self._is_closed:
                raise ClosedError
            is_fresh, words = not self._idle, [word.replace(_JOB_WORD, str(job)) for word in self.words]
            process = Process(words, None if self._stays_up else file) if is_fresh else self._idle.pop()
            self._busy.add(process)
            if self._stays_up:
                process.send(file.read())
        return process, is_fresh

    def _release(self, process: Process, is_fit: bool) -> bytes:
        """Returns what it printed."""
        if not is_fit:
            process.end()
        output = process.output.take()
        with self._lock:
            self._busy.remove(process)
            self._idle += [process] * is_fit
        return output

    def _wait(self, process: Process, trace: Path, deadline: float) -> tuple[str, str]:
        """Any mishap, and that in words."""
        finished = process.is_done if self._stays_up else threading.Event()
        while True:
            is_over = finished.wait(_POLL_SECONDS) or process.status is not None
            if self._is_closed:
                raise ClosedError
            if _size_of(trace) > TRACE_BYTES:
                os.truncate(trace, TRACE_BYTES)
                return "hang", f"the engine's trace grew past the limit of {TRACE_BYTES // limits.MEGABYTE} MB"
            if is_over:
                status = None if finished.is_set() else process.status
                return ("crash", f"the engine {_ending(status)}") if status else ("", "")
            if monotonic() > deadline:
                awaited = f"printed {quoted(DONE)}" if self._stays_up else "ended"
                return "hang", f"the engine had not {awaited} in the {self._timeout:g} s that --timeout allows"


def words_of(command: str) -> list[str]:
    """Quotes group words. On Windows a backslash is only itself."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if os.name == "nt" else "\\"
    try:
        words = list(lexer)
    except ValueError as error:
        raise InputError(f"--engine: {quoted(command)} cannot be split into words: {str(error).lower()}") from None
    if not words:
        raise InputError("--engine: the command is empty")
    return words


def check_program(command: str) -> None:
    """On the machine that is to run it."""
    if shutil.which(program := words_of(command)[0]) is None:
        raise InputError(f"--engine: there is no program {quoted(program, 200)}, or it is not executable")


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _ending(status: int) -> str:
    with suppress(ValueError):
        if status < 0:
            return f"was killed by {printable(signal.Signals(-status).name)}"
    return f"exited with status {status}"
