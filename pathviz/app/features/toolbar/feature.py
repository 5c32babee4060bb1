"""The action that puts the panels back in their places."""

from pathviz.app.shell.actions import UiAction
from pathviz.app.shell.feature import Feature

FEATURE = Feature(
    actions=(UiAction("layout.reset", "Reset the panels", lambda work: setattr(work, "wants_default_layout", True)),)
)
