"""Writing a sweep's tables, report and parameter files."""

import json
from typing import Any

import yaml

from pathviz.errors import file_errors
from pathviz.formats import parameter_file
from pathviz.formats.output import Output, write_bytes
from pathviz.formats.tables import write_csv
from pathviz.formats.text import read_text
from pathviz.formats.yaml.values import Value, parse_yaml
from pathviz.scenario.parameters import PARAMETERS
from pathviz.sweeps.conclusion import Conclusion
from pathviz.sweeps.design import Design, Sweep
from pathviz.sweeps.folder import BEST, BEST_OWN, POINTS, REPORT, RUNS, Files
from pathviz.sweeps.html_report import as_html
from pathviz.sweeps.scores import SCORE, Scores
from pathviz.testing.figures import FIGURES
from pathviz.testing.parameter_values import Values, external_values, infer_value

_RUN_COLUMNS = ("scenario", "seed", "held_out", "passed", *FIGURES, "hash", "failure", "folder")
_POINT_COLUMNS = ("runs", "failed", SCORE, *FIGURES)


def given_parameters(design: Design) -> dict[str, Any]:
    """Returns --params, --preset and --set, merged into the contents of one parameter file."""
    settings, document = design.settings, dict[str, Any]()
    if (path := settings.parameter_file) is not None:
        document = _plain_yaml(parse_yaml(path, read_text(path)))
    params = {name: value for name, value in document.items() if name in PARAMETERS} | document.get("params", {})
    whole = {"preset": settings.preset or document.get("preset"), "unit_types": document.get("unit_types")}
    params |= parameter_file.plain_values(settings.params)
    return {key: part for key, part in whole.items() if part} | {"params": params}


def _plain_yaml(value: Value) -> Any:
    if isinstance(value.content, dict):
        return {key: _plain_yaml(part) for key, part in value.content.items() if part.content is not None}
    return infer_value(value.text("a value"))


def write_outputs(conclusion: Conclusion, given: dict[str, Any], outputs: Files) -> list[str]:
    """Writes the files and returns their names. The parameter files need a finished sweep with a passing point."""
    scores, files = conclusion.scores, dict[str, str]()
    if conclusion.is_finished and scores.best is not None:
        values = scores.sweep.points[scores.best.point]
        params = given["params"] | {name: value for name, value in values.items() if name in PARAMETERS}
        about = " ".join(conclusion.sentences)
        document = {"format": parameter_file.VERSION, "about": about, **given, "params": params}
        files[BEST] = yaml.safe_dump(document, sort_keys=False, allow_unicode=True, width=116)
        if own := {**scores.design.own, **external_values(values)}:
            files[BEST_OWN] = json.dumps(own, indent=1) + "\n"
    for name in {BEST, BEST_OWN} - files.keys() if conclusion.is_finished else ():
        with file_errors(outputs[name]):
            outputs[name].unlink(missing_ok=True)
    files[REPORT] = as_html(conclusion)
    for name, text in files.items():
        write_bytes(outputs[name], text.encode(errors="backslashreplace"))
    _write_runs(scores.sweep, outputs[RUNS])
    _write_points(scores, outputs[POINTS])
    return [*files, POINTS, RUNS]


def _columns(design: Design, values: Values) -> dict[str, Any]:
    """Returns the parameters' columns. A parameter that shares its name with another column gets a suffix."""
    taken = {"point", *_RUN_COLUMNS, *_POINT_COLUMNS}
    names = [axis.name for axis in design.axes]
    return {f"{name} (parameter)" if name in taken else name: values.get(name) for name in names}


def _write_runs(sweep: Sweep, path: Output) -> None:
    design = sweep.design
    rows = (
        {
            "point": key.point,
            **_columns(design, sweep.values_of(key.point)),
            **{"scenario": design.scenarios[key.scenario].name, "seed": key.seed, "passed": not run.failure},
            "held_out": key.seed >= design.scenarios[key.scenario].first_seed + design.seeds,
            **run.figures,
            **{"hash": run.hash, "failure": run.failure, "folder": run.folder and str(run.folder)},
        }
        for key, run in sorted(sweep.outcomes.items())
    )
    write_csv(path, ["point", *_columns(design, {}), *_RUN_COLUMNS], rows)


def _write_points(scores: Scores, path: Output) -> None:
    rows = (
        {"point": row.point, **_columns(scores.design, row.values), "runs": row.runs, "failed": row.failed}
        | {name: round(value, 4) for name, value in row.figures.items()}
        for row in scores.rows
    )
    write_csv(path, ["point", *_columns(scores.design, {}), *_POINT_COLUMNS], rows)
