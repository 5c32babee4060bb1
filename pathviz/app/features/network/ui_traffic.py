"""The Traffic panel: plots of turn length and command delay, bandwidth, and the remote view's error."""

from imgui_bundle import imgui

from pathviz.app.features.network.state import NetworkState
from pathviz.app.features.network.ui_matrix import network_table
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.plots import peaks, plot_line, time_plot
from pathviz.app.shell.widgets import show_text, toggle, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.draw.colors import BLUE, GREEN, GREY, ORANGE, PINK, SKY, WHITE, YELLOW
from pathviz.multiplayer.statistics import BANDWIDTH, DELAY, MEAN_ERROR, TURN_LENGTH, WORST_ERROR, NetworkTable

_COLORS = (SKY, ORANGE, PINK, YELLOW, GREEN, BLUE, WHITE, GREY)
_PLOTS = {  # each with its unit and its help
    "Turns": ("ms", "The length of a turn, and how long a command given as one begins waits to run"),
    "Bandwidth": ("kB/s", "What each peer sends"),
    "Remote error": ("tiles", "How far from the truth the client sees the units"),
    "Remote line": ("each in its own unit", "What the server sends to the client, and what becomes of it"),
}


class TrafficPanel:
    def __init__(self) -> None:
        self._plot = "Turns"

    def __call__(self, work: Workspace) -> None:
        if (table := network_table(work)) is None:
            return
        plots = {name: lines for name in _PLOTS if (lines := _lines(work, table, name))}
        if not plots:
            show_text("There are no turns to plot.", DIM)
            return
        shown = self._plot if self._plot in plots else next(iter(plots))
        for name in plots:
            self._plot = name if toggle(name, name == shown) else self._plot
            tooltip(_PLOTS[name][1])
            imgui.same_line(0, 3)
        imgui.new_line()
        with time_plot(work, shown, _PLOTS[shown][0]) as is_shown:
            for number, (label, key) in enumerate(plots[shown].items() if is_shown else ()):
                plot_line(label, *peaks(work, *table.series[key]), _COLORS[number % len(_COLORS)])


def _lines(work: Workspace, table: NetworkTable, plot: str) -> dict[str, tuple[str, str]]:
    """Returns the keys of a plot's series, by their labels."""
    errors, keys = (MEAN_ERROR, WORST_ERROR), table.series.keys()
    if plot == "Turns":
        peers = [peer for peer in (work.state(NetworkState).peer, *table.peers) if (TURN_LENGTH, peer) in keys]
        lines = {f"{name} at peer {peer}": (name, peer) for peer in peers[:1] for name in (TURN_LENGTH, DELAY)}
    elif plot == "Bandwidth":
        lines = {f"peer {peer}": (BANDWIDTH, peer) for peer in table.peers}
    else:
        lines = {name: (name, peer) for name, peer in keys if not peer and (name in errors) == (plot == "Remote error")}
    return {label: key for label, key in lines.items() if key in keys}
