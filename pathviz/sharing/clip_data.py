"""The data of one clip of one run: where its units are, their paths, and what the Unit panel says of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pathviz.formats.progress import report
from pathviz.records import NONE, Array, Ints, Table, joined
from pathviz.sharing.clips import Clip, follows_gap, frames_of
from pathviz.sharing.packing import PageSpace
from pathviz.sharing.runs import ExaminedRun
from pathviz.sharing.sentences import Explainer
from pathviz.timeline.frames import Frame, UnitRow

_FACINGS = 64  # directions
_WAYPOINTS_A_SENTENCE = 3  # a clip may have this many waypoints for each sentence that it may have
_MOST_MOMENTS, _FEWEST_MOMENTS = 240, 12  # of a clip at which units are explained; with the fewest, not all units are
_SHORTEST_PAUSE = 0.25  # seconds between two such moments
_MOST_NAMED = 12  # units that are explained at every such moment


@dataclass
class PageTables:
    """The units and the sentences that the page has of one run, each numbered in order of first use."""

    units: dict[int, int] = field(default_factory=dict)
    sentences: dict[str, int] = field(default_factory=dict)

    def unit(self, unit: int) -> int:
        return NONE if unit == NONE else self.units.setdefault(unit, len(self.units))

    def unit_column(self, ids: Array) -> Ints:
        distinct, which = np.unique(ids, return_inverse=True)
        return np.array([*map(self.unit, distinct.tolist())], np.int64)[which]

    def sentence(self, text: str) -> int:
        return self.sentences.setdefault(text, len(self.sentences))


class ClipSampler:
    """Samples the frames of one clip of one run."""

    def __init__(self, run: ExaminedRun, clip: Clip, space: PageSpace, place: Ints, named: Sequence[int]) -> None:
        """It keeps the `named` units, the most important first, and then those nearest to `place` on the page."""
        self._run, self._clip, self._space, self._place = run, clip, space, place
        self._named = np.array([*dict.fromkeys(named)], np.int64)
        self.times: list[float] = []
        self.most_present = 0  # units in any sampled frame
        self.lacks_sentences = self.lacks_paths = False

    def data(self, moments: Sequence[float], explainer: Explainer, tables: PageTables) -> dict[str, Any]:
        """Returns the clip for the page. It has the frames at the `moments`, with sentences."""
        timeline, self.times = self._run.timeline, frames_of(self._run, self._clip, moments)
        counts = self._sentence_counts(moments)
        rows, gaps, said, before = [], [], list[tuple[int, ...]](), None
        for sample, time in enumerate(self.times):
            report("writing the report", sample / len(self.times))
            frame = timeline.at(time)
            self.most_present = max(self.most_present, len(frame.units))
            rows.append(frame.units[self._by_importance(frame)[: self._clip.most_units]])
            if before is not None and follows_gap(timeline, before, frame):
                gaps.append(sample)
            for unit, (text, jam, blocker) in explainer.sentences_at(frame, rows[-1]["id"][: counts[sample]]).items():
                numbers = tables.sentence(text), tables.sentence(jam) if jam else NONE, tables.unit(blocker)
                said.append((tables.unit(unit), sample, *numbers))
            before = frame
        said_columns = np.array(sorted(said), np.int64).reshape(-1, 5).T
        return {
            "times": [round(time - self._run.shift, 6) for time in self.times],
            "gaps": gaps,
            "isOfAllUnits": self.most_present <= self._clip.most_units,
            "said": dict(zip(("unit", "sample", "sentence", "jam", "blocker"), said_columns, strict=True)),
            **self._units(rows, tables),
        }

    def _by_importance(self, frame: Frame) -> Array:
        """Returns a frame's rows: those of the named units, and then the others."""
        ids = frame.units["id"].astype(np.int64)
        if self._clip.view.finding is None:  # an even and steady choice from all over the map
            keys = ids * 2654435761 % 2**32.0
        else:
            keys = np.hypot(*(self._space.points(frame.positions) - self._place).T)
        named = frame.rows_of(self._named)
        keys[named[named != NONE]] = np.flatnonzero(named != NONE) - len(named)
        return np.argsort(keys, kind="stable")

    def _sentence_counts(self, moments: Sequence[float]) -> Ints:
        """Returns how many units to explain at each sample. The most important few are explained more often."""
        timeline, clip, times = self._run.timeline, self._clip, np.array(self.times)
        counts = np.zeros(len(times), np.int64)
        if not len(times):
            return counts
        present = max(len(timeline.at(time).units) for time in times[:: len(times) // 8 + 1].tolist())
        units, lasts = max(min(present, clip.most_units), 1), times[-1] - times[0]
        exact = [timeline.at(time).time for time in moments if times[0] <= time <= times[-1]]
        most = min(_MOST_MOMENTS, clip.sentences // 4 // _MOST_NAMED + _FEWEST_MOMENTS)
        every = min(max(clip.sentences * 3 // 4 // units - len(exact), _FEWEST_MOMENTS), most)
        allowed = max(clip.sentences * 3 // 4 // (every + len(exact)), _MOST_NAMED)
        fine = max(lasts / most, _SHORTEST_PAUSE)
        coarse = fine * max(math.ceil(lasts / every / fine - 1e-6), 1)
        for pause, count in ((fine, _MOST_NAMED), (coarse, allowed)):
            counts[np.unique((times - times[0] + 1e-6) // pause, return_index=True)[1]] = count
        counts[np.searchsorted(times, exact)] = counts[-1] = allowed
        self.lacks_sentences = allowed < units
        return counts

    def _units(self, parts: list[Table[UnitRow]], tables: PageTables) -> dict[str, Any]:
        """Returns the columns of the units' rows, by unit and then by sample, and their paths."""
        rows, space = joined(UnitRow, parts), self._space
        samples, units = (
            np.repeat(np.arange(len(parts)), [len(part) for part in parts] or 0),
            tables.unit_column(rows["id"]),
        )
        by_importance = np.concatenate([np.arange(len(part)) for part in parts] or [np.arange(0)])
        paths, numbers = self._paths(rows["path"], by_importance)
        x, y, z = space.points(np.column_stack([rows[axis] for axis in "xyz"])).T
        goal_x, goal_y = space.points(np.column_stack([rows["goal_x"], rows["goal_y"]])).T
        is_mirrored = space.alignment.ours.flip != space.alignment.theirs.flip
        turns = np.rint(np.nan_to_num(rows["facing"]) * (-1 if is_mirrored else 1) * _FACINGS / math.tau) % _FACINGS
        is_chasing = rows["target"] != NONE
        columns = {"unit": units, "sample": samples, "x": x, "y": y, "z": z, "radius": space.lengths(rows["radius"])}
        columns |= {"facing": np.where(np.isnan(rows["facing"]), NONE, turns), "state": rows["state"]}
        columns |= {"blocker": tables.unit_column(rows["blocked_by"]), "target": tables.unit_column(rows["target"])}
        columns |= {"goalX": np.where(is_chasing, 0, goal_x), "goalY": np.where(is_chasing, 0, goal_y)}
        columns |= {"path": numbers, "waypoint": rows["waypoint"]}
        order = np.lexsort((samples, units))
        return {"rows": {name: column[order] for name, column in columns.items()}, "paths": paths}

    def _paths(self, paths: Array, ranks: Array) -> tuple[dict[str, Array], Ints]:
        """Returns the paths that fit, those of the most important units first, and each row's number among them."""
        timeline, room = self._run.timeline, self._clip.sentences * _WAYPOINTS_A_SENTENCE
        distinct, which = np.unique(paths, return_inverse=True)
        best = np.full(len(distinct), np.inf)
        np.minimum.at(best, which, ranks)
        kept = np.flatnonzero(distinct >= max(timeline.paths.oldest, 0))
        wanted = np.sort(kept[np.argsort(best[kept], kind="stable")[: room // 2]])  # in the order of the file's chunks
        points = {number: timeline.paths[int(distinct[number])].waypoints for number in wanted.tolist()}
        wanted = wanted[np.argsort(best[wanted], kind="stable")]
        fitting = np.sort(wanted[np.cumsum([len(points[number]) for number in wanted.tolist()]) <= room]).tolist()
        self.lacks_paths = len(fitting) < len(kept)
        numbers = np.full(len(distinct), NONE)
        numbers[fitting] = np.arange(len(fitting))
        x, y = self._space.points(np.concatenate([np.zeros((0, 2)), *(points[one] for one in fitting)])).T
        firsts = np.cumsum([0, *(len(points[one]) for one in fitting)])
        return {"firsts": firsts, "x": x, "y": y}, numbers[which]
