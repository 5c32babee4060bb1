"""Reads plotted values from a run's frames in the background, starting with the part of the run that is in view."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from time import monotonic
from typing import NamedTuple

import numpy as np

from pathviz.analysis.units.figures import LATENESS_KEYS, UnitFigures
from pathviz.analysis.units.samples import sample_of_frame
from pathviz.app.features.timeline.plottable import RUN_FIGURES, PlotScope, Plottable, RunStep, game_value
from pathviz.app.features.units.figures import figures_in
from pathviz.app.shell.branches import Branch
from pathviz.app.shell.workspace import Workspace
from pathviz.records import NONE, Floats
from pathviz.sources.jobs import BackgroundJob
from pathviz.timeline.chunked_list import SAME_TIME
from pathviz.timeline.timeline import Timeline

_ROWS_A_BLOCK = 200_000  # of units, so that a block's frames stay in the cache while each unit is read
_FEWEST_FRAMES, _MOST_FRAMES = 16, 256  # of a block
_READING_SECONDS, _RESTING_SECONDS = 0.25, 0.15  # between two results, and before a growing run is read again
_REVISED = LATENESS_KEYS | {"searches"}  # figures that other jobs work out, and that change until those are done


class CurveId(NamedTuple):
    value: Plottable
    unit: int = NONE


@dataclass(frozen=True, eq=False)
class Curve:
    """A value at each frame. NaN breaks the line: where it is not known, in a gap, and where it is still to be read."""

    times: Floats
    values: Floats

    def at(self, time: float) -> float:
        """Returns the value in the last frame at or before a time."""
        row = int(self.times.searchsorted(time + SAME_TIME, "right")) - 1
        return math.nan if row < 0 or time > self.times[-1] + SAME_TIME else float(self.values[row])


NO_CURVE = Curve(np.zeros(0), np.zeros(0))


class _Block(NamedTuple):
    end: int  # the index after its last frame
    curve: Curve


class CurveReader:
    """The curves of one timeline. One job at a time calls `read`, and the window looks at `curves` and `share`."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.curves: dict[CurveId, Curve] = {}
        self.share = 0.0  # of the wanted blocks that have been read
        self._blocks: dict[CurveId, dict[int, _Block]] = {}
        self._size = min(max(_ROWS_A_BLOCK // max(len(timeline.roster), 1), _FEWEST_FRAMES), _MOST_FRAMES)

    def read(self, wanted: Sequence[CurveId], figures: UnitFigures, first: float, has_time: Callable[[], bool]) -> None:
        """Reads what is missing of these curves, from the time `first` on and then the rest, while it `has_time`."""
        self._blocks = blocks = {one: self._blocks.get(one, {}) for one in wanted}
        frames, size = len(self.timeline), self._size
        ends = {number: min((number + 1) * size, frames) for number in range(math.ceil(frames / size))}

        def lacking(number: int) -> list[CurveId]:
            return [one for one in wanted if number not in blocks[one] or blocks[one][number].end < ends[number]]

        start = max(self.timeline.frames.count_until(first) - 1, 0) // size
        missing = sorted(filter(lacking, ends), key=lambda number: (number < start, abs(number - start)))
        while missing:
            number = missing.pop(0)
            for one, curve in self._read_block(lacking(number), figures, number * size, ends[number]):
                blocks[one][number] = _Block(ends[number], curve)
            if not has_time():
                break
        self.curves = {one: _revised(one, figures, _joined(blocks[one], size)) for one in wanted}
        self.share = 1 - len(missing) / max(len(ends), 1)

    def _read_block(
        self, wanted: list[CurveId], figures: UnitFigures, first: int, end: int
    ) -> Iterator[tuple[CurveId, Curve]]:
        """Reads the frames `first` to `end - 1`. It starts at the one before, so that a gap between blocks shows."""
        frames = self.timeline.frames
        start, last = frames[max(first - 1, 0)].time, frames[end - 1].time
        by_unit = defaultdict[int, list[CurveId]](list)
        for one in wanted:
            by_unit[one.unit].append(one)
        for unit, ids in by_unit.items():
            if unit == NONE:
                times, columns = _of_run(self.timeline, [one.value for one in ids], first, end)
            else:
                keys = ["x" if one.value.key in _REVISED else one.value.key for one in ids]  # x says where it is known
                times, values = figures.over_time(keys, unit, start, last)
                kept = times > start if first else slice(None)
                times, columns = times[kept], [values[key][kept] for key in keys]
            yield from ((one, Curve(times, column)) for one, column in zip(ids, columns, strict=True))


def _of_run(timeline: Timeline, values: list[Plottable], first: int, end: int) -> tuple[Floats, list[Floats]]:
    """Returns the times of the frames `first` to `end - 1`, and a column for each value that belongs to no unit."""
    before, rows = timeline.frames[max(first - 1, 0)], list[list[float]]()
    for frame in timeline.frames.span(first, end):
        if frame.time <= before.time and (first or rows):  # commands between two ticks add a frame with the same time
            before = frame
            continue
        if frame.follows_gap:
            rows.append([(before.time + frame.time) / 2, *(math.nan for _ in values)])
        rows.append([frame.time, *(_measure(value, RunStep(timeline, before, frame)) for value in values)])
        before = frame
    times, *columns = np.array(rows, float).reshape(-1, 1 + len(values)).T
    return times, columns


def _measure(value: Plottable, step: RunStep) -> float:
    return game_value(step.frame, value.key) if value.scope is PlotScope.GAME else RUN_FIGURES[value.key].measure(step)


def _joined(blocks: dict[int, _Block], size: int) -> Curve:
    parts = [NO_CURVE]
    for number, block in sorted(blocks.items()):
        if number and (number - 1 not in blocks or blocks[number - 1].end < number * size) and len(block.curve.times):
            parts.append(Curve(block.curve.times[:1], np.array([math.nan])))
        parts.append(block.curve)
    return Curve(np.concatenate([one.times for one in parts]), np.concatenate([one.values for one in parts]))


def _revised(one: CurveId, figures: UnitFigures, curve: Curve) -> Curve:
    """Returns a curve with the latest values, for a figure that depends only on the unit and the time."""
    if one.value.scope is not PlotScope.UNIT or one.value.key not in _REVISED:
        return curve
    timeline = figures.timeline
    sample = replace(sample_of_frame(timeline, timeline.last, np.full(len(curve.times), one.unit)), times=curve.times)
    return Curve(curve.times, np.where(np.isnan(curve.values), np.nan, figures.of_sample(one.value.key, sample)))


@dataclass
class CurveReaders:
    by_branch: dict[Branch, CurveReader] = field(default_factory=dict)  # of the shown branch and the one compared


def curves_of(work: Workspace, branch: Branch, wanted: Sequence[CurveId], first: float) -> CurveReader:
    """Returns a branch's reader, and has it read on if there is more to read. Call it once a frame."""
    readers, timeline, wanted = work.state(CurveReaders), branch.source.timeline, tuple(wanted)
    readers.by_branch = {one: reader for one, reader in readers.by_branch.items() if one in work.branches.pair}
    reader = readers.by_branch.setdefault(branch, CurveReader(timeline))
    worker = work.branches.analysis_of(branch).latest_answer("curves")
    keys = {one.value.key for one in wanted if one.unit != NONE}
    figures = figures_in(work, keys, branch) if keys & _REVISED else UnitFigures(timeline)

    def read(job: BackgroundJob) -> None:
        deadline = monotonic() + _READING_SECONDS
        reader.read(wanted, figures, first, lambda: monotonic() < deadline and not job.is_cancelled())
        if reader.share == 1:
            job.sleep(_RESTING_SECONDS)

    if wanted and not worker.is_busy:
        progress = reader, len(timeline), reader.share, reader.share < 1 and tuple(reader.curves.values())
        worker.ask(work.jobs, (wanted, progress, figures.account, figures.history), read)
    return reader
