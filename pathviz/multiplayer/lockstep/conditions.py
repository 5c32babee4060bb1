"""The settings of every link and machine at one moment."""

from dataclasses import replace
from itertools import permutations

from pathviz.scenario.network.changes import Partition, Tune
from pathviz.scenario.network.settings import LinkSettings, Machine, Switches, tuned


class Conditions:
    def __init__(self, peers: int) -> None:
        ids = range(1, peers + 1)
        self.links, self.machines = dict.fromkeys(permutations(ids, 2), LinkSettings()), dict.fromkeys(ids, Machine())
        self.switches, self.apart = Switches(), frozenset[int]()

    def settings_of(self, sender: int, receiver: int) -> LinkSettings:
        """Returns the settings of a link, with `cut` set if a partition separates the two peers."""
        link = self.links[sender, receiver]
        return replace(link, cut=True) if (sender in self.apart) != (receiver in self.apart) else link

    def apply(self, change: Tune | Partition) -> None:
        if isinstance(change, Partition):
            self.apart = frozenset(change.peers)
            return
        values = change.settings
        self.switches = tuned(self.switches, values)
        self.links |= {ends: tuned(link, values) for ends, link in self.links.items() if change.affects_link(*ends)}
        self.machines |= {p: tuned(one, values) for p, one in self.machines.items() if change.peer in (None, p)}
