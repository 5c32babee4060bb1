"""The overlays that the user has switched. They are remembered, unlike those that a scenario or a finding switches."""

from dataclasses import replace

from pathviz.app.shell.preferences import Preferences
from pathviz.app.shell.workspace import Workspace
from pathviz.formats.window_file import WindowMemory
from pathviz.overlays.catalogue import OVERLAYS


def switch_overlay(work: Workspace, name: str, is_on: bool) -> None:
    """Switches an overlay on or off, as the user's own choice."""
    preferences = work.state(Preferences)

    def change(memory: WindowMemory) -> WindowMemory:
        others = {one: choice for one, choice in memory.overlays.items() if one != name}
        is_usual = is_on == (name in preferences.usual_overlays)
        return replace(memory, overlays=others if is_usual else others | {name: is_on})

    work.viewer.overlays = work.viewer.overlays | {name} if is_on else work.viewer.overlays - {name}
    preferences.own_overlays[name] = is_on
    preferences.file.change(change)


def restore_overlays(work: Workspace) -> None:
    """Switches the overlays of a new workspace as the user left them."""
    preferences = work.state(Preferences)
    for name, is_on in preferences.file.value.overlays.items():
        if name in OVERLAYS:
            (work.viewer.overlays.add if is_on else work.viewer.overlays.discard)(name)


def keep_own_overlays(work: Workspace) -> None:
    """Switches on again any overlay that the user chose, and that went off with the scenario that also asked for it."""
    work.viewer.overlays |= {name for name, is_on in work.state(Preferences).own_overlays.items() if is_on}


def reset_overlays(work: Workspace) -> None:
    preferences = work.state(Preferences)
    work.viewer.overlays, preferences.own_overlays = set(preferences.usual_overlays), {}
    preferences.file.change(lambda memory: replace(memory, overlays={}))
