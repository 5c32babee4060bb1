"""The kinds of the reference engine's events in files that stored them all as notes.

Those are recordings up to format 4, and the traces that were written from them. The texts are the ones in those files,
so they stay as they are when the engine's phrases change.
"""

import numpy as np

from pathviz.records import Table
from pathviz.timeline.frames import Event, EventKind
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

_TEXTS = {
    EventKind.WATCHDOG: (
        "made no progress, and tries a few random steps",
        "made no progress, and searches round all who are not moving",
        "is stuck for good, and shoves its way free",
    ),
    EventKind.RADIUS: (
        "shrank on bumping a friendly villager",
        "grew back, having room",
        "took the new size of its type",
    ),
    EventKind.LANE: ("took its lane",),
    EventKind.DELIVERY: ("delivered a load",),
    EventKind.REPATH: (
        "lost sight of its path",
        "searches round a standing unit",
        "searches again because the ground changed",
        "searches on from where the last search gave up",
        "searches again, being blocked",
        "takes up its task again",
    ),
    EventKind.YIELD: ("made way",),
    EventKind.PASSAGE: ("was given right of way through a passage",),
    EventKind.SPEED: ("began to brake", "began to gather speed downhill"),
    EventKind.REMOVAL: ("left the map",),
}
_KINDS = {text: kind for kind, texts in _TEXTS.items() for text in texts}


def give_old_notes_their_kinds(timeline: Timeline, events: Table[Event]) -> None:
    """Changes the kind of each note that the reference engine now logs as a kind of its own."""
    if timeline.engine != REFERENCE_ENGINE:
        return
    notes = np.flatnonzero(events["kind"] == EventKind.NOTE)
    texts, which = np.unique(events["why"][notes], return_inverse=True)
    kinds = np.array([_KINDS.get(timeline.text(text), EventKind.NOTE) for text in texts.tolist()], np.int8)
    events["kind"][notes] = kinds[which]
