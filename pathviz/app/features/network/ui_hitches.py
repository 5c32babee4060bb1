"""The Hitches panel: each stall with its cause, and a diagram of the packets around the picked one."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.network.feature import go_to_hitch
from pathviz.app.features.network.state import NetworkState
from pathviz.app.features.network.ui_matrix import network_table
from pathviz.app.features.network.ui_packets import PacketDiagram
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import show_text, tooltip, visible_rows
from pathviz.app.shell.workspace import Workspace
from pathviz.errors import counted
from pathviz.multiplayer.statistics import Hitch, NetworkTable
from pathviz.timeline.network import CAUSE_WORDS

_LIST = 300  # points
_COLUMNS = {"time": 46, "peer": 28, "ms": 38, "cause": 0}


class HitchesPanel:
    def __init__(self) -> None:
        self._diagram = PacketDiagram()

    def __call__(self, work: Workspace) -> None:
        if (table := network_table(work)) is None:
            return
        state = work.state(NetworkState)
        state.peer = state.peer if state.peer in table.peers or not table.peers else table.peers[0]
        if state.hitch is not None and abs(state.hitch.time - work.scene.frame.time) > 1e-6:
            state.hitch = None
        imgui.begin_child("list", ImVec2(min(_LIST, imgui.get_content_region_avail().x / 2), 0))
        show_text(counted(len(table.hitches), "stall"), wrap=False)
        tooltip("Summed over the peers:", *(f"{seconds:.2f} s: {blame}" for blame, _, seconds in table.blames[:12]))
        imgui.same_line(0, 14)
        state.feels_stalls = imgui.checkbox("Feel the stalls###feel", state.feels_stalls)[1]
        tooltip(f"Playing stops for as long as peer {state.peer} did. Click a peer in the matrix to be that one.")
        _list(work, table)
        imgui.end_child()
        imgui.same_line()
        imgui.begin_child("diagram")
        self._diagram.draw(work, table)
        imgui.end_child()


def _list(work: Workspace, table: NetworkTable) -> None:
    if not table.hitches:
        show_text("No peer has had to wait for a turn.", DIM)
    elif imgui.begin_table("hitches", len(_COLUMNS), imgui.TableFlags_.scroll_y.value):
        for title, width in _COLUMNS.items():
            flags = imgui.TableColumnFlags_
            imgui.table_setup_column(title, (flags.width_fixed if width else flags.width_stretch).value, width)
        imgui.table_setup_scroll_freeze(0, 1)
        imgui.table_headers_row()
        for number in visible_rows(len(table.hitches)):
            _row(work, number, table.hitches[number])
        imgui.end_table()


def _row(work: Workspace, number: int, hitch: Hitch) -> None:
    stall, whole_row = hitch.stall, imgui.SelectableFlags_.span_all_columns.value
    imgui.table_next_column()
    if imgui.selectable(f"{hitch.time:.1f} s###hitch {number}", hitch == work.state(NetworkState).hitch, whole_row)[0]:
        go_to_hitch(work, hitch)
    tooltip(f"{str(stall).capitalize()}.", *filter(None, [stall.why]))
    cause = CAUSE_WORDS.get(stall.cause, stall.cause).removeprefix("a ").removeprefix("too much ") or "unknown"
    for text in (stall.peer, f"{stall.ms:.0f}", cause + ("" if stall.culprit is None else f", peer {stall.culprit}")):
        imgui.table_next_column()
        show_text(text, wrap=False)
