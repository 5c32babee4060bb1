"""The rules file: the detectors' thresholds, and findings that are to be ignored."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pathviz.formats.text import read_text
from pathviz.formats.yaml.values import Value, parse_yaml
from pathviz.records import Floats, Mask
from pathviz.timeline.findings import KINDS, MESH_KINDS, SEARCH_KINDS
from pathviz.timeline.space import Space
from pathviz.world.ground import Point, Rect

VERSION = 1
DEFAULT_RULES_NAME = "pathviz-rules.yaml"
_FAR = 1e9
_TILES = Space()


class Threshold(NamedTuple):
    usual: float
    low: float
    high: float
    help: str


THRESHOLDS = {
    "overlap": Threshold(0.05, 0, 1, "How deep two units may be in each other, as a share of the sum of their radii."),
    "stacked": Threshold(0.75, 0, 1, "The same where collision is soft."),
    "stacked_seconds": Threshold(3, 0, 3600, "How long two units may be deeper than that where collision is soft."),
    "in_wall": Threshold(0.1, 0, 10, "How deep a unit may be in a wall, in radii."),
    "in_widened_wall": Threshold(1.5, 0, 100, "The same on a widened map, in its `agent_radius` or tiles if less."),
    "stale_map_seconds": Threshold(10, 0, 3600, "How long a widened map may still show a wall that has gone."),
    "teleport": Threshold(0.5, 0.01, 1000, "How far a unit may get ahead of 1.1 times its top speed, in radii."),
    "patience": Threshold(18, 1, 10_000, "How long a unit may make no progress: the time to walk this many diameters."),
    "least_patience": Threshold(8, 0.5, 3600, "The least patience that any unit has, in seconds."),
    "barred_seconds": Threshold(40, 0, 86_400, "How long a unit may wait for an enemy, or one that holds or works."),
    "starvation": Threshold(15, 1, 10_000, "How many times its patience a unit may stand while those ahead advance."),
    "fidget": Threshold(0.45, 0.01, 10, "The share of its top speed at which a unit may move about on one spot."),
    "passes": Threshold(4, 2, 100, "How many passes over the same ground, for one goal, are an oscillation."),
    "searches": Threshold(10, 2, 100_000, "How many searches with no progress are a storm."),
    "search_rate": Threshold(4, 0.1, 1000, "How many searches a second a unit may make, even while it advances."),
    "detour": Threshold(1.75, 1, 100, "How far a unit may walk, as a multiple of the shortest way."),
    "detour_slack": Threshold(6, 0, 10_000, "How many diameters a unit may walk beyond what `detour` allows."),
    "detour_seconds": Threshold(3, 0, 10_000, "The least time that a detour costs. A fast unit may dodge for less."),
    "lost_seconds": Threshold(4, 0, 86_400, "The least time that `tailgating` or `stop_and_go` costs a unit."),
    "lost_share": Threshold(0.2, 0, 1, "The least share of its speed that a unit loses by either."),
    "tailgating": Threshold(8, 0, 86_400, "How many seconds a unit may stay behind a slower one, with room to pass."),
    "halts": Threshold(5, 2, 100_000, "How many halts in a row are a `stop_and_go`."),
    "costly_route": Threshold(1.5, 1, 1000, "How much a route may cost, as a multiple of the cheapest."),
    "gave_up": Threshold(4, 0, 10_000, "How many diameters short of its goal's range an order may end."),
    "free_places": Threshold(2, 1, 1000, "How many free places at a target make a queue for it a `not_surrounding`."),
    "stopped_short": Threshold(2, 1, 100, "How many times its own ground an army may leave between it and its goal."),
    "idle_gap": Threshold(0.2, 0, 1, "The least flow through a gap with a queue, as a share of what its width allows."),
    "near_miss": Threshold(0.1, 0, 10, "How near two walls of a navmesh must be to count as a crack, in metres."),
    "alike": Threshold(5, 1, 1000, "How many like faults of a navmesh are listed one by one, and not as one finding."),
}


@dataclass(frozen=True)
class Suppression:
    """A rule that hides the findings which match all of its conditions."""

    kinds: frozenset[str] = frozenset()
    types: frozenset[str] = frozenset()
    area: Rect | None = None
    world_area: Rect | None = None  # in the game's own coordinates

    def covers(self, kind: str, at: Point, space: Space = _TILES) -> bool:
        """True if a finding's kind and place match. The unit types are not checked here."""
        return bool(self.covers_each(kind, np.array([at]), space)[0])

    def covers_each(self, kind: str, places: Floats, space: Space) -> Mask:
        is_covered = np.full(len(places), kind in (self.kinds or [kind]))
        if self.area is not None:
            is_covered &= self.area.distance_to(*places.T) == 0
        if self.world_area is not None:
            is_covered &= self.world_area.distance_to(*map(np.asarray, space.to_world(*places.T))) == 0
        return is_covered


@dataclass(frozen=True)
class Rules:
    thresholds: Mapping[str, float] = field(default_factory=dict)
    suppressions: tuple[Suppression, ...] = ()

    def __getitem__(self, name: str) -> float:
        return self.thresholds.get(name, THRESHOLDS[name].usual)

    def hide(self, kind: str, places: Floats, space: Space) -> Mask:
        """True for each place at which a finding of this kind is suppressed, if it has no units."""
        is_hidden = np.zeros(len(places), bool)
        for rule in self.suppressions:
            if not rule.types:
                is_hidden |= rule.covers_each(kind, places, space)
        return is_hidden


def rules_for(subject: Path, given: Path | None = None) -> Rules:
    """Reads the given rules file, or else the default one beside the subject, if there is one."""
    path = given or subject.with_name(DEFAULT_RULES_NAME)
    return read_rules(path) if given or path.is_file() else Rules()


def looks_like_rules(document: Value) -> bool:
    keys = document.content.keys() if isinstance(document.content, dict) else set()
    return "map" not in keys and bool(keys & {"thresholds", "suppress"})


def read_rules(path: Path) -> Rules:
    document = parse_yaml(path, read_text(path))
    document.check_format(VERSION)
    top = document.fields("the rules file", ("format", "about", "thresholds", "suppress"))
    given = top["thresholds"].fields("thresholds", THRESHOLDS) if "thresholds" in top else {}
    thresholds = {name: value.number(name, *THRESHOLDS[name][1:3]) for name, value in given.items()}
    return Rules(
        thresholds, tuple(map(_read_suppression, top["suppress"].items("suppress") if "suppress" in top else ()))
    )


def _read_suppression(value: Value) -> Suppression:
    given = value.fields("a suppression", ("kind", "type", "area", "world_area", "why"))
    if not given.keys() - {"why"}:
        raise value.error('a suppression needs "kind", "type", "area" or "world_area"')
    kinds, types = (_one_or_many(given.get(key)) for key in ("kind", "type"))
    return Suppression(
        frozenset(kind.choice("the kind", (*KINDS, *SEARCH_KINDS, *MESH_KINDS)) for kind in kinds),
        frozenset(kind.text("the type") for kind in types),
        _read_area(given.get("area")),
        _read_area(given.get("world_area")),
    )


def _read_area(value: Value | None) -> Rect | None:
    if value is None:
        return None
    edges, lows = value.items("the area", "[x, y, width, height]", 4), (-_FAR, -_FAR, 0, 0)
    return Rect(*(edge.number("a number of the area", low, _FAR) for edge, low in zip(edges, lows, strict=True)))


def _one_or_many(value: Value | None) -> list[Value]:
    if value is not None and value.content == []:
        raise value.error("this list is empty, so it would match nothing")
    return [] if value is None else value.content if isinstance(value.content, list) else [value]
