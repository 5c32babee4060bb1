"""The index of events, its searches and the Events panel, on a trace with many events.

    python dev.py bench event_log [--events N]

The trace has 1,000 units and 100 notes a tick. A tenth of the notes have a text that no other has. All times are the
processor's. The last two rows need a display; on a server, put `xvfb-run -s "-screen 0 1280x720x24"` before it.
"""

import argparse
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import sleep, thread_time
from typing import Any

import numpy as np
from tabling import heading, row

from pathviz.analysis.event_log.listing import LogListing
from pathviz.analysis.event_log.matching import EventMatcher
from pathviz.analysis.event_log.query import LogQuery, terms_of
from pathviz.app.feature_list import load_uis
from pathviz.app.features.events.feature import EVENTS
from pathviz.app.features.events.log import EventsState
from pathviz.app.launch import new_workspace
from pathviz.app.shell.request import OpenRequest, read_request
from pathviz.app.shell.workspace import Workspace
from pathviz.render.context import load_gl
from pathviz.timeline.event_index import EventIndex

UNITS, NOTES_A_TICK = 1000, 100
NOTES = (("bump", "bumped into"), ("yield", "made way"), ("repath", "is blocked"), ("combat", "shot at"))


def trace_lines(events: int) -> Iterator[dict[str, Any]]:
    random = np.random.default_rng(1)
    yield {"pathviz_trace": 1, "tick_rate": 20}
    yield from ({"e": "spawn", "tick": 0, "id": unit, "at": [unit % 40, unit // 40]} for unit in range(UNITS))
    for tick in range(events // NOTES_A_TICK):
        yield {"e": "frame", "tick": tick, "units": []}
        for number, (unit, other) in enumerate(random.integers(0, UNITS, (NOTES_A_TICK, 2)).tolist()):
            kind, text = NOTES[number % len(NOTES)] if number % 10 else ("combat", f"took hit {tick}.{number}")
            yield {"e": "note", "id": unit, "on": kind, "text": text, "other": other}


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = thread_time()
    work(*arguments)
    return (thread_time() - started) * 1000


def measure_index(work: Workspace) -> None:
    index = EventIndex(timeline := work.timeline)

    def search(typed: str) -> None:
        LogListing(EventMatcher(timeline, LogQuery(terms_of(timeline, typed))), index.blocks)

    reading = milliseconds(index.read_on)
    row(f"indexing {len(index):,} events, in the background", f"{reading:,.0f}")
    row("all of one unit's events", f"{median(milliseconds(index.of_unit, unit) for unit in range(50)):.2f}")
    for typed in ("", "blocked", "#35 took hit"):
        label = f"searching for `{typed}`" if typed else "listing everything"
        row(f"{label}, in the background", f"{median(milliseconds(search, typed) for _ in range(3)):.0f}")


def measure_panel(work: Workspace) -> None:
    from pathviz.app.shell.window import Window

    window, costs = Window(work, load_uis()), []
    panel = window._panels[EVENTS]
    window._panels[EVENTS] = lambda work: costs.append(milliseconds(panel, work))
    work.show_panel(EVENTS)
    while not costs or work.state(EventsState).is_waiting:
        window.draw()
        sleep(0.1)
    work.playhead.seek(work.timeline.end / 2)
    work.playhead.play()
    costs.clear()
    for _ in range(200):
        window.draw()
    row("the panel's part of a frame, while playing", f"{median(costs):.2f}")
    row("the same, in the slowest 1% of frames", f"{np.quantile(costs, 0.99):.2f}")
    window.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=1_000_000)
    events = parser.parse_args().events
    load_gl()
    with TemporaryDirectory() as folder:
        with (path := Path(folder, "notes.jsonl")).open("w") as file:
            file.writelines(f"{json.dumps(line)}\n" for line in trace_lines(events))
        work = new_workspace(OpenRequest(path), read_request(OpenRequest(path)))
        heading("what|ms")
        measure_index(work)
        measure_panel(work)


if __name__ == "__main__":
    main()
