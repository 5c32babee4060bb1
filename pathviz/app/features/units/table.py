"""The state of the Units panel: its filter and columns, the job that lists its rows, and what a click selects."""

from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

import numpy as np

from pathviz.analysis.units.figures import LATENESS_KEYS
from pathviz.analysis.units.table.columns import UnitColumn, UnitColumns
from pathviz.analysis.units.table.listing import PINNED, TableQuery, UnitListing, list_units, rows_as_text
from pathviz.app.features.units.figures import figures_in, unfinished_text
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import WHITE
from pathviz.draw.primitives import Draw
from pathviz.errors import counted
from pathviz.records import NONE, Array, Ints
from pathviz.sources.jobs import LatestAnswer

_REFRESH_SECONDS = 0.25  # between two listings of a run that plays. Numbers that change faster cannot be read


@dataclass(frozen=True, eq=False)
class _Selection:
    """The selected units, in a form that is quick to compare and to ask."""

    ids: Array
    flags: Array  # by unit, as far as the last one that is selected

    def __contains__(self, unit: int) -> bool:
        return unit < len(self.flags) and bool(self.flags[unit])


class UnitsTable:
    def __init__(self) -> None:
        self.query = TableQuery()
        self.choices: dict[str, bool] = {}  # the columns that the user has shown or hidden, by key
        self.listing: UnitListing | None = None
        self.rows: Ints = np.zeros(0, np.int64)  # those that are drawn: the listing's, unless they are held
        self.is_held = False  # the mouse is on the rows, so they keep their places
        self.selection = _Selection(np.zeros(0, np.int64), np.zeros(0, bool))
        self.hovered = NONE  # the unit whose row the mouse was on in the last frame
        self.to_reveal = NONE  # a row to scroll to
        self._anchor = NONE  # the unit from which a click with Shift selects
        self._worker: LatestAnswer[UnitListing] | None = None
        self._asked: tuple[object, float] = None, 0.0  # what the user last asked for, and when

    def update(self, work: Workspace) -> None:
        """Takes in the latest listing and selection, and asks for the next listing. Call it in each frame."""
        worker: LatestAnswer[UnitListing] = work.analysis.latest_answer("units table")
        if worker is not self._worker:  # another run is shown, in which the same numbers may be other units
            self._worker, self.listing, self.rows, self._anchor = worker, None, self.rows[:0], NONE
        is_first, is_new_selection = self.listing is None, work.viewer.selected is not self.selection.ids
        if worker.answered is not None:
            before, self.listing = self.listing, worker.answered[1]
            if before is None or before.query != self.listing.query:
                self.rows, self.to_reveal = self.listing.rows, NONE if before is None else 0
            elif not self.is_held:
                self.rows = self.listing.rows
            elif before is not self.listing:  # units that have come to match wait at the end
                self.rows = np.append(self.rows, self.listing.rows[~np.isin(self.listing.rows, self.rows)])
        if is_new_selection:
            self._note_selection(work)
        if is_new_selection or is_first:
            self._reveal_selection()
        if not worker.is_busy:
            self._ask(work, worker)

    def _ask(self, work: Workspace, worker: LatestAnswer[UnitListing]) -> None:
        query, choices, pinned, selection = self.query, dict(self.choices), tuple(work.pinned), self.selection
        figures, frame = figures_in(work, self._wanted_keys), work.scene.frame
        wish = worker, query, frozenset(choices.items()), pinned, selection
        if work.playhead.is_playing and wish == self._asked[0] and monotonic() < self._asked[1] + _REFRESH_SECONDS:
            return
        self._asked = wish, monotonic()
        question = wish[1:], frame, figures.account, figures.history, len(work.timeline.roster)
        worker.ask(
            work.jobs,
            question,
            lambda _: list_units(UnitColumns(figures, frame, pinned, selection.ids), query, choices),
        )

    @property
    def _wanted_keys(self) -> set[str]:
        if self.listing is None:
            return set(LATENESS_KEYS) if self.choices.get("late", True) else set()
        return {self.query.sorted_by, *(column.key for column in self.listing.shown)}

    @property
    def is_current(self) -> bool:
        """True if the listing is for the filter and the order that the user has asked for."""
        return self.listing is not None and self.listing.query == self.query

    def unfinished_text(self, work: Workspace) -> str:
        return unfinished_text(work, self._wanted_keys)

    def count_text(self, work: Workspace) -> str:
        assert self.listing is not None
        listing, total = self.listing, self.listing.columns.size
        parts = [counted(total, "unit")]
        if listing.query.filter.strip():
            parts = [f"{len(listing.rows):,} of {parts[0]}"]
        if listing.off_the_map:
            parts.append(f"{listing.off_the_map:,} off the map")
        if len(selected := self.selection.ids):
            unlisted = len(selected) - int(listing.matches[selected[selected < total]].sum())
            parts.append(f"{len(selected):,} selected" + (f" ({unlisted:,} not listed)" if unlisted else ""))
        return (f"{work.branch.name}: " if len(work.branches.all) > 1 else "") + ", ".join(parts)

    def sort_by(self, key: str, starts_descending: bool) -> None:
        """Sorts by a column, or turns the order round if it is sorted by that already."""
        is_descending = not self.query.is_descending if key == self.query.sorted_by else starts_descending
        self.query = self.query._replace(sorted_by=key, is_descending=is_descending or key == PINNED)

    def show_column(self, column: UnitColumn, is_shown: bool) -> None:
        self.choices[column.key] = is_shown
        if not is_shown and self.query.sorted_by == column.key:
            self.query = TableQuery(self.query.filter)

    def click(self, work: Workspace, row: int, has_shift: bool = False, has_control: bool = False) -> None:
        """Selects a row. Shift selects as far as the row that was clicked before, and Ctrl adds or takes away."""
        unit, before = int(self.rows[row]), self.selection.ids
        if has_shift and len(anchors := np.flatnonzero(self.rows == self._anchor)):
            first, last = sorted((int(anchors[0]), row))
            span = self.rows[first : last + 1]
            self._select(work, np.union1d(before, span) if has_control else span)
        else:
            self._anchor = unit
            self._select(work, np.setxor1d(before, [unit]) if has_control or has_shift else np.array([unit]))

    def step(self, work: Workspace, rows: int) -> None:
        """Selects the row that is this far below the one that was last clicked."""
        if len(self.rows):
            here = np.flatnonzero(self.rows == self._anchor)
            self.to_reveal = int(np.clip(here[0] + rows, 0, len(self.rows) - 1)) if len(here) else 0
            self.click(work, self.to_reveal)

    def select_matching(self, work: Workspace) -> None:
        if self.listing is not None and self.is_current and not self.listing.mistake:
            self._select(work, self.listing.rows)

    def selected_rows(self) -> Ints:
        """Returns the selected units that are listed, in the table's order."""
        return self.rows[np.isin(self.rows, self.selection.ids)]

    def copy(self, work: Workspace, units: Ints, set_clipboard: Callable[[str], None]) -> None:
        assert self.listing is not None
        shown = self.listing.shown

        def deliver(result: tuple[str, int]) -> None:
            text, count = result
            set_clipboard(text)
            rest = "" if count == len(units) else f" of {len(units):,}. The rest are too many for the clipboard"
            work.notify(f"Copied {counted(count, 'row')}{rest}.")

        work.jobs.start("Copying rows", lambda: rows_as_text(shown, units.tolist()), deliver)

    def _select(self, work: Workspace, ids: Array) -> None:
        if not np.array_equal(ids := np.sort(ids).astype(np.int64), self.selection.ids):
            work.select(ids)
            self._note_selection(work)

    def _note_selection(self, work: Workspace) -> None:
        ids = work.viewer.selected
        self.selection = _Selection(ids, np.bincount(ids.astype(np.int64)) > 0)

    def _reveal_selection(self) -> None:
        """Scrolls to the first of the units that were selected elsewhere, such as on the map."""
        if len(rows := np.flatnonzero(np.isin(self.rows, self.selection.ids))):
            self._anchor = int(self.rows[rows[0]])
            self.to_reveal = NONE if self.is_held else int(rows[0])


def ring_hovered(work: Workspace, draw: Draw) -> None:
    """Draws a ring round the unit whose row the mouse is on."""
    table, scene = work.state(UnitsTable), work.scene
    unit, table.hovered = table.hovered, NONE
    if unit != NONE and (rows := scene.frame.rows_of(np.array([unit])))[0] != NONE:
        radius = scene.units["radius"][rows] + 7 / scene.pixels_per_tile
        draw.circle(scene.tops(rows), radius, WHITE, width=2, min_pixels=10)


def is_mouse_on_a_row(work: Workspace) -> bool:
    """True if it was in the last frame. The window's bars may ask, so as not to move the table from under the mouse."""
    return work.state(UnitsTable).hovered != NONE
