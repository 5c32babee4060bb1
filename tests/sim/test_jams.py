"""Chains of passages, backing out, and routing round congestion."""

import numpy as np
import pytest
from playing import ground_of, play, played
from trying import story_of

from pathviz import resources
from pathviz.formats.files import read_ground
from pathviz.formats.scenario.reader import parse_scenario
from pathviz.scenario.parameters import parse_value
from pathviz.search.passages import label_passages
from pathviz.sim.reasons import PHRASES, Why
from pathviz.sources.opening import Settings, open_file
from pathviz.testing.suite.generated_armies import generate_armies
from pathviz.timeline.frames import State
from pathviz.world.ground import Domain

TWO_PASSAGES = """
    ..........#########..........
    ..........###...###..........
    ..........###...###..........
    .............................
    ..........###...###..........
    ..........#########..........
    ..........#########..........
"""
ARMIES = {
    "groups": {
        "west": {"type": "elephant", "count": 14, "area": [3, 0, 6, 7], "leave": [26, 0, 3, 7]},
        "east": {"type": "elephant", "count": 14, "area": [20, 0, 6, 7], "leave": [0, 0, 3, 7]},
    },
    "script": [{"group": "west", "move": [28.5, 3.5]}, {"group": "east", "move": [0.5, 3.5]}],
    "duration": 150,
}


def events_of(result, why):
    timeline = result.run.timeline
    events = np.concatenate([frame.events for frame in timeline])
    return events[events["why"] == timeline.intern(PHRASES[why])]


@pytest.mark.parametrize(
    ("picture", "tiles"),
    [
        ("###... ###... ...... ...### ...###", [(2, 2), (3, 2)]),
        ("##... ##... ..... ...## ...##", []),
        ("###... ###... ...... ...... ...###", []),
    ],
)
def test_two_corners_that_are_too_near_to_pass_between_make_a_passage(picture, tiles):
    rows = ["..." + row + "..." for row in ["." * len(picture.split()[0])] * 3 + picture.split()]
    ground = ground_of("\n".join(rows + rows[:3]))
    labels = label_passages(ground.blocked, Domain.LAND, 2)
    assert [(x - 3, y - 3) for y, x in np.argwhere(labels).tolist()] == tiles


@pytest.mark.slow
def test_nobody_waits_for_a_passage_in_the_room_between_two():
    result = play(TWO_PASSAGES, **ARMIES)
    waits = events_of(result, Why.AWAITS_PASSAGE)
    assert (len(waits) > 0, result.run.sim.units_present) == (True, 0)
    assert not ((waits["x"] > 10.5) & (waits["x"] < 18.5)).any()
    assert not len(events_of(result, Why.BACKS_OUT))


@pytest.mark.slow
def test_without_chains_the_armies_lock_and_only_the_later_order_backs_out():
    locked = play(TWO_PASSAGES, **ARMIES, params={"passage_chain": 0, "back_out": 0})
    freed = play(TWO_PASSAGES, **ARMIES, params={"passage_chain": 0})
    assert (locked.run.sim.units_present > 10, freed.run.sim.units_present) == (True, 0)
    assert {freed.run.timeline.roster[unit].group for unit in events_of(freed, Why.BACKS_OUT)["unit"]} == {"east"}
    assert {PHRASES[Why.LETS_PASS], PHRASES[Why.RESUMES]} <= story_of(freed.run.timeline)


@pytest.mark.slow
def test_a_new_order_ends_backing_out():
    first = play(TWO_PASSAGES, **ARMIES, params={"passage_chain": 0})
    began = next(frame.time for frame in first.run.timeline if (frame.units["why"] == Why.BACKS_OUT).any())
    script = [*ARMIES["script"], {"group": "east", "move": [22.5, 5.5], "time": began + 0.5}]
    result = play(TWO_PASSAGES, **ARMIES | {"script": script}, params={"passage_chain": 0})
    east = result.units("east")
    assert (set(east["state"]), east["x"].min() > 18) == ({State.IDLE}, True)


@pytest.mark.slow
def test_a_crowd_splits_from_the_back_and_nobody_changes_twice():
    changes = events_of(played(open_file("demo-second-gate")), Why.AVOIDS_CONGESTION)
    assert 15 < len(changes) == len(set(changes["unit"])) < 45
    assert changes["x"][:5].max() < 5


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["jps", "theta", "flow"])
def test_every_search_can_go_round_a_queue(algorithm):
    settings = Settings(params={"algorithm": parse_value("algorithm", algorithm)})
    assert played(open_file("demo-second-gate", settings)).failures == []


def test_a_few_units_do_not_go_round_each_other():
    result = play(
        """
        aaa...#......
        aaa.........A
        ......#......
        ......#......
        .............
        """,
        duration=4,
    )
    assert not len(events_of(result, Why.AVOIDS_CONGESTION))


def generated(seed, source=None):
    return parse_scenario(resources.PACKAGE / "generated.yaml", generate_armies(seed, source), read_map=None)


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [
        139,  # one route, with a pinch where the armies meet
        148,  # a crowd wedges between two corners on one grid line
        435,  # a unit is shoved into a dead end, from which it must reserve nothing
    ],
)
def test_generated_armies_do_not_jam(seed):
    assert played(generated(seed)).failures == []


@pytest.mark.slow
def test_armies_cross_a_piece_of_a_map():
    scenario = generated(1, read_ground(resources.shipped("maps") / "river-town.yaml"))
    assert (scenario.ground.width, played(scenario).failures) == (48, [])
