"""The rows of the log that are not events: findings, bookmarks and a room's chat."""

import math
from collections.abc import Iterable, Iterator

from pathviz.analysis.event_log.listing import LogPlace, LogRow
from pathviz.app.shell.colors import NOTICE, TEXT
from pathviz.overlays.findings import COLOR
from pathviz.timeline.event_kinds import KindStyle
from pathviz.timeline.findings import Finding
from pathviz.timeline.remarks import Remark
from pathviz.timeline.timeline import Bookmark

_FINDING = KindStyle("finding", COLOR, "A fault that pathviz found, at the time when it began")
_BOOKMARK = KindStyle("bookmark", NOTICE, "One of your bookmarks")
_CHAT = KindStyle("chat", TEXT, "What somebody said or marked in a room")


def other_rows(findings: Iterable[Finding], marks: Iterable[Bookmark], remarks: Iterable[Remark]) -> Iterator[LogRow]:
    for one in findings:
        place = LogPlace(one.time, math.inf, f"finding {one.number}")
        yield LogRow(place, _FINDING, one.units, f"{one.kind}: {one.text}", finding=one)
    for number, mark in enumerate(marks):
        yield LogRow(LogPlace(mark.time, math.inf, f"bookmark {number}"), _BOOKMARK, (mark.unit,), mark.note)
    for number, remark in enumerate(remarks):
        yield LogRow(LogPlace(remark.time, math.inf, f"chat {number:06}"), _CHAT, (), str(remark))
