"""Everything that a sweep's results depend on, so that runs of different things are never mixed."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from pathviz.errors import printable
from pathviz.formats.inputs import open_input
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.rules import USUAL_NAME
from pathviz.sources.opening import Settings, open_with_choices
from pathviz.sources.plugins.loading import Plugin
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.design import Design
from pathviz.testing.build_id import build_id
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import Engine
from pathviz.testing.parameter_values import spelt

EDITION, PLUGIN = "pathviz", "the plug-in"
_FILE = "the "  # starts the name of an input that is known by a digest


def files_of(path: Path, settings: Settings) -> list[Path]:
    """All that a scenario is read from."""
    files: list[Path] = []
    open_with_choices(path, settings, files)
    rules = path.with_name(USUAL_NAME)
    return [*files, *[rules] * rules.is_file(), *filter(None, [settings.parameter_file])]


def digest_of(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with open_input(path) as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def inputs_of(design: Design, rig: EngineUnderTest) -> dict[str, str]:
    settings, values = design.settings, {**plain_values(design.settings.params), **design.own}
    return {
        "command": "tune" if design.is_search else "sweep",
        EDITION: build_id(),
        "scenarios": ", ".join(stage.name for stage in design.stages),
        "--vary": " ".join(map(Axis.__str__, design.axes)),
        "--seeds": str(design.seeds),
        "--seed": "" if settings.seed is None else str(settings.seed),
        "--preset": settings.preset or "",
        "--set": " ".join(f"{name}={spelt(value)}" for name, value in sorted(values.items())),
        "--params": "given" * bool(settings.parameter_file),
        "map options": settings.map_options.as_flags(),
        "--engine": design.engine,
        PLUGIN: rig.plugin.version if rig.plugin else "",
        **{f"{_FILE}scenario {stage.name}, or a file that it is read with,": stage.digest for stage in design.stages},
        **(_plugins_modules(rig.plugin) if rig.plugin else {}),
        **(_engines_inputs(rig.engine) if rig.engine else {}),
    }


def _plugins_modules(plugin: Plugin) -> dict[str, str]:
    """Returns a digest of each module that has been imported from the plug-in's folder."""
    folder, digests = plugin.path.parent, {}
    for name, module in [*sys.modules.items()]:
        package = name.partition(".")[0]
        file = Path(vars(module).get("__file__") or "") if module else Path()
        is_beside = file == folder / f"{package}.py" or file.is_relative_to(folder / package)
        if is_beside and package != "pathviz" and file.is_file():
            digests[f"{_FILE}plug-in's module {name}"] = digest_of([file])
    return digests


def _engines_inputs(engine: Engine) -> dict[str, str]:
    """Its program, and any file that its command names."""
    paths = {word: word for word in engine.words} | {engine.words[0]: shutil.which(engine.words[0]) or ""}
    files = {word: Path(path) for word, path in paths.items() if os.path.isfile(path) and os.access(path, os.R_OK)}  # noqa: PTH113 (Path's raises)
    digests = {f"{_FILE}engine's file {word}": digest_of([path]) for word, path in files.items()}
    return {"--timeout": f"{engine.invocation.timeout:g}", **digests}


def changes(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """In words. What only one has follows from a change in what both have."""
    return [
        printable(
            f"{name} has changed"
            if name.startswith(_FILE)
            else f"{name}: was {before[name][:200] or 'not given'}, and is {text[:200] or 'not given'}"
        )
        for name, text in now.items()
        if before.get(name, text) != text
    ]
