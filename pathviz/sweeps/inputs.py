"""Lists everything that a sweep's results depend on, so that runs with different inputs are never mixed."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from pathviz.errors import printable
from pathviz.formats.inputs import open_input
from pathviz.formats.parameter_file import plain_values
from pathviz.formats.rules import DEFAULT_RULES_NAME
from pathviz.sources.opening import Settings, open_with_choices
from pathviz.sources.plugins.loading import Plugin
from pathviz.sweeps.axes import Axis
from pathviz.sweeps.design import Design
from pathviz.testing.build_id import build_id
from pathviz.testing.engine_under_test import EngineUnderTest
from pathviz.testing.engines.program import Engine
from pathviz.testing.parameter_values import value_text

BUILD_INPUT, PLUGIN_INPUT = "pathviz", "the plug-in"
_DIGEST_PREFIX = "the "  # starts the name of an input whose value is a hash


def files_of(path: Path, settings: Settings) -> list[Path]:
    """Returns all the files that a scenario is read from."""
    files: list[Path] = []
    open_with_choices(path, settings, files)
    if (rules := path.with_name(DEFAULT_RULES_NAME)).is_file():
        files.append(rules)
    if settings.parameter_file:
        files.append(settings.parameter_file)
    return files


def digest_of(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with open_input(path) as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def inputs_of(design: Design, under_test: EngineUnderTest) -> dict[str, str]:
    settings, values = design.settings, {**plain_values(design.settings.params), **design.own}
    return {
        "command": "tune" if design.is_search else "sweep",
        BUILD_INPUT: build_id(),
        "scenarios": ", ".join(scenario.name for scenario in design.scenarios),
        "--vary": " ".join(map(Axis.__str__, design.axes)),
        "--seeds": str(design.seeds),
        "--seed": "" if settings.seed is None else str(settings.seed),
        "--preset": settings.preset or "",
        "--set": " ".join(f"{name}={value_text(value)}" for name, value in sorted(values.items())),
        "--params": "given" if settings.parameter_file else "",
        "map options": settings.map_options.as_flags(),
        "--engine": design.engine,
        PLUGIN_INPUT: under_test.plugin.version if under_test.plugin else "",
        **{
            f"{_DIGEST_PREFIX}scenario {scenario.name}, or a file that it is read with,": scenario.digest
            for scenario in design.scenarios
        },
        **(_plugin_inputs(under_test.plugin) if under_test.plugin else {}),
        **(_engine_inputs(under_test.engine) if under_test.engine else {}),
    }


def _plugin_inputs(plugin: Plugin) -> dict[str, str]:
    """Returns a digest of each module that has been imported from the plug-in's folder."""
    folder, digests = plugin.path.parent, {}
    for name, module in [*sys.modules.items()]:
        package = name.partition(".")[0]
        file = Path(vars(module).get("__file__") or "") if module else Path()
        is_beside = file == folder / f"{package}.py" or file.is_relative_to(folder / package)
        if is_beside and package != "pathviz" and file.is_file():
            digests[f"{_DIGEST_PREFIX}plug-in's module {name}"] = digest_of([file])
    return digests


def _engine_inputs(engine: Engine) -> dict[str, str]:
    """Returns the timeout, and a hash of the engine's program and of each file that its command names."""
    paths = {word: word for word in engine.words} | {engine.words[0]: shutil.which(engine.words[0]) or ""}
    files = {word: Path(path) for word, path in paths.items() if os.path.isfile(path) and os.access(path, os.R_OK)}  # noqa: PTH113 (Path.is_file can raise)
    digests = {f"{_DIGEST_PREFIX}engine's file {word}": digest_of([path]) for word, path in files.items()}
    return {"--timeout": f"{engine.invocation.timeout:g}", **digests}


def changed_inputs(before: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Describes each input that has changed. An input that only one side has follows from another change."""
    lines = []
    for name, text in now.items():
        if (old := before.get(name, text)) != text:
            values = f"{name}: was {old[:200] or 'not given'}, and is {text[:200] or 'not given'}"
            lines.append(printable(f"{name} has changed" if name.startswith(_DIGEST_PREFIX) else values))
    return lines
