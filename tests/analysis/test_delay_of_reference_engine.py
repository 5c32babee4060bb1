"""The account is checked against the reference engine, which knows why its units wait."""

from dataclasses import replace

import numpy as np
import pytest

from pathviz.analysis.delay.causes import Cause
from pathviz.analysis.delay.meter import DelayMeter
from pathviz.sim.reasons import Why
from pathviz.sources.opening import Settings, open_scenario
from pathviz.sources.run import Run
from pathviz.timeline.frames import State, unknown_rows

AMONG_UNITS = [Cause.QUEUEING, Cause.GIVING_WAY, Cause.FOLLOWING, Cause.DODGING]
CAUSES_OF = {
    Why.QUEUED_FOR_SEARCH: [Cause.WAITING_FOR_PATH],
    Why.BLOCKED: AMONG_UNITS,
    Why.AWAITS_PASSAGE: AMONG_UNITS,
    Why.TURNING: [Cause.TURNING],
}


def without_reasons(frame):
    rows, unknown = frame.units.copy(), unknown_rows(len(frame.units))
    for name in ("state", "why", "marks", "blocked_by"):
        rows[name] = unknown[name]
    return replace(frame, units=rows)


def agreement(name, preset, is_blind):
    """Returns the seconds that the engine gave each reason, and how many of them the account has under its causes."""
    run = Run(open_scenario(name, Settings(preset)))
    meter, frames = DelayMeter(run.timeline), list(run.frames())
    for frame in frames:
        meter.observe(without_reasons(frame) if is_blind else frame)
    totals, found = meter.result().by_unit, {}
    rows = np.concatenate([frame.units for frame in frames])
    for why, causes in CAUSES_OF.items():
        is_said = (rows["why"] == why) & ((rows["state"] == State.WAITING) | (why == Why.TURNING))
        said = np.bincount(rows["id"][is_said], minlength=len(run.timeline.roster)) / run.timeline.tick_rate
        found[why] = said.sum(), np.minimum(said[totals.units], totals.lost[:, causes].sum(axis=1)).sum()
    return found


@pytest.mark.parametrize("is_blind", [False, True], ids=["with its reasons", "from positions alone"])
@pytest.mark.parametrize(
    ("name", "preset", "why"),
    [
        ("corridor-two-way", "improved", Why.AWAITS_PASSAGE),
        ("gap-one-way", "de", Why.BLOCKED),
        pytest.param("errand-behind-an-army", "de", Why.QUEUED_FOR_SEARCH, marks=pytest.mark.slow),
        ("about-face", "improved", Why.TURNING),
    ],
)
def test_the_account_has_the_waits_that_the_engine_reports(name, preset, why, is_blind):
    said, found = agreement(name, preset, is_blind)[why]
    assert said > 1
    assert found > 0.9 * said
