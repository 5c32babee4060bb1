"""A file's findings as text, as JUnit XML and as a page."""

from collections.abc import Sequence
from html import escape
from itertools import zip_longest
from typing import Any
from xml.etree import ElementTree

from PIL import Image

from pathviz.errors import counted, printable
from pathviz.reports.findings import FindingsReport
from pathviz.reports.markup import STYLE, finished_junit, inline_picture

_MOST_NAMED = 8  # units


def _headline(survey: FindingsReport) -> str:
    count = len(survey.findings)
    text = f"{printable(survey.name)}: {counted(count, 'finding') if count else 'no findings'}"
    return f"{text} besides those that the rules suppress" if survey.suppressed else text


def _lines(finding: dict[str, Any]) -> list[str]:
    text = f"{finding['text']}{' (inferred)' * finding.get('inferred', False)}"
    event = f"event {finding['event']}" if "event" in finding else ""
    place = "at {:g}, {:g}".format(*(round(part, 1) for part in finding["at"]))
    place += " (in the game: {:g}, {:g})".format(*finding["world"]) if "world" in finding else ""
    if "time" not in finding:
        return [f"{finding['kind']} at {event}", text]
    until = f" to {finding['end']:g}" * bool(finding["end"] > finding["time"] and not event)
    units = finding["units"]
    names = " ".join(f"#{unit}" for unit in units[:_MOST_NAMED]) + " ..." * (len(units) > _MOST_NAMED)
    first = (
        f"{finding['kind']} {place}, {finding['time']:g}{until} s"
        + f", search {finding.get('search')}, {event}" * bool(event)
    )
    return [first, text, *[printable(f"{len(units)} units: {names}")] * (len(units) > 1)]


def as_text(survey: FindingsReport) -> str:
    parts = ["\n    ".join(_lines(finding)) for finding in survey.findings]
    return "\n".join([*parts, f"{_headline(survey)}.", *survey.notes])


def as_junit(survey: FindingsReport) -> bytes:
    """A test for each kind."""
    suite = ElementTree.Element("testsuite", name="pathviz analyze")
    for kind in survey.kinds:
        test = ElementTree.SubElement(suite, "testcase", classname=printable(survey.name), name=f"no {kind}")
        if found := [_lines(finding) for finding in survey.findings if finding["kind"] == kind]:
            failure = ElementTree.SubElement(test, "failure", message=f"{found[0][0]}: {found[0][1]}")
            failure.text = "\n".join(line for lines in found for line in lines)
        elif reason := survey.suppressed.get(kind) or survey.untold.get(kind):
            ElementTree.SubElement(test, "skipped", message=reason)
    return finished_junit(suite)


def as_html(survey: FindingsReport, pictures: Sequence[Image.Image]) -> str:
    """One file that loads nothing else. The pictures are of its first findings."""
    parts = [f'<!doctype html><meta charset="utf-8"><title>Findings</title><style>{STYLE}</style>']
    parts += [f"<h1>{escape(_headline(survey))}</h1>", *(f"<p>{escape(note)}</p>" for note in survey.notes)]
    for finding, picture in zip_longest(survey.findings, pictures):
        title, *rest = map(escape, _lines(finding))
        parts += [f"<h2>{title}</h2>", *(f"<p>{line}</p>" for line in rest), inline_picture(picture)]
    return "\n".join(parts)
