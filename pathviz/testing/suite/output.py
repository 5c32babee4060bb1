"""Formats a suite's summary as a text table, as JUnit XML and as an HTML page."""

from collections import Counter
from collections.abc import Mapping
from html import escape
from xml.etree import ElementTree

from PIL import Image

from pathviz.errors import printable
from pathviz.reports.markup import finished_junit, inline_picture, page_head
from pathviz.testing.outcome import BROKEN, RESOLVED, STATES
from pathviz.testing.suite.summary import CaseSummary, FailedSeed, FigureSpread, SuiteSummary

_TITLES = ("scenario", "preset", "outcome", "result", "median figures")
_STYLE = "body { max-width: 84em } td:nth-child(3) { white-space: normal } td:nth-child(4) { white-space: nowrap }"
_NOTHING_RAN = "Every scenario was skipped, so nothing was tested"


def conclusions(summary: SuiteSummary) -> list[str]:
    """Returns the sentences that sum up a suite: how the engine collides, what resolved, and what passed."""
    declared = " and ".join(one.text for one in summary.declarations)
    lines = [f"The engine has {declared}"] if declared else []
    return [*lines, _outcomes_text(summary), _passes_text(summary) if summary.scenarios else _NOTHING_RAN]


def _outcomes_text(summary: SuiteSummary) -> str:
    outcomes = [case.outcome for case in summary.scenarios]
    counts = Counter(outcome.state for outcome in outcomes)
    parts = {state: f"{counts[state]} {state}" for state in STATES if counts[state] or state == RESOLVED}
    if breached := sum(outcome.state == RESOLVED and bool(outcome.breaches) for outcome in outcomes):
        parts[RESOLVED] += f" ({breached} with a breach)"
    others = {"with nothing to reach": counts[""], "skipped": len(summary.skipped)}
    return ", ".join([*parts.values(), *(f"{count} {what}" for what, count in others.items() if count)])


def _passes_text(summary: SuiteSummary) -> str:
    cases = summary.scenarios
    passed = sum(not case.failures for case in cases)
    runs = f"{sum(case.seeds_passed for case in cases)} of {sum(case.seeds for case in cases)} runs"
    return f"{passed} of {len(cases)} cases passed on every seed ({runs})"


def _cells(case: CaseSummary) -> tuple[str, str, str, str, str]:
    figures = ", ".join(f"{name} {_spread_text(spread)}" for name, spread in case.figures.items())
    outcome = case.outcome
    breaches = f"; breach: {', '.join(outcome.breaches)}" if outcome.breaches and outcome.state != BROKEN else ""
    return printable(case.name), case.preset, outcome.text + breaches, case.seeds_text, printable(figures)


def _spread_text(spread: FigureSpread) -> str:
    median, worst = ("never" if value is None else f"{round(value, 1):g}" for value in (spread.median, spread.worst))
    return median if worst == median else f"{median} (worst {worst})"


def as_text(summary: SuiteSummary) -> str:
    rows = [("", *_TITLES), *(("FAIL" if case.failures else "ok", *_cells(case)) for case in summary.scenarios)]
    skips = [("skip", printable(case.name), case.preset, case.reason) for case in summary.skipped]
    widths = [max(len(row[column]) for row in rows + skips) for column in range(3)]
    widths += [max(len(row[column]) for row in rows) for column in range(3, len(rows[0]))]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows + skips]
    for case in summary.scenarios:
        for failure in case.failures:
            first, *others = failure.reasons
            first, *traceback = first.split("\n")
            more = f" (and {len(others)} more)" if others else ""
            lines += ["", f"{printable(case.name)}, seed {failure.seed}: {failure.outcome}; {first}{more}", *traceback]
            lines.append(f"    {printable(failure.command)}")
    return "\n".join([*lines, "", *conclusions(summary), *_regression_lines(summary)])


def as_junit(summary: SuiteSummary) -> bytes:
    """Returns a test for each case. With a baseline only a regression fails, and a known failure is skipped."""
    suite = ElementTree.Element("testsuite", name="pathviz torture")

    def add_test(name: str, preset: str, kind: str, message: str, details: list[str]) -> None:
        test = ElementTree.SubElement(suite, "testcase", classname=preset, name=printable(name))
        if worse := [one.text for one in summary.regressions or () if (one.name, one.preset) == (name, preset)]:
            kind, message = "failure", worse[0]
        if kind:
            element = ElementTree.SubElement(test, kind, message=printable(message))
            element.text = "\n".join(map(printable, worse + details))
        if summary.declarations:
            ElementTree.SubElement(test, "system-out").text = conclusions(summary)[0]

    for case in summary.scenarios:
        kind = "" if not case.failures else "failure" if summary.regressions is None else "skipped"
        details = [line for failure in case.failures for line in _failure_lines(failure)]
        add_test(case.name, case.preset, kind, f"{case.outcome.text}; {case.seeds_text}", details)
    for skipped in summary.skipped:
        add_test(skipped.name, skipped.preset, "skipped", skipped.reason, [])
    if not summary.scenarios:
        add_test("any scenario", "torture", "failure", _NOTHING_RAN, [])
    return finished_junit(suite)


def _failure_lines(failure: FailedSeed) -> list[str]:
    return [failure.outcome, *(line for reason in failure.reasons for line in reason.split("\n")), failure.command]


def _regression_lines(summary: SuiteSummary) -> list[str]:
    if summary.regressions is None:
        return []
    lines = [printable(f"Regression in {one.name} ({one.preset}): {one.text}") for one in summary.regressions]
    return lines or ["No regressions from the baseline."]


def as_html(summary: SuiteSummary, pictures: Mapping[str, Image.Image]) -> str:
    """Returns a self-contained page. The key of each picture is the command that opens its run."""
    parts = [page_head("Torture suite", _STYLE), "<h1>Torture suite</h1>"]
    parts += [f"<p>{escape(text)}.</p>" for text in conclusions(summary)]
    parts += [f"<p>{escape(text)}</p>" for text in _regression_lines(summary)]
    parts += [f"<table><tr><th>{'<th>'.join(_TITLES)}"]
    for number, case in enumerate(summary.scenarios):
        name, preset, outcome, score, figures = map(escape, _cells(case))
        result = f'<a class="failed" href="#case{number}">{score}</a>' if case.failures else score
        parts.append(f"<tr><td>{name}<td>{preset}<td>{outcome}<td>{result}<td>{figures}")
    for skipped in summary.skipped:
        name, reason = escape(printable(skipped.name)), escape(skipped.reason)
        parts.append(f'<tr><td>{name}<td>{skipped.preset}<td>skipped<td colspan="2">{reason}')
    parts.append("</table>")
    for number, case in enumerate(summary.scenarios):
        if case.failures:
            parts.append(f'<h2 id="case{number}">{escape(printable(case.name))} ({case.preset})</h2>')
            parts += [_failure_html(failure, pictures.get(failure.command)) for failure in case.failures]
    return "\n".join(parts)


def _failure_html(failure: FailedSeed, picture: Image.Image | None) -> str:
    reasons = "".join(f"<li>{escape(reason)}" for reason in failure.reasons[:10])
    text = f"<h3>Seed {failure.seed}, at {failure.time:g} s: {escape(failure.outcome)}</h3><ul>{reasons}</ul>"
    return f"{text}<code>{escape(printable(failure.command))}</code>{inline_picture(picture)}"
