"""Rewinding: making a run that stands exactly where a recording stood at some tick."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pathviz.errors import InputError
from pathviz.formats.recording.recorder import Recorder
from pathviz.formats.recording.recording import Recording
from pathviz.scenario.commands import Action, Command, Intervention, SetParameters, SetUnitType
from pathviz.sources.run import Run
from pathviz.timeline.tried_headings import TriedHeadings
from pathviz.world.fixed import ONE

OTHER_ENGINE = "It was made by a version of the engine that behaved differently, so it cannot be continued exactly."


class OtherEngineError(InputError):
    def __init__(self) -> None:
        super().__init__(OTHER_ENGINE)


def rewind(recording: Recording, time: float, recorder: Recorder | None = None) -> Run:
    """Returns a run at `time`, simulated from the last keyframe and checked against the hashes.

    The recording's later commands are on the run's agenda. A recorder is given the recording's past, so that it holds
    the whole new run. Its scenario may differ in what does not affect the simulation, such as the expectations.
    """
    if not recording.is_of_this_engine:
        raise OtherEngineError
    chunks, agenda = recording.chunks_to_keyframe(time), recording.interventions[:]
    wanted, start = recording.timeline.at(time), chunks[-1].keyframe()
    if recorder is not None:
        recorder.adopt(chunks)
        recorder.add_remarks(recording.timeline.remarks[:])
    scenario = (recording if recorder is None else recorder.recording).scenario
    run = Run(scenario, recorder, start=start, agenda=agenda, forgets=recorder is None)
    run.advance_to(wanted.time)
    reached = int.from_bytes(run.sim.digest())
    # A live run may have been given more at this tick in the meantime, so any of its frames will do.
    frames = recording.timeline.between(wanted.time - 1e-6, wanted.time)
    if not any(frame.hashes is not None and int(frame.hashes[0]) == reached for frame in frames):
        raise OtherEngineError
    return run


def without_overrides(agenda: Iterable[Intervention], changes: Iterable[Action]) -> list[Intervention]:
    """A run's later commands, less any that would undo these changes to its parameters and types."""
    names = {name for change in changes if isinstance(change, SetParameters) for name, _ in change.values}
    types = {change.type.name for change in changes if isinstance(change, SetUnitType)}

    def kept(command: Command) -> list[Command]:
        match command.action:
            case SetParameters(values) if names & dict(values).keys():
                rest = tuple((name, value) for name, value in values if name not in names)
                return [replace(command, action=SetParameters(rest))] if rest else []
            case SetUnitType(kind) if kind.name in types:
                return []
        return [command]

    pruned = (replace(one, commands=tuple(new for old in one.commands for new in kept(old))) for one in agenda)
    return [one for one in pruned if one.commands]


def replayed_tries(recording: Recording, time: float, unit: int) -> TriedHeadings | None:
    """Returns the headings that a unit tried in a tick, by repeating that tick. None if it was not on the map."""
    before = recording.timeline.before(time)
    if before.time >= time or (row := before.unit(unit)) is None:
        return None
    run = rewind(recording, before.time)
    scratch = run.sim.world.scratch
    scratch.watch[:] = unit, 0
    run.advance()
    noted = scratch.tries[: scratch.watch[1]][::-1]
    tries = noted[np.unique(noted["ux"] * (4 * ONE) + noted["uy"], return_index=True)[1]]  # the last of each heading
    ways = np.column_stack([tries["ux"], tries["uy"]]) / ONE
    return TriedHeadings(
        (float(row.x), float(row.y)), ways, tries["run"] / np.maximum(tries["wanted"], 1), tries["stopped_by"]
    )
