"""The columns of the table of units at one moment. Each has a row for every unit of the roster, on the map or not."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from pathviz.analysis.units.figures import LOGGED, UnitFigure, UnitFigures
from pathviz.analysis.units.history import Given
from pathviz.analysis.units.samples import UnitSample, sample_of_frame
from pathviz.analysis.units.table.roster import CodedTexts, ExtraColumn, roster_columns
from pathviz.analysis.units.table.vocabulary import Vocabulary
from pathviz.records import NONE, Array, Floats, Ints
from pathviz.timeline.event_text import reason
from pathviz.timeline.frames import Frame, State
from pathviz.timeline.velocities import Velocity

SPAWNED = "spawn."  # starts the key of a spawn event's own key
LEFT, LATER, OFF_THE_MAP = "left", "later", "absent"  # states of a unit that is not on the map; the last is either
STATES = Vocabulary([*(state.name.lower() for state in State if state != State.UNKNOWN), LEFT, LATER, OFF_THE_MAP])
_STATE_CODES = STATES.codes_of("" if state == State.UNKNOWN else state.name.lower() for state in State)
_LEADING_FIGURES = ("late", "speed", "searches")  # shown by default, in this order
_FACTS = {
    "type": "Its unit type",
    "team": "The team that it is on",
    "player": "The player that owns it",
    "group": "The group that it was spawned in",
    "domain": "The ground that it can move on",
    "origin": "What spawned it",
}


@dataclass(frozen=True, eq=False)
class UnitColumn:
    """A column of texts or of numbers. Its values are worked out when they are first read."""

    key: str  # the same in every run
    name: str  # its heading, and its name in a filter: the key, without its prefix where that is not needed
    help: str
    is_usual: bool  # it is shown unless the user hides it
    read: Callable[[], CodedTexts | Floats]
    figure: UnitFigure | None = None  # for a column of numbers
    names_units: bool = False  # its texts are ids
    cell: Callable[[int], str] | None = None  # gives a fuller text than the one that is filtered

    @cached_property
    def values(self) -> CodedTexts | Floats:
        return self.read()

    @property
    def heading(self) -> str:
        return f"{self.name} ({self.figure.unit})" if self.figure and self.figure.unit else self.name

    def text(self, unit: int) -> str:
        if self.cell is not None:
            return self.cell(unit)
        if isinstance(values := self.values, CodedTexts):
            return f"#{values.text(unit)}" if self.names_units and values.codes[unit] else values.text(unit)
        assert self.figure is not None
        return self.figure.number(float(values[unit]))


class UnitColumns:
    """All the columns that a run has, as of one frame. Make it in a job."""

    def __init__(self, figures: UnitFigures, frame: Frame, pinned: Sequence[int] = (), selected: Array | None = None):
        self._figures, self.frame, self._roster = figures, frame, roster_columns(figures.timeline)
        self.timeline, self.size = figures.timeline, self._roster.size
        self._sample: UnitSample = sample_of_frame(figures.timeline, frame, np.arange(self.size))
        self.is_on_map, self.given = self._sample.is_on_map, figures.given(frame)
        self.flags = {"pinned": self._flags(pinned), "selected": self._flags(() if selected is None else selected)}
        offered = figures.offered(frame)
        leading = [offered.pop(key) for key in _LEADING_FIGURES if key in offered]
        states, references = [*self._state_columns()], [*self._reference_columns()]
        columns = [*self._fact_columns(), *states[:1], *map(self._figure_column, leading), *references]
        columns += map(self._figure_column, offered.values())
        columns += (self._extra_column(key, extra) for key, extra in self._roster.extras.items())
        columns += states[1:]  # the reason is long, so it comes last
        self.all = {column.key: column for column in _with_short_names(columns)}

    def _flags(self, units: Sequence[int] | Array) -> Array:
        flags, ids = np.zeros(self.size, bool), np.asarray(units, np.int64)
        flags[ids[ids < self.size]] = True
        return flags

    def _fact_columns(self) -> Iterator[UnitColumn]:
        facts = self._roster.facts
        yield UnitColumn("id", "id", "Its id in its own engine", True, lambda: facts["name"], names_units=True)
        for fact, help in _FACTS.items():
            texts = facts[fact].vocabulary.texts[1:]
            if texts:
                is_usual = fact in ("type", "group") or (fact == "team" and texts != ["1"])
                yield UnitColumn(fact, fact, help, is_usual, partial(facts.__getitem__, fact))

    def _state_columns(self) -> Iterator[UnitColumn]:
        help = f'What its engine says it is doing. Off the map, it has "{LEFT}" or it comes "{LATER}"'
        yield UnitColumn("state", "state", help, Given.STATES in self.given or self._has_absences(), self._states)
        if Given.REASONS in self.given:
            yield UnitColumn("why", "why", "The reason that its engine gives", True, self._reasons, cell=self._why)

    def _has_absences(self) -> bool:
        """True if some unit is off the map at some time, so that the column does not come and go with the playhead."""
        if (history := self._figures.history) is None or not len(history.comings):
            return not self.is_on_map.all()
        at_start = history.comings.count(self._sample.ids, np.full(self.size, self.timeline.start))
        return len(history.goings) > 0 or not at_start.all()

    def _states(self) -> CodedTexts:
        left, later, either = STATES.codes_of([LEFT, LATER, OFF_THE_MAP])
        codes, history, time = np.full(self.size, either), self._figures.history, self.frame.time
        if history is not None:
            absent = np.flatnonzero(~self.is_on_map)
            has_come = history.comings.count(absent, np.full(len(absent), time)) > 0
            codes[absent] = np.where(has_come, left, later if history.end >= time else either)
        codes[self.frame.units["id"]] = _STATE_CODES[self.frame.units["state"]]
        return CodedTexts(codes, STATES)

    def _reasons(self) -> CodedTexts:
        used, which = np.unique(self.frame.units["why"], return_inverse=True)
        vocabulary = Vocabulary()
        codes = vocabulary.codes_of(map(self.timeline.text, used.tolist()))
        return CodedTexts(self._by_unit(codes[which]), vocabulary)

    def _why(self, unit: int) -> str:
        if not self.is_on_map[unit]:
            return ""
        row = self.frame.units[bisect_left(self.frame.units["id"], unit)]  # numpy would copy the ids to search them
        return reason(self.timeline, row.why, row.blocked_by)

    def _reference_columns(self) -> Iterator[UnitColumn]:
        names = self._roster.facts["name"]

        def read(field: str) -> CodedTexts:
            others = self.frame.units[field]
            return CodedTexts(self._by_unit(np.where(others == NONE, 0, names.codes[others])), names.vocabulary)

        about = {"blocked_by": "The unit that its engine says it waits for", "target": "The unit that it chases"}
        for field, help in about.items():
            yield UnitColumn(field, field, help, False, partial(read, field), names_units=True)

    def _by_unit(self, codes_by_row: Array) -> Ints:
        codes = np.zeros(self.size, np.int64)
        codes[self.frame.units["id"]] = codes_by_row
        return codes

    def _figure_column(self, figure: UnitFigure) -> UnitColumn:
        space, key = self.timeline.space, figure.key
        # The speeds that are made from a velocity's two columns say more than those do.
        velocities = {LOGGED + name for one in Velocity if one.is_in(self.frame, space) for name in one.columns(space)}
        is_usual = key in _LEADING_FIGURES or (key.startswith(LOGGED) and key not in velocities)
        help = figure.help if key.startswith(LOGGED) else f"{figure.title.capitalize()}. {figure.help}"
        return UnitColumn(key, key, help, is_usual, lambda: self._figures.of_sample(key, self._sample), figure)

    def _extra_column(self, name: str, extra: ExtraColumn) -> UnitColumn:
        key, help, (texts, numbers) = SPAWNED + name, "A key of its spawn event", extra
        if numbers is None:
            return UnitColumn(key, key, help, True, lambda: texts)
        return UnitColumn(key, key, help, True, lambda: numbers, UnitFigure(key, name, "", help, lambda _: numbers))


def _with_short_names(columns: list[UnitColumn]) -> Iterator[UnitColumn]:
    """Yields the columns. The game's own lose their prefixes, unless another column then has the same name."""
    taken = {column.key for column in columns}
    for column in columns:
        short = column.key.partition(".")[2]
        if short and short not in taken:
            taken.add(short)
            yield replace(column, name=short)
        else:
            yield column
