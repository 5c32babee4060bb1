"""The buildings of a recording's journal. Each set of them is stored as its changes from the set before."""

from collections.abc import Mapping

from pathviz.formats.recording.documents import Document, read_rect
from pathviz.world.buildings import Buildings, Teams, changed_buildings
from pathviz.world.ground import Rect


def write_changes(
    before: Mapping[str, Rect],
    after: Mapping[str, Rect],
    gates_before: Mapping[str, Teams],
    gates_after: Mapping[str, Teams],
) -> Document:
    names = changed_buildings(before, after, gates_before, gates_after)
    changes = {
        "built": {name: after[name] for name in names if name in after},
        "gates": {name: sorted(gates_after[name]) for name in names if name in gates_after},
        "demolished": [name for name in names if name not in after],
    }
    return {key: value for key, value in changes.items() if value}


def read_changes(given: Document, before: Mapping[str, Rect], gates_before: Mapping[str, Teams]) -> Buildings:
    buildings, gates = Buildings.of(before, gates_before), given.get("gates", {})
    for name in given.get("demolished", ()):
        buildings = buildings.changed(str(name), None)
    for name, rect in given.get("built", {}).items():
        buildings = buildings.changed(name, read_rect(rect), frozenset(map(str, gates.get(name, ()))))
    return buildings
