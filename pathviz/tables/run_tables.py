"""The object that `pathviz.open` returns. docs/python.md describes its tables."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from pathviz.analysis.delay.account import Account, OrderRow, Stretch
from pathviz.analysis.score.meter import score_of
from pathviz.analysis.score.score import Score
from pathviz.errors import InputError, error_at, printable
from pathviz.formats.rules import Rules
from pathviz.reports.findings import analyze_timeline
from pathviz.tables import analyses
from pathviz.tables.columns import Columns, GameTerms
from pathviz.tables.frames import ADVICE, FrameTable, event_table
from pathviz.tables.opened_run import OpenedRun
from pathviz.tables.selection import Selection, UnitIds, check_size, names_in, span_of, wanted_units
from pathviz.timeline.findings import Finding, ranked
from pathviz.timeline.timeline import Timeline

MARGIN = 120  # seconds before and after a span that are analysed with it, so that its faults and orders are seen whole


class RunTables:
    """A run, as tables. Each is a dict of numpy columns, in the game's own ids and units.

    Every table can be limited to the times from `start` to `end`, in seconds, and to `units`, an id or several.
    """

    def __init__(self, path: Path, run: OpenedRun, rules: Rules, notes: Iterable[str] = ()) -> None:
        self._path, self._run, self._rules, timeline = path, run, rules, run.until(-math.inf)
        self.start = float(timeline.start)
        self.plane, self.length_unit = timeline.space.plane, timeline.space.unit
        self.no_unit: int | str = GameTerms(timeline).id_of[-1:].tolist()[0]
        self.notes = list(notes)  # sentences on what was assumed or left out, for the tables that were made so far
        # The latest result of each analysis, with the span and the units that it was made for.
        self._findings: tuple[object, list[Finding]] = None, []
        self._score: tuple[object, Score | None] = None, None

    def __repr__(self) -> str:
        return f"<pathviz tables of {printable(str(self._path))}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the file, and deletes any temporary one. The tables that were returned stay valid."""
        self._run.close()

    @property
    def end(self) -> float:
        """The time of the last frame. A scenario is simulated to its end for this."""
        return float(self._run.until(math.inf).end)

    def table(
        self,
        *,
        start: float | None = None,
        end: float | None = None,
        units: UnitIds | None = None,
        columns: Iterable[str] | None = None,
    ) -> Columns:
        """Returns a row for each unit in each frame. With `columns`, it has only those."""
        with self._naming_the_file():
            table = FrameTable(self._run.until(-math.inf), columns)
            if units is None:
                check_size(self._run.least_rows(*span_of(start, end)), len(table.names), ADVICE)
            return table.read(self._selection(start, end, units))

    def events(self, *, start: float | None = None, end: float | None = None, units: UnitIds | None = None) -> Columns:
        """Returns a row for each line of the log: orders, changes of state, searches, notes and so on."""
        with self._naming_the_file():
            selection = self._selection(start, end, units)
            return event_table(self._run.until(selection.end), selection)

    def findings(
        self, *, start: float | None = None, end: float | None = None, units: UnitIds | None = None
    ) -> Columns:
        """Returns a row for each finding, the most harmful first."""
        selection = self._selection(start, end, units, MARGIN)
        if (part := self._part(selection, MARGIN)) is None:
            return analyses.finding_table([], self._terms, selection)
        if self._findings[0] != (part.start, part.end):
            findings, notes = analyze_timeline(part, self._rules).result(self._run.is_over_by(part.end))
            self._findings = (part.start, part.end), ranked(findings)
            self._note(notes)
        return analyses.finding_table(self._findings[1], self._terms, selection)

    def orders(self, *, start: float | None = None, end: float | None = None, units: UnitIds | None = None) -> Columns:
        """Returns the delay account with a row for each order: how long it took, and what it lost to each cause."""
        selection = self._selection(start, end, units, MARGIN)
        return analyses.order_table(self._account(selection), self._terms, selection)

    def stretches(
        self, *, start: float | None = None, end: float | None = None, units: UnitIds | None = None
    ) -> Columns:
        """Returns the delay account with a row for each stretch of lost time: its cause, place and unit to blame."""
        selection = self._selection(start, end, units, MARGIN)
        return analyses.stretch_table(self._account(selection), self._terms, selection)

    def score(self, *, start: float | None = None, end: float | None = None, units: UnitIds | None = None) -> Columns:
        """Returns a row for each figure of the score."""
        selection = self._selection(start, end, units)
        return analyses.score_table(self._score_of(self._part(selection), selection.units))

    def chokepoints(self, *, start: float | None = None, end: float | None = None) -> Columns:
        """Returns the score's row for each chokepoint that was used. Its flow is that of all units."""
        part = self._part(self._selection(start, end, None))
        return analyses.chokepoint_table(self._score_of(part), self._terms)

    @property
    def _terms(self) -> GameTerms:
        return GameTerms(self._run.until(-math.inf))

    def _selection(self, start: float | None, end: float | None, units: UnitIds | None, margin: float = 0) -> Selection:
        """Checks the user's limits, and simulates a scenario as far as they and the margin need."""
        with self._naming_the_file():
            (first, last), names = span_of(start, end), [] if units is None else list(names_in(units))
            timeline = self._run.with_units(names, last + margin)
            return Selection(first, last, None if units is None else wanted_units(timeline, names))

    def _part(self, selection: Selection, margin: float = 0) -> Timeline | None:
        return self._run.until(selection.end + margin).part(selection.start - margin, selection.end + margin)

    def _account(self, selection: Selection) -> Account:
        score = self._score_of(self._part(selection, MARGIN))
        return Account(OrderRow.table(0), Stretch.table(0)) if score is None else score.account

    def _score_of(self, part: Timeline | None, units: list[int] | None = None) -> Score | None:
        if part is None or units == []:
            return None
        if self._score[0] != (key := (part.start, part.end, units)):
            self._score = key, (score := score_of(part, units))
            self._note(score.notes)
        return self._score[1]

    def _note(self, notes: Iterable[str]) -> None:
        self.notes += [note for note in notes if note not in self.notes]

    @contextmanager
    def _naming_the_file(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if str(error).startswith(printable(str(self._path))):
                raise
            raise error_at(self._path, None, str(error)) from None
