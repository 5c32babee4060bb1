from itertools import groupby

import pytest

from pathviz.multiplayer.lab.simulated_network import SimulatedLink
from pathviz.scenario.network.settings import LinkSettings

COUNT = 4000


def sent_over(gap=0.01, size=4, seed="a", **settings):
    """Each packet's number with the time that it took, in order of arrival."""
    way = SimulatedLink(seed, LinkSettings(**settings))
    for number in range(COUNT):
        way.send(number.to_bytes(size), number * gap)
    return [(number := int.from_bytes(data), at - number * gap) for data, at in way.arrivals(1e9)]


def test_delay_and_jitter_keep_the_order():
    numbers, times = zip(*sent_over(delay=40, jitter=30), strict=True)
    assert numbers == tuple(range(COUNT))
    assert (min(times), max(times)) == pytest.approx((0.04, 0.07), abs=0.002)


@pytest.mark.parametrize(("burst", "run"), [(1, 1.25), (4, 4)])
def test_the_share_lost_does_not_depend_on_the_bursts(burst, run):
    arrived = {number for number, _ in sent_over(loss=0.2, burst=burst)}
    runs = [len(list(alike)) for is_there, alike in groupby(range(COUNT), arrived.__contains__) if not is_there]
    assert sum(runs) / COUNT == pytest.approx(0.2, abs=0.04)
    assert sum(runs) / len(runs) == pytest.approx(run, rel=0.15)


def test_duplication_reordering_and_corruption():
    assert len(sent_over(duplication=0.1)) / COUNT == pytest.approx(1.1, abs=0.02)
    numbers = [number for number, _ in sent_over(reordering=0.1)]
    assert sorted(numbers) == [*range(COUNT)] != numbers
    flips = [(number ^ own).bit_count() for own, (number, _) in enumerate(sent_over(corruption=0.1))]
    assert (max(flips), sum(flips) / COUNT) == pytest.approx((1, 0.1), abs=0.02)


def test_a_narrow_link_queues_and_then_drops():
    arrived = sent_over(size=972, bandwidth=400, delay=0)  # 20 ms each, and one every 10
    assert arrived[10][1] == pytest.approx(0.12)
    assert max(time for _, time in arrived) == pytest.approx(3, abs=0.05)
    assert len(arrived) == pytest.approx(COUNT / 2 + 150, abs=5)


def test_a_relay_is_a_second_hop_and_a_cut_is_none():
    arrived = sent_over(delay=30, loss=0.1, relayed=True)
    assert (arrived[0][1], len(arrived) / COUNT) == pytest.approx((0.06, 0.81), rel=0.03)
    assert sent_over(cut=True) == []


def test_the_seed_decides():
    assert sent_over(loss=0.5) == sent_over(loss=0.5) != sent_over(loss=0.5, seed="b")
