"""The settings of the network lab, each declared once. Sliders, YAML, flags, the schema and docs come from here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple, TypeVar

FEWEST_PEERS, MOST_PEERS = 2, 8
Values = Mapping[str, float]  # some of the settings, by name
Settings = TypeVar("Settings", "LinkSettings", "Machine", "Switches", "Remote")


class NetworkSetting(NamedTuple):
    default: float  # a bool for a switch
    unit: str
    low: float
    high: float
    help: str

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)


def _number(default: float, unit: str, low: float, high: float, help: str) -> Any:
    return field(default=default, metadata={"setting": NetworkSetting(default, unit, low, high, help)})


def _switch(default: bool, help: str) -> Any:
    return _number(default, "switch", 0, 1, help)


@cache
def settings_of(kind: Any) -> dict[str, NetworkSetting]:
    return {one.name: one.metadata["setting"] for one in fields(kind) if "setting" in one.metadata}


def tuned(settings: Settings, values: Values) -> Settings:
    """Returns a copy of the settings with these values. A value that belongs to another class is ignored."""
    kind: Any = type(settings)
    given = ((name, one) for name, one in settings_of(kind).items() if name in values)
    own: Any = {name: bool(values[name]) if one.is_switch else values[name] for name, one in given}
    return replace(settings, **own)


@dataclass(frozen=True)
class LinkSettings:
    """The settings of the link from one peer to another, in that direction only."""

    delay: float = _number(25, "ms", 0, 1500, "One way, so a ping is twice this.")
    jitter: float = _number(0, "ms", 0, 1000, "Up to this much more delay, for each packet. It keeps their order.")
    loss: float = _number(0, "share", 0, 1, "Of the packets, those that never arrive.")
    burst: float = _number(1, "packets", 1, 50, "How many are lost in a row, on average. At 1, each by itself.")
    duplication: float = _number(0, "share", 0, 1, "Those that arrive twice.")
    reordering: float = _number(0, "share", 0, 1, "Those that are held up to 100 ms, while later ones pass.")
    corruption: float = _number(0, "share", 0, 1, "Those that arrive with a bit flipped.")
    bandwidth: float = _number(10_000, "kbit/s", 1, 1_000_000, "Packets queue for up to 3 s, and then are dropped.")
    relayed: bool = _switch(False, "Packets make a second hop like the first, through a relay.")
    cut: bool = _switch(False, "Nothing gets through.")


@dataclass(frozen=True)
class Machine:
    """The settings of a peer's computer."""

    frame_rate: float = _number(60, "Hz", 2, 240, "A peer reads and sends packets once a frame.")
    spike: float = _number(0, "ms", 0, 5000, "How much longer a frame takes when the CPU spikes.")
    spike_every: float = _number(5, "s", 0.1, 600, "The mean time between spikes.")
    search_cost: float = _number(0.1, "ms", 0, 10_000, "What 1,000 expansions of a search add to a frame.")


class Arrangement(StrEnum):
    PEER_TO_PEER = "peer_to_peer"
    FORWARDING = "forwarding"
    SERVER = "server"


@dataclass(frozen=True)
class Switches:
    """The settings of the lockstep protocol."""

    mask: bool = _switch(True, "Ask for up to 64 missing packets at once. Off, it is one each round trip.")
    double_end: bool = _switch(True, "Send each end of a turn twice, so that one lost packet stalls nobody.")
    timeouts: float = _number(1, "×", 1, 1000, "Multiplies every timeout, for a peer that sits in a debugger.")


class Timeouts(NamedTuple):
    """The timeouts of the lockstep protocol, in seconds."""

    detour: float = 1.5  # a peer is silent this long before the host is asked to forward its turns
    silence: float = 6  # a peer is silent this long before it counts as gone
    settling: float = 1  # the set of missing peers must stay the same this long before any is dropped
    minority: float = 6  # a peer stops after this long without contact with a majority
    stall: float = 45  # a peer stops after this long with no new turn
    lobby: float = 30  # the time allowed for every ping to be answered

    def times(self, factor: float) -> "Timeouts":
        return Timeouts(*(seconds * factor for seconds in self))


class RemoteMethod(StrEnum):
    PRIORITIES = "priorities"
    SNAPSHOTS = "snapshots"


@dataclass(frozen=True)
class Remote:
    """The settings of the remote view, which shows what a client would see if a server sent it state."""

    client: int = 2
    method: RemoteMethod = RemoteMethod.PRIORITIES
    view: tuple[float, float, float, float] | None = (
        None  # what it has on screen; by default, the area around its units
    )
    budget: float = _number(50, "objects", 1, 60, "The most in a packet. The server sends 20 packets a second.")
    extrapolation: float = _number(300, "ms", 0, 2000, "How long a unit is carried on at its last known velocity.")
    prediction: bool = _switch(True, "The client moves its own units as soon as it gives an order.")


LINK_SETTINGS, MACHINE_SETTINGS = settings_of(LinkSettings), settings_of(Machine)
PROTOCOL_SETTINGS, REMOTE_SETTINGS = settings_of(Switches), settings_of(Remote)
SETTINGS = LINK_SETTINGS | MACHINE_SETTINGS | PROTOCOL_SETTINGS

CONDITIONS: dict[str, Values] = {  # what a condition leaves out has its default
    "lan": {"delay": 1},
    "broadband": {},
    "wifi": {"delay": 30, "jitter": 30, "loss": 0.03, "burst": 3},
    "overseas": {"delay": 130, "jitter": 10, "loss": 0.01},
    "mobile": {"delay": 70, "jitter": 80, "loss": 0.05, "burst": 2, "reordering": 0.02, "bandwidth": 500},
    "modem": {"delay": 100, "jitter": 20, "loss": 0.01, "bandwidth": 28.8},
    "satellite": {"delay": 310, "jitter": 20, "loss": 0.02},
    "awful": {"delay": 150, "jitter": 100, "loss": 0.2, "burst": 2}
    | dict.fromkeys(("duplication", "reordering", "corruption"), 0.05),
    "laptop": {"frame_rate": 15, "spike": 400, "spike_every": 4},
}


def condition_values(name: str) -> Values:
    """Returns the settings of a named condition. It sets every number of a link, or of a machine, but no switch."""
    declared = MACHINE_SETTINGS if CONDITIONS[name].keys() & MACHINE_SETTINGS.keys() else LINK_SETTINGS
    return {key: one.default for key, one in declared.items() if not one.is_switch} | dict(CONDITIONS[name])
