"""Data about the ground that depends on the units: what blocks each unit, and where its passages are."""

from operator import itemgetter

import numpy as np

from pathviz.jit import kernel
from pathviz.records import NONE, Ints
from pathviz.search.passages import LivePassages, passing_width
from pathviz.sim.behaviours.passage_claims import label_at
from pathviz.sim.state import Claim, PassageLock, Passages, Slopes, World
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.fixed import to_fixed
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Terrain

NO_PASSAGES = Passages(np.zeros((0, 1, 1), np.int32), PassageLock.table())


def slopes_of(terrain: Terrain) -> Slopes:
    if terrain.levels is None or terrain.is_flat:
        return Slopes(np.zeros((1, 1), np.uint8), 0)
    return Slopes(terrain.levels, to_fixed(terrain.height_step))


class GroundLayers:
    """A layer of passages for each domain and width of unit. Gates count as open.

    Layers are numbered in sorted order, not in order of appearance, so that a restored run numbers them as before.
    """

    def __init__(self, tiles: BlockedTiles) -> None:
        self.tiles = tiles
        self._layers: dict[tuple[int, int], LivePassages] = {}  # by domain and width
        self._passages, self._next_label = NO_PASSAGES, 1

    def apply_to(self, world: World) -> World:
        """Sets each unit's `walls` and passage layers, and returns the world with the current arrays."""
        units, ground = world.units, self.tiles.ground
        runs = np.empty((len(units), 4), np.int64)
        runs = runs[: _find_runs(world, runs)]
        rows = [(domain, team, radius) for _, domain, team, radius in runs.tolist()]
        kinds = set(rows)
        needed = {(domain, width) for domain, _, radius in kinds if (width := passing_width(radius)) > 1}
        if needed != self._layers.keys():
            self._make_layers(sorted(needed))
        layers = {kind: number for number, (kind, layer) in enumerate(self._layers.items()) if layer.count}
        widest = {domain: radius for domain, _, radius in sorted(kinds, key=itemgetter(2))}
        settings = {}
        for domain, team, radius in kinds:
            own, wide = (layers.get((domain, passing_width(size)), NONE) for size in (radius, widest[domain]))
            settings[domain, team, radius] = (
                ground.walls_for(Domain(domain), str(team)),
                own,
                NONE if wide == own else wide,
            )
        obstructions = world.obstructions._replace(blocked=self.tiles.blocked, blocks=self.tiles.blocks)
        world = world._replace(obstructions=obstructions, passages=self._passages)
        _set_layers(
            world, np.append(runs[:, 0], len(units)), np.array([settings[row] for row in rows], np.int64).reshape(-1, 3)
        )
        return world

    def update(self, changed: Box) -> None:
        """Updates the passages after a change to these tiles."""
        for layer in self._layers.values():
            self._next_label = layer.update(changed, self._next_label)
        if self._next_label > len(self._passages.locks):
            self._passages = self._passages._replace(locks=PassageLock.table(2 * self._next_label))

    def _make_layers(self, kinds: list[tuple[int, int]]) -> None:
        blocked = self.tiles.blocked
        labels = np.zeros((len(kinds), *blocked.shape), np.int32)
        self._layers = {kind: LivePassages(blocked, *kind, labels[i]) for i, kind in enumerate(kinds)}
        self._passages, self._next_label = Passages(labels, PassageLock.table()), 1
        self.update(Box(0, 0, blocked.shape[1] - 1, blocked.shape[0] - 1))


@kernel
def _find_runs(world: World, runs: Ints) -> int:
    """Fills a row for each run of alike units (first id, domain, team, radius), and returns how many."""
    count, last = 0, (NONE, NONE, NONE)
    for i in range(len(world.units)):
        unit = world.units[i]
        if (unit.domain, unit.team, unit.full_radius) != last:
            last = unit.domain, unit.team, unit.full_radius
            runs[count, 0], (runs[count, 1], runs[count, 2], runs[count, 3]) = i, last
            count += 1
    return count


@kernel
def _set_layers(world: World, starts: Ints, settings: Ints) -> None:
    """Gives each run of alike units its row of `settings`: the walls and the two layers."""
    for run in range(len(settings)):
        for i in range(starts[run], starts[run + 1]):
            unit = world.units[i]
            was_own = unit.layer == unit.own_layer
            unit.walls, unit.own_layer, unit.wide_layer = settings[run, 0], settings[run, 1], settings[run, 2]
            unit.layer = unit.own_layer if was_own else unit.wide_layer
            if unit.claim != Claim.NO and (unit.layer == NONE or not label_at(world, unit, unit.passage_tile)):
                unit.claim = Claim.NO  # its passage has gone
