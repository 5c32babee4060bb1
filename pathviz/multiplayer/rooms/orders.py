"""The orders that participants give to a room. Each travels in lockstep, and runs in the same turn everywhere."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, msgpack

from pathviz.errors import printable
from pathviz.formats.recording import scenarios, tables
from pathviz.formats.recording.archive import MALFORMED
from pathviz.formats.recording.bundles import unpack
from pathviz.formats.recording.documents import read_command, write_command
from pathviz.multiplayer.lockstep.channel import ProtocolError
from pathviz.multiplayer.rooms.messages import Coordinate, Member, Speed, Ticks
from pathviz.scenario.commands import Action, Command
from pathviz.scenario.scenario import Scenario
from pathviz.timeline.remarks import LONGEST_REMARK


class _TaggedOrder(Struct, frozen=True, tag=True):
    pass


class Play(_TaggedOrder, frozen=True):
    """Resumes play, or starts the room if it is in the lobby."""


class Pause(_TaggedOrder, frozen=True):
    pass


class Seek(_TaggedOrder, frozen=True):
    tick: Ticks


class StepTicks(_TaggedOrder, frozen=True, tag="Step"):
    ticks: Annotated[int, Meta(ge=-1, le=1)]


class SetSpeed(_TaggedOrder, frozen=True):
    speed: Speed


class Say(_TaggedOrder, frozen=True):
    text: Annotated[str, Meta(max_length=LONGEST_REMARK)]
    at: tuple[Coordinate, Coordinate] | None = None  # a position makes the text a marker


class Do(_TaggedOrder, frozen=True):
    """Commands for the engine, encoded as in a recording. They run at the shared position."""

    commands: bytes

    @staticmethod
    def of(actions: Iterable[Action]) -> "Do":
        return Do(json.dumps([write_command(Command(action)) for action in actions]).encode())

    def actions(self) -> list[Action]:
        return [read_command(one).action for one in msgspec.json.decode(self.commands, type=list[dict[str, Any]])]


class Load(_TaggedOrder, frozen=True):
    """Replaces the room's scenario, which takes everyone back to the lobby."""

    document: bytes
    terrain: bytes

    @staticmethod
    def of(scenario: Scenario) -> "Load":
        document = json.dumps(scenarios.write_scenario(scenario)).encode()
        return Load(document, tables.pack_terrain(scenario.ground.terrain))

    def scenario(self) -> Scenario:
        return scenarios.read_scenario(msgspec.json.decode(self.document), tables.read_terrain(unpack(self.terrain)))


class Admit(_TaggedOrder, frozen=True):
    member: Member


class Close(_TaggedOrder, frozen=True):
    """Ends the room, for everyone."""


RoomOrder = Play | Pause | Seek | StepTicks | SetSpeed | Say | Do | Load | Admit | Close
ORDERS = msgpack.Decoder[RoomOrder](RoomOrder)


def content_of(order: RoomOrder) -> list[Action] | Scenario | None:
    """Returns an order's decoded commands or scenario, if any, after the same checks as for a recording."""
    try:
        return order.actions() if isinstance(order, Do) else order.scenario() if isinstance(order, Load) else None
    except MALFORMED as error:
        raise ProtocolError(f"an order makes no sense: {printable(str(error)[:200])}") from None
