"""A peer's own copy of the engine, with the interface that lockstep needs."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pathviz.formats.recording.archive import MALFORMED
from pathviz.formats.recording.documents import number, read_command, write_command
from pathviz.formats.recording.recorder import scratch_recorder
from pathviz.formats.recording.recording import Recording
from pathviz.multiplayer.lockstep.messages import SCRIPT, PeerOrder
from pathviz.scenario.commands import Command, Intervention, Spawn
from pathviz.scenario.network.section import Control, ControlKind
from pathviz.scenario.scenario import Scenario
from pathviz.sim.execution import apply_commands
from pathviz.sim.simulation import Simulation
from pathviz.sim.snapshot import restore, take_snapshot
from pathviz.sources.plugins.versions import is_plugin_command
from pathviz.sources.rewinding import rewind
from pathviz.sources.run import Run

PLAYER_ORIGIN = "peer "  # how the origin of a player's command starts
_SERIALS_PER_FORK = 2**24  # a fork raises the script's serial numbers, so orders in transit become stale


class ExecutedOrder(NamedTuple):
    """An order that has been run."""

    tick: int
    author: int
    serial: int
    command: Command


def encoded(what: Command | Control) -> bytes:
    document = write_command(what) if isinstance(what, Command) else {"control": what.verb, "back_to": what.back_to}
    return json.dumps(document, separators=(",", ":")).encode()


def decoded(order: PeerOrder) -> Command | Control | None:
    """Returns the order's command, or None if it is malformed. Every peer then ignores it in the same way."""
    with suppress(*MALFORMED):
        if "control" in (document := json.loads(order.command)):
            return Control(order.author, ControlKind(document["control"]), number(document["back_to"], 0, 1e12))
        command = read_command(document)
        if order.author == SCRIPT or is_plugin_command(command):
            return command
        return replace(command, origin=f"{PLAYER_ORIGIN}{order.author}, {command.origin}")
    return None


class Replica:
    def __init__(self, scenario: Scenario, opening: Sequence[Intervention], search: Callable[[int], float]) -> None:
        """`search` takes the number of nodes that a tick expanded, and returns the seconds that this took."""
        self.run, self.tick_rate = Run(scenario, scratch_recorder(scenario), agenda=opening), scenario.tick_rate
        self.history: list[ExecutedOrder] = []
        self.is_paused, self.forks = False, 0
        own = {id(command) for command in scenario.own_commands}
        self._script = sorted((one for one in scenario.commands if id(one) not in own), key=self.run.sim.tick_of)
        self._due: list[PeerOrder] = []
        self._search, self._script_orders_run, self._steps = search, 0, 0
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
    def remaining_script(self) -> list[Command]:
        """The script's commands that have not run."""
        return self._script[self._script_orders_run :]

    @property
    def is_over(self) -> bool:
        run = self.run
        if run.failure or self.ticks >= run.sim.ticks_in(run.scenario.duration):
            return True
        return run.is_over and not any(isinstance(command.action, Spawn) for command in self.remaining_script)

    @property
    def is_stopped(self) -> bool:
        return self.is_paused and not self._steps

    def digest(self) -> bytes:
        return self.run.sim.digest()

    def tick(self) -> float:
        if self.is_stopped or self.is_over:
            return 0
        searches, self._steps = self.run.timeline.searches, max(self._steps - 1, 0)
        before = len(searches)
        self.run.advance()
        return self._search(sum(search.expansions or 0 for search in searches.span(before, len(searches))))

    def script(self) -> list[PeerOrder]:
        while (index := self._script_orders_run + len(self._due)) < len(self._script):
            if self.run.sim.tick_of(self._script[index]) > self.ticks:
                break
            self._due.append(PeerOrder(SCRIPT, self.forks * _SERIALS_PER_FORK + index, encoded(self._script[index])))
        return self._due

    def begin_turn(self, orders: Sequence[PeerOrder]) -> None:
        self._trial, commands = None, list[Command]()
        for order in () if not orders or self.is_over else orders:
            if order.author == SCRIPT and order.serial != self.forks * _SERIALS_PER_FORK + self._script_orders_run:
                continue
            if order.author == SCRIPT:
                self._script_orders_run, self._due = self._script_orders_run + 1, self._due[1:]
            if isinstance(what := decoded(order), Command):
                commands.append(what)
                self.history.append(ExecutedOrder(self.ticks, order.author, order.serial, what))
            elif what is not None:
                self._apply_commands(commands)
                self._apply_control(what)
        self._apply_commands(commands)

    def objection_to(self, order: PeerOrder) -> str:
        """Returns why the engine would refuse the order, or "". The order is tried on a copy of the simulation."""
        if not isinstance(command := decoded(order), Command) or is_plugin_command(command):
            return ""
        trial = self._trial = self._trial or restore(self.run.scenario, take_snapshot(self.run.sim))
        before = len(trial.refusals)
        trial.submit(replace(command, time=trial.time))
        apply_commands(trial)
        return trial.refusals[-1].reason if len(trial.refusals) > before else ""

    def _apply_commands(self, commands: list[Command]) -> None:
        if commands:
            self.run.apply(commands)
            commands.clear()

    def _apply_control(self, control: Control) -> None:
        if control.verb is ControlKind.FORK:
            self._go_back(min(self.run.sim.ticks_in(control.back_to), self.ticks))
        else:
            self.is_paused = control.verb is not ControlKind.RESUME
            self._steps = self._steps + 1 if control.verb is ControlKind.STEP else 0

    def _go_back(self, tick: int) -> None:
        """Rewinds to a tick. The players' later commands are dropped, and the script's run again."""
        self.run = rewind(self.recording, tick / self.tick_rate, scratch_recorder(self.run.scenario))
        self.run.agenda.clear()
        self.history = [order for order in self.history if order.tick <= tick]
        self._script_orders_run = sum(order.author == SCRIPT for order in self.history)
        self.forks, self._due = self.forks + 1, []
