"""Opens a file with the settings that the user gave for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pathviz import resources
from pathviz.errors import error_at
from pathviz.formats.files import Content, Opened, read_with_choices
from pathviz.formats.maps.options import NO_OPTIONS, MapOptions
from pathviz.formats.meshes.mesh_file import MeshFile
from pathviz.formats.parameter_file import read_parameter_file
from pathviz.formats.trace.reader import Trace
from pathviz.scenario.commands import Action, SetParameters, SetUnitType
from pathviz.scenario.network.section import Network
from pathviz.scenario.scenario import Scenario
from pathviz.scenario.tuning import with_types
from pathviz.scenario.unit_types import UnitType


@dataclass(frozen=True)
class Settings:
    """Overrides for a scenario. The parameter file wins over the scenario, and the other fields win over both."""

    preset: str | None = None
    seed: int | None = None
    params: Mapping[str, float] = field(default_factory=dict)
    parameter_file: Path | None = None
    unit_types: Mapping[str, UnitType] = field(default_factory=dict)
    map_options: MapOptions = NO_OPTIONS
    network: Network | None = None  # in place of the scenario's

    def after(self, *actions: Action) -> "Settings":
        """Returns the settings with these tuning commands in force from the start."""
        settings = self
        for action in actions:
            if isinstance(action, SetParameters):
                params = {**settings.params, **dict(action.values)}
                settings = replace(settings, preset=action.preset or settings.preset, params=params)
            elif isinstance(action, SetUnitType):
                settings = replace(settings, unit_types={**settings.unit_types, action.type.name: action.type})
        return settings

    def applied_to(self, scenario: Scenario) -> Scenario:
        if self.parameter_file is not None:
            scenario = read_parameter_file(self.parameter_file, scenario)
        return replace(
            with_types(scenario, self.unit_types),
            preset=self.preset or scenario.preset,
            seed=scenario.seed if self.seed is None else self.seed,
            params={**scenario.params, **self.params},
            network=self.network or scenario.network,
        )


def kind_of(content: Content) -> str:
    if isinstance(content, Scenario):
        return "map" if content.is_only_a_map else "scenario"
    if isinstance(content, MeshFile):
        return "navmesh"
    return "trace" if isinstance(content, Trace) else "recording"


def configured(path: Path, content: Content, settings: Settings) -> Content:
    if isinstance(content, Scenario):
        return settings.applied_to(content)
    if settings != Settings(map_options=settings.map_options):
        raise error_at(
            path, None, f"a {kind_of(content)} is played as it is, so it takes no preset, seed or parameters"
        )
    return content


def open_file(name: str | Path, settings: Settings | None = None) -> Content:
    """Reads a file. `name` is a path, or the bare name of a scenario or map that comes with pathviz."""
    return open_with_choices(name, settings or Settings()).content


def open_with_choices(
    name: str | Path, settings: Settings, touched: list[Path] | None = None, *, accept_guesses: bool = False
) -> Opened:
    """Reads a file, and refuses it if that needs a guess. Pass `accept_guesses` to show a file, never to judge it."""
    path = resources.find(name)
    content, choices = read_with_choices(
        path, touched=touched, options=settings.map_options, accept_guesses=accept_guesses
    )
    return Opened(configured(path, content, settings), choices)


def open_scenario(name: str | Path, settings: Settings) -> Scenario:
    """Reads a scenario that can be run to its end, and refuses any other file."""
    content, path = open_file(name, settings), resources.find(name)
    if not isinstance(content, Scenario):
        cause = f"this is a {kind_of(content)}, and only a scenario can be run. To play it: pathviz FILE"
        raise error_at(path, None, cause)
    if content.is_only_a_map:
        raise error_at(path, None, "this is only a map, with no groups or script to run")
    return content
