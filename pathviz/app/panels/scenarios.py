"""The scenarios and maps that come with pathviz, and the files beside the open one."""

from functools import cache, lru_cache
from pathlib import Path

from imgui_bundle import imgui

from pathviz import resources
from pathviz.app.panels.picker import entries_of
from pathviz.app.widgets import as_label, tooltip
from pathviz.app.workspace import Workspace
from pathviz.playback.opening import open_file


@lru_cache(4)
def _sections(folder: Path) -> dict[str, list[Path]]:
    tests, maps = resources.shipped("torture_tests"), resources.shipped("maps")
    sections = (
        {}
        if folder in (tests, maps)
        else {"This folder": [path for path, is_folder in entries_of(folder) if not is_folder][:200]}
    )
    demo_first = sorted(tests.glob("*.yaml"), key=lambda path: (path != resources.demo(), path))
    return sections | {"Torture tests": demo_first, "Maps": sorted(maps.glob("*.yaml"))}


@cache
def _about(shipped: Path) -> str:
    return open_file(shipped).about


def scenarios_panel(work: Workspace) -> None:
    current = work.path.absolute()
    for title, paths in _sections(current.parent).items():
        imgui.separator_text(title)
        imgui.push_id(title)
        is_ours = title != "This folder"
        for path in paths:
            if imgui.selectable(as_label(path.stem if is_ours else path.name), path == current)[0]:
                work.open(path)
            if is_ours and imgui.is_item_hovered():
                tooltip(_about(path))
        imgui.pop_id()
