"""Counts the units that gave up in a jam.

A unit that fails in a jam has no finding of its own, since the jam explains it. So the jam says how many did. If others
of that jam do have a gave_up finding, that finding lists them all, or else its count would be wrong.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pathviz.timeline.findings import JAMS, Finding

_AFTER_A_JAM = 5  # seconds after it was last seen in which a failure still counts


def with_given_up(findings: list[Finding], failures: Mapping[int, Sequence[float]]) -> list[Finding]:
    """Returns the findings with those counts. `failures` has the times at which each unit's state became failed."""
    if not failures:
        return findings
    jams = [replace(one, given_up=_failed_in(one, failures)) for one in findings if one.kind in JAMS]
    changed = {one.number: one for one in (*jams, *(one for one in findings if one.kind == "gave_up"))}
    numbers = {unit: one.number for one in findings if one.kind == "gave_up" for unit in one.units}
    for jam in jams:
        related = [changed[number] for number in sorted({numbers[unit] for unit in jam.given_up if unit in numbers})]
        if related and (missing := tuple(unit for unit in jam.given_up if unit not in numbers)):
            largest = max(related, key=lambda one: len(one.units))
            changed[largest.number] = replace(largest, units=largest.units + missing)
            numbers |= dict.fromkeys(missing, largest.number)
    return [changed.get(one.number, one) for one in findings]


def _failed_in(jam: Finding, failures: Mapping[int, Sequence[float]]) -> tuple[int, ...]:
    end = jam.end + _AFTER_A_JAM
    return tuple(unit for unit in jam.units if any(jam.time <= time <= end for time in failures.get(unit, ())))
