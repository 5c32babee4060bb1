"""A room's run as a source, and a playhead that everyone shares."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from pathviz.multiplayer.rooms import orders
from pathviz.multiplayer.rooms.messages import FASTEST
from pathviz.multiplayer.rooms.room import Room
from pathviz.scenario.commands import Action
from pathviz.scenario.tuning import Tuning
from pathviz.sources.controllable import CommandReply, CommandSender
from pathviz.sources.playhead import Playhead, playhead_for
from pathviz.sources.run import Run
from pathviz.sources.source import Source, recorded_source

if TYPE_CHECKING:
    from pathviz.multiplayer.rooms.quic.participant import Participant

_LONGEST_LAG = 0.15  # seconds by which the picture may trail the room, so that it moves evenly


class RoomSource(Source):
    """A room's run. When the room forks, or the user leaves it, this becomes an ordinary recording."""

    def __init__(self, visit: "Participant", room: Room, run: Run) -> None:
        assert run.recorder is not None
        super().__init__(**vars(recorded_source(run.recorder.recording)))
        self.visit, self.room, self.run = visit, room, run
        self.is_alone = False  # the user has left the shared position

    @property
    def is_over(self) -> bool:
        return not (self.visit.is_in and self.visit.room is self.room and self.room.game.run is self.run)

    @property
    def is_shared(self) -> bool:
        """True if what the user does is done for everyone."""
        return not self.is_over and not self.is_alone

    @property
    def is_editable(self) -> bool:
        return False

    def give(self, actions: Sequence[Action], sender: CommandSender) -> CommandReply:
        if not self.is_shared:
            return super().give(actions, sender)
        self.send(orders.Do.of(tuple(actions)))
        return CommandReply()

    def tuning_for(self, sender: CommandSender) -> Tuning:
        on_their_way = [action for one in self.room.pending if isinstance(one, orders.Do) for action in one.actions()]
        return super().tuning_for(sender).after(*on_their_way)

    def send(self, order: orders.RoomOrder) -> None:
        self.room.outbox.append(order)

    def flush(self) -> None:
        if not self.is_over:
            self.visit.flush()


class RoomPlayhead(Playhead):
    """A playhead whose moves are sent to the room as orders.

    Playing backwards or looping leaves the shared position.
    """

    source: RoomSource

    def __init__(self, source: RoomSource, speed: float = 1, is_playing: bool = True) -> None:
        super().__init__(source, speed, is_playing and not source.is_shared)

    def update(self, seconds: float) -> None:
        source = self.source
        source.is_alone |= self.loop is not None
        if not source.is_shared:
            super().update(seconds)
            return
        standing, pending, rate = source.room.game.state, source.room.pending, source.run.scenario.tick_rate
        sought = [one.tick for one in pending if isinstance(one, orders.Seek)]
        wishes = [
            isinstance(one, orders.Play) for one in pending if isinstance(one, orders.Play | orders.Pause | orders.Seek)
        ]
        self.is_playing, self.is_backwards = (wishes or [standing.is_playing])[-1], False
        self.speed = next((one.speed for one in pending[::-1] if isinstance(one, orders.SetSpeed)), standing.speed)
        if sought or not standing.is_playing:
            time = (sought[-1] if sought else math.ceil(standing.position)) / rate
        else:
            shared = standing.position / rate
            time = min(max(self.time + seconds * standing.speed, shared - _LONGEST_LAG * standing.speed), shared)
        self.time = self._wanted = min(time, source.timeline.end)
        self._advance_other(seconds)

    def _give(self, order: orders.RoomOrder) -> bool:
        if is_shared := self.source.is_shared:
            self.source.send(order)
        return is_shared

    def play(self, backwards: bool = False) -> None:
        self.source.is_alone |= backwards
        if not self._give(orders.Play()):
            super().play(backwards)

    def pause(self) -> None:
        if self.is_playing and not self._give(orders.Pause()):
            super().pause()

    def set_speed(self, speed: float) -> None:
        if not self._give(orders.SetSpeed(min(float(speed), FASTEST))):
            super().set_speed(speed)

    def step(self, frames: int) -> None:
        if not self._give(orders.StepTicks(frames)):
            super().step(frames)

    def seek(self, time: float) -> None:
        timeline = self.source.timeline
        tick = timeline.tick_at(timeline.at(time).time)
        if self.is_playing or tick != timeline.tick_at(self.time):
            self._give(orders.Seek(float(tick)))
        super().seek(time)

    def moved_to(self, source: Source) -> Playhead:
        """Leaves the shared position, and goes on in another source."""
        self.source.is_alone = True
        return super().moved_to(source)


playhead_for.register(RoomSource, RoomPlayhead)
