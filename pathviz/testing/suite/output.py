"""A suite's summary as a table, as JUnit XML and as a page."""

from collections.abc import Mapping
from html import escape
from xml.etree import ElementTree

from PIL import Image

from pathviz.errors import printable
from pathviz.reports.markup import STYLE, finished_junit, inline_picture
from pathviz.testing.suite.summary import Summary, figures_in_words


def headline(summary: Summary) -> str:
    cases = summary["scenarios"]
    whole = sum(not case["failures"] for case in cases)
    runs = f"{sum(case['seeds_passed'] for case in cases)} of {sum(case['seeds'] for case in cases)} runs"
    return f"{whole} of {len(cases)} cases passed on every seed ({runs})"


def _cells(case: Summary) -> tuple[str, str, str, str]:
    score = f"{case['seeds_passed']} of {case['seeds']} seeds passed"
    return printable(case["name"]), case["preset"], score, printable(figures_in_words(case))


def as_text(summary: Summary) -> str:
    cases, width = summary["scenarios"], max(8, *(len(printable(case["name"])) for case in summary["scenarios"]))
    lines = [f"{'':6}{'scenario':{width}}  {'preset':8}  {'result':22}  median figures"]
    for case in cases:
        name, preset, score, figures = _cells(case)
        lines.append(
            f"{'FAIL' if case['failures'] else 'ok':6}{name:{width}}  {preset:8}  {score:22}  {figures}".rstrip()
        )
    for case in cases:
        for failure in case["failures"]:
            first, *others = failure["reasons"]
            first, *traceback = first.split("\n")
            more = f" (and {len(others)} more)" if others else ""
            lines += ["", f"{printable(case['name'])}, seed {failure['seed']}: {first}{more}", *traceback]
            lines.append(f"    {printable(failure['command'])}")
    return "\n".join([*lines, "", headline(summary), *_against_baseline(summary)])


def as_junit(summary: Summary) -> bytes:
    """Against a baseline only a regression fails, as in the exit status. A known failure is marked as skipped."""
    suite = ElementTree.Element("testsuite", name="pathviz torture")
    for case in summary["scenarios"]:
        test = ElementTree.SubElement(suite, "testcase", classname=case["preset"], name=printable(case["name"]))
        worse = [
            r["text"]
            for r in summary["regressions"] or ()
            if (r["name"], r["preset"]) == (case["name"], case["preset"])
        ]
        details = [line for failure in case["failures"] for line in _lines_of(failure)]
        if worse or details:
            kind = "failure" if worse or summary["regressions"] is None else "skipped"
            element = ElementTree.SubElement(test, kind, message=printable(worse[0]) if worse else _cells(case)[2])
            element.text = "\n".join(map(printable, worse + details))
    return finished_junit(suite)


def _lines_of(failure: Summary) -> list[str]:
    return [*(line for reason in failure["reasons"] for line in reason.split("\n")), failure["command"]]


def _against_baseline(summary: Summary) -> list[str]:
    if summary["regressions"] is None:
        return []
    lines = [printable(f"Regression in {r['name']} ({r['preset']}): {r['text']}") for r in summary["regressions"]]
    return lines or ["No regressions from the baseline."]


def as_html(summary: Summary, pictures: Mapping[str, Image.Image]) -> str:
    """One file that loads nothing else. `pictures` are by the command that opens their run."""
    parts = [f'<!doctype html><meta charset="utf-8"><title>Torture suite</title><style>{STYLE}</style>']
    parts += [f"<h1>Torture suite</h1><p>{headline(summary)}.</p>"]
    parts += [f"<p>{escape(text)}</p>" for text in _against_baseline(summary)]
    parts += ["<table><tr><th>scenario<th>preset<th>result<th>median figures"]
    for number, case in enumerate(summary["scenarios"]):
        name, preset, score, figures = map(escape, _cells(case))
        result = f'<a class="failed" href="#case{number}">{score}</a>' if case["failures"] else score
        parts.append(f"<tr><td>{name}<td>{preset}<td>{result}<td>{figures}")
    parts.append("</table>")
    for number, case in enumerate(summary["scenarios"]):
        parts += [f'<h2 id="case{number}">{escape(_cells(case)[0])} ({case["preset"]})</h2>'] * bool(case["failures"])
        parts += [_failure(failure, pictures.get(failure["command"])) for failure in case["failures"]]
    return "\n".join(parts)


def _failure(failure: Summary, picture: Image.Image | None) -> str:
    reasons = "".join(f"<li>{escape(reason)}" for reason in failure["reasons"][:10])
    text = f"<h3>Seed {failure['seed']}, at {failure['time']:g} s</h3><ul>{reasons}</ul>"
    text += f"<code>{escape(printable(failure['command']))}</code>"
    return text + inline_picture(picture)
