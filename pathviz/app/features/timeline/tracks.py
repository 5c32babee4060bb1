"""Chooses the tracks that the timeline shows, and how much height they get."""

from itertools import cycle

from pathviz.app.features.timeline.crowd_track import CrowdTrack
from pathviz.app.features.timeline.finding_tracks import BookmarksTrack, FindingsTrack
from pathviz.app.features.timeline.pins import keep_pins
from pathviz.app.features.timeline.plot_track import PlotTrack, plot_tracks
from pathviz.app.features.timeline.shapes import TimelineTrack
from pathviz.app.features.timeline.state import TimelineState
from pathviz.app.features.timeline.unit_track import HEIGHT, UnitTrack
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import GREEN, ORANGE, PINK, RED, SKY, WHITE, YELLOW

MOST_SELECTED = 6  # units that get a track each; more share one
_LINE_COLORS = (SKY, ORANGE, WHITE, GREEN, PINK, YELLOW, RED, "#8f8cff")
_MOST_FITTED, _MOST_DRAGGED = 0.25, 0.55  # of the window's height


def tracked_units(work: Workspace) -> dict[int, str]:
    """Returns the units that have a track of their own, the pinned ones first, each with the colour of its lines."""
    selected = work.viewer.selected
    units = dict.fromkeys([*work.pinned, *(selected.tolist() if len(selected) <= MOST_SELECTED else ())])
    return dict(zip(units, cycle(_LINE_COLORS)))


def tracks_of(work: Workspace) -> list[TimelineTrack]:
    """Returns the tracks from the top down. While they are folded there is at most one, which is the selection's."""
    keep_pins(work)  # a key or a menu may have shown another branch in this very frame
    state, units, selected = work.state(TimelineState), tracked_units(work), work.viewer.selected
    if not state.is_unfolded:
        if len(selected) > 1:
            return [CrowdTrack(work)]
        return [UnitTrack(work, unit, units[unit]) for unit in selected.tolist() or work.pinned[:1]]
    tracks: list[TimelineTrack] = [FindingsTrack(work)]
    if work.source.bookmarks:
        tracks.append(BookmarksTrack(work))
    tracks += [UnitTrack(work, unit, color) for unit, color in units.items()]
    if len(selected) > MOST_SELECTED:
        tracks.append(CrowdTrack(work))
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
        self._fitted = 0.0

    def update(self, work: Workspace, tracks: list[TimelineTrack], window_height: float) -> float:
        state = work.state(TimelineState)
        chosen = state.is_unfolded, state.height, len(work.pinned), len(state.plots), bool(work.source.bookmarks)
        if chosen != self._chosen:
            self._chosen, self._fitted = chosen, _needed_height(tracks)
        if not state.is_unfolded:
            return HEIGHT
        if state.height is None:
            return max(round(min(self._fitted, _MOST_FITTED * window_height)), HEIGHT)
        return max(round(min(state.height, _MOST_DRAGGED * window_height)), HEIGHT)


def stretch_plots(tracks: list[TimelineTrack], height: float) -> None:
    """Shares among the plots any height that the tracks leave over, apart from the room for a selected unit."""
    plots = [track for track in tracks if isinstance(track, PlotTrack)]
    spare = max(height - _needed_height(tracks), 0)
    for plot in plots:
        plot.height += spare // len(plots)


def _needed_height(tracks: list[TimelineTrack]) -> float:
    has_unit = any(isinstance(track, UnitTrack | CrowdTrack) for track in tracks)
    return sum(track.height for track in tracks) + (0 if has_unit else HEIGHT)


def resize_tracks(work: Workspace, height: float) -> None:
    """Gives the tracks the height that their edge was dragged to. With room for only one track, they fold."""
    state = work.state(TimelineState)
    state.is_unfolded = height > HEIGHT + 8
    state.height = height if state.is_unfolded else None
