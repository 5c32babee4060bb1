"""The packet diagram of one turn: a line for each peer, with the wall clock running across."""

from collections.abc import Sequence
from typing import NamedTuple

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.network.state import NetworkState
from pathviz.app.shell.colors import DIM, PANEL
from pathviz.app.shell.widgets import as_label, packed_color, show_text
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import GREY, ORANGE, PINK, RED, SKY, WHITE
from pathviz.multiplayer.statistics import NetworkTable, TurnPackets, turn_packets_of
from pathviz.timeline.network import PacketSent, Stalled

_COLORS = {"data": SKY, "copy": GREY, "request": PINK, "resend": ORANGE}
_MARGIN, _FOOT, _REACH = 34, 16, 5  # points
_MOST_PACKETS = 600


class _PacketLanes(NamedTuple):
    corner: ImVec2
    size: ImVec2
    exchange: TurnPackets
    peers: Sequence[str]

    def at(self, clock: float, peer: str) -> ImVec2:
        share = (clock - self.exchange.start) / (self.exchange.end - self.exchange.start)
        lane = (self.peers.index(peer) + 0.6) / len(self.peers)
        return self.corner + ImVec2(_MARGIN + min(max(share, -9), 9) * (self.size.x - _MARGIN), lane * self.size.y)


class PacketDiagram:
    def __init__(self) -> None:
        self._question: object = None
        self._exchange: TurnPackets | None = None

    def draw(self, work: Workspace, table: NetworkTable) -> None:
        """Draws the packets of the picked hitch, or else of the turn at the playhead."""
        timeline, time, hitch = work.timeline, work.scene.frame.time, work.state(NetworkState).hitch
        peer = (
            hitch.stall.peer
            if hitch
            else work.state(NetworkState).peer
            if work.state(NetworkState).peer in table.peers
            else None
        )
        if (question := (timeline, time, hitch, peer)) != self._question:
            self._question, self._exchange = question, turn_packets_of(timeline, time, peer, hitch and hitch.stall)
        if (exchange := self._exchange) is None:
            show_text(f"{str(hitch.stall).capitalize()}." if hitch else "")
            show_text('A packet diagram needs turns or stalls with a "clock", and "packet" events.', DIM)
            return
        turn = "" if exchange.turn is None else f"Turn {exchange.turn}: "
        show_text(f"{turn}{hitch.stall}" if hitch else f"{turn}what peer {exchange.peer} needed", wrap=False)
        _legend()
        size = imgui.get_content_region_avail() - ImVec2(0, _FOOT)
        grid = _PacketLanes(
            imgui.get_cursor_screen_pos(), ImVec2(max(size.x, 60), max(size.y, 40)), exchange, table.peers
        )
        imgui.invisible_button("##packets", grid.size)
        imgui.push_font(None, 12)
        _draw_lanes(grid)
        imgui.push_clip_rect(grid.corner + ImVec2(_MARGIN, 0), grid.corner + grid.size, True)
        hovered = [packet for packet in exchange.packets[:_MOST_PACKETS] if _draw_packet(grid, packet)]
        _draw_turns(grid)
        imgui.pop_clip_rect()
        imgui.pop_font()
        if hovered and imgui.is_item_hovered() and imgui.begin_tooltip():
            show_text("\n".join(map(_words_for, hovered[:6])), wrap=False)
            imgui.end_tooltip()


def _legend() -> None:
    imgui.push_font(None, 13)
    for label, color in (*_COLORS.items(), ("× lost", WHITE), ("stall", RED), ("faint: other turns", DIM)):
        show_text(label, color, wrap=False)
        imgui.same_line(0, 10)
    imgui.new_line()
    imgui.pop_font()


def _draw_lanes(grid: _PacketLanes) -> None:
    canvas, (start, end) = imgui.get_window_draw_list(), (grid.exchange.start, grid.exchange.end)
    for peer in grid.peers:
        canvas.add_line(grid.at(start, peer), grid.at(end, peer), packed_color("#4a5361"))
        canvas.add_text(grid.at(start, peer) - ImVec2(_MARGIN, 6), packed_color(WHITE), as_label(peer[:5]))
    label = f"{(end - start) * 1000:,.0f} ms of the wall clock. Numbers are the turns as they begin."
    canvas.add_text(grid.corner + ImVec2(_MARGIN, grid.size.y + 2), packed_color(DIM), label)


def _draw_turns(grid: _PacketLanes) -> None:
    canvas = imgui.get_window_draw_list()
    for event in grid.exchange.marks:
        if event.peer not in grid.peers or event.clock is None:
            continue
        at = grid.at(event.clock, event.peer)
        if isinstance(event, Stalled):
            began = grid.at(event.clock - event.ms / 1000, event.peer)
            canvas.add_rect_filled(began - ImVec2(0, 2), at + ImVec2(0, 3), packed_color(RED))
        else:
            color = packed_color(WHITE if event.turn == grid.exchange.turn else DIM)
            canvas.add_line(at - ImVec2(0, 5), at + ImVec2(0, 5), color)
            corner = at + ImVec2(2, -14)
            canvas.add_rect_filled(corner, corner + imgui.calc_text_size(str(event.turn)), packed_color(PANEL))
            canvas.add_text(corner, color, str(event.turn))


def _draw_packet(grid: _PacketLanes, packet: PacketSent) -> bool:
    """Draws a packet. Returns True if the mouse is on it."""
    if not {packet.sender, packet.to} <= {*grid.peers}:
        return False
    canvas, is_in_question = imgui.get_window_draw_list(), packet.turn in (None, grid.exchange.turn)
    color = packed_color(_COLORS.get(packet.kind, SKY) + ("ff" if is_in_question else "38"))
    start = grid.at(packet.clock, packet.sender)
    if packet.arrived is None:
        end = start + (grid.at(packet.clock, packet.to) - start) * 0.45 + ImVec2(5, 0)
        for arm in (ImVec2(3, 3), ImVec2(3, -3)):
            canvas.add_line(end - arm, end + arm, packed_color(WHITE) if is_in_question else color, 1.5)
    else:
        end = grid.at(packet.arrived, packet.to)
        canvas.add_circle_filled(end, 2.5 if is_in_question else 1.5, color)
    canvas.add_line(start, end, color, 1.5 if is_in_question else 1)
    nearest = imgui.internal.im_line_closest_point(start, end, mouse := imgui.get_mouse_pos())
    return abs(nearest.x - mouse.x) + abs(nearest.y - mouse.y) <= _REACH


def _words_for(packet: PacketSent) -> str:
    fate = "lost" if packet.arrived is None else f"{(packet.arrived - packet.clock) * 1000:,.0f} ms on the way"
    turn, size = "" if packet.turn is None else f" for turn {packet.turn}", f"{packet.bytes or 0:,.0f} bytes, "
    return f"{packet.sender} to {packet.to}: {packet.kind}{turn}, {size if packet.bytes else ''}{fate}"
