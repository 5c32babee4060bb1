"""The Network panel: the latency matrix, and the controls of the lab."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import mode

from imgui_bundle import ImVec2, imgui

from pathviz.app.features.network.feature import (
    HITCHES,
    NETWORK,
    TRAFFIC,
    change_network,
    conditions_now,
    restart_on_network,
)
from pathviz.app.features.network.state import NetworkState
from pathviz.app.features.network.ui_hitches import HitchesPanel
from pathviz.app.features.network.ui_matrix import latency_matrix, matrix_width, network_table
from pathviz.app.features.network.ui_traffic import TrafficPanel
from pathviz.app.shell.colors import DIM
from pathviz.app.shell.feature import FeatureUi
from pathviz.app.shell.widgets import action_button, dropdown, show_text, tooltip
from pathviz.app.shell.workspace import Workspace
from pathviz.multiplayer.lockstep.conditions import Conditions
from pathviz.scenario.network import changes
from pathviz.scenario.network.changes import Tune
from pathviz.scenario.network.section import Control, ControlKind, Network, NetworkAction
from pathviz.scenario.network.settings import (
    CONDITIONS,
    FEWEST_PEERS,
    LINK_SETTINGS,
    MACHINE_SETTINGS,
    MOST_PEERS,
    PROTOCOL_SETTINGS,
    REMOTE_SETTINGS,
    Arrangement,
    NetworkSetting,
    Remote,
    RemoteMethod,
    tuned,
)

_COLUMN, _LABEL = 190, 84  # points
_ARRANGEMENTS = {one.value.replace("_", " "): one for one in Arrangement}
_REMOTES = {"no remote view": None} | {f"remote: {method}": method for method in RemoteMethod}
_EVERYONE = "everyone"
_ELSEWHERE = "This is one peer's own run. The network's events are in the original, among the Futures."


class NetworkPanel:
    def __init__(self) -> None:
        self._held: tuple[str, float] | None = None  # a slider that is being dragged, and its value

    def __call__(self, work: Workspace) -> None:
        if (table := network_table(work)) is None:
            return
        network = work.source.network
        imgui.begin_child("matrix", ImVec2(0 if network is None else matrix_width(table), 0))
        if table.peers:
            latency_matrix(work, table)
        else:
            is_live = work.live is not None and not work.timeline.end
            show_text("The peers ping each other when the run begins." if is_live else _ELSEWHERE, DIM)
        imgui.end_child()
        if network is not None:
            imgui.same_line()
            imgui.begin_child("controls")
            self._controls(work, network, conditions_now(work, network, table))
            imgui.end_child()

    def _controls(self, work: Workspace, network: Network, now: Conditions) -> None:
        _game_settings(work, network)
        state = work.state(NetworkState)
        peer = state.peer_among(network.peers)
        state.link = state.link if state.link in now.links else None
        scope = Tune({}, "", *state.link) if state.link else Tune({}, peer=None if state.is_for_all else peer)
        declared = (
            LINK_SETTINGS
            if state.link
            else LINK_SETTINGS | MACHINE_SETTINGS | (PROTOCOL_SETTINGS if state.is_for_all else {})
        )
        _scope(work, network, scope, declared)
        _events(work, peer, now)
        alike = [vars(link) for ends, link in now.links.items() if scope.affects_link(*ends)]
        alike += [vars(one) for peer, one in now.machines.items() if scope.peer in (None, peer)] + [vars(now.switches)]
        values = {name: mode(one[name] for one in alike if name in one) for name in declared}
        if changed := self._settings("settings", declared, values):
            [(name, value)] = changed.items()
            change_network(work, f"{name} = {value:g}", Tune(changed, "", scope.peer, scope.to))
        if network.remote is not None:
            imgui.separator_text(f"Peer {network.remote.client}'s remote view")
            if changed := self._settings("remote", REMOTE_SETTINGS, vars(network.remote), " It starts the run again."):
                restart_on_network(work, replace(network, remote=tuned(network.remote, changed)))

    def _settings(
        self, title: str, declared: Mapping[str, NetworkSetting], values: Mapping[str, float], note: str = ""
    ) -> dict[str, float]:
        changed = {}
        if imgui.begin_table(title, max(int(imgui.get_content_region_avail().x // _COLUMN), 1)):
            for name, setting in declared.items():
                imgui.table_next_column()
                if (value := self._control(name, setting, values[name])) is not None:
                    changed = {name: value}
                tooltip(f"{name}: {setting.help}{note}")
            imgui.end_table()
        return changed

    def _control(self, name: str, setting: NetworkSetting, value: float) -> float | None:
        """Draws one setting. Returns its new value, once the user lets go of the slider."""
        label = name.replace("_", " ")
        if setting.is_switch:
            return float(not value) if imgui.checkbox(f"{label}###{name}", bool(value))[0] else None
        left = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        show_text(label, wrap=False)
        imgui.same_line()
        imgui.set_cursor_pos_x(left + _LABEL)
        imgui.set_next_item_width(-1)
        is_share, flags = setting.unit == "share", imgui.SliderFlags_
        scale, shape = (100, "%.1f%%") if is_share else (1, f"%.{int(value < 100 and value % 1 != 0)}f {setting.unit}")
        shown = self._held[1] if self._held and self._held[0] == name else value
        span, style = (setting.low * scale, setting.high * scale), flags.logarithmic.value | flags.always_clamp.value
        has_moved, moved = imgui.slider_float(f"##{name}", shown * scale, *span, shape, style)
        if has_moved:
            self._held = name, min(max(round(moved / scale, 3), setting.low), setting.high)
        if self._held is None or self._held[0] != name or imgui.is_item_active():
            return None
        (_, value), self._held = self._held, None
        return value


def _game_settings(work: Workspace, network: Network) -> None:
    """Draws the settings that restart the run when they change."""
    again, counts = " It starts the run again.", [f"{count} peers" for count in range(FEWEST_PEERS, MOST_PEERS + 1)]
    if picked := dropdown("peers", f"{network.peers} peers", counts, 80, f"Copies of the simulation.{again}"):
        restart_on_network(work, replace(network, peers=int(picked.split()[0])))
    _same_line_if_room(116)
    current = network.arrangement.replace("_", " ")
    if picked := dropdown("arrangement", current, _ARRANGEMENTS, 116, f"How commands reach everyone.{again}"):
        restart_on_network(work, replace(network, arrangement=_ARRANGEMENTS[picked]))
    _same_line_if_room(146)
    current = next(name for name, method in _REMOTES.items() if method == (network.remote and network.remote.method))
    if picked := dropdown("remote", current, _REMOTES, 146, f"Show what a client that is sent state would see.{again}"):
        method = _REMOTES[picked]
        restart_on_network(
            work,
            replace(network, remote=None if method is None else replace(network.remote or Remote(), method=method)),
        )
    _same_line_if_room(60)
    action_button(work, "network.save_case", "Save...")


def _same_line_if_room(width: float) -> None:
    imgui.same_line(0, 4)
    if imgui.get_content_region_avail().x < width:
        imgui.new_line()


def _scope(work: Workspace, network: Network, scope: Tune, declared: Mapping[str, NetworkSetting]) -> None:
    state, peers = work.state(NetworkState), [f"peer {peer}" for peer in range(1, network.peers + 1)]
    current = f"{scope.peer} to {scope.to} only" if scope.to else f"peer {scope.peer}" if scope.peer else _EVERYONE
    help = "Whose settings these are. Where they differ it shows the commonest. For one link, click its cell."
    if picked := dropdown("scope", current, [_EVERYONE, *peers], 104, help):
        state.link, state.is_for_all = None, picked == _EVERYONE
        state.peer = state.peer if state.is_for_all else picked.split()[1]
    _same_line_if_room(104)
    conditions = [name for name, values in CONDITIONS.items() if values.keys() <= declared.keys()]
    if picked := dropdown("condition", "Condition", conditions, 104, "Give them all the values of a named condition"):
        change_network(work, f"{picked} for {current}", Tune({}, picked, scope.peer, scope.to))


def _events(work: Workspace, peer: int, now: Conditions) -> None:
    is_apart = peer in now.apart
    events: dict[str, list[NetworkAction]] = {
        "is let back" if is_apart else "is cut off": [changes.Partition(tuple(sorted(now.apart ^ {peer})))],
        "freezes for half a second": [changes.Freeze(peer, 500)],
        "sends 20 kB of commands": [changes.Chatter(peer, 20_000)],
        "pauses and resumes": [Control(peer, ControlKind.PAUSE), Control(peer, ControlKind.RESUME)],
        "leaves": [changes.Leave(peer)],
        "crashes": [changes.Crash(peer)],
    }
    _same_line_if_room(134)
    help = f"You play as peer {peer}: these happen to it, and your orders are its own. Click another in the matrix."
    if picked := dropdown("events", f"Peer {peer} now...", events, 134, help):
        change_network(work, f"peer {peer} {picked}", *events[picked])


def ui() -> FeatureUi:
    return FeatureUi({NETWORK: NetworkPanel(), HITCHES: HitchesPanel(), TRAFFIC: TrafficPanel()})
