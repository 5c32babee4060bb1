"""The timeline behind a file's tables. A scenario is simulated only as far as it is asked for."""

import weakref
from collections.abc import Sequence

from pathviz.errors import InputError
from pathviz.formats.recording.archive import Archive
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.scenario.commands import Intervention, Remove, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.sources.compiling import warm_up
from pathviz.sources.run import Run
from pathviz.sources.starting import begin_run
from pathviz.timeline.timeline import Timeline


class OpenedRun:
    """A run whose frames are in a file. That is closed by `close`, or when nothing refers to this object."""

    def __init__(self, content: Scenario | Archive, agenda: Sequence[Intervention] = ()) -> None:
        self._run: Run | None = None
        if isinstance(content, Scenario):
            warm_up()
            recorder = scratch_recorder(content)
            self._archive: Archive = recorder.recording
        else:
            self._archive = content
        self.close = weakref.finalize(self, self._archive.close)
        if isinstance(content, Scenario):
            try:
                self._run = begin_run(content, recorder, agenda)
            except InputError:
                recorder.file.close()
                raise

    def until(self, time: float) -> Timeline:
        """Returns the timeline, which reaches at least this time unless the run ends first."""
        if not self.close.alive:
            raise InputError("this run has been closed")
        while self._run is not None and not self._run.is_over and self._run.sim.time < time:
            self._run.advance()
        return self._archive.timeline

    def is_over_by(self, time: float) -> bool:
        timeline = self.until(time)
        return (self._run is None or self._run.is_over) and timeline.end <= time

    def with_units(self, names: Sequence[str], time: float) -> Timeline:
        """Returns the timeline as `until` does, and further if some of these units of a scenario are yet to appear."""
        timeline = self.until(time)
        if self._run is not None:
            count = sum(spawn.count for spawn in self._run.scenario.spawns)
            numbers = [int(digits) for name in names if (digits := name.removeprefix("#")[:20]).isdecimal()]
            last = max((number for number in numbers if number < count), default=-1)
            while len(timeline.roster) <= last and not self._run.is_over:
                self._run.advance()
        return timeline

    def least_rows(self, start: float, end: float) -> float:
        """Returns about how many rows a scenario is sure to have in a span of time, without simulating it."""
        if self._run is None:
            return 0
        scenario = self._run.scenario
        removed = {one.action.group for one in scenario.commands if isinstance(one.action, Remove)}
        unit_seconds = sum(
            spawn.count * max(min(end, scenario.duration) - max(start, command.time), 0)
            for command in scenario.commands
            if isinstance(spawn := command.action, Spawn) and spawn.leave is None and spawn.group not in removed
        )
        return unit_seconds * scenario.tick_rate
