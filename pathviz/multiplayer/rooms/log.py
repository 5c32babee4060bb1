"""A room's log: the chat, and who did what."""

from collections import deque
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pathviz.errors import printable
from pathviz.timeline.remarks import Remark
from pathviz.world.ground import Point

_MOST_LINES, _LONGEST = 1000, 700


class LogKind(StrEnum):
    CHAT = "chat"
    COMMAND = "command"
    REFUSAL = "refusal"
    NOTICE = "notice"


class LogLine(NamedTuple):
    number: int
    tone: LogKind
    text: str
    author: int = 0
    time: float | None = None  # in the run
    at: Point | None = None


class RoomLog:
    """The latest lines of a room's log. One thread may add lines while another reads."""

    def __init__(self) -> None:
        self._lines, self._topic = deque[LogLine](maxlen=_MOST_LINES), ""
        self.count = 0

    def add(
        self,
        tone: LogKind,
        text: str,
        author: int = 0,
        time: float | None = None,
        at: Point | None = None,
        topic: str = "",
    ) -> None:
        """Adds a line. The line replaces the last one if both have the same topic, so a timeline drag is one line."""
        if topic and topic == self._topic:
            self._lines.pop()
        self._lines.append(LogLine(self.count + 1, tone, printable(text[:_LONGEST]), author, time, at))
        self.count, self._topic = self.count + 1, topic

    def add_history(self, remarks: Sequence[Remark]) -> None:
        """Adds the chat from before this participant joined, or from while it was away."""
        shown = {(line.text, line.time) for line in self._lines}
        for remark in remarks[-_MOST_LINES // 2 :]:
            if (str(remark), remark.time) not in shown:
                self.add(LogKind.CHAT, str(remark), 0, remark.time, remark.at)

    def after(self, number: int) -> list[LogLine]:
        return [line for line in self._lines.copy() if line.number > number]
