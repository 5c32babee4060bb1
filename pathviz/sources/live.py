"""A live source: a run of our engine on a thread of its own, recorded as it goes."""

import threading
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from pathviz.analysis.diff.divergence import moments
from pathviz.analysis.expectations.judge import Judge, Verdict
from pathviz.errors import InputError
from pathviz.formats.output import Output
from pathviz.formats.recording.chunk_writer import FLUSH_SECONDS
from pathviz.formats.recording.recorder import Recorder, recording_to
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Action, Command, Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sim.simulation import Refusal
from pathviz.sources.controllable import CommandReply, CommandSender
from pathviz.sources.plugins.reloading import WINDOW_PLUGIN
from pathviz.sources.plugins.versions import agenda_with_plugin, without_plugins
from pathviz.sources.rewinding import rewind, without_overrides
from pathviz.sources.run import Run
from pathviz.sources.source import Source, recorded_source
from pathviz.sources.unsaved import unsaved_recorder
from pathviz.timeline.timeline import Bookmark

_CATCH_UP = 1  # seconds of a branch's past that are judged with each new tick
ORIGIN = "window"


class NoChangeError(InputError):
    """All the commands for a new branch were refused, so it would be the same as its parent."""


class LiveSource(Source):
    """A run that simulates only as far as it is asked to, so that a command acts on the next tick."""

    recording: Recording

    def __init__(
        self, scenario: Scenario, begin: Callable[[Recorder], Run] | None = None, file: Output | None = None
    ) -> None:
        """Starts the run. It is recorded to `file`, or else among the unsaved runs until it is closed."""
        self._plugin = WINDOW_PLUGIN.plugin
        with ExitStack() as stack:
            self.recorder = stack.enter_context(recording_to(file, scenario) if file else unsaved_recorder(scenario))
            opening = agenda_with_plugin(self._plugin)
            self._run = Run(scenario, self.recorder, agenda=opening) if begin is None else begin(self.recorder)
            self._run.use_plugin(self._plugin)
            self._recording_file = stack.pop_all()
        super().__init__(**vars(recorded_source(self.recorder.recording)))
        self.name = scenario.name
        self.scenario, self.refusals, self.file = scenario, self._run.sim.refusals, file
        self.verdicts: list[Verdict] | None = None  # once the scenario has ended
        self.is_held = False  # it has stopped at that end, until the user plays on
        self.is_idle = False  # it has no work, so no more frames are coming for its latest tick
        self.crash = ""
        self._judge: Judge | None = None
        self._is_judged = self._run.is_over
        self._judged_to, self._wanted, self._is_closed = -1.0, 0.0, False
        self._pending_commands: deque[Command] = deque()
        self._wake, self._flushed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="simulation", daemon=True)
        self._thread.start()

    @staticmethod
    def branch(parent: Recording, time: float, actions: Sequence[Action]) -> "LiveSource":
        """Returns a fork of `parent` at `time`, with these commands.

        It will also be given the parent's later commands.
        """

        def begin(recorder: Recorder) -> Run:
            run = rewind(parent, time, recorder)
            before = len(run.sim.refusals)
            _give(run, [Command(action, origin=ORIGIN) for action in actions])
            if len(run.sim.refusals) - before == len(actions):
                raise NoChangeError(f"Refused: {run.sim.refusals[-1].reason}")
            return run

        return LiveSource(parent.scenario, begin)

    @staticmethod
    def rerun(scenario: Scenario, agenda: Sequence[Intervention]) -> "LiveSource":
        agenda = (
            [*agenda_with_plugin(WINDOW_PLUGIN.plugin), *without_plugins(agenda)] if WINDOW_PLUGIN.plugin else agenda
        )
        return LiveSource(scenario, lambda recorder: Run(scenario, recorder, agenda=agenda))

    @property
    def plugin_failure(self) -> str:
        """The plug-in's error, if it has failed. The run then stands still until the plug-in is saved again."""
        return self._run.failure if self._plugin is WINDOW_PLUGIN.plugin else ""

    @property
    def failed_commands(self) -> list[Refusal]:
        """The scenario's own commands that failed."""
        return [one for one in self._run.failed_commands if one.command.origin != ORIGIN]

    @property
    def stop_reason(self) -> str:
        return self._run.stop_reason

    @property
    def live(self) -> "LiveSource":
        return self

    @property
    def is_over(self) -> bool:
        return self.is_held

    @property
    def latest_tuning(self) -> Tuning:
        """The tuning at the last tick, with any commands that are on their way."""
        pending = [
            command.action for command in self._pending_commands.copy()
        ]  # first, since they move on to the recording
        return self.recording.tuning_at(self.timeline.end + 1).after(*pending)

    def simulate_to(self, time: float) -> None:
        self._wanted = time
        self._wake.set()

    def give(self, actions: Sequence[Action], sender: CommandSender) -> CommandReply:
        if not sender.is_at_front:
            return super().give(actions, sender)
        self.submit(*actions)
        return CommandReply()

    def submit(self, *actions: Action) -> None:
        self._pending_commands.extend([Command(action, origin=ORIGIN) for action in actions])
        self._wake.set()

    def set_bookmarks(self, bookmarks: tuple[Bookmark, ...]) -> None:
        super().set_bookmarks(bookmarks)
        self.recorder.set_bookmarks(self.bookmarks)
        if self.file and self.recorder.failure is None:
            self.saved_bookmarks = self.bookmarks

    def flush(self) -> None:
        self._flushed.clear()
        self._wake.set()
        while self._thread.is_alive() and not self._flushed.wait(0.05):
            pass

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()
        self._thread.join()
        self._recording_file.close()

    def _work(self) -> None:
        try:
            while not self._is_closed:
                if not self._flushed.is_set() or self.recorder.is_overdue:
                    self.recorder.flush()
                    self._flushed.set()
                if not self._do_next():
                    self.is_idle = True
                    self._wake.wait(FLUSH_SECONDS / 4)
                    self.is_idle = False
                    self._wake.clear()
        except Exception:
            self.crash = traceback.format_exc()
        self.recorder.flush()

    def _do_next(self) -> bool:
        run = self._run
        if given := list(self._pending_commands.copy()):
            _give(run, given)
            for _ in given:
                self._pending_commands.popleft()
            return True
        if (plugin := WINDOW_PLUGIN.plugin) is not self._plugin:
            run.use_plugin(plugin, is_new=True)
            self._plugin = plugin
        if self.is_held or run.failure or run.sim.time >= self._wanted - 1e-9:
            return False
        run.advance()
        if not self._is_judged:
            self._judge = self._judge or Judge(self.scenario, self.timeline, self.rules)
            self._judge_more(self._judge)
        return True

    def _judge_more(self, judge: Judge) -> None:
        is_over, now = self._run.is_over, self._run.sim.time
        until = now if is_over else min(now, self._judged_to + _CATCH_UP)
        for frame in moments(self.timeline, self._judged_to, until) if self.scenario.expectations else ():
            judge.observe(frame)
        self._judged_to = until
        if is_over:
            self.verdicts, self.is_held, self._is_judged = judge.verdicts(), True, True


def _give(run: Run, commands: Sequence[Command]) -> None:
    run.agenda = deque(without_overrides(run.agenda, [command.action for command in commands]))
    run.apply(commands)
