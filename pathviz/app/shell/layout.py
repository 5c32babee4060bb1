"""The layout: where the panels are docked, and the bars above and below them."""

import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import mode

import numpy as np
from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.colors import PANEL
from pathviz.app.shell.parts import Dock, Panel
from pathviz.app.shell.widgets import color_vector
from pathviz.errors import InputError
from pathviz.formats.output import private_file, write_bytes

# The default layout for two sizes of window, in points. Other sizes are in between, or get the nearer one.
_WIDTHS, _LEFT_WIDTHS, _RIGHT_WIDTHS = (1280, 1920), (256, 290), (312, 400)
_HEIGHTS, _SHARES_UNDER_THE_MAP, _SHARES_UPPER_RIGHT = (720, 1080), (0.445, 0.34), (0.5, 0.58)
_WIDTH_FOR_TWO = 1150  # of the map, from which two panels fit side by side under it
_SHORT_WINDOW = 900  # a lower one has room at the right for only one panel that is always open
_LEAST_HEIGHT = 100  # a minimised window has less, and changes nothing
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


def dock_space(panels: Collection[Panel], reset: bool) -> tuple[ImVec2, ImVec2]:
    """Returns the corner and the size of what is left for the map."""
    if reset or imgui.internal.dock_builder_get_node(_DOCK) is None:
        _build_default(panels)
    _share_height(panels)
    flags = imgui.DockNodeFlags_.passthru_central_node.value | imgui.DockNodeFlags_.no_docking_over_central_node.value
    imgui.dock_space_over_viewport(_DOCK, None, flags)
    centre = imgui.internal.dock_builder_get_central_node(_DOCK)
    return ImVec2(centre.pos.x, centre.pos.y), ImVec2(max(centre.size.x, 16), max(centre.size.y, 16))


def _build_default(panels: Collection[Panel]) -> None:
    builder, viewport = imgui.internal, imgui.get_main_viewport()
    width, height = viewport.size
    left_width, right_width = (float(np.interp(width, _WIDTHS, one)) for one in (_LEFT_WIDTHS, _RIGHT_WIDTHS))
    builder.dock_builder_remove_node(_DOCK)
    builder.dock_builder_add_node(_DOCK, builder.DockNodeFlagsPrivate_.dock_space.value)
    builder.dock_builder_set_node_size(_DOCK, viewport.work_size)
    left, rest = _split(_DOCK, imgui.Dir.left, min(left_width / width, 0.3))
    right, middle = _split(rest, imgui.Dir.right, min(right_width / max(width - left_width, 1), 0.4))
    upper, lower = _split(right, imgui.Dir.up, float(np.interp(height, _HEIGHTS, _SHARES_UPPER_RIGHT)))
    below, _ = _split(middle, imgui.Dir.down, float(np.interp(height, _HEIGHTS, _SHARES_UNDER_THE_MAP)))
    beside = below
    if width - left_width - right_width >= _WIDTH_FOR_TWO:
        beside, below = _split(below, imgui.Dir.right, 0.46)
    nodes = {Dock.LEFT: left, Dock.UPPER_RIGHT: upper, Dock.LOWER_RIGHT: lower, Dock.UNDER_THE_MAP: below}
    for panel in panels:
        dock = (height < _SHORT_WINDOW and panel.dock_if_short) or panel.dock
        builder.dock_builder_dock_window(panel.title, beside if panel.is_beside else nodes[dock])
    builder.dock_builder_finish(_DOCK)


def _split(node: int, side: imgui.Dir, share: float) -> tuple[int, int]:
    """Returns the new node at that side, and the rest."""
    return imgui.internal.dock_builder_split_node_py(node, side, share)[1:]


def _share_height(panels: Collection[Panel]) -> None:
    """Scales the panels under the map when the timeline or the window changes height. Else only the map would give."""
    builder, height = imgui.internal, imgui.get_main_viewport().work_size.y
    before = builder.dock_builder_get_node(_DOCK).size.y
    if before == height or min(before, height) < _LEAST_HEIGHT:
        return
    around_map = {node.id_ for node in _with_parents(builder.dock_builder_get_central_node(_DOCK))}
    nodes = {node.id_: node for panel in panels for node in _with_parents(_node_of(panel))}
    for node in nodes.values():
        if node.id_ not in around_map and node.parent_node and node.parent_node.id_ in around_map:
            node.size_ref = ImVec2(node.size_ref.x, round(node.size_ref.y * height / before))


def _node_of(panel: Panel) -> imgui.internal.DockNode | None:
    """Returns the node that a panel is docked in, even if it has never been opened."""
    builder = imgui.internal
    place = builder.find_window_by_name(panel.title) or builder.find_window_settings_by_id(
        builder.im_hash_str(panel.title)
    )
    return builder.dock_builder_get_node(place.dock_id) if place else None


def _with_parents(node: imgui.internal.DockNode | None) -> Iterator[imgui.internal.DockNode]:
    while node is not None:
        yield node
        node = node.parent_node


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
