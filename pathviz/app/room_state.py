"""What the window remembers of the room that it is in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pathviz.app.request import Branch, OpenedFile
from pathviz.multiplayer.rooms.plan import Plan
from pathviz.world.ground import Point

if TYPE_CHECKING:
    from pathviz.multiplayer.rooms.quic.visit import Visit


@dataclass(frozen=True, eq=False, kw_only=True)
class Arriving(OpenedFile):
    """An empty run, which is shown until the room's comes."""

    plan: Plan


@dataclass
class RoomState:
    plan: Plan | None = None  # that is yet to be begun
    visit: "Visit | None" = None
    future: Branch | None = None  # of the room's latest run
    cursor: Point | None = None
    draft: str = ""  # of a chat line, or a marker's label
    news: object = None
    stirs_until: float = 0  # on the monotonic clock
    lines_told: int = 0
    has_ended: bool = False  # and the user has been told how
