"""The flags that put a scenario on a network, or change the one that it has."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import replace

from pathviz.cli.options.value_types import positive_number, whole_number
from pathviz.errors import InputError, quoted, suggestion
from pathviz.scenario.network.changes import Tune
from pathviz.scenario.network.section import Network
from pathviz.scenario.network.settings import (
    CONDITIONS,
    FEWEST_PEERS,
    MOST_PEERS,
    REMOTE_SETTINGS,
    SETTINGS,
    Arrangement,
    NetworkSetting,
    Remote,
    RemoteMethod,
    tuned,
)
from pathviz.scenario.parameters import SWITCH_WORDS

_ALL = SETTINGS | REMOTE_SETTINGS


def add_network(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the network", "These win over the scenario's network section.").add_argument
    add(
        "--peers",
        type=whole_number(FEWEST_PEERS, MOST_PEERS),
        metavar="N",
        help="2 to 8; default: the scenario's, or 2",
    )
    add("--arrangement", choices=[*map(str, Arrangement)], help="default: the scenario's, or peer_to_peer")
    add_conditions(add, _ALL)
    add("--remote", choices=[*map(str, RemoteMethod)], help="also show what a client that is sent state would see")


def add_conditions(add: Callable[..., object], declared: Mapping[str, NetworkSetting]) -> None:
    conditions = [name for name, values in CONDITIONS.items() if values.keys() <= declared.keys()]
    add("--condition", choices=conditions, help="named settings, which the next three go on top of")
    add("--latency", type=positive_number(0, 2 * SETTINGS["delay"].high), metavar="MS", help="the round trip")
    add("--loss", type=positive_number(0, 1), metavar="SHARE", help="of all packets, from 0 to 1")
    help = f"any of: {', '.join(declared)}; may be repeated"
    add("--net", action="append", default=[], metavar="NAME=VALUE", help=help)


def values_from(arguments: argparse.Namespace, declared: Mapping[str, NetworkSetting]) -> dict[str, float]:
    """Returns the settings from --latency, --loss and --net, which override those of --condition."""
    flagged = {"delay": arguments.latency and arguments.latency / 2, "loss": arguments.loss}
    given = dict(_assignment(text, declared) for text in arguments.net)
    return {name: value for name, value in flagged.items() if value is not None} | given


def has_network_flags(arguments: argparse.Namespace) -> bool:
    names = ("peers", "arrangement", "condition", "latency", "loss", "net", "remote")
    return any(getattr(arguments, name) not in (None, []) for name in names)


def network_from(arguments: argparse.Namespace, own: Network | None) -> Network:
    network, values = own or Network(), values_from(arguments, _ALL)
    tune = Tune({name: value for name, value in values.items() if name in SETTINGS}, arguments.condition or "")
    remote = network.remote
    if arguments.remote:
        remote = replace(remote or Remote(), method=RemoteMethod(arguments.remote))
    if remote is None and (stray := sorted(values.keys() & REMOTE_SETTINGS.keys())):
        raise InputError(f"--net {stray[0]} is for the remote view, so it needs --remote")
    network = replace(
        network,
        peers=arguments.peers or network.peers,
        arrangement=Arrangement(arguments.arrangement or network.arrangement),
        setup=(*network.setup, tune) if tune.settings else network.setup,
        remote=remote and tuned(remote, values),
    )
    if (highest := network.highest_peer) > network.peers:
        raise InputError(f"--peers is {network.peers}, but the scenario's network names peer {highest}")
    return network


def _assignment(text: str, declared: Mapping[str, NetworkSetting]) -> tuple[str, float]:
    name, equals, given = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--net takes NAME=VALUE, not {quoted(text)}")
    if (setting := declared.get(name)) is None:
        raise InputError(f"--net: there is no setting {quoted(name)}. {suggestion(name, declared)}")
    if setting.is_switch:
        if given.lower() not in SWITCH_WORDS:
            raise InputError(f"--net: {name} should be on or off, not {quoted(given)}")
        return name, float(SWITCH_WORDS[given.lower()])
    try:
        return name, positive_number(setting.low, setting.high)(given)
    except argparse.ArgumentTypeError:
        span = f"a number from {setting.low:,g} to {setting.high:,g} ({setting.unit})"
        raise InputError(f"--net: {name} should be {span}, not {quoted(given)}") from None
