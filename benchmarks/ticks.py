"""The cost of a tick, beside a step of ORCA from the very same positions and velocities.

    python dev.py bench ticks [--units N ...] [--scene NAME ...] [--stages]

Both run on one thread, by processor time, in turns. ORCA is pyrvo with 10 neighbours, a range of 15 and a horizon of
2 s; handing it the scene is not counted. A tick is every stage of the default preset with its events, but for the
searches. A whole frame adds what a run does next: hashing the state, and publishing it.
"""

import argparse
from collections import Counter
from time import thread_time
from typing import Any

import numpy as np
import scenes
from pyrvo import RVOSimulator
from tabling import heading, row

from pathviz.adapters.orca import outlines
from pathviz.scenario.scenario import Scenario
from pathviz.sim.state import Phase
from pathviz.sources.compiling import warm_up
from pathviz.sources.run import Run
from pathviz.world.fixed import TILE
from pathviz.world.ground import Domain

SCENES = {"open": scenes.open_field, "gaps": scenes.gaps, "clashes": scenes.clashes}
SEARCHING = "serve_path_requests"
FROM, TO, SAMPLES = 5, 20, 10  # seconds; ORCA takes a step this many times in between


def orca_for(run: Run) -> Any:
    orca, units, rate = RVOSimulator(), run.sim.world.units, run.scenario.tick_rate
    orca.set_time_step(1 / rate)
    if not (is_open := run.sim.ground.open_to(Domain.LAND)).all():
        for outline in outlines(np.pad(~is_open, 1, constant_values=True)):
            orca.add_obstacle(outline)
        orca.process_obstacles()
    for radius, speed in zip(units["radius"].tolist(), units["speed"].tolist(), strict=True):
        orca.add_agent((0, 0), 15, 10, 2, 2, radius / TILE, speed * rate / TILE)
    return orca


def orca_step(orca: Any, run: Run) -> float:
    """In milliseconds. It is the second of two steps, so that its tree and the caches are as in a run of its own."""
    fields, scale = ["x", "y", "vx", "vy", "aim_x", "aim_y", "speed"], run.scenario.tick_rate / TILE
    for i, (x, y, vx, vy, aim_x, aim_y, speed) in enumerate(np.asarray(run.sim.world.units)[fields].tolist()):
        wish = complex(aim_x - x, aim_y - y)
        wish *= speed * scale / max(abs(wish), 1)
        orca.set_agent_position(i, (x / TILE, y / TILE))
        orca.set_agent_velocity(i, (vx * scale, vy * scale))
        orca.set_agent_pref_velocity(i, (wish.real, wish.imag))
    orca.do_step()
    started = thread_time()
    orca.do_step()
    return (thread_time() - started) * 1000


def measure(scenario: Scenario) -> tuple[dict[str, float], float, float, float]:
    """Mean milliseconds of each stage, of a whole frame and of ORCA's step, and the share of units on their way."""
    run = Run(scenario, forgets=True)
    run.advance_to(FROM)
    orca, stages, whole, theirs, going = orca_for(run), Counter[str](), 0.0, [], []
    ticks = run.sim.ticks_in((TO - FROM) / SAMPLES)
    for _ in range(SAMPLES):
        for _ in range(ticks):
            started = thread_time()
            timings = run.advance().timings
            whole += (thread_time() - started) * 1000
            stages.update(timings)
        theirs.append(orca_step(orca, run))
        going.append((run.sim.world.units["phase"] == Phase.TRAVELLING).mean())
    means = {name: total / ticks / SAMPLES for name, total in stages.items()}
    return means, whole / ticks / SAMPLES, float(np.mean(theirs)), float(np.mean(going))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--units", type=int, nargs="+", default=[1000, 10_000, 50_000])
    parser.add_argument("--scene", choices=SCENES, nargs="+", default=list(SCENES))
    parser.add_argument("--stages", action="store_true", help="also print each stage's nanoseconds a unit")
    arguments = parser.parse_args()
    warm_up()
    heading("scene|units|on their way|tick, ms|ORCA, ms|ratio|µs a unit|growth|searches, ms|whole frame, ms")
    for name in arguments.scene:
        first = 0.0
        for units in arguments.units:
            stages, whole, theirs, going = measure(SCENES[name](units))
            searches = stages.pop(SEARCHING)
            tick = sum(stages.values())
            first = first or tick / units
            beside = f"{tick:.2f}", f"{theirs:.2f}", f"{theirs / tick:.2f}×"
            each = f"{tick * 1000 / units:.2f}", f"{tick / units / first:.2f}×"
            row(name, f"{units:,}", f"{going:.0%}", *beside, *each, f"{searches:.2f}", f"{whole - searches:.2f}")
            if arguments.stages:
                print(", ".join(f"{stage} {cost * 1e6 / units:.0f}" for stage, cost in stages.items()))


if __name__ == "__main__":
    main()
