"""Gives heights to the units of a trace that logs none, by following each one over the navmesh."""

import numpy as np

from pathviz.records import NONE, Table, extended
from pathviz.timeline.frames import UnitRow
from pathviz.world.mesh.navmesh import Navmesh, nowhere


class FloorTracker:
    """Remembers where each unit is on the mesh, so that one under a bridge stays there and one on it stays on it."""

    def __init__(self) -> None:
        self._mesh: Navmesh | None = None
        self._places, self._is_known = nowhere(0), np.zeros(0, bool)

    def fill_in_heights(self, mesh: Navmesh, rows: Table[UnitRow]) -> None:
        """Sets the rows' heights. A new unit starts on the floor nearest to its row's height, or else the lowest."""
        if mesh.is_flat or not len(rows):
            return
        if (more := int(rows[-1].id) + 1 - len(self._places)) > 0:
            more += len(self._places)
            self._places, self._is_known = extended(self._places, more), np.pad(self._is_known, (0, more))
        if mesh is not self._mesh:
            self._mesh, self._places["cell"] = mesh, NONE
        earlier, is_known = self._places[rows["id"]], self._is_known[rows["id"]]
        earlier["cell"][~is_known] = NONE
        heights = np.where(earlier["cell"] != NONE, np.nan, np.where(is_known, earlier["z"], rows["z"]))
        places = mesh.locate(np.column_stack([rows["x"], rows["y"], heights]), earlier)
        self._places[rows["id"]], self._is_known[rows["id"]], rows["z"] = places, True, places["z"]
