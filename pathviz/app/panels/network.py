"""The network: its latency matrix, and the controls of the lab."""

from collections.abc import Mapping
from dataclasses import replace
from statistics import mode

from imgui_bundle import ImVec2, imgui

from pathviz.app import networking
from pathviz.app.panels.latency_matrix import latency_matrix, matrix_width
from pathviz.app.widgets import DIM, action_button, choose, say, tooltip
from pathviz.app.workspace import Workspace
from pathviz.multiplayer.lockstep.conditions import Conditions
from pathviz.multiplayer.statistics import NetworkTable
from pathviz.scenario.network import changes
from pathviz.scenario.network.changes import Tune
from pathviz.scenario.network.section import Control, ControlKind, Deed, Network
from pathviz.scenario.network.settings import (
    CONDITIONS,
    FEWEST_PEERS,
    MOST_PEERS,
    OF_A_LINK,
    OF_A_MACHINE,
    OF_THE_PROTOCOL,
    OF_THE_REMOTE,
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


def network_table(work: Workspace) -> NetworkTable | None:
    """If there is none to show, it says why."""
    if (table := networking.table_of(work)) is not None and not (
        table.is_empty and networking.network_of(work) is None
    ):
        return table
    if table is None:
        say("Reading the run.", DIM)
    elif work.source.recording is None:
        say("This has no network events. A trace gives them as turn, ping and stall.", DIM)
    else:
        say("This run is on no network.", DIM)
        action_button(work, "network", "Play it on one")
    return None


class NetworkPanel:
    def __init__(self) -> None:
        self._held: tuple[str, float] | None = None  # a slider that is being dragged, and its value

    def __call__(self, work: Workspace) -> None:
        if (table := network_table(work)) is None:
            return
        network = networking.network_of(work)
        imgui.begin_child("matrix", ImVec2(0 if network is None else matrix_width(table), 0))
        if table.peers:
            latency_matrix(work, table)
        else:
            is_live = work.live is not None and not work.timeline.end
            say("The peers ping each other when the run begins." if is_live else _ELSEWHERE, DIM)
        imgui.end_child()
        if network is not None:
            imgui.same_line()
            imgui.begin_child("controls")
            self._controls(work, network, networking.conditions_now(work, network, table))
            imgui.end_child()

    def _controls(self, work: Workspace, network: Network, now: Conditions) -> None:
        _game(work, network)
        state, peer = work.network, work.network.peer_among(network.peers)
        state.link = state.link if state.link in now.links else None
        scope = Tune({}, "", *state.link) if state.link else Tune({}, peer=None if state.is_for_all else peer)
        declared = OF_A_LINK if state.link else OF_A_LINK | OF_A_MACHINE | (OF_THE_PROTOCOL if state.is_for_all else {})
        _scope(work, network, scope, declared)
        _events(work, peer, now)
        alike = [vars(link) for ends, link in now.links.items() if scope.bears_on(*ends)]
        alike += [vars(one) for peer, one in now.machines.items() if scope.peer in (None, peer)] + [vars(now.switches)]
        values = {name: mode(one[name] for one in alike if name in one) for name in declared}
        if changed := self._settings("settings", declared, values):
            [(name, value)] = changed.items()
            networking.do(work, f"{name} = {value:g}", Tune(changed, "", scope.peer, scope.to))
        if network.remote is not None:
            imgui.separator_text(f"Peer {network.remote.client}'s remote view")
            if changed := self._settings("remote", OF_THE_REMOTE, vars(network.remote), " It starts the run again."):
                networking.play_on(work, replace(network, remote=tuned(network.remote, changed)))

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
        """A slider's value is given when it is let go."""
        label = name.replace("_", " ")
        if setting.is_switch:
            return float(not value) if imgui.checkbox(f"{label}###{name}", bool(value))[0] else None
        left = imgui.get_cursor_pos_x()
        imgui.align_text_to_frame_padding()
        say(label, wrap=False)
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


def _game(work: Workspace, network: Network) -> None:
    """What only a new game can change."""
    again, counts = " It starts the run again.", [f"{count} peers" for count in range(FEWEST_PEERS, MOST_PEERS + 1)]
    if picked := choose("peers", f"{network.peers} peers", counts, 80, f"Copies of the simulation.{again}"):
        networking.play_on(work, replace(network, peers=int(picked.split()[0])))
    _beside(116)
    current = network.arrangement.replace("_", " ")
    if picked := choose("arrangement", current, _ARRANGEMENTS, 116, f"How commands reach everyone.{again}"):
        networking.play_on(work, replace(network, arrangement=_ARRANGEMENTS[picked]))
    _beside(146)
    current = next(name for name, method in _REMOTES.items() if method == (network.remote and network.remote.method))
    if picked := choose("remote", current, _REMOTES, 146, f"Show what a client that is sent state would see.{again}"):
        method = _REMOTES[picked]
        networking.play_on(
            work,
            replace(network, remote=None if method is None else replace(network.remote or Remote(), method=method)),
        )
    _beside(60)
    action_button(work, "save case", "Save...")


def _beside(width: float) -> None:
    imgui.same_line(0, 4)
    if imgui.get_content_region_avail().x < width:
        imgui.new_line()


def _scope(work: Workspace, network: Network, scope: Tune, declared: Mapping[str, NetworkSetting]) -> None:
    state, peers = work.network, [f"peer {peer}" for peer in range(1, network.peers + 1)]
    current = f"{scope.peer} to {scope.to} only" if scope.to else f"peer {scope.peer}" if scope.peer else _EVERYONE
    help = "Whose settings these are. Where they differ it shows the commonest. For one link, click its cell."
    if picked := choose("scope", current, [_EVERYONE, *peers], 104, help):
        state.link, state.is_for_all = None, picked == _EVERYONE
        state.peer = state.peer if state.is_for_all else picked.split()[1]
    _beside(104)
    conditions = [name for name, values in CONDITIONS.items() if values.keys() <= declared.keys()]
    if picked := choose("condition", "Condition", conditions, 104, "Give them all the values of a named condition"):
        networking.do(work, f"{picked} for {current}", Tune({}, picked, scope.peer, scope.to))


def _events(work: Workspace, peer: int, now: Conditions) -> None:
    is_apart = peer in now.apart
    deeds: dict[str, list[Deed]] = {
        "is let back" if is_apart else "is cut off": [changes.Partition(tuple(sorted(now.apart ^ {peer})))],
        "freezes for half a second": [changes.Freeze(peer, 500)],
        "sends 20 kB of commands": [changes.Chatter(peer, 20_000)],
        "pauses and resumes": [Control(peer, ControlKind.PAUSE), Control(peer, ControlKind.RESUME)],
        "leaves": [changes.Leave(peer)],
        "crashes": [changes.Crash(peer)],
    }
    _beside(134)
    help = f"You play as peer {peer}: these happen to it, and your orders are its own. Click another in the matrix."
    if picked := choose("events", f"Peer {peer} now...", deeds, 134, help):
        networking.do(work, f"peer {peer} {picked}", *deeds[picked])
