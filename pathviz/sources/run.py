"""A run of our engine: a simulation, and the timeline that it fills."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from time import perf_counter

import xxhash

from pathviz.errors import InputError
from pathviz.formats.recording.recorder import Recorder
from pathviz.scenario.commands import Command, Intervention, Spawn
from pathviz.scenario.scenario import Scenario
from pathviz.sim.capture import capture
from pathviz.sim.execution import apply_commands
from pathviz.sim.path_cache import PathCache
from pathviz.sim.simulation import Refusal, Simulation
from pathviz.sim.snapshot import Snapshot, restore
from pathviz.sim.step import step
from pathviz.sources.plugins.caller import PluginCaller
from pathviz.sources.plugins.loading import Plugin, PluginError
from pathviz.sources.plugins.versions import is_plugin_command, plugin_command, plugin_of, plugins_in, without_plugins
from pathviz.timeline.frames import EventKind, Frame
from pathviz.timeline.network import NetworkEvent

_NEVER_CLEAR = "it never happened, because it was still waiting for units to get out of the way when the run ended"
_FRAMES_NOT_FORGOTTEN = 40


class Run:
    """A simulation that starts at the scenario's beginning, or at a snapshot.

    Its frames are kept in memory, or in a file if it has a recorder. If it `forgets`, only the last few are kept.
    Its `agenda` is the commands to give again, each at its tick. Plug-ins are among those commands, so the part of the
    agenda before the snapshot says which plug-in the run starts with.
    """

    def __init__(
        self,
        scenario: Scenario,
        recorder: Recorder | None = None,
        *,
        start: Snapshot | None = None,
        agenda: Iterable[Intervention] = (),
        forgets: bool = False,
        hashes: bool = False,
    ) -> None:
        timeline = None if recorder is None else recorder.recording.timeline
        self.sim = Simulation(scenario, timeline) if start is None else restore(scenario, start, timeline)
        self.scenario, self.timeline, self.recorder = scenario, self.sim.timeline, recorder
        self.plugin_hooks: PluginCaller | None = None
        self.agenda = deque(agenda)
        for command in plugins_in(one for one in self.agenda if one.tick < self.sim.tick)[-1:]:
            self.plugin_hooks = self.sim.plugin_hooks = PluginCaller(plugin_of(command))
        self.agenda = deque(one for one in self.agenda if one.tick >= self.sim.tick)
        self.stepping_seconds = 0.0
        self.network_events: list[NetworkEvent] = []  # for its next frame
        self._forgets, self._hashes, self._hash = forgets, hashes or recorder is not None, xxhash.xxh3_64()
        opening = self._begin() if start is None else None
        if not len(self.timeline):
            self._publish(opening)
        self._follow_agenda()

    def _begin(self) -> Intervention | None:
        """Carries out tick 0.

        Returns the command that installs a plug-in from the start, which needs no frame of its own.
        """
        apply_commands(self.sim)
        for refusal in self.sim.refusals:
            if isinstance(refusal.command.action, Spawn):  # a group that does not fit is an error in the file
                raise InputError(f"{refusal.command.origin}: {refusal.reason}")
        self._hash.update(self.sim.digest())
        if not self.agenda or self.agenda[0].tick or not all(map(is_plugin_command, self.agenda[0].commands)):
            return None
        self._carry_out(self.agenda[0].commands)
        return self.agenda.popleft()

    @property
    def failure(self) -> str:
        """The plug-in's error in the latest tick, if any. The run cannot advance until it gets a plug-in again."""
        return "" if self.plugin_hooks is None else self.plugin_hooks.failure

    @property
    def failed_commands(self) -> list[Refusal]:
        """The commands that fail the run: those that were refused and, once it is over, those that still wait."""
        sim = self.sim
        waiting = [one for one in sim.pending[:] if sim.tick_of(one) <= sim.tick] if self.is_over else []
        return sim.refusals + [Refusal(sim.time, command, _NEVER_CLEAR) for command in waiting]

    @property
    def stop_reason(self) -> str:
        """The reason why the run ended early. Only a run on a network can."""
        return ""

    @property
    def hash(self) -> str:
        """A hash of the state after every tick so far."""
        return self._hash.hexdigest()

    @property
    def is_over(self) -> bool:
        """True if the scenario has ended. The run can still be advanced."""
        sim = self.sim
        if sim.tick >= sim.ticks_in(self.scenario.duration):
            return True
        return sim.units_present == 0 and not any(isinstance(command.action, Spawn) for command in sim.pending)

    def frames(self) -> Iterator[Frame]:
        """Yields the latest frame, and then the frame of each new tick to the scenario's end."""
        yield self.timeline.last
        while not self.is_over:
            yield self.advance()
        if self.failure:
            raise PluginError(self.failure)

    def advance(self) -> Frame:
        if self.plugin_hooks is not None:
            if self.failure:
                raise PluginError(self.failure)
            self.plugin_hooks.begin_tick()
        if self._forgets:
            self.timeline.forget(_FRAMES_NOT_FORGOTTEN)
        started = perf_counter()
        step(self.sim)
        self.stepping_seconds += perf_counter() - started
        hashes = self._publish().hashes
        self._hash.update(self.sim.digest() if hashes is None else int(hashes[0]).to_bytes(8))
        self._follow_agenda()
        return self.timeline.last

    def skip_tick(self) -> None:
        """Advances, if possible with no frame and no hash, which is quicker. The tick's events are then lost."""
        if self.plugin_hooks is not None or self.recorder is not None:
            self.advance()
            return
        step(self.sim)
        self.sim.take_events()
        self._follow_agenda()

    def advance_to(self, time: float) -> None:
        while self.sim.tick < self.sim.ticks_in(time):
            self.advance()

    def apply(self, commands: Iterable[Command]) -> None:
        """Carries out commands between two ticks, and shows the result in a second frame with the same time."""
        self._give(commands)

    def _give(self, commands: Iterable[Command]) -> None:
        given = tuple(replace(command, time=self.sim.time) for command in commands)
        self._carry_out(given)
        self._publish(Intervention(self.sim.tick, given))

    def use_plugin(self, plugin: Plugin | None, is_new: bool = False) -> None:
        """Uses this plug-in from now on, in place of any on the agenda.

        With None, it raises InputError now if the agenda needs a plug-in that is not loaded.
        """
        if plugin is None:
            for command in plugins_in(self.agenda):
                plugin_of(command)
            return
        self.agenda = deque(without_plugins(self.agenda))
        if is_new or self.plugin_hooks is None or self.plugin_hooks.plugin.version != plugin.version:
            self.apply([plugin_command(plugin)])

    def _carry_out(self, commands: Iterable[Command]) -> None:
        for command in commands:
            if is_plugin_command(command):
                self._install_plugin(command)
            else:
                self.sim.submit(command)
        apply_commands(self.sim)

    def _install_plugin(self, command: Command) -> None:
        old, new = self.plugin_hooks, PluginCaller(plugin_of(command))
        if new.searches or (old is not None and old.searches):
            self.sim.path_cache = PathCache()
        self.plugin_hooks = self.sim.plugin_hooks = new
        self.sim.note(f"{command.origin}, takes over", EventKind.COMMAND)

    def _follow_agenda(self) -> None:
        while self.agenda and self.agenda[0].tick <= self.sim.tick:
            self.apply(self.agenda.popleft().commands)

    def _capture(self) -> Frame:
        frame, events, self.network_events = capture(self.sim, self._hashes), self.network_events, []
        return replace(frame, network=tuple(events)) if events else frame

    def _publish(self, cause: Intervention | None = None) -> Frame:
        self.timeline.append(frame := self._capture())
        if self.recorder is not None:
            self.recorder.notice(self.sim, cause)
        return frame
