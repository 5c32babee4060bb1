"""Comparing sets of scores: which changes count, and what must not pass."""

import numpy as np
import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from pathviz.analysis.score.change import gain
from pathviz.testing.scoring import output
from pathviz.testing.scoring.comparison import compare_scores
from pathviz.testing.scoring.file_names import split_seed
from pathviz.testing.scoring.runs import RunLabel, RunSet, RunSetup, ScoredRun
from pathviz.testing.scoring.significance import Samples, p_values

SETUP = RunSetup("map", units=10, walk=20, seconds=60, is_busy_at_end=False)
SPREAD = np.array([0, 3, -2, 1, -3, 2, -1, 4, -4, 0])


def runs(scenario="gate", first_seed=1, settings="", setup=SETUP, **columns):
    """A run for each value of the figures. A value of None is left out."""
    rows = (
        {k: float(v) for k, v in zip(columns, row, strict=True) if v is not None}
        for row in zip(*columns.values(), strict=True)
    )
    labels = (RunLabel(scenario, seed, settings) for seed in range(first_seed, 1000))
    return [ScoredRun(label, setup, row) for row, label in zip(rows, labels, strict=False)]


def compared(before, after, **options):
    return compare_scores(RunSet("old", True, before), RunSet("new", True, after), **options)


def verdict(before, after, first_seed=1, **options):
    comparison = compared(runs(settle=before), runs(first_seed=first_seed, settle=after), **options)
    [change] = comparison.scenarios[0].figures
    assert comparison.passed == (change.judgement not in ("worse", "missing"))
    return change.judgement


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("settle", 20, 22, -1),
        ("settle", 22, 20, 1),
        ("settle", 20, 21, 0),  # 5%
        ("late_median", 0.1, 0.4, 0),  # four times as much, but under half a second
        ("arrived", 1, 0.98, -1),
        ("loads_a_minute", 30, 20, -1),
        ("peak_density", 0.0002, 0.0003, -1),  # in centimetres
    ],
)
def test_which_changes_matter(name, before, after, expected):
    assert gain(name, before, after) == expected


def test_a_change_counts_if_it_is_both_real_and_large():
    assert verdict(30 + SPREAD, 40 - SPREAD) == "worse"
    assert verdict(40 + SPREAD, 30 - SPREAD) == "better"
    assert verdict(30 + SPREAD, 32 - SPREAD) == "unclear"
    assert verdict(30 + SPREAD, 31 + SPREAD) == "same"  # on every seed, but only by 3%
    assert verdict(30 + SPREAD, 31 + SPREAD, tolerance=0.01) == "worse"


def test_the_same_seeds_show_a_change_that_other_seeds_hide():
    assert verdict(30 + SPREAD, 32 + SPREAD) == "worse"
    assert verdict(30 + SPREAD, 32 + SPREAD, first_seed=11) == "unclear"


def test_four_runs_on_a_side_are_enough_for_the_test():
    assert verdict([30, 31, 32, 33], [35, 36, 37, 38]) == "worse"
    assert verdict([30, 31, 32], [35, 36, 37]) == "unclear"


def test_with_too_few_runs_only_a_large_change_counts():
    assert [verdict([30], [after]) for after in (30, 36, 60, 15)] == ["same", "unclear", "worse", "better"]
    assert verdict([30], [36], tolerance=0.1) == "worse"
    assert verdict([30, 31], [29, 200]) == "unclear"
    assert "too few runs" in output.as_markdown(compared(runs(settle=[30]), runs(settle=[36])))


def test_single_runs_of_a_crowd_may_differ_by_a_few_reversals_for_each_unit():
    def passes(after, units):
        setup = replace(SETUP, units=units)
        return compared(runs(setup=setup, reversals=[2]), runs(setup=setup, reversals=[after])).passed

    assert [passes(20, 10), passes(40, 10), passes(40, 50), passes(8, 1)] == [True, False, True, False]


def test_if_the_seed_makes_no_difference_two_runs_are_enough():
    assert verdict([30, 30], [33, 33]) == "worse"


def test_the_p_value_is_that_of_the_exact_permutation_test():
    before, after = np.arange(4.0)[:, None], np.arange(10.0, 14)[:, None]
    assert p_values([Samples(before, after, np.array([0.01]), False)])[0][0] == pytest.approx(2 / 70, abs=0.008)


@pytest.mark.slow
@pytest.mark.parametrize("is_paired", [False, True])
def test_many_figures_with_rare_jams_raise_few_false_alarms(is_paired):
    random = np.random.default_rng(1)

    def side():
        return random.normal(size=(8, 4)) + 30 * (random.random((8, 4)) < 0.2)

    trials = ([Samples(side(), side(), np.full(4, 0.01), is_paired) for _ in range(3)] for _ in range(60))
    assert sum(np.min(p_values(trial)) <= 0.05 for trial in trials) <= 7  # figure by figure, it would be over 20


def test_one_regression_is_found_among_many_scenarios_that_improve():
    before = [run for name in "abcdefghij" for run in runs(name, settle=60 + SPREAD[:5])]
    after = [run for name in "abcdefghi" for run in runs(name, settle=30 - SPREAD[:5])]
    comparison = compared(before, after + runs("j", settle=80 - SPREAD[:5]))
    assert output.as_json(comparison)["regressions"] == [{"scenario": "j", "figure": "settle"}]


def test_a_figure_that_can_no_longer_be_measured_fails():
    def judged(before, after):
        comparison = compared(*(runs(settle=side, reversals=range(len(side))) for side in (before, after)))
        return comparison.scenarios[0].figures[0].judgement, comparison.passed

    assert judged([30], [None]) == ("missing", False)
    assert judged([30] * 10, [10] * 2 + [None] * 8) == ("missing", False)
    assert judged([30] * 10, [10] * 9 + [None]) == ("unclear", True)  # and not "better"
    assert judged([None], [30]) == ("new", True)


def test_a_queue_that_is_gone_is_no_missing_figure():
    before, [after] = runs(settle=[30], flow=[0.5]), runs(settle=[30])
    assert not compared(before, [after]).passed  # nobody gets to the gap
    comparison = compared(before, [replace(after, has_no_queue=True)])
    assert (comparison.passed, comparison.scenarios[0].figures[1].judgement) == (True, "no_queue")


def test_only_watched_figures_fail_but_missing_runs_always_do():
    before, after = runs(settle=[30], reversals=[5]), runs(settle=[30], reversals=[50])
    assert [compared(before, after, watched=names).passed for names in (["settle"], ["reversals"])] == [True, False]
    assert not compared(before + runs("ford", settle=[3]), after, watched=[]).passed


def test_what_has_no_partner_is_named():
    comparison = compared(
        runs("gate", settle=[1, 2, 3]) + runs("ford", settle=[1]),
        runs("gate", settle=[1, 2]) + runs("hill", settle=[1]),
    )
    assert comparison.failures == [
        "ford: 1 run before, and none after",
        "gate: 3 runs before, and only 2 after (no seed 3)",
    ]
    assert (comparison.pairing.new, comparison.passed) == (["hill"], False)
    assert compared(runs(settle=[1]), runs(settle=[1]) + runs("hill", settle=[1])).passed


def test_nothing_to_compare_does_not_pass():
    assert compared(runs(settle=[None]), runs(settle=[None])).failures == ["No figure could be compared."]


def test_presets_in_one_folder_are_not_mixed():
    before = runs(settings="de", settle=[90]) + runs(settings="improved", settle=[30])
    after = runs(settings="de", settle=[90]) + runs(settings="improved", settle=[60])
    assert [one.pair.name for one, _ in compared(before, after).regressions] == ["gate (improved)"]


@pytest.mark.parametrize(
    ("changes", "text"),
    [
        ({"map": "other"}, "the maps differ"),
        ({"map": ""}, "only one side has a map"),
        ({"unlogged": ("goals",)}, "the runs after log no goals, so those are assumed"),
        ({"units": 5}, "10 units have orders before, and 5 after"),
        ({"walk": 10}, "the units are sent 0.50 times as far as before"),
        ({"length_unit": "cm"}, "lengths are in tiles before, and in cm after"),
    ],
)
def test_unlike_runs_are_never_compared_silently(changes, text):
    comparison = compared(runs(settle=[30]), runs(settle=[30], setup=replace(SETUP, **changes)))
    assert comparison.pairing.unlike == [f"gate: {text}"]
    assert text in output.as_markdown(comparison)


def test_a_run_that_stops_early_does_not_pass_for_being_less_late():
    stopped = replace(SETUP, seconds=5, is_busy_at_end=True)
    [failure] = compared(runs(late_p95=[30]), runs(late_p95=[1], setup=stopped)).failures
    assert "seed 1 now ends after 5 s, with units still on their way" in failure
    assert compared(runs(late_p95=[30]), runs(late_p95=[1], setup=replace(SETUP, seconds=5))).passed


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("gate-3", ("gate", 3)),
        ("gate (2)", ("gate", 2)),
        ("level2_seed17", ("level2", 17)),
        ("seed-4/level2", ("level2", 4)),
        ("gate/007", ("gate", 7)),
        ("gate/3/trace", ("gate/trace", 3)),
        ("3", ("runs", 3)),
        ("2v2-gate", ("2v2-gate", None)),
    ],
)
def test_seeds_in_file_names(name, parts):
    assert split_seed(name) == parts


@pytest.mark.parametrize("name", ["a|b", "``x` @team #1", "<img src=x>", "**[a](b)**", "`", "a\\|b", "a\n# b"])
def test_a_scenarios_name_stays_text_in_markdown(name):
    before, after = (runs(name, settle=[value]) + runs("other", settle=[1]) for value in (30, 90))
    text = output.as_markdown(compared(before + runs(name + "2", settle=[1]), after))
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    cells = [tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "td_open"]
    assert [(part.type, part.content) for part in cells[0]] == [("code_inline", name.replace("\n", "\\n"))]
    assert [cell[0].content for cell in cells[1:5]] == ["time to settle", "30.0 s", "90.0 s", "+60.0 (+200%)"]
    kinds = {part.type for token in tokens for part in token.children or ()}
    assert kinds == {"text", "code_inline", "strong_open", "strong_close"}


def test_a_huge_comparison_fits_in_a_comment():
    before, after = ([run for n in range(400) for run in runs(f"{n}{'x' * 200}", settle=[v])] for v in (30, 90))
    text = output.as_markdown(compared(before, after))
    assert len(text) < 65_536
    assert "300 more rows" in text


def test_a_denser_crowd_fails_only_if_the_user_asks():
    sides = runs(peak_density=30 + SPREAD), runs(peak_density=60 + SPREAD)
    assert compared(*sides).passed
    assert not compared(*sides, watched=["peak_density"]).passed
