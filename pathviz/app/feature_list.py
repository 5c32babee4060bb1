"""The features of the window, in the order in which they are updated and drawn.

Each name is a folder of `features/`. Its `feature.py` defines `FEATURE`, the logic, and its `ui.py` defines `ui()`, the
panels and dialogs. Either file may be left out.
"""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from pathviz.app.shell.feature import Feature, FeatureUi

FEATURES = (
    "live_run",
    "game",
    "rooms",
    "network",
    "branches",
    "files",
    "camera",
    "floors",
    "overlays",
    "scenarios",
    "inspector",
    "findings",
    "cures",
    "timeline",
    "parameters",
    "search",
    "units",
    "events",
    "score",
    "chokepoints",
    "profiler",
    "sweeps",
    "export",
    "report",
    "preferences",
    "toolbar",
    "palette",
    "help",
    "editor",  # last, because its panel changes the selection
)


def load_features() -> list[Feature]:
    return [module.FEATURE for module in _modules_named("feature")]


def load_uis() -> list[FeatureUi]:
    """Returns new panels and dialogs, for one window. This imports imgui."""
    return [module.ui() for module in _modules_named("ui")]


def _modules_named(stem: str) -> list[ModuleType]:
    names = (f"pathviz.app.features.{feature}.{stem}" for feature in FEATURES)
    return [import_module(name) for name in names if find_spec(name)]
