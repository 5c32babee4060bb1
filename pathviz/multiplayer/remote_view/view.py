"""The remote view of a run: what one client would see if the host sent it state. It runs on the game's time.

When the server is lost, the peer with the lowest id takes over from the state that it had been sent. That peer gets a
simulation of its own, so the real run continues unchanged beside it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from pathviz.draw.batches import Batch
from pathviz.draw.colors import RED, WHITE, rgba
from pathviz.draw.primitives import Draw, batches_of
from pathviz.multiplayer.lab.match import CommandIssued, CommandRefused, Match, MatchEvent
from pathviz.multiplayer.lab.replica import ExecutedOrder
from pathviz.multiplayer.remote_view.ghosts import Ghosts, Prediction
from pathviz.multiplayer.remote_view.priorities import PriorityReplicator
from pathviz.multiplayer.remote_view.replicator import ClientConnection, Replicator, ServerState, padded
from pathviz.multiplayer.remote_view.snapshots import SnapshotReplicator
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
_JUMP, _JUMPS_SHOWN = 0.02, 5  # the shortest jump in tiles, and the seconds for which jumps are drawn
_LAYER = "its screen, and jumps in red"


class _ViewClient:
    def __init__(self, peer: int, remote: Remote, seed: str, now: float) -> None:
        self.peer, self.ghosts, self.stamps = peer, Ghosts(), np.zeros(0)
        self.connect(remote, seed, now)

    def connect(self, remote: Remote, seed: str, now: float) -> None:
        kind = PriorityReplicator if remote.method is RemoteMethod.PRIORITIES else SnapshotReplicator
        self.replicator: Replicator = kind(ClientConnection(f"{seed} {self.peer}", now), remote)


class RemoteView:
    def __init__(self, run: Run, match: Match, remote: Remote) -> None:
        self._run, self._match, self._remote, self._server = run, match, remote, 1
        self._client = _ViewClient(remote.client, remote, self._seed, 0)
        self._successor: _ViewClient | None = None  # the next server, unless that is the client itself
        self._takeover: Run | None = None  # the run of a server that took over
        self._positions, self._speeds, self._players = np.zeros((0, 2)), np.zeros(0), np.zeros(0, np.int64)
        self._last_order, self._ticks = 0, -1
        self._jumps: tuple[float, Sequence[Batch]] = (0, ())

    @property
    def _seed(self) -> str:
        return f"{self._match.scenario.seed} {self._server}"

    def observe(self, events: Iterable[MatchEvent]) -> list[PeerChanged]:
        changes, ghosts = [], self._client.ghosts
        for one in events:
            match one:
                case CommandIssued(self._client.peer, serial, command) if self._remote.prediction:
                    ghosts.predictions += self._predicted(serial, command.action)
                case CommandRefused(self._client.peer, serial):
                    ghosts.reconcile(serial.__eq__)
                case PeerChanged(peer, "host") if int(peer) != self._server:
                    changes.append(self._hand_over(int(peer)))
        return changes

    def apply_orders(self, orders: Sequence[ExecutedOrder]) -> None:
        self._last_order = max([self._last_order, *(one.serial for one in orders if one.author == self._client.peer)])
        if self._takeover is not None:
            self._takeover.apply(order.command for order in orders)

    def annotated(self, frame: Frame) -> Frame:
        """Returns the frame with the client's view added: columns for the overlays, plotted values and drawings."""
        if self._run.sim.tick > self._ticks:
            self._ticks = self._run.sim.tick
            self._tick(frame if self._takeover is None else self._takeover.advance())
        replicator, ids, count = self._client.replicator, frame.units["id"], len(self._run.timeline.roster)
        seen = padded(self._client.ghosts.positions, count, np.nan)
        columns = {
            "seen_x": seen[:, 0],
            "seen_y": seen[:, 1],
            "staleness": frame.time - self._client.stamps,
            **replicator.columns(),
        }
        values = {name: padded(column, count, np.nan)[ids].round(3) for name, column in columns.items()}
        figures = {"kB/s": replicator.connection.bandwidth / 1000, **replicator.figures()}
        draw = Draw()
        draw.rectangle(view := self._view_of(self._client.peer), rgba(WHITE, 0.5), width=1, layer=_LAYER)
        draw.text(view[:2], f"peer {self._client.peer}'s screen", size=12, anchor=(0, 0), offset=(4, 2), layer=_LAYER)
        drawings = (*frame.drawings, *batches_of(draw), *(self._jumps[1] if frame.time < self._jumps[0] else ()))
        readings = tuple(GameValue(frame.time, name, value, False) for name, value in figures.items())
        return replace(frame, values=values, readings=readings, drawings=drawings)

    def _tick(self, frame: Frame) -> None:
        roster, rate = self._run.timeline.roster, self._run.scenario.tick_rate
        if len(roster) > len(self._speeds):
            self._speeds = np.array([info.speed for info in roster], np.float64)
            self._players = np.array([int(info.player) for info in roster])
        before, self._positions = padded(self._positions, len(roster), np.nan), np.full((len(roster), 2), np.nan)
        rows = frame.units[frame.units["id"] < len(roster)]
        self._positions[rows["id"]] = np.column_stack([rows["x"], rows["y"]])
        self._speeds[rows["id"]] = np.fmax(rows["speed"], self._speeds[rows["id"]])
        velocities = np.nan_to_num(self._positions - before) * rate
        bumps = frame.events[frame.events["kind"] == EventKind.BUMP]
        self._successor = self._next_successor(frame.time)
        for client in filter(None, (self._client, self._successor)):
            x, y, width, height = view = self._view_of(client.peer)
            is_seen = (bumps["x"] >= x) & (bumps["x"] <= x + width) & (bumps["y"] >= y) & (bumps["y"] <= y + height)
            state = ServerState(frame.time, self._positions, velocities, view, int(is_seen.sum()), self._last_order)
            self._serve(client, state, 1 / rate)

    def _next_successor(self, now: float) -> _ViewClient | None:
        members = self._match.peers[self._server].session.membership.members - {self._server}
        if (peer := min(members, default=self._client.peer)) == self._client.peer:
            return None
        if self._successor and self._successor.peer == peer:
            return self._successor
        return _ViewClient(peer, self._remote, self._seed, now)

    def _serve(self, client: _ViewClient, state: ServerState, seconds: float) -> None:
        replicator, ghosts, is_server = client.replicator, client.ghosts, client.peer == self._server
        down, up = self._link(self._server, client.peer), self._link(client.peer, self._server)
        replicator.connection.configure(down, up, self._match.simulator.conditions.switches)
        targets, velocities = replicator.step(state)
        client.stamps = np.fmax(padded(client.stamps, len(targets), np.nan), replicator.stamps)
        if is_server:
            ghosts.positions, ghosts.predictions = state.positions, []
            client.stamps = np.full(len(targets), state.time)
            return
        ghosts.reconcile(replicator.last_order.__ge__)
        is_new = np.isnan(replicator.stamps)  # not yet sent by a new server, so the ghost stays where it is
        targets[is_new] = padded(ghosts.positions, len(targets), np.nan)[is_new]
        moved = ghosts.follow(targets, velocities, self._speeds * replicator.top_speed, seconds)
        ghosts.predict(moved, self._speeds, seconds, self._is_open)

    def _link(self, sender: int, receiver: int) -> LinkSettings:
        return LinkSettings(delay=0) if sender == receiver else self._match.simulator.links[sender, receiver].settings

    def _view_of(self, peer: int) -> tuple[float, float, float, float]:
        if self._remote.view is not None and peer == self._remote.client:
            return self._remote.view
        is_there, ground = ~np.isnan(self._positions[:, 0]), self._run.sim.ground
        own = self._positions[is_there & (self._players == peer)]
        whole = np.array([ground.width, ground.height], np.float64)
        size = np.minimum(_SCREEN, whole)
        corner = np.clip((own.mean(axis=0) if len(own) else whole / 2) - size / 2, 0, whole - size)
        return Rect(*corner.tolist(), *size.tolist())

    def _is_open(self, ids: Array, positions: Floats) -> Array:
        ground, units = self._run.sim.ground, self._run.sim.world.units
        x, y = np.clip(positions, 0, (ground.width - 1, ground.height - 1)).astype(int).T
        return np.asarray(ground.blocked[y, x] & units["walls"][ids] == 0)

    def _predicted(self, serial: int, action: commands.Action) -> list[Prediction]:
        match action:
            case commands.GiveOrder(whom, commands.Move() | commands.Stop() | commands.Hold() as task, members):
                roster = self._run.timeline.roster
                ids = [*whom] if isinstance(whom, tuple) else [i for i, one in enumerate(roster) if one.group == whom]
                ids = [ids[member] for member in members if member < len(ids)] if members else ids
                return [Prediction(serial, np.array(ids, np.int64), getattr(task, "to", None))]
        return []

    def _hand_over(self, peer: int) -> PeerChanged:
        successor = self._successor if self._successor and self._successor.peer == peer else self._client
        old = self._takeover or self._run
        takeover = Run(old.scenario, start=take_snapshot(old.sim), forgets=True)
        takeover.plugin_hooks = takeover.sim.plugin_hooks = None
        before = takeover.timeline.last
        displace(takeover.sim, padded(successor.ghosts.positions, len(takeover.sim.world.units), np.nan))
        takeover.apply(())
        start, end = before.positions, takeover.timeline.last.positions
        lengths, draw = np.hypot(*(end - start).T), Draw()
        draw.arrow(start[lengths > _JUMP], end[lengths > _JUMP], RED, width=2, head=6, layer=_LAYER)
        self._jumps = before.time + _JUMPS_SHOWN, batches_of(draw)
        self._takeover, self._server, self._successor = takeover, peer, None
        self._positions[before.units["id"]] = end
        self._client.connect(self._remote, self._seed, before.time)
        jumped = f"{np.count_nonzero(lengths > _JUMP):,} of {len(lengths):,} units jumped"
        why = f"{jumped}, by up to {lengths.max(initial=0):.2f} tiles"
        return PeerChanged(str(peer), "serves from the state that it had been sent", why)
