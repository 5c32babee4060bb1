"""A room's log: who did what, as each participant is shown it."""

from collections import deque
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from pathviz.errors import printable
from pathviz.timeline.remarks import Remark
from pathviz.world.ground import Point

_MOST_LINES, _LONGEST = 1000, 700


class Tone(StrEnum):
    CHAT = "chat"
    COMMAND = "command"
    REFUSAL = "refusal"
    NOTICE = "notice"


class Line(NamedTuple):
    number: int
    tone: Tone
    text: str
    author: int = 0
    time: float | None = None  # of the run
    at: Point | None = None


class Log:
    """One thread adds to it while another reads."""

    def __init__(self) -> None:
        self._lines, self._topic = deque[Line](maxlen=_MOST_LINES), ""
        self.count = 0

    def add(
        self,
        tone: Tone,
        text: str,
        author: int = 0,
        time: float | None = None,
        at: Point | None = None,
        topic: str = "",
    ) -> None:
        """It takes the last line's place if they have the same topic, so that a drag of the timeline is one line."""
        if topic and topic == self._topic:
            self._lines.pop()
        self._lines.append(Line(self.count + 1, tone, printable(text[:_LONGEST]), author, time, at))
        self.count, self._topic = self.count + 1, topic

    def recall(self, remarks: Sequence[Remark]) -> None:
        """What was said before this participant came, or while it was away."""
        shown = {(line.text, line.time) for line in self._lines}
        for remark in remarks[-_MOST_LINES // 2 :]:
            if (str(remark), remark.time) not in shown:
                self.add(Tone.CHAT, str(remark), 0, remark.time, remark.at)

    def after(self, number: int) -> list[Line]:
        return [line for line in self._lines.copy() if line.number > number]
