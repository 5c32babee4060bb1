"""The hashes, named values and parameters that a trace gives for the rest of its game."""

import json
from typing import Any

from pathviz import limits
from pathviz.formats.trace.lines import TraceLine
from pathviz.formats.trace.trace import PARAMETER, GameParameter, Trace
from pathviz.timeline.frames import GameValue

_MOST_LETTERS = 1000


class TraceGameValues:
    def __init__(self, trace: Trace) -> None:
        self._trace, self._names = trace, set[str]()
        self._earlier: dict[str, GameValue] = {}  # from earlier frames
        self._new: list[GameValue] = []

    def __len__(self) -> int:
        return len(self._new)

    def on_hash(self, line: TraceLine, time: float) -> None:
        self._add(line, GameValue(time, line.text("name", "state"), line.name("value")[:_MOST_LETTERS], True))

    def on_value(self, line: TraceLine, time: float) -> None:
        if "value" not in line.data:
            raise line.expected("value", "a number or a string")
        self._add(line, GameValue(time, line.name("name"), _plain(line.data["value"]), False))

    def on_parameter(self, line: TraceLine, time: float) -> None:
        name, given = line.name("name"), line.data.get("value")
        value, old = given if isinstance(given, bool) else line.real("value"), self._trace.parameters.get(name)
        low, high = (line.real(key) if key in line else None for key in ("min", "max"))
        declared = GameParameter(value, low, high, line.flag("integer"), line.text("help")[:_MOST_LETTERS])
        is_bare = old is not None and not line.data.keys() & {"min", "max", "integer", "help"}
        self._add(line, GameValue(time, PARAMETER + name, value, False))
        self._trace.parameters = {
            **self._trace.parameters,
            name: old._replace(value=value) if old and is_bare else declared,
        }

    def _add(self, line: TraceLine, value: GameValue) -> None:
        if value.name not in self._names and len(self._names) == limits.TRACE_NAMES:
            raise line.error(f"there are over {limits.TRACE_NAMES:,} names of hashes, values and parameters")
        self._names.add(value.name)
        self._new.append(value)

    def forget(self) -> None:
        self._earlier = {}

    def snapshot(self) -> tuple[GameValue, ...]:
        """Returns a frame's values: the earlier ones that still hold, and then the new ones."""
        new, self._new = self._new, []
        given = {one.name: one for one in new if not one.is_hash}
        older = [one for name, one in self._earlier.items() if name not in given]
        self._earlier |= given
        return (*older, *new)


def _plain(value: Any) -> float | str:
    if isinstance(value, int | float) and value == value:
        return value
    return (value if isinstance(value, str) else json.dumps(None if value != value else value))[:_MOST_LETTERS]
