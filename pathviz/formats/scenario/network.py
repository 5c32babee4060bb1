"""Reading and writing the `network` section of a scenario. docs/network.md describes it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pathviz import limits
from pathviz.errors import quoted
from pathviz.formats.scenario.references import References, area_on
from pathviz.formats.scenario.script import ACTIONS, STEP_KEYS, read_step, require_true
from pathviz.formats.yaml.values import Value
from pathviz.scenario.commands import Command
from pathviz.scenario.network import changes
from pathviz.scenario.network.changes import LONGEST_FREEZE, MOST_CHATTER, Tune
from pathviz.scenario.network.section import Control, ControlKind, Network, NetworkAction, PlayerCommand, ScheduledEvent
from pathviz.scenario.network.settings import (
    CONDITIONS,
    FEWEST_PEERS,
    LINK_SETTINGS,
    MACHINE_SETTINGS,
    MOST_PEERS,
    REMOTE_SETTINGS,
    SETTINGS,
    Arrangement,
    NetworkSetting,
    Remote,
    RemoteMethod,
    tuned,
)

_LINK_KEYS = ("peer", "between", "from", "to")
_PEER_ACTIONS = ("crash", "leave", "freeze", "chatter", *ControlKind)
_NETWORK_ACTIONS = ("partition", "heal", *_PEER_ACTIONS)
_SETTING_KEYS = ("condition", *SETTINGS)


def read_network(value: Value, references: References, buildings: list[str]) -> Network:
    if isinstance(value.content, str):
        return Network(setup=(Tune({}, value.choice("the network's condition", CONDITIONS)),))
    _refuse_latency(value)
    top = value.fields("the network", ("peers", "arrangement", *_SETTING_KEYS, "events", "remote"))
    peers = top["peers"].integer("the number of peers", FEWEST_PEERS, MOST_PEERS) if "peers" in top else FEWEST_PEERS
    reader, network = _NetworkReader(peers, references, buildings), Network(peers)
    if "arrangement" in top:
        network = replace(
            network, arrangement=Arrangement(top["arrangement"].choice("the arrangement", [*Arrangement]))
        )
    setup, events = [reader.tune(value, top)], []
    entries = top["events"].items("the network's events") if "events" in top else []
    if len(entries) > limits.NETWORK_EVENTS:
        raise value.error(f"the network has over {limits.NETWORK_EVENTS:,} events, which is the limit")
    reader.add_buildings(entries)
    for entry in entries:
        _refuse_latency(entry)
        given = entry.fields("an event", (*_LINK_KEYS, *_SETTING_KEYS, *_NETWORK_ACTIONS, *STEP_KEYS, "alone"))
        for action in reader.actions(entry, given):
            if isinstance(action, Tune) and "time" not in given:
                setup.append(action)
            else:
                events.append(
                    ScheduledEvent(given["time"].number("a time", 0, limits.DURATION) if "time" in given else 0, action)
                )
    remote = reader.remote(top["remote"]) if "remote" in top else None
    events.sort(key=lambda one: one.time)
    return replace(network, setup=tuple(one for one in setup if one.settings), events=tuple(events), remote=remote)


def _values(given: Mapping[str, Value], declared: Mapping[str, NetworkSetting]) -> dict[str, float]:
    def read(name: str, one: NetworkSetting) -> float:
        if one.is_switch:
            return float(given[name].flag(name))
        return given[name].number(f"{name} ({one.unit})", one.low, one.high)

    return {name: read(name, declared[name]) for name in given if name in declared}


class _NetworkReader:
    def __init__(self, peers: int, references: References, buildings: list[str]) -> None:
        self._peers, self._references, self._buildings = peers, references, buildings[:]

    def add_buildings(self, entries: list[Value]) -> None:
        builds = (entry.entries("an event").get("build") for entry in entries)
        self._buildings += [name for build in builds if build and build.content for name in build.entries("build")]

    def _peer(self, value: Value) -> int:
        return value.integer("a peer", 1, self._peers)

    def actions(self, entry: Value, given: dict[str, Value]) -> list[NetworkAction]:
        kinds = [key for key in given if key in (*_NETWORK_ACTIONS, *ACTIONS)] + [
            key for key in given if key in _SETTING_KEYS
        ][:1]
        if not kinds:
            raise entry.error(f"an event needs a setting, an order, or one of: {', '.join(_NETWORK_ACTIONS)}")
        if len(kinds) > 1:
            raise entry.error(f"an event has both {quoted(kinds[0])} and {quoted(kinds[1])}; give each its own")
        if (kind := kinds[0]) in _SETTING_KEYS:
            entry.fields("a change of settings", ("time", *_LINK_KEYS, *_SETTING_KEYS))
            return [self.tune(entry, given)]
        if kind in ("partition", "heal"):
            entry.fields(quoted(kind), ("time", kind))
            return [self._partition(kind, given[kind])]
        extras = (*STEP_KEYS, "alone") if kind in ACTIONS else ("time", kind)
        peer = self._peer(entry.fields(quoted(kind), ("peer", *extras), required=["peer"])["peer"])
        if kind in ACTIONS:
            is_alone = "alone" in given and given["alone"].flag("alone")
            return [
                PlayerCommand(peer, one, is_alone) for one in read_step(entry, given, self._references, self._buildings)
            ]
        return [_peer_action(peer, kind, given[kind])]

    def _partition(self, kind: str, value: Value) -> NetworkAction:
        if kind == "heal":
            require_true(kind, value)
            return changes.Partition(())
        apart = {self._peer(peer) for peer in value.items("a partition", "a list of the peers that are cut off")}
        if len(apart) in (0, self._peers):
            raise value.error("a partition should cut some of the peers off from the rest")
        return changes.Partition(tuple(sorted(apart)))

    def tune(self, entry: Value, given: dict[str, Value]) -> Tune:
        condition = given["condition"].choice("the condition", CONDITIONS) if "condition" in given else ""
        who = [key for key in _LINK_KEYS if key in given]
        if who not in ([], ["peer"], ["between"], ["from", "to"]):
            raise entry.error('name a "peer", or a link with "between", or with both "from" and "to"')
        ends = given["between"].items('"between"', "two peers", 2) if "between" in given else [given[k] for k in who]
        peer, to = [*map(self._peer, ends), None, None][:2]
        tune = Tune(_values(given, SETTINGS), condition, peer, to, "between" in given)
        if peer is not None and peer == to:
            raise entry.error("a link joins two different peers")
        allowed = SETTINGS if peer is None else LINK_SETTINGS if to else LINK_SETTINGS | MACHINE_SETTINGS
        if stray := [name for name in tune.settings if name not in allowed]:
            whose = "a peer" if stray[0] in MACHINE_SETTINGS else "the whole network"
            raise entry.error(f"{quoted(stray[0])} is a setting of {whose}")
        return tune

    def remote(self, value: Value) -> Remote | None:
        if isinstance(value.content, str):
            is_method = value.content.lower() not in ("true", "false", "yes", "no", "on", "off")
            if is_method:
                return Remote(method=RemoteMethod(value.choice("the remote view's method", [*RemoteMethod])))
            return Remote() if value.flag("remote") else None
        given = value.fields("the remote view", ("client", "method", "view", *REMOTE_SETTINGS))
        readers: dict[str, Callable[[Value], Any]] = {
            "client": lambda one: one.integer("the client", 2, self._peers),
            "method": lambda one: RemoteMethod(one.choice("the method", [*RemoteMethod])),
            "view": lambda one: tuple(area_on(self._references.ground, one, "the view")),
        }
        remote = Remote(**{key: read(given[key]) for key, read in readers.items() if key in given})
        return tuned(remote, _values(given, REMOTE_SETTINGS))


def _peer_action(peer: int, kind: str, value: Value) -> NetworkAction:
    if kind == "freeze":
        return changes.Freeze(peer, value.number("freeze (ms)", 0, LONGEST_FREEZE))
    if kind == "chatter":
        return changes.Chatter(peer, value.integer("chatter (bytes)", 0, MOST_CHATTER))
    if kind == ControlKind.FORK:
        return Control(peer, ControlKind.FORK, value.number("the time to go back to", 0, limits.DURATION))
    require_true(kind, value)
    if kind == "crash":
        return changes.Crash(peer)
    return changes.Leave(peer) if kind == "leave" else Control(peer, ControlKind(kind))


def plain_network(network: Network, step_of: Callable[[Command], dict[str, Any]]) -> dict[str, Any]:
    """Returns the keys and values of the `network` section. `step_of` writes a command as a script entry."""
    top: dict[str, Any] = {"peers": network.peers, "arrangement": network.arrangement.value}
    setup = list(network.setup)
    if setup and setup[0].peer is None:
        top |= _plain_action(setup.pop(0), step_of)
    if (remote := network.remote) is not None:
        own = {key: value for key, value in vars(remote).items() if value != getattr(Remote, key)}
        top["remote"] = own | {"method": remote.method.value}
    events = [_plain_action(one, step_of) for one in setup]
    return top | {
        "events": events + [{"time": max(one.time, 0)} | _plain_action(one.what, step_of) for one in network.events]
    }


def _plain_action(action: NetworkAction, step_of: Callable[[Command], dict[str, Any]]) -> dict[str, Any]:
    match action:
        case Tune(values, condition, peer, to, both_ways):
            link = {"between": [peer, to]} if both_ways else {"from": peer, "to": to}
            who: dict[str, Any] = {} if peer is None else {"peer": peer} if to is None else link
            plain = {name: bool(value) if SETTINGS[name].is_switch else value for name, value in values.items()}
            return who | ({"condition": condition} if condition else {}) | plain
        case changes.Partition(peers):
            return {"partition": peers} if peers else {"heal": True}
        case changes.Crash(peer) | changes.Leave(peer):
            return {"peer": peer, type(action).__name__.lower(): True}
        case changes.Freeze(peer, amount) | changes.Chatter(peer, amount):
            return {"peer": peer, type(action).__name__.lower(): amount}
        case Control(peer, verb, back_to):
            return {"peer": peer, verb.value: back_to if verb is ControlKind.FORK else True}
        case PlayerCommand(peer, command, is_alone):
            return {"peer": peer, **step_of(replace(command, time=0)), **({"alone": True} if is_alone else {})}


def _refuse_latency(value: Value) -> None:
    """Explains that the key is "delay". People try "latency", because that is the name of the flag."""
    if isinstance(value.content, dict) and "latency" in value.content:
        raise value.content["latency"].error('in a file it is "delay", which is one way: half of --latency')
