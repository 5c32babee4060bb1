"""A trace that has been read, or is being: an archive, with what its engine says of itself."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from pathviz.formats.recording.archive import Archive, as_json, header_for
from pathviz.formats.recording.container import Payload
from pathviz.formats.recording.documents import number, whole
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.space import Space
from pathviz.timeline.timeline import Timeline
from pathviz.world.ground import Ground, Rect

PARAMETER = "parameter "  # before a parameter's name, in a reading
_FAR = 1e20


class GameParameter(NamedTuple):
    """One of a game's parameters."""

    value: float  # the latest; a bool for a switch
    low: float | None = None
    high: float | None = None
    is_whole: bool = False
    help: str = ""


@dataclass(eq=False, kw_only=True)
class Trace(Archive):
    about: str = ""
    is_converted: bool = False  # it was read from a recording
    notices: tuple[str, ...] = ()
    visited: Rect | None = None  # by its units
    parameters: dict[str, GameParameter] = field(default_factory=dict)  # it is replaced, and never changed

    @staticmethod
    def empty(path: Path, timeline: Timeline, about: str = "") -> "Trace":
        header = header_for(timeline) | {"tick_rate": timeline.tick_rate, "about": about}
        return Trace(path, timeline, header, about=about)

    @staticmethod
    def blank(path: Path, about: str) -> "Trace":
        """One frame of nothing, to show while a run is awaited."""
        timeline = Timeline("none yet")
        timeline.append(Frame(0, unknown_rows(0)))
        return Trace.empty(path, timeline, about)

    @property
    def name(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem.removesuffix(".trace")

    @property
    def first_ground(self) -> Ground | None:
        return self.grounds[0] if self.grounds else None

    @property
    def notice(self) -> str:
        return " ".join(filter(None, [super().notice, *self.notices]))

    def closing(self) -> list[Payload]:
        return [*super().closing(), as_json("trace", self.facts)]

    @property
    def facts(self) -> dict[str, Any]:
        space = asdict(self.timeline.space)
        return {"space": space, "notices": self.notices, "visited": self.visited, "parameters": self.parameters}

    def take_facts(self, given: dict[str, Any]) -> None:
        space = given["space"]
        (x, y), floor = (number(part, -_FAR, _FAR) for part in space["origin"]), number(space["floor"], -_FAR, _FAR)
        plane, size = "xz" if space["plane"] == "xz" else "xy", number(space["tile_size"], 1 / _FAR, _FAR)
        self.timeline.space = Space(plane, bool(space["flip"]), size, (x, y), whole(space["rows"], 0, 2**20), floor)
        self.notices = tuple(map(str, given["notices"]))
        self.visited = given["visited"] and Rect(*(number(part, -_FAR, _FAR) for part in given["visited"]))
        self.parameters = {
            name: GameParameter(
                _numeric(value), low and _numeric(low), high and _numeric(high), bool(is_whole), str(help)
            )
            for name, (value, low, high, is_whole, help) in given["parameters"].items()
        }


def _numeric(value: Any) -> float:
    return value if isinstance(value, bool) else float(value)
