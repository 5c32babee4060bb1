"""A run of the reference engine: a simulation, and the timeline that it fills."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from time import perf_counter

import xxhash

from pathviz import limits
from pathviz.errors import InputError
from pathviz.sim.capture import capture
from pathviz.sim.commands import Command, Spawn
from pathviz.sim.execution import apply_commands
from pathviz.sim.scenario import Scenario
from pathviz.sim.simulation import Simulation
from pathviz.sim.step import step
from pathviz.timeline.frames import Frame


class Run:
    """It keeps about `memory` bytes of its latest frames."""

    def __init__(self, scenario: Scenario, memory: int = limits.HISTORY_BYTES) -> None:
        self.scenario, self.sim = scenario, Simulation(scenario, memory)
        self.timeline = self.sim.timeline
        self.stepping_seconds = 0.0
        self._hash = xxhash.xxh3_64()
        apply_commands(self.sim)
        for refusal in self.sim.refusals:
            if isinstance(refusal.command.action, Spawn):  # a cast that does not fit is a fault in the file
                raise InputError(f"{refusal.command.origin}: {refusal.reason}")
        self._hash.update(self.sim.digest())
        self._publish()

    @property
    def hash(self) -> str:
        """Of the state after every tick so far."""
        return self._hash.hexdigest()

    @property
    def is_over(self) -> bool:
        """Whether the scenario has ended. The run can be advanced all the same."""
        sim = self.sim
        if sim.tick >= sim.ticks_in(self.scenario.duration):
            return True
        return sim.units_present == 0 and not any(isinstance(command.action, Spawn) for command in sim.pending)

    def frames(self) -> Iterator[Frame]:
        """The latest frame, and then each new one to the scenario's end."""
        yield self.timeline.last
        while not self.is_over:
            yield self.advance()

    def advance(self) -> Frame:
        started = perf_counter()
        step(self.sim)
        self.stepping_seconds += perf_counter() - started
        self._hash.update(self.sim.digest())
        return self._publish()

    def apply(self, commands: Iterable[Command]) -> Frame:
        """Carries them out between two ticks, and shows the result in a second frame of the same time."""
        for command in commands:
            self.sim.submit(replace(command, time=self.sim.time))
        apply_commands(self.sim)
        return self._publish()

    def _publish(self) -> Frame:
        frame = capture(self.sim)
        self.timeline.append(frame)
        return frame
