"""Recording a run of our engine as it goes, a chunk a second."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

import msgspec

from pathviz.formats.output import Output
from pathviz.formats.recording import scenarios
from pathviz.formats.recording.archive import StoredChunk, header_for
from pathviz.formats.recording.chunk_writer import (
    FLUSH_SECONDS,
    MOST_ROWS,
    ChunkWriter,
    scratch_file,
    writing_chunks_to,
)
from pathviz.formats.recording.container import File, Payload
from pathviz.formats.recording.documents import write_fields
from pathviz.formats.recording.keyframes import pack_keyframe
from pathviz.formats.recording.reader import add_chunk
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sim.simulation import Simulation
from pathviz.sim.snapshot import take_snapshot
from pathviz.sim.version import ENGINE, HASHING, REVISION
from pathviz.timeline.remarks import Remark
from pathviz.timeline.timeline import Timeline

KEYFRAME_TICKS = 100  # ticks between keyframes, and so the most that a fork must simulate


class Recorder(ChunkWriter):
    """Writes a run of our engine to a recording, with a keyframe at regular intervals."""

    def __init__(self, scenario: Scenario, file: File) -> None:
        timeline = Timeline(ENGINE, scenario.tick_rate, HASHING)
        header = header_for(timeline) | {"revision": REVISION, **HASHING._asdict()}
        header |= {"values": Tuning.of(scenario).values, "scenario": scenarios.write_scenario(scenario)}
        self.recording = Recording(file.path, timeline, header, scenario=scenario)
        self._keyframe_tick = -1
        super().__init__(self.recording, file)

    def adopt(self, chunks: Sequence[StoredChunk]) -> None:
        """Starts with the first chunks of another recording of the same scenario."""
        for chunk in chunks:
            add_chunk(self.recording, self._write(chunk.start, chunk.payloads))
        self._keyframe_tick = self.recording.timeline.tick_at(self.recording.timeline.end)
        self._mark_written()

    def add_remarks(self, remarks: Sequence[Remark]) -> None:
        if remarks:
            self.recording.timeline.remarks += remarks
            self._write(self.recording.timeline.end, [Payload.of("remarks", msgspec.json.encode(remarks))])

    def notice(self, sim: Simulation, cause: Intervention | None) -> None:
        """Takes note of a new frame, and writes a chunk if one is due. `cause` is None if a tick made the frame."""
        if cause is not None:
            self.recording.interventions.append(cause)
        loose = self.recording.timeline.frames.loose
        is_full = len(loose) >= FLUSH_SECONDS * sim.scenario.tick_rate or len(loose) * len(loose[-1].units) >= MOST_ROWS
        if sim.tick % KEYFRAME_TICKS == 0 and sim.tick != self._keyframe_tick:
            self._keyframe_tick, state = sim.tick, take_snapshot(sim)
            packed = pack_keyframe(state, self.recording.scenario, self.ground_number(state.ground))
            self.flush(Payload.of("keyframe", packed))
        elif is_full or self.is_overdue:
            self.flush()

    def _lists(self) -> dict[str, Sequence[Any]]:
        return super()._lists() | {"interventions": self.recording.interventions, "inputs": self.recording.inputs}

    def _new_entries(self) -> dict[str, Any]:
        return super()._new_entries() | {
            "interventions": [*map(write_fields, self._unwritten("interventions"))],
            "inputs": [*map(scenarios.write_input, self._unwritten("inputs"))],
        }


def scratch_recorder(scenario: Scenario) -> Recorder:
    """Returns a recorder with a temporary file, for a run that can be rewound but is not saved."""
    return Recorder(scenario, scratch_file(scenario.name))


def recording_to(path: Output, scenario: Scenario) -> AbstractContextManager[Recorder]:
    return writing_chunks_to(path, partial(Recorder, scenario))
