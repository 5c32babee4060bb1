import heapq
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import ground_of

from pathviz.search.lengths import BatchSearcher
from pathviz.search.pather import Pather
from pathviz.search.player import SearchPlayer
from pathviz.timeline.paths import Query, SearchOptions
from pathviz.world.ground import Ground, Rect, Terrain


def dijkstra(is_open, start):
    """A reference search with floats, a heap and a dictionary, which shares nothing with the kernel."""

    def free(x, y):
        return 0 <= y < len(is_open) and 0 <= x < len(is_open[0]) and is_open[y][x]

    distances, heap = {}, [(0.0, start)] if free(*start) else []
    while heap:
        distance, (x, y) = heapq.heappop(heap)
        if (x, y) not in distances:
            distances[x, y] = distance
            for dx, dy in itertools.product((-1, 0, 1), repeat=2):
                if free(x + dx, y + dy) and free(x + dx, y) and free(x, y + dy):
                    heapq.heappush(heap, (distance + math.hypot(dx, dy), (x + dx, y + dy)))
    return distances


@st.composite
def mazes(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    is_open = rng.random((draw(st.integers(1, 30)), draw(st.integers(1, 30)))) >= draw(
        st.sampled_from([0, 0.1, 0.25, 0.4])
    )
    ends = [(int(rng.integers(is_open.shape[1])), int(rng.integers(is_open.shape[0]))) for _ in range(12)]
    is_open[ends[0][::-1]] = True
    return Ground(Terrain(np.where(is_open, 0, 3).astype(np.uint8))), dijkstra(is_open.tolist(), ends[0]), ends


def query(ground, start, goal, **options):
    return Query(
        ground,
        (start[0] + 0.5, start[1] + 0.5),
        Rect(goal[0] + 0.5, goal[1] + 0.5),
        0.3,
        options=SearchOptions(**options),
    )


@given(mazes(), st.sampled_from([1, 3]))
def test_lengths_are_those_of_dijkstra(maze, jobs):
    ground, distances, (start, *goals) = maze
    lengths = [
        answer and answer.length for answer in BatchSearcher(ground).answers([(*start, *g) for g in goals], jobs)
    ]
    assert lengths == [pytest.approx(distances[goal]) if goal in distances else None for goal in goals]


@given(mazes(), st.booleans())
def test_each_expansion_takes_a_cheapest_node_at_its_true_distance(maze, early):
    ground, distances, (start, goal, *_) = maze
    player = SearchPlayer(query(ground, start, goal, early_exploration=early), Pather())
    whole = player.state
    for expansion in range(player.route.expansions):
        player.seek(expansion)
        state = player.state
        assert (~state.is_open).sum() == expansion
        assert state.f[state.upcoming] == pytest.approx(state.f[state.is_open].min())
        assert state.g[state.upcoming] == pytest.approx(
            distances[tuple(state.at[state.upcoming].astype(int))], abs=1e-3
        )
    player.seek(player.route.expansions)
    assert np.array_equal(player.state.parent, whole.parent)


def test_on_open_ground_early_exploration_never_takes_a_node_from_the_list():
    field = ground_of("\n".join(["." * 40] * 20))
    eager, plain = (
        SearchPlayer(query(field, (0, 0), (39, 12), early_exploration=on), Pather()).state for on in (True, False)
    )
    assert (eager.expansions, eager.early, plain.early) == (40, 39, 0)


def test_a_search_leaves_nothing_that_misleads_the_next_even_when_its_zero_can_go_no_lower():
    ground, pather = ground_of("....\n.##.\n...."), Pather()
    attempt = pather.begin(query(ground, (0, 1), (3, 1)))
    first = attempt.finish()
    attempt.memory.progress[0].zero = -(2**62) + 2**41
    for _ in range(3):
        again = pather.route(query(ground, (0, 1), (3, 1)))
        assert (again.expansions, again.raw.tolist()) == (first.expansions, first.raw.tolist())


def test_an_unsorted_open_list_expands_nodes_that_are_not_the_cheapest():
    tiles = np.where(np.random.default_rng(3).random((30, 30)) < 0.2, 3, 0).astype(np.uint8)
    tiles[0, 0] = 0
    player = SearchPlayer(query(Ground(Terrain(tiles)), (0, 0), (29, 20), sorted_open_list=False), Pather())
    excess = []
    for expansion in range(player.route.expansions):
        player.seek(expansion)
        excess.append(player.state.f[player.state.upcoming] - player.state.f[player.state.is_open].min())
    assert max(excess) > 0.5
