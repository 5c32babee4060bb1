"""One peer's copy of the engine, as a game that lockstep can drive."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pathviz.formats.recording.archive import MALFORMED
from pathviz.formats.recording.documents import number, read_command, write_command
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lockstep.messages import SCRIPT, Order
from pathviz.scenario.commands import Command, Intervention, Spawn
from pathviz.scenario.network.section import Control, ControlKind
from pathviz.scenario.scenario import Scenario
from pathviz.sim.execution import apply_commands
from pathviz.sim.simulation import Simulation
from pathviz.sim.snapshot import restore, take_snapshot
from pathviz.sources.plugins.versions import is_a_plugin
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run

PLAYER = "peer "  # how the origin of a player's command starts
_FORK = 2**24  # the script's serial numbers go up by this at a fork, which makes any that are on their way stale


class Deed(NamedTuple):
    """An order that has been run."""

    tick: int
    author: int
    serial: int
    command: Command


def encoded(what: Command | Control) -> bytes:
    document = write_command(what) if isinstance(what, Command) else {"control": what.verb, "back_to": what.back_to}
    return json.dumps(document, separators=(",", ":")).encode()


def decoded(order: Order) -> Command | Control | None:
    """What makes no sense does nothing, and on every peer alike."""
    with suppress(*MALFORMED):
        if "control" in (document := json.loads(order.command)):
            return Control(order.author, ControlKind(document["control"]), number(document["back_to"], 0, 1e12))
        command = read_command(document)
        if order.author == SCRIPT or is_a_plugin(command):
            return command
        return replace(command, origin=f"{PLAYER}{order.author}, {command.origin}")
    return None


class Replica:
    def __init__(self, scenario: Scenario, opening: Sequence[Intervention], search: Callable[[int], float]) -> None:
        """`search` is told each tick's expansions, and says how long they took."""
        self.run, self.tick_rate = Run(scenario, scratch_recorder(scenario), agenda=opening), scenario.tick_rate
        self.history: list[Deed] = []
        self.is_paused, self.forks = False, 0
        own = {id(command) for command in scenario.own_commands}
        self._script = sorted((one for one in scenario.commands if id(one) not in own), key=self.run.sim.tick_of)
        self._due: list[Order] = []
        self._search, self._scripted, self._steps = search, 0, 0
        self._trial: Simulation | None = None

    @property
    def recording(self) -> Recording:
        assert self.run.recorder is not None
        self.run.recorder.flush()
        return self.run.recorder.recording

    @property
    def ticks(self) -> int:
        return self.run.sim.tick

    @property
    def unscripted(self) -> list[Command]:
        """What is left of the script."""
        return self._script[self._scripted :]

    @property
    def is_over(self) -> bool:
        run = self.run
        if run.failure or self.ticks >= run.sim.ticks_in(run.scenario.duration):
            return True
        return run.is_over and not any(isinstance(command.action, Spawn) for command in self.unscripted)

    @property
    def is_still(self) -> bool:
        return self.is_paused and not self._steps

    def digest(self) -> bytes:
        return self.run.sim.digest()

    def tick(self) -> float:
        if self.is_still or self.is_over:
            return 0
        searches, self._steps = self.run.timeline.searches, max(self._steps - 1, 0)
        before = len(searches)
        self.run.advance()
        return self._search(sum(search.expansions or 0 for search in searches.span(before, len(searches))))

    def script(self) -> list[Order]:
        while (index := self._scripted + len(self._due)) < len(self._script):
            if self.run.sim.tick_of(self._script[index]) > self.ticks:
                break
            self._due.append(Order(SCRIPT, self.forks * _FORK + index, encoded(self._script[index])))
        return self._due

    def begin_turn(self, orders: Sequence[Order]) -> None:
        self._trial, commands = None, list[Command]()
        for order in () if not orders or self.is_over else orders:
            if order.author == SCRIPT and order.serial != self.forks * _FORK + self._scripted:
                continue
            if order.author == SCRIPT:
                self._scripted, self._due = self._scripted + 1, self._due[1:]
            if isinstance(what := decoded(order), Command):
                commands.append(what)
                self.history.append(Deed(self.ticks, order.author, order.serial, what))
            elif what is not None:
                self._carry_out(commands)
                self._obey(what)
        self._carry_out(commands)

    def objection_to(self, order: Order) -> str:
        """It is tried on a copy."""
        if not isinstance(command := decoded(order), Command) or is_a_plugin(command):
            return ""
        trial = self._trial = self._trial or restore(self.run.scenario, take_snapshot(self.run.sim))
        before = len(trial.refusals)
        trial.submit(replace(command, time=trial.time))
        apply_commands(trial)
        return trial.refusals[-1].reason if len(trial.refusals) > before else ""

    def _carry_out(self, commands: list[Command]) -> None:
        if commands:
            self.run.apply(commands)
            commands.clear()

    def _obey(self, control: Control) -> None:
        if control.verb is ControlKind.FORK:
            self._go_back(min(self.run.sim.ticks_in(control.back_to), self.ticks))
        else:
            self.is_paused = control.verb is not ControlKind.RESUME
            self._steps = self._steps + 1 if control.verb is ControlKind.STEP else 0

    def _go_back(self, tick: int) -> None:
        """What the players did after that is undone, and the script runs again."""
        self.run = rewind(self.recording, tick / self.tick_rate, scratch_recorder(self.run.scenario))
        self.run.agenda.clear()
        self.history = [deed for deed in self.history if deed.tick <= tick]
        self._scripted = sum(deed.author == SCRIPT for deed in self.history)
        self.forks, self._due = self.forks + 1, []
