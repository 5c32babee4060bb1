"""The legend at the bottom of the Overlays panel. It is apart from the switches, so that they stay where they are."""

from imgui_bundle import ImVec2, imgui

from pathviz.app.shell.colors import DIM
from pathviz.app.shell.widgets import packed_color, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.batches import LegendEntry
from pathviz.overlays.catalogue import OVERLAYS
from pathviz.render.legend import Legend, SteadyLegend, legend_of, terrain_legend
from pathviz.render.picture import RendererPool

_MARK, _TEXT, _SPACING, _GAP = 9, 13, 3, 10  # points
_LEAST_LINES, _LARGEST_SHARE = 7, 0.5  # of the panel's height
_FRAMES_A_LOOK, _LOOKS_KEPT = 6, 10  # while the run plays


class LegendBox:
    def __init__(self) -> None:
        self._steady, self._legend, self._lines = SteadyLegend(_LOOKS_KEPT), Legend(), _LEAST_LINES
        self._starts: list[bool] = []  # whether each entry starts a line
        self._is_wanted, self._timeline = False, object()

    def look(self, work: Workspace, renderers: RendererPool) -> None:
        """Notes what the map has just drawn, if the panel is shown."""
        is_playing = work.playhead.is_playing and self._timeline is work.timeline
        if self._is_wanted and not (is_playing and imgui.get_frame_count() % _FRAMES_A_LOOK):
            panes = 2 if work.second is not None and work.second.is_side_by_side else 1
            views = [renderers.renderer(pane).drawn for pane in range(panes)]
            tiles = {entry: "terrain" for camera, _ in views for entry in terrain_legend(camera)}
            self._legend, self._timeline = self._steady.update(legend_of(views), is_playing) | tiles, work.timeline
        self._is_wanted = False

    def height(self, work: Workspace) -> float:
        """Lays the legend out, and returns the room that it needs. While the run plays, that never shrinks."""
        imgui.push_font(None, _TEXT)
        self._starts = self._line_starts(imgui.get_content_region_avail().x - imgui.get_style().scrollbar_size)
        imgui.pop_font()
        self._lines = max(sum(self._starts), self._lines if work.playhead.is_playing else _LEAST_LINES)
        wanted = self._lines * (_TEXT + _SPACING) + imgui.get_frame_height_with_spacing() + _SPACING
        return min(wanted, imgui.get_content_region_avail().y * _LARGEST_SHARE)

    def _line_starts(self, width: float) -> list[bool]:
        """Returns whether each entry starts a line. They wrap like words."""
        starts, room = [], 0.0
        for entry in self._legend:
            own = _MARK * len(entry.swatches) + _SPACING + 2 + imgui.calc_text_size(entry.meaning).x
            starts.append(own > room)
            room = (width if own > room else room) - own - _GAP
        return starts

    def draw(self, work: Workspace) -> None:
        self._is_wanted = True
        imgui.separator_text("In the picture")
        imgui.push_font(None, _TEXT)
        imgui.push_style_var(imgui.StyleVar_.item_spacing.value, ImVec2(_SPACING + 1, _SPACING))
        if imgui.begin_child("legend"):
            for (entry, overlay), starts_line in zip(self._legend.items(), self._starts, strict=True):
                if not starts_line:
                    imgui.same_line(0, _GAP)
                _draw_marks(entry, work.viewer.ground_color)
                imgui.same_line()
                show_text(entry.meaning, DIM, wrap=starts_line)
                if overlay in OVERLAYS:
                    tooltip(OVERLAYS[overlay].title, OVERLAYS[overlay].help)
        imgui.end_child()
        imgui.pop_style_var()
        imgui.pop_font()


def _draw_marks(entry: LegendEntry, ground_color: str) -> None:
    canvas, corner = imgui.get_window_draw_list(), imgui.get_cursor_screen_pos() + ImVec2(1, 2)
    mark, colors, size = entry.mark, [*map(packed_color, entry.swatches)], ImVec2(_MARK * len(entry.swatches), _MARK)
    imgui.dummy(size + ImVec2(1, 0))
    if mark != "ramp":  # on a patch of ground, so that dark marks show
        canvas.add_rect_filled(corner - ImVec2(1, 1), corner + size + ImVec2(1, 1), packed_color(ground_color), 2)
    if mark == "label":
        canvas.add_rect_filled(corner, corner + size, colors[1], 2)
        canvas.add_rect_filled(corner + ImVec2(4, 3.5), corner + size - ImVec2(4, 3.5), colors[0])
        return
    for i, color in enumerate(colors):
        low = corner + ImVec2(i * _MARK, 0)
        centre, high = low + ImVec2(_MARK / 2, _MARK / 2), low + ImVec2(_MARK, _MARK)
        if mark == "dot":
            canvas.add_circle_filled(centre, _MARK / 2 - 0.5, color)
        elif mark == "ring":
            canvas.add_circle(centre, _MARK / 2 - 1, color, 0, 1.5)
        elif mark == "line":
            canvas.add_line(ImVec2(low.x, high.y - 1), ImVec2(high.x - 1, low.y), color, 2)
        elif mark == "dashes":
            for x in (low.x, low.x + 5):
                canvas.add_rect_filled(ImVec2(x, centre.y - 1), ImVec2(x + 3, centre.y + 1), color)
        else:
            canvas.add_rect_filled(low, high, color)
