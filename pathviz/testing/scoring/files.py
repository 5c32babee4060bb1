"""Scores the file of a finished run, and works out which scenario and seed it is of."""

from contextlib import suppress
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
from pathviz.formats.trace.trace import Trace
from pathviz.sources.opening import kind_of
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import JOB, TRACE
from pathviz.testing.scoring.runs import RunLabel, ScoredRun, label_of, scored_run, settings_text


class ScoredFile(NamedTuple):
    """The result for one file. A map or a navmesh has neither a run nor a failure."""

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


def score_file(path: Path, options: MapOptions) -> ScoredFile:
    """Reads and scores a file, with those of the options that apply to it."""
    try:
        with naming_files():
            content, choices = read_with_choices(path, options=options)
            if not isinstance(content, Trace | Recording) or kind_of(content) == "navmesh":
                return ScoredFile(path, unused_options=(*options.given(),))
            check_has_units(path, content)
            run, notice = run_of(content, score_of(content.timeline)), content.notice and f"{path}: {content.notice}"
            failure, notice = ("", notice) if content.is_whole else (notice, "")
            return ScoredFile(path, run, failure, tuple(filter(None, [choices.summary if choices else "", notice])))
    except WrongOptionError as error:
        scored = score_file(path, options.without(error.key))
        return scored._replace(unused_options=(*scored.unused_options, error.key))
    except InputError as error:
        return ScoredFile(path, failure=str(error))


def check_has_units(path: Path, content: Trace | Recording) -> None:
    if not content.timeline.roster:
        raise error_at(path, None, f"this {kind_of(content)} has no units, so there is nothing to score")


def run_of(content: Trace | Recording, score: Score) -> ScoredRun:
    timeline = content.timeline
    if isinstance(content, Recording):
        label, ground = label_of(content.scenario, EngineUnderTest()), content.scenario.ground
        return scored_run(label, score, ground, timeline.end)
    return scored_run(
        _label_of(content), score, content.first_mesh or content.first_ground, timeline.end - timeline.start
    )


def _label_of(trace: Trace) -> RunLabel:
    """Returns the label from the job that --keep left beside the trace, or else from the trace's header."""
    engine = trace.timeline.engine
    if trace.path.name == TRACE:
        with suppress(InputError, msgspec.DecodeError, RecursionError):
            job = msgspec.json.decode(read_text(trace.path.with_name(JOB)), type=_KeptJob)
            return RunLabel(job.name, job.seed, settings_text(job.preset, job.params), engine)
    named = trace.run_name
    return RunLabel(named.scenario, named.seed, settings_text(named.preset, named.params), engine)
