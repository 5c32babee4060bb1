"""The latency matrix at the playhead, and which peers have crashed or stopped."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.network.feature import fork_privately, network_log
from pathviz.app.features.network.state import NetworkState
from pathviz.app.shell.colors import BAD, DIM
from pathviz.app.shell.widgets import action_button, as_label, packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import INK, WHITE
from pathviz.multiplayer.statistics import NetworkTable, PingGrade, grade_of
from pathviz.timeline.network import Pinged

_FILLS = {PingGrade.GREY: "#59616d", PingGrade.GREEN: "#4cc79a", PingGrade.YELLOW: "#f0e442", PingGrade.RED: "#c2400f"}
_RELAYED = "#1e7bff"
_CELL, _GAP, _NARROWEST = ImVec2(34, 19), 2, 232
_ENDED = ("crashed", "stopped")


def matrix_width(table: NetworkTable) -> float:
    return max((len(table.peers) + 2) * (_CELL.x + _GAP) + 22, _NARROWEST)


def latency_matrix(work: Workspace, table: NetworkTable) -> None:
    with compact_style():
        _cells(work, table)
        ping_legend()
    _ended_peers(work, table)


@contextmanager
def compact_style() -> Iterator[None]:
    imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(_GAP, _GAP))
    imgui.push_font(None, 13)
    yield
    imgui.pop_font()
    imgui.pop_style_var()


def _cells(work: Workspace, table: NetworkTable) -> None:
    time, state = work.scene.frame.time, work.state(NetworkState)
    for title in ("ms", *table.peers, "worst"):
        text_cell(f"to {title}", title[:5], None, DIM)
        imgui.same_line()
    imgui.new_line()
    for peer in table.peers:
        is_host = peer == table.host_at(time)
        if text_cell(
            f"peer {peer}", peer[:5] + ("*" if is_host else ""), "#2f6f9f" if peer == state.peer else "#2c333e", WHITE
        ):
            state.peer, state.link, state.is_for_all = peer, None, False
        tooltip(f"Peer {peer}{', the host' if is_host else ''}. Click to play as it, and to change its settings.")
        for to in table.peers:
            imgui.same_line()
            _link(work, table, peer, to)
        imgui.same_line()
        _ping(f"worst of {peer}", table.worst_ping(peer, time))
        tooltip(f"The worst ping to or from peer {peer} that is answered.")


def text_cell(name: str, text: str, fill: str | None, ink: str) -> bool:
    is_clicked, canvas = imgui.invisible_button(as_label(name), _CELL), imgui.get_window_draw_list()
    low, high = imgui.get_item_rect_min(), imgui.get_item_rect_max()
    if fill is not None:
        canvas.add_rect_filled(low, high, packed_color(fill), 2)
    canvas.add_text((low + high - imgui.calc_text_size(as_label(text))) / 2, packed_color(ink), as_label(text))
    return is_clicked


def _ping(name: str, ms: float | None) -> bool:
    grade = grade_of(ms)
    text = "–" if ms is None else f"{ms:.0f}" if ms < 9999.5 else f"{min(ms / 1000, 999):.0f}s"
    return text_cell(name, text, _FILLS[grade], INK if grade in (PingGrade.GREEN, PingGrade.YELLOW) else WHITE)


def _outline(color: str, width: float, inset: float = 0) -> None:
    low, high = imgui.get_item_rect_min() + ImVec2(inset, inset), imgui.get_item_rect_max() - ImVec2(inset, inset)
    imgui.get_window_draw_list().add_rect(low, high, packed_color(color), 2, thickness=width)


def _link(work: Workspace, table: NetworkTable, peer: str, to: str) -> None:
    cell, state = table.cell(peer, to, work.scene.frame.time), work.state(NetworkState)
    is_ours = work.source.network is not None
    if cell is None:
        imgui.dummy(_CELL)
        return
    if link_cell(cell, f"Peer {peer}", f"peer {to}", " Click to change that direction." if is_ours else "") and is_ours:
        state.link, state.is_for_all = (int(peer), int(to)), False
    if is_ours and state.link == (int(peer), int(to)):
        _outline(WHITE, 1.5, -1)


def link_cell(cell: Pinged, sender: str, to: str, hint: str = "") -> bool:
    is_clicked = _ping(f"link {cell.sender} {cell.to}", cell.ms)
    if cell.relayed:
        _outline(_RELAYED, 3, 1)
    answer = "no answer" if cell.ms is None else f"{cell.ms:.0f} ms{', relayed' if cell.relayed else ''}"
    tooltip(f"{sender}'s ping to {to}: {answer}.{hint}")
    return is_clicked


def ping_legend() -> None:
    imgui.spacing()
    for label, color in (*((grade.value, fill) for grade, fill in _FILLS.items()), ("relayed", _RELAYED)):
        if imgui.get_content_region_avail().x < imgui.calc_text_size(label).x + 14:
            imgui.new_line()
        corner, canvas = imgui.get_cursor_screen_pos() + ImVec2(0, 2), imgui.get_window_draw_list()
        (canvas.add_rect if color == _RELAYED else canvas.add_rect_filled)(
            corner, corner + ImVec2(9, 9), packed_color(color)
        )
        imgui.dummy(ImVec2(10, 10))
        imgui.same_line()
        show_text(label, DIM, wrap=False)
        imgui.same_line(0, 8)
    imgui.new_line()


def _ended_peers(work: Workspace, table: NetworkTable) -> None:
    lab = work.source.network_controls
    for time, change in table.changes[-200:]:
        if change.status in _ENDED and time <= work.scene.frame.time + 1e-9:
            show_text(f"{str(change).capitalize()}.", BAD)
            if lab is not None and change.status == "stopped":
                if imgui.small_button(f"Fork its game privately###fork {change.peer}"):
                    fork_privately(work, lab, int(change.peer))
                tooltip("Go on from where it stopped, with no network, as a future of its own")


def network_table(work: Workspace) -> NetworkTable | None:
    """Returns the network's figures. If there are none, it draws a line that says why."""
    table = network_log(work).result
    if table is not None and not (table.is_empty and work.source.network is None):
        return table
    if table is None:
        show_text("Reading the run.", DIM)
    elif work.source.recording is None:
        show_text("This has no network events. A trace gives them as turn, ping and stall.", DIM)
    else:
        show_text("This run is on no network.", DIM)
        action_button(work, "network.lab", "Play it on one")
    return None
