"""Chooses which frames and units the page holds, so that its size is bounded however large the run is.

A *clip* is a span of time, sampled at even steps. A small run is one clip. A larger one has a clip for what the page
opens on, one for each of its next findings, and a coarse one of the whole run. Two futures have the same clips.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pathviz.sharing.runs import ExaminedRun
from pathviz.sharing.views import View, whole_view
from pathviz.timeline.frames import Frame
from pathviz.timeline.timeline import Timeline

POSITIONS = 320_000  # of a unit at a moment, in a whole page
SENTENCES = 16_000  # on what a unit is doing, in a whole page
MOST_CLIPS = 12  # for findings other than the one that the page opens on
_OPENING_SHARE, _WHOLE_SHARE = 0.45, 0.25  # of those limits; the other findings share the rest
_FINEST_STEP, SMOOTH_STEP = 1 / 30, 0.1  # seconds
_MOST_SAMPLES, _FEWEST_SAMPLES = 3000, 120  # of a clip; with the fewest, units are left out instead
_MOST_BEFORE, _MOST_AFTER = 30, 15  # seconds that a finding's clip has on each side of its clearest moment
_PROBES = 24  # frames whose units are counted


class Clip(NamedTuple):
    view: View  # the units nearest to its place are kept
    start: float  # on the first run's clock
    end: float
    step: float  # seconds
    most_units: int  # at one moment of one run
    sentences: int  # for each run


def plan_clips(runs: Sequence[ExaminedRun], opening: View, findings: Sequence[View]) -> list[Clip]:
    """Returns the clips, of which the last is of the whole run. `findings` are in order of importance."""
    whole = _clip(runs, whole_view(runs), 1)
    longest_step = max(SMOOTH_STEP, *(_frame_step(run.timeline) for run in runs))
    if whole.step <= longest_step * 1.001 and whole.most_units >= _most_units(runs, whole.start, whole.end):
        return [whole._replace(view=opening)]
    others = [view for view in findings if view.finding is not opening.finding][:MOST_CLIPS]
    spare = 1 - _OPENING_SHARE - _WHOLE_SHARE
    clips = [_clip(runs, view, spare / len(others)) for view in others]
    if opening.finding is None and (opening.start, opening.end) == (whole.start, whole.end):
        return [*clips, _clip(runs, whole.view, 1 - spare * bool(others))]
    spare = 0 if others else spare / 2
    return [_clip(runs, opening, _OPENING_SHARE + spare), *clips, _clip(runs, whole.view, _WHOLE_SHARE + spare)]


def _clip(runs: Sequence[ExaminedRun], view: View, share: float) -> Clip:
    start, end = view.start - runs[view.run].shift, view.end - runs[view.run].shift
    if view.finding is not None and not view.is_range:
        moment = view.time - runs[view.run].shift
        start, end = max(start, moment - _MOST_BEFORE), min(end, moment + _MOST_AFTER)
    positions, units = share * POSITIONS / len(runs), _most_units(runs, start, end)
    frame_step = min(_frame_step(run.timeline) for run in runs)
    samples = min(max(positions / units, _FEWEST_SAMPLES), _MOST_SAMPLES)
    step = max((end - start) / samples, _FINEST_STEP)
    step = frame_step * math.ceil(step / frame_step - 1e-6)  # so that the samples are evenly spaced among the frames
    most_units = max(math.ceil(positions / ((end - start) / step + 1) * 1.05), 1)
    return Clip(view, start, end, step, most_units, int(share * SENTENCES / len(runs)))


def _frame_step(timeline: Timeline) -> float:
    """Returns the usual time between two frames."""
    times = np.linspace(timeline.start, timeline.end, _PROBES).tolist()
    steps = [step for time in times if (step := timeline.at(time).time - timeline.before(timeline.at(time).time).time)]
    mean = (timeline.end - timeline.start) / max(len(timeline) - timeline.frames.oldest - 1, 1)
    return float(np.quantile(steps, 0.25)) if len(steps) > _PROBES // 2 and min(steps) <= 2 * mean else mean or 1


def _most_units(runs: Sequence[ExaminedRun], start: float, end: float) -> int:
    times = np.linspace(start, end, _PROBES).tolist()
    return max(1, *(len(run.timeline.at(time + run.shift).units) for run in runs for time in times))


def frames_of(run: ExaminedRun, clip: Clip, moments: Sequence[float]) -> list[float]:
    """Returns the times of the frames that a clip samples, with those of its `moments` and the frames before."""
    timeline, start, end = run.timeline, clip.start + run.shift, clip.end + run.shift
    first, last = max(start, timeline.start), min(end, timeline.end)
    if first > last:
        return []
    first = timeline.at(first).time
    steps = first + clip.step * (np.arange(int((last - first) / clip.step) + 1) + 1e-3)
    exact = [time for time in moments if first <= time <= last]
    wanted = [*steps.tolist(), last, *exact, *(timeline.before(time).time for time in exact)]
    return sorted({timeline.at(min(max(time, first), timeline.end)).time for time in sorted(wanted)})


def follows_gap(timeline: Timeline, before: Frame, frame: Frame) -> bool:
    """True if nothing is known of the time between two sampled frames."""
    return frame.follows_gap or timeline.at(before.time, +1).follows_gap
