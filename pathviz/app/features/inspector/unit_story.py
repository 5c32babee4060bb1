"""A unit's story: what its engine said of it, and the findings that name it, from the playhead backwards."""

from collections.abc import Iterator
from heapq import merge
from itertools import islice
from typing import NamedTuple

import numpy as np

from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.findings import color_of
from pathviz.records import NONE
from pathviz.timeline.event_kinds import MINOR_KINDS
from pathviz.timeline.event_text import describe

_MOST_LINES = 60
_LOOK_BACK = 20_000  # events, among which those that are not minor are sought


class StoryLine(NamedTuple):
    time: float
    text: str
    color: str | None = None


def story_of(work: Workspace, with_minor: bool) -> list[StoryLine]:
    """Returns the latest lines of the selected unit's story, or with no selection the events of no unit."""
    lines = merge(_findings(work), _events(work, with_minor), key=lambda line: -round(line.time, 6))
    return list(islice(lines, _MOST_LINES))


def _events(work: Workspace, with_minor: bool) -> Iterator[StoryLine]:
    times, events = work.analysis.events.of_unit(work.viewer.unit, end=work.scene.frame.time + 1e-9)
    rows = np.arange(len(times))[::-1][:_LOOK_BACK]
    for row in rows if with_minor else rows[~np.isin(events["kind"][rows], list(MINOR_KINDS))]:
        yield StoryLine(float(times[row]), describe(work.timeline, events[row]))


def _findings(work: Workspace) -> list[StoryLine]:
    unit, now = work.viewer.unit, work.scene.frame.time
    own = (one for one in work.scene.findings if unit != NONE and (unit in one.units or unit in one.culprits))
    lines = (StoryLine(one.clearest_time, f"{one.kind}: {one.text}", color_of(one)) for one in own)
    return sorted((line for line in lines if line.time <= now + 1e-6), key=lambda line: -line.time)
