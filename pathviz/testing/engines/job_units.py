"""The properties of a job's units, as arrays indexed by unit id."""

import numpy as np

from pathviz.scenario.commands import Remove
from pathviz.testing.engines.job import Job


class JobUnits:
    def __init__(self, job: Job) -> None:
        types = [job_unit.spawn.type for job_unit in job.units]
        self.places = np.array([job_unit.at for job_unit in job.units]).reshape(-1, 2)
        self.times = np.array([job_unit.time for job_unit in job.units])
        self.radii = np.array([kind.radius for kind in types])
        self.smallest_radii = np.array([kind.small_radius or kind.radius for kind in types])
        self.speeds = np.array([kind.speed for kind in types])
        self.domains = np.array([kind.domain for kind in types], np.int64)
        self.removal_times = np.full(len(types), np.inf)  # when the script takes each off the map
        for command in reversed(job.script):
            if isinstance(command.action, Remove):
                self.removal_times[job.ids_in(command.action.group, command.action.members)] = command.time
