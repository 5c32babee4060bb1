"""Formats a suite's summary as a text table, as JUnit XML and as an HTML page."""

from collections.abc import Mapping
from html import escape
from xml.etree import ElementTree

from PIL import Image

from pathviz.errors import printable
from pathviz.reports.markup import finished_junit, inline_picture, page_head
from pathviz.testing.suite.summary import CaseSummary, FailedSeed, FigureSpread, SuiteSummary


def headline(summary: SuiteSummary) -> str:
    cases = summary.scenarios
    passed = sum(not case.failures for case in cases)
    runs = f"{sum(case.seeds_passed for case in cases)} of {sum(case.seeds for case in cases)} runs"
    return f"{passed} of {len(cases)} cases passed on every seed ({runs})"


def _cells(case: CaseSummary) -> tuple[str, str, str, str]:
    figures = ", ".join(f"{name} {_spread_text(spread)}" for name, spread in case.figures.items())
    return printable(case.name), case.preset, case.seeds_text, printable(figures)


def _spread_text(spread: FigureSpread) -> str:
    median, worst = ("never" if value is None else f"{round(value, 1):g}" for value in (spread.median, spread.worst))
    return median if worst == median else f"{median} (worst {worst})"


def as_text(summary: SuiteSummary) -> str:
    width = max(8, *(len(printable(case.name)) for case in summary.scenarios))
    lines = [f"{'':6}{'scenario':{width}}  {'preset':8}  {'result':22}  median figures"]
    for case in summary.scenarios:
        name, preset, score, figures = _cells(case)
        lines.append(f"{'FAIL' if case.failures else 'ok':6}{name:{width}}  {preset:8}  {score:22}  {figures}".rstrip())
    for case in summary.scenarios:
        for failure in case.failures:
            first, *others = failure.reasons
            first, *traceback = first.split("\n")
            more = f" (and {len(others)} more)" if others else ""
            lines += ["", f"{printable(case.name)}, seed {failure.seed}: {first}{more}", *traceback]
            lines.append(f"    {printable(failure.command)}")
    return "\n".join([*lines, "", headline(summary), *_regression_lines(summary)])


def as_junit(summary: SuiteSummary) -> bytes:
    """Returns a test for each case. With a baseline only a regression fails, and a known failure is skipped."""
    suite = ElementTree.Element("testsuite", name="pathviz torture")
    for case in summary.scenarios:
        test = ElementTree.SubElement(suite, "testcase", classname=case.preset, name=printable(case.name))
        worse = [one.text for one in summary.regressions or () if (one.name, one.preset) == (case.name, case.preset)]
        details = [line for failure in case.failures for line in _failure_lines(failure)]
        if worse or details:
            kind = "failure" if worse or summary.regressions is None else "skipped"
            element = ElementTree.SubElement(test, kind, message=printable(worse[0]) if worse else case.seeds_text)
            element.text = "\n".join(map(printable, worse + details))
    return finished_junit(suite)


def _failure_lines(failure: FailedSeed) -> list[str]:
    return [*(line for reason in failure.reasons for line in reason.split("\n")), failure.command]


def _regression_lines(summary: SuiteSummary) -> list[str]:
    if summary.regressions is None:
        return []
    lines = [printable(f"Regression in {one.name} ({one.preset}): {one.text}") for one in summary.regressions]
    return lines or ["No regressions from the baseline."]


def as_html(summary: SuiteSummary, pictures: Mapping[str, Image.Image]) -> str:
    """Returns a self-contained page. The key of each picture is the command that opens its run."""
    parts = [page_head("Torture suite"), f"<h1>Torture suite</h1><p>{headline(summary)}.</p>"]
    parts += [f"<p>{escape(text)}</p>" for text in _regression_lines(summary)]
    parts += ["<table><tr><th>scenario<th>preset<th>result<th>median figures"]
    for number, case in enumerate(summary.scenarios):
        name, preset, score, figures = map(escape, _cells(case))
        result = f'<a class="failed" href="#case{number}">{score}</a>' if case.failures else score
        parts.append(f"<tr><td>{name}<td>{preset}<td>{result}<td>{figures}")
    parts.append("</table>")
    for number, case in enumerate(summary.scenarios):
        if case.failures:
            parts.append(f'<h2 id="case{number}">{escape(printable(case.name))} ({case.preset})</h2>')
            parts += [_failure_html(failure, pictures.get(failure.command)) for failure in case.failures]
    return "\n".join(parts)


def _failure_html(failure: FailedSeed, picture: Image.Image | None) -> str:
    reasons = "".join(f"<li>{escape(reason)}" for reason in failure.reasons[:10])
    text = f"<h3>Seed {failure.seed}, at {failure.time:g} s</h3><ul>{reasons}</ul>"
    return f"{text}<code>{escape(printable(failure.command))}</code>{inline_picture(picture)}"
