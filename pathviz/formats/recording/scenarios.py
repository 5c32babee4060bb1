"""A whole scenario as JSON, with its network. What is read is checked against the limits, and raises ValueError."""

from collections.abc import Mapping
from dataclasses import asdict

import msgspec

from pathviz import limits
from pathviz.errors import printable
from pathviz.formats.recording import documents
from pathviz.formats.recording.bundles import require
from pathviz.formats.recording.documents import Document, number, read_command, whole, write_command
from pathviz.scenario.network.changes import Change, Tune
from pathviz.scenario.network.section import Control, Deed, Give, Input, Network, ScheduledEvent, highest_in
from pathviz.scenario.network.settings import (
    FEWEST_PEERS,
    MOST_PEERS,
    OF_THE_REMOTE,
    SETTINGS,
    Arrangement,
    NetworkSetting,
    Remote,
)
from pathviz.scenario.parameters import PRESETS
from pathviz.scenario.scenario import Expectation, Scenario
from pathviz.world.ground import Terrain


def write_scenario(scenario: Scenario) -> Document:
    network = {} if scenario.network is None else {"network": _write_network(scenario.network)}
    return {key: value for key, value in vars(scenario).items() if key != "network"} | {
        "ground": documents.write_ground(scenario.ground, 0),
        "unit_types": [documents.write_type(kind) for kind in scenario.unit_types.values()],
        "commands": [write_command(command) for command in scenario.commands],
        "expectations": [asdict(rule) for rule in scenario.expectations],
        "params": dict(scenario.params),
        **network,
    }


def read_scenario(given: Document, terrain: Terrain) -> Scenario:
    require(given["preset"] in PRESETS, "the preset")
    return Scenario(
        name=str(given["name"]),
        ground=documents.read_ground(given["ground"], [terrain]),
        about=str(given["about"]),
        unit_types={kind.name: kind for kind in map(documents.read_type, given["unit_types"])},
        commands=tuple(map(read_command, given["commands"])),
        expectations=tuple(map(_read_expectation, given["expectations"])),
        duration=number(given["duration"], 0, limits.DURATION),
        tick_rate=number(given["tick_rate"], 1, limits.TICK_RATE),
        preset=given["preset"],
        seed=whole(given["seed"], 0, limits.SEED),
        params=documents.read_values(given["params"]),
        overlays=tuple(map(str, given["overlays"])),
        network=_read_network(given["network"]) if "network" in given else None,
    )


def _read_expectation(given: Document) -> Expectation:
    kind, group, origin, finding = (str(given[key]) for key in ("kind", "group", "origin", "finding"))
    limit, since = (number(given[key], 0, 1e12) for key in ("limit", "since"))
    return Expectation(kind, group, printable(origin), documents.read_rect(given["rect"]), limit, since, finding)


def write_input(one: Input) -> Document:
    return {"tick": one.tick, **_write_happening(one.happening)}


def read_input(given: Document, network: Network | None) -> Input:
    return Input(whole(given["tick"], 0, 10**15), _read_happening(given, network.peers if network else 0))


def _write_network(network: Network) -> Document:
    plain = msgspec.to_builtins({key: value for key, value in vars(network).items() if key != "events"})
    return {**plain, "events": [*map(_write_happening, network.events)]}


def _read_network(given: Document) -> Network:
    peers, remote = whole(given["peers"], FEWEST_PEERS, MOST_PEERS), msgspec.convert(given["remote"], Remote | None)
    if remote is not None:
        _check_values({name: getattr(remote, name) for name in OF_THE_REMOTE}, OF_THE_REMOTE)
        whole(remote.client, 2, peers)
        documents.read_rect(remote.view or (0, 0, 0, 0))
    setup = msgspec.convert(given["setup"], tuple[Tune, ...])
    for tune in setup:
        _check(tune, peers)
    events = tuple(_read_happening(one, peers) for one in given["events"])
    return Network(peers, Arrangement(given["arrangement"]), setup, events, remote)


def _write_happening(one: ScheduledEvent) -> Document:
    if isinstance(what := one.what, Give):
        return {"time": one.time, "peer": what.peer, "give": write_command(what.command), "alone": what.is_alone}
    return {"time": one.time, "control" if isinstance(what, Control) else "change": msgspec.to_builtins(what)}


def _read_happening(given: Document, peers: int) -> ScheduledEvent:
    what: Deed
    if "give" in given:
        what = Give(whole(given["peer"], 1, peers), read_command(given["give"]), bool(given["alone"]))
    elif "control" in given:
        what = msgspec.convert(given["control"], Control)
        whole(what.peer, 1, peers)
        number(what.back_to, 0, 1e12)
    else:
        what = msgspec.convert(given["change"], Change)
    _check(what, peers)
    return ScheduledEvent(number(given["time"], -1, 1e12), what)


def _check(deed: Deed, peers: int) -> None:
    require(highest_in(deed) <= peers, "a peer")
    if isinstance(deed, Tune):
        _check_values(deed.values, SETTINGS)


def _check_values(values: Mapping[str, float], declared: Mapping[str, NetworkSetting]) -> None:
    require(all(declared[name].low <= value <= declared[name].high for name, value in values.items()), "a setting")
