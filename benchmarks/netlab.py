"""The network lab's figures. They are on virtual time, and so the same on any machine.

python dev.py bench netlab stalls         stall time with and without the mask and the doubled message
python dev.py bench netlab proof [RUNS]   seeded runs on bad networks, 1,000 unless told
"""

import importlib
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

from tabling import heading, row

from pathviz.multiplayer.lab.match import Match
from pathviz.scenario.network.changes import Chatter, Tune
from pathviz.scenario.network.section import Network, ScheduledEvent
from pathviz.sources.compiling import warm_up
from pathviz.timeline.network import Stalled

sys.path.append(str(Path(__file__).parents[1] / "tests"))
network_proof = importlib.import_module("network_proof")

PEERS, SECONDS, SEEDS, DELAY = 4, 60, 5, 75
LOSSES = {"2%": {"loss": 0.02}, "10%": {"loss": 0.1}, "10%, in bursts of 3": {"loss": 0.1, "burst": 3}}
BUSY = 5000  # bytes that each peer's commands come to, once a second


def stall_seconds(values: dict[str, float], chatter: int, seed: int) -> float:
    """Returns the mean seconds that a peer stalled in one game."""
    sendings = product(range(SECONDS if chatter else 0), range(1, PEERS + 1))
    events = tuple(ScheduledEvent(second + peer / PEERS, Chatter(peer, chatter)) for second, peer in sendings)
    network = Network(PEERS, setup=(Tune({"delay": DELAY} | values),), events=events)
    scenario = network_proof.scenario_for(0)[0]
    match = Match(replace(scenario, network=network, duration=SECONDS, tick_rate=20, seed=seed), ())
    match.play_to_end()
    assert len(match.survivors) == PEERS
    return sum(one.ms for one in match.take_events(float("inf")) if isinstance(one, Stalled)) / 1000 / PEERS


def stalls(pool: ProcessPoolExecutor) -> None:
    switches = [{"mask": a, "double_end": b} for a, b in ((1, 1), (1, 0), (0, 1), (0, 0))]
    heading("loss|both|mask only|doubled end only|neither")
    for (name, loss), chatter in [*product(LOSSES.items(), [0]), (("10%", LOSSES["10%"]), BUSY)]:
        runs = [[pool.submit(stall_seconds, loss | one, chatter, seed) for seed in range(SEEDS)] for one in switches]
        means = (fmean(run.result() for run in alike) for alike in runs)
        busy = f", with {chatter // 1000} kB of commands a second" if chatter else ""
        row(name + busy, *(f"{seconds:.2f}" for seconds in means))


def proof(pool: ProcessPoolExecutor, runs: int) -> int:
    trials = []
    for trial in pool.map(network_proof.try_network, range(runs), chunksize=10):
        trials.append(trial)
        for fault in trial.faults:
            print(f"seed {trial.seed}: {fault}", flush=True)
    heading("runs with|runs|finished|under a new host|with a fault")
    for name, must_finish in (("a connected majority, and at most 10% loss", True), ("the rest", False)):
        alike = [trial for trial in trials if trial.must_finish == must_finish]
        counts = (sum(one.has_finished for one in alike), sum(one.lost_its_host for one in alike))
        row(name, len(alike), *counts, sum(bool(one.faults) for one in alike))
    return int(any(trial.faults for trial in trials))


if __name__ == "__main__":
    warm_up()
    with ProcessPoolExecutor(initializer=warm_up) as workers:
        if sys.argv[1:2] != ["proof"]:
            stalls(workers)
        if sys.argv[1:2] != ["stalls"]:
            sys.exit(proof(workers, int(sys.argv[2]) if sys.argv[2:] else 1000))
