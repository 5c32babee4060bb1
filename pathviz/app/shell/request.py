"""A request to open a file in the window, and the file once it has been read."""

from dataclasses import dataclass, field
from pathlib import Path

from pathviz.errors import error_at
from pathviz.formats.files import Content, read_ground, read_with_choices
from pathviz.formats.inputs import files_read, tracking_inputs
from pathviz.formats.maps.choices import Choices
from pathviz.formats.maps.options import NO_OPTIONS
from pathviz.formats.output import Output
from pathviz.formats.posthoc.as_trace import posthoc_search_in, read_search_as_trace
from pathviz.formats.rules import Rules, rules_for
from pathviz.scenario.commands import Action
from pathviz.scenario.scenario import Scenario
from pathviz.sources.file_watcher import FileWatcher
from pathviz.sources.opening import Settings, configured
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
    sweep_run: RunKey | None = None  # if this is a run of a sweep
    notice: str = ""  # to show when it opens


@dataclass(frozen=True, eq=False)
class OpenedFile:
    content: Content  # without the request's settings
    watcher: FileWatcher = field(default_factory=FileWatcher)
    rules: Rules = field(default_factory=Rules)
    rules_file: Path | None = None  # if one was named
    choices: Choices | None = None  # of how its map was read
    files: tuple[Path, ...] = ()  # all that were read, with its map, its parameter file and its rules


def read_request(request: OpenRequest) -> OpenedFile:
    """Reads the file, and raises InputError if it or the settings are wrong. The window asks about any guess later."""
    files: list[Path] = []
    options = request.settings.map_options
    own_options = options if request.search_map is None else NO_OPTIONS
    with tracking_inputs():
        content, choices = read_with_choices(request.path, True, files, own_options, accept_guesses=True)
        configured(request.path, content, request.settings)
        if request.search_map is not None:
            if posthoc_search_in(content) is None:
                raise error_at(request.path, None, "--map is only for the trace of one search")
            content = read_search_as_trace(request.path, read_ground(request.search_map, options=options))
        watcher, rules = (
            FileWatcher(files if isinstance(content, Scenario) else ()),
            rules_for(request.path, request.rules),
        )
        return OpenedFile(content, watcher, rules, request.rules, choices, tuple(files_read()))
