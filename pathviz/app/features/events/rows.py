"""What can be done with a row of the log: going to it, pausing on it and copying it."""

from collections.abc import Callable, Iterator

import numpy as np

from pathviz.analysis.breakpoints import EVENT, FINDING, Breakpoint
from pathviz.analysis.event_log.listing import LogListing, LogRow
from pathviz.app.features.events.log import EventsState
from pathviz.app.features.findings.feature import BREAKPOINTS, FindingsState, go_to_finding
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted
from pathviz.records import NONE
from pathviz.timeline.event_text import log_line, phrase
from pathviz.timeline.timeline import Timeline

MOST_COPIED = 10_000  # rows


def go_to_row(work: Workspace, row: LogRow) -> None:
    """Goes to a row's time and unit. If the log lists only the selection, that stays, or its rows would vanish."""
    selected = work.viewer.selected
    if row.finding is not None:
        go_to_finding(work, row.finding)
    elif row.unit != NONE:
        work.go_to_unit(row.unit, row.time)
    else:
        work.playhead.seek(row.time)
    if work.state(EventsState).is_only_selection:
        work.select(selected[np.argsort(selected != row.unit, kind="stable")])


def breakpoints_for(timeline: Timeline, row: LogRow) -> Iterator[tuple[str, Breakpoint]]:
    """Yields the breakpoints that a row can become, the narrowest first, each with what it pauses on in words."""
    if row.finding is not None:
        on, kind, words = FINDING, row.finding.kind, ""
    elif row.event is not None:
        on, kind, words = EVENT, row.kind.name, phrase(timeline, row.event)
    else:
        return
    for text in dict.fromkeys([words, ""]):
        what = "this text" if text else f"any {kind}"
        if row.unit != NONE:
            units = frozenset([timeline.roster[row.unit].name])
            yield f"{what}, for {timeline.label(row.unit)}", Breakpoint(on, kind, units=units, words=text)
        yield what if row.unit == NONE else f"{what}, for any unit", Breakpoint(on, kind, words=text)


def pause_on(work: Workspace, new: Breakpoint) -> None:
    breakpoints = work.state(FindingsState).breakpoints
    breakpoints[:] = [*(old for old in breakpoints if not old.is_same_as(new)), new]
    work.show_panel(BREAKPOINTS)


def copy_rows(work: Workspace, listing: LogListing, rows: range, set_clipboard: Callable[[str], None]) -> None:
    """Copies rows as `pathviz log` prints them."""
    timeline, copied = work.timeline, rows[:MOST_COPIED]

    def write_lines() -> str:
        lines = (
            log_line(timeline, row.time, row.unit, row.kind.name, row.text)
            for row in (listing[number] for number in copied)
        )
        return "".join(f"{line}\n" for line in lines)

    def deliver(text: str) -> None:
        set_clipboard(text)
        if len(copied) == len(rows):
            work.notify(f"Copied {counted(len(rows), 'row')}.")
        else:
            work.notify(f"Copied the first {len(copied):,} of {len(rows):,} rows. Export writes a whole log to a file.")

    work.jobs.start("Copying", write_lines, deliver)
