"""Converts between unit ids and members of groups. A file names members, because ids change when groups are added."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from pathviz.records import Array
from pathviz.scenario.commands import Command, GiveOrder
from pathviz.timeline.timeline import UnitInfo

Members = Mapping[str, tuple[int, ...]]  # by group; none stands for all


def _ids_by_group(roster: Sequence[UnitInfo]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for unit, info in enumerate(roster[:]):
        groups.setdefault(info.group, []).append(unit)
    return groups


def members_of(roster: Sequence[UnitInfo], ids: Iterable[int]) -> Members:
    wanted, found = set(ids), {}
    for group, units in _ids_by_group(roster).items():
        if members := tuple(number for number, unit in enumerate(units) if unit in wanted):
            found[group] = members if len(members) < len(units) else ()
    return found


def ids_of(roster: Sequence[UnitInfo], members: Members) -> Array:
    groups = {group: units for group, units in _ids_by_group(roster).items() if group in members}
    chosen = (
        units[n] for group, units in groups.items() for n in members[group] or range(len(units)) if n < len(units)
    )
    return np.array(list(chosen), np.int64)


def by_group(roster: Sequence[UnitInfo], command: Command) -> list[Command]:
    """Splits an order for unit ids into one order for each of their groups."""
    if not isinstance(order := command.action, GiveOrder) or isinstance(order.units, str):
        return [command]
    parts = members_of(roster, order.units).items()
    return [replace(command, action=GiveOrder(group, order.task, members)) for group, members in parts]
