"""Tests that each search keeps its promise. The textbook A* is the reference on tiles, and our A* on half tiles."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
from playing import ground_of
from textbook import cheapest_path

from pathviz.analysis.searches.audit import audit_query, audit_with_facts, known_facts_of
from pathviz.errors import InputError
from pathviz.search.event_log import search_log_of
from pathviz.search.grid_cache import GridCache
from pathviz.search.grids import GridKey, LiveGrid
from pathviz.search.jump_board import jump_table_of
from pathviz.search.lengths import BatchSearcher
from pathviz.search.pather import Pather
from pathviz.search.player import SearchPlayer
from pathviz.timeline.algorithms import Algorithm
from pathviz.timeline.nodes import NodeAction
from pathviz.timeline.paths import Query, SearchOptions, SearchOutcome
from pathviz.world.blocked_tiles import BlockedTiles
from pathviz.world.fixed import TILE, to_fixed
from pathviz.world.geometry import Box
from pathviz.world.ground import Domain, Ground, Rect, Terrain
from pathviz.world.passability import can_move

ASTAR, DIJKSTRA, WEIGHTED, JPS, THETA, FLOW = Algorithm
WITH_COSTS = (ASTAR, DIJKSTRA, WEIGHTED, FLOW)
CASES = [(one, False) for one in Algorithm] + [(one, True) for one in WITH_COSTS]
every_algorithm = pytest.mark.parametrize("algorithm", Algorithm, ids=lambda one: one.word)
every_case = pytest.mark.parametrize(("algorithm", "has_costs"), CASES, ids=[f"{a.word}-{b}" for a, b in CASES])


def scattered(seed, rocks=None, has_costs=False, size=None):
    """Some maps are wider than a word of 64 bits, and some one tile across."""
    rng = np.random.default_rng(seed)
    shape = size or rng.choice([1, 2, 9, 23, 64, 65, 140], 2, p=[0.05, 0.05, 0.3, 0.3, 0.1, 0.1, 0.1])
    tiles = np.where(rng.random(shape) < (rng.choice([0, 0.02, 0.1, 0.3]) if rocks is None else rocks), 3, 0)
    costs = rng.choice([1 + seed % 2, 2, 5, 9], shape).astype(np.uint8) if has_costs else None
    return Ground(Terrain(tiles.astype(np.uint8), costs=costs)), rng


def asked(algorithm, ground, start, goal, radius=0.3, avoid=(), **options):
    return Query(ground, start, Rect(*goal), radius, avoid=avoid, options=SearchOptions(algorithm=algorithm, **options))


def length_of(points):
    return np.hypot(*np.diff(points, axis=0).T).sum() / TILE


def keeps_promise(algorithm, cost, best, least=0):
    low, high = {WEIGHTED: (best, 1.5 * best), THETA: (least, best)}.get(algorithm, (best, best))
    return low - 1e-3 <= cost <= high + (0.02 if algorithm is THETA else 1e-3)


@every_case
@pytest.mark.slow
def test_a_batch_keeps_its_promise_on_any_number_of_threads(algorithm, has_costs):
    differences = 0
    for seed in range(40):
        ground, rng = scattered(seed, has_costs=has_costs)
        queries = rng.integers(0, [ground.width, ground.height] * 2, (10, 4))
        queries[5:8, 2:] = queries[0, 2:]
        costs = ground.open_to(Domain.LAND) * (1.0 if ground.terrain.costs is None else ground.terrain.costs * 1.0)
        measurer = BatchSearcher(ground, algorithm)
        answers = measurer.answers(queries.tolist())
        assert answers == measurer.answers(queries.tolist(), jobs=3)
        for (x, y, to_x, to_y), answer in zip(queries.tolist(), answers, strict=True):
            best = cheapest_path(costs, (x, y), (to_x, to_y))[0]
            assert (answer is None) == math.isinf(best)
            assert answer is None or keeps_promise(algorithm, answer.cost, best, math.hypot(x - to_x, y - to_y))
            differences += answer is not None and abs(answer.cost - best) > 0.1
    assert (differences > 0) == (algorithm in (WEIGHTED, THETA))


@pytest.mark.parametrize("algorithm", [DIJKSTRA, WEIGHTED, JPS, THETA, FLOW], ids=lambda one: one.word)
def test_wide_units_standing_units_and_buildings_are_served_as_by_astar(algorithm):
    ours, plain, outcomes = Pather(), Pather(), set()
    for seed in range(20):
        ground, rng = scattered(seed, rocks=0.05, size=(18, 36))
        ground = ground.with_building("mill", mill := Rect(28, 7, 3, 2))
        for radius, crowd in itertools.product((0.3, 0.7), (0, 3, 60)):
            start, point = rng.uniform(1, (35, 17), (2, 2)).round(2).tolist()
            avoid = tuple((*at, 0.4) for at in rng.uniform(0, (36, 18), (crowd, 2)).round(2).tolist())
            ends = ground, tuple(start), mill if seed % 3 == 0 else point, radius, avoid
            route, best = ours.route(asked(algorithm, *ends)), plain.route(asked(ASTAR, *ends))
            assert (route.outcome is SearchOutcome.BARRED) == (best.outcome is SearchOutcome.BARRED)
            if best.outcome is SearchOutcome.FOUND:
                assert keeps_promise(algorithm, length_of(route.raw), length_of(best.raw))
            outcomes.add(route.outcome)
    assert outcomes >= {SearchOutcome.FOUND, SearchOutcome.NEAREST, SearchOutcome.BARRED}


def test_every_leg_of_theta_is_clear_for_the_whole_width_with_no_smoothing():
    for seed in range(20):
        ground, _ = scattered(seed, rocks=0.15, size=(24, 24))
        route = Pather().route(asked(THETA, ground, (2.5, 2.5), (22.5, 21.5), 0.45, smooth=False))
        for (x, y), (to_x, to_y) in itertools.pairwise(route.raw.tolist()):
            assert can_move(ground.blocked, Domain.LAND, to_fixed(0.45), x, y, to_x - x, to_y - y)


def test_jumps_barred_by_standing_units_end_beside_them():
    corridor = ground_of("\n".join(["." * 30] * 2))
    route = Pather().route(asked(JPS, corridor, (0.5, 1), (29, 1), avoid=((20, 0.5, 0.45), (20, 1.5, 0.45))))
    assert (route.outcome, route.raw[-1, 0] / TILE) == (SearchOutcome.BARRED, pytest.approx(19.2, abs=0.4))


def test_repacking_a_box_gives_the_board_of_the_edited_map():
    for seed in range(20):
        ground, rng = scattered(seed, rocks=0.2, size=(20, 70))
        blocked_tiles = BlockedTiles(ground)
        live = LiveGrid(blocked_tiles.blocked, GridKey(Domain.LAND.value, 1, TILE))
        cache, grid = GridCache(live.grid, None), live.grid
        before = [part.copy() for part in cache.board(np.zeros(0, np.int64))]
        cache.board(rng.integers(0, 1400, 5))
        x, y = rng.integers(0, (68, 18)).tolist()
        blocked_tiles.update(ground.with_building("hut", Rect(x, y, 3, 3)), hut := Box(x, y, x + 2, y + 2))
        cache.update(live.update(hut))
        after = cache.board(np.zeros(0, np.int64))
        assert all(map(np.array_equal, after, jump_table_of(grid)))
        assert not all(map(np.array_equal, after, before))


@pytest.mark.parametrize("algorithm", [JPS, FLOW], ids=lambda one: one.word)
def test_what_is_kept_between_searches_does_not_outlive_an_edit(algorithm):
    field, pather = ground_of("\n".join(["." * 9] * 5)), Pather()
    grounds = (field, field.with_building("wall", Rect(4, 0, 1, 4)), field)
    lengths = [length_of(pather.route(asked(algorithm, one, (0.5, 0.5), (8.5, 0.5))).raw) for one in grounds]
    assert lengths == pytest.approx([8, 4 + 6 * math.sqrt(2), 8])


@every_algorithm
def test_stepping_back_and_forth_shows_the_search_that_ran(algorithm):
    ground, _ = scattered(5, rocks=0.15, size=(12, 16))
    query = asked(algorithm, ground, (1.5, 1.5), (14.5, 10.5))
    player, events = SearchPlayer(query, Pather()), search_log_of(Pather(), query)[0].events
    expanded = events[events["act"] == NodeAction.EXPAND]
    assert len(expanded) == player.route.expansions > 8
    for expansion in np.random.default_rng(0).permutation(len(expanded))[:30].tolist():
        player.seek(expansion)
        state, event = player.state, expanded[expansion]
        assert (~state.is_open).sum() == expansion
        assert state.at[state.upcoming].tolist() == [event.x + 0.5, event.y + 0.5]
        assert state.f[state.upcoming] == pytest.approx(event.f) == state.f[state.is_open].min()


@every_case
def test_the_auditor_passes_each(algorithm, has_costs):
    for seed, radius in enumerate((0.3, 0.3, 0.7, 0.3)):
        ground, _ = scattered(seed, rocks=0.1 if radius > 0.5 else 0.2, has_costs=has_costs, size=(12, 16))
        ground = ground.with_building("mill", mill := Rect(12, 8, 2, 2))
        avoid = ((6, 5, 0.4),) if seed == 1 else ()
        query = asked(algorithm, ground, (2.5, 2.5), mill if seed else (15, 11), radius, avoid)
        assert audit_query(Pather(), query) == []


WALLED = "\n".join(["............"] * 2 + ["....#...#..."] * 5 + ["..#....#...."] + ["............"] * 2)


def told(algorithm, ground=None):
    log, attempt = search_log_of(Pather(), asked(algorithm, ground or ground_of(WALLED), (0.5, 4.5), (11.5, 5.5)))
    return log, known_facts_of(attempt)


def kinds(setting, log, events=None):
    return {fault.kind for fault in audit_with_facts(setting, log if events is None else log._replace(events=events))}


@every_algorithm
def test_the_auditor_catches_faults_planted_in_each(algorithm):
    log, setting = told(algorithm)
    events, expansions = log.events, np.flatnonzero(log.events["act"] == NodeAction.EXPAND)
    assert kinds(setting, log) == set()
    assert kinds(setting, log, np.insert(events, expansions[4], events[expansions[2]])) >= {"reopened"}

    dearer = events.copy()
    dearer[expansions[2] - 1].g += 0.1
    dearer[expansions[2] - 1].f += 0.1
    assert "wrong_cost" in kinds(setting, log, dearer)

    dearest = events[1 + expansions[0] + events["f"][expansions[0] + 1 : expansions[1]].argmax()].copy()
    dearest.act = NodeAction.EXPAND
    assert "not_cheapest" in kinds(setting, log, np.insert(events, expansions[1], dearest))

    boastful = events.copy()
    boastful["h"] += 30
    boastful["f"] += 30
    assert "inadmissible" in kinds(setting, log, boastful)

    on_open_ground = told(algorithm, ground_of(WALLED.replace("#", ".")))
    assert "corner_cut" in kinds(setting, on_open_ground[0])
    longer = ground_of(WALLED).with_building("wall", Rect(4, 1, 1, 9)).with_building("next", Rect(8, 0, 1, 8))
    assert "suboptimal" in kinds(on_open_ground[1], told(algorithm, longer)[0])


def test_weighted_astar_is_excused_its_own_weight_and_no_more():
    log, setting = told(WEIGHTED)
    assert "inadmissible" in kinds(setting, log._replace(weight=1.3))


def test_the_auditor_catches_a_search_that_ignores_costs():
    ground, _ = scattered(1, rocks=0, has_costs=True, size=(10, 12))
    assert "wrong_cost" in kinds(told(ASTAR, ground)[1], told(ASTAR, Ground(Terrain(ground.terrain.tiles)))[0])


@pytest.mark.parametrize("radius", [0.3, 0.7])
@pytest.mark.parametrize("algorithm", WITH_COSTS, ids=lambda one: one.word)
def test_smoothing_keeps_a_path_as_cheap_as_it_was(algorithm, radius):
    def cost_of(points):
        legs = [np.linspace(a, b, 801)[1::2] // TILE for a, b in itertools.pairwise(points)]
        means = [costs[leg[:, 1].astype(int), leg[:, 0].astype(int)].mean() for leg in legs]
        return np.hypot(*np.diff(points, axis=0).T) @ means / TILE

    for seed in range(8):
        costs = np.random.default_rng(seed).choice([1, 2, 9], (6, 6)).repeat(4, 0).repeat(4, 1).astype(np.uint8)
        query = asked(algorithm, Ground(Terrain(np.zeros_like(costs), costs=costs)), (1.5, 1.5), (22.5, 20.5), radius)
        smooth = Pather().route(query)
        raw = Pather().route(replace(query, options=replace(query.options, smooth=False)))
        assert len(smooth.waypoints) < len(raw.waypoints) / 2
        assert cost_of(smooth.waypoints) <= cost_of(raw.waypoints) + 0.3


@pytest.mark.parametrize("algorithm", [JPS, THETA], ids=lambda one: one.word)
def test_a_search_that_cannot_honour_costs_refuses(algorithm):
    ground, _ = scattered(0, has_costs=True, size=(4, 4))
    with pytest.raises(InputError, match="cannot honour"):
        Pather().route(asked(algorithm, ground, (1, 1), (3, 3)))
    with pytest.raises(InputError, match="cannot honour"):
        BatchSearcher(ground, algorithm)
