"""What kernels need to know of the ground for the units that are on it. It is derived, and made again when either
changes."""

import numpy as np

from pathviz.records import NONE
from pathviz.search.passages import label_passages, passing_width
from pathviz.sim.state import Lock, Passages, Slopes, World
from pathviz.world.fixed import to_fixed
from pathviz.world.ground import Domain, Ground, Terrain

NO_PASSAGES = Passages(np.zeros((0, 1, 1), np.int32), Lock.table())


def slopes_of(terrain: Terrain) -> Slopes:
    if terrain.levels is None or terrain.is_flat:
        return Slopes(np.zeros((1, 1), np.uint8), 0)
    return Slopes(terrain.levels, to_fixed(terrain.height_step))


class Surveyor:
    """Keeps a layer of passages for each kind of unit, until the ground changes."""

    def __init__(self) -> None:
        self._ground: Ground | None = None
        self._layers: dict[tuple[int, int], int] = {}
        self._passages = NO_PASSAGES

    def survey(self, world: World, ground: Ground, first_unit: int = 0) -> World:
        """Tells the units from this one on what stops them, and where they find it narrow."""
        if ground is not self._ground:
            self._ground, self._layers, self._passages, first_unit = ground, {}, NO_PASSAGES, 0
        units = world.units[first_unit:]
        kinds = np.column_stack([units["domain"], units["team"], units["full_radius"]])
        for kind in np.unique(kinds, axis=0):
            domain, team, radius = kind.tolist()
            members, walls = (kinds == kind).all(axis=1), ground.walls_for(Domain(domain), str(team))
            units["walls"][members], units["passages"][members] = (
                walls,
                self._layer(ground, walls, passing_width(radius)),
            )
        return world._replace(obstructions=world.obstructions._replace(blocked=ground.blocked), passages=self._passages)

    def _layer(self, ground: Ground, walls: int, width: int) -> int:
        if width > 1 and (walls, width) not in self._layers:
            labels, known = label_passages(ground.open_to(walls), width), self._passages
            self._layers[walls, width] = len(known.labels) if labels.any() else NONE
            if labels.any():
                labels[labels > 0] += len(known.locks) - 1
                layers = np.concatenate([known.labels.reshape(-1, *labels.shape), labels[None]])
                self._passages = Passages(layers, Lock.table(labels.max() + 1))
        return self._layers.get((walls, width), NONE)
