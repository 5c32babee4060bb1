"""Each scenario of the suite is run once, for the tests of the suite and of the behaviours."""

from dataclasses import dataclass
from functools import cache

from playing import broken_invariant

from pathviz.analysis.findings.detector_runner import DetectorRunner
from pathviz.sources.opening import open_file
from pathviz.sources.starting import begin_run
from pathviz.testing.result import Result, run_and_judge

# A scenario, the parameters without which it fails, and a reason that is given in it.
BEHAVIOURS = [
    ("flawed-open-list", "sorted_open_list", "got a path from a search"),
    ("long-way-round", "search_limit finish_searches", "got a path from a search"),
    ("errand-behind-an-army", "short_searches", "is in the queue for a search"),
    ("tight-start", "other_starts", "got a path from a search"),
    ("plain-sight", "straight_paths", "set off in a straight line"),
    ("round-the-corner", "skip_waypoints", "follows its path"),
    ("faster-than-its-waypoints", "stop_on_waypoints", "has arrived"),
    ("between-the-guards", "exact_obstructions", "follows its path"),
    ("demo-lanes", "lanes", "took its lane"),
    ("demo-radius-switching", "shrink_villagers", "shrank on bumping a friendly villager"),
    ("demo-waiting", "wait_limit", "has every way barred by standing units"),
    ("demo-watchdog", "watchdog", "made no progress, and searches round all who are not moving"),
    ("demo-watchdog", "stuck_limit", "is stuck for good, and shoves its way free"),
    ("ferry-route", "path_cache", "got a path from the cache"),
    ("boxed-in-at-the-dock", "right_of_way", "was given right of way through a passage"),
    ("overtake-a-convoy", "overtake", "follows its path"),
    ("causeway-two-way", "keep_to_roads", "follows its path"),
    ("wrap-round-a-line", "surround_range", "goes round others to a free place"),
    ("demo-second-gate", "avoid_congestion", "takes another way, which is sooner than the queue or traffic ahead"),
    ("crowded-street", "wrong_side", "follows its path"),
    ("friend-in-the-door", "pushing step_aside stuck_limit", "made way"),
]


@dataclass
class Tried:
    result: Result
    findings: list
    story: set  # up to the last deadline; only of the behaviours' scenarios


def last_deadline(scenario):
    ends = [rule.limit + 1 if rule.kind == "reach" else scenario.duration for rule in scenario.expectations]
    return min(max(ends), scenario.duration)


@cache
def tried(name):
    """A behaviour's scenario keeps its frames, for its story and the invariants."""
    is_kept = any(name == row[0] for row in BEHAVIOURS)
    run = begin_run(open_file(name), forgets=not is_kept)
    result = run_and_judge(run, (detector := DetectorRunner(run.timeline)).observe)
    story = set()
    if is_kept:
        assert broken_invariant(run.timeline) is None
        story = story_of(run.timeline, last_deadline(run.scenario))
    return Tried(result, detector.finish(), story)


def story_of(timeline, end=float("inf")):
    return {timeline.text(why) for frame in timeline if frame.time <= end for why in frame.events["why"]}
