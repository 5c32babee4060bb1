"""An action: something that has a menu entry, and may have a key."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from imgui_bundle import imgui

from pathviz.app.workspace import Workspace
from pathviz.errors import printable

_KEY_NAMES = {
    ".": "period",
    ",": "comma",
    "[": "left_bracket",
    "]": "right_bracket",
    "=": "equal",
    "-": "minus",
    "Esc": "escape",
    "PgUp": "page_up",
    "PgDn": "page_down",
}
_KEY_NAMES |= {arrow: f"{arrow.lower()}_arrow" for arrow in ("Left", "Right", "Up", "Down")}


@dataclass(frozen=True)
class Action:
    menu: str
    label: str
    key: str
    perform: Callable[[Workspace], object]
    is_possible: Callable[[Workspace], bool] = lambda work: True
    repeats: bool = False
    detail: Callable[[Workspace], str] = lambda work: ""  # what it would act on

    def title(self, work: Workspace) -> str:
        return f"{self.label} {printable(self.detail(work)[:60])}".rstrip()

    @cached_property
    def chord(self) -> int:
        *modifiers, name = self.key.split("+")
        key = getattr(imgui.Key, _KEY_NAMES.get(name) or ("_" + name if name.isdigit() else name.lower()))
        return int(key.value + sum(getattr(imgui.Key, f"mod_{modifier.lower()}").value for modifier in modifiers))

    @property
    def tooltip(self) -> str:
        return f"{self.label} ({self.key})" if self.key else self.label
