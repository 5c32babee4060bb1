"""What the window is asked to open, and the future that comes of it."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from pathviz import resources
from pathviz.app.study import BackgroundAnalysis
from pathviz.app.sweeping import ShownSweep
from pathviz.errors import InputError, error_at
from pathviz.formats.files import Content, read_ground, read_with_choices
from pathviz.formats.inputs import files_read, tracking_inputs
from pathviz.formats.maps.choices import Choices
from pathviz.formats.maps.options import NO_OPTIONS
from pathviz.formats.output import Output
from pathviz.formats.posthoc.as_trace import lone_search, read_search_as_trace
from pathviz.formats.recording.recording import Recording
from pathviz.formats.rules import Rules, rules_for
from pathviz.multiplayer.lab.source import live_source
from pathviz.scenario.commands import Action
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import Tuning
from pathviz.sources.file_watcher import Watcher
from pathviz.sources.opening import Settings, configured
from pathviz.sources.source import Source, source_of
from pathviz.sweeps.design import RunKey


@dataclass(frozen=True, eq=False)
class OpenRequest:
    path: Path
    settings: Settings = field(default_factory=Settings)
    time: float | None = None  # at which to pause
    changes: tuple[Action, ...] = ()  # tuning that is carried over from a run before
    record: Output | None = None
    compare: str = ""
    side_by_side: bool = False
    rules: Path | None = None
    queries: Path | None = None  # a .scen file for its map
    search_map: Path | None = None  # for a Posthoc trace
    sweep: ShownSweep | None = None  # of which this is a run
    sweep_run: RunKey | None = None
    notice: str = ""  # to show when it opens


@dataclass(frozen=True, eq=False)
class OpenedFile:
    content: Content  # without the request's settings
    watcher: Watcher = field(default_factory=Watcher)
    rules: Rules = field(default_factory=Rules)
    rules_file: Path | None = None  # if one was named
    choices: Choices | None = None  # of how its map was read
    files: tuple[Path, ...] = ()  # all that were read, with its map, its parameter file and its rules


@dataclass(eq=False)
class Branch:
    """A source, with all that is needed to start it again."""

    source: Source
    path: Path
    settings: Settings
    reading: OpenedFile
    baseline: Tuning | None = None  # before anything was tuned in the window
    title: str = "the original"
    letter: str = "A"
    forked_at: float | None = None
    study: BackgroundAnalysis = field(init=False)

    def __post_init__(self) -> None:
        self.source.rules, self.study = self.reading.rules, BackgroundAnalysis(self.source)

    @property
    def name(self) -> str:
        return f"{self.letter}: {self.title}"

    @property
    def scenario(self) -> Scenario | None:
        """As its file has it."""
        content = self.reading.content
        return (
            content.scenario if isinstance(content, Recording) else content if isinstance(content, Scenario) else None
        )


def request_for_run(sweep: ShownSweep, key: RunKey) -> OpenRequest:
    opening = sweep.opening(key)
    return OpenRequest(opening.path, opening.settings, opening.time, sweep=sweep, sweep_run=key, notice=opening.caveat)


def request_for_sweep(request: OpenRequest, journal: Path) -> OpenRequest:
    """That of its best run. If none opens, the plot is still worth seeing."""
    if request.settings != Settings():
        raise error_at(journal, None, "a sweep's runs open as they were, so it takes no preset, seed or parameters")
    sweep, notice = ShownSweep.read(journal), ""
    for row in sweep.scores.ranking[:1]:
        try:
            run = request_for_run(sweep, sweep.first_run(row.point))
            read(run)
            return replace(
                run,
                time=run.time if request.time is None else request.time,
                record=request.record,
                compare=request.compare,
                side_by_side=request.side_by_side,
                rules=request.rules,
            )
        except InputError as error:
            notice = str(error)
    return OpenRequest(resources.demo(), sweep=sweep, notice=notice)


def read(request: OpenRequest) -> OpenedFile:
    """It refuses whatever is wrong with the file or the settings. The window asks about any guess."""
    files: list[Path] = []
    options = request.settings.map_options
    own_options = options if request.search_map is None else NO_OPTIONS
    with tracking_inputs():
        content, choices = read_with_choices(request.path, True, files, own_options, accept_guesses=True)
        configured(request.path, content, request.settings)
        if request.search_map is not None:
            if lone_search(content) is None:
                raise error_at(request.path, None, "--map is only for the trace of one search")
            content = read_search_as_trace(request.path, read_ground(request.search_map, options=options))
        watcher, rules = Watcher(files if isinstance(content, Scenario) else ()), rules_for(request.path, request.rules)
        return OpenedFile(content, watcher, rules, request.rules, choices, tuple(files_read()))


def first_look(request: OpenRequest, reading: OpenedFile) -> Branch:
    """It needs no kernels. Of a scenario it has only the ground."""
    future = Branch(source_of(reading.content), request.path, request.settings, reading)
    if future.scenario is not None:
        future.baseline = Tuning.of(request.settings.applied_to(future.scenario))
    return future


def start(request: OpenRequest, reading: OpenedFile) -> Branch:
    """Runs its scenario, even if it is a recording."""
    future = first_look(request, reading)
    assert future.scenario is not None
    scenario = request.settings.after(*request.changes).applied_to(future.scenario)
    return replace(future, source=live_source(scenario, request.record))
