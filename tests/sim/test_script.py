import pytest
from playing import play, scenario_of

from pathviz.errors import InputError
from pathviz.scenario.commands import Command, SetParameters
from pathviz.sources.run import Run

pytestmark = pytest.mark.usefixtures("kernels")


def test_building_on_a_unit_is_refused_with_the_reason():
    run = play("a...A", script=[{"build": {"gate": [1, 0, 1, 1]}, "time": 1}])
    assert run.failures == ['test.yaml:9: refused at 1 s: "gate" would stand on top of unit #0']


def test_when_clear_waits_and_a_demolition_waits_with_it():
    script = [{"build": {"gate": [1, 0, 1, 1]}, "time": 1, "when_clear": True}, {"demolish": "gate", "time": 1.2}]
    assert "gate" in play("a...A", script=script[:1]).run.timeline.at(1.55).buildings
    run = play("a...A", script=script)
    assert (run.failures, run.run.timeline.last.buildings) == ([], {})


def test_those_who_stopped_at_a_gate_go_on_when_it_falls():
    run = play("a.....A", buildings={"gate": [3, 0, 1, 1]}, script=[{"demolish": "gate", "time": 10}])
    assert run.place("a", 9)[0] == pytest.approx(2.7, abs=0.01)
    assert run.arrived("a", within=15)


def test_a_timed_group_appears_then_and_takes_an_earlier_order():
    late = {"late": {"type": "cavalry", "at": [[0.5, 0.5]], "time": 5, "leave": [4, 0, 1, 1]}}
    run = play(".....", groups=late, script=[{"group": "late", "move": [4.5, 0.5]}])
    assert (len(run.units("late", 4.95)), run.place("late", 5)) == (0, (0.5, 0.5))
    assert run.run.timeline.last.time == 6.75


def test_a_timed_group_waits_for_its_place():
    run = play("a....A", groups={"late": {"type": "swordsman", "at": [[0.5, 0.5]], "time": 0.1}})
    assert (len(run.units("late", 0.4)), len(run.units("late", 0.6)), run.failures) == (0, 1, [])


def test_a_group_is_packed_in_rows_when_scattering_leaves_too_little_room():
    run = play(
        "\n".join(["." * 12] * 12),
        groups={"g": {"type": "swordsman", "count": 300, "area": [1, 1, 10, 10]}},
        duration=0,
    )
    places = run.run.timeline.last.positions
    assert len(places) == 300
    assert ((places >= 1) & (places <= 11)).all()


@pytest.mark.parametrize(
    ("group", "cause"),
    [
        ({"count": 40, "area": [0, 0, 2, 1]}, "has 40 units, but its area has room for about"),
        ({"at": [[0.5, 0.5], [0.9, 0.5]]}, r"at \[0.9, 0.5\], on top of another unit"),
        ({"at": [[2.9, 0.5]]}, "too near blocked ground for its radius"),
    ],
)
def test_a_group_that_does_not_fit_is_an_error_in_the_file(group, cause):
    with pytest.raises(InputError, match=rf"test.yaml:\d+: .*{cause}"):
        Run(scenario_of("...#", groups={"g": {"type": "swordsman", **group}}))


def test_the_tick_rate_changes_the_steps_and_not_the_pace():
    runs = [play("a...........A", tick_rate=rate, duration=5) for rate in (2, 20, 60)]
    assert [run.run.sim.tick for run in runs] == [10, 100, 300]
    assert [run.place("a")[0] for run in runs] == pytest.approx([6.5] * 3, abs=0.01)


def test_a_parameter_acts_on_the_next_tick():
    def speed_near_the_goal(change):
        run = Run(scenario_of("b~~~B", types={"b": "boat"}))
        for _ in range(45):
            run.advance()
        run.apply([Command(SetParameters(change))])
        before = run.timeline.last.units[0].x
        return (run.advance().units[0].x - before) * 20

    assert speed_near_the_goal(()) < 1.2
    assert speed_near_the_goal((("boat_braking", 0),)) == pytest.approx(1.75, abs=0.001)
