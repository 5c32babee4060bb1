"""What an external engine says about itself in its trace: the features that it supports, and how it collides."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pathviz.formats.rules import Rules
from pathviz.timeline.timeline import HARD, NO_COLLISION, SOFT

COLLISION = "collision"  # what an engine lacks if its units do not collide, and the scenario has several
_BRUSHING = 0.5  # radii; how deep a unit may be in a wall of which its engine has only a rough outline
_COLLISION_TEXTS = {
    HARD: "hard collision",
    SOFT: "soft collision (its units may push and overlap)",
    NO_COLLISION: "no collision",
}


@dataclass(frozen=True)
class Declaration:
    """An engine's declaration. The defaults are those of an engine that declares nothing."""

    supports: frozenset[str] | None = None  # None stands for every feature
    collision: str = HARD
    is_narrowed: bool = False  # its ground is narrowed by a radius, and so follows the walls only roughly

    def has(self, feature: str) -> bool:
        if feature == COLLISION:
            return self.collision != NO_COLLISION
        return self.supports is None or feature in self.supports

    def lacks(self, needs: Iterable[str], units: int) -> tuple[str, ...]:
        """Returns the features that a job with this many units needs, and the engine does not have."""
        return tuple(feature for feature in ((*needs, COLLISION) if units > 1 else needs) if not self.has(feature))

    def applied_to(self, rules: Rules) -> Rules:
        """Returns the rules with the tolerance at walls that this engine gets."""
        in_wall = max(rules["in_wall"], _BRUSHING if self.is_narrowed else 0)
        return replace(rules, thresholds={**rules.thresholds, "in_wall": in_wall})

    @property
    def text(self) -> str:
        narrowing = " on narrowed ground (its units may brush walls)" if self.is_narrowed else ""
        return _COLLISION_TEXTS[self.collision] + narrowing


def skip_reason(lacks: Iterable[str]) -> str:
    """Returns why a scenario is skipped, or "" if the engine lacks nothing."""
    names = ", ".join(lacks)
    return names and f"the engine does not support {names}"
