"""Actions: everything that has a menu entry. Each has a stable id, and `keymap.py` gives it a menu and a key."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pathviz.app.shell.keymap import KEYMAP, KEYS, NEED_TILES
from pathviz.app.shell.parts import Dialog, Panel, Tool
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable


@dataclass(frozen=True)
class UiAction:
    id: str
    label: str
    perform: Callable[[Workspace], object]
    is_possible: Callable[[Workspace], bool] = lambda work: True
    repeats: bool = False  # while its key is held
    detail: Callable[[Workspace], str] = lambda work: ""  # what it would act on

    @property
    def key(self) -> str:
        return KEYS.get(self.id, "")

    def title(self, work: Workspace) -> str:
        return f"{self.label} {printable(self.detail(work)[:60])}".rstrip()

    def tooltip(self, work: Workspace) -> str:
        return self.why_not(work) or (f"{self.title(work)} ({self.key})" if self.key else self.title(work))

    def why_not(self, work: Workspace) -> str:
        """Returns why the action cannot be used on this ground, or an empty string if that is not the reason."""
        if self.id not in NEED_TILES or work.scene.frame.mesh is None:
            return ""
        return f'"{self.label}" needs our engine, which runs on tiles. The ground here is a navmesh.'


def panel_action(id: str, panel: Panel, label: str = "") -> UiAction:
    """Returns an action that shows or hides a panel."""
    return UiAction(id, label or f"Show or hide {panel.title}", lambda work: work.toggle_panel(panel))


def tool_action(tool: Tool, label: str, is_possible: Callable[[Workspace], bool] = lambda work: True) -> UiAction:
    """Returns the action that picks a tool."""
    return UiAction(tool.id, label, lambda work: setattr(work, "tool", tool), is_possible)


def dialog_action(
    id: str, label: str, dialog: Dialog, is_possible: Callable[[Workspace], bool] = lambda work: True
) -> UiAction:
    """Returns an action that opens a dialog."""
    return UiAction(id, label, lambda work: work.open_dialog(dialog), is_possible)


def by_menu(actions: Mapping[str, UiAction]) -> dict[str, list[UiAction]]:
    """Returns the entries of each menu. An action that the keymap does not list goes at the end of the View menu."""
    menus = {menu: [actions[id] for id in ids if id in actions] for menu, ids in KEYMAP.items()}
    menus["View"] += [action for action in actions.values() if action.id not in KEYS]
    return menus
