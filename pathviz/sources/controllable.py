"""The interfaces through which the window changes a run, whatever kind of source the run is."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from pathviz.analysis.diff.divergence import Divergence
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Action, Intervention
from pathviz.scenario.network.section import NetworkAction
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning


class CommandSender(NamedTuple):
    """The user's position in a run when they give a command."""

    time: float
    is_at_front: bool  # the playhead is at the latest tick of a live run
    peer: int = 1  # the peer that the user plays as, if the run is on a simulated network
    height: float = math.nan  # of the floor that the user points at, on a navmesh


class CommandReply(NamedTuple):
    notice: str = ""  # to show to the user
    needs_fork: bool = False  # the commands would change the past, so the caller must start a branch with them


class Controllable(Protocol):
    """Anything that takes commands: a live run, the network lab, a room, a linked game, or a recording (by forking)."""

    def give(self, actions: Sequence[Action], sender: CommandSender) -> CommandReply:
        """Carries out the commands, sends them on, or replies that they need a fork."""

    def tuning_for(self, sender: CommandSender) -> Tuning | None:
        """Returns the parameters and unit types in force, with commands that are on their way. A game has none."""

    def restart(self) -> bool:
        """Returns True if the run restarts itself, as a game does. Otherwise the caller opens its file again."""


class NetworkControls(Protocol):
    """The controls of a live run's simulated network."""

    @property
    def has_ended(self) -> bool: ...

    @property
    def is_out_of_sync(self) -> bool: ...

    @property
    def pending_changes(self) -> list[NetworkAction]:
        """The changes that were made, but are not yet in the recording."""

    def change(self, changes: Sequence[NetworkAction]) -> str:
        """Changes the network from the next tick. Returns why it cannot, or an empty string."""

    def stop_time_of(self, peer: int) -> float:
        """Returns the time that a peer's own simulation has reached."""

    def private_fork(self, peer: int) -> tuple[Scenario, Sequence[Intervention]]:
        """Returns the scenario and the commands that repeat a peer's game without the network."""

    def find_desync(self) -> tuple[list[tuple[str, Recording]], Divergence | None]:
        """Returns the names and recordings of two peers that disagree, if any do, and their first difference."""
