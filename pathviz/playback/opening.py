"""Opening a file with the settings that the user gave beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathviz import resources
from pathviz.errors import InputError, printable
from pathviz.formats.files import read_file
from pathviz.formats.text import error_at
from pathviz.formats.trace_reader import Trace
from pathviz.sim.scenario import Scenario


@dataclass(frozen=True)
class Settings:
    """They win over a scenario's own."""

    preset: str | None = None
    seed: int | None = None
    params: Mapping[str, float] = field(default_factory=dict)


def open_file(name: str | Path, settings: Settings | None = None) -> Scenario | Trace:
    """`name` is a path, or the bare name of a scenario or map that comes with pathviz."""
    content, settings = read_file(resources.find(name)), settings or Settings()
    if isinstance(content, Trace):
        if settings != Settings():
            raise InputError(
                f"{printable(str(name))}: a trace is played as it is, so it takes no preset, seed or parameters"
            )
        return content
    seed = content.seed if settings.seed is None else settings.seed
    return replace(
        content, preset=settings.preset or content.preset, seed=seed, params={**content.params, **settings.params}
    )


def open_scenario(name: str | Path, settings: Settings) -> Scenario:
    """For running to its end."""
    content, path = open_file(name, settings), resources.find(name)
    if isinstance(content, Trace):
        raise error_at(path, None, "this is a trace, and only a scenario can be run. To play it: pathviz FILE")
    if content.is_only_a_map:
        raise error_at(path, None, "this is only a map, with no groups or script to run")
    return content
