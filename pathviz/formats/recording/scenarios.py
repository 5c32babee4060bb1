"""A whole scenario as a JSON document, with its network. A reader checks the limits, as those in `documents` do."""

from collections.abc import Mapping
from typing import Annotated

from msgspec import Meta, Struct, convert

from pathviz.formats.recording.bundles import require
from pathviz.formats.recording.documents import (
    Document,
    StoredRect,
    read_command,
    read_fields,
    to_document,
    write_command,
    write_fields,
)
from pathviz.formats.recording.journal import read_ground, write_ground
from pathviz.scenario.field_types import Tick
from pathviz.scenario.network.changes import Change, Id, Tune
from pathviz.scenario.network.section import (
    Control,
    Network,
    NetworkAction,
    NetworkInput,
    PlayerCommand,
    ScheduledEvent,
    highest_peer_in,
)
from pathviz.scenario.network.settings import REMOTE_SETTINGS, SETTINGS, NetworkSetting
from pathviz.scenario.parameters import PRESETS
from pathviz.scenario.scenario import Scenario
from pathviz.world.ground import Terrain

_EVENT_TIMES = Meta(ge=-1, le=10**12)


class _StoredEvent(Struct, omit_defaults=True):
    """An event of the network: a `change`, a `control`, or a command for a `peer` to `give`."""

    time: Annotated[int, _EVENT_TIMES] | Annotated[float, _EVENT_TIMES]
    change: Change | None = None
    control: Control | None = None
    peer: Id | None = None
    give: Document | None = None
    alone: bool | None = None


def write_scenario(scenario: Scenario) -> Document:
    document = write_fields(scenario, "ground", "network") | {"ground": write_ground(scenario.ground, 0)}
    if (network := scenario.network) is not None:
        document["network"] = write_fields(network, "events") | {"events": [*map(_write_event, network.events)]}
    return document


def read_scenario(document: Document, terrain: Terrain) -> Scenario:
    require(document["preset"] in PRESETS, "the preset")
    network = _read_network(document["network"]) if "network" in document else None
    document = {"tags": [], **document}  # an older recording has none
    return read_fields(Scenario, document, ground=read_ground(document["ground"], [terrain]), network=network)


def write_input(given: NetworkInput) -> Document:
    return {"tick": given.tick, **_write_event(given.scheduled_event)}


def read_input(document: Document, network: Network | None) -> NetworkInput:
    event = _read_event(document)
    _check(event.what, network.peers if network else 0)
    return NetworkInput(convert(document["tick"], Tick), event)


def _read_network(document: Document) -> Network:
    network = read_fields(Network, document, events=tuple(map(_read_event, document["events"])))
    if (remote := network.remote) is not None:
        _check_values({name: getattr(remote, name) for name in REMOTE_SETTINGS}, REMOTE_SETTINGS)
        require(2 <= remote.client <= network.peers, "the remote view's client")
        convert(remote.view, StoredRect | None)
    for action in (*network.setup, *(event.what for event in network.events)):
        _check(action, network.peers)
    return network


def _write_event(event: ScheduledEvent) -> Document:
    if isinstance(what := event.what, PlayerCommand):
        stored = _StoredEvent(event.time, peer=what.peer, give=write_command(what.command), alone=what.is_alone)
    elif isinstance(what, Control):
        stored = _StoredEvent(event.time, control=what)
    else:
        stored = _StoredEvent(event.time, change=what)
    return dict(to_document(stored))


def _read_event(document: Document) -> ScheduledEvent:
    stored = convert(document, _StoredEvent)
    if stored.give is not None and stored.peer is not None:
        return ScheduledEvent(stored.time, PlayerCommand(stored.peer, read_command(stored.give), bool(stored.alone)))
    if (action := stored.control or stored.change) is None:
        raise ValueError("an event of the network does nothing")
    return ScheduledEvent(stored.time, action)


def _check(action: NetworkAction, peers: int) -> None:
    require(highest_peer_in(action) <= peers, "a peer")
    if isinstance(action, Tune):
        _check_values(action.values, SETTINGS)


def _check_values(values: Mapping[str, float], declared: Mapping[str, NetworkSetting]) -> None:
    require(all(declared[name].low <= value <= declared[name].high for name, value in values.items()), "a setting")
