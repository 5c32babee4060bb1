"""A job's units as columns, by id."""

import numpy as np

from pathviz.scenario.commands import Remove
from pathviz.testing.engines.job import Job


class JobUnits:
    def __init__(self, job: Job) -> None:
        types = [recruit.spawn.type for recruit in job.units]
        self.places = np.array([recruit.at for recruit in job.units]).reshape(-1, 2)
        self.times = np.array([recruit.time for recruit in job.units])
        self.radii = np.array([kind.radius for kind in types])
        self.least_radii = np.array([kind.small_radius or kind.radius for kind in types])
        self.speeds = np.array([kind.speed for kind in types])
        self.domains = np.array([kind.domain for kind in types], np.int64)
        self.removals = np.full(len(types), np.inf)  # when the script takes each off the map
        for command in reversed(job.script):
            if isinstance(command.action, Remove):
                self.removals[job.ids_in(command.action.group, command.action.members)] = command.time
