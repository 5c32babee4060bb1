"""Scores the file of a finished run, and works out which scenario and seed it is of."""

from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pathviz.analysis.score.meter import score_of
from pathviz.analysis.score.score import Score
from pathviz.errors import InputError, error_at, naming_files
from pathviz.formats.files import read_with_choices
from pathviz.formats.maps.options import MapOptions, WrongOptionError
from pathviz.formats.recording.recording import Recording
from pathviz.formats.text import read_text
from pathviz.formats.trace.trace import RunName, Trace
from pathviz.sources.opening import kind_of
from pathviz.testing.declaration import skip_reason
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.grading import declaration_in
from pathviz.testing.engines.program import JOB, TRACE
from pathviz.testing.scoring.runs import RunLabel, ScoredRun, label_of, scored_run, settings_text


class ScoredFile(NamedTuple):
    """The result for one file. A map, a navmesh or a skipped run has neither a run nor a failure."""

    path: Path
    run: ScoredRun | None = None  # its scenario is "" if the file does not name one
    failure: str = ""  # a file that was cut off has both
    notes: tuple[str, ...] = ()  # on how it was read
    unused_options: tuple[str, ...] = ()  # the keys of the map options that do not apply to this kind of file


class _KeptJob(msgspec.Struct):
    name: str
    seed: int
    preset: str
    params: dict[str, Any] = {}
    needs: tuple[str, ...] = ()
    units: tuple[msgspec.Raw, ...] = ()


def score_file(path: Path, options: MapOptions) -> ScoredFile:
    """Reads and scores a file, with those of the options that apply to it."""
    job = _job_beside(path)
    if job and (declared := declaration_in(path)) and (lacks := declared.lacks(job.needs, len(job.units))):
        return ScoredFile(path, notes=(f"{job.name} was skipped: {skip_reason(lacks)}.",))
    try:
        with naming_files():
            content, choices = read_with_choices(path, options=options)
            if not isinstance(content, Trace | Recording) or kind_of(content) == "navmesh":
                return ScoredFile(path, unused_options=(*options.given(),))
            with closing(content):
                check_has_units(path, content)
                run = run_of(path, content, score_of(content.timeline))
    except WrongOptionError as error:
        scored = score_file(path, options.without(error.key))
        return scored._replace(unused_options=(*scored.unused_options, error.key))
    except InputError as error:
        return ScoredFile(path, failure=str(error))
    notices = [f"{path}: {content.notice}"] if content.notice else []
    failure = "" if content.is_whole else notices.pop()
    return ScoredFile(path, run, failure, (*([choices.summary] if choices else []), *notices))


def check_has_units(path: Path, content: Trace | Recording) -> None:
    if not content.timeline.roster:
        raise error_at(path, None, f"this {kind_of(content)} has no units, so there is nothing to score")


def run_of(path: Path, content: Trace | Recording, score: Score) -> ScoredRun:
    timeline = content.timeline
    seconds = timeline.end - timeline.start
    if isinstance(content, Recording):
        return scored_run(label_of(content.scenario, EngineUnderTest()), score, content.scenario.ground, seconds)
    job = _job_beside(path)
    named = content.run_name if job is None else RunName(job.name, job.seed, job.preset, job.params)
    label = RunLabel(named.scenario, named.seed, settings_text(named.preset, named.params), timeline.engine)
    return scored_run(label, score, content.first_mesh or content.first_ground, seconds)


def _job_beside(trace: Path) -> _KeptJob | None:
    """Returns the job that --keep left in a trace's folder, if there is one."""
    if trace.name == TRACE:
        with suppress(InputError, msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(read_text(trace.with_name(JOB)), type=_KeptJob)
    return None
