"""Writes changed tile costs in the form that a scenario file already has for them."""

from typing import Any

import numpy as np

from pathviz.formats.rows import DIGITS, format_rows
from pathviz.formats.scenario.reader import read_costs
from pathviz.formats.scenario.rectangles import changed_areas
from pathviz.formats.yaml.values import Value
from pathviz.records import Bytes
from pathviz.world.ground import USUAL_COST, Ground


def costs_of(ground: Ground) -> Bytes:
    terrain = ground.terrain
    return np.full_like(terrain.tiles, USUAL_COST) if terrain.costs is None else terrain.costs


def respelled_costs(value: Value | None, spelling: Any, old: Ground, new: Ground) -> Any:
    """Returns the new value of `costs`. A list of areas gets more areas, and rows change only where they must.

    `value` and `spelling` are the key's old value, as the reader and the YAML editor have it. A scenario that has no
    such key gets a list of areas, unless that would have to repeat the costs of its linked map.
    """
    wanted, given = costs_of(new), value if spelling else None
    before = costs_of(old) if given is None else read_costs(given, old)
    if _are_areas(spelling) or (given is None and old.terrain.costs is None):
        return [*(spelling or ()), *({"cost": n, "tiles": list(rect)} for rect, n in changed_areas(before, wanted))]
    rows = [row.replace(str(USUAL_COST), ".") for row in format_rows(wanted, DIGITS)]
    if given is not None:
        lines = (
            [one.text("a row") for one in given.content] if isinstance(given.content, list) else [given.text("rows")]
        )
        letters = np.array([list(row) for line in lines for row in line.split()])
        rows = ["".join(row) for row in np.where(before == wanted, letters, [*map(list, rows)]).tolist()]
    return rows if isinstance(spelling, list) else "".join(f"{row}\n" for row in rows)


def _are_areas(spelling: Any) -> bool:
    return isinstance(spelling, list) and any(isinstance(one, dict) for one in spelling)
