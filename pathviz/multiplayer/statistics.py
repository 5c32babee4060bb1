"""Summarises a timeline's network events: the latency matrix, the hitches, and the series that are plotted."""

from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from pathviz.records import Floats
from pathviz.timeline.frames import Frame
from pathviz.timeline.network import NetworkEvent, PacketSent, PeerChanged, Pinged, Stalled, TurnBegun
from pathviz.timeline.timeline import Timeline

GOOD_PING, FAIR_PING = 200, 400  # ms
MOST_PEERS = 16  # the most that the panels show
TURN_LENGTH, DELAY, BANDWIDTH = "turn length", "command delay", "bandwidth"
MEAN_ERROR, WORST_ERROR = "mean error", "worst error"
_MOST_KEPT, _MOST_MARKED = 100_000, 300  # hitches
_BEFORE, _AFTER, _MOST_FRAMES = 4, 1, 2000  # seconds of the timeline in which a turn's packets are looked for
_USUAL_TURN = 0.15  # seconds
_CLOCK = "clock"


class PingGrade(StrEnum):
    GREY = "no answer"
    GREEN = f"under {GOOD_PING} ms"
    YELLOW = f"up to {FAIR_PING} ms"
    RED = f"over {FAIR_PING} ms"


def grade_of(ms: float | None) -> PingGrade:
    if ms is None:
        return PingGrade.GREY
    return PingGrade.GREEN if ms < GOOD_PING else PingGrade.YELLOW if ms <= FAIR_PING else PingGrade.RED


class Hitch(NamedTuple):
    time: float
    stall: Stalled


class Series(NamedTuple):
    times: Floats
    values: Floats


@dataclass(frozen=True, eq=False)
class NetworkTable:
    peers: list[str]
    pings: dict[tuple[str, str], list[tuple[float, Pinged]]]
    hitches: list[Hitch]
    changes: list[tuple[float, PeerChanged]]
    series: dict[tuple[str, str], Series]  # by name and peer; those of the remote view have no peer

    @property
    def is_empty(self) -> bool:
        return not self.peers and not self.series

    def cell(self, sender: str, to: str, time: float) -> Pinged | None:
        """Returns the latest ping at a time. Before the first ping, returns that one, which the lobby measured."""
        pings = self.pings.get((sender, to), [])
        count = bisect_right(pings, time + 1e-9, key=lambda ping: ping[0])
        count = count or bisect_right(pings, pings[0][0] if pings else 0, key=lambda ping: ping[0])
        return pings[count - 1][1] if count else None

    def worst_ping(self, peer: str, time: float) -> float | None:
        """Returns the longest answered ping to or from a peer, in ms."""
        cells = (self.cell(*ends, time) for other in self.peers for ends in ((peer, other), (other, peer)))
        return max((cell.ms for cell in cells if cell and cell.ms is not None), default=None)

    def clock_at(self, time: float) -> float:
        """Returns the seconds of wall-clock time since the game began, to within a turn."""
        clocks = [series for (name, _), series in self.series.items() if name == _CLOCK]
        reached = (one.values[: np.searchsorted(one.times, time, "right")] for one in clocks)
        return max((float(values[-1] - values[0]) for values in reached if len(values)), default=0)

    def host_at(self, time: float) -> str | None:
        return next((one.peer for at, one in reversed(self.changes) if one.status == "host" and at <= time + 0.1), None)

    @cached_property
    def worst_hitches(self) -> list[Hitch]:
        """The longest hitches, in order of rising length."""
        return sorted(self.hitches, key=lambda hitch: hitch.stall.ms)[-_MOST_MARKED:]

    @cached_property
    def stalled(self) -> dict[str, float]:
        """The total seconds that each peer stalled."""
        seconds = dict.fromkeys(self.peers, 0.0)
        for _, stall in self.hitches:
            seconds[stall.peer] = seconds.get(stall.peer, 0) + stall.ms / 1000
        return seconds

    @cached_property
    def blames(self) -> list[tuple[str, int, float]]:
        """The description, count and total seconds of each cause of stalls, costliest first."""
        counts, seconds = Counter[str](), defaultdict[str, float](float)
        for _, stall in self.hitches:
            counts[stall.blame] += 1
            seconds[stall.blame] += stall.ms / 1000
        return sorted(((blame, count, seconds[blame]) for blame, count in counts.items()), key=lambda row: -row[2])


class NetworkLog:
    """Collects the network events of each frame passed to `observe`, and makes a `NetworkTable` of them."""

    def __init__(self) -> None:
        self._peers: dict[str, None] = {}
        self._pings = defaultdict[tuple[str, str], list[tuple[float, Pinged]]](list)
        self._hitches, self._changes = list[Hitch](), list[tuple[float, PeerChanged]]()
        self._series: dict[tuple[str, str], array[float]] = defaultdict(lambda: array("d"))
        self._last_turns: dict[str, TurnBegun] = {}

    def observe(self, frame: Frame) -> None:
        for event in frame.network:
            self._add_event(frame.time, event)
        if "seen_x" in frame.values and "seen_y" in frame.values:
            self._observe_remote(frame)

    def result(self, is_over: bool = True) -> NetworkTable:
        peers = sorted(self._peers, key=lambda peer: (len(peer), peer) if peer.isdecimal() else (200, peer))
        series = {key: Series(*np.array(pairs).reshape(-1, 2).T) for key, pairs in self._series.items()}
        pings = {ends: pings[:] for ends, pings in self._pings.items()}
        return NetworkTable(peers, pings, self._hitches[:], self._changes[:], series)

    def _add_peers(self, *peers: str) -> bool:
        """Adds the peers while there is room, and returns True if all of them are in the table."""
        for peer in peers:
            if len(self._peers) < MOST_PEERS:
                self._peers.setdefault(peer)
        return all(peer in self._peers for peer in peers)

    def _add_event(self, time: float, event: NetworkEvent) -> None:
        match event:
            case Pinged(sender, to) if self._add_peers(sender, to):
                self._pings[sender, to].append((time, event))
            case Stalled(peer) if len(self._hitches) < _MOST_KEPT:
                self._add_peers(peer)
                self._hitches.append(Hitch(time, event))
            case PeerChanged(peer) if len(self._changes) < _MOST_KEPT:
                self._add_peers(peer)
                self._changes.append((time, event))
            case TurnBegun(peer) if self._add_peers(peer):
                self._add_turn(time, event)

    def _add_turn(self, time: float, turn: TurnBegun) -> None:
        before, self._last_turns[turn.peer] = self._last_turns.get(turn.peer, turn), turn
        has_clocks = turn.clock is not None and before.clock is not None and turn.clock > before.clock
        seconds = (turn.clock or 0) - (before.clock or 0) if has_clocks else before.ms / 1000
        rate = None if turn.bytes is None or not seconds else turn.bytes / 1000 / seconds
        for name, value in ((TURN_LENGTH, turn.ms), (DELAY, turn.delay_ms), (BANDWIDTH, rate), (_CLOCK, turn.clock)):
            if value is not None:
                self._series[name, turn.peer].extend((time, value))

    def _observe_remote(self, frame: Frame) -> None:
        errors = errors_of(frame)
        errors = errors[~np.isnan(errors)]
        figures = {MEAN_ERROR: errors.mean(), WORST_ERROR: errors.max()} if len(errors) else {}
        figures |= {one.name: one.value for one in frame.readings[:8] if not isinstance(one.value, str)}
        for name, value in figures.items():
            self._series[name, ""].extend((frame.time, value))


def errors_of(frame: Frame) -> Floats:
    """Returns each unit's distance in tiles from where the remote client sees it, or NaN for an unseen unit."""
    return np.asarray(np.hypot(frame.values["seen_x"] - frame.units["x"], frame.values["seen_y"] - frame.units["y"]))


class TurnPackets(NamedTuple):
    """The packets and stalls that led up to one peer's turn. All times are on the wall clock."""

    peer: str
    turn: int | None
    start: float
    end: float
    packets: list[PacketSent]  # that the turn depended on, or might have
    marks: list[TurnBegun | Stalled]


def turn_packets_of(timeline: Timeline, time: float, peer: str | None, stall: Stalled | None) -> TurnPackets | None:
    """Returns the packets around a stall, or else around the peer's latest turn. None if events have no clock."""
    frames = list(islice(timeline.between(time - _BEFORE, time + _AFTER), _MOST_FRAMES))
    events = [(frame.time, one) for frame in frames for one in frame.network if getattr(one, "clock", None) is not None]
    marks = [one for _, one in events if isinstance(one, TurnBegun | Stalled)]
    turns = [one for at, one in events if isinstance(one, TurnBegun) and at <= time and peer in (None, one.peer)]
    if (subject := stall or (turns[-1] if turns else None)) is None or subject.clock is None:
        return None
    length = turns[-1].ms / 1000 if turns else _USUAL_TURN
    start = subject.clock - (stall.ms / 1000 if stall else 0) - 1.6 * max(length, _USUAL_TURN)
    end = subject.clock + 0.2 * (subject.clock - start)
    packets = [one for _, one in events if isinstance(one, PacketSent) and one.clock < end]
    packets = [one for one in packets if (one.arrived or one.clock) > start]
    involved = {subject.peer, stall.culprit if stall else None}
    packets = [one for one in packets if {one.sender, one.to} & involved]
    packets.sort(key=lambda one: one.turn not in (None, subject.turn))
    return TurnPackets(subject.peer, subject.turn, start, end, packets, marks)
