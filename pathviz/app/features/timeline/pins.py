"""Pins units to the timeline, and finds the same units again when another branch or a restart is shown."""

from collections import Counter
from collections.abc import Hashable

from pathviz.app.features.timeline.state import TimelineState
from pathviz.app.shell.workspace import Workspace
from pathviz.timeline.timeline import REFERENCE_ENGINE, Timeline

MOST_PINS = 12
_TOO_MANY = f"Up to {MOST_PINS} units can be pinned. Pin fewer, or unpin some."


class UnitIdentities:
    """Names each unit of a timeline in a way that means the same unit in another run of the same file.

    A game's unit is known by its id. Our engine numbers its units afresh after an edit, so there a unit is known by its
    place in its group, and only while the group starts with as many units.
    """

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        self.of_unit: list[Hashable] = []
        self.units: dict[Hashable, int] = {}
        self._uses: Counter[Hashable] = Counter()
        self._sizes: Counter[str] | None = None

    def read_new_units(self) -> None:
        timeline = self.timeline
        if not len(timeline):
            return
        if self._sizes is None:
            self._sizes = Counter(timeline.roster[unit].group for unit in timeline.first.units["id"].tolist())
        for info in timeline.roster[len(self.of_unit) :]:
            name = (info.group, self._sizes[info.group]) if timeline.engine == REFERENCE_ENGINE else info.name
            self._uses[kind := (name, info.type, info.player)] += 1
            self.units[identity := (kind, self._uses[kind])] = len(self.of_unit)
            self.of_unit.append(identity)


class PinKeeper:
    """Keeps `Workspace.pinned` right for the shown timeline. A pin whose unit is not in it waits until the unit is."""

    def __init__(self) -> None:
        self._identities: UnitIdentities | None = None
        self._pins: list[Hashable] = []

    def update(self, work: Workspace) -> bool:
        """Returns True if the user has pinned a unit since the last call."""
        known = self._identities = self._identities or UnitIdentities(work.timeline)
        before = set(self._pins)
        if self._pins or work.pinned:
            waiting = [pin for pin in self._pins if pin not in known.units]
            known.read_new_units()
            self._pins = [*dict.fromkeys([*(known.of_unit[unit] for unit in work.pinned), *waiting])]
        if known.timeline is not work.timeline:
            known = self._identities = UnitIdentities(work.timeline)
        if self._pins:
            known.read_new_units()
            work.pinned[:] = [known.units[pin] for pin in self._pins if pin in known.units]
        return not before.issuperset(self._pins)


def keep_pins(work: Workspace) -> None:
    """Makes the pins those of the shown timeline, and unfolds the tracks to show a new one."""
    if len(work.pinned) > MOST_PINS:
        del work.pinned[MOST_PINS:]
        work.notify(_TOO_MANY)
    if work.state(PinKeeper).update(work):
        work.state(TimelineState).is_unfolded = True


def forget_pins(work: Workspace) -> None:
    work.pinned.clear()
    work.reset_state(PinKeeper).update(work)


def is_selection_pinned(work: Workspace) -> bool:
    selected = work.viewer.selected
    return 0 < len(selected) <= len(work.pinned) and set(selected.tolist()) <= set(work.pinned)


def toggle_pins(work: Workspace, units: list[int]) -> None:
    """Unpins the units if all of them are pinned, and otherwise pins them."""
    new = [unit for unit in units if unit not in work.pinned]
    if not new:
        work.pinned[:] = [unit for unit in work.pinned if unit not in units]
    elif len(work.pinned) + len(new) > MOST_PINS:
        work.notify(_TOO_MANY)
    else:
        work.pinned.extend(new)
