"""A recording of our engine: an archive, with the scenario and commands that are needed to run it again."""

from bisect import bisect_right
from dataclasses import dataclass, field

import msgspec

from pathviz.formats.recording import tables
from pathviz.formats.recording.archive import Archive, StoredChunk
from pathviz.formats.recording.bundles import Bundle
from pathviz.formats.recording.container import Payload
from pathviz.formats.recording.keyframes import read_keyframe
from pathviz.scenario.commands import Intervention
from pathviz.scenario.network.section import NetworkInput
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sim.snapshot import Snapshot
from pathviz.sim.version import HASHING, REVISION
from pathviz.world.ground import Ground


@dataclass(eq=False, kw_only=True)
class Recording(Archive):
    scenario: Scenario
    interventions: list[Intervention] = field(default_factory=list)
    inputs: list[NetworkInput] = field(default_factory=list)  # the user's changes to the network
    _tunings: list[Tuning] = field(default_factory=list)  # at the start, and after each intervention

    def __post_init__(self) -> None:
        self.grounds, self.terrains = [self.scenario.ground], [self.scenario.ground.terrain]

    @property
    def about(self) -> str:
        return self.scenario.about

    @property
    def first_ground(self) -> Ground:
        return self.scenario.ground

    @property
    def is_of_this_engine(self) -> bool:
        return self.header["revision"] == REVISION and self.timeline.hashing == HASHING

    def opening(self) -> list[Payload]:
        payloads = [*super().opening(), Payload.of("terrain", tables.pack_terrain(self.terrains[0]))]
        if remarks := self.timeline.remarks[:]:
            payloads.append(Payload.of("remarks", msgspec.json.encode(remarks)))
        return payloads

    def tuning_at(self, time: float) -> Tuning:
        """Returns the parameters and unit types at this time. Only one thread may call it."""
        tunings = self._tunings = self._tunings or [Tuning.of(self.scenario)]
        count = bisect_right(self.interventions, self.timeline.tick_at(time), key=lambda one: one.tick)
        for one in self.interventions[len(tunings) - 1 : count]:
            tunings.append(tunings[-1].after(*(command.action for command in one.commands)))
        return tunings[count]

    def chunks_to_keyframe(self, time: float) -> list[StoredChunk]:
        """Returns the chunks from the start up to the last keyframe that is not after this time."""
        chunks = self.chunks[:]
        usable = (i for i in reversed(range(len(chunks))) if chunks[i].end <= time + 1e-9 and chunks[i].has("keyframe"))
        return chunks[: next(usable, 0) + 1]

    def snapshot_in(self, keyframe: Bundle) -> Snapshot:
        return read_keyframe(keyframe, self.scenario, self.grounds[keyframe.facts["ground"]])
