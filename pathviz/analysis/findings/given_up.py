"""Makes a gave_up finding count the units that gave up in the same jam.

A unit that fails in a jam has no finding of its own, since the jam explains it. But if others of that jam do have a
gave_up finding, a count without it would be wrong.
"""

from dataclasses import replace

from pathviz.timeline.findings import Finding


def with_given_up(findings: list[Finding]) -> list[Finding]:
    """Returns the findings, with each jam's failures added to the largest gave_up that shares a unit with that jam."""
    if not (jams := [one for one in findings if one.given_up]):
        return findings
    gave_ups = {one.number: one for one in findings if one.kind == "gave_up"}
    numbers = {unit: one.number for one in gave_ups.values() for unit in one.units}
    for jam in jams:
        related = [gave_ups[number] for number in sorted({numbers[unit] for unit in jam.given_up if unit in numbers})]
        if related and (missing := tuple(unit for unit in jam.given_up if unit not in numbers)):
            largest = max(related, key=lambda one: len(one.units))
            gave_ups[largest.number] = replace(largest, units=largest.units + missing)
            numbers |= dict.fromkeys(missing, largest.number)
    return [gave_ups.get(one.number, one) for one in findings]
