"""The files and the commands with which the reader of a report repeats its run."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import yaml

from pathviz.errors import InputError
from pathviz.formats.commands_file import GivenCommands, commands_text
from pathviz.formats.rules import VERSION as RULES_VERSION
from pathviz.formats.rules import Rules
from pathviz.formats.scenario.writer import scenario_text
from pathviz.scenario.commands import Intervention
from pathviz.scenario.scenario import Scenario
from pathviz.sharing.privacy import without_folders
from pathviz.sharing.runs import ExaminedRun, Subject, has_reached_its_end
from pathviz.sharing.views import Span, View
from pathviz.sources.plugins.versions import is_plugin_command, plugins_in
from pathviz.testing.extraction.extractor import excerpt_around, extract, whole_run

_EXTRACTED_SECONDS = 120  # the most of a range, or of a run with no finding
_ADVICE = re.compile(r"\. (?:To extract|Try) ")  # in an error of extraction; it is for someone who has the trace
_OTHER_ENGINE = "It was recorded by another version of the engine, so it may now run differently."


class Download(NamedTuple):
    name: str
    about: str
    text: str


class ShellCommand(NamedTuple):
    purpose: str
    line: str


@dataclass
class Repetition:
    downloads: list[Download] = field(default_factory=list)
    commands: list[ShellCommand] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Choice(NamedTuple):
    """What the author asked the report to open on."""

    finding: int | None = None  # counted from 1, through the first run and on into the second
    span: Span | None = None


def how_to_repeat(runs: Sequence[ExaminedRun], opening: View, choice: Choice) -> Repetition:
    repetition, subjects = Repetition(), [run.subject for run in runs]
    stem = _safe_name(subjects[0].source.name)
    names = [f"{stem}-{letter}" for letter in "ab"] if len(runs) > 1 else [stem]
    files = [_file_of(subject, name, repetition) for subject, name in zip(subjects, names, strict=True)]
    inputs = [files[0], *(["--compare", files[1]] if files[1:] else [])]
    is_read_again = subjects[0].source.recording is None  # a scenario is offered with its map as rows of tiles
    shared = shlex.split(subjects[0].map_options.as_flags()) if is_read_again else []
    shared += _rules_words(subjects[0].source.rules, stem, repetition)
    replay = _replay_words(subjects, stem, repetition)
    words = [*inputs, *shared, *replay, *subjects[0].analysis_words, *_choice_words(choice)]
    when = ["--time", repr(round(opening.time, 6))] if opening.time > runs[0].timeline.start else []
    beside = ["--side-by-side"] if files[1:] else []
    beside += [word for word in subjects[0].analysis_words if word.startswith("--map=")]
    if "--commands" in replay:
        recordings = [f"{stem}.mcap", *(["--compare", f"{stem}-b.mcap"] if files[1:] else [])]
        words, inputs = [*words, "--record", recordings[0]], recordings
    repetition.commands += [
        ShellCommand("Repeat it, and make this report again", _line("report", *words, "-o", f"{stem}-again.html")),
        ShellCommand("Then open it in the window", _line(*inputs, *shared, *beside, *when)),
    ]
    if subjects[opening.run].source.recording is None and runs[opening.run].timeline.roster:
        _add_extract(runs[opening.run], opening, f"{stem}-extract.yaml", repetition)
    repetition.notes = [
        without_folders(note, [one.file for one in subjects]) for note in dict.fromkeys(repetition.notes)
    ]
    return repetition


def _file_of(subject: Subject, name: str, repetition: Repetition) -> str:
    """Returns the name of the file that a run is repeated from. It offers the scenario if there is one."""
    if (recording := subject.source.recording) is not None:
        text = _exact_text(replace(recording.scenario, about=without_folders(recording.scenario.about, [subject.file])))
        if same := [one.name for one in repetition.downloads if one.text == text]:
            return same[0]
        repetition.downloads.append(
            Download(f"{name}.yaml", "the scenario, with its preset, seed and parameters", text)
        )
        if not recording.is_of_this_engine:
            repetition.notes.append(_OTHER_ENGINE)
        return f"{name}.yaml"
    if subject.file is None:
        repetition.notes.append(f"The run came from a connected game. Ask the author to save it as {name}.mcap.")
        return f"{name}.mcap"
    repetition.notes.append(
        f"The commands need {subject.file.name}, which is not in this report. Ask the author for it."
    )
    return _as_argument(subject.file.name)


def _exact_text(scenario: Scenario) -> str:
    return scenario_text(scenario, keeps_spare_types=True, is_exact=True)


def _replay_words(subjects: Sequence[Subject], stem: str, repetition: Repetition) -> list[str]:
    """Returns the options that give each run of our engine its commands again, and end it where it ended."""
    simulated = [subject for subject in subjects if subject.source.recording is not None]
    given = [GivenCommands(subject.timeline.end, _interventions_of(subject)) for subject in simulated]
    if any(one.interventions for one in given) or (len({one.until for one in given}) > 1 and not _are_whole(simulated)):
        name, about = f"{stem}-commands.json", "the orders and tuning that were given while it ran"
        repetition.downloads.append(Download(name, about, commands_text(given)))
        return ["--commands", name, *_plugin_words(given, repetition)]
    return [] if _are_whole(simulated) else ["--until", repr(given[0].until)]


def _are_whole(subjects: Sequence[Subject]) -> bool:
    """True if each run ended just where its scenario ends by itself."""
    ends = ((one, one.source.recording.scenario.duration) for one in subjects if one.source.recording)
    return all(
        has_reached_its_end(one) and one.timeline.end <= duration + 1e-6 and bool(len(one.timeline.last.units))
        for one, duration in ends
    )


def _interventions_of(subject: Subject) -> list[Intervention]:
    """Returns the commands that the scenario would not give by itself, without the files that they came from."""
    recording = subject.source.recording
    assert recording is not None
    if recording.scenario.network is not None and not recording.inputs and not plugins_in(subject.interventions):
        return []
    return [
        replace(one, commands=tuple(c if is_plugin_command(c) else replace(c, origin="window") for c in one.commands))
        for one in subject.interventions
    ]


def _plugin_words(given: Sequence[GivenCommands], repetition: Repetition) -> list[str]:
    origins = dict.fromkeys(command.origin for run in given for command in plugins_in(run.interventions))
    names = [origin.removeprefix("plug-in ").rpartition(", version ")[0] for origin in origins]
    repetition.notes += [f"It ran with the {origin}, which is not in this report." for origin in origins]
    if len(set(names)) < len(names):
        repetition.notes.append("The plug-in was edited during the run, so give --plugin once for each version.")
    return [word for name in dict.fromkeys(names) for word in ("--plugin", _as_argument(name))]


def _rules_words(rules: Rules, stem: str, repetition: Repetition) -> list[str]:
    if rules == Rules():
        return []
    suppressions = [
        {"kind": sorted(one.kinds), "type": sorted(one.types), "area": one.area, "world_area": one.world_area}
        for one in rules.suppressions
    ]
    listed = [{key: list(value) for key, value in one.items() if value} for one in suppressions]
    document = {"format": RULES_VERSION, "thresholds": {**rules.thresholds}, "suppress": listed}
    text = yaml.safe_dump({key: value for key, value in document.items() if value}, sort_keys=False)
    repetition.downloads.append(Download(f"{stem}-rules.yaml", "the rules by which its findings were judged", text))
    return ["--rules", f"{stem}-rules.yaml"]


def _choice_words(choice: Choice) -> list[str]:
    words = [] if choice.finding is None else ["--finding", str(choice.finding)]
    for option, time in zip(("--from", "--to"), choice.span or (), strict=False):
        if abs(time) != float("inf"):
            words.append(f"{option}={round(time, 6)!r}")
    return words


def _add_extract(run: ExaminedRun, opening: View, name: str, repetition: Repetition) -> None:
    """Offers a scenario that is made from a trace, or says why there can be none."""
    source = run.subject.source
    finding = opening.finding if opening.finding and opening.finding.units else None
    excerpt = excerpt_around(run.timeline, finding) if finding else whole_run(source)
    if finding is None:
        excerpt = excerpt._replace(start=opening.start, end=min(opening.end, opening.start + _EXTRACTED_SECONDS))
    try:
        scenario, notes = extract(source, excerpt, finding)
    except InputError as error:
        repetition.notes.append(f"No scenario could be extracted: {_ADVICE.split(str(error))[0]}.")
        return
    about = f"a scenario extracted from {excerpt.start:g} to {excerpt.end:g} s of the trace"
    scenario = replace(scenario, about=without_folders(scenario.about, [run.subject.file]))
    repetition.downloads.append(Download(name, about, scenario_text(scenario)))
    purpose = "Try the extracted scenario on pathviz's engine, which may not have the fault; for yours, add --engine"
    repetition.commands.append(ShellCommand(purpose, _line("run", name)))
    repetition.notes += [f"In the extracted scenario: {note}" for note in notes]


def _safe_name(name: str) -> str:
    """Returns a name for a file that every system can store, and that no shell needs quoted."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:60] or "run"


def _as_argument(name: str) -> str:
    """Returns a file's name so that it cannot be taken for an option or for a command."""
    return f"./{name}" if name.startswith("-") or not Path(name).suffix else name


def _line(*words: str) -> str:
    return " ".join(["pathviz", *map(_quoted, words)])


def _quoted(word: str) -> str:
    """Quotes a word for a POSIX shell. A letter that cannot be printed is written as its bytes."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'{}'".format("".join(chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in os.fsencode(word)))
