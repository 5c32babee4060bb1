"""The layout: where the panels are docked, and the bars above and below them."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import mode

from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.colors import PANEL
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.widgets import color_vector
from pathviz.errors import InputError
from pathviz.formats.output import private_file, write_bytes

_LEFT_WIDTH, _RIGHT_WIDTH = 256, 312  # points
_DOCK, _FILE = 0x70617468, "layout.ini"


def load_layout(folder: Path | None, panels: Collection[Panel]) -> None:
    """Loads the layout that is saved in the folder of the user's settings, if there is one."""
    imgui.get_io().set_ini_filename(None)
    if folder is not None:
        with suppress(OSError, UnicodeError):
            imgui.load_ini_settings_from_memory(_with_new_panels((folder / _FILE).read_text("utf-8"), panels))


def _with_new_panels(saved: str, panels: Collection[Panel]) -> str:
    """Adds each panel that a saved layout lacks, as a tab where most of its usual neighbours are now."""
    sections = dict(re.findall(r"^\[Window\]\[(.*)\]\n((?:.+\n)*)", saved, re.MULTILINE))
    nodes = {
        panel: found[1] for panel in panels if (found := re.search(r"DockId=(\w+)", sections.get(panel.title, "")))
    }
    for panel in panels:
        if panel.title not in sections and nodes:
            near = [node for other, node in nodes.items() if other.dock is panel.dock] or nodes.values()
            saved += f"\n[Window][{panel.title}]\nDockId={mode(near)}\n"
    return saved


def save_layout(folder: Path | None) -> None:
    """Saves the layout. Errors are ignored, because the window works without it."""
    if folder is not None:
        with suppress(OSError, InputError):
            folder.mkdir(parents=True, exist_ok=True)
            write_bytes(private_file(folder / _FILE), imgui.save_ini_settings_to_memory().encode())


def dock_space(panels: Iterable[Panel], reset: bool) -> tuple[ImVec2, ImVec2]:
    """Returns the corner and the size of what is left for the map."""
    if reset or imgui.internal.dock_builder_get_node(_DOCK) is None:
        _build_default(panels)
    flags = imgui.DockNodeFlags_.passthru_central_node.value | imgui.DockNodeFlags_.no_docking_over_central_node.value
    imgui.dock_space_over_viewport(_DOCK, None, flags)
    centre = imgui.internal.dock_builder_get_central_node(_DOCK)
    return ImVec2(centre.pos.x, centre.pos.y), ImVec2(max(centre.size.x, 16), max(centre.size.y, 16))


def _build_default(panels: Iterable[Panel]) -> None:
    builder, size = imgui.internal, imgui.get_main_viewport().size
    builder.dock_builder_remove_node(_DOCK)
    builder.dock_builder_add_node(_DOCK, builder.DockNodeFlagsPrivate_.dock_space.value)
    builder.dock_builder_set_node_size(_DOCK, size)
    _, left, rest = builder.dock_builder_split_node_py(_DOCK, imgui.Dir.left, min(_LEFT_WIDTH / size.x, 0.3))
    _, right, middle = builder.dock_builder_split_node_py(
        rest, imgui.Dir.right, min(_RIGHT_WIDTH / max(size.x - _LEFT_WIDTH, 1), 0.4)
    )
    _, upper, lower = builder.dock_builder_split_node_py(right, imgui.Dir.up, 0.51)
    _, below, _ = builder.dock_builder_split_node_py(middle, imgui.Dir.down, 0.38)
    nodes = {Dock.LEFT: left, Dock.UPPER_RIGHT: upper, Dock.LOWER_RIGHT: lower, Dock.UNDER_THE_MAP: below}
    for panel in panels:
        builder.dock_builder_dock_window(panel.title, nodes[panel.dock])
    builder.dock_builder_finish(_DOCK)


@contextmanager
def panel_window(title: str, close: Callable[[], None] | None = None) -> Iterator[bool]:
    """Begins a panel, and yields whether it is visible. Only a floating panel needs a background of its own."""
    known = imgui.internal.find_window_by_name(title)
    root = known and known.root_window_dock_tree
    is_floating = known is not None and root is not None and not root.name.startswith("WindowOverViewport")
    imgui.push_style_color(imgui.Col_.window_bg.value, color_vector(PANEL if is_floating else "#00000000"))
    is_shown, is_open = imgui.begin(
        title, None if close is None else True, imgui.WindowFlags_.no_focus_on_appearing.value
    )
    imgui.pop_style_color()
    if close is not None and not is_open:
        close()
    yield is_shown
    imgui.end()


@contextmanager
def bar(name: str, side: imgui.Dir, content: float = 0) -> Iterator[None]:
    height = (content or imgui.get_frame_height()) + 2 * imgui.get_style().window_padding.y
    flags = imgui.WindowFlags_.no_scrollbar.value | imgui.WindowFlags_.no_saved_settings.value
    imgui.internal.begin_viewport_side_bar(name, imgui.get_main_viewport(), side, height, flags)
    yield
    imgui.end()
