"""Decides by their diagnoses whether two reports are of one fault, for the `FindingStore`.

One wrong setting is one fault, wherever and whenever it shows, in however many units, and by whichever symptom.
"""

from pathviz.analysis.stages.losses import Stage
from pathviz.timeline.findings import DIAGNOSED_KINDS, JAMS, Finding

_SAME_TIME = 5  # seconds between two symptoms
_IN_GAME_CODE = (Stage.NO_PATH, Stage.NOT_APPLIED)  # one fault here may stop units all over the map
_WHILE_MOVING = ("in_wall", "repath_storm")  # a unit with these may get along well, so they explain no jam


def is_one_fault(old: Finding, new: Finding) -> bool | None:
    """Returns whether two reports are of one fault, or None if their diagnoses do not decide that."""
    is_same_time = old.end >= new.time - _SAME_TIME
    if not (old.mistake or new.mistake):
        if old.stage not in _IN_GAME_CODE and new.stage not in _IN_GAME_CODE:
            return None
        shares_unit = not set(old.units).isdisjoint(new.units)
        if old.stage != new.stage:
            return None if shares_unit else False
        # In a long game, units have no path for many reasons. Those that lose it together have one.
        is_linked = shares_unit or old.stage == Stage.NOT_APPLIED or abs(old.time - new.time) <= _SAME_TIME
        return (is_same_time and is_linked and _has_no_route(old) == _has_no_route(new)) or None
    if _has_no_route(old) != _has_no_route(new):  # that is a fault whatever the unit's settings
        return False
    if old.mistake and new.mistake:
        return (old.mistake, old.setting) == (new.mistake, new.setting)
    diagnosed, plain = (old, new) if old.mistake else (new, old)
    if plain.kind not in DIAGNOSED_KINDS or plain.stage not in ("", diagnosed.stage):
        return False
    if plain.kind in JAMS and diagnosed.kind in _WHILE_MOVING:
        return False
    return is_same_time and bool(plain.units) and plain.units[0] in diagnosed.units


def says_more(new: Finding, old: Finding) -> bool:
    """True if a report's diagnosis makes it a better account of a fault than the one that is stored."""
    if new.mistake:
        return not old.mistake or old.kind == "detour" != new.kind  # a unit in orbit first seems only to go far
    return not old.mistake and new.stage == Stage.NO_PATH and (old.kind, new.kind) == ("repath_storm", "stuck")


def _has_no_route(finding: Finding) -> bool:
    return finding.kind == "unreachable" and finding.cause != "partial path"
