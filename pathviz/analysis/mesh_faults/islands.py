"""Finds the parts of a mesh that units cannot reach from its largest part, and which other faults cut them off."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pathviz.analysis.mesh_faults.faults import Faults, Grouped, MeshCheck, from_zero, greatest_of_each
from pathviz.records import NONE, Ints
from pathviz.world.graphs import components


class MeshIslands:
    def __init__(self, check: MeshCheck) -> None:
        self._check, self._of_cell = check, check.mesh.islands
        self._of_polygon = np.full(len(check.mesh.polygons), NONE)
        self._of_polygon[check.mesh.cells.cells["polygon"]] = self._of_cell
        self._areas = np.bincount(self._of_cell, check.cell_areas)
        self._sizes = np.bincount(self._of_polygon[self._of_polygon != NONE], minlength=len(self._areas))

    def cut_off_by(self, causes: Sequence[Faults]) -> list[Ints]:
        """Returns how many polygons each fault cuts off: its own islands, and those that other faults hang on them."""
        touched = [self._touched_by(faults) for faults in causes]
        depths, sizes = self._depths_and_sizes(np.concatenate([np.column_stack(one[1:]) for one in touched]))
        counts = []
        for faults, (numbers, islands, _) in zip(causes, touched, strict=True):
            nearest = np.full(len(faults.places), len(depths))
            np.minimum.at(nearest, numbers, depths[islands])
            is_beyond = depths[islands] > nearest[numbers]
            counts.append(np.bincount(numbers[is_beyond], sizes[islands[is_beyond]], len(nearest)).astype(np.int64))
        return counts

    def _depths_and_sizes(self, joins: Ints) -> tuple[Ints, Ints]:
        """Returns how many joins each island is from the largest of its group, and the polygons at or beyond it."""
        neighbours = defaultdict[int, list[int]](list)
        for one, other in np.unique(np.vstack([joins, joins[:, ::-1]]), axis=0).tolist():
            neighbours[one].append(other)
        depths, sizes, steps = np.full(len(self._areas), NONE), self._sizes.copy(), []
        for root in sorted(neighbours, key=lambda island: -self._areas[island]):
            queue = [root] if depths[root] == NONE else []
            depths[queue] = 0
            for island in queue:
                for other in neighbours[island]:
                    if depths[other] == NONE:
                        depths[other] = depths[island] + 1
                        queue.append(other)
                        steps.append((island, other))
        for island, other in reversed(steps):
            sizes[island] += sizes[other]
        return depths, sizes

    def unexplained_by(self, causes: Sequence[Faults]) -> Faults:
        """Returns the islands that there would still be if these faults were mended."""
        check, cells = self._check, self._check.mesh.cells
        joins = np.concatenate([np.column_stack(self._touched_by(faults)[1:]) for faults in causes])
        islands = from_zero(components(len(self._areas), joins)[self._of_cell])
        areas, walls = np.bincount(islands, check.cell_areas).astype(float), cells.walls
        polygons = Grouped.distinct(islands, cells.cells["polygon"])

        def text(island: int) -> str:
            share = np.format_float_positional(100 * areas[island] / areas.sum(), 2, fractional=False, trim="-")
            verb = "is" if len(polygons[island]) == 1 else "are"
            return f"{{}} {verb} an island with {share}% of the mesh's area, so units can neither get there nor leave"

        places = cells.centres[greatest_of_each(islands, check.cell_areas)]
        shores = Grouped(islands[cells.edges["cell"][walls]], np.stack(cells.segments(walls), axis=1))
        is_main = np.arange(len(areas)) == np.argsort(-areas, kind="stable")[:1]
        return Faults("island", "", text, places, areas, polygons, shores, ~is_main)

    def _touched_by(self, faults: Faults) -> tuple[Ints, Ints, Ints]:
        """Returns pairs of a fault and an island that it touches, and for each pair the fault's largest island."""
        numbers, islands = faults.polygons.faults, self._of_polygon[faults.polygons.values]
        is_wanted = (islands != NONE) & np.isin(numbers, faults.numbers)
        pairs = Grouped.distinct(numbers[is_wanted], islands[is_wanted])
        groups = from_zero(pairs.faults)
        return pairs.faults, pairs.values, pairs.values[greatest_of_each(groups, self._areas[pairs.values])][groups]
