"""Formats a findings report as text and as JUnit XML."""

from typing import Any
from xml.etree import ElementTree

from pathviz.errors import counted, printable
from pathviz.reports.findings import FindingsReport
from pathviz.reports.markup import finished_junit
from pathviz.timeline.findings import harm_text

_MOST_NAMED = 8  # units
_MOST_PLACES = 3  # of a navmesh's like faults, besides the worst


def _headline(report: FindingsReport) -> str:
    count = len(report.findings)
    text = f"{printable(report.name)}: {counted(count, 'finding') if count else 'no findings'}"
    return f"{text} besides those that the rules suppress" if report.suppressed else text


def _place(finding: dict[str, Any]) -> str:
    if "place" in finding:
        return f"at {finding['place']}"
    place = "at {:g}, {:g}".format(*(round(part, 1) for part in finding["at"]))
    return place + (" (in the game: {:g}, {:g})".format(*finding["world"]) if "world" in finding else "")


def _mesh_lines(finding: dict[str, Any]) -> list[str]:
    lines = [f"{finding['kind']} {_place(finding)}", finding["text"]]
    if others := [one["place"] for one in finding["places"][1 : 1 + _MOST_PLACES]]:
        lines.append(f"also at {'; '.join(others)}{'; ...' if finding['count'] > 1 + len(others) else ''}")
    return lines


def _lines(finding: dict[str, Any]) -> list[str]:
    if "places" in finding:
        return _mesh_lines(finding)
    text = f"{finding['text']} (inferred)" if finding.get("inferred") else finding["text"]
    event = f"event {finding['event']}" if "event" in finding else ""
    if "time" not in finding:
        return [f"{finding['kind']} at {event}", text]
    until = f" to {round(finding['end'], 2):g}" if finding["end"] > finding["time"] and not event else ""
    search = f", search {finding.get('search')}, {event}" if event else ""
    harm = f", {harm_text(finding['harm'])}" if "harm" in finding else ""
    lines = [f"{finding['kind']} {_place(finding)}, {round(finding['time'], 2):g}{until} s{search}{harm}", text]
    if len(units := finding["units"]) > 1:
        names = " ".join(f"#{unit}" for unit in units[:_MOST_NAMED])
        lines.append(printable(f"{len(units)} units: {names}{' ...' if len(units) > _MOST_NAMED else ''}"))
    return lines


def as_text(report: FindingsReport) -> str:
    parts = ["\n    ".join(_lines(finding)) for finding in report.findings]
    return "\n".join([*parts, f"{_headline(report)}.", *report.notes])


def as_junit(report: FindingsReport) -> bytes:
    """Returns JUnit XML with one test for each kind of finding."""
    suite = ElementTree.Element("testsuite", name="pathviz analyze")
    for kind in report.kinds:
        test = ElementTree.SubElement(suite, "testcase", classname=printable(report.name), name=f"no {kind}")
        if found := [_lines(finding) for finding in report.findings if finding["kind"] == kind]:
            failure = ElementTree.SubElement(test, "failure", message=f"{found[0][0]}: {found[0][1]}")
            failure.text = "\n".join(line for lines in found for line in lines)
        elif reason := report.suppressed.get(kind) or report.unchecked.get(kind):
            ElementTree.SubElement(test, "skipped", message=reason)
    return finished_junit(suite)
