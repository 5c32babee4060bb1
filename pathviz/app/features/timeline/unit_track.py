"""The track of one unit: its events, under them its states, and under those the causes of its delay."""

from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from pathviz.analysis.delay.account import Account, Stretch
from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.summary import moment_of, seconds_text
from pathviz.app.features.score.cause_colors import CAUSE_COLORS
from pathviz.app.features.score.scoring import score_job
from pathviz.app.features.score.spots import DelaySpot, go_to_spot
from pathviz.app.features.timeline.activity import Seen, activity_log
from pathviz.app.features.timeline.ranges import nearest_frame_time
from pathviz.app.features.timeline.ruler import span_text, time_text
from pathviz.app.features.timeline.shapes import (
    LINE,
    REACH,
    TimelineTrack,
    TrackBox,
    TrackHit,
    TrackLabel,
    TrackShapes,
    spans_near,
    visible_spans,
)
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.state import COLORS
from pathviz.records import NONE, Array, Table
from pathviz.timeline.event_kinds import MINOR_KINDS, kind_style
from pathviz.timeline.event_text import describe, reason
from pathviz.timeline.frames import EventKind, State

_STATES_TOP = 7  # points; the events are above it
_DELAYS_TOP = _STATES_TOP + LINE + 1
HEIGHT = _DELAYS_TOP + LINE + 2
_LEAST_DELAY = 3  # points of height
_EVENT_ROOM = 4  # points; of the events within them, one is drawn
_LEAST_LABELLED = 26  # points of width
_MOST_TOLD = 5
_IS_MINOR = np.isin(np.arange(256), MINOR_KINDS)  # by kind
_CAUSE_COLORS = [CAUSE_COLORS[cause] for cause in Cause]
_MOVING_COLOR, _FAILED_COLOR = "#2d4a66", "#f2c9c0"  # on the map one has no dot, and the other is as dark as a panel
_STATE_COLORS: dict[int, str] = {state.value: color for state, color in COLORS.items()}
_STATE_COLORS |= {State.MOVING: _MOVING_COLOR, State.FAILED: _FAILED_COLOR}
_STATE_COLORS |= {Seen.MOVING: _MOVING_COLOR, Seen.STANDING: COLORS[State.IDLE]}
_STATE_NAMES = {one.value: one.name.lower() for one in (*State, *Seen)} | {Seen.ABSENT: "not on the map"}
_NO_STRETCHES = Stretch.table(0)
_stretches: WeakKeyDictionary[Account, dict[int, Table[Stretch]]] = WeakKeyDictionary()


def _stretches_of(account: Account | None, unit: int) -> Table[Stretch]:
    if account is None:
        return _NO_STRETCHES
    if unit not in (known := _stretches.setdefault(account, {})):
        known[unit] = account.stretches[np.flatnonzero(account.stretches["unit"] == unit)]
    return known[unit]


def _urgency(codes: Array) -> Array:
    """Returns a weight for each state, so that a short wait shows among many spans of moving."""
    return np.select([codes == State.FAILED, codes == State.WAITING, codes == Seen.STANDING], [3, 2, 1])


class UnitTrack(TimelineTrack):
    height = HEIGHT

    def __init__(self, work: Workspace, unit: int, color: str) -> None:
        self.name = self.unit = unit
        self.title, self.color, self._work = work.timeline.label(unit), color, work
        self._log, self._index, scored = activity_log(work), work.analysis.events, score_job(work).result
        self._account = scored.score.account if scored else None
        self.content = self._log, self._index.version, self._account

    def summary(self) -> str:
        """Returns what the unit is doing at the playhead."""
        if (row := (frame := self._work.scene.frame).unit(self.unit)) is None:
            return _STATE_NAMES[Seen.ABSENT]
        if row.state != State.UNKNOWN:
            return _STATE_NAMES[row.state]
        activity = self._log.of_unit(self.unit)
        span = activity.row_at(frame.time)
        return "" if span == NONE or activity.codes[span] == Seen.ABSENT else _STATE_NAMES[activity.codes[span]]

    def shapes(self, axis: TimeAxis) -> TrackShapes:
        shapes = TrackShapes()
        self._add_states(shapes, axis)
        self._add_delays(shapes, axis)
        self._add_events(shapes, axis)
        if self._log.is_full and self._log.end < axis.end:
            left, note = max(axis.x_of(self._log.end), 0) + 4, "The run has too many changes of state to show more."
            shapes.labels.append(TrackLabel(left, _STATES_TOP, axis.width, note, DIM))
        return shapes

    def _add_states(self, shapes: TrackShapes, axis: TimeAxis) -> None:
        activity = self._log.of_unit(self.unit)
        shown = np.flatnonzero((activity.codes != Seen.ABSENT) & (activity.ends > activity.starts))
        codes = activity.codes[shown]
        rows, lefts, rights = visible_spans(axis, activity.starts[shown], activity.ends[shown], _urgency(codes))
        for code, left, right in zip(codes[rows].tolist(), lefts.tolist(), rights.tolist(), strict=True):
            shapes.boxes.append(box := TrackBox(left, _STATES_TOP, right, _STATES_TOP + LINE, _STATE_COLORS[code]))
            if right - left >= _LEAST_LABELLED:
                shapes.label_box(box, _STATE_NAMES[code])

    def _add_delays(self, shapes: TrackShapes, axis: TimeAxis) -> None:
        """Adds a box for each stretch of lost time, where it is the greatest. Its height is the share of time lost."""
        stretches, bottom = _stretches_of(self._account, self.unit), _DELAYS_TOP + LINE
        shares = _shares(stretches, axis)
        rows, lefts, rights = visible_spans(axis, stretches["start"], stretches["end"], shares)
        greatest, total = np.full(int(axis.width) + 2, NONE), np.zeros(int(axis.width) + 2)  # at each point
        least_first = np.column_stack([rows, lefts, rights]).astype(int)[np.argsort(shares[rows], kind="stable")]
        for row, left, right in least_first.tolist():
            greatest[left:right] = row
            total[left:right] += shares[row]
        edges = np.flatnonzero(np.diff(greatest, prepend=NONE - 1))
        heights = np.clip(np.round(np.add.reduceat(total, edges)[:-1] / np.diff(edges) * LINE), _LEAST_DELAY, LINE)
        owners = greatest[edges[:-1]]
        boxes = np.column_stack([owners, edges[:-1], edges[1:], heights]).astype(int)[owners != NONE]
        for (row, left, right, height), cause in zip(
            boxes.tolist(), stretches["cause"][boxes[:, 0]].tolist(), strict=True
        ):
            shapes.boxes.append(box := TrackBox(left, bottom - height, right, bottom, _CAUSE_COLORS[cause]))
            if height >= LINE - 2 and right - left >= 1.5 * _LEAST_LABELLED:
                shapes.label_box(box, self._cause_text(stretches[row]), Cause(cause).phrase)

    def _add_events(self, shapes: TrackShapes, axis: TimeAxis) -> None:
        times, events = self._index.of_unit(self.unit, axis.start, axis.end)
        times, kinds = (column[events["kind"] != EventKind.STATE] for column in (times, events["kind"]))
        rows, lefts, _ = visible_spans(axis, times, times, np.where(_IS_MINOR[kinds], 0, 1), _EVENT_ROOM)
        colors = {kind: kind_style(self._work.timeline, kind).color for kind in set(kinds[rows].tolist())}
        for kind, left in zip(kinds[rows].tolist(), lefts.tolist(), strict=True):
            top, width = (3, 1) if kind in MINOR_KINDS else (1, 2)
            shapes.boxes.append(TrackBox(left, top, left + width, _STATES_TOP - 1, colors[kind]))

    def hit(self, axis: TimeAxis, x: float, y: float) -> TrackHit | None:
        if y >= _DELAYS_TOP:
            return self._hit_delay(axis, x)
        return (self._hit_events(axis, x) if y < _STATES_TOP + 1 else None) or self._hit_state(axis, x)

    def _hit_events(self, axis: TimeAxis, x: float) -> TrackHit | None:
        timeline, log = self._work.timeline, self._index.of_unit(self.unit, *map(axis.time_at, (x - REACH, x + REACH)))
        rows = np.flatnonzero(log.events["kind"] != EventKind.STATE)
        times, events = log.times[rows], log.events[rows]
        if not len(times):
            return None
        best_first = np.lexsort((np.abs(times - axis.time_at(x)), _IS_MINOR[events["kind"]]))
        lines = [
            f"{time_text(timeline, times[row])}, {kind_style(timeline, events[row].kind).name}: "
            + describe(timeline, events[row])
            for row in sorted(best_first[:_MOST_TOLD].tolist())
        ]
        if len(times) > _MOST_TOLD:
            lines.append(f"and {len(times) - _MOST_TOLD:,} more. Zoom in to tell them apart.")
        return self._going(lines, partial(self._go_to, float(times[best_first[0]])))

    def _hit_state(self, axis: TimeAxis, x: float) -> TrackHit | None:
        timeline, activity, time = self._work.timeline, self._log.of_unit(self.unit), axis.time_at(x)
        if (span := activity.row_at(time)) == NONE or (code := activity.codes[span]) == Seen.ABSENT:
            return None
        start, end = float(activity.starts[span]), float(activity.ends[span])
        lines = [f"{self.title} is {_STATE_NAMES[code]} for {time_text(timeline, end - start)}, "]
        lines[0] += span_text(timeline, start, end)
        if code >= Seen.MOVING:
            lines.append("That is from its positions, because the run gives no state for it.")
        elif (row := timeline.at(time).unit(self.unit)) is not None and (
            why := reason(timeline, row.why, row.blocked_by)
        ):
            lines.append(f"Here: {why}")
        nearest = nearest_frame_time(timeline, time)
        return self._going(lines, partial(self._go_to, nearest if nearest < end else time))

    def _hit_delay(self, axis: TimeAxis, x: float) -> TrackHit | None:
        stretches = _stretches_of(self._account, self.unit)
        if not len(here := stretches[spans_near(axis, x, stretches["start"], stretches["end"])]):
            return None
        first, *others = (here[row] for row in np.argsort(-_shares(here, axis), kind="stable")[:_MOST_TOLD].tolist())
        timeline, cause = self._work.timeline, Cause(first.cause)
        lines = [f"{self.title} lost {self._loss_text(first)}"]
        if first.head not in (NONE, first.other, self.unit):
            lines.append(f"{timeline.label(first.head)} is at the head of the queue.")
        lines += [f"Also {self._loss_text(other)}" for other in others]
        time = moment_of(first) if cause is Cause.LONGER_ROUTE else min(max(axis.time_at(x), first.start), first.end)
        spot = DelaySpot(lines[0], cause, time, (float(first.x), float(first.y)), float(first.z), int(first.other))
        return self._going(lines, partial(go_to_spot, self._work, spot, self.unit))

    def _loss_text(self, stretch: Stretch) -> str:
        timeline = self._work.timeline
        lost = seconds_text(stretch.seconds) if stretch.seconds >= 0.1 else time_text(timeline, stretch.seconds)
        return f"{lost} {self._cause_text(stretch)}, {span_text(timeline, stretch.start, stretch.end)}"

    def _cause_text(self, stretch: Stretch) -> str:
        text = Cause(stretch.cause).phrase
        if stretch.chokepoint != NONE and self._account is not None:
            text += f" at {self._account.chokepoints[stretch.chokepoint].name}"
        return text if stretch.other == NONE else f"{text}, held up by {self._work.timeline.label(stretch.other)}"

    def _go_to(self, time: float) -> None:
        """Goes to a time and selects the unit. The camera moves only if the unit would be out of view."""
        work, row = self._work, self._work.timeline.at(time).unit(self.unit)
        if row is not None and work.scene.visible.distance_to(np.array(row.x), np.array(row.y)) > 0:
            work.go_to_unit(self.unit, time)
        else:
            work.playhead.seek(time)
            work.select(np.array([self.unit]))

    def _going(self, lines: list[str], go: Callable[[], None]) -> TrackHit:
        """Returns a hit whose click keeps a selection that has this unit, so that the other units keep their tracks."""

        def go_and_keep_selection() -> None:
            selected = self._work.viewer.selected
            go()
            if self.unit in selected:
                self._work.viewer.selected = selected

        return TrackHit([*lines, "Click to go there."], go_and_keep_selection)


def _shares(stretches: Table[Stretch], axis: TimeAxis) -> Array:
    """Returns the share of each stretch's time that was lost. One that is shorter than a point counts as that long."""
    return np.asarray(stretches["seconds"] / np.maximum(stretches["end"] - stretches["start"], axis.seconds_a_point))
