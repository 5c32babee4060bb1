"""From what an engine delivered to a result."""

from collections.abc import Iterator

import xxhash

from pathviz.analysis.expectations import Judge
from pathviz.analysis.jitter import Jitter
from pathviz.errors import InputError, printable
from pathviz.formats.rules import Rules
from pathviz.formats.trace.reader import read_trace
from pathviz.lab.breaches import Breach
from pathviz.lab.engines.job import Job
from pathviz.lab.engines.program import OUTPUT, TRACE, Delivery
from pathviz.lab.engines.referee import Referee
from pathviz.lab.figures import Meter
from pathviz.lab.trial import Result
from pathviz.timeline.frames import Frame, unknown_rows
from pathviz.timeline.timeline import Timeline


class Hearing:
    """A delivery, read. With no trace that can be, nobody ever appears."""

    def __init__(self, job: Job, delivery: Delivery, rules: Rules, forgets: bool = True) -> None:
        self._delivery, self.trace, self._fault = delivery, delivery.folder / TRACE, ""
        theirs = Timeline("")
        try:
            if not self.trace.is_file():
                raise InputError('the engine wrote no trace to the path that its job gives as "trace"')
            theirs = read_trace(self.trace).timeline
        except InputError as error:
            self._fault = str(error)
            theirs.append(Frame(0, unknown_rows(0)))
        self.referee = Referee(job, theirs, rules, forgets)
        self.timeline = self.referee.timeline

    @property
    def is_readable(self) -> bool:
        return not self._fault

    def frames(self) -> Iterator[Frame]:
        return self.referee.frames()

    @property
    def breaches(self) -> list[Breach]:
        """Those so far. One that ended the run comes first."""
        delivery, found = self._delivery, self.referee.breaches.in_order()
        if not (text := delivery.text or self._fault):
            return found
        text = f"{text}. Its output is in {printable(str(delivery.folder / OUTPUT))}"
        others = [one for one in found if one.kind != "cut_short"]
        return [Breach(delivery.mishap or "bad_trace", self.timeline.end, text), *others]


def grade(job: Job, delivery: Delivery, rules: Rules, is_measured: bool = False) -> Result:
    scenario, hearing = job.scenario, Hearing(job, delivery, rules)
    judge, jitter, places = Judge(scenario, hearing.timeline, rules), Jitter(), xxhash.xxh3_64()
    meter = Meter(scenario, hearing.timeline)
    for frame in hearing.frames():
        if is_measured:
            meter.observe(frame)
        judge.observe(frame)
        jitter.observe(frame)
        places.update(frame.positions.tobytes())
    verdicts = judge.verdicts()
    return Result(
        preset=scenario.preset,
        seed=scenario.seed,
        ticks=hearing.timeline.tick_at(hearing.timeline.end),
        hash=places.hexdigest(),
        verdicts=verdicts,
        refusals=[],
        reversals=jitter.reversals,
        turnbacks=jitter.turnbacks,
        sim_seconds=delivery.seconds,
        breaches=hearing.breaches,
        folder=delivery.folder,
        trace=hearing.trace if hearing.is_readable else None,
        figures=meter.figures(verdicts) if is_measured else {},
    )
