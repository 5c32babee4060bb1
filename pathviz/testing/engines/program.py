"""Runs an external engine's program on jobs, and keeps the files of each run."""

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
from pathviz.testing.engines.process import DONE, EngineProcess
from pathviz.testing.parameter_values import Values, as_flags

DEFAULT_TIMEOUT = 120  # wall-clock seconds
TRACE_BYTES = 1024 * limits.MEGABYTE
JOB, TRACE, OUTPUT = "job.json", "trace.jsonl", "output.txt"
_JOB_WORD = "{job}"  # in a command, it stands for the path of the job's file
_POLL_SECONDS = 0.02


class EngineClosedError(Exception):
    """The engine was closed while a run was in progress."""


@dataclass(frozen=True)
class EngineRun:
    """The outcome of one run of the program. Its folder holds the job, the output and any trace."""

    folder: Path
    seconds: float
    breach_kind: str = ""  # "crash" or "hang", if the program did not end normally
    text: str = ""


class Invocation(NamedTuple):
    """The settings that another machine needs to start the same engine."""

    command: str
    timeout: float
    stays_up: bool
    own: Values


class Engine:
    """An external engine. Several threads may play jobs at once, each in its own process. `close` ends them all."""

    def __init__(
        self,
        command: str,
        timeout: float = DEFAULT_TIMEOUT,
        stays_up: bool = False,
        keep: Path | None = None,
        own: Values | None = None,
    ) -> None:
        """Prepares to run `command`.

        If `keep` is a folder, the files of every run stay there; otherwise only those of failed runs stay. `own` holds
        parameters that the reference engine lacks, which are added to every job.
        """
        self.command, self.words = command, split_command(command)
        self._timeout, self._stays_up, self.keep = timeout, stays_up, keep
        self.own = own or {}
        if stays_up and _JOB_WORD in command:
            raise InputError(f"--engine: with --stay-up, jobs come on standard input, so there is no {_JOB_WORD}")
        with file_errors(keep or Path(tempfile.gettempdir())):
            self.root = (keep or Path(tempfile.mkdtemp(prefix="pathviz-engine-"))).absolute()
            self.root.mkdir(parents=True, exist_ok=True)
        self._lock, self._is_closed = threading.Lock(), False
        self._busy: set[EngineProcess] = set()
        self._idle: list[EngineProcess] = []

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed, busy, idle = True, [*self._busy], [*self._idle]
        try:
            for process in () if busy else idle:
                process.shut_down()
        finally:
            for process in (*busy, *idle):
                process.end()
        if self.keep is None:
            with suppress(OSError):
                self.root.rmdir()

    @property
    def options(self) -> list[str]:
        """The command-line options that select this engine."""
        options = ["--engine", self.command]
        if self._timeout != DEFAULT_TIMEOUT:
            options += ["--timeout", f"{self._timeout:g}"]
        if self._stays_up:
            options.append("--stay-up")
        return options + as_flags(self.own)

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
            engine_run, output = self._attempt(folder)
            (folder / OUTPUT).write_bytes(output)
        return engine_run

    def discard(self, folder: Path) -> None:
        if self.keep is None:
            shutil.rmtree(folder, ignore_errors=True)

    def _attempt(self, folder: Path) -> tuple[EngineRun, bytes]:
        started, (process, is_new) = monotonic(), self._start_job(folder / JOB)
        try:
            breach_kind, text = self._wait(process, folder / TRACE, started + self._timeout)
        except BaseException:
            self._release(process, is_reusable=False)
            raise
        seconds, has_exited = monotonic() - started, process.status == 0
        output = self._release(process, is_reusable=self._stays_up and not breach_kind and process.status is None)
        if has_exited and not is_new and not (folder / TRACE).exists():  # it was already exiting after its last job
            return self._attempt(folder)
        last_line = output.decode(ANY_ENCODING).strip().rpartition("\n")[2].strip()
        if breach_kind and last_line:
            text += f", after {quoted(last_line, 200)}"
        return EngineRun(folder, seconds, breach_kind, text), output

    def _start_job(self, job: Path) -> tuple[EngineProcess, bool]:
        """Gives the job to an idle process or a new one. Returns the process, and True if it is new."""
        with self._lock, job.open("rb") as file:
            if self._is_closed:
                raise EngineClosedError
            is_new, words = not self._idle, [word.replace(_JOB_WORD, str(job)) for word in self.words]
            process = EngineProcess(words, None if self._stays_up else file) if is_new else self._idle.pop()
            self._busy.add(process)
            if self._stays_up:
                process.send(file.read())
        return process, is_new

    def _release(self, process: EngineProcess, is_reusable: bool) -> bytes:
        """Makes the process idle, or ends it if it cannot be reused. Returns what it printed."""
        if not is_reusable:
            process.end()
        output = process.output.take()
        with self._lock:
            self._busy.remove(process)
            if is_reusable:
                self._idle.append(process)
        return output

    def _wait(self, process: EngineProcess, trace: Path, deadline: float) -> tuple[str, str]:
        """Waits for the job to end. Returns "crash" or "hang" with a description, or two empty strings."""
        finished = process.is_done if self._stays_up else threading.Event()
        while True:
            is_over = finished.wait(_POLL_SECONDS) or process.status is not None
            if self._is_closed:
                raise EngineClosedError
            if _size_of(trace) > TRACE_BYTES:
                os.truncate(trace, TRACE_BYTES)
                return "hang", f"the engine's trace grew past the limit of {TRACE_BYTES // limits.MEGABYTE} MB"
            if is_over:
                status = None if finished.is_set() else process.status
                return ("crash", f"the engine {_describe_exit(status)}") if status else ("", "")
            if monotonic() > deadline:
                awaited = f"printed {quoted(DONE)}" if self._stays_up else "ended"
                return "hang", f"the engine had not {awaited} in the {self._timeout:g} s that --timeout allows"


def split_command(command: str) -> list[str]:
    """Splits a command into words as a shell would. On Windows a backslash is an ordinary character."""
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
    """Raises InputError if the command's program is not on this machine."""
    if shutil.which(program := split_command(command)[0]) is None:
        raise InputError(f"--engine: there is no program {quoted(program, 200)}, or it is not executable")


def _size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _describe_exit(status: int) -> str:
    with suppress(ValueError):
        if status < 0:
            return f"was killed by {printable(signal.Signals(-status).name)}"
    return f"exited with status {status}"
