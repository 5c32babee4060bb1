"""Actions: everything that has a menu entry. Each has a stable id, and `keymap.py` gives it a menu and a key."""

from collections.abc import Callable
from dataclasses import dataclass

from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.parts import Dialog, Panel, Tool
from pathviz.app.shell.requirements import unmet_requirement
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import printable
from pathviz.formats.keys_file import key_label


@dataclass(frozen=True)
class UiAction:
    id: str
    label: str
    perform: Callable[[Workspace], object]
    is_possible: Callable[[Workspace], bool] = lambda work: True
    repeats: bool = False  # while its key is held
    detail: Callable[[Workspace], str] = lambda work: ""  # what it would act on
    is_on: Callable[[Workspace], bool] = lambda work: False  # for a switch, a tool or a panel: its entry has a tick
    panel: Panel | None = None  # that it shows and hides

    def title(self, work: Workspace) -> str:
        return f"{self.label} {printable(self.detail(work)[:60])}".rstrip()

    def tooltip(self, work: Workspace) -> str:
        key = key_label(bound_key(work, self.id))
        return self.why_not(work) or (f"{self.title(work)} ({key})" if key else self.title(work))

    def why_not(self, work: Workspace) -> str:
        """Returns a sentence that says why the action cannot be used now, or an empty string if it can."""
        return "" if self.is_possible(work) else f'"{self.label.rstrip(".")}" {unmet_requirement(work, self.id)}'


def panel_action(id: str, panel: Panel, label: str = "") -> UiAction:
    """Returns an action that shows or hides a panel."""
    return UiAction(
        id,
        label or f"{panel.title} panel",
        lambda work: work.toggle_panel(panel),
        is_on=lambda work: panel in work.open_panels,
        panel=panel,
    )


def tool_action(tool: Tool, label: str, is_possible: Callable[[Workspace], bool] = lambda work: True) -> UiAction:
    """Returns the action that picks a tool."""
    return UiAction(
        tool.id, label, lambda work: setattr(work, "tool", tool), is_possible, is_on=lambda work: work.tool is tool
    )


def dialog_action(
    id: str, label: str, dialog: Dialog, is_possible: Callable[[Workspace], bool] = lambda work: True
) -> UiAction:
    """Returns an action that opens a dialog."""
    return UiAction(id, label, lambda work: work.open_dialog(dialog), is_possible)
