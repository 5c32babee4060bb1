"""The help dialog, which lists every key by its menu."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.help.feature import HELP
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.keymap import ENTRIES, MENUS, MOUSE
from pathviz.app.shell.keys import bound_key
from pathviz.app.shell.widgets import fact_table
from pathviz.app.shell.workspace import Workspace

_HELP_COLUMNS = (("Mouse", "File", "Network"), ("Edit", "Help"), ("Run",), ("Analyse",), ("View",))
_SPELT = {".": "Period", ",": "Comma", "-": "Minus", "=": "Equals"}


def _keys(work: Workspace) -> bool:
    sections: dict[str, list[tuple[str, str]]] = {title: [] for title in MENUS}
    for id, entry in ENTRIES.items():
        if id in work.actions and (key := bound_key(work, id)):
            sections[entry.menus[0]].append((_SPELT.get(key, key), work.actions[id].label.rstrip(".")))
    sections["Mouse"] = list(MOUSE)
    imgui.push_style_var(imgui.StyleVar_.cell_padding.value, ImVec2(4, 1))  # so that all fit in 720 points
    if imgui.begin_table("keys", len(_HELP_COLUMNS)):
        for column in _HELP_COLUMNS:
            imgui.table_setup_column(
                column[0], imgui.TableColumnFlags_.width_stretch.value, 1.25 if "Mouse" in column else 1
            )
        for column in _HELP_COLUMNS:
            imgui.table_next_column()
            for title in column:
                imgui.separator_text(title)
                fact_table(title, sections[title])
        imgui.end_table()
    imgui.pop_style_var()
    return imgui.button("Close")


def ui() -> FeatureUi:
    return FeatureUi(dialogs={HELP: _keys})
