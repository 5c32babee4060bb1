"""Chooses the tracks that the timeline shows, and how much height they get."""

from itertools import cycle

from pathviz.app.features.timeline.crowd_track import CrowdTrack
from pathviz.app.features.timeline.finding_tracks import BookmarksTrack, FindingsTrack
from pathviz.app.features.timeline.pins import keep_pins
from pathviz.app.features.timeline.plot_track import PlotTrack, plot_tracks
from pathviz.app.features.timeline.shapes import TimelineTrack, TrackLabel, TrackShapes
from pathviz.app.features.timeline.state import TimelineState
from pathviz.app.features.timeline.unit_track import HEIGHT, UnitTrack
from pathviz.app.features.timeline.view import TimeAxis
from pathviz.app.features.units.table import is_mouse_on_a_row
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import GREEN, ORANGE, PINK, RED, SKY, WHITE, YELLOW

MOST_SELECTED = 6  # units that get a track each; more share one
_LINE_COLORS = (SKY, ORANGE, WHITE, GREEN, PINK, YELLOW, RED, "#8f8cff")
_HINT_COLOR = "#7b838f"
_LEAST_FITTED = 3.5 * HEIGHT  # points, so that the findings and a few selected units have room
_MOST_FITTED, _MOST_DRAGGED = 0.25, 0.55  # of the window's height


class EmptyTrack(TimelineTrack):
    """Keeps the place of the selection's track, so that nothing moves when a unit is selected."""

    name, title, height, content = "no selection", "", HEIGHT, None

    def shapes(self, axis: TimeAxis) -> TrackShapes:
        hint = "Select a unit to see its states, events and delays here. Drag here to mark a range."
        return TrackShapes(labels=[TrackLabel(8, HEIGHT / 2 - 8, axis.width, hint, _HINT_COLOR)])

    def hit(self, axis: TimeAxis, x: float, y: float) -> None:
        return None


def tracked_units(work: Workspace) -> dict[int, str]:
    """Returns the units that have a track of their own, the pinned ones first, each with the colour of its lines."""
    selected = work.viewer.selected
    units = dict.fromkeys([*work.pinned, *(selected.tolist() if len(selected) <= MOST_SELECTED else ())])
    return dict(zip(units, cycle(_LINE_COLORS)))


def tracks_of(work: Workspace) -> list[TimelineTrack]:
    """Returns the tracks from the top down. While they are folded there is only one, which is the selection's."""
    keep_pins(work)  # a key or a menu may have shown another branch in this very frame
    state, units, selected = work.state(TimelineState), tracked_units(work), work.viewer.selected
    if not state.is_unfolded:
        if len(selected) > 1:
            return [CrowdTrack(work)]
        return [UnitTrack(work, unit, units[unit]) for unit in selected.tolist() or work.pinned[:1]] or [EmptyTrack()]
    tracks: list[TimelineTrack] = [FindingsTrack(work)]
    if work.source.bookmarks:
        tracks.append(BookmarksTrack(work))
    tracks += [UnitTrack(work, unit, color) for unit, color in units.items()]
    if len(selected) > MOST_SELECTED:
        tracks.append(CrowdTrack(work))
    elif len(units) == len(work.pinned):
        tracks.append(EmptyTrack())
    if state.plots:
        tracks += plot_tracks(work, state.plots, units, state.view.span[0])
    return tracks


class TracksHeight:
    """The height of the tracks, in points.

    It changes only when the user unfolds them, drags their edge, or adds or removes a pin, a plot or the bookmarks.
    A selection or a new finding never changes it, since that would move the map under the mouse.
    """

    def __init__(self) -> None:
        self._chosen: object = None
        self._fitted = self._height = 0.0

    def update(self, work: Workspace, tracks: list[TimelineTrack], window_height: float) -> float:
        is_dragged = work.state(TimelineState).height is not None
        if is_dragged or not (self._height and is_mouse_on_a_row(work)):  # a pin must not move the Units table
            self._height = self._wanted(work, tracks, window_height)
        return self._height

    def _wanted(self, work: Workspace, tracks: list[TimelineTrack], window_height: float) -> float:
        state = work.state(TimelineState)
        chosen = state.is_unfolded, state.height, len(work.pinned), len(state.plots), bool(work.source.bookmarks)
        if chosen != self._chosen:
            self._chosen, self._fitted = chosen, max(_height_of(tracks), _LEAST_FITTED)
        if not state.is_unfolded:
            return HEIGHT
        if state.height is None:
            return max(round(min(self._fitted, _MOST_FITTED * window_height)), HEIGHT)
        return max(round(min(state.height, _MOST_DRAGGED * window_height)), HEIGHT)


def fitted(tracks: list[TimelineTrack], height: float) -> list[TimelineTrack]:
    """Returns the tracks for a height. The plots share any that is spare, and the empty track goes if it is short."""
    if _height_of(tracks) > height:
        tracks = [track for track in tracks if not isinstance(track, EmptyTrack)]
    plots, spare = [track for track in tracks if isinstance(track, PlotTrack)], max(height - _height_of(tracks), 0)
    for plot in plots:
        plot.height += spare // len(plots)
    return tracks


def _height_of(tracks: list[TimelineTrack]) -> float:
    return sum(track.height for track in tracks)


def resize_tracks(work: Workspace, height: float) -> None:
    """Gives the tracks the height that their edge was dragged to. With room for only one track, they fold."""
    state = work.state(TimelineState)
    state.is_unfolded = height > HEIGHT + 8
    state.height = height if state.is_unfolded else None
