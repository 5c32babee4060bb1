"""The futures that are open: the one that is shown, and any other that it is compared with."""

import threading
from string import ascii_uppercase

from pathviz.app.request import Branch
from pathviz.errors import InputError
from pathviz.render.panes import SecondFuture
from pathviz.sources import unsaved
from pathviz.sources.comparison import Comparison
from pathviz.sources.game.source import GameSource
from pathviz.sources.playhead import playhead_for

MOST, _RUNS_KEPT = 12, 3
_AGAIN = "started again"


class Branches:
    def __init__(self, first: Branch, kernels: threading.Event) -> None:
        self.all, self.shown, self.playhead = [first], first, playhead_for(first.source)
        self.other: Branch | None = None
        self.second: SecondFuture | None = None  # the other, as it is drawn
        self.comparison: Comparison | None = None
        self.is_side_by_side = False
        self.retired: list[Branch] = []  # to be closed when nothing reads them
        self._kernels = kernels

    @property
    def pair(self) -> list[Branch]:
        """The shown and the other, in the order of the list, which is that of the comparison."""
        return [future for future in self.all if future in (self.shown, self.other)]

    @property
    def is_replaceable(self) -> bool:
        """Among several futures, the one that is shown outlasts a restart, unless it is only a restart itself."""
        recording = self.shown.source.recording
        return len(self.all) == 1 or (self.shown.title == _AGAIN and not (recording and recording.interventions))

    def check_room(self) -> None:
        if len(self.all) >= MOST:
            raise InputError(f"{MOST} futures are open, which is the limit. Close one in the Futures panel.")

    def add(self, future: Branch) -> None:
        future.letter = next(letter for letter in ascii_uppercase if all(one.letter != letter for one in self.all))
        self.all.append(future)

    def start_over(self, future: Branch, is_playing: bool, is_alone: bool) -> None:
        """It takes the place of all, or of the one that is shown if nothing would be lost."""
        gone, other = self.all[:] if is_alone else [self.shown] * self.is_replaceable, None if is_alone else self.other
        self.retired, self.all = self.retired + gone, [one for one in self.all if one not in gone]
        future.title = _AGAIN if self.all else future.title
        self.add(future)
        self.shown, self.playhead = future, playhead_for(future.source, self.playhead.speed, is_playing)
        self.compare_with(other)

    def follow(self, future: Branch) -> None:
        """A game's new run is shown, or a room's. The last few are kept, to compare it with."""
        kept = [one for one in self.all if isinstance(one.source, GameSource) or one.source.recording is not None]
        spare = [one for one in kept if type(one.source) is type(future.source)][:-_RUNS_KEPT]
        kept = [one for one in kept if one not in spare][1 - MOST :]
        self.retired, self.all = self.retired + [one for one in self.all if one not in kept], kept
        self.add(future)
        self.shown, self.playhead = future, playhead_for(future.source)
        self.compare_with(None)

    def show(self, future: Branch, other: Branch | None) -> None:
        if future is not self.shown:
            self.shown, self.playhead = future, self.playhead.moved_to(future.source)
        self.compare_with(other)

    def compare_with(self, other: Branch | None) -> None:
        self.other, self.playhead.other = other, other.source if other else None
        self.second = SecondFuture(self.shown.source.timeline, other.source.timeline) if other else None
        sources = tuple(future.source for future in self.pair)
        if self.comparison is not None and self.comparison.sources != sources:
            self.comparison.stop()
            self.comparison = None
        if self.comparison is None and other is not None:
            self.comparison = Comparison(sources[0], sources[1], self._kernels)

    def retire(self, future: Branch) -> None:
        """Not the one that is shown."""
        self.all.remove(future)
        self.retired.append(future)
        if future is self.other:
            self.compare_with(None)

    def close_one(self) -> str:
        """Of the retired. Returns what the user should be told."""
        self.retired[-1].study.stop()
        source = self.retired.pop().source
        is_kept = source.archive is not None and bool({*source.bookmarks} - {*source.saved_bookmarks})
        if isinstance(source, GameSource) and source.file is None:
            is_kept = False  # it is among the unsaved runs already
        try:
            if is_kept and source.archive is not None:
                source.flush()
                unsaved.keep(source.archive)
        finally:
            source.close()
        return f"{source.name} has bookmarks that were not saved, so it is kept among the unsaved runs." * is_kept
