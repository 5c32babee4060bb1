"""All that the palette lists: actions, presets, overlays, panels and recent files."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pathviz.app.features.overlays.applying import applying_overlays
from pathviz.app.features.parameters.feature import use_preset
from pathviz.app.shell.keymap import ENTRIES, PALETTE_ACTION, RECENT, UNLISTED
from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.opening import open_any
from pathviz.app.shell.overlay_choices import switch_overlay
from pathviz.app.shell.parts import PanelList
from pathviz.app.shell.preferences import folder_text, recent_files
from pathviz.app.shell.workspace import Workspace
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.scenario.parameters import PRESETS

_OTHER_WORDS = {  # that people may look for
    "export.start": "screenshot image png gif video movie mp4",
    "report.save": "html share bug",
    "files.quit": "exit close",
    "help.keys": "shortcuts keyboard bindings rebind hotkeys",
    "camera.fit": "frame reset",
    "units.panel": "list table agents",
    "units.go_to": "find jump agent id",
    "events.panel": "log",
    "findings.next": "stuck jam deadlock problem",
    "run.restart": "reload rerun",
    "timeline.play": "resume stop",
    "timeline.faster": "speed",
    "timeline.slower": "speed",
    "network.lab": "multiplayer lockstep desync lag",
}


class PaletteEntry(NamedTuple):
    id: str
    title: str
    place: str  # where else it is found, such as "Run > Tuning"
    run: Callable[[], object]
    key: str = ""
    is_on: bool = False
    why_not: str = ""  # if it cannot be run now
    help: str = ""
    words: str = ""  # that find it too


def entries_of(work: Workspace) -> list[PaletteEntry]:
    return [*_actions(work), *_presets(work), *_overlays(work), *_panels(work), *_recent_files(work)]


def _actions(work: Workspace) -> Iterator[PaletteEntry]:
    for id in ENTRIES | dict.fromkeys(work.actions):
        if id != PALETTE_ACTION and (action := work.actions.get(id)):
            yield PaletteEntry(
                id,
                action.title(work),
                " > ".join(ENTRIES.get(id, UNLISTED).menus),
                partial(action.perform, work),
                bound_key(work, id),
                action.is_on(work),
                action.why_not(work),
                words=f"{id} {_OTHER_WORDS.get(id, '')}",
            )


def _presets(work: Workspace) -> Iterator[PaletteEntry]:
    if (tuning := work.tuning) is not None:
        for name in PRESETS:
            run = partial(use_preset, work, name)
            yield PaletteEntry(f"preset {name}", f"Preset {name}", "Toolbar", run, is_on=tuning.preset == name)


def _overlays(work: Workspace) -> Iterator[PaletteEntry]:
    applying = applying_overlays(work)
    for name, overlay in OVERLAYS.items():
        if name in applying:
            is_on = name in work.viewer.overlays
            run = partial(switch_overlay, work, name, not is_on)
            yield PaletteEntry(
                f"overlay {name}", overlay.title, "Overlay", run, is_on=is_on, help=overlay.help, words=name
            )


def _panels(work: Workspace) -> Iterator[PaletteEntry]:
    """Yields the panels that have no action of their own."""
    panels, actions = work.state(PanelList), work.actions.values()
    taken = {action.panel.title if action.panel else action.label for action in actions}
    for panel in panels.all:
        if panel.title not in taken:
            why_not = f"The {panel.title} panel has nothing to show now." if panel in panels.unavailable else ""
            run = partial(work.show_panel, panel)
            yield PaletteEntry(f"panel {panel.title}", f"{panel.title} panel", "Panel", run, why_not=why_not)


def _recent_files(work: Workspace) -> Iterator[PaletteEntry]:
    for path in recent_files(work):
        why_not = "" if os.path.isfile(path) else f"{path} is missing."  # noqa: PTH113 (Path's raises)
        run = partial(open_any, work, path)
        yield PaletteEntry(
            f"file {path}", path.name, f"{RECENT}: {folder_text(path)}", run, why_not=why_not, help=str(path)
        )
