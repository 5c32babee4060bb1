"""The remote view of a run: what one client would see if the host sent it state. It runs on the game's time.

When the server goes, the lowest id carries on from what it had been sent. That is a simulation of its own, so the
truth goes on untouched beside it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pathviz.draw.batches import Batch
from pathviz.draw.colors import RED, WHITE, rgba
from pathviz.draw.primitives import Draw, batches_of
from pathviz.multiplayer.lab.match import Issued, Match, News, Refused
from pathviz.multiplayer.lab.replica import Deed
from pathviz.multiplayer.remote_view.feed import Feed, Line, Truth, grown
from pathviz.multiplayer.remote_view.ghosts import Ghosts, Prediction
from pathviz.multiplayer.remote_view.priorities import PriorityFeed
from pathviz.multiplayer.remote_view.snapshots import SnapshotFeed
from pathviz.records import Array, Floats
from pathviz.scenario import commands
from pathviz.scenario.network.settings import LinkSettings, Remote, RemoteMethod
from pathviz.sim.displacement import displace
from pathviz.sim.snapshot import take_snapshot
from pathviz.sources.run import Run
from pathviz.timeline.frames import EventKind, Frame, GameValue
from pathviz.timeline.network import PeerChanged
from pathviz.world.ground import Rect

_SCREEN = np.array([24, 16])  # tiles
_JUMP, _JUMPS_SHOWN = 0.02, 5  # tiles that count as one, and seconds
_LAYER = "its screen, and jumps in red"


class _Client:
    def __init__(self, peer: int, remote: Remote, seed: str, now: float) -> None:
        self.peer, self.ghosts, self.stamps = peer, Ghosts(), np.zeros(0)
        self.connect(remote, seed, now)

    def connect(self, remote: Remote, seed: str, now: float) -> None:
        kind = PriorityFeed if remote.method is RemoteMethod.PRIORITIES else SnapshotFeed
        self.feed: Feed = kind(Line(f"{seed} {self.peer}", now), remote)


class RemoteView:
    def __init__(self, truth: Run, match: Match, remote: Remote) -> None:
        self._truth, self._match, self._remote, self._server = truth, match, remote, 1
        self._client = _Client(remote.client, remote, self._seed, 0)
        self._heir: _Client | None = None  # if that is another peer
        self._world: Run | None = None  # of a server that took over
        self._places, self._speeds, self._players = np.zeros((0, 2)), np.zeros(0), np.zeros(0, np.int64)
        self._last_order, self._ticks = 0, -1
        self._jumps: tuple[float, Sequence[Batch]] = (0, ())

    @property
    def _seed(self) -> str:
        return f"{self._match.scenario.seed} {self._server}"

    def hear(self, news: Iterable[News]) -> list[PeerChanged]:
        told, ghosts = [], self._client.ghosts
        for one in news:
            match one:
                case Issued(self._client.peer, serial, command) if self._remote.prediction:
                    ghosts.predictions += self._predicted(serial, command.action)
                case Refused(self._client.peer, serial):
                    ghosts.reconcile(serial.__eq__)
                case PeerChanged(peer, "host") if int(peer) != self._server:
                    told.append(self._hand_over(int(peer)))
        return told

    def carry_out(self, deeds: Sequence[Deed]) -> None:
        self._last_order = max([self._last_order, *(one.serial for one in deeds if one.author == self._client.peer)])
        if self._world is not None:
            self._world.apply(deed.command for deed in deeds)

    def dressed(self, frame: Frame) -> Frame:
        """With the columns that the overlays read, and the figures that are plotted."""
        if self._truth.sim.tick > self._ticks:
            self._ticks = self._truth.sim.tick
            self._tick(frame if self._world is None else self._world.advance())
        feed, ids, count = self._client.feed, frame.units["id"], len(self._truth.timeline.roster)
        seen = grown(self._client.ghosts.places, count, np.nan)
        columns = {
            "seen_x": seen[:, 0],
            "seen_y": seen[:, 1],
            "staleness": frame.time - self._client.stamps,
            **feed.columns(),
        }
        values = {name: grown(column, count, np.nan)[ids].round(3) for name, column in columns.items()}
        figures = {"kB/s": feed.line.bandwidth / 1000, **feed.figures()}
        draw = Draw()
        draw.rectangle(view := self._view_of(self._client.peer), rgba(WHITE, 0.5), width=1, layer=_LAYER)
        draw.text(view[:2], f"peer {self._client.peer}'s screen", size=12, anchor=(0, 0), offset=(4, 2), layer=_LAYER)
        drawings = (*frame.drawings, *batches_of(draw), *(self._jumps[1] if frame.time < self._jumps[0] else ()))
        readings = tuple(GameValue(frame.time, name, value, False) for name, value in figures.items())
        return replace(frame, values=values, readings=readings, drawings=drawings)

    def _tick(self, frame: Frame) -> None:
        roster, rate = self._truth.timeline.roster, self._truth.scenario.tick_rate
        if len(roster) > len(self._speeds):
            self._speeds = np.array([info.speed for info in roster], np.float64)
            self._players = np.array([int(info.player) for info in roster])
        before, self._places = grown(self._places, len(roster), np.nan), np.full((len(roster), 2), np.nan)
        rows = frame.units[frame.units["id"] < len(roster)]
        self._places[rows["id"]] = np.column_stack([rows["x"], rows["y"]])
        self._speeds[rows["id"]] = np.fmax(rows["speed"], self._speeds[rows["id"]])
        velocities, bumps = (
            np.nan_to_num(self._places - before) * rate,
            frame.events[frame.events["kind"] == EventKind.BUMP],
        )
        self._heir = self._next_heir(frame.time)
        for client in filter(None, (self._client, self._heir)):
            x, y, width, height = view = self._view_of(client.peer)
            is_seen = (bumps["x"] >= x) & (bumps["x"] <= x + width) & (bumps["y"] >= y) & (bumps["y"] <= y + height)
            truth = Truth(frame.time, self._places, velocities, view, int(is_seen.sum()), self._last_order)
            self._serve(client, truth, 1 / rate)

    def _next_heir(self, now: float) -> _Client | None:
        members = self._match.peers[self._server].session.membership.members - {self._server}
        if (peer := min(members, default=self._client.peer)) == self._client.peer:
            return None
        return self._heir if self._heir and self._heir.peer == peer else _Client(peer, self._remote, self._seed, now)

    def _serve(self, client: _Client, truth: Truth, seconds: float) -> None:
        feed, ghosts, is_server = client.feed, client.ghosts, client.peer == self._server
        feed.line.match(
            self._link(self._server, client.peer),
            self._link(client.peer, self._server),
            self._match.rig.conditions.switches,
        )
        targets, velocities = feed.step(truth)
        client.stamps = np.fmax(grown(client.stamps, len(targets), np.nan), feed.stamps)
        if is_server:
            ghosts.places, ghosts.predictions, client.stamps = truth.places, [], np.full(len(targets), truth.time)
            return
        ghosts.reconcile(feed.last_order.__ge__)
        is_new = np.isnan(feed.stamps)  # to a new server's feed, and so it stays as it was last seen
        targets[is_new] = grown(ghosts.places, len(targets), np.nan)[is_new]
        moved = ghosts.follow(targets, velocities, self._speeds * feed.top_speed, seconds)
        ghosts.predict(moved, self._speeds, seconds, self._is_open)

    def _link(self, sender: int, receiver: int) -> LinkSettings:
        return LinkSettings(delay=0) if sender == receiver else self._match.rig.ways[sender, receiver].link

    def _view_of(self, peer: int) -> tuple[float, float, float, float]:
        if self._remote.view is not None and peer == self._remote.client:
            return self._remote.view
        is_there, ground = ~np.isnan(self._places[:, 0]), self._truth.sim.ground
        own = self._places[is_there & (self._players == peer)]
        whole = np.array([ground.width, ground.height], np.float64)
        size = np.minimum(_SCREEN, whole)
        corner = np.clip((own.mean(axis=0) if len(own) else whole / 2) - size / 2, 0, whole - size)
        return Rect(*corner.tolist(), *size.tolist())

    def _is_open(self, ids: Array, places: Floats) -> Array:
        ground, units = self._truth.sim.ground, self._truth.sim.world.units
        x, y = np.clip(places, 0, (ground.width - 1, ground.height - 1)).astype(int).T
        return np.asarray(ground.blocked[y, x] & units["walls"][ids] == 0)

    def _predicted(self, serial: int, action: commands.Action) -> list[Prediction]:
        match action:
            case commands.GiveOrder(whom, commands.Move() | commands.Stop() | commands.Hold() as task, members):
                roster = self._truth.timeline.roster
                ids = [*whom] if isinstance(whom, tuple) else [i for i, one in enumerate(roster) if one.group == whom]
                ids = [ids[member] for member in members if member < len(ids)] if members else ids
                return [Prediction(serial, np.array(ids, np.int64), getattr(task, "to", None))]
        return []

    def _hand_over(self, peer: int) -> PeerChanged:
        heir, old = self._heir if self._heir and self._heir.peer == peer else self._client, self._world or self._truth
        world = Run(old.scenario, start=take_snapshot(old.sim), forgets=True)
        world.stand_in = world.sim.stand_in = None
        before = world.timeline.last
        displace(world.sim, grown(heir.ghosts.places, len(world.sim.world.units), np.nan))
        world.apply(())
        start, end = before.positions, world.timeline.last.positions
        lengths, draw = np.hypot(*(end - start).T), Draw()
        draw.arrow(start[lengths > _JUMP], end[lengths > _JUMP], RED, width=2, head=6, layer=_LAYER)
        self._jumps = before.time + _JUMPS_SHOWN, batches_of(draw)
        self._world, self._server, self._heir = world, peer, None
        self._places[before.units["id"]] = end
        self._client.connect(self._remote, self._seed, before.time)
        jumped = f"{np.count_nonzero(lengths > _JUMP):,} of {len(lengths):,} units jumped"
        why = f"{jumped}, by up to {lengths.max(initial=0):.2f} tiles"
        return PeerChanged(str(peer), "serves from the state that it had been sent", why)
